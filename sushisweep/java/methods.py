"""A checked heuristic file as the fields and methods of a Java class, with its own names.

A function becomes a method for each set of argument types with which it is called.
"""

import ast
import io
import tokenize
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from sushisweep.heuristics.syntax import (
    Module,
    arguments_of,
    assigned_names,
    defaults_of,
)
from sushisweep.java.expressions import Expressions, Scope, arithmetic
from sushisweep.java.functions import as_list
from sushisweep.java.kinds import NOTHING, NUMBER, TRUTH, Code, Kind, called, either
from sushisweep.java.names import Lifetimes, free_name

INDENT = "    "
_MOST_PASSES = 8  # types only widen, and settle in two or three


@dataclass
class _Method:
    """One pass over a function. `kinds` carries over to the next, with the result under ""."""

    lifetimes: Lifetimes
    kinds: dict[str, Kind]
    comments: dict[int, str]
    names: dict[str, str] = field(default_factory=dict)

    def widen(self, name: str, kind: Kind) -> Kind:
        self.kinds[name] = either(self.kinds.get(name, NOTHING), kind)
        return self.kinds[name]


class Translation(Expressions):
    """`settings` are constants of the file that become fields, to be set from TAG's parameters.

    `bodies` gives the Java of functions that only TAG can answer.
    """

    def __init__(
        self,
        module: Module,
        source: str,
        settings: Collection[str] = (),
        bodies: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__(module)
        self._bodies = bodies or {}
        self.constants: list[str] = []
        self.settings_used: dict[str, str] = {}  # with their Java names
        self._settings, self._methods = settings, dict[str, tuple[int, list[str]]]()
        self._calls: dict[tuple[str, tuple[Kind, ...]], Code] = {}
        self._constants: dict[str, Code] = {}
        self._method = _Method(Lifetimes([], []), {}, {})
        tokens = tokenize.generate_tokens(io.StringIO(source).readline)
        comments = (token for token in tokens if token.type == tokenize.COMMENT)
        self._comments = {token.start[0]: token.string.lstrip("# ") for token in comments}
        for statement in module.constants:
            self._declare_constant(statement)

    @property
    def methods(self) -> list[str]:
        return ["\n".join(lines) for _, lines in sorted(self._methods.values())]

    def field_name(self, name: str) -> str:
        return free_name(name, [code.text for code in self._constants.values()])

    def constant(self, name: str) -> Code:
        if name in self._settings:
            self.settings_used[name] = self._constants[name].text
        return self._constants[name]

    def _declare_constant(self, statement: ast.Assign | ast.AnnAssign) -> None:
        if statement.value is None:
            return
        value = self.value(statement.value)
        for target in _targets(statement):
            for name, part in self.parts_of(value, target):
                java = self.field_name(name)
                self._constants[f"{name} before {java}"] = Code(java, part.kind)
                self._constants[name] = Code(java, part.kind)
                self.scope.taken.add(java)
                if name not in self._settings:
                    self.constants.append(f"static final {part.kind.java} {java} = {part.text};")

    def call(self, function: ast.FunctionDef, given: list[Code], named: dict[str, Code]) -> Code:
        names, outer = [one.arg for one in arguments_of(function)], (self.scope, self._method)
        values = dict(zip(names, given, strict=False)) | named
        self.scope = Scope(taken=set(outer[0].taken))
        for name, default in defaults_of(function).items():
            values[name] = values.get(name) or self.value(default)
        arguments = [values[name] for name in names]
        key = function.name, tuple(one.kind for one in arguments)
        if key not in self._calls:
            self._calls[key] = self._translate(function, dict(zip(names, key[1], strict=True)))
        self.scope, self._method = outer
        return called(self._calls[key].text, self._calls[key].kind, *arguments)

    def _translate(self, function: ast.FunctionDef, arguments: dict[str, Kind]) -> Code:
        lifetimes, kinds = Lifetimes(arguments, function.body), dict(arguments)
        span = range(function.lineno, (function.end_lineno or 0) + 1)
        for _ in range(_MOST_PASSES):
            before = dict(kinds)
            comments = {n: self._comments[n] for n in span if n in self._comments}
            self._method = _Method(lifetimes, kinds, comments)
            parameters, body = self._body(function, arguments)
            if kinds == before:
                break
        name, result = free_name(function.name, self._methods), kinds.get("", NUMBER)
        body = [self._bodies[function.name]] if function.name in self._bodies else body
        static = "" if self._settings else "static "
        about = (ast.get_docstring(function) or "").splitlines()
        lines = [*map(comment, about), f"{static}{result.java} {name}({', '.join(parameters)}) {{"]
        self._methods[name] = function.lineno, [*lines, *_indented(body), "}"]
        return Code(name, result)

    def _body(
        self, function: ast.FunctionDef, arguments: dict[str, Kind]
    ) -> tuple[list[str], list[str]]:
        method, local = self._method, [*arguments, *sorted(assigned_names(function.body))]
        outside = {code.text for name, code in self._constants.items() if name not in local}
        self.scope = scope = Scope(changing=set(method.lifetimes.changing), taken=outside)
        parameters, lines = [], []
        for name, kind in arguments.items():
            if method.kinds[name].java == kind.java:
                parameters.append(f"{kind.java} {self._declared(name, kind)}")
            else:
                parameters.append(f"{kind.java} {(given := scope.fresh(f'given_{name}'))}")
                lines += self._assign(name, Code(given, kind))
        for name in sorted(method.lifetimes.hoisted - arguments.keys()):
            kind = method.kinds.get(name, NUMBER)
            zero = {NUMBER: "Double.NaN", TRUTH: "false"}.get(kind, "null")
            lines.append(f"{kind.java} {self._declared(name, kind)} = {zero};")
        lines += self._block(function.body)
        if not _always_leaves(function.body):
            lines.append(
                f'throw new IllegalStateException("{function.name} ends without a value");'
            )
        return parameters, lines

    def _declared(self, name: str, kind: Kind) -> str:
        self._method.names[name] = java = self.scope.fresh(name)
        self.scope.variables[name] = Code(java, kind)
        return java

    def _block(self, statements: list[ast.stmt]) -> list[str]:
        lines, comments = [], self._method.comments
        for statement in statements:
            last = statement.lineno if hasattr(statement, "body") else statement.end_lineno or 0
            lines += [comment(comments.pop(line)) for line in list(comments) if line <= last]
            self.scope.in_lambdas = set()
            lines += self._statement(statement)
            if _always_leaves([statement]):  # Java refuses what cannot be reached
                break
        return lines

    def _nested(self, statements: list[ast.stmt]) -> list[str]:
        """The variables that a block declares end with it."""
        scope, names = self.scope, set(self._method.names)
        lines = _indented(self._block(statements))
        self._forget(self._method.names.keys() - names, scope)
        return lines

    def _forget(self, names: set[str], scope: Scope) -> None:
        for name in names:
            scope.taken.discard(self._method.names.pop(name))
            del scope.variables[name]

    def _copies(self) -> list[str]:
        copies, self.scope.copies = self.scope.copies, {}
        return [f"final {code.kind.java} {name} = {code.text};" for name, code in copies.items()]

    def _statement(self, node: ast.stmt) -> list[str]:
        match node:
            case ast.Assign(targets=[ast.Tuple(elts=names)], value=ast.Tuple(elts=values)) if (
                assigned_names(names).isdisjoint(getattr(n, "id", "") for n in ast.walk(node.value))
            ):
                singles = (ast.Assign([name], one) for name, one in zip(names, values, strict=True))
                return [line for single in singles for line in self._statement(single)]
            case ast.Assign(value=given) | ast.AnnAssign(value=ast.expr() as given):
                value = self.value(given)
                return self._copies() + self._assign_all(_targets(node), value)
            case ast.AugAssign(target=ast.Name(id=name)):
                before = self.value(node.target)
                value = arithmetic(node.op, before, right := self.value(node.value))
                lines = self._copies() + self._assign(name, value)
                sign = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}.get(type(node.op))
                if sign and self._method.kinds[name] == NUMBER:
                    lines[-1] = f"{before.text} {sign}= {right.to(NUMBER).text};"
                return lines
            case ast.Return(value=ast.expr() as given):
                value = self.value(given)
                value = value.to(self._method.widen("", value.kind))
                return [*self._copies(), f"return {value.text};"]
            case ast.If():
                return self._branch(node)
            case ast.For():
                return self._loop(node)
            case ast.Break() | ast.Continue():
                return [f"{type(node).__name__.lower()};"]
        return []

    def _assign_all(self, targets: list[ast.expr], value: Code) -> list[str]:
        lines = []
        if len(targets) > 1 or not isinstance(targets[0], ast.Name):
            lines.append(
                f"{value.kind.java} {(whole := self.scope.fresh('items'))} = {value.text};"
            )
            value = Code(whole, value.kind)
        parts = [part for target in targets for part in self.parts_of(value, target)]
        return lines + [line for name, part in parts for line in self._assign(name, part)]

    def _assign(self, name: str, value: Code) -> list[str]:
        kind, is_new = self._method.widen(name, value.kind), name not in self._method.names
        java = self._declared(name, kind) if is_new else self._method.names[name]
        # A variable that holds values of different types is read as the latest.
        held = Code(java, kind)
        self.scope.variables[name] = held.to(value.kind) if kind.java == "Object" else held
        return [f"{f'{kind.java} ' * is_new}{java} = {value.to(kind).text};"]

    def _branch(self, node: ast.If) -> list[str]:
        test = self.test(node.test)
        lines = [*self._copies(), f"if ({test.text}) {{", *self._nested(node.body)]
        if not (otherwise := self._nested(node.orelse)):
            return [*lines, "}"]
        is_chain = len(node.orelse) == 1 and otherwise[0].startswith(f"{INDENT}if (")
        if is_chain:
            first, *rest = (line.removeprefix(INDENT) for line in otherwise)
            return [*lines, f"}} else {first}", *rest]
        return [*lines, "} else {", *otherwise, "}"]

    def _loop(self, node: ast.For) -> list[str]:
        items, method, names = as_list(self.value(node.iter)), self._method, set(self._method.names)
        item, name, lines = items.kind.item, getattr(node.target, "id", ""), self._copies()
        if name and name not in names and method.widen(name, item).java == item.java:
            java, first = self._declared(name, item), []
        else:
            java = self.scope.fresh("item")
            parts = self.parts_of(Code(java, item), node.target)
            first = [line for name, part in parts for line in self._assign(name, part)]
        body = [*_indented(first), *self._nested(node.body)]
        self._forget(method.names.keys() - names, self.scope)
        return [*lines, f"for ({item.java} {java} : {items.text}) {{", *body, "}"]


def comment(text: str) -> str:
    """Java reads a backslash and a `u` as an escape, even in a comment."""
    return f"// {' '.join(text.replace(chr(92), '/').split())}".rstrip()


def _targets(statement: ast.Assign | ast.AnnAssign) -> list[ast.expr]:
    return statement.targets if isinstance(statement, ast.Assign) else [statement.target]


def _indented(lines: list[str]) -> list[str]:
    return [INDENT + line for line in lines]


def _always_leaves(statements: list[ast.stmt]) -> bool:
    return any(
        isinstance(one, ast.Return | ast.Break | ast.Continue)
        or (isinstance(one, ast.If) and _always_leaves(one.body) and _always_leaves(one.orelse))
        for one in statements
    )
