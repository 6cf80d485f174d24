"""What each numeric keyword does in its file, from which `init` chooses a range for it."""

import ast
from collections.abc import Iterator
from enum import Enum, auto

from sushisweep.heuristics.file import HeuristicFile

_RATING_FUNCTIONS = ("evaluate", "card_value", "second_card_bar")
_CURVES = ("atan", "erf", "exp", "tanh")  # a factor of their argument sets their steepness


class Role(Enum):
    WHOLE = auto()  # an index, or the length of a loop
    DISCOUNT = auto()  # `discount ** steps`
    GROWTH = auto()  # `factor ** steps`, with a factor above 1
    FRACTION = auto()  # `1 - share`, `a + share * (b - a)`, or `random() < share`
    EXPONENT = auto()  # `visits ** growth`
    SCALE = auto()  # only its order of magnitude matters, and 0 is of no use
    WEIGHT = auto()  # of one term of an evaluation, which 0 switches off


def roles_of(file: HeuristicFile) -> dict[str, Role]:
    routines = next(file.routines_by_player_count())
    inputs = {place[1] for routine in routines for place in routine.inputs if len(place) > 1}
    critical = {place[1] for routine in routines for place in routine.critical}
    whole = {place[1] for routine in routines for place in routine.whole}
    rating_functions = [name for name in _RATING_FUNCTIONS if name in file.functions]
    in_ratings = {keyword for name in rating_functions for keyword in file.keywords_read_by(name)}
    uses = set(_uses(file))

    def role_of(name: str) -> Role:
        keyword = file.keywords[name]
        # One that sets a loop's length is compiled in, and so is no input.
        if keyword.is_written_as_int and (name in whole or name not in inputs):
            return Role.WHOLE
        for role in (Role.DISCOUNT, Role.FRACTION, Role.EXPONENT):
            if (keyword.argument, role) in uses and 0 <= float(keyword.default) <= 1:
                return role
        if (keyword.argument, Role.GROWTH) in uses and float(keyword.default) > 1:
            return Role.GROWTH
        if name in critical or name not in in_ratings or (keyword.argument, Role.SCALE) in uses:
            return Role.SCALE
        return Role.WEIGHT

    defaults = {name: keyword.default for name, keyword in file.keywords.items()}
    return {name: role_of(name) for name in defaults if not isinstance(defaults[name], bool | str)}


def _uses(file: HeuristicFile) -> Iterator[tuple[str, Role]]:
    """Names, each with a role that the syntax around it suggests."""
    for node in ast.walk(file.tree):
        match node:
            case ast.BinOp(ast.Constant(1), ast.Sub(), share):
                yield _name_of(share), Role.FRACTION
            case ast.BinOp(start, ast.Add(), ast.BinOp(share, ast.Mult(), ast.BinOp() as gap)):
                if isinstance(gap.op, ast.Sub) and ast.dump(gap.right) == ast.dump(start):
                    yield _name_of(share), Role.FRACTION
            case ast.Compare(left, _, [right]) if "random" in (_callee(left), _callee(right)):
                yield from ((_name_of(side), Role.FRACTION) for side in (left, right))
            case ast.BinOp(base, ast.Pow(), exponent):
                yield from _uses_in_power(base, exponent)
            case ast.Call(args=[base, exponent]) if _callee(node) == "pow":
                yield from _uses_in_power(base, exponent)
            case ast.Call(args=[argument]) if _callee(node) in _CURVES:
                yield from ((name, Role.SCALE) for name in _factors(argument))
    if "evaluate" in file.functions:
        for node in ast.walk(file.functions["evaluate"].node):
            if isinstance(node, ast.Return) and isinstance(node.value, ast.BinOp):
                yield from ((name, Role.SCALE) for name in _factors(node.value))


def _uses_in_power(base: ast.expr, exponent: ast.expr) -> Iterator[tuple[str, Role]]:
    yield _name_of(exponent), Role.EXPONENT
    if not isinstance(exponent, ast.Constant):
        yield from ((_name_of(base), role) for role in (Role.DISCOUNT, Role.GROWTH))


def _name_of(node: ast.expr) -> str:
    """Of a variable, or of the tuple that an item comes from. Otherwise ""."""
    match node:
        case ast.Name(name) | ast.Subscript(ast.Name(name)):
            return name
    return ""


def _callee(node: ast.expr) -> str:
    match node:
        case ast.Call(ast.Name(name) | ast.Attribute(attr=name)):
            return name
    return ""


def _factors(node: ast.expr) -> list[str]:
    match node:
        case ast.BinOp(left, ast.Mult() | ast.Div(), right):
            return _factors(left) + _factors(right)
        case ast.UnaryOp(ast.USub(), operand):
            return _factors(operand)
    return [_name_of(node)]
