"""Python's expressions in the simple form. What is outside the language is noted, with its fix."""

import ast
import builtins
import math
import random
import sys

from sushisweep.errors import InputError, likely_name
from sushisweep.heuristics.language.calls import BUILT_INS, MODULES, Calls
from sushisweep.heuristics.language.form import Expr, constant, variable
from sushisweep.heuristics.language.keywords import KeywordReference
from sushisweep.heuristics.language.kinds import Type
from sushisweep.heuristics.language.loops import METHODS
from sushisweep.heuristics.language.mistakes import not_among
from sushisweep.heuristics.language.writer import Definition

OPERATORS: dict[type[ast.AST], str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
    ast.Pow: "**", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==",
    ast.NotEq: "!=", ast.Is: "is", ast.IsNot: "is not",
}  # fmt: skip
_INSTEAD: dict[type[ast.AST], str] = {
    ast.While: "`while`; write `for _ in range(10):`, with a `break`",
    ast.FunctionDef: "a function inside an `if` or a loop; move it out",
    ast.AsyncFunctionDef: "`async`; remove the word",
    ast.ClassDef: "a class; write plain functions",
    ast.Try: "`try`; test for the case with `if`",
    ast.Global: "`global`; pass the value as an argument",
    ast.Nonlocal: "`nonlocal`; return the value",
    ast.Match: "`match`; write `if` and `elif`",
    ast.Import: "an import here; move it to the top",
    ast.ImportFrom: "an import here; move it to the top",
    ast.Lambda: "a lambda here; give it a name, or use it as a `key`",
    ast.Starred: "`*`; pass the list itself, or name each item",
    ast.NamedExpr: "`:=`; assign on a line of its own",
    ast.JoinedStr: "an f-string outside `print`; write the name in full, or look it up in a table",
    ast.BitAnd: "`&`; write `and`",
    ast.BitOr: "`|`; write `or`",
    ast.BitXor: "`^`; write `**` for a power",
    ast.Invert: "`~`; write `not`",
}
_FIXES_FOR_NAMES = {
    "math": "add `import math` at the top",
    "random": "add `import random` at the top",
    "map": "write a comprehension",
    "filter": "write a comprehension with `if`",
}
_KEYWORD_KINDS = {"bool": "truth", "int": "whole", "float": "real", "str": "text"}
_FAR_END = 1_000_000  # of a slice


def lacking(node: ast.AST) -> InputError:
    instead = _INSTEAD.get(type(node), f"`{type(node).__name__}`; use arithmetic, `if` and `for`")
    return InputError(f"the language lacks {instead}")


def missing_member(module: str, name: str) -> InputError:
    """A name that Python's own module has is no typing error."""
    members = MODULES[module]
    if hasattr({"math": math, "random": random}[module], name):
        listed = ", ".join(sorted(members))
        return InputError(f"the language lacks `{module}.{name}`; use one of: {listed}")
    return InputError(not_among(f"{module} has no", name, members))


