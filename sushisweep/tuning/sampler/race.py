"""A race between two options of a choice, each with its own values of the ranges.

A single model tunes the ranges for whichever option leads early. Another option may be better with
other values, but it looks poor at these, so it never gets its turn. When the fit shows such an
interaction, the model is split in two. The incumbent keeps to the leading option, the challenger
keeps to the next best, and each gets half of the trials.

The race ends when one leads by three standard errors, or after a fixed number of trials. The
winner goes on alone, and keeps its option.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from sushisweep.tuning.sampler.model import Model
from sushisweep.tuning.sampler.observations import Observation

# Trials are counted by their weights.
_TRIALS_BEFORE_FIRST = 12  # for each parameter
_SHORTEST = 60  # trials for each side
_LONGEST = 300
_LEAST_GAIN = 0.5  # that an option must promise from its own values, in units of the noise
# The challenger's lead, in standard errors.
_AHEAD = 0.5
_DECISIVE = 3


class Race:
    """One model, or two while a race is on."""

    def __init__(self, model: Model) -> None:
        self._incumbent = model
        self._challenger: Model | None = None
        self._choice = ""  # the name of the parameter that they differ in
        self._trials = 0.0
        self._trials_each = 0.0  # in the present race
        self._next_start = 0.0  # no race begins before so many trials

    @property
    def leader(self) -> Model:
        if self._challenger and self._challengers_lead() > _AHEAD:
            return self._challenger
        return self._incumbent

    def propose(self, count: int, rng: np.random.Generator) -> list[dict[str, Any]]:
        """At least so many proposals. In a race, the two models take turns."""
        if self._challenger is None:
            return self._incumbent.propose(count, rng)
        half = math.ceil(count / 2)
        first = self._incumbent.propose(half, rng)
        second = self._challenger.propose(half, rng)
        return [proposal for pair in zip(first, second, strict=True) for proposal in pair]

    def learn(self, generation: Sequence[Observation]) -> None:
        weight = sum(observation.weight for observation in generation)
        self._trials += weight
        if self._challenger is None:
            self._incumbent.learn(generation)
            self._start_if_due()
            return

        self._trials_each += weight / 2
        option = self._challenger.optimum[self._choice]
        for_incumbent, for_challenger = [], []
        for observation in generation:
            if observation.values.get(self._choice, option) == option:
                for_challenger.append(observation)
            else:
                for_incumbent.append(observation)
        if for_incumbent:
            self._incumbent.learn(for_incumbent)
        if for_challenger:
            self._challenger.learn(for_challenger)

        if self._trials_each >= _LONGEST or abs(self._challengers_lead()) > _DECISIVE:
            self._incumbent = self.leader
            self._challenger = None
            self._next_start = 2 * self._trials

    def _start_if_due(self) -> None:
        model = self._incumbent
        if self._trials < max(self._next_start, _TRIALS_BEFORE_FIRST * len(model.space)):
            return
        gains = {
            name: gain for name, gain in model.retuning_gains.items() if name not in model.pinned
        }
        if max(gains.values(), default=0) > _LEAST_GAIN:
            self._choice = max(gains, key=lambda name: gains[name])
            self._trials_each = 0
            self._challenger = model.split(self._choice)

    def _challengers_lead(self) -> float:
        """In standard errors, roughly. It is 0 until both models have had time to settle."""
        if self._challenger is None or self._trials_each < _SHORTEST:
            return 0
        difference = (self._challenger.value or 0) - (self._incumbent.value or 0)
        # Each estimate rests mostly on the latest third of its trials.
        noise = np.hypot(self._incumbent.noise, self._challenger.noise)
        standard_error = noise / (self._trials_each / 3) ** 0.5
        return round(float(difference) / float(standard_error), 3)
