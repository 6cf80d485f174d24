"""What `select`, `widen` and `final` read of a node and its children."""

from sushisweep.cards import CARDS
from sushisweep.heuristics.machine.facts import LARGEST_RESULT, LARGEST_TOTAL, Facts
from sushisweep.heuristics.machine.graph import Node, Varies
from sushisweep.heuristics.machine.values import Thing, Value
from sushisweep.io import limits

MOST_VISITS = limits.ITERATIONS + 2
_COUNTS = {
    "visits": MOST_VISITS,
    "depth": 127,
    "choices": 2 * CARDS,
    "mine": 1,
    "iteration": MOST_VISITS,
}


class TreeFacts(Facts):
    has_untried = False  # a child may have no visits
    pairs_vary = False  # a choice with chopsticks is not on offer at every visit
    is_paranoid = True
    most_visits = MOST_VISITS

    def field(self, thing: Thing, name: str) -> Value:
        if thing.kind not in ("node", "child"):
            return super().field(thing, name)
        found = self._of_node(name) if thing.kind == "node" else self._of_child(name)
        return self.whole(found) if name.endswith("visits") or name in _COUNTS else self.real(found)

    def _of_node(self, name: str) -> Node:
        place = "scene", "node", name
        if name == "progress":
            return self.read(place, 0.0, 1, Varies.TURN)
        if name.endswith("visits") or name in _COUNTS:
            return self.read(place, 0, min(_COUNTS.get(name, MOST_VISITS), self.most_visits))
        return self.read(place, -LARGEST_RESULT, LARGEST_RESULT)

    @property
    def choice(self) -> Node:
        return self.read(("child", "choice"), 0, 2 * CARDS - 1, Varies.CHILD)

    def _total(self, *place: str) -> Node:
        return self.read(place, -LARGEST_TOTAL, LARGEST_TOTAL, Varies.CHILD)

    def _mean(self, total: Node, visits: Node) -> Node:
        return (total * (1 / visits.maximum(1))).within(-LARGEST_RESULT, LARGEST_RESULT)

    def _of_child(self, name: str) -> Node:
        visits = self.read(("page", "visits"), int(not self.has_untried), MOST_VISITS, Varies.CHILD)
        value = self._mean(self._total("page", "total"), visits)
        laid = self.read(("amaf", "amaf_visits"), 0, MOST_VISITS, Varies.CHILD)
        match name:
            case "visits" | "value" | "amaf_visits":
                return {"visits": visits, "value": value, "amaf_visits": laid}[name]
            case "variance":
                squares = self.read(("extras", "squares"), 0.0, LARGEST_TOTAL**2, Varies.CHILD)
                return (squares * (1 / visits.maximum(1)) - value * value).maximum(0)
            case "my_value" if self.is_paranoid:
                return value * self._of_node("mine").where(1, -1)
            case "my_value":
                return self._mean(self._total("extras", "own_total"), visits)
            case "prior":
                return self._total("extras", "prior")
            case "amaf_value":
                return self.read(("amaf", name), -LARGEST_RESULT, LARGEST_RESULT, Varies.CHILD)
        is_pair = self.read(("child", "is_pair"), 0, int(self.pairs_vary), Varies.CHILD)
        is_pair = is_pair if self.pairs_vary else self.graph.zero
        return is_pair.where(
            self._of_node("pair_visits").maximum(1), self._of_node("legal_visits").maximum(1)
        )
