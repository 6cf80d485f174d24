"""Builds the dataflow graph of each routine that the engine calls.

A *routine* serves one `Purpose`. It calls a function of the file, once or for every card, checks
the results, and does whatever the engine needs done with them, such as finding the best card. That
way the work which the calls have in common is one part of one graph, and is done once.
"""

import functools
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Protocol

from sushisweep.cards import CARD_NAMES, CARDS, NO_CARD
from sushisweep.errors import InputError
from sushisweep.heuristics.language.ir import Program, reachable_from
from sushisweep.heuristics.language.keywords import Keyword
from sushisweep.heuristics.language.mistakes import NESTED_TOO_DEEPLY
from sushisweep.heuristics.purposes import AT_NODES, FUNCTIONS, LARGEST_WEIGHT, UNRANKED, Purpose
from sushisweep.heuristics.symbolic.containers import NOT_WHOLE
from sushisweep.heuristics.symbolic.cost import CodeWork, Cost
from sushisweep.heuristics.symbolic.executor import Executor
from sushisweep.heuristics.symbolic.fault_flags import FaultFlags
from sushisweep.heuristics.symbolic.graph import BETWEEN_PLAYOUTS, UNIFORM, Node, Varies
from sushisweep.heuristics.symbolic.inputs import (
    ANY,
    LARGEST_RESULT,
    GameSetup,
    Outputs,
    Place,
    Reader,
    places_read_by,
)
from sushisweep.heuristics.symbolic.logits import logits_of
from sushisweep.heuristics.symbolic.maths import ceiling, exp_overflows
from sushisweep.heuristics.symbolic.opcodes import Op
from sushisweep.heuristics.symbolic.operations import IntegerRanges, Operations, UnboundedLoop
from sushisweep.heuristics.symbolic.rerolling import rerolled
from sushisweep.heuristics.symbolic.state import Unreachable
from sushisweep.heuristics.symbolic.tree_facts import MOST_CHOICES, TreeTraits
from sushisweep.heuristics.symbolic.values import GameObject, Number, Text, Value
from sushisweep.io import limits


class TypedFile(Protocol):
    """What the compiler needs of a `HeuristicFile`."""

    name: str
    source: str
    keywords: dict[str, Keyword]

    @property
    def program(self) -> Program: ...


@dataclass(frozen=True)
class RoutineSpec:
    """Everything that a routine is specialised for. Equal specs give the same routine.

    A keyword's place is ("keywords", name), or ("base", name) for one of the base file.
    """

    purpose: Purpose
    file: TypedFile
    base: TypedFile  # its `evaluate` gives `base_value`
    setup: GameSetup
    tree: TreeTraits = field(default_factory=TreeTraits)
    pinned: tuple[tuple[Place, Any], ...] = ()  # keywords that are compiled in as constants
    bounds: tuple[tuple[Place, tuple[float, float]], ...] = ()  # of keywords, where they are known


class Routine(NamedTuple):
    outputs: Outputs
    inputs: list[Place]
    texts: list[str]  # a text keyword is passed as its index in this list
    work: CodeWork  # of one call of the file's function
    ranges: IntegerRanges
    critical: set[Place]  # the inputs that a divisor, a logarithm's argument or the like depends on
    whole: set[Place]  # those of them that an index or the like depends on
    compared_texts: dict[Place, list[str]]  # for each text keyword
    lists_children: bool  # it needs the child list, with all of a node's children
    gives_logits: bool  # in place of a rollout's weights; see logits.py
    lasts_for_playout: bool  # its results for a seat stay the same until the next playout
    is_uniform: bool  # its results are the same in all lanes


class SourceError(InputError):
    """A mistake or a fault at one line of a file."""

    def __init__(self, file: TypedFile, line: int, cause: Exception | str) -> None:
        super().__init__(f"{file.name}: line {line}: {cause}")
        self.file = file
        self.line = line
        self.cause = cause


def build_routine(
    spec: RoutineSpec, reader: Reader | None = None, printer: Callable[[str], object] | None = None
) -> Routine:
    """With a reader, it is computed for that one game, and a fault there raises SourceError."""
    return _RoutineBuilder(spec, reader, printer).build()


def build_with_loops_pinned(
    spec: RoutineSpec, keyword_values: Mapping[Any, Any]
) -> tuple[RoutineSpec, Routine]:
    """Pins each keyword that sets the length of a loop, as loops are unrolled at compile time."""
    while True:
        try:
            return spec, build_routine(spec)
        except SourceError as error:
            inputs = error.cause.depends_on if isinstance(error.cause, UnboundedLoop) else []
            pins = [
                (place, keyword_values[place])
                for place in inputs
                if place[0] == "keywords" and spec.file.keywords[str(place[1])].is_written_as_int
            ]
            if not pins:
                raise
            spec = replace(spec, pinned=(*spec.pinned, *pins))


