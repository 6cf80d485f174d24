"""Whether evaluating an expression can have a side effect, anywhere in a file.

Lowering moves parts of an expression into earlier statements. Without side effects that is always
safe. With them, it must keep Python's order, at the price of more temporaries. The test here is
conservative: it may find an effect where there is none.
"""

import ast

from sushisweep.heuristics.language.lowering.builder import assigned_names
from sushisweep.heuristics.language.lowering.library import MUTATING_METHODS, MUTATING_WITH_RESULT
from sushisweep.heuristics.language.signatures import argument_names


def has_side_effects(tree: ast.Module) -> bool:
    """Whether the file draws random numbers, or an expression may change a container or a field."""
    mentioned = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for node in ast.walk(tree):
        match node:
            case ast.alias(name="random") | ast.ImportFrom(module="random"):
                return True
            case ast.alias(name="defaultdict") | ast.Attribute(attr="defaultdict"):
                return True  # reading a missing key adds it
            case ast.Attribute(attr=method) if method in MUTATING_WITH_RESULT:
                return True
            case ast.Lambda() if _may_change_shared_container(node):
                return True
            case ast.FunctionDef() if node.name in mentioned and _may_change_shared_container(node):
                return True
    return False


def _may_change_shared_container(function: ast.FunctionDef | ast.Lambda) -> bool:
    changed: list[ast.expr] = []
    for node in ast.walk(function):
        match node:
            case ast.AugAssign(ast.Name() as target, ast.Add()):  # it extends a list in place
                changed.append(target)
            case ast.Subscript(container, _, ast.Store() | ast.Del()):
                changed.append(container)
            case ast.Attribute(container, method) if method in MUTATING_METHODS:
                changed.append(container)
            case ast.Attribute(ctx=ast.Store()):
                return True
    unshared = _unshared_variables(function)
    return any(not isinstance(node, ast.Name) or node.id not in unshared for node in changed)


def _unshared_variables(function: ast.FunctionDef | ast.Lambda) -> set[str]:
    """The local variables that only ever hold values which the function itself has made."""
    harmless_targets: set[ast.expr] = set()
    for node in ast.walk(function):
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                pairs = zip(targets, values, strict=False)
                harmless_targets.update(target for target, value in pairs if _is_unshared(value))
            case ast.Assign(targets, value) if _is_unshared(value):
                harmless_targets.update(targets)
            case ast.AugAssign(target):
                harmless_targets.add(target)
    shared = set(argument_names(function.args))
    for node in ast.walk(function):
        match node:
            case ast.Name(name, ast.Store()) if node not in harmless_targets:
                shared.add(name)
    return set(assigned_names(ast.iter_child_nodes(function))) - shared


def _is_unshared(value: ast.expr) -> bool:
    """Whether it cannot be a changeable container that something else refers to."""
    match value:
        case ast.IfExp():
            return _is_unshared(value.body) and _is_unshared(value.orelse)
        case ast.Call(func=ast.Name("list" | "sorted" | "sum" | "len")):
            return True
    return not isinstance(value, ast.Name | ast.Subscript | ast.Call | ast.BoolOp)
