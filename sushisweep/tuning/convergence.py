"""Whether a tuned study would gain from more games, or from wider ranges."""

from collections.abc import Mapping
from typing import Any

from sushisweep.agents.parameters import Plain
from sushisweep.arena.intervals import difference
from sushisweep.arena.tally import MEASURE_NAMES, Tally, z_score
from sushisweep.tuning.space import Dimension
from sushisweep.tuning.study import MODEL, Study

_EDGE = 0.1  # of a range
_GAMES_PER_PARAMETER = 1_000  # below this, even a flat result shows little


def convergence(whole: Study, beaten: list[str]) -> dict[str, Any] | None:
    """`beaten` are the parameters whose curves are significantly better somewhere else."""
    sweep, winner = whole.sweep, whole.winner
    if not sweep.space or not winner or not (whole.generations or whole.finished):
        return None
    study, tallies = sweep.study, [one.tally for one in whole.trials[len(whole.kept) :]]
    third = len(tallies) // 3
    late, middle = sum(tallies[2 * third :], Tally()), sum(tallies[third : 2 * third], Tally())
    gain = difference(late, middle, study.objective)
    least = _GAMES_PER_PARAMETER * len(sweep.active_space)
    reasons = []
    if min(study.sign * gain.low, study.sign * gain.high) > 0:
        reasons.append(
            f"the candidates' {MEASURE_NAMES[study.objective]} was still improving "
            f"({gain.value:+.3f} in the last third)"
        )
    if beaten:
        reasons.append(f"the curves show better values of {', '.join(beaten)}")
    if max(study.search_games, sum(one.tally.games for one in whole.trials)) < least:
        reasons.append(f"a space of this size needs {least:,} games or more")
    # Other samplers have no model, so a winner at an end is all that there is to go by.
    slopes = whole.generations[-1].slopes if winner.index == MODEL and whole.generations else None
    bar = z_score(1 - 2 * 0.05 / len(sweep.space))  # one-sided: the answer names the end
    widen = {
        one.name: end
        for one in sweep.active_space
        if (end := _pressed_end(one, winner.values[one.name], slopes, bar))
    }
    text = "More games are unlikely to help much: the search has levelled off."
    if reasons:
        text = f"More games are likely to help, as {'; and '.join(reasons)}. Raise the budget."
    if widen:
        ends = ", ".join(f"the {end} end of {name}" for name, end in widen.items())
        text += f" Widen {ends}."
    return {"more_games_help": bool(reasons), "late_gain": gain.value, "widen": widen, "text": text}


def _pressed_end(
    dimension: Dimension, answer: Plain, slopes: Mapping[str, float] | None, bar: float
) -> str | None:
    """The end that the answer is at, if the results rise towards it by `bar` standard errors."""
    if not dimension.parameter.is_number or 0 < len(dimension.choices) < 3:
        return None
    low, high = (extreme(map(float, dimension.extremes)) for extreme in (min, max))
    value = min(max(float(answer), low), high)
    place = (value - low) / (high - low) if dimension.choices else dimension.position(value)
    way = 1 if place >= 1 - _EDGE else -1 if place <= _EDGE else 0
    if not way or (slopes is not None and way * slopes.get(dimension.name, 0) <= bar):
        return None
    if way < 0:
        return "low" if low > dimension.parameter.low else None
    return "high" if high < dimension.parameter.high else None
