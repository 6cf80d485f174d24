"""Who leads, among the trials and in the play-off."""

from collections.abc import Mapping

from sushisweep.arena.tally import Tally
from sushisweep.tuning.sweep import Sweep
from sushisweep.tuning.trials import Trial


def merit(sweep: Sweep, index: int, tally: Tally) -> tuple[float, float, int]:
    """The objective. Ties go to the larger margin, and then to the earlier trial."""
    return sweep.study.sign * getattr(tally, sweep.study.objective), tally.mean_margin, -index


def leaders(sweep: Sweep, trials: Mapping[int, Trial]) -> list[Trial]:
    """Trials that can be compared fairly, best first: all their games, at the same tables."""
    complete = [trial for trial in trials.values() if not trial.pruned]
    alike = [trial for trial in complete if sweep.lineups_of(trial.index) == sweep.lineups]
    return sorted(alike or complete, key=lambda one: merit(sweep, one.index, one.tally))[::-1]


def finalists(sweep: Sweep, trials: Mapping[int, Trial]) -> list[Trial]:
    """The leading different agents. In a tuning study, trial 0 (the start) is always one."""
    chosen = [trials[0]] if sweep.space else []
    places = len(chosen) + sweep.study.finalists
    seen = [(trial.values, sweep.lineups) for trial in chosen]
    # Where racing left too few, those that came closest get a second chance.
    pruned = [trial for trial in trials.values() if trial.pruned]
    pruned.sort(key=lambda one: (one.tally.games, merit(sweep, one.index, one.tally)), reverse=True)
    for trial in [*leaders(sweep, trials), *pruned]:
        entrant = (trial.values, sweep.lineups_of(trial.index))
        if len(chosen) < places and entrant not in seen:
            chosen.append(trial)
            seen.append(entrant)
    return chosen
