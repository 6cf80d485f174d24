"""Lowers expressions. Syntax that is not supported gets an error which says what to write."""

import ast
import builtins
import functools
import importlib
import sys

from sushisweep.errors import InputError, likely_name
from sushisweep.heuristics.language.ir import Expr, Op, constant, variable
from sushisweep.heuristics.language.keywords import KeywordReference
from sushisweep.heuristics.language.lowering import loops
from sushisweep.heuristics.language.lowering.builder import Builder, call_prelude, has_star
from sushisweep.heuristics.language.lowering.built_ins import filled
from sushisweep.heuristics.language.lowering.calls import lower_call
from sushisweep.heuristics.language.lowering.library import BUILT_INS, CONSTANTS, MODULES
from sushisweep.heuristics.language.mistakes import not_among, unsupported
from sushisweep.heuristics.language.types import Type

_OPERATORS: dict[type[ast.AST], Op] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Is: "is",
    ast.IsNot: "is not",
}
# What the syntax is called, and what to write in its place.
_UNSUPPORTED: dict[type[ast.AST], tuple[str, str]] = {
    ast.FunctionDef: ("`def` inside an `if` or a loop", "move it out"),
    ast.AsyncFunctionDef: ("`async`", "remove the word"),
    ast.ClassDef: ("a class", "write plain functions"),
    ast.Try: ("`try`", "test for the case with `if`"),
    ast.Global: ("`global`", "pass the value as an argument"),
    ast.Nonlocal: ("`nonlocal`", "return the value"),
    ast.Delete: ("this `del`", "delete one item at a time, as in `del items[0]`"),
    ast.Yield: ("`yield`", "return a list"),
    ast.Import: ("an import here", "move it to the top"),
    ast.ImportFrom: ("an import here", "move it to the top"),
    ast.Lambda: ("a lambda here", "give it a name, or use it as a `key`"),
    ast.Starred: ("`*` here", "pass the list itself, or name each item"),
    ast.NamedExpr: ("`:=`", "assign on a line of its own"),
    ast.JoinedStr: ("a format in an f-string outside `print`", "remove the part from `:` or `!`"),
    ast.BitXor: ("`^`", "write `**` for a power"),
    ast.Invert: ("`~`", "write `not`"),
}
_LARGEST_FOLDED_EXPONENT = 400  # beyond it, any power of 10 is past the largest float
_END_OF_ANY_LIST = 1_000_000


