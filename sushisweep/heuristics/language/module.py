"""A whole file in the simple form: its constants, and its functions with their statements."""

import ast
import functools
from dataclasses import dataclass

from sushisweep.errors import InputError
from sushisweep.heuristics.language import prelude
from sushisweep.heuristics.language.calls import BUILT_INS, MODULES
from sushisweep.heuristics.language.expressions import Expressions, lacking, missing_member
from sushisweep.heuristics.language.form import (
    Expr,
    Function,
    Statement,
    constant,
    expressions_in,
    variable,
)
from sushisweep.heuristics.language.loops import CHANGING
from sushisweep.heuristics.language.mistakes import Mistakes
from sushisweep.heuristics.language.references import is_skipped_on_import
from sushisweep.heuristics.language.signatures import argument_names, arguments_of, defaults_of
from sushisweep.heuristics.language.writer import (
    Definition,
    Meaning,
    assigned_names,
)

_FOR_EDITORS = ("__future__", "typing", "collections.abc", "sushisweep.types")


@dataclass(frozen=True)
class Module:
    constants: list[Statement]
    functions: dict[str, Definition]
    mistakes: Mistakes  # of syntax


def simplified(tree: ast.Module, is_prelude: bool = False) -> Module:
    names: dict[str, Meaning] = {name: f"@{name}" for name in BUILT_INS}
    names |= {"random": "@random.random"} if is_prelude else {}
    return _Simplifier(names, not is_prelude and _has_effects(tree), not is_prelude).module(tree)


def simplified_expression(node: ast.expr) -> Expr:
    return _Simplifier({}, False, True).value(node)


@functools.cache
def prelude_functions() -> dict[str, Definition]:
    return simplified(ast.parse(prelude.SOURCE), is_prelude=True).functions


def _has_effects(tree: ast.Module) -> bool:
    """Whether evaluating an expression can draw a random number or change a container."""
    called = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom) and "random" in ast.unparse(node):
            return True
        if isinstance(node, ast.Lambda) and _may_change_shared_container(node):
            return True
        is_helper = isinstance(node, ast.FunctionDef) and node.name in called
        if is_helper and isinstance(node, ast.FunctionDef) and _may_change_shared_container(node):
            return True
    return False


def _may_change_shared_container(function: ast.FunctionDef | ast.Lambda) -> bool:
    """One that its caller can see: any but those that the function has made itself."""
    fresh_targets: set[ast.expr] = set()
    changed: list[ast.expr] = []
    for node in ast.walk(function):
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                pairs = zip(targets, values, strict=False)
                fresh_targets.update(target for target, value in pairs if _is_fresh(value))
            case ast.Assign(targets, value) if _is_fresh(value):
                fresh_targets.update(targets)
            case ast.AugAssign(ast.Name() as target, operator):
                fresh_targets.add(target)
                if isinstance(operator, ast.Add):  # which extends a list
                    changed.append(target)
            case ast.Subscript(owner, _, ast.Store()):
                changed.append(owner)
            case ast.Attribute(owner, method) if method in CHANGING:
                changed.append(owner)
    own = set(assigned_names(ast.iter_child_nodes(function))) - set(argument_names(function.args))
    for node in ast.walk(function):
        if (
            isinstance(node, ast.Name)
            and isinstance(node.ctx, ast.Store)
            and node not in fresh_targets
        ):
            own.discard(node.id)
    return any(not isinstance(owner, ast.Name) or owner.id not in own for owner in changed)


def _is_fresh(value: ast.expr) -> bool:
    """Whether it cannot be a container that something else refers to, and that can change."""
    match value:
        case ast.IfExp():
            return _is_fresh(value.body) and _is_fresh(value.orelse)
        case ast.Call(func=ast.Name("list" | "sorted" | "sum" | "len")):
            return True
    return not isinstance(value, ast.Name | ast.Subscript | ast.Call | ast.BoolOp)


