"""Laying Java out in lines of ordinary length."""

import re
import textwrap
from typing import NamedTuple

WIDTH = 100
INDENT = " " * 4
_CONTINUATION = 2 * INDENT
# The spaces at which a line may break, from the loosest operator to the tightest.
_OPERATOR_SPACES = (
    r"(?<=,) ",
    r" (?=[?:] )",
    r" (?=\|\| )",
    r" (?=&& )",
    r" (?=(?:[<>]=?|[=!]=) )",
    r" (?=[-+] )",
    r" (?=[*/%] )",
)
_STRING = r'"(?:\\.|[^"\\])*"'
_AFTER_ASSIGNMENT = r"(?<==) "
_TOKEN = re.compile(
    "|".join([_STRING, "[()]", _AFTER_ASSIGNMENT, *(f"({space})" for space in _OPERATOR_SPACES)])
)


class _Break(NamedTuple):
    position: int
    is_last_resort: bool
    open_brackets: int
    tightness: int


def comment(text: str, indent: str = "") -> list[str]:
    text = re.sub(r"\\u", r"\\ u", text)  # Java reads that as an escape even in a comment
    text = re.sub(r"[\x00-\x08\x0e-\x1b]", " ", text)
    width = max(WIDTH - len(indent) - len("// "), 40)
    lines = []
    for paragraph in text.splitlines() or [""]:
        lines += textwrap.wrap(paragraph, width, break_long_words=False) or [""]
    return [f"{indent}// {line}".rstrip() for line in lines]


def wrapped(code: str, indent: str) -> list[str]:
    """Each break is made where the fewest brackets are open, and as late as fits."""
    breaks = _possible_breaks(code) if len(indent) + len(code) > WIDTH else []
    lines = []
    start = 0
    line_indent = indent
    while len(line_indent) + len(code) - start > WIDTH:
        breaks = [place for place in breaks if place.position > start + len(_CONTINUATION)]
        if not breaks:
            break
        room = WIDTH - len(line_indent)
        fitting = [place for place in breaks if room / 3 < place.position - start <= room]
        end = min(fitting or breaks[:1], key=_badness).position
        lines.append(line_indent + code[start:end].strip())
        start = end
        line_indent = indent + _CONTINUATION
    return [*lines, line_indent + code[start:].strip()]


def _badness(place: _Break) -> tuple[int, ...]:
    return place.is_last_resort, place.open_brackets, place.tightness, -place.position


def _possible_breaks(code: str) -> list[_Break]:
    breaks = []
    open_brackets = 0
    tightest = len(_OPERATOR_SPACES) + 1
    for token in _TOKEN.finditer(code):
        if token.lastindex:
            breaks.append(_Break(token.start(), False, open_brackets, token.lastindex))
        elif token[0] == " ":
            breaks.append(_Break(token.end(), True, open_brackets, tightest))
        elif token[0] == "(":
            open_brackets += 1
            if not code.startswith(")", token.end()):
                breaks.append(_Break(token.end(), False, open_brackets, tightest))
        elif token[0] == ")":
            open_brackets -= 1
    return breaks


def fitted(line: str) -> list[str]:
    """Wraps a line of a template, which a long name may have made too long."""
    code = line.lstrip()
    is_comment = "//" in code or code.startswith(("*", "/*"))
    if len(line) <= WIDTH or is_comment:
        return [line]
    return wrapped(code, line.removesuffix(code))