class ExpressionLowering(Builder):
    def value(self, node: ast.expr) -> Expr:
        with self.at(node):
            value = self._lower(node)
            value.line = value.line or self.line
            return value
        return Expr("error")

    def condition(self, node: ast.expr) -> Expr:
        if isinstance(node, ast.BoolOp):
            first, rest = _split(node)
            return self._short_circuit(node.op, self.condition(first), rest)
        return Expr("bool", (self.value(node),))

    def _lower(self, node: ast.expr) -> Expr:
        match node:
            case ast.Constant():
                return _literal(node.value)
            case KeywordReference():
                return Expr("keyword", (), node.name, type=Type(node.type_name))
            case ast.Name() | ast.Attribute() if name := self.library_name(node):
                return _library_constant(name)
            case ast.Name():
                return self._variable(node.id)
            case ast.Attribute():
                return Expr("field", (self.value(node.value),), node.attr)
            case ast.Subscript(slice=ast.Slice() as bounds):
                return self._slice(node.value, bounds)
            case ast.Subscript():
                return Expr("index", tuple(self.values([node.value, node.slice])))
            case ast.BinOp():
                return arithmetic(node.op, *self.values([node.left, node.right]))
            case ast.UnaryOp():
                return self._unary(node)
            case ast.BoolOp():
                return self.condition(node) if _is_boolean(node) else self._deciding_operand(node)
            case ast.Compare():
                return self._comparison(node)
            case ast.IfExp():
                return self.conditional(
                    self.condition(node.test),
                    lambda: self.value(node.body),
                    lambda: self.value(node.orelse),
                )
            case ast.List():
                return self._sequence(node.elts, "list")
            case ast.Tuple():
                return self._sequence(node.elts, "tuple")
            case ast.Set():
                return loops.as_set(self._sequence(node.elts, "tuple"))
            case ast.JoinedStr():
                return self._f_string(node)
            case ast.Dict():
                return self._dictionary(node)
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return loops.lower_comprehension(self, node)
            case ast.Call():
                return lower_call(self, node)
        raise unsupported_syntax(node)

    def _variable(self, name: str) -> Expr:
        binding = self.names.get(name)
        if binding is None:
            raise self._unknown_name(name)
        if not isinstance(binding, str):
            raise _not_a_value(name)
        return variable(binding)

    def _unknown_name(self, name: str) -> InputError:
        if hasattr(builtins, name):
            return unsupported(f"`{name}`", f"use one of: {', '.join(BUILT_INS)}")
        homes = [module for module, members in MODULES.items() if name in members and name != "e"]
        if name in MODULES:
            fix = f"add `import {name}` at the top"
        elif homes:
            fix = f"add `from {homes[0]} import {name}` at the top"
        elif guess := likely_name(name, (known for known in self.names if known.isidentifier())):
            fix = f"did you mean `{guess}`?"
        else:
            fix = "assign it first, or make it an argument"
        return InputError(f"unknown name `{name}`; {fix}")

    def _unary(self, node: ast.UnaryOp) -> Expr:
        if isinstance(node.op, ast.Not):
            return Expr("not", (self.condition(node.operand),))
        if isinstance(node.op, ast.Invert):
            raise unsupported_syntax(node.op)
        operand = self.value(node.operand)
        is_negation = isinstance(node.op, ast.USub)
        if operand.op == "constant" and isinstance(operand.detail, int | float):
            return constant(-operand.detail if is_negation else +operand.detail)
        return Expr("negative", (operand,)) if is_negation else Expr("+", (constant(0), operand))

    def _sequence(self, nodes: list[ast.expr], kind: str) -> Expr:
        if not has_star(nodes):
            return Expr("list", tuple(self.values(nodes)), kind)
        items = self.temporary("items", Expr("list", (), "list"))
        for node in nodes:
            if isinstance(node, ast.Starred):
                loops.append_each(self, items, node.value)
            else:
                self.emit("do", Expr("append", (items, self.value(node))))
        return items if kind == "list" else Expr("copy", (items,), kind)

    def _dictionary(self, node: ast.Dict) -> Expr:
        entries = list(zip(node.keys, node.values, strict=True))
        if None in node.keys:  # which stands for `**`
            sources = [ast.Dict([key], [value]) if key else value for key, value in entries]
            return filled(self, Expr("dict"), sources)
        return Expr("dict", tuple(self.values(part for entry in entries for part in entry if part)))

    def _f_string(self, node: ast.JoinedStr) -> Expr:
        pieces = []
        for piece in node.values:
            if isinstance(piece, ast.FormattedValue):
                if piece.format_spec or piece.conversion != -1:
                    raise unsupported_syntax(node)
                piece = piece.value
            pieces.append(piece)
        texts = [Expr("str", (value,)) for value in self.values(pieces)] or [constant("")]
        return functools.reduce(lambda left, right: Expr("+", (left, right)), texts)

    def _slice(self, owner: ast.expr, bounds: ast.Slice) -> Expr:
        lower = bounds.lower or ast.Constant(0)
        upper = bounds.upper or ast.Constant(_END_OF_ANY_LIST)
        sequence, start, stop = self.values([owner, lower, upper])
        items = self.evaluated_once(sequence, "items")
        part = Expr("slice", (items, Expr("require_int", (start,)), Expr("require_int", (stop,))))
        match bounds.step:
            case None:
                pass
            case ast.Constant(int(step)) if step > 0:
                part = call_prelude(
                    "every", Expr("require_sequence", (part,), "a step"), constant(step)
                )
            case _ if ast.unparse(bounds) == "::-1":
                part = Expr("backwards", (items,))
            case _:
                raise unsupported("a slice with this step", "loop over a `range`")
        return Expr("same_kind_as", (part, items))

    def _short_circuit(self, op: ast.boolop, first: Expr, rest: ast.expr) -> Expr:
        """`first and rest`, or `first or rest`, as a bool."""
        is_and = isinstance(op, ast.And)
        with self.new_block() as statements:
            second = self.condition(rest)
        if not statements:
            return Expr("and" if is_and else "or", (first, second))
        result = self.temporary("holds", first)
        with self.emit_if(result if is_and else Expr("not", (result,))):
            self.block += statements
            self.emit("assign", second, result)
        return result

    def _deciding_operand(self, node: ast.BoolOp) -> Expr:
        """In Python, `a or b` is one of its operands, and not a bool."""
        first_node, rest = _split(node)
        first = self.evaluated_once(self.value(first_node))
        test = Expr("bool", (first,))
        if isinstance(node.op, ast.And):
            return self.conditional(test, lambda: self.value(rest), lambda: first)
        return self.conditional(test, lambda: first, lambda: self.value(rest))

    def _comparison(self, node: ast.Compare) -> Expr:
        operator, *later_operators = node.ops
        right_node, *later_nodes = node.comparators
        if isinstance(operator, ast.In | ast.NotIn):
            if later_nodes:
                raise InputError("`in` cannot be chained with a comparison; join them with `and`")
            is_member = self._membership(node.left, right_node)
            return is_member if isinstance(operator, ast.In) else Expr("not", (is_member,))
        left, right = self.values([node.left, right_node])
        if not later_nodes:
            return Expr(_OPERATORS[type(operator)], (left, right))
        # `a < b < c` is `a < b and b < c`, with `b` evaluated once.
        left = self.evaluated_now(left)
        middle = self.node_for(right, "middle")
        first = Expr(_OPERATORS[type(operator)], (left, self.value(middle)))
        rest = ast.Compare(middle, later_operators, later_nodes)
        return self._short_circuit(ast.And(), first, rest)

    def _membership(self, item_node: ast.expr, container: ast.expr) -> Expr:
        item = self.evaluated_now(self.value(item_node))
        match container:
            case ast.Call(ast.Attribute(mapping, "keys"), [], []):
                return Expr("has", (self.value(mapping), item), "keys")
        if loops.is_fused_call(self, container) or isinstance(container, ast.GeneratorExp):
            return Expr("has", (loops.as_sequence(self, container, is_lazy=True), item))
        return Expr("has", (self.value(container), item))


