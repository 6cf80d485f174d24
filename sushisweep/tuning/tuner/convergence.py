"""Whether a tuned study would gain from more games, or from wider ranges."""

from typing import Any

from sushisweep.agents.parameters import Plain
from sushisweep.arena.intervals import difference
from sushisweep.arena.tally import MEASURE_NAMES, Tally, z_score
from sushisweep.tuning.space import Dimension
from sushisweep.tuning.sweep import Sweep
from sushisweep.tuning.trials import StudyLedger

_EDGE = 0.2  # of a range; the answer is a mean, and so stays short of an end
_GAMES_PER_PARAMETER = 1_000  # below this, even a flat result shows little


def convergence(sweep: Sweep, ledger: StudyLedger, beaten: list[str]) -> dict[str, Any] | None:
    """`beaten` are the parameters whose curves are significantly better somewhere else."""
    if not ledger.generations:
        return None
    study, tallies = sweep.study, [trial.tally for _, trial in sorted(ledger.trials.items())]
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
    if (study.budget or 0) < least:
        reasons.append(f"a space of this size needs {least:,} games or more")
    last = ledger.generations[len(ledger.generations) - 1]
    bar = z_score(1 - 2 * 0.05 / len(sweep.space))  # one-sided: the answer names the end
    widen = {
        one.name: end
        for one in sweep.active_space
        if (end := _pressed_end(one, last.answer[one.name], last.slopes.get(one.name, 0) / bar))
    }
    text = "More games are unlikely to help much: the search has levelled off."
    if reasons:
        text = f"More games are likely to help, as {'; and '.join(reasons)}. Raise the budget."
    if widen:
        ends = ", ".join(f"the {end} end of {name}" for name, end in widen.items())
        text += f" Widen {ends}."
    return {"more_games_help": bool(reasons), "late_gain": gain.value, "widen": widen, "text": text}


def _pressed_end(dimension: Dimension, answer: Plain, slope: float) -> str | None:
    """The end that the results still rise towards. A slope beyond 1 is significant."""
    if abs(slope) <= 1:
        return None
    low, high = (extreme(map(float, dimension.extremes)) for extreme in (min, max))
    place = (
        (float(answer) - low) / (high - low)
        if dimension.choices
        else dimension.position(float(answer))
    )
    if slope < 0 and place <= _EDGE and low > dimension.parameter.low:
        return "low"
    return "high" if slope > 0 and place >= 1 - _EDGE and high < dimension.parameter.high else None
