"""The progress bar: games per second, the best result so far, and the time left."""

import sys

from tqdm import tqdm

from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.tuning.fresh import expected_games
from sushisweep.tuning.study import Study

_LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {rate_noinv_fmt}{postfix}, {remaining} left"


class Progress:
    def __init__(self, study: Study, shown: bool) -> None:
        self._study = study
        self._shown = shown
        self._tables_to_come = expected_games(study.sweep)
        self._generations_shown = -1
        search_games = 0
        if study.sweep.space:
            tallies = [tally for generation in study.generations for tally in generation.tallies]
            spent = sum(tally.games for tally in tallies)
            search_games = max(0, study.sweep.study.search_games - spent)
        is_terminal = sys.stderr and sys.stderr.isatty()
        self._bar = tqdm(
            desc="search",
            total=search_games + sum(self._tables_to_come.values()),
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
        if not self._shown:
            return
        generations = len(self._study.ledger.generations)
        if generations > self._generations_shown:
            self._generations_shown = generations
            self._show_result()
        self._bar.total = max(self._bar.total, self._bar.n + games)
        self._bar.update(games)

    def begin(self, table: str) -> None:
        if not self._shown:
            return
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
