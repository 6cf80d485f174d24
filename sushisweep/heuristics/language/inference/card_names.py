"""Finds misspelt cards: texts that a card's name is compared with, but can never equal.

This is a data-flow analysis on the typed IR. It finds the *origins* that each text value may have:
a literal in the file, or a set of names, such as the keys of a hand. At each comparison and each
look-up, a literal on one side is *unmatched* if the other side holds a set of names without it.

An unmatched literal is a mistake unless it has another purpose: it matches somewhere else in the
file, or it is a sentinel, as in `best = "none"`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sushisweep.cards import CARD_NAMES, POINT_SOURCES
from sushisweep.errors import fold, likely_name, nearest_names
from sushisweep.heuristics.language.ir import Expr, Program, Statement, statements_in
from sushisweep.heuristics.language.mistakes import Mistakes, not_among
from sushisweep.heuristics.language.types import BY_NAME, FIELDS, TABLE_ALIASES, Kind, Type

_SENTINELS = ("", "none", "nothing", "any", "all")


class _Names(NamedTuple):
    """The origin of a text that may be any of these names."""

    names: tuple[str, ...]
    complaint: str  # about a text that is not among them


@dataclass(frozen=True)
class _Literal:
    """The origin of a text that is written in the file."""

    text: str
    source: object  # tells equal texts apart
    is_listed: bool = field(compare=False, default=False)  # in a list, or a dictionary's key
    is_keyword: bool = False  # then the text is only its default


_Origins = set[_Names | _Literal]
_CARDS = _Names(CARD_NAMES, "there is no card")
_COMPUTED = _Literal("", None, is_keyword=True)  # like a keyword, it may be any text
_KEYS: dict[Kind, _Names] = {
    "hand": _CARDS,
    "cardvalues": _CARDS,
    "table": _Names(tuple(FIELDS["table"]), "a table has no"),
    "points": _Names(POINT_SOURCES, "there are no points for"),
    "counts": _Names((*CARD_NAMES, *FIELDS["table"]), "a hand or table has no"),
}
_LOOKED_UP = _KEYS | {"table": _Names((*FIELDS["table"], *TABLE_ALIASES), "a table has no")}


def check_card_names(
    program: Program,
    flows: Iterable[tuple[Type, Type]],
    keyword_defaults: Mapping[str, object],
    mistakes: Mistakes,
) -> None:
    """`flows` has a source and a target for each way in which a text is passed on."""
    calls = [Statement("do", 0, call) for call in program.entries.values()]
    expressions = list(_with_lines(program.constants + calls, 1))
    origins = _propagate(_seeds([expr for expr, _ in expressions], keyword_defaults), flows)
    matched_by_text: set[_Literal] = set()
    matched_by_names: set[_Literal] = set()
    suspects = []
    for expr, line in expressions:
        if (sides := _compared_origins(expr, origins)) is None:
            continue
        for own, other in (sides, sides[::-1]):
            name_sets = sorted(origin for origin in other if isinstance(origin, _Names))
            literals = [origin for origin in other if isinstance(origin, _Literal)]
            for literal in (origin for origin in own if isinstance(origin, _Literal)):
                if any(_can_match(literal, candidate) for candidate in literals):
                    matched_by_text.add(literal)
                elif any(literal.text in names.names for names in name_sets):
                    matched_by_names.add(literal)
                elif name_sets and literal not in other and not _is_sentinel(literal, own):
                    suspects.append((line, literal, name_sets[0], own))
                elif _misspells_one_of(literal, literals):
                    suspects.append((line, literal, _CARDS, own))
    for line, literal, names, own in sorted(suspects, key=lambda suspect: suspect[1].text):
        if literal in matched_by_text:
            continue
        if literal not in matched_by_names or _stands_in_for_a_name(literal, names, own):
            mistakes.add(line, not_among(names.complaint, literal.text, names.names))


def _with_lines(statements: list[Statement], caller_line: int) -> Iterator[tuple[Expr, int]]:
    """Every expression that can run. One in the prelude has its caller's line."""
    for statement in statements_in(statements):
        pending = [(statement.value, statement.line or caller_line)]
        while pending:
            expr, line = pending.pop()
            line = expr.line or line
            yield expr, line
            pending += [(operand, line) for operand in expr.args]
            if expr.op == "call":
                yield from _with_lines(expr.detail.body, line)


