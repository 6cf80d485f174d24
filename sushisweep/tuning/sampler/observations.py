"""What the model is told of a trial, and how that is read from Optuna's record of it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from optuna.trial import FrozenTrial

from sushisweep.io.values import number

LARGEST_VALUE = 1e100  # a double still holds its square


class Observation(NamedTuple):
    values: Mapping[str, Any]  # of the parameters that were active
    objective: float  # more is better
    signal: float  # a less noisy measure than the objective, or else the objective again
    weight: float
    group: str


def observation_of(trial: FrozenTrial, objective: float) -> Observation:
    """The trial's values and user attributes, with the objective that it counts as."""
    attributes = trial.user_attrs
    inactive = set(attributes.get("inactive", ()))
    signal = attributes.get("signal", objective)
    return Observation(
        values={name: value for name, value in trial.params.items() if name not in inactive},
        objective=objective,
        signal=number(signal, f"the signal of trial {trial.number}", -LARGEST_VALUE, LARGEST_VALUE),
        weight=number(attributes.get("weight", 1.0), f"the weight of trial {trial.number}", 0, 1e9),
        group=str(attributes.get("group", "")),
    )


def is_ignored(trial: FrozenTrial) -> bool:
    """Whether the trial asks, by a weight of 0, that nothing be learnt from it."""
    return bool(trial.user_attrs.get("weight") == 0)
