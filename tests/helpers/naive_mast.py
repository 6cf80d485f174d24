"""The twin's MAST, as TAG has it: an action is a position in the hand, and a chopsticks flag."""

import bisect
import itertools
from collections import Counter


class Mast:
    def __init__(self, parameters, numbers, searcher, kept):
        """`kept` is the table of the last decision."""
        self.parameters = parameters
        self.numbers = numbers
        self.searcher = searcher
        self.is_used = "mast" in (parameters["rollout_type"], parameters["opponent_rollout_type"])
        self.table = {}  # by seat and action, how often it was taken and its total value
        for key, (visits, total) in kept.items():
            fewer = numbers.real(int(visits * numbers.real(parameters["mast_decay"])))
            self.table[key] = fewer, total * fewer / max(visits, numbers.real(1))

    def picks_for(self, seat):
        parameters = self.parameters
        kind = parameters["opponent_rollout_type"]
        if seat == self.searcher or kind == "same":
            kind = parameters["rollout_type"]
        return parameters["search"] == "tag_mcts" and kind == "mast"

    def key(self, state, pick):
        if not self.is_used:  # positions are slow to work out
            return state.mover, None
        return state.mover, pick.wants_second, self.numbers.position_in_tag(pick, state)

    def value(self, key):
        visits, total = self.table.get(key, (0, 0))
        return total / visits if visits else self.numbers.real(self.parameters["mast_default"])

    def pick(self, state, legal):
        """With a chance in proportion to exp(value / temperature)."""
        numbers = self.numbers
        picks = sorted(legal, key=lambda pick: self.key(state, pick))
        values = [self.value(self.key(state, pick)) for pick in picks]
        temperature = numbers.real(self.parameters["mast_temperature"])
        weights = [numbers.exp((value - max(values)) / temperature) for value in values]
        sums = list(itertools.accumulate(weights))
        return picks[bisect.bisect(sums[:-1], numbers.real(numbers.fraction(state)) * sums[-1])]

    def learn(self, in_tree, in_rollout, values):
        """From the keys of a playout's picks, and each seat's own value."""
        keys = {"tree": in_tree, "rollout": in_rollout, "both": in_tree + in_rollout}
        real = self.numbers.real
        for key, times in Counter(keys[self.parameters["mast"]]).items():
            visits, total = self.table.get(key, (real(0), real(0)))
            self.table[key] = visits + real(times), total + real(times) * values[key[0]]
