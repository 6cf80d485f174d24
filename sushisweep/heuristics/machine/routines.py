"""What the engine asks of an agent's files, each as the graph of one routine."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import NamedTuple

from sushisweep.cards import CARD_NAMES, CARDS, NO_CARD
from sushisweep.errors import InputError
from sushisweep.heuristics.file import HeuristicFile, Keyword
from sushisweep.heuristics.machine.facts import Facts, Place, Reader, Table
from sushisweep.heuristics.machine.graph import INFINITY, Node, Varies
from sushisweep.heuristics.machine.operations import Ranges, Unbounded, inputs_of
from sushisweep.heuristics.machine.unroll import Unroller, Work
from sushisweep.heuristics.machine.values import Number, Text, Thing, Unreachable, Value
from sushisweep.heuristics.purposes import Purpose
from sushisweep.io import limits

LARGEST_RESULT = 1e12  # sums of them must stay far from the search's own sentinels
_NOT_FINITE = f"the result is not finite, or is beyond {LARGEST_RESULT:g}"


@dataclass(frozen=True)
class Recipe:
    purpose: Purpose
    file: HeuristicFile
    base: HeuristicFile  # which gives `base_value`
    table: Table
    pinned: tuple[tuple[Place, float], ...] = ()  # keywords that set the length of a loop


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
    # Those of whole numbers first, which keeps them out of the loop over doubles.
    faults = sorted(
        facts.faults, key=lambda fault: any(not one.is_whole for one in inputs_of([fault]))
    )
    outputs.append((("scene", "failed"), facts.graph.any_of(faults)))
    inputs = [node.detail for node in inputs_of([node for _, node in outputs])]
    compared = {node.detail: [*texts] for node, texts in facts.compared.items()}
    tests = [test for test, cause in facts.faults.values() if cause != _NOT_FINITE]
    critical = {node.detail for node in inputs_of(tests)}
    work = Work(builder.work.steps / builder.calls, builder.work.lists / builder.calls)
    return Routine(outputs, inputs, facts.texts, work, builder.own.ranges, critical, compared)


class _Builder:
    """A method is named for each `Purpose`."""

    def __init__(
        self, recipe: Recipe, reader: Reader | None, printer: Callable[[str], object] | None
    ) -> None:
        self.recipe, self.reader, self.work, self.calls = recipe, reader, Work(), 1
        self.facts = facts = Facts(recipe.table, reader)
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
            if self.reader:
                return facts.text(str(self.reader(place)))
            facts.text(default)
            return Text(facts.read(place, 0, limits.HEURISTIC_BYTES, Varies.BY_CALL))
        is_whole = isinstance(default, int)
        ends = (0, 1) if isinstance(default, bool) else (-limits.KEYWORD, limits.KEYWORD)
        node = (
            self.graph.node(pinned[place])
            if place in pinned
            else facts.read(place, *ends, Varies.BY_CALL, is_whole)
        )
        # As in `def f(n=3)`, which is real here, but which Python can use as an index.
        is_int = (
            node.floor().equals(node) if keyword.is_written_whole else self.graph.node(is_whole)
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

    def _number(self, function: str, me: Thing, **more: Value) -> Node:
        with self._blamed(self.recipe.file, self.own):
            result = self.facts.code(
                self.own.enter(function, game=me._replace(kind="game"), me=me, **more)
            )
            self.own.line = self.own.returned_at
            self.facts.check(~(abs(result) <= LARGEST_RESULT), _NOT_FINITE)
        return result

    def _me(self) -> Thing:
        last = self.facts.players - 1
        if self.facts.is_in_step:
            return Thing("seat", self.facts.read(("scene", "mover"), 0, last, Varies.BY_CALL))
        return Thing("seat", self.facts.read(("scene", "me"), 0, last))

    def _card_values(self, me: Thing, cards: list[Text]) -> Iterator[tuple[Node, Node]]:
        """Where each is in the hand, and its value there. Only such a card is ever asked about."""
        self.facts.may_be_over, self.calls = False, len(cards)
        has_own = "card_value" in self.recipe.file.program.entries
        before = self.graph.zero if has_own else self._number("evaluate", me)
        for card in cards:
            held, value = self.facts.holds(me, card.node), self.graph.zero
            if not held.is_(0):
                with suppress(Unreachable), self.facts.only(held):
                    if has_own:
                        value = self._number("card_value", me, card=card)
                    else:
                        self.work.lists += 1
                        value = self._number("evaluate", self.facts.after(me, card)) - before
            yield held, value

    def value(self) -> list[tuple[Place, Node]]:
        return [(("scene", "value"), self._number("evaluate", self._me()))]

    def prior(self) -> list[tuple[Place, Node]]:
        card = Text(self.facts.read(("scene", "card"), 0, CARDS - 1), is_card=True)
        [(_, value)] = self._card_values(self._me(), [card])
        return [(("scene", "value"), value)]

    def favourites(self) -> list[tuple[Place, Node]]:
        """Ties go to the earlier card. The second is the best once one of the best is gone."""
        self.facts.is_in_step = True
        me, cards = (
            self._me(),
            [self.facts.text(name)._replace(is_card=True) for name in CARD_NAMES],
        )
        top = following = self.graph.node(-INFINITY)
        best = second = self.graph.node(NO_CARD)
        for card, (held, value) in enumerate(self._card_values(me, cards)):
            value = held.where(value.within(-2 * LARGEST_RESULT, 2 * LARGEST_RESULT), -INFINITY)
            second = (top < value).where(best, (following < value).where(card, second))
            following = following.maximum(value.minimum(top))
            best, top = (top < value).where(card, best), top.maximum(value)
        has_bar = "second_card_bar" in self.recipe.file.program.entries
        bar = self._number("second_card_bar", me) if has_bar else self.graph.zero
        rows = {
            "best": best,
            "second": second,
            "is_best_worth": top > bar,
            "is_second_worth": following > bar,
        }
        return [(("scene", name), node) for name, node in rows.items()]
