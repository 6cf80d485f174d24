"""A note on how long a study will take, and a bar with its speed and its best result so far."""

import logging
import sys
import time

from tqdm import tqdm

from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.tuning.study import Study
from sushisweep.tuning.workload import SEARCH

_LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {rate_noinv_fmt}{postfix}, {remaining} left"
_SECONDS_BEFORE_ESTIMATE = 1.5

log = logging.getLogger("sushisweep")


def rough_duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(5, 5 * round(seconds / 5))} seconds"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} minutes"
    return f"{seconds / 3600:,.0f} hours"


class Estimate:
    """Says once how long the games will take, from the speed of the first ones."""

    def __init__(self, games: int, cores: int) -> None:
        self._games = games
        self._played = 0
        self._batches_to_await = cores  # until each core has finished one, the speed seems low
        self._began = time.perf_counter()
        self._is_said = False

    def count(self, games: int) -> None:
        self._played += games
        self._batches_to_await -= 1
        seconds = time.perf_counter() - self._began
        is_early = self._batches_to_await > 0 or seconds < _SECONDS_BEFORE_ESTIMATE
        if self._is_said or is_early or not 0 < self._played < self._games:
            return
        self._is_said = True
        duration = rough_duration(seconds * self._games / self._played)
        with tqdm.external_write_mode(sys.stderr):
            log.info("At this speed, the study will take about %s.", duration)


class Progress:
    def __init__(self, study: Study, games_left: dict[str, int], shown: bool, cores: int) -> None:
        self._study = study
        self._shown = shown
        self._tables_to_come = {table: games_left[table] for table in games_left.keys() - {SEARCH}}
        self._table = SEARCH
        self._generations_shown = -1
        games = sum(games_left.values())
        self._estimate = Estimate(games, cores)
        is_terminal = sys.stderr and sys.stderr.isatty()
        self._bar = tqdm(
            desc="search",
            total=games,
            unit=" games",
            unit_scale=True,
            bar_format=_LAYOUT,
            smoothing=0,
            miniters=1,
            mininterval=0.2 if is_terminal else 15,  # keep a log file short
            maxinterval=60,
            dynamic_ncols=True,
            disable=not shown,
        )

    def count(self, games: int) -> None:
        self._estimate.count(games)
        if not self._shown:
            return
        generations = len(self._study.ledger.generations)
        if generations > self._generations_shown:
            self._generations_shown = generations
            self._show_result()
        self._bar.total = max(self._bar.total, self._bar.n + games)
        self._bar.update(games)

    def begin(self, table: str) -> None:
        if not self._shown or table == self._table:
            return
        self._table = table
        # Stored games may have made the earlier tables shorter than expected.
        self._bar.total = self._bar.n + sum(self._tables_to_come.values())
        self._tables_to_come.pop(table, None)
        self._bar.set_description_str(table.replace("_", " "), refresh=False)
        self._show_result()

    def close(self) -> None:
        if self._shown and self._study.finished:
            self._bar.total = self._bar.n
            self._show_result()
        self._bar.close()

    def _show_result(self) -> None:
        study = self._study
        objective = study.sweep.study.objective
        name = MEASURE_NAMES[objective]
        generations = study.generations
        if sides := study.sides:
            text = f"confirmed {name} {getattr(sides['best'], objective):.3f}"
        elif generations and (estimate := generations[-1].estimate) is not None:
            if objective == "win_rate":
                estimate = min(max(estimate, 0), 1)
            text = f"estimated best {name} {estimate:.2f}"
        elif leaders := study.leaders:
            text = f"leading {name} {getattr(leaders[0].tally, objective):.2f}"
        else:
            return
        self._bar.set_postfix_str(text, refresh=False)
