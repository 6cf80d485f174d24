"""A syntax tree as text that is the same on every version of Python.

`ast.dump` will not do: each release adds fields or leaves out empty ones, and its recursion fails
on a tree that the parser accepts.
"""

import ast

_NOT_MEANINGFUL = ("ctx", "kind", "type_comment", "type_ignores")


def canonical_text(tree: ast.Module) -> str:
    """It leaves out positions, docstrings, and fields that are empty."""
    words: list[str] = []
    pending: list[ast.AST | str] = [tree]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            words.append(item)
            continue
        parts: list[ast.AST | str] = [f"{type(item).__name__}("]
        for name, value in sorted(ast.iter_fields(item)):
            values = value if isinstance(value, list) else [value]
            values = [value for value in values if not _is_padding(item, value)]
            if values and value is not None and name not in _NOT_MEANINGFUL:
                parts.append(f"{name}=")
                parts += [part if isinstance(part, ast.AST) else _literal(part) for part in values]
        pending += [")", *reversed(parts)]
    return " ".join(words)


def _is_padding(parent: ast.AST, child: object) -> bool:
    """A docstring, or the empty text that some versions of Python put into an f-string."""
    match child:
        case ast.Expr(value=ast.Constant(value=str())):
            return True
        case ast.Constant(value=""):
            return isinstance(parent, ast.JoinedStr)
    return False


def _literal(value: object) -> str:
    """`repr` refuses a very long int, and what it escapes depends on Unicode's version."""
    return hex(value) if type(value) is int else ascii(value)
