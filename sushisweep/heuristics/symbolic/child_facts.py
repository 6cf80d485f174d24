"""The attributes of a node's children, as graph nodes.

The tree stores sums, and this module derives the means and the variance from them. It reads them
in one of two ways:

- The child that `select` or `final` scores is read straight from the tree.
- Any other comes from the *child list*, into which the engine copies all of the node's legal
  children, tried or not. The list has a row of lanes for each fact and each place in
  `node.children`. Its length is a symbol, so a loop over it is unrolled for the most children.

`backup` changes the file's own fields in the child list, and the engine copies them back.
"""

import math

from sushisweep.cards import CARDS, dealt_size
from sushisweep.errors import InputError
from sushisweep.heuristics.language.types import FIELDS
from sushisweep.heuristics.symbolic.containers import Containers, Item
from sushisweep.heuristics.symbolic.graph import Node, Varies
from sushisweep.heuristics.symbolic.inputs import (
    ANY,
    LARGEST_RESULT,
    GameSetup,
    Inputs,
    Place,
    switch,
)
from sushisweep.heuristics.symbolic.intervals import Interval
from sushisweep.heuristics.symbolic.state import State
from sushisweep.heuristics.symbolic.tree_facts import MOST_CHOICES, MOST_VISITS, TreeFacts
from sushisweep.heuristics.symbolic.values import Container, GameObject, Number, Text, Value

_LARGEST_TOTAL = 1e18  # of a child's values
_TOTALS = Interval(-_LARGEST_TOTAL, _LARGEST_TOTAL)
_VISITS = Interval(0.0, float(MOST_VISITS), is_integer=True)
_CARDS = Interval(0.0, CARDS - 1.0, is_integer=True)
_ANY_NUMBER = Interval(-math.inf, math.inf)
# For each stored fact of a child, the part of the tree that holds it, and its bounds.
_STORED = {
    "choice": ("child", Interval(0.0, MOST_CHOICES - 1.0, is_integer=True)),
    "visits": ("page", _VISITS),
    "total": ("page", _TOTALS),
    "squares": ("extras", Interval(0.0, _LARGEST_TOTAL**2)),
    "own_total": ("extras", _TOTALS),
    "prior": ("extras", _TOTALS),
    "amaf_value": ("amaf", Interval(-LARGEST_RESULT, LARGEST_RESULT)),
    "amaf_visits": ("amaf", _VISITS),
    "legal_visits": ("counts", _VISITS),
}


