"""Reading a heuristic file, and refusing whatever is outside the language before it is needed.

The result is the checked tree from which both the engine's program and the Java class are made.
"""

import ast
import difflib
import graphlib
import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from sushisweep import types
from sushisweep.errors import InputError
from sushisweep.io import limits

BUILT_INS = {
    "abs", "all", "any", "bool", "enumerate", "float", "getattr", "int", "len", "list", "max",
    "min", "range", "round", "sorted", "sum", "tuple", "zip",
}  # fmt: skip
MATH_FUNCTIONS = {"ceil", "exp", "floor", "log", "sqrt", "tanh"}
MATH_NUMBERS = {"e": math.e, "inf": math.inf, "pi": math.pi}
DICT_METHODS = {"get", "items", "keys", "values"}
FIELDS = {
    kind.__name__.lower(): tuple(kind.__annotations__)
    for kind in (types.Game, types.Seat, types.Table, types.Hand)
}

_FOR_EDITORS = ("__future__", "typing", "collections.abc", "sushisweep.types")
_ALLOWED = (
    ast.Return, ast.Assign, ast.AugAssign, ast.AnnAssign, ast.For, ast.If, ast.Pass, ast.Break,
    ast.Continue, ast.Expr, ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.IfExp, ast.Dict, ast.ListComp,
    ast.GeneratorExp, ast.DictComp, ast.Compare, ast.Call, ast.Constant, ast.Attribute,
    ast.Subscript, ast.Name, ast.List, ast.Tuple, ast.Set, ast.Lambda, ast.comprehension,
    ast.keyword, ast.arguments, ast.arg, ast.expr_context, ast.boolop, ast.cmpop, ast.Add, ast.Sub,
    ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.USub, ast.UAdd, ast.Not,
)  # fmt: skip
_INSTEAD: dict[type[ast.AST], str] = {
    ast.While: "`while`; write `for _ in range(10):`, with a `break`",
    ast.FunctionDef: "a function inside a function; move it to the top level",
    ast.ClassDef: "a class; write plain functions",
    ast.Try: "`try`; test for the case with `if`",
    ast.Raise: "`raise`; return a value",
    ast.Assert: "`assert`; remove it",
    ast.Global: "`global`; pass the value as an argument",
    ast.Match: "`match`; write `if` and `elif`",
    ast.Import: "an import here; only `import math` works, at the top",
    ast.ImportFrom: "an import here; only `import math` works, at the top",
    ast.Slice: "a slice; write a comprehension over `range(...)`",
    ast.Starred: "`*`; pass the list itself, or name each item",
    ast.NamedExpr: "`:=`; assign on a line of its own",
    ast.JoinedStr: "an f-string; write the name in full, or look it up in a table",
    ast.SetComp: "a set comprehension; write a list comprehension",
    ast.BitAnd: "`&`; write `and`",
    ast.BitOr: "`|`; write `or`",
    ast.BitXor: "`^`; write `**` for a power",
    ast.Invert: "`~`; write `not`",
}
_NOT_BUILT_IN = {
    "print": "check values with `sushisweep evaluate`",
    "pow": "write `**`",
    "startswith": 'write `card in ("maki1", "maki2", "maki3")`',
}


def mistake(node: ast.AST, text: str) -> InputError:
    return InputError(f"line {getattr(node, 'lineno', 1)}: {text}")


def unknown(node: ast.AST, what: str, name: str, known: Iterable[str]) -> InputError:
    return mistake(node, not_among(what, name, known))


def not_among(what: str, name: str, known: Iterable[str]) -> str:
    known = sorted(known)
    nearest = difflib.get_close_matches(name, known, n=1)
    fix = f"did you mean `{nearest[0]}`?" if nearest else f"use one of: {', '.join(known)}"
    return f"{what} `{name}`; {_NOT_BUILT_IN.get(name, fix)}"


@dataclass
class Module:
    functions: dict[str, ast.FunctionDef] = field(default_factory=dict)
    constants: list[ast.Assign | ast.AnnAssign] = field(default_factory=list)
    imported: dict[str, str] = field(default_factory=dict)  # "math", or one of its members
    docstring: str = ""


def read_module(source: str) -> Module:
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise InputError(f"line {error.lineno or 1}: not valid Python ({error.msg})") from None
    except (RecursionError, MemoryError, ValueError):
        raise InputError("line 1: an expression is nested too deeply; split it up") from None
    module = Module(docstring=ast.get_docstring(tree) or "")
    for statement in tree.body:
        _take(module, statement)
    if "evaluate" not in module.functions:
        raise InputError("line 1: there is no `evaluate`; write `def evaluate(game, me):`")
    top = {*module.functions, *module.imported, *assigned_names(module.constants), *BUILT_INS}
    for constant in module.constants:
        _check([constant], top, module)
    for function in module.functions.values():
        given = function.args
        if function.decorator_list or given.vararg or given.kwarg:
            raise mistake(
                function, "decorators, *args and **kwargs do not work; name each argument"
            )
        defaults = [default for default in (*given.defaults, *given.kw_defaults) if default]
        _check(defaults, top, module)
        _check(function.body, top | {one.arg for one in arguments_of(function)}, module)
    _refuse_recursion(module)
    return module


