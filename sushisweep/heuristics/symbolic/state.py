"""The state that all of symbolic execution shares: the graph, the path condition and the faults.

Symbolic execution is King's (CACM, 1976). Here the paths are merged again after every branch, so
their number does not explode. Numbers merge into `select` nodes, and containers into guarded
unions, as in Rosette (Torlak and Bodik, PLDI 2014).

Where Python would raise an error, the machine code cannot. It computes a predicate instead, and
the engine stops if that is true in any lane. Such an error in play is a *fault*.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from sushisweep.cards import CARD_NAMES
from sushisweep.errors import InputError
from sushisweep.heuristics.symbolic.graph import Graph, Node
from sushisweep.heuristics.symbolic.values import (
    Container,
    Entry,
    GameObject,
    GuardedUnion,
    Nullable,
    Number,
    Path,
    Reference,
    Text,
    Value,
)

_LONGEST_MERGED_TUPLE = 4  # longer ones are more often tables, which are quicker to look up


class Unreachable(Exception):
    """Every game on this path has had a fault, so execution leaves the path."""


class State:
    def __init__(self) -> None:
        self.graph = Graph()
        self.path: Path = ()
        self.implied: Path = ()  # what the path implies, but does not list
        self.faults: dict[Path, dict[Node, str]] = {}  # on each path, predicates with messages
        self.texts = list(CARD_NAMES)  # so a card's text has the card's own number
        self.compared_texts: dict[Node, dict[str, None]] = {}  # what each text was compared with

    # Values

    def int_value(self, value: Node | float) -> Number:
        return Number(self.graph.node(value), self.graph.true)

    def float_value(self, value: Node | float) -> Number:
        return Number(self.graph.node(value), self.graph.false)

    def text_value(self, text: str) -> Text:
        if text not in self.texts:
            self.texts.append(text)
        return Text(self.graph.node(self.texts.index(text)))

    def nullable(self, value: Value) -> Nullable:
        return value if isinstance(value, Nullable) else Nullable(self.graph.false, value)

    def constant_text(self, text: Text) -> str | None:
        return self.texts[int(text.node.low)] if text.node.is_constant else None

    def node_of(self, value: Value) -> Node:
        """A number's value, a text's index or a seat's index. Equal values have equal nodes."""
        if isinstance(value, Number | Text):
            return value.node
        seats = [
            (predicate, self.int_value(option.seat))
            for predicate, option in self.options(value)
            if isinstance(option, GameObject)
        ]
        return self.node_of(self.select_first(seats))

    def equal(self, a: Value, b: Value) -> Node:
        if isinstance(a, Text) and isinstance(b, Text):
            for text, other in ((a, b), (b, a)):
                literal = self.constant_text(other)
                if literal is not None and not text.node.is_constant:
                    self.compared_texts.setdefault(text.node, {})[literal] = None
        return self.node_of(a).equals(self.node_of(b))

    def sort_key(self, value: Value) -> Node:
        """A number, or a text's rank in alphabetical order."""
        if not isinstance(value, Text):
            return self.node_of(value)
        if value.node.high >= len(self.texts):
            raise InputError("a text keyword has no order; compare it with `==`")
        in_order = sorted(self.texts)
        return value.node.look_up([in_order.index(text) for text in self.texts])

    # The path condition

    def simplify(self, predicate: Node) -> Node:
        """True or false if the path condition has the predicate or its negation."""
        if predicate.is_constant or not self.path:
            return predicate
        if predicate in self.path:
            return self.graph.true
        return self.graph.false if ~predicate in self.path else predicate

    def decide(self, predicate: Node) -> Node:
        """Like `simplify`, but it also uses what the path implies."""
        if predicate in self.implied:
            return self.graph.true
        is_denied = any(predicate is ~implied for implied in self.implied)
        return self.graph.false if is_denied else self.simplify(predicate)

    def conjunction(self, path: Path, known: Path) -> Node:
        """The predicate that `path` holds, given that `known` does."""
        return self.graph.all_of(predicate for predicate in path if predicate not in known)

    @contextmanager
    def assuming(self, predicate: Node) -> Iterator[None]:
        outer_path = self.path
        if not predicate.is_constant and predicate not in outer_path:
            self.path = (*outer_path, predicate)
        try:
            yield
        finally:
            self.path = outer_path

    def check(self, has_fault: Node, message: str) -> None:
        """Records a fault wherever the predicate is true. One in every game is raised at once."""
        has_fault = self.decide(has_fault)
        if has_fault.is_always(0):
            return
        if has_fault.is_always(1) and not self.path:
            raise InputError(message)
        self.faults.setdefault(self.path, {})[has_fault] = message
        if has_fault.is_always(1):
            raise Unreachable

    # Merging

    def evaluate_cases(self, cases: Iterable[tuple[Node, Callable[[], Value]]]) -> Value:
        """Evaluates each case under its predicate, and merges the values. One case must hold."""
        results = []
        for predicate, evaluate in cases:
            predicate = self.simplify(predicate)
            if not predicate.is_always(0):
                with suppress(Unreachable), self.assuming(predicate):
                    results.append((predicate, evaluate()))
        if not results:
            raise Unreachable
        return self.select_first(results)

    def select_first(self, cases: Sequence[tuple[Node, Value]]) -> Value:
        """The value of the first case whose predicate holds, or else of the last case."""
        *earlier, (_, result) = cases
        for predicate, value in reversed(earlier):
            result = self.select(predicate, value, result)
        return result

    def select(self, predicate: Node, then: Value, otherwise: Value) -> Value:
        """Values of unlike types give None. Type inference has shown that nothing reads it."""
        if predicate.is_constant or then is otherwise:
            return then if predicate.low else otherwise
        match then, otherwise:
            case (Nullable(), _) | (_, Nullable()):
                return self._select_nullable(
                    predicate, self.nullable(then), self.nullable(otherwise)
                )
            case Container() as left, Container() as right if _can_merge_items(left, right):
                pairs = zip(left.entries, right.entries, strict=True)
                entries = [Entry((), self.select(predicate, x.value, y.value)) for x, y in pairs]
                return Container((), entries, is_tuple=True)
            case Number() as a, Number() as b:
                return Number(
                    predicate.select(a.node, b.node), predicate.select(a.is_int, b.is_int)
                )
            case Text(first), Text(second):
                return Text(predicate.select(first, second))
            case GameObject(kind, seat, laid), GameObject() as other:
                if (kind, laid) == (other.kind, other.laid):
                    return GameObject(kind, predicate.select(seat, other.seat), laid)
        guards: dict[Reference, Node] = {}
        for side_holds, side in ((predicate, then), (~predicate, otherwise)):
            if not isinstance(side, Container | GameObject | GuardedUnion):
                return None
            for guard, option in self.options(side):
                guards[option] = (side_holds & guard) | guards.get(option, self.graph.false)
        return GuardedUnion(tuple((guard, option) for option, guard in guards.items()))

    def _select_nullable(self, predicate: Node, then: Nullable, otherwise: Nullable) -> Value:
        if then.value is None or otherwise.value is None:
            value = otherwise.value if then.value is None else then.value
        else:
            value = self.select(predicate, then.value, otherwise.value)
        is_null = predicate.select(then.is_null, otherwise.is_null)
        return value if is_null.is_always(0) else Nullable(is_null, value)

    def options(self, value: Value) -> tuple[tuple[Node, Reference], ...]:
        """The objects that the value may refer to, each with its predicate."""
        if isinstance(value, GuardedUnion):
            return value.options
        assert isinstance(value, Container | GameObject)
        return ((self.graph.true, value),)


def _can_merge_items(a: Container, b: Container) -> bool:
    """Short tuples merge item by item, so that sorting pairs does not pile up guarded unions."""
    return a.is_tuple and b.is_tuple and len(a.entries) == len(b.entries) <= _LONGEST_MERGED_TUPLE