class ChildFacts:
    def __init__(
        self,
        state: State,
        containers: Containers,
        inputs: Inputs,
        setup: GameSetup,
        tree: TreeFacts,
    ) -> None:
        self._state = state
        self._graph = state.graph
        self._containers = containers
        self._inputs = inputs
        self._tree = tree
        self._most_children = 2 * dealt_size(setup.players)
        self._in_tree: GameObject | None = None
        self._chosen: GameObject | None = None
        self._assigned: dict[str, list[Node]] = {}  # each field's latest values, by place
        self._all_fields = Container(())  # stands for them in the checks of views.py
        # The routine that is being built sets these.
        self.own_fields: tuple[str, ...] = ()
        self.lists_all = False  # the child list has all children, and not only the chosen one

    # The child that a routine is called for

    def child_in_tree(self) -> GameObject:
        """For `select` and `final`."""
        place, bounds = ("frame", "children", "place", ANY), self._place_bounds()
        choice = self._inputs.read(("child", "choice"), _STORED["choice"][1], Varies.CHILD)
        self._in_tree = GameObject("child", self._inputs.indexed(place, choice, bounds))
        return self._in_tree

    def child_in_list(self) -> GameObject:
        """For `allow`, and for a `backup` that treats each child alike."""
        place = self._inputs.read(("child", "place"), self._place_bounds(), Varies.PLACE)
        return GameObject("child", place)

    def begin_backup(self) -> None:
        place = self._graph.zero
        if self.lists_all:
            bounds = self._place_bounds()
            place = self._inputs.read(("frame", "children", "chosen"), bounds, Varies.LANE)
        self._chosen = GameObject("child", place)

    def is_legal(self, child: GameObject) -> Node:
        """A routine takes several children at a time, so some are no children at all."""
        if child is self._in_tree:
            return self._inputs.integer(("child", "is_offered"), 0, 1, Varies.CHILD)
        return child.seat < self._count()

    def meanings_at(self, place: int) -> dict[Node, Node]:
        """What the tests of `backup` for one place would be for `child_in_list`."""
        assert self._chosen is not None
        chosen, is_listed = self._chosen.seat, self._graph.node(place) < self._count()
        is_chosen = chosen.equals(self.child_in_list().seat)
        return {is_listed: self._graph.true, chosen.equals(place): is_chosen}

    def _place_bounds(self) -> Interval:
        return Interval(0.0, self._most_children - 1.0, is_integer=True)

    def _count(self) -> Node:
        count = self._inputs.integer(("frame", "children", "count"), 1, self._most_children)
        self._graph.tabulate(count)  # so that an index into the list is seen to mean one place
        return count

    # Attributes

    def children(self) -> Container:
        count = self._count()
        places = [self._graph.node(place) for place in range(self._most_children)]
        items = [Item(place < count, GameObject("child", place)) for place in places]
        return self._containers.from_items(item for item in items if not item[0].is_always(0))

    def chosen(self) -> GameObject:
        if self._chosen is None:
            raise InputError("only `backup` has `node.chosen`, because no child is chosen before")
        return self._chosen

    def attribute(self, child: GameObject, name: str) -> Value:
        if name in self.own_fields:
            self._containers.views.note_read(self._all_fields)
            return self._state.float_value(self._own_field(child, name))
        node = self._built_in(child, name)
        if name == "card":
            return Text(node)
        is_float = FIELDS["child"][name] is float
        return self._state.float_value(node) if is_float else self._state.int_value(node)

    def stored(self, child: GameObject, name: str) -> Node:
        part, bounds = _STORED[name]
        traits = self._tree.traits
        if name in ("visits", "legal_visits"):
            bounds = bounds._replace(high=float(traits.most_visits))
        if child is not self._in_tree:
            return self._inputs.indexed(("frame", "children", name, ANY), child.seat, bounds)
        if name == "visits" and not traits.has_untried:
            bounds = bounds._replace(low=1.0)
        return self._inputs.read((part, name), bounds, Varies.CHILD)

    def _built_in(self, child: GameObject, name: str) -> Node:
        traits, of_node = self._tree.traits, self._tree.of_node
        match name:
            case "value":
                return self._mean(child, "total")
            case "variance":
                value = self._mean(child, "total")
                mean_square = self.stored(child, "squares") * self._per_visit(child)
                return (mean_square - value * value).maximum(0)
            case "my_value" if traits.is_paranoid:
                return self._mean(child, "total") * of_node("mine").select(1, -1)
            case "my_value":
                return self._mean(child, "own_total")
            case "legal_visits" if traits.kinds_vary:
                return self.stored(child, name).maximum(1)
            case "legal_visits" if traits.pairs_vary:
                of_pair = of_node("pair_visits").maximum(1)
                return self._is_pair(child).select(of_pair, of_node("legal_visits").maximum(1))
            case "legal_visits":
                return of_node("legal_visits").maximum(1)
            case "with_chopsticks":
                return self._is_pair(child)
            case "card" if child is self._in_tree:
                choice = self.stored(child, "choice")
                return self._inputs.indexed(("frame", "node", "cards", ANY), choice, _CARDS)
            case "card":
                return self._inputs.indexed(("frame", "children", "card", ANY), child.seat, _CARDS)
        return self.stored(child, name)

    def _per_visit(self, child: GameObject) -> Node:
        """All the means of a child, and often the file's own formula, share this reciprocal."""
        return 1 / self.stored(child, "visits").maximum(1)

    def _mean(self, child: GameObject, total: str) -> Node:
        mean = self.stored(child, total) * self._per_visit(child)
        return mean.assume_range(-LARGEST_RESULT, LARGEST_RESULT)

    def _is_pair(self, child: GameObject) -> Node:
        if child is self._in_tree:
            return self._inputs.integer(("child", "is_pair"), 0, 1, Varies.CHILD)
        singles = self._inputs.integer(("frame", "visit", "singles"), 1, CARDS, Varies.TURN)
        return self.stored(child, "choice") >= singles

    # The file's own fields

    def _own_field(self, child: GameObject, name: str) -> Node:
        number = self.own_fields.index(name)
        if child is self._in_tree:
            return self._inputs.read(("own_fields", number), _ANY_NUMBER, Varies.CHILD)
        if name in self._assigned:
            return switch(child.seat, self._assigned[name].__getitem__)
        place = "frame", "children", "own_fields", number, ANY
        return self._inputs.indexed(place, child.seat, _ANY_NUMBER)

    def _by_place(self, name: str) -> list[Node]:
        places = range(self._most_children if self.lists_all else 1)
        children = (GameObject("child", self._graph.node(place)) for place in places)
        return [self._own_field(child, name) for child in children]

    def assign(self, child: GameObject, name: str, value: Number) -> None:
        self._state.check(~value.node.equals(value.node), f"`{name}` would not be a number")
        is_reached = self._graph.all_of(self._state.path)
        self._assigned[name] = [
            (is_reached & child.seat.equals(place)).select(value.node, earlier)
            for place, earlier in enumerate(self._by_place(name))
        ]
        self._containers.views.note_change(self._all_fields, self._all_fields.value_log)

    def new_fields(self) -> list[tuple[Place, Node]]:
        """The results of `backup`. Its inputs stay as they were, for the search for a fault."""
        return [
            (("frame", "children", "new_fields", number, place), value)
            for number, name in enumerate(self.own_fields)
            for place, value in enumerate(self._by_place(name))
        ]