def arguments_of(function: ast.FunctionDef) -> list[ast.arg]:
    return [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]


def defaults_of(function: ast.FunctionDef) -> dict[str, ast.expr]:
    given = function.args
    positional = reversed([*given.posonlyargs, *given.args])
    pairs = [*zip(positional, reversed(given.defaults), strict=False)][::-1]
    named = zip(given.kwonlyargs, given.kw_defaults, strict=True)
    return {argument.arg: default for argument, default in [*pairs, *named] if default}


def assigned_names(nodes: Iterable[ast.AST]) -> set[str]:
    return {
        node.arg if isinstance(node, ast.arg) else node.id
        for node, _ in _walk(nodes)
        if isinstance(node, ast.arg)
        or (isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store))
    }


def _take(module: Module, statement: ast.stmt) -> None:
    match statement:
        case ast.FunctionDef():
            module.functions[statement.name] = statement
        case ast.Assign() | ast.AnnAssign():
            module.constants.append(statement)
        case ast.Import(names=names) if all(one.name == "math" for one in names):
            module.imported |= {one.asname or "math": "math" for one in names}
        case ast.ImportFrom(module="math", names=names):
            for one in names:
                if one.name not in (known := {*MATH_FUNCTIONS, *MATH_NUMBERS}):
                    raise unknown(statement, "math has no", one.name, known)
                module.imported[one.asname or one.name] = one.name
        case ast.ImportFrom(module=name) if name in _FOR_EDITORS:
            pass
        case ast.Import() | ast.ImportFrom():
            raise mistake(
                statement, "only `math` can be imported, and `sushisweep.types` for editors"
            )
        case ast.If(test=ast.Compare(left=ast.Name(id="__name__")) | ast.Name(id="TYPE_CHECKING")):
            pass  # it would not run on import either
        case ast.Expr(value=ast.Constant()) | ast.Pass():
            pass
        case _:
            raise mistake(
                statement,
                "the top level takes constants, functions and `import math`; move this "
                "into a function",
            )


def _walk(nodes: Iterable[ast.AST]) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each node, with the nearest one that has a line. Annotations are not read."""
    waiting = [(node, node, 0) for node in reversed(list(nodes))]
    while waiting:
        node, place, depth = waiting.pop()
        place = node if hasattr(node, "lineno") else place
        if depth > limits.HEURISTIC_DEPTH:
            raise mistake(place, "this is nested too deeply; split it up with variables")
        yield node, place
        inner = [
            one
            for one in ast.iter_child_nodes(node)
            if one is not getattr(node, "annotation", None)
        ]
        waiting += [(one, place, depth + 1) for one in reversed(inner)]


def _check(nodes: Iterable[ast.AST], outer: set[str], module: Module) -> None:
    nodes = list(nodes)
    names = outer | assigned_names(nodes)
    for node, place in _walk(nodes):
        if not isinstance(node, _ALLOWED):
            what = _INSTEAD.get(
                type(node), f"`{type(node).__name__}`; use arithmetic, `if` and `for`"
            )
            raise mistake(place, f"the language lacks {what}")
        match node:
            case ast.Name(id=name) if name not in names:
                hint = "; add `import math` at the top" if name == "math" else ""
                raise (
                    mistake(node, f"unknown name `math`{hint}")
                    if hint
                    else unknown(node, "unknown name", name, names)
                )
            case ast.Attribute(ctx=ast.Store()) | ast.Subscript(ctx=ast.Store()):
                raise mistake(
                    node,
                    "only a variable can be assigned; add to one, or use a comprehension",
                )
            case ast.Attribute(value=ast.Name(id=owner), attr=name) if (
                module.imported.get(owner) == "math"
            ):
                if name not in (known := {*MATH_FUNCTIONS, *MATH_NUMBERS}):
                    raise unknown(node, "math has no", name, known)
            case ast.Attribute(attr="append" | "extend" | "sort" | "pop"):
                raise mistake(
                    node, "lists cannot change; write a comprehension, or keep a sum with `+=`"
                )
            case ast.Attribute(attr=name) if name not in (
                known := DICT_METHODS.union(*FIELDS.values())
            ):
                raise unknown(node, "unknown attribute", name, known)
            case ast.Constant(value=value) if not isinstance(value, int | float | str):
                raise mistake(
                    node, f"`{value!r}` is not a number or a card's name; use 0 or math.inf"
                )
            case ast.For(orelse=[_, *_]):
                raise mistake(
                    node, "the language lacks `else` after `for`; set a variable before the loop"
                )
            case ast.Dict(keys=keys) if None in keys:
                raise mistake(node, "the language lacks `**` in a dictionary; list each entry")


def _refuse_recursion(module: Module) -> None:
    calls = {
        name: {node.id for node, _ in _walk(function.body) if isinstance(node, ast.Name)}
        - assigned_names([*arguments_of(function), *function.body])
        for name, function in module.functions.items()
    }
    try:
        graphlib.TopologicalSorter(calls).prepare()
    except graphlib.CycleError as error:
        circle = error.args[1]
        text = f"recursion does not work ({' calls '.join(circle[::-1])}); write a `for` loop"
        raise mistake(module.functions[circle[0]], text) from None
