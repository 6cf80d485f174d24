"""A fair trial for a switch that changes what the ranges should be.

One search tunes the ranges for the option that leads early, and there the other always looks poor.
So for a while each option gets a search of its own, and half of the trials. The better goes on.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sushisweep.tuning.sampler.model import Model
from sushisweep.tuning.sampler.observations import Observation

_WAIT = 12  # trials for each parameter, before the first contest
_STRAIN = 0.5  # what an option must seem to gain from ranges of its own, in units of the noise
_SHORTEST, _LONGEST = 60, 300  # trials for each side
_AHEAD, _DECIDED = 0.5, 3  # in standard errors


class Contest:
    def __init__(self, model: Model) -> None:
        self._sides, self._switch = [model], ""
        self._results = self._contested = self._next = 0.0  # weights of trials

    @property
    def leader(self) -> Model:
        return self._sides[self._lead() > _AHEAD]

    def propose(self, count: int, rng: np.random.Generator) -> list[dict[str, Any]]:
        each = -(-count // len(self._sides))
        rows = zip(*(side.propose(each, rng) for side in self._sides), strict=True)
        return [proposal for row in rows for proposal in row]

    def learn(self, results: Sequence[Observation]) -> None:
        weight = sum(one.weight for one in results)
        self._results += weight
        if len(self._sides) == 1:
            self._sides[0].learn(results)
            self._begin()
            return
        self._contested += weight / 2
        option = self._sides[1].answer[switch := self._switch]
        for side, is_challenger in zip(self._sides, (False, True), strict=True):
            own = [
                one
                for one in results
                if (one.values.get(switch, option) == option) == is_challenger
            ]
            if own:
                side.learn(own)
        if self._contested >= _LONGEST or abs(self._lead()) > _DECIDED:
            self._sides, self._next = [self.leader], 2 * self._results

    def _begin(self) -> None:
        (model,) = self._sides
        untried = {name: one for name, one in model.strains.items() if name not in model.pinned}
        is_due = self._results >= max(self._next, _WAIT * len(model.space))
        if is_due and max(untried.values(), default=0) > _STRAIN:
            self._switch, self._contested = max(untried, key=untried.__getitem__), 0
            self._sides.append(model.split(self._switch))

    def _lead(self) -> float:
        """The challenger's, in rough standard errors; none until it has had time to settle."""
        if len(self._sides) == 1 or self._contested < _SHORTEST:
            return 0
        holder, challenger = self._sides
        error = np.hypot(holder.noise, challenger.noise) / (self._contested / 3) ** 0.5
        return round(float((challenger.level or 0) - (holder.level or 0)) / float(error), 3)
