"""Lowers the message of an `assert` or a `raise`.

A message only explains a fault, so no file is refused for one. A value that cannot be lowered,
typed or worked out is shown as it is written, as in `{type(x)}`.
"""

import ast

from sushisweep.heuristics.language.ir import Expr, constant
from sushisweep.heuristics.language.lowering.builder import Builder
from sushisweep.heuristics.language.lowering.built_ins import format_specification
from sushisweep.heuristics.language.mistakes import Mistakes

_Piece = str | ast.FormattedValue


def of_assert(builder: Builder, node: ast.Assert) -> Expr:
    return _message(builder, _pieces(node.msg) if node.msg else ["the assertion failed"])


def of_raise(builder: Builder, node: ast.Raise) -> Expr:
    arguments = node.exc.args if isinstance(node.exc, ast.Call) else []
    return _message(builder, _separated(arguments) or ["an error was raised"])


def _message(builder: Builder, pieces: list[_Piece]) -> Expr:
    written = tuple(map(_as_written, pieces))
    if all(isinstance(piece, str) for piece in pieces):
        return constant("".join(written))
    return Expr("print", tuple(_formatted(builder, piece) for piece in pieces), written)


def _as_written(piece: _Piece) -> str:
    return piece if isinstance(piece, str) else f"{{{ast.unparse(piece.value)}}}"


def _formatted(builder: Builder, piece: _Piece) -> Expr:
    if isinstance(piece, str):
        return constant(piece)
    of_file, builder.mistakes = builder.mistakes, Mistakes()
    with builder.new_block() as statements:
        value = builder.value(piece.value)
    has_mistake, builder.mistakes = bool(builder.mistakes), of_file
    if has_mistake:
        return constant(_as_written(piece))
    builder.block += statements
    return Expr("format", (value,), format_specification(piece))


def _pieces(node: ast.expr) -> list[_Piece]:
    match node:
        case ast.Constant(str(text)):
            return [text]
        case ast.FormattedValue():
            return [node]
        case ast.JoinedStr(values):
            return [piece for value in values for piece in _pieces(value)]
        case ast.BinOp(left, ast.Add(), right) if _is_text(node):
            return _pieces(left) + _pieces(right)
        case ast.Call(ast.Name("str" | "repr"), [value]):
            return _pieces(value)
        case ast.BinOp(ast.Constant(str(text)), ast.Mod(), value):
            return [text, " with ", *_pieces(value)]
        case ast.Call(ast.Attribute(ast.Constant(str(text)), "format"), values, keywords):
            return [text, " with ", *_separated([*values, *(own.value for own in keywords)])]
    return [ast.FormattedValue(node, -1, None)]


def _separated(nodes: list[ast.expr]) -> list[_Piece]:
    return [piece for node in nodes for piece in (" ", *_pieces(node))][1:]


def _is_text(node: ast.expr) -> bool:
    """Whether it surely is one."""
    match node:
        case ast.BinOp(left, ast.Add(), right):
            return _is_text(left) or _is_text(right)
        case ast.Constant(str()) | ast.JoinedStr() | ast.Call(ast.Name("str" | "repr")):
            return True
    return False
