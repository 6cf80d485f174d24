"""Name resolution for a file's functions: where each is defined, and what refers to it.

It follows Python's scopes, so a local variable called `final` is no reference to a function of
that name. The result is a call graph, from which this module finds functions that are never called
and names that would not mean what they mean in Python.
"""

import ast
from collections import ChainMap
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sushisweep.errors import likely_name
from sushisweep.heuristics.language.mistakes import Mistakes
from sushisweep.heuristics.language.signatures import SEARCH_FUNCTIONS, argument_names, header_of

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass(eq=False)
class DefinedFunction:
    """A `def`, or a lambda that is assigned to a name."""

    name: str
    node: FunctionNode
    parent: "DefinedFunction | None"  # the function that it is nested in
    is_top_level_def: bool = False
    uses: list["Use"] = field(default_factory=list)  # from outside its own body

    @property
    def is_called(self) -> bool:
        return any(use.is_run for use in self.uses)

    @property
    def is_called_at_top_level(self) -> bool:
        return any(use.is_run and use.user is None for use in self.uses)

    def with_callers(self) -> set["DefinedFunction"]:
        """This function, and all that can lead to a call of it."""
        found, pending = {self}, [self]
        while pending:
            for use in pending.pop().uses:
                if use.user is not None and use.user not in found:
                    found.add(use.user)
                    pending.append(use.user)
        return found


class Use(NamedTuple):
    name: ast.Name
    call: ast.Call | None  # None where the function is passed on, as in `key=worth`
    user: DefinedFunction | None  # None at the top level
    is_run: bool  # False under `if __name__ == "__main__":`


@dataclass
class _Symbol:
    """Everything that binds one name in one scope."""

    functions: list[DefinedFunction] = field(default_factory=list)
    imports: list[int] = field(default_factory=list)  # their lines
    assignments: list[int] = field(default_factory=list)


class _Context(NamedTuple):
    scopes: ChainMap[str, _Symbol]
    function: DefinedFunction | None
    is_run: bool