def arithmetic(operator: ast.operator, left: Expr, right: Expr) -> Expr:
    if type(operator) not in _OPERATORS:
        raise unsupported_syntax(operator)
    match operator, left, right:
        # A literal such as 10**18 means "more than any score", and must not count as an overflow.
        case ast.Pow(), Expr("constant", (), int(base)), Expr("constant", (), int(exponent)):
            if 0 <= exponent < _LARGEST_FOLDED_EXPONENT:
                return _literal(base**exponent)
    return Expr(_OPERATORS[type(operator)], (left, right))


def unsupported_syntax(node: ast.AST) -> InputError:
    in_general = f"`{type(node).__name__}`", "use arithmetic, `if` and `for`"
    return unsupported(*_UNSUPPORTED.get(type(node), in_general))


def check_member(module: str, name: str) -> None:
    """Whether Python's own module has it. That is one of MODULES, so it is safe to import."""
    if not hasattr(importlib.import_module(module), name):
        raise InputError(not_among(f"{module} has no", name, MODULES[module]))


def _library_constant(name: str) -> Expr:
    if name in CONSTANTS:
        return constant(CONSTANTS[name])
    if name in MODULES:
        raise InputError(f"`{name}` is a module; use one of: {', '.join(MODULES[name])}")
    if name in BUILT_INS:
        raise _not_a_value(name)
    module, _, member = name.partition(".")
    if module not in MODULES:
        raise unsupported(f"`{name}`", f"the modules that it can use are {', '.join(MODULES)}")
    if member in MODULES[module]:
        raise _not_a_value(member)
    check_member(module, member)
    raise unsupported(f"`{name}`", f"use one of: {', '.join(MODULES[module])}")


def _not_a_value(function: str) -> InputError:
    return InputError(f"`{function}` is a function; call it, as in `{function}(...)`")


def _literal(value: object) -> Expr:
    if value is None:
        return Expr("null")
    if not isinstance(value, int | float | str):
        raise unsupported(f"`{value!r}`", "use a number, such as 0 or math.inf, or a text")
    if isinstance(value, int) and (abs(value) > sys.float_info.max or float(value) != value):
        raise InputError("this whole number has too many digits; write math.inf, or add `.0`")
    return constant(value)


def _split(node: ast.BoolOp) -> tuple[ast.expr, ast.expr]:
    """`a and b and c` as `a` and `b and c`."""
    first, *rest = node.values
    return first, rest[0] if len(rest) == 1 else ast.BoolOp(node.op, rest)


def _is_boolean(node: ast.expr) -> bool:
    """Whether its value is True or False, whatever the types of its operands."""
    match node:
        case ast.BoolOp():
            return all(map(_is_boolean, node.values))
        case ast.Compare() | ast.UnaryOp(op=ast.Not()):
            return True
    return False
