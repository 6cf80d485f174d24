"""Whether a tuned study would gain from more games, or from wider ranges.

More games are advised where the last third of the trials did significantly better than the middle
third, where a curve is significantly better away from the answer, or where the games were few.
A wider range is advised where the answer lies at one end, and the results rise towards that end.
"""

from collections.abc import Mapping
from typing import Any

from sushisweep.agents.parameters import Plain
from sushisweep.arena.intervals import difference
from sushisweep.arena.tally import MEASURE_NAMES, Estimate, Tally, z_score
from sushisweep.tuning.space import Dimension
from sushisweep.tuning.study import MODEL_ANSWER, Study
from sushisweep.tuning.trials import Trial

_EDGE = 0.1  # the share of a range that counts as its end
_GAMES_PER_PARAMETER = 1_000  # with fewer, even a flat result shows little


def convergence(study: Study, improvable: list[str]) -> dict[str, Any] | None:
    """`improvable` are the parameters whose curves are significantly better at another value."""
    winner = study.winner
    if not study.sweep.space or not winner or not (study.generations or study.finished):
        return None
    gain = _late_gain(study)
    reasons = _reasons_for_more_games(study, gain, improvable)
    widen = _ends_to_widen(study, winner)
    if reasons:
        text = f"A larger budget is likely to help, because {'; and '.join(reasons)}."
    else:
        text = "A larger budget is unlikely to help much: the search has levelled off."
    if study.is_rejected:
        text += " It ended below its start, so give it narrow ranges around the starting values."
    if widen:
        ends = ", ".join(f"the {end} end of {name}" for name, end in widen.items())
        text += f" Widen {ends}."
    return {"more_games_help": bool(reasons), "late_gain": gain.value, "widen": widen, "text": text}


def _late_gain(study: Study) -> Estimate:
    """The last third of the search's own trials, less the middle third."""
    tallies = [trial.tally for trial in study.trials[len(study.kept) :]]
    third = len(tallies) // 3
    middle = sum(tallies[third : 2 * third], Tally())
    last = sum(tallies[2 * third :], Tally())
    return difference(last, middle, study.sweep.study.objective)


def _reasons_for_more_games(study: Study, gain: Estimate, improvable: list[str]) -> list[str]:
    settings = study.sweep.study
    reasons = []
    if min(settings.sign * gain.low, settings.sign * gain.high) > 0:
        reasons.append(
            f"the candidates' {MEASURE_NAMES[settings.objective]} was still improving "
            f"({gain.value:+.3f} in the last third)"
        )
    if improvable:
        reasons.append(f"the curves show better values of {', '.join(improvable)}")
    games = max(settings.search_games, sum(trial.tally.games for trial in study.trials))
    needed = _GAMES_PER_PARAMETER * len(study.sweep.active_space)
    if games < needed:
        reasons.append(f"a space of this size needs {needed:,} games or more")
    return reasons


def _ends_to_widen(study: Study, winner: Trial) -> dict[str, str]:
    """By parameter, "low" or "high"."""
    # Other samplers have no model, so a winner at an end is all that there is to go by.
    slopes: Mapping[str, float] | None = None
    if winner.index == MODEL_ANSWER and study.generations:
        slopes = study.generations[-1].slopes
    # A one-sided test at 5%, with Bonferroni's correction for the number of parameters.
    critical_slope = z_score(1 - 2 * 0.05 / len(study.sweep.space))
    ends = {}
    for dimension in study.sweep.active_space:
        end = _end_reached(dimension, winner.values[dimension.name])
        if end is None:
            continue
        outwards = 1 if end == "high" else -1
        if slopes is None or outwards * slopes.get(dimension.name, 0) > critical_slope:
            ends[dimension.name] = end
    return ends


def _end_reached(dimension: Dimension, answer: Plain) -> str | None:
    """The end of the range at which the answer lies, if the parameter has values beyond it."""
    if not dimension.parameter.is_number or len(dimension.choices) in (1, 2):
        return None
    low = min(float(value) for value in dimension.extremes)
    high = max(float(value) for value in dimension.extremes)
    value = min(max(float(answer), low), high)
    position = (value - low) / (high - low) if dimension.choices else dimension.position(value)
    if position >= 1 - _EDGE and high < dimension.parameter.high:
        return "high"
    if position <= _EDGE and low > dimension.parameter.low:
        return "low"
    return None