def is_skipped_on_import(node: ast.AST) -> bool:
    """Whether this is an `if` whose body Python does not run when it imports the file."""
    match node:
        case ast.If(test=ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return True
        case ast.If(test=ast.Name("TYPE_CHECKING")):
            return True
    return False


class CallGraph:
    def __init__(self, tree: ast.Module) -> None:
        self.functions: list[DefinedFunction] = []
        self.print_lines: list[int] = []  # where the built-in `print` is used
        self._symbols: list[tuple[str, _Symbol]] = []
        self._by_node: dict[ast.AST, DefinedFunction] = {}
        self._resolve_names(tree)
        for node in tree.body:
            if isinstance(node, ast.FunctionDef):
                self._by_node[node].is_top_level_def = True

    def _resolve_names(self, tree: ast.Module) -> None:
        """It keeps a stack of its own, so that no file is nested too deeply for it."""
        module = _Context(ChainMap(self._scope_of(tree.body, None)), None, is_run=True)
        pending: list[tuple[ast.AST, _Context]] = [(node, module) for node in tree.body]
        calls: dict[ast.AST, ast.Call] = {}
        while pending:
            node, context = pending.pop()
            if isinstance(node, ast.Call):
                calls[node.func] = node
            elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
                if node.id == "print" and node.id not in context.scopes and context.is_run:
                    self.print_lines.append(node.lineno)
                for function in context.scopes.get(node.id, _Symbol()).functions:
                    if function is not context.function:
                        use = Use(node, calls.get(node), context.function, context.is_run)
                        function.uses.append(use)
            pending += self._children(node, context)
        self.functions.sort(key=lambda function: _start(function.node))

    def _children(self, node: ast.AST, context: _Context) -> list[tuple[ast.AST, _Context]]:
        """Each with the scopes that its names are looked up in."""
        inside: list[ast.AST] = []
        inner = context
        if isinstance(node, FunctionNode):
            inside = [node.body] if isinstance(node, ast.Lambda) else [*node.body]
            function = self._by_node.get(node, context.function)
            scope = self._scope_of(inside, function)
            for name in argument_names(node.args):
                scope.setdefault(name, _Symbol()).assignments.append(node.lineno)
            inner = _Context(context.scopes.new_child(scope), function, context.is_run)
        elif isinstance(node, _COMPREHENSIONS):
            inside = [*ast.iter_child_nodes(node)]
            scope = self._scope_of([clause.target for clause in node.generators], context.function)
            inner = context._replace(scopes=context.scopes.new_child(scope))
        elif isinstance(node, ast.If) and is_skipped_on_import(node):
            inside = [*node.body]
            inner = context._replace(is_run=False)
        in_inner_scope = set(inside)
        children = ast.iter_child_nodes(node)
        return [(child, inner if child in in_inner_scope else context) for child in children]

    def _scope_of(
        self, body: Iterable[ast.AST], owner: DefinedFunction | None
    ) -> dict[str, _Symbol]:
        scope: dict[str, _Symbol] = {}
        pending = list(body)[::-1]
        while pending:
            match node := pending.pop():
                case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name):
                    self._define(scope, DefinedFunction(name, node, owner))
                case ast.Assign([ast.Name(name)], ast.Lambda() as function):
                    self._define(scope, DefinedFunction(name, function, owner))
                case ast.alias():
                    symbol = scope.setdefault(node.asname or node.name, _Symbol())
                    symbol.imports.append(node.lineno)
                case ast.Name(ctx=ast.Store()):
                    scope.setdefault(node.id, _Symbol()).assignments.append(node.lineno)
                case ast.If() if is_skipped_on_import(node):
                    pending += node.orelse[::-1]
                case _ if not isinstance(node, (ast.Lambda, ast.ClassDef, *_COMPREHENSIONS)):
                    pending += list(ast.iter_child_nodes(node))[::-1]
        self._symbols += scope.items()
        return scope

    def _define(self, scope: dict[str, _Symbol], function: DefinedFunction) -> None:
        scope.setdefault(function.name, _Symbol()).functions.append(function)
        self.functions.append(function)
        self._by_node[function.node] = function

    def search_functions(self, mistakes: Mistakes) -> dict[str, DefinedFunction]:
        """Those that the search will call, by name."""
        found = {}
        for name, function in self._top_level_defs().items():
            if name not in SEARCH_FUNCTIONS:
                continue
            expected = list(SEARCH_FUNCTIONS[name])
            leading = argument_names(function.node.args)[: len(expected)]
            # A helper may be called `final` too. Its arguments tell it apart, and that it is used.
            is_helper = leading != expected and function.is_called
            if is_helper and name not in ("evaluate", "card_value"):
                continue
            found[name] = function
            is_reordered = leading != expected and set(leading) == set(expected)
            if len(leading) < len(expected) or is_reordered:
                message = f"the arguments of `{name}` must start with `{', '.join(expected)}`"
                mistakes.add(function.node.lineno, message)
        if not found:
            fix = f"write `{header_of('evaluate')}`"
            mistakes.add(1, f"there is no `evaluate`, or other function for the search; {fix}")
        return found

    def _top_level_defs(self) -> dict[str, DefinedFunction]:
        """If a name is defined twice, the later `def` counts."""
        return {function.name: function for function in self.functions if function.is_top_level_def}

    def check_unused(
        self, search_functions: Collection[str], mistakes: Mistakes
    ) -> Iterator[tuple[int, str]]:
        """Yields a line and a note for each function that has no effect.

        Where the function looks like one that the search would call, that is a mistake instead.
        `search_functions` names those that the file does define.
        """
        last_top_level = self._top_level_defs()
        for function in self.functions:
            name, line = function.name, function.node.lineno
            if function.is_top_level_def and function is not last_top_level[name]:
                later = last_top_level[name].node.lineno
                yield line, f"this `{name}` is not used, because line {later} defines it again"
            elif function.is_called or (function.is_top_level_def and name in search_functions):
                continue
            elif (meant := likely_name(name, SEARCH_FUNCTIONS)) and meant not in search_functions:
                mistakes.add(line, _why_the_search_skips(function, meant))
            elif not function.uses:
                yield line, f"`{name}` is not used, because nothing calls it"

    def check_bindings(self, mistakes: Mistakes) -> None:
        """The compiler binds each call once, where Python looks the name up every time."""
        for name, symbol in self._symbols:
            if _is_rebound(symbol):
                defined = [function.node.lineno for function in symbol.functions]
                first, second, *_ = sorted(defined + symbol.imports[:1] + symbol.assignments)
                mistakes.add(second, f"`{name}` was given a meaning on line {first}; rename one")
            if symbol.functions and symbol.functions[0].parent and not symbol.assignments:
                function = symbol.functions[0]
                for use in function.uses:
                    if _start(use.name) < _start(function.node):
                        mistakes.add(use.name.lineno, _defined_too_late(function))
        for function in self.functions:
            callers = function.with_callers() if function.parent is None else ()
            for use in (use for caller in callers for use in caller.uses):
                if use.user is None and use.is_run and _start(use.name) < _start(function.node):
                    mistakes.add(use.name.lineno, _defined_too_late(function))


def _start(node: ast.expr | ast.stmt) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _is_rebound(symbol: _Symbol) -> bool:
    """Whether a call of this name could reach one thing in Python, and another here."""
    if symbol.imports:
        return bool(symbol.functions or symbol.assignments)
    if len(symbol.functions) + len(symbol.assignments) < 2 or not symbol.functions:
        return False
    if symbol.functions[0].parent is None:
        return bool(symbol.assignments) or not all(f.is_top_level_def for f in symbol.functions)
    return any(use.user is not f.parent for f in symbol.functions for use in f.uses)


def _defined_too_late(function: DefinedFunction) -> str:
    return (
        f"this needs `{function.name}`, which is not defined until line {function.node.lineno}; "
        "move the definition up"
    )


def _why_the_search_skips(function: DefinedFunction, meant: str) -> str:
    start = f"nothing calls `{function.name}`"
    if function.is_top_level_def:
        return f"{start}; did you mean `{meant}`? If not, remove it"
    return f"{start}; for the search to call it, write `{header_of(meant)}` without indentation"
