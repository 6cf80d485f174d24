"""The progress bar: games a second, the answer's estimated result and the time left."""

import sys

from tqdm import tqdm

from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.tuning.fresh import expected_games
from sushisweep.tuning.study import Study

_LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {rate_noinv_fmt}{postfix}, {remaining} left"


class Progress:
    def __init__(self, study: Study, shown: bool) -> None:
        self._study, self._shown, self._tables = study, shown, expected_games(study.sweep)
        self._generations = -1
        spent = sum(tally.games for one in study.generations for tally in one.tallies)
        searching = max(0, study.sweep.study.search_games - spent) if study.sweep.space else 0
        self._bar = tqdm(
            desc="search",
            total=searching + sum(self._tables.values()),
            unit=" games",
            unit_scale=True,
            bar_format=_LAYOUT,
            smoothing=0,
            miniters=1,
            mininterval=0.2 if sys.stderr and sys.stderr.isatty() else 15,  # keep a log short
            maxinterval=60,
            dynamic_ncols=True,
            disable=not shown,
        )

    def count(self, games: int) -> None:
        if self._shown:
            if self._generations < len(self._study.ledger.generations):
                self._generations = len(self._study.ledger.generations)
                self._show_result()
            self._bar.total = max(self._bar.total, self._bar.n + games)
            self._bar.update(games)

    def begin(self, table: str) -> None:
        """Stored games may have made the earlier tables quicker than expected."""
        if self._shown:
            self._bar.total = self._bar.n + sum(self._tables.values())
            self._tables.pop(table, 0)
            self._bar.set_description_str(table.replace("_", " "), refresh=False)
            self._show_result()

    def close(self) -> None:
        if self._shown and self._study.finished:
            self._bar.total = self._bar.n
            self._show_result()
        self._bar.close()

    def _show_result(self) -> None:
        study, objective = self._study, self._study.sweep.study.objective
        name, generations = MEASURE_NAMES[objective], study.generations
        if sides := study.sides:
            text = f"confirmed {name} {getattr(sides['best'], objective):.3f}"
        elif generations and (estimate := generations[-1].estimate) is not None:
            estimate = min(max(estimate, 0), 1) if objective == "win_rate" else estimate
            text = f"answer's {name} about {estimate:.2f}"
        elif leaders := study.leaders:
            text = f"leading {name} {getattr(leaders[0].tally, objective):.2f}"
        else:
            return
        self._bar.set_postfix_str(text, refresh=False)
