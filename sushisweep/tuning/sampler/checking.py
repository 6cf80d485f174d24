"""An answer that the objective is known to allow.

The model's optimum is a point that no trial has tried. Where trials fail or ranges depend on each
other, only the objective knows whether that point is allowed. The answer is then the completed
trial that lies nearest to it. Little is lost by that, because the sampler then spends a few of its
trials on the optimum itself.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from sushisweep.tuning.sampler.history import History
from sushisweep.tuning.sampler.observations import LARGEST_VALUE
from sushisweep.tuning.sampler.search_space import SearchSpace

_NEIGHBOURS = 5


def checked_optimum(
    optimum: Mapping[str, Any], history: History, space: SearchSpace
) -> tuple[dict[str, Any], float | None]:
    """The values that must replace the optimum's, if any, and an estimate of the objective there.

    The estimate is the mean of the nearest trials, since penalties and the estimates of pruned
    trials bias the model's own. It is None where the model's is sound.
    """
    outcomes = history.outcomes
    if all(outcome.is_complete for outcome in outcomes) and not space.may_be_dependent:
        return {}, None
    points, centre = history.points(space, [optimum])
    distances = ((points - centre) ** 2).sum(axis=1).round(9)
    order = sorted(range(len(outcomes)), key=lambda index: (distances[index], -index))
    by_distance = [outcomes[index] for index in order]

    nearest = by_distance[:_NEIGHBOURS]
    is_safe = (
        not space.may_be_dependent
        and not history.failure_model(points).is_significant
        and all(outcome.value is not None for outcome in nearest)
        and any(outcome.is_complete for outcome in nearest)
    )
    allowed = [
        outcome
        for outcome in by_distance
        if outcome.value is not None and space.allows(outcome.trial)
    ]
    # An objective may end every trial by pruning it.
    neighbours = [outcome for outcome in allowed if outcome.is_complete] or allowed
    if not neighbours:
        return {}, None
    values = [value for _, value in neighbours[:_NEIGHBOURS] if value is not None]
    estimate = float(np.mean(np.minimum(values, LARGEST_VALUE)))
    return ({} if is_safe else dict(neighbours[0].trial.params)), estimate
