"""The attributes of a node of the search's tree and of its children, as graph nodes.

The tree stores sums, and this module derives the means and the variance from them.
"""

from dataclasses import dataclass

from sushisweep.cards import CARDS
from sushisweep.heuristics.language.types import FIELDS
from sushisweep.heuristics.symbolic.graph import Node, Varies
from sushisweep.heuristics.symbolic.inputs import LARGEST_RESULT, Inputs, Place
from sushisweep.heuristics.symbolic.state import State
from sushisweep.heuristics.symbolic.values import GameObject, Value
from sushisweep.io import limits

MOST_CHOICES = 2 * CARDS  # each card, with and without chopsticks
_MOST_VISITS = limits.ITERATIONS + 2
_LARGEST_TOTAL = 1e18  # of a child's values
_NODE_COUNT_LIMITS = {
    "visits": _MOST_VISITS,
    "legal_visits": _MOST_VISITS,
    "pair_visits": _MOST_VISITS,
    "iteration": _MOST_VISITS,
    "depth": 127,
    "choices": MOST_CHOICES,
    "mine": 1,
}


@dataclass(frozen=True)
class TreeTraits:
    """What is known about a search's tree. Each trait that is off saves some work."""

    has_untried: bool = False  # a child may have no visits when it is scored
    pairs_vary: bool = False  # a choice with chopsticks is not legal at every visit
    kinds_vary: bool = False  # nor is any other choice, as each is a kind of card
    is_paranoid: bool = True  # an opponent's value is the negative of the searching seat's
    most_visits: int = _MOST_VISITS


class TreeFacts:
    def __init__(self, state: State, inputs: Inputs, traits: TreeTraits) -> None:
        self._state = state
        self._inputs = inputs
        self._traits = traits

    def attribute(self, owner: GameObject, name: str) -> Value:
        if owner.kind == "node":
            node, declared_type = self._of_node(name), FIELDS["node"][name]
        else:
            node, declared_type = self._of_child(name), FIELDS["child"][name]
        return (
            self._state.float_value(node) if declared_type is float else self._state.int_value(node)
        )

    def _of_node(self, name: str) -> Node:
        place = "frame", "node", name
        if name == "progress":
            return self._inputs.floating(place, 0, 1, Varies.TURN)
        if name in _NODE_COUNT_LIMITS:
            highest = min(_NODE_COUNT_LIMITS[name], self._traits.most_visits)
            return self._inputs.integer(place, 0, highest)
        return self._inputs.floating(place, -LARGEST_RESULT, LARGEST_RESULT)

    def child_choice(self) -> Node:
        return self._inputs.integer(("child", "choice"), 0, MOST_CHOICES - 1, Varies.CHILD)

    def child_is_legal(self) -> Node:
        return self._inputs.integer(("child", "is_offered"), 0, 1, Varies.CHILD)

    def child_visits(self) -> Node:
        fewest = 0 if self._traits.has_untried else 1
        return self._inputs.integer(("page", "visits"), fewest, _MOST_VISITS, Varies.CHILD)

    def _of_child(self, name: str) -> Node:
        visits = self.child_visits()
        value = _mean(self._child_float(("page", "total"), _LARGEST_TOTAL), visits)
        match name:
            case "visits":
                return visits
            case "value":
                return value
            case "variance":
                place = "extras", "squares"
                squares = self._inputs.floating(place, 0, _LARGEST_TOTAL**2, Varies.CHILD)
                return (squares * (1 / visits.maximum(1)) - value * value).maximum(0)
            case "my_value" if self._traits.is_paranoid:
                return value * self._of_node("mine").select(1, -1)
            case "my_value":
                return _mean(self._child_float(("extras", "own_total"), _LARGEST_TOTAL), visits)
            case "prior":
                return self._child_float(("extras", "prior"), _LARGEST_TOTAL)
            case "amaf_value":
                return self._child_float(("amaf", name), LARGEST_RESULT)
            case "amaf_visits":
                return self._inputs.integer(("amaf", name), 0, _MOST_VISITS, Varies.CHILD)
            case "legal_visits" if self._traits.kinds_vary:
                most = self._traits.most_visits
                return self._inputs.integer(("counts", name), 0, most, Varies.CHILD).maximum(1)
            case "legal_visits" if self._traits.pairs_vary:
                is_pair = self._inputs.integer(("child", "is_pair"), 0, 1, Varies.CHILD)
                of_pair = self._of_node("pair_visits").maximum(1)
                return is_pair.select(of_pair, self._of_node("legal_visits").maximum(1))
            case "legal_visits":
                return self._of_node("legal_visits").maximum(1)
        raise AssertionError(name)

    def _child_float(self, place: Place, magnitude: float) -> Node:
        return self._inputs.floating(place, -magnitude, magnitude, Varies.CHILD)


def _mean(total: Node, visits: Node) -> Node:
    """All the means of a child, and often the file's own formula, share the one reciprocal."""
    return (total * (1 / visits.maximum(1))).assume_range(-LARGEST_RESULT, LARGEST_RESULT)