class _Simplifier(Expressions):
    _function: ast.AST
    _loops = 0

    def module(self, tree: ast.Module) -> Module:
        written = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
        self.names |= {name: f".{name}" for name in assigned_names(tree.body)}
        functions = {node.name: Definition(Function(node.name, []), node.args) for node in written}
        self.names |= functions
        self._function = tree
        for node in tree.body:
            with self.at(node):
                self._at_top(node, functions)
        for node in written:
            if functions[node.name].written is node.args:
                with self.at(node):
                    self._define(functions[node.name], node)
        return Module(self.statements, functions, self.mistakes)

    def _at_top(self, node: ast.stmt, functions: dict[str, Definition]) -> None:
        match node:
            case ast.FunctionDef():
                for name, default in defaults_of(node.args).items():
                    value = self.value(default)
                    if not _is_literal(value):  # Python works it out once, here
                        self.write("assign", value, value := variable(self.unique(f".{name}")))
                    functions[node.name].defaults[name] = value
            case ast.Import(names=names) if all(one.name in MODULES for one in names):
                self.names |= {one.asname or one.name: f"@{one.name}" for one in names}
            case ast.ImportFrom(module=str(module), names=names) if module in MODULES:
                for one in names:
                    if one.name not in MODULES[module]:
                        raise missing_member(module, one.name)
                    self.names[one.asname or one.name] = f"@{module}.{one.name}"
            case ast.ImportFrom(module=name) if name in _FOR_EDITORS:
                pass
            case ast.Import() | ast.ImportFrom():
                raise InputError(
                    "only `math` and `random` can be imported, and `sushisweep.types` for editors"
                )
            case ast.If() if is_skipped_on_import(node):
                self._block(node.orelse)
            case _:
                self._block([node], may_define=True)

    def _define(self, definition: Definition, node: ast.FunctionDef) -> None:
        function, outer = definition.function, (self._function, self._loops)
        names = [one.arg for one in arguments_of(node.args)]
        for decorator in node.decorator_list:
            self.mistakes.add(decorator.lineno, "the language lacks decorators; remove this line")
        if len(set(names)) < len(names):
            self.mistakes.add(self.line, "two arguments have the same name; rename one")
        if gathering := [one.arg for one in (node.args.vararg, node.args.kwarg) if one]:
            self.mistakes.add(
                self.line, "the language lacks *args and **kwargs; name each argument"
            )
        around = {known for known in self.names.values() if isinstance(known, str)}
        self._function, self._loops = node, 0
        with (
            self.scope([*names, *gathering, *assigned_names(node.body)]),
            self.apart() as function.body,
        ):
            function.parameters = [variable(str(self.names[name])) for name in names]
            self._block(node.body, may_define=True)
        self._function, self._loops = outer
        read = (one.detail for one in expressions_in(function.body) if one.op == "variable")
        definition.captured = sorted(name for name in around & {*read} if name[0] != ".")
        function.parameters += map(variable, definition.captured)
        function.line, function.docstring = self.line, ast.get_docstring(node) or ""

    def _define_inside(self, node: ast.FunctionDef) -> None:
        definition = Definition(Function(node.name, []), node.args)
        definition.defaults = {
            name: self.value(one) for name, one in defaults_of(node.args).items()
        }
        if not all(map(_is_literal, definition.defaults.values())):
            raise InputError("a function inside another takes only plain numbers as defaults")
        self.names[node.name] = definition
        self._define(definition, node)

    def _block(self, nodes: list[ast.stmt], may_define: bool = False) -> None:
        for node in nodes:
            with self.at(node):
                match node:
                    case ast.FunctionDef() if may_define:
                        self._define_inside(node)
                    case ast.Assign([ast.Name(name)], ast.Lambda(args, body)) if may_define:
                        returns = ast.copy_location(ast.Return(body), body)
                        self._define_inside(ast.FunctionDef(name, args, [returns], []))
                    case _:
                        self._statement(node)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign() | ast.AnnAssign(value=ast.expr()):
                assert node.value
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                start, value = len(self.statements), self.value(node.value)
                if len(targets) > 1 and value.op != "constant":
                    value = self.temporary("value", value)
                if len(targets) > 1 or not self.renamed(value, targets[0], start):
                    for target in targets:
                        self.assign(target, value)
            case ast.AugAssign():
                self._update(node)
            case ast.Return() if not isinstance(self._function, ast.Module):
                self.write("return", self.value(node.value) if node.value else None)
            case ast.If():
                branch = self.write("if", self.test(node.test))
                with self.apart() as branch.body:
                    self._block(node.body)
                with self.apart() as branch.otherwise:
                    self._block(node.orelse)
            case ast.For():
                self._loop(node)
            case ast.Break() | ast.Continue():
                if not self._loops:
                    raise InputError("this works only inside a `for` loop")
                self.write("break" if isinstance(node, ast.Break) else "continue")
            case ast.Assert():
                with self.inside("if", Expr("not", (self.test(node.test),))):
                    self.write("raise", constant(_message(node.msg, "the assertion failed")))
            case ast.Raise():
                self.write("raise", constant(_message(node.exc, "an error was raised")))
            case ast.Pass() | ast.AnnAssign() | ast.Expr(value=ast.Constant()):
                pass
            case ast.Expr():
                done = self.value(node.value)
                if done.op != "constant" or done.detail is not None:
                    self.write("print" if done.op == "print" else "do", done)
            case _:
                with self.inside("if", Expr("unknown")):  # for the mistakes inside it
                    self._loops += 1
                    is_scope = isinstance(node, ast.ClassDef | ast.AsyncFunctionDef)
                    self._block([] if is_scope else getattr(node, "body", []))
                    self._loops -= 1
                raise lacking(node)

    def _update(self, node: ast.AugAssign) -> None:
        if isinstance(node.target, ast.Subscript) and not isinstance(node.target.slice, ast.Slice):
            place = tuple(map(self.held, self.values((node.target.value, node.target.slice))))
            value = self.arithmetic(node.op, Expr("index", place), self.value(node.value))
            value.detail = "in place"
            self.write("do", Expr("store", (*place, value)))
        else:
            value = self.arithmetic(node.op, *self.values((node.target, node.value)))
            value.detail = "in place"
            self.assign(node.target, value)

    def _loop(self, node: ast.For) -> None:
        self.changing = {self.names[name] for name in assigned_names([node])}  # type: ignore[misc]
        with self.each(node.iter) as item:
            self.bind(node.target, item)
            self._loops += 1
            self._block(node.body)
            self._loops -= 1
        if node.orelse:
            raise InputError(
                "the language lacks `else` after `for`; set a variable before the loop"
            )


def _is_literal(value: Expr) -> bool:
    return all(
        one.op in ("constant", "keyword") or (one.op, one.detail) == ("list", "tuple")
        for one in value.walk()
    )


def _message(node: ast.expr | None, otherwise: str) -> str:
    parts = ast.walk(node) if node else ()
    return next((str(one.value) for one in parts if isinstance(one, ast.Constant)), otherwise)
