"""A file's own fields: the attributes that its `backup` assigns to children, as in `child.wins`."""

import ast
from collections.abc import Iterable, Iterator, Mapping

from sushisweep.heuristics.language.mistakes import Mistakes
from sushisweep.heuristics.language.references import DefinedFunction, is_skipped_on_import
from sushisweep.heuristics.language.signatures import header_of
from sushisweep.heuristics.language.types import FIELDS
from sushisweep.io import limits


def find_own_fields(
    functions: Iterable[DefinedFunction],
    search_functions: Mapping[str, DefinedFunction],
    mistakes: Mistakes,
) -> tuple[str, ...]:
    """In the order of their first assignments. Type inference checks what they are assigned to."""
    targets: list[ast.Attribute] = []
    for function in functions:
        for target in _assigned_attributes(function.node):
            callers = function.with_callers()
            reached_from = [name for name, own in search_functions.items() if own in callers]
            if reached_from != ["backup"]:
                mistakes.add(target.lineno, _outside_backup(target, reached_from))
            targets.append(target)

    names: list[str] = []
    for target in sorted(targets, key=lambda target: (target.lineno, target.col_offset)):
        if target.attr in names or target.attr in FIELDS["child"]:
            continue
        most = limits.HEURISTIC_FIELDS
        if len(names) >= most:
            mistakes.add(
                target.lineno,
                f"`{target.attr}` passes the limit of {most} fields of your own; the file already "
                f"has {', '.join(names[:most])}",
            )
        names.append(target.attr)
    return tuple(names)


def _assigned_attributes(function: ast.AST) -> Iterator[ast.Attribute]:
    """In its own body, and not in a function that is nested in it."""
    pending = list(ast.iter_child_nodes(function))
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node
        elif not isinstance(node, ast.FunctionDef) and not is_skipped_on_import(node):
            pending += ast.iter_child_nodes(node)


def _outside_backup(target: ast.Attribute, reached_from: list[str]) -> str:
    others = [name for name in reached_from if name != "backup"]
    cause = f"this line runs in `{others[0]}`" if others else "no `backup` calls this function"
    return (
        f"only `backup` can assign to a field such as `.{target.attr}`, but {cause}; use a "
        f"variable, or move it into `{header_of('backup')}`"
    )