class _Requirement(NamedTuple):
    """What a function's result must be."""

    holds_for: Callable[[Node], Node]
    complaint: str


_EVALUATION = _Requirement(
    lambda x: abs(x) <= LARGEST_RESULT, f"the result is not finite, or is beyond {LARGEST_RESULT:g}"
)
_RANKING = _Requirement(lambda x: abs(x) <= LARGEST_WEIGHT, "the result is not finite")
_SCORE = _Requirement(lambda x: x.equals(x), "the result is not a number")
_WEIGHT = _Requirement(
    lambda x: (x >= 0) & (x <= LARGEST_WEIGHT), "a weight must be finite, and 0 or more"
)
_RESULT_COMPLAINTS = {rule.complaint for rule in (_EVALUATION, _RANKING, _SCORE, _WEIGHT)}


class _RoutineBuilder:
    def __init__(
        self, spec: RoutineSpec, reader: Reader | None, printer: Callable[[str], object] | None
    ) -> None:
        self._spec = spec
        self._reader = reader
        self._operations = Operations(spec.setup, spec.tree, reader)
        self._state = self._operations.state
        self._graph = self._state.graph
        self._inputs = self._operations.inputs
        self._facts = self._operations.game_facts
        self._facts.base_value = self._base_value
        self._children = self._operations.child_facts
        self._cost = Cost()
        self._call_count = 0
        self._fault_flags = FaultFlags(self._state)
        self._gives_logits = False
        self._executor = self._new_executor(spec.file, "keywords", printer)
        self._base_executor: Executor | None = None

    def build(self) -> Routine:
        builders: dict[Purpose, Callable[[], Outputs]] = {
            Purpose.VALUE: self._value,
            Purpose.PRIOR: self._prior,
            Purpose.PRIORS: self._priors,
            Purpose.FAVOURITES: self._favourites,
            Purpose.WEIGHTED_PICK: self._weighted_pick,
            Purpose.SELECT: self._select,
            Purpose.WIDEN: self._widen,
            Purpose.FINAL: self._final,
            Purpose.ALLOW: self._allow,
            Purpose.STOP: self._stop,
            Purpose.BACKUP: self._backup,
        }
        if self._spec.purpose in AT_NODES:
            self._go_to_node()
        outputs = []
        with suppress(Unreachable):
            outputs = builders[self._spec.purpose]()
        outputs += self._fault_flags.outputs()
        if self._spec.purpose == Purpose.BACKUP and self._children.lists_all and not self._reader:
            outputs = rerolled(outputs, self._children) or outputs
        state = self._state
        checks = {
            predicate: message
            for faults in state.faults.values()
            for predicate, message in faults.items()
            if message not in _RESULT_COMPLAINTS
        }
        return Routine(
            outputs=outputs,
            inputs=self._inputs.needed_for(node for _, node in outputs),
            texts=state.texts,
            work=self._cost.per_call(self._call_count),
            ranges=self._operations.ranges,
            critical=set(places_read_by(checks)),
            whole=set(places_read_by(test for test in checks if NOT_WHOLE in checks[test])),
            compared_texts={node.detail: [*texts] for node, texts in state.compared_texts.items()},
            lists_children=self._children.lists_all,
            gives_logits=self._gives_logits,
            is_uniform=all(node.level == UNIFORM for _, node in outputs),
            lasts_for_playout=not any(node.varies & ~BETWEEN_PLAYOUTS for _, node in outputs),
        )

    # Calling the file

    def _new_executor(
        self, file: TypedFile, side: str, printer: Callable[[str], object] | None = None
    ) -> Executor:
        keywords = {
            name: self._keyword_value((side, name), keyword)
            for name, keyword in file.keywords.items()
        }
        executor = Executor(file.program, self._operations, keywords, printer)
        with _errors_located(file, executor):
            executor.run_top_level()
        return executor

    def _keyword_value(self, place: Place, keyword: Keyword) -> Value:
        """A keyword is an input like any other, so tuning it needs no recompilation."""
        default, pinned = keyword.default, dict(self._spec.pinned)
        if isinstance(default, str):
            if self._reader or place in pinned:
                text = self._reader(place) if self._reader else pinned[place]
                return self._state.text_value(str(text))
            self._state.text_value(default)
            return Text(self._inputs.integer(place, 0, limits.HEURISTIC_BYTES, Varies.KEYWORD))
        widest = (0, 1) if isinstance(default, bool) else (-limits.KEYWORD, limits.KEYWORD)
        low, high = dict(self._spec.bounds).get(place, widest)
        read = self._inputs.integer if isinstance(default, int) else self._inputs.floating
        node = self._graph.node(pinned.get(place, read(place, low, high, Varies.KEYWORD)))
        if keyword.is_written_as_int:
            return Number(node, is_int=node.floor().equals(node))
        return Number(node, is_int=self._graph.node(isinstance(default, int)))

    def _base_value(self, seat: GameObject) -> Value:
        self._base_executor = self._base_executor or self._new_executor(self._spec.base, "base")
        with _errors_located(self._spec.base, self._base_executor):
            game = seat._replace(kind="game")
            return self._base_executor.call_entry("evaluate", self._cost, game=game, me=seat)

    def _call(self, function: str, requirement: _Requirement, **arguments: Value) -> Node:
        if isinstance(me := arguments.get("me"), GameObject):
            arguments["game"] = me._replace(kind="game")
        self._inputs.call_path = self._state.path
        self._call_count += 1
        executor = self._executor
        with _errors_located(self._spec.file, executor):
            result = self._state.node_of(executor.call_entry(function, self._cost, **arguments))
            executor.line = executor.return_line
            self._state.check(~requirement.holds_for(result), requirement.complaint)
        return result

    def _where(self, predicate: Node, compute: Callable[[], Node]) -> Node:
        """Computes a result where the predicate holds. Other games can have no fault in it."""
        self._fault_flags.call_conditions.add(predicate)
        if not predicate.is_always(0):
            with suppress(Unreachable), self._state.assuming(predicate):
                return compute()
        return self._graph.zero

    # Routines for a seat

    def _seat_by_lane(self) -> GameObject:
        return self._seat_in(("frame", "me"), Varies.LANE)

    def _seat_of_all_lanes(self) -> GameObject:
        """For a routine that the engine calls when all lanes are at the same turn and seat."""
        self._facts.lanes_share_turn = True
        return self._seat_in(("frame", "mover"), Varies.SEAT)

    def _seat_in(self, place: Place, varies: Varies) -> GameObject:
        seat = self._inputs.integer(place, 0, self._spec.setup.players - 1, varies)
        self._fault_flags.seat = seat
        return GameObject("seat", seat)

    def _all_cards(self) -> list[Text]:
        return [self._state.text_value(name) for name in CARD_NAMES]

    def _for_held_cards(
        self, me: GameObject, cards: list[Text], compute: Callable[[Text], Node]
    ) -> Iterator[tuple[Node, Node]]:
        """For each card, the condition that it is in the hand, and its result if it is.

        The condition is an alias of that predicate. Otherwise a loop over the hand would be
        simplified in another way for each card, and they could not share it.
        """
        for card in cards:
            is_held = self._facts.holds(me, card.node)
            self._inputs.start_stream(card.node)
            self._state.implied = (is_held,)
            condition = is_held if is_held.is_constant else self._graph.alias(is_held)
            result = self._where(condition, functools.partial(compute, card))
            self._state.implied = ()
            yield condition, result

    def _card_values(
        self, me: GameObject, cards: list[Text], requirement: _Requirement = _EVALUATION
    ) -> Iterator[tuple[Node, Node]]:
        """A card's `card_value`, or else how much laying it raises the evaluation."""
        self._facts.may_be_over = False
        if "card_value" in self._spec.file.program.entries:
            return self._for_held_cards(
                me, cards, lambda card: self._call("card_value", requirement, me=me, card=card)
            )
        self._inputs.start_stream(self._graph.node(NO_CARD))
        before = self._call("evaluate", requirement, me=me)

        def gain(card: Text) -> Node:
            return self._call("evaluate", requirement, me=self._facts.after(me, card)) - before

        return self._for_held_cards(me, cards, gain)

    def _value(self) -> Outputs:
        return [(("frame", "value"), self._call("evaluate", _EVALUATION, me=self._seat_by_lane()))]

    def _stop(self) -> Outputs:
        self._facts.may_be_over = False
        return [(("frame", "best"), self._call("stop_rollout", _SCORE, me=self._seat_by_lane()))]

    def _prior(self) -> Outputs:
        card = Text(self._inputs.integer(("frame", "card"), 0, CARDS - 1))
        [(_, value)] = self._card_values(self._seat_by_lane(), [card])
        return [(("frame", "value"), value)]

    def _priors(self) -> Outputs:
        values = self._card_values(self._seat_of_all_lanes(), self._all_cards())
        return [(("frame", "values", card), value) for card, (_, value) in enumerate(values)]

    def _favourites(self) -> Outputs:
        """Each card's value, the best card, and the value that a second card must beat.

        Ties go to the earlier card. One that is not held gets -inf, and so never wins.
        """
        graph, me = self._graph, self._seat_of_all_lanes()
        outputs: Outputs = []
        best_value, best_card = graph.node(-math.inf), graph.node(NO_CARD)
        for card, (is_held, value) in enumerate(self._card_values(me, self._all_cards(), _RANKING)):
            value = is_held.select(value, -math.inf)
            best_card = (best_value < value).select(card, best_card)
            best_value = graph.make(Op.MAXIMUM, best_value, value)
            outputs.append((("frame", "values", card), value))
        self._inputs.start_stream(graph.node(NO_CARD + 1))
        bar = graph.zero
        if "second_card_bar" in self._spec.file.program.entries:
            bar = self._call("second_card_bar", _RANKING, me=me)
        return [*outputs, (("frame", "best"), best_card), (("frame", "value"), bar)]

    def _weighted_pick(self) -> Outputs:
        """Each card's weight or logit. That of a card which is not held may be anything.

        The engine tests those of the held cards, and a fault makes a card's infinite. So the
        results need not depend on the hand, and may last for a whole playout.
        """
        me, cards = self._seat_of_all_lanes(), self._all_cards()
        self._facts.may_be_over = False
        calls = list(
            self._for_held_cards(
                me, cards, lambda card: self._call("rollout_weight", _WEIGHT, me=me, card=card)
            )
        )
        weights, exponents = [weight for _, weight in calls], self._operations.exponents
        engine_finds = {(call, ~_WEIGHT.holds_for(weight)) for call, weight in calls}
        if logits := logits_of(weights, exponents):
            self._gives_logits = True
            engine_finds |= {
                (call, exp_overflows(exponents[weight]))
                for call, weight in calls
                if weight in exponents
            }
        faults = self._fault_flags.take([call for call, _ in calls], ignored=engine_finds)
        table = "logits" if logits else "weights"
        return [
            (("frame", table, ANY, card), faults[card].select(math.inf, result))
            for card, result in enumerate(logits or weights)
        ]

    # Routines for a node of the tree

    def _go_to_node(self) -> None:
        purpose, program = self._spec.purpose, self._spec.file.program
        parts = reachable_from(program.entries[FUNCTIONS[purpose]])
        reads_children = any(part.op == "field" and part.detail == "children" for part in parts)
        self._children.lists_all = reads_children or purpose == Purpose.ALLOW
        self._children.own_fields = program.own_fields
        self._operations.tree_facts.is_at_node = True
        self._facts.may_be_over = False

    def _call_for_child(self, function: str, child: GameObject, is_candidate: Node) -> Node:
        node = GameObject("node", self._graph.zero)
        self._inputs.start_stream(self._children.stored(child, "choice"))
        return self._where(
            is_candidate, lambda: self._call(function, _SCORE, child=child, node=node)
        )

    def _child_scores(self, function: str, child: GameObject, is_candidate: Node) -> Outputs:
        score = self._call_for_child(function, child, is_candidate)
        score = score.maximum(UNRANKED / 100).minimum(-UNRANKED / 100)  # finite, and above UNRANKED
        return [(("child", function), is_candidate.select(score, UNRANKED))]

    def _select(self) -> Outputs:
        child = self._children.child_in_tree()
        return self._child_scores("select", child, self._children.is_legal(child))

    def _final(self) -> Outputs:
        child = self._children.child_in_tree()
        is_tried = self._children.stored(child, "visits") > 0
        return self._child_scores("final", child, self._children.is_legal(child) & is_tried)

    def _allow(self) -> Outputs:
        child = self._children.child_in_list()
        is_legal = self._children.is_legal(child)
        is_allowed = self._call_for_child("allow", child, is_legal).is_nonzero()
        return [(("frame", "children", "is_allowed", ANY), is_allowed)]

    def _backup(self) -> Outputs:
        self._children.begin_backup()
        node, playout = (GameObject(kind, self._graph.zero) for kind in ("node", "playout"))
        with _errors_located(self._spec.file, self._executor):
            self._executor.call_entry("backup", self._cost, node=node, playout=playout)
        return self._children.new_fields()

    def _widen(self) -> Outputs:
        width = self._call("widen", _SCORE, node=GameObject("node", self._graph.zero))
        return [(("frame", "best"), ceiling(width.maximum(1).minimum(MOST_CHOICES)))]


@contextmanager
def _errors_located(file: TypedFile, executor: Executor) -> Iterator[None]:
    try:
        yield
    except SourceError:  # from the base file
        raise
    except InputError as error:
        raise SourceError(file, executor.line, error) from None
    except RecursionError:
        raise SourceError(file, executor.line, NESTED_TOO_DEEPLY) from None
