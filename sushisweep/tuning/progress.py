"""The progress bar: games a second, the best so far and the time left."""

import sys

from tqdm import tqdm

from sushisweep.arena.tally import Tally
from sushisweep.tuning import fresh, racing
from sushisweep.tuning.standings import leaders
from sushisweep.tuning.sweep import Sweep
from sushisweep.tuning.trials import StudyLedger

_LAYOUT = "{desc} {percentage:3.0f}%|{bar}| {rate_noinv_fmt}{postfix}, {remaining} left"


class Progress:
    def __init__(self, sweep: Sweep, ledger: StudyLedger, trials: int, shown: bool) -> None:
        self._sweep, self._ledger, self._trials = sweep, ledger, trials
        self._shown = shown and not ledger.finished
        self._stored_before = ledger.total.games
        self._bar = tqdm(
            desc="trials",
            total=self._games_to_play(),
            unit=" games",
            unit_scale=True,
            bar_format=_LAYOUT,
            smoothing=0,
            miniters=1,
            mininterval=0.2 if sys.stderr and sys.stderr.isatty() else 15,  # keep a log short
            maxinterval=60,
            dynamic_ncols=True,
            disable=not self._shown,
        )

    def count(self, games: int) -> None:
        if self._shown:
            self._bar.total = max(self._bar.total, self._bar.n + games)
            self._bar.update(games)

    def revise(self) -> None:
        if not self._shown:
            return
        ledger, objective = self._ledger, self._sweep.study.objective
        self._bar.total = max(self._games_to_play(), self._bar.n)
        begun = (table for table in reversed(ledger.plans) if ledger.plans[table])
        phase = next(begun, f"trial {len(ledger.trials)}/{self._trials}")
        self._bar.set_description_str(phase.replace("_", " "), refresh=False)
        confirmed = [one for row, one in ledger.measured("confirmation") if row["side"] == "best"]
        if last := ledger.generations.get(len(ledger.generations) - 1):
            so_far, leading = "latest candidates", [sum(last.tallies, Tally())]
        else:
            so_far, leading = "best so far", [t.tally for t in leaders(self._sweep, ledger.trials)]
        for tally in (confirmed or leading)[:1]:
            label = "best" if confirmed else so_far
            self._bar.set_postfix_str(f"{label} {getattr(tally, objective):.3f}", refresh=False)

    def close(self) -> None:
        self.revise()
        self._bar.close()

    def _games_to_play(self) -> int:
        """In this run, from its start. Racing makes it a forecast until the last trial."""
        ledger, study = self._ledger, self._sweep.study
        played = [trial.tally.games for trial in ledger.trials.values()]
        stages = [study.games] if self._sweep.experiments else racing.stages(study)
        # Until waves have raced, suppose that each later stage costs half as much as the first.
        forecast = min(study.games, stages[0] * (len(stages) + 1) // 2)
        raced = [forecast] * study.parallel + played[study.parallel :]
        total = study.budget or sum(played) + (self._trials - len(played)) * sum(raced) // len(
            raced
        )
        total += sum(tally.games for tally in ledger.tallies.values())
        for table, games in fresh.expected_games(self._sweep).items():
            if table not in ledger.plans:
                total += games
                continue
            wanted = {row.key: row.games for row in ledger.plans[table]}
            total += sum(n - ledger.tallies.get(key, Tally()).games for key, n in wanted.items())
        return total - self._stored_before
