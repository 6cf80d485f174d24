"""What each operation of the IR does to symbolic values.

The operations that affect control flow, or that read variables, are in executor.py.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from sushisweep.errors import InputError
from sushisweep.heuristics.language.ir import Expr, Op
from sushisweep.heuristics.language.types import INT_LIMIT
from sushisweep.heuristics.symbolic import maths, trigonometry
from sushisweep.heuristics.symbolic.child_facts import ChildFacts
from sushisweep.heuristics.symbolic.containers import Containers, Item
from sushisweep.heuristics.symbolic.game_facts import KEYS, GameFacts
from sushisweep.heuristics.symbolic.gamma_draws import GammaDraws
from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.inputs import GameSetup, Inputs, Place, Reader, places_read_by
from sushisweep.heuristics.symbolic.normal_draws import gauss
from sushisweep.heuristics.symbolic.state import State
from sushisweep.heuristics.symbolic.texts import Texts
from sushisweep.heuristics.symbolic.tree_facts import TreeFacts, TreeTraits
from sushisweep.heuristics.symbolic.values import (
    Container,
    GameObject,
    Nullable,
    Number,
    Reference,
    Text,
    Value,
    containers_in,
    now,
)
from sushisweep.io import limits

# These give an int where all their operands are ints.
_ARITHMETIC: dict[Op, Callable[..., Node]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "negative": operator.neg,
    "abs": operator.abs,
}
_TO_FLOAT: dict[Op, Callable[..., Node]] = {
    "/": maths.divide,
    "sqrt": maths.sqrt,
    "exp": maths.exp,
    "log": maths.log,
    "tanh": maths.tanh,
    "expm1": maths.expm1,
    "log1p": maths.log1p,
    "log2": maths.log2,
    "log10": maths.log10,
    "sin": trigonometry.sin,
    "cos": trigonometry.cos,
    "atan2": trigonometry.atan2,
}
_TO_INT: dict[Op, Callable[[Node], Node]] = {
    "int": maths.truncate,
    "floor": Node.floor,
    "ceil": maths.ceiling,
    "round": maths.round_half_even,
}
_ORDERINGS: dict[Op, Callable[[Node, Node], Node]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_IS_NONE = "this is None, but a value is needed; test it with `is None`, or add a missing `return`"


class IntegerRanges(NamedTuple):
    """The sites at which Java's plain `int` operations would differ from Python's."""

    large: set[object]  # the result may not fit an `int`
    signed: set[object]  # an index, or an operand of `//` or `%`, may be negative


class UnboundedLoop(InputError):
    """A range is too long to unroll, unless the inputs that it depends on become constants."""

    def __init__(self, message: str, depends_on: list[Place]) -> None:
        super().__init__(message)
        self.depends_on = depends_on


class Operations:
    def __init__(self, setup: GameSetup, tree: TreeTraits, reader: Reader | None = None) -> None:
        self.players = setup.players
        self.state = State()
        self.containers = Containers(self.state)
        self.inputs = Inputs(self.state, reader)
        self.game_facts = GameFacts(self.state, self.containers, self.inputs, setup)
        self.tree_facts = TreeFacts(self.state, self.inputs, setup, tree, self.game_facts)
        self.child_facts = ChildFacts(
            self.state, self.containers, self.inputs, setup, self.tree_facts
        )
        self.ranges = IntegerRanges(set(), set())
        self.exponents: dict[Node, Node] = {}  # x, for each `math.exp(x)` of the file
        self._graph = self.state.graph
        self._texts = Texts(self.state, self.containers)
        self._gamma_draws = GammaDraws(self.state, self.inputs)

    def apply(self, expr: Expr, operands: Sequence[Any]) -> Value:
        """Type inference has made sure that each operand is the right kind of value."""
        state, op = self.state, expr.op
        if op in ("//", "%", "index", "store", "delete") and any(
            map(_may_be_negative, operands[:2])
        ):
            self.ranges.signed.add(expr.site)
        if op in _ARITHMETIC:
            result = _ARITHMETIC[op](*(operand.node for operand in operands))
            return self._int_if_all_are(operands, result, expr)
        if op in _TO_FLOAT:
            result = _TO_FLOAT[op](state.check, *(operand.node for operand in operands))
            if op == "exp":
                self.exponents[result] = operands[0].node
            return state.float_value(result)
        if op in _TO_INT and len(operands) == 1:
            result = _TO_INT[op](maths.require_finite(state.check, operands[0].node))
            self._note_if_large(result, expr)
            return state.int_value(result)
        if op in _ORDERINGS:
            return state.int_value(_ORDERINGS[op](*map(state.sort_key, operands)))
        match op:
            case "constant":
                return self._constant(expr.detail)
            case "null":
                return Nullable(self._graph.true, None)
            case "is_null":
                return state.int_value(state.nullable(operands[0]).is_null)
            case "not_null":
                is_null, value = state.nullable(operands[0])
                state.check(is_null, _IS_NONE)
                return value
            case "text":
                return self._texts.apply(expr.detail, operands)
            case "field":
                return self._on_object(operands[0], self._attribute, expr.detail)
            case "set_field":
                return self._on_object(
                    operands[0], self.child_facts.assign, expr.detail, operands[1]
                )
            case "after":
                return self._on_object(operands[0], self.game_facts.after, operands[1])
            case "==":
                return state.int_value(state.equal(*operands))
            case "!=":
                return state.int_value(~state.equal(*operands))
            case "bool":
                return self._bool(operands[0])
            case "not":
                return state.int_value(~operands[0].node)
            case "min" | "max":
                return self._extreme(op, operands)
            case "//" | "%" | "**" | "round" | "comb":
                return self._other_arithmetic(expr, *operands)
            case "float":
                return state.float_value(operands[0].node)
            case "require_int":
                whole = self.containers.require_int(operands[0], expr.detail or "an index")
                self._note_if_large(whole, expr)
                return state.int_value(whole)
            case "random":
                return state.float_value(self.inputs.draw())
            case "gauss":
                return state.float_value(gauss(self.inputs.draw()))
            case "gammavariate":
                return state.float_value(self._gamma_draws.gamma(operands[0].node))
            case "betavariate":
                alpha, beta = operands
                return state.float_value(self._gamma_draws.beta(alpha.node, beta.node))
            case "error":
                raise InputError("this has no value")
        return self._container_operation(expr, operands)

    def _on_object(self, owner: Value, operation: Callable[..., Value], *operands: Any) -> Value:
        return self.containers.for_each_option(owner, lambda option: operation(option, *operands))

    def _attribute(self, owner: GameObject, name: str) -> Value:
        match owner.kind, name:
            case "child", _:
                return self.child_facts.attribute(owner, name)
            case "node", "children":
                return self.child_facts.children()
            case "node", "chosen":
                return self.child_facts.chosen()
            case "node" | "playout" | "playoutsofar", _:
                return self.tree_facts.attribute(owner, name)
        return self.game_facts.attribute(owner, name)

    def _constant(self, value: bool | int | float | str | None) -> Value:
        if value is None:
            return None
        if isinstance(value, str):
            return self.state.text_value(value)
        return Number(self._graph.node(value), self._graph.node(isinstance(value, int)))

    def _bool(self, value: Value) -> Value:
        state = self.state
        if isinstance(value, Number):
            return state.int_value(value.node.is_nonzero())
        if isinstance(value, Text):
            return state.int_value(~value.node.equals(state.text_value("").node))

        def is_true(option: Reference) -> Value:
            if isinstance(option, GameObject) or option.is_exhausted is not None:
                return state.int_value(1)  # a generator is true even when it is empty
            items = self.containers.items(option)
            return state.int_value(self._graph.any_of(item.is_present for item in items))

        return self._on_object(value, is_true)

    # Numbers

    def _extreme(self, op: Op, numbers: Sequence[Number]) -> Value:
        """As in Python, the first of equal numbers wins, which matters for `max(1, 1.0)`."""
        best: Any = numbers[0]
        for number in numbers[1:]:
            is_better = best.node < number.node if op == "max" else number.node < best.node
            best = self.state.select(is_better, number, best)
        return Number(*best)

    def _other_arithmetic(self, expr: Expr, left: Number, right: Number) -> Number:
        check, require_int = self.state.check, self.containers.require_int
        match expr.op:
            case "**":
                power = maths.power(check, left.node, right.node)
                keeps_int = Number(power, right.is_int & (right.node >= 0))
                return self._int_if_all_are([left, keeps_int], power, expr)
            case "round":
                digits = require_int(right, "the number of digits")
                rounded = maths.round_to_digits(check, left.node, digits)
                return self._int_if_all_are([left], rounded, expr)
            case "comb":
                n, k = (require_int(number, "each argument of comb()") for number in (left, right))
                return self._int_if_all_are([], maths.comb(check, n, k), expr)
        quotient, remainder = maths.floor_divide(check, left.node, right.node)
        return self._int_if_all_are([left, right], quotient if expr.op == "//" else remainder, expr)

    def _int_if_all_are(self, operands: Sequence[Number], result: Node, expr: Expr) -> Number:
        """Python's ints have any size, but a double holds them exactly only up to 2**53."""
        is_int = self._graph.all_of(operand.is_int for operand in operands)
        if not is_int.is_always(0) and self._note_if_large(result, expr) and is_int.is_always(1):
            message = "a whole number passes the limit of 2**53; put `float(...)` around a part"
            self.state.check(abs(result) >= limits.EXACT_WHOLE, message)
        return Number(result, is_int)

    def _note_if_large(self, result: Node, expr: Expr) -> bool:
        is_large = not -INT_LIMIT <= result.low <= result.high < INT_LIMIT
        if is_large:
            self.ranges.large.add(expr.site)
        return is_large

    # Containers

    def _container_operation(self, expr: Expr, operands: Sequence[Any]) -> Value:
        containers = self.containers
        match expr.op:
            case "list":
                return containers.new_list(operands, is_tuple=expr.detail == "tuple")
            case "dict":
                dictionary = containers.new_dict()
                for key, value in zip(operands[::2], operands[1::2], strict=True):
                    containers.set_dict_value(dictionary, key, value)
                return dictionary
            case "range":
                start, stop = operands
                for counter in (start.node, stop.node, stop.node + expr.detail):
                    self._note_if_large(counter, expr)
                return self._range(start, stop, step=expr.detail)
        owner, *rest = operands
        is_dict = expr.args[0].type.kind == "dict"
        match expr.op:
            case "copy":
                return self._copy(owner, expr.detail)
            case "keys":
                return self.keys(expr, owner)
            case "len":
                return self.state.int_value(containers.length(containers.items(owner)))
            case "unpack":
                length = containers.length(containers.items(owner))
                message = f"the values do not fit {expr.detail} names"
                self.state.check(~length.equals(expr.detail), message)
                return operands[0]  # type: ignore[no-any-return]
            case "index" | "get" if not expr.args[0].type.is_container:
                return self._on_object(owner, self.game_facts.look_up, *rest)
            case "index" | "get":
                read = containers.dict_value if is_dict else containers.list_item
                return self._on_object(owner, read, *rest)
            case "has":
                return self._on_object(owner, self._has_key, *rest)
            case "append":
                return self._on_object(owner, containers.append, *rest)
            case "store":
                store = containers.set_dict_value if is_dict else containers.set_list_item
                return self._on_object(owner, store, *rest)
            case "delete":
                delete = containers.delete_key if is_dict else containers.delete_list_item
                return self._on_object(owner, delete, *rest)
        raise AssertionError(expr.op)

    def _has_key(self, dictionary: Container, key: Value) -> Value:
        return self.state.int_value(self.containers.has_key(dictionary, key))

    def _copy(self, source: Value, kind: str) -> Container:
        copy = self.containers.from_items(self.containers.items(source))
        if kind == "generator":
            copy.is_exhausted = self._graph.false
        if kind in ("generator", "view"):  # Python has not read the source's items yet
            for original in containers_in(source):
                copy.dependencies |= original.dependencies
        return copy

    def keys(self, expr: Expr, owner: Value) -> Value:
        containers = self.containers
        if expr.args[0].type.kind == "dict":
            keys = containers.from_items(containers.items(owner, keys=True))
            keys.dependencies = {source.length_log: now() for source in containers_in(owner)}
            return keys

        def names_in(counts: GameObject) -> Value:
            return containers.new_list(map(self.state.text_value, KEYS[counts.kind]))

        return self._on_object(owner, names_in)

    def _range(self, first: Value, end: Value, step: int) -> Container:
        """It has an entry for each value that the intervals allow, present where it is in range."""
        start = self.containers.require_int(first, "each end of a range")
        stop = self.containers.require_int(end, "each end of a range")
        span = stop - start
        longest = max(span.low / step, span.high / step, 0)
        if not longest <= limits.HEURISTIC_LOOP:
            raise UnboundedLoop(
                f"this range may pass the limit of {limits.HEURISTIC_LOOP:,} steps; "
                "cap its end with `min`",
                depends_on=places_read_by([span]),
            )
        values = [start + index * step for index in range(math.ceil(longest))]
        items = [
            Item(value < stop if step > 0 else stop < value, self.state.int_value(value))
            for value in values
        ]
        return self.containers.from_items(
            item for item in items if not item.is_present.is_always(0)
        )


def _may_be_negative(value: Value) -> bool:
    return isinstance(value, Number) and value.node.low < 0