class Expressions(Calls):
    def value(self, node: ast.expr) -> Expr:
        with self.at(node):
            found = self._value(node)
            found.line = found.line or self.line
            return found
        return Expr("unknown")

    def test(self, node: ast.expr) -> Expr:
        if isinstance(node, ast.BoolOp):
            first, *rest = node.values
            later = rest[0] if len(rest) == 1 else ast.BoolOp(node.op, rest)
            return self._logical(isinstance(node.op, ast.And), self.test(first), later)
        return Expr("truth", (self.value(node),))

    def _logical(self, is_and: bool, first: Expr, later: ast.expr) -> Expr:
        with self.apart() as needed:
            second = self.test(later)
        if not needed:
            return Expr("and" if is_and else "or", (first, second))
        holds = self.temporary("holds", first)
        with self.inside("if", holds if is_and else Expr("not", (holds,))):
            self.statements += needed
            self.write("assign", second, holds)
        return holds

    def _value(self, node: ast.expr) -> Expr:
        match node:
            case ast.Constant():
                return _constant(node.value)
            case KeywordReference():
                return Expr("keyword", (), node.name, type=Type(_KEYWORD_KINDS[node.type_name]))
            case ast.Name():
                return self._name(node.id)
            case ast.Attribute():
                return self._attribute(node)
            case ast.Subscript(slice=ast.Slice() as ends):
                return self._slice(node.value, ends)
            case ast.Subscript():
                return Expr("index", tuple(self.values((node.value, node.slice))))
            case ast.BinOp():
                return self.arithmetic(node.op, *self.values((node.left, node.right)))
            case ast.UnaryOp(op=ast.Not()):
                return Expr("not", (self.test(node.operand),))
            case ast.UnaryOp(op=ast.USub() | ast.UAdd()):
                operand, sign = self.value(node.operand), -1 if isinstance(node.op, ast.USub) else 1
                if operand.op == "constant" and not isinstance(operand.detail, str):
                    return constant(sign * operand.detail)
                return (
                    Expr("negative", (operand,)) if sign < 0 else Expr("+", (constant(0), operand))
                )
            case ast.BoolOp():
                return self.test(node) if _is_test(node) else self._first_that_decides(node)
            case ast.Compare():
                return self._comparison(node)
            case ast.IfExp():
                sides = (lambda: self.value(node.body)), (lambda: self.value(node.orelse))
                return self.choose(self.test(node.test), *sides)
            case ast.List() | ast.Tuple() | ast.Set():
                kind = "list" if isinstance(node, ast.List) else "tuple"
                items = Expr("list", tuple(self.values(node.elts)), kind)
                return self.as_set(items) if isinstance(node, ast.Set) else items
            case ast.Dict():
                if None in node.keys:
                    raise InputError("the language lacks `**` in a dictionary; list each entry")
                pairs = zip(node.keys, node.values, strict=True)
                return Expr(
                    "dict", tuple(self.values(one for pair in pairs for one in pair if one))
                )
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return self.comprehension(node)
            case ast.Call():
                return self.called(node)
        raise lacking(node.op if isinstance(node, ast.UnaryOp) else node)

    def _name(self, name: str) -> Expr:
        known = self.names.get(name)
        if known is None:
            raise self._unknown_name(name)
        if isinstance(known, Definition) or known.startswith("@"):
            module, _, member = str(known)[1:].partition(".")
            if number := MODULES.get(module, {}).get(member):
                return constant(number)
            raise InputError(f"`{name}` is not a value; call it, as in `{name}(...)`")
        return variable(known)

    def _unknown_name(self, name: str) -> InputError:
        if name in _FIXES_FOR_NAMES:
            return InputError(f"unknown name `{name}`; {_FIXES_FOR_NAMES[name]}")
        if hasattr(builtins, name):
            return InputError(f"the language lacks `{name}`; use one of: {', '.join(BUILT_INS)}")
        for module, members in MODULES.items():
            if name in members and len(name) > 1:
                return InputError(f"unknown name `{name}`; add `from {module} import {name}`")
        guess = likely_name(name, (known for known in self.names if "#" not in known))
        fix = f"did you mean `{guess}`?" if guess else "assign it first, or make it an argument"
        return InputError(f"unknown name `{name}`; {fix}")

    def _attribute(self, node: ast.Attribute) -> Expr:
        name = node.attr
        module = str(self.names.get(node.value.id) if isinstance(node.value, ast.Name) else "")
        if members := module.startswith("@") and MODULES.get(module[1:]):
            if name not in members:
                raise missing_member(module[1:], name)
            if members[name]:
                return constant(members[name])
        elif name not in METHODS:
            return Expr("field", (self.value(node.value),), name)
        raise InputError(f"`{name}` is not a value; call it, as in `{name}(...)`")

    def _slice(self, owner: ast.expr, ends: ast.Slice) -> Expr:
        given = owner, ends.lower or ast.Constant(0), ends.upper or ast.Constant(_FAR_END)
        whole, start, stop = self.values(given)
        items = self.held(Expr("sequence", (whole,), "a slice"), "items")
        if not ends.step:
            part = self.call("part", items, Expr("whole", (start,)), Expr("whole", (stop,)))
        elif ast.unparse(ends) == "::-1":
            part = self.call("backwards", items)
        else:
            raise InputError("the language lacks a slice with a step; loop over a `range`")
        return Expr("like", (part, items))

    def arithmetic(self, op: ast.operator, left: Expr, right: Expr) -> Expr:
        if type(op) not in OPERATORS:
            raise lacking(op)
        literals = [one.detail for one in (left, right) if one.op == "constant"]
        if (
            isinstance(op, ast.Pow)
            and [*map(type, literals)] == [int, int]
            and 0 <= literals[1] < 400
        ):
            return _constant(literals[0] ** literals[1])  # such as 10**18, for "more than any"
        return Expr(OPERATORS[type(op)], (left, right))

    def _first_that_decides(self, node: ast.BoolOp) -> Expr:
        first, rest = self.held(self.value(node.values[0])), node.values[1:]
        later = rest[0] if len(rest) == 1 else ast.BoolOp(node.op, rest)
        sides = (lambda: self.value(later)), (lambda: first)
        return self.choose(
            Expr("truth", (first,)), *sides[:: 1 if isinstance(node.op, ast.And) else -1]
        )

    def _comparison(self, node: ast.Compare) -> Expr:
        (op, *more_ops), (second, *later) = node.ops, node.comparators
        if isinstance(op, ast.In | ast.NotIn) and not later:
            left = self.value(node.left)
            left = self.held(left) if self.has_effects else left
            match second:
                case ast.Call(ast.Attribute(owner, "keys"), [], []):
                    holds = Expr("has", (self.value(owner), left), "keys")
                case ast.Call(ast.Attribute(attr="values" | "items")) | ast.GeneratorExp():
                    holds = Expr("has", (self.listed(second, False, lazily=True), left))
                case ast.Call() if self.built_in_name(second) in ("range", "enumerate", "zip"):
                    holds = Expr("has", (self.listed(second, False), left))
                case _:
                    holds = Expr("has", (self.value(second), left))
            return holds if isinstance(op, ast.In) else Expr("not", (holds,))
        if type(op) not in OPERATORS:
            raise InputError("`in` does not chain with other comparisons; join them with `and`")
        left, right = self.values((node.left, second))
        if not later:
            return Expr(OPERATORS[type(op)], (left, right))
        left = self.held(left) if self.has_effects else left
        middle = ast.Name(self.unique("middle"))
        self.names[middle.id] = name = self.unique("middle")
        if right.op == "variable":
            self.names[middle.id] = right.detail
        else:
            self.write("assign", right, right := variable(name))
        rest = ast.Compare(middle, more_ops, later)
        return self._logical(True, Expr(OPERATORS[type(op)], (left, right)), rest)


def _constant(value: object) -> Expr:
    if not isinstance(value, int | float | str):
        raise InputError(f"`{value!r}` is not a number or a card's name; use 0 or math.inf")
    if isinstance(value, int) and (abs(value) > sys.float_info.max or float(value) != value):
        raise InputError("this whole number has too many digits; write math.inf, or add `.0`")
    return constant(value)


def _is_test(node: ast.expr) -> bool:
    """It gives True or False, whatever the types of its parts."""
    if isinstance(node, ast.BoolOp):
        return all(map(_is_test, node.values))
    return isinstance(node, ast.Compare) or isinstance(getattr(node, "op", None), ast.Not)