def _seeds(expressions: list[Expr], keyword_defaults: Mapping[str, object]) -> dict[Type, _Origins]:
    origins: dict[Type, _Origins] = defaultdict(set)
    listed: set[Expr] = set()
    for expr in expressions:  # a container comes before its items
        if expr.op == "dict":
            listed.update(expr.args[::2])
        elif expr.op == "list":
            # A lone pair such as `("pass", -1)` is a record, and may hold a sentinel.
            if expr in listed or len({item.type.kind for item in expr.args}) == 1:
                listed.update(expr.args)
        elif expr.op == "keys" and expr.args[0].type.kind in BY_NAME:
            origins[expr.type.item.root].add(_KEYS[expr.args[0].type.kind])
        elif expr.op == "field" and expr.detail == "cards" and expr.type.is_container:
            origins[expr.type.item.root].add(_CARDS)
        elif expr.op == "text":
            result = expr.type.item if expr.type.is_container else expr.type
            origins[result.root].add(_COMPUTED)
        elif expr.type.kind != "str":
            continue
        elif expr.op in ("argument", "field"):
            origins[expr.type.root].add(_CARDS)
        elif expr.op == "constant":
            origins[expr.type.root].add(_Literal(expr.detail, expr.site, expr in listed))
        elif expr.op == "keyword":
            default = str(keyword_defaults.get(expr.detail, ""))
            origins[expr.type.root].add(_Literal(default, expr.detail, is_keyword=True))
    return origins


def _propagate(
    origins: dict[Type, _Origins], flows: Iterable[tuple[Type, Type]]
) -> dict[Type, _Origins]:
    """The usual worklist algorithm."""
    targets = defaultdict(list)
    for source, target in flows:
        targets[source.root].append(target.root)
    worklist = list(origins)
    while worklist:
        source = worklist.pop()
        for target in targets[source]:
            if not origins[source] <= origins[target]:
                origins[target] |= origins[source]
                worklist.append(target)
    return origins


def _compared_origins(
    expr: Expr, origins: dict[Type, _Origins]
) -> tuple[_Origins, _Origins] | None:
    """The two sides, if this expression compares texts or looks one up."""
    if expr.op not in ("==", "!=", "index", "get", "has", "after"):
        return None
    left, right = expr.args[0].type, expr.args[1].type
    if right.kind != "str":
        return None
    if expr.op == "after":
        return {_CARDS}, origins[right.root]
    if left.kind in BY_NAME:
        return {_LOOKED_UP[left.kind]}, origins[right.root]
    return origins[(left.key if left.kind == "dict" else left).root], origins[right.root]


def _can_match(literal: _Literal, other: _Literal) -> bool:
    """That a literal equals itself, as in `WORTH[key] for key in WORTH`, proves nothing."""
    return other != literal and (other.text == literal.text or other.is_keyword)


def _misspells_one_of(literal: _Literal, others: list[_Literal]) -> bool:
    """As "sqiud" does when it is passed to a function that compares it with "squid"."""
    if literal.is_keyword or literal.text in (*_KEYS["counts"].names, *POINT_SOURCES):
        return False
    cards = {other.text for other in others} & {*CARD_NAMES}
    return bool(cards) and likely_name(literal.text, CARD_NAMES) in cards


def _is_sentinel(literal: _Literal, alternatives: _Origins) -> bool:
    """Whether it stands for "no card", in a place that otherwise holds a card's name."""
    if fold(literal.text) in _SENTINELS:
        return True
    all_names = _KEYS["counts"].names
    if nearest_names(literal.text, all_names) or any(n in fold(literal.text) for n in all_names):
        return False
    if any(isinstance(origin, _Names) for origin in alternatives):
        return True
    return len(alternatives) > 1 and not literal.is_listed


def _stands_in_for_a_name(literal: _Literal, names: _Names, alternatives: _Origins) -> bool:
    """As the key "dumpling" does in a dictionary that is read with a table's key "dumplings"."""
    meant = likely_name(literal.text, names.names)
    texts = {origin.text for origin in alternatives if isinstance(origin, _Literal)}
    return meant is not None and meant not in texts
