"""What the engine asks of an agent's files, each as the graph of one routine."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from sushisweep.cards import CARD_NAMES, CARDS, NO_CARD
from sushisweep.errors import InputError
from sushisweep.heuristics.file import HeuristicFile
from sushisweep.heuristics.language.keywords import Keyword
from sushisweep.heuristics.machine.facts import LARGEST_RESULT, Place, Reader, Table
from sushisweep.heuristics.machine.graph import INFINITY, Graph, Node, Op, Varies
from sushisweep.heuristics.machine.maths import ceiling
from sushisweep.heuristics.machine.operations import Ranges, Unbounded, inputs_of
from sushisweep.heuristics.machine.tree_facts import MOST_VISITS, TreeFacts
from sushisweep.heuristics.machine.unroll import Unroller, Work
from sushisweep.heuristics.machine.values import Guard, Number, Text, Thing, Unreachable, Value
from sushisweep.heuristics.purposes import UNRANKED, Purpose
from sushisweep.io import limits

_NOT_FINITE = f"the result is not finite, or is beyond {LARGEST_RESULT:g}"
_NOT_A_NUMBER, _NOT_A_WEIGHT = (
    "the result is not a number",
    "a weight must be finite, and 0 or more",
)
_LARGEST_WEIGHT, _RANDOM_RANGE = 1e300, 2**16
Outputs = list[tuple[Place, Node]]


class Tree(NamedTuple):
    """What a search is like, as far as it changes how its nodes are read. See `TreeFacts`."""

    has_untried: bool = False
    pairs_vary: bool = False
    is_paranoid: bool = True
    most_visits: int = MOST_VISITS


@dataclass(frozen=True)
class Recipe:
    purpose: Purpose
    file: HeuristicFile
    base: HeuristicFile  # which gives `base_value`
    table: Table
    tree: Tree = Tree()  # noqa: RUF009
    pinned: tuple[tuple[Place, Any], ...] = ()  # keywords that are compiled in
    bounds: tuple[tuple[Place, tuple[float, float]], ...] = ()  # of keywords that have their own


class Mistake(InputError):
    """Of one line of a file."""

    def __init__(self, file: HeuristicFile, line: int, cause: str) -> None:
        super().__init__(f"{file.name}: line {line}: {cause}")
        self.file, self.line = file, line


class Routine(NamedTuple):
    outputs: list[tuple[Place, Node]]
    inputs: list[Place]
    texts: list[str]  # a text keyword is passed as its place among these
    work: Work  # of one call of the file's function
    ranges: Ranges
    critical: set[Place]  # what a division, a logarithm or the like depends on
    compared: dict[Place, list[str]]  # the texts that each text keyword is compared with


def unrolled(
    recipe: Recipe, reader: Reader | None = None, printer: Callable[[str], object] | None = None
) -> Routine:
    """With a reader it is worked out for one game, and a fault there is raised."""
    builder = _Builder(recipe, reader, printer)
    outputs = []
    with suppress(Unreachable):
        outputs = getattr(builder, recipe.purpose.name.lower())()
    facts = builder.facts
    outputs += _fault_rows(facts.graph, facts.faults)
    inputs = [*dict.fromkeys(node.detail for node in inputs_of([node for _, node in outputs]))]
    compared = {node.detail: [*texts] for node, texts in facts.compared.items()}
    of_results = _NOT_FINITE, _NOT_A_NUMBER, _NOT_A_WEIGHT
    tests = [
        test
        for own in facts.faults.values()
        for test, cause in own.items()
        if cause not in of_results
    ]
    critical = {node.detail for node in inputs_of(tests)}
    work = Work(builder.work.steps / builder.calls, builder.work.lists / builder.calls)
    return Routine(outputs, inputs, facts.texts, work, builder.own.ranges, critical, compared)


def _fault_rows(graph: Graph, tests: Mapping[Guard, Iterable[Node]]) -> Outputs:
    """Those of whole numbers come first, which keeps them out of the loop over doubles."""

    def in_order(nodes: Iterable[Node]) -> list[Node]:
        return sorted(nodes, key=lambda node: (node.level, node.is_real_inside, node.varies))

    faults = in_order(
        graph.all_of(live) & graph.any_of(in_order(own)) for live, own in tests.items()
    )
    of_children = [(("child", "failed"), graph.any_of(one for one in faults if one.level == 2))]
    return [
        (("scene", "failed"), graph.any_of(one for one in faults if one.level < 2)),
        *of_children,
    ]


class _Builder:
    """A method is named for each `Purpose`."""

    def __init__(
        self, recipe: Recipe, reader: Reader | None, printer: Callable[[str], object] | None
    ) -> None:
        self.recipe, self.reader, self.work, self.calls = recipe, reader, Work(), 1
        self.facts = facts = TreeFacts(recipe.table, reader)
        facts.has_untried, facts.pairs_vary, facts.is_paranoid, facts.most_visits = recipe.tree
        self.graph, facts.base_value = facts.graph, self._base_value
        self.own = self._loaded(recipe.file, "keywords", printer)
        self._base: Unroller | None = None

    def _loaded(
        self, file: HeuristicFile, side: str, printer: Callable[[str], object] | None = None
    ) -> Unroller:
        keywords = {name: self._keyword((side, name), one) for name, one in file.keywords.items()}
        unroller = Unroller(file.program, self.facts, keywords, self.work)
        unroller.printer = printer
        with self._blamed(file, unroller):
            unroller.load()
        return unroller

    def _keyword(self, place: Place, keyword: Keyword) -> Value:
        facts, default, pinned = self.facts, keyword.default, dict(self.recipe.pinned)
        if isinstance(default, str):
            if self.reader or place in pinned:
                return facts.text(str(self.reader(place) if self.reader else pinned[place]))
            facts.text(default)
            return Text(facts.read(place, 0, limits.HEURISTIC_BYTES, Varies.KEYWORD))
        is_whole = isinstance(default, int)
        low, high = (0, 1) if isinstance(default, bool) else (-limits.KEYWORD, limits.KEYWORD)
        least, most = dict(self.recipe.bounds).get(place, (low, high))
        node = facts.read(place, int(least) if is_whole else float(least), most, Varies.KEYWORD)
        node = self.graph.node(pinned.get(place, node))
        # As in `def f(n=3)`, which is real here, but which Python can use as an index.
        is_int = (
            node.floor().equals(node) if keyword.is_written_as_int else self.graph.node(is_whole)
        )
        return Number(node, is_int)

    @contextmanager
    def _blamed(self, file: HeuristicFile, unroller: Unroller) -> Iterator[None]:
        try:
            yield
        except Mistake:
            raise
        except Unbounded as error:
            error.args = (str(Mistake(file, unroller.line, str(error))),)
            raise
        except InputError as error:
            raise Mistake(file, unroller.line, str(error)) from None
        except RecursionError:
            raise Mistake(file, unroller.line, "this is nested too deeply") from None

    def _base_value(self, seat: Thing) -> Value:
        self._base = self._base or self._loaded(self.recipe.base, "base")
        with self._blamed(self.recipe.base, self._base):
            return self._base.enter("evaluate", game=seat._replace(kind="game"), me=seat)

    def _result(
        self, function: str, test: Callable[[Node], Node], cause: str, **given: Value
    ) -> Node:
        if isinstance(me := given.get("me"), Thing):
            given["game"] = me._replace(kind="game")
        self.facts.asked = self.facts.live
        with self._blamed(self.recipe.file, self.own):
            result = self.facts.code(self.own.enter(function, **given))
            self.own.line = self.own.returned_at
            self.facts.check(~test(result), cause)
        return result

    def _number(self, function: str, **given: Value) -> Node:
        """One that is only compared with others may be of any size."""
        largest = _LARGEST_WEIGHT if self.recipe.purpose == Purpose.FAVOURITES else LARGEST_RESULT
        return self._result(function, lambda x: abs(x) <= largest, _NOT_FINITE, **given)

    def _me(self) -> Thing:
        return Thing("seat", self.facts.read(("scene", "me"), 0, self.facts.players - 1))

    def _mover(self) -> tuple[Thing, list[Text]]:
        """For a routine that takes one seat at one turn, and all the cards."""
        self.facts.is_in_step = True
        seat = self.facts.read(("scene", "mover"), 0, self.facts.players - 1, Varies.KEYWORD)
        return Thing("seat", seat), [self.facts.text(name) for name in CARD_NAMES]

    def _of_held(
        self, me: Thing, cards: list[Text], work: Callable[[Text], Node]
    ) -> Iterator[tuple[Node, Node]]:
        """Where each is in the hand, and its result there. Only such a card is ever asked about."""
        self.calls = len(cards)
        for card in cards:
            held, value = self.facts.holds(me, card.node), self.graph.zero
            self.facts.start_drawing(card.node)
            if not held.is_(0):
                with suppress(Unreachable), self.facts.only(held):
                    value = work(card)
            yield held, value

    def _card_values(self, me: Thing, cards: list[Text]) -> Iterator[tuple[Node, Node]]:
        self.facts.may_be_over = False
        if "card_value" in self.recipe.file.functions:
            return self._of_held(
                me, cards, lambda card: self._number("card_value", me=me, card=card)
            )
        self.facts.start_drawing(self.graph.node(NO_CARD))
        before, self.work.lists = self._number("evaluate", me=me), self.work.lists + len(cards)
        return self._of_held(
            me, cards, lambda card: self._number("evaluate", me=self.facts.after(me, card)) - before
        )

    def value(self) -> Outputs:
        return [(("scene", "value"), self._number("evaluate", me=self._me()))]

    def prior(self) -> Outputs:
        card = Text(self.facts.read(("scene", "card"), 0, CARDS - 1))
        [(_, value)] = self._card_values(self._me(), [card])
        return [(("scene", "value"), value)]

    def priors(self) -> Outputs:
        found = enumerate(self._card_values(*self._mover()))
        return [(("scene", "values", card), value) for card, (_, value) in found]

    def favourites(self) -> Outputs:
        """Ties go to the earlier card. One that is not held is worth -inf, or is not a number."""
        (me, cards), rows = self._mover(), Outputs()
        top, best = self.graph.node(-INFINITY), self.graph.node(NO_CARD)
        for card, (held, value) in enumerate(self._card_values(me, cards)):
            value += held.where(0, -INFINITY)  # processors have more room to add than to choose
            best, top = (top < value).where(card, best), self.graph.make(Op.MAXIMUM, top, value)
            rows.append((("scene", "values", card), value))
        self.facts.start_drawing(self.graph.node(NO_CARD + 1))
        has_bar = "second_card_bar" in self.recipe.file.functions
        bar = self._number("second_card_bar", me=me) if has_bar else self.graph.zero
        return [*rows, (("scene", "best"), best), (("scene", "value"), bar)]

    def weighted_pick(self) -> Outputs:
        """Each copy counts, but for the scene's card, which has been picked already."""
        (me, cards), facts = self._mover(), self.facts
        facts.may_be_over, taken = False, facts.read(("scene", "card"), 0, NO_CARD)

        def weight(card: Text) -> Node:
            return self._result(
                "rollout_weight",
                lambda x: (x >= 0) & (x <= _LARGEST_WEIGHT),
                _NOT_A_WEIGHT,
                me=me,
                card=card,
            )

        sums = [self.graph.zero]
        for card, (held, value) in zip(cards, self._of_held(me, cards, weight), strict=True):
            copies = facts.code(facts.named(me._replace(kind="hand"), card)) - taken.equals(
                card.node
            )
            sums.append(sums[-1] + held.where(value * copies, 0))
        mark = (facts.read(("scene", "bits"), 0, _RANDOM_RANGE) + 0.5) / _RANDOM_RANGE * sums[-1]
        return [(("scene", "best"), sum((one <= mark for one in sums[1:]), self.graph.zero))]

    def _score(self, function: str, is_counted: Node) -> Outputs:
        facts, score = self.facts, self.graph.zero
        facts.start_drawing(facts.choice)
        if not is_counted.is_(0):
            with suppress(Unreachable), facts.only(is_counted):
                given = {name: Thing(name, self.graph.zero) for name in ("child", "node")}
                score = self._result(function, lambda x: x.equals(x), _NOT_A_NUMBER, **given)
        score = score.maximum(UNRANKED / 100).minimum(-UNRANKED / 100)
        return [(("child", function), is_counted.where(score, UNRANKED))]

    def select(self) -> Outputs:
        return self._score("select", self.facts.read(("child", "is_offered"), 0, 1, Varies.CHILD))

    def final(self) -> Outputs:
        visits = self.facts.code(self.facts.field(Thing("child", self.graph.zero), "visits"))
        return self._score(
            "final", self.facts.read(("child", "is_offered"), 0, 1, Varies.CHILD) & (visits > 0)
        )

    def widen(self) -> Outputs:
        node = Thing("node", self.graph.zero)
        width = self._result("widen", lambda x: x.equals(x), _NOT_A_NUMBER, node=node)
        return [(("scene", "best"), ceiling(width.maximum(1).minimum(2 * CARDS)))]
