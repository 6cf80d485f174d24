"""Laying Java out in lines of ordinary length."""

import re
import textwrap
from typing import NamedTuple

WIDTH = 100
INDENT = " " * 4
_CONTINUATION = 2 * INDENT
# The spaces at which a line may break, from the loosest operator to the tightest.
_OPERATOR_SPACES = (
    r"(?<=[,;]) ",
    r"(?<=->) ",
    r" (?=implements )",
    r" (?=[?:] )",
    r" (?=\|\| )",
    r" (?=&& )",
    r" (?=(?:[<>]=?|[=!]=) )",
    r" (?=[-+] )",
    r" (?=[*/%] )",
)
_STRING = r'"(?:\\.|[^"\\])*"'
_AFTER_ASSIGNMENT = r"(?<==) "
_BETWEEN_CALLS = r"(?<=\))\.(?=\w+\()"
_TOKEN = re.compile(
    "|".join(
        [_STRING, "[()]", _AFTER_ASSIGNMENT]
        + [f"({place})" for place in (*_OPERATOR_SPACES, _BETWEEN_CALLS)]
    )
)
_CHANGE = re.compile(
    r"^(?P<indent> +)// Change: .*(?:\n(?P=indent)// (?!Change:).*)*", re.MULTILINE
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
        for end in _with_siblings(min(fitting or breaks[:1], key=_badness), breaks, code):
            lines.append(line_indent + code[start:end].strip())
            start = end
            line_indent = indent + _CONTINUATION
    return [*lines, line_indent + code[start:].strip()]


def _with_siblings(chosen: _Break, breaks: list[_Break], code: str) -> list[int]:
    """A chain of calls gets a line for each call, and a `for` one for each of its three parts."""

    def kind(place: _Break) -> tuple[bool, bool, int]:
        return code[place.position] == ".", code[place.position - 1] == ";", place.open_brackets

    if not any(kind(chosen)[:2]):
        return [chosen.position]
    return [place.position for place in breaks if kind(place) == kind(chosen)]


def _badness(place: _Break) -> tuple[int, ...]:
    return place.is_last_resort, place.open_brackets, place.tightness, -place.position


def _possible_breaks(code: str) -> list[_Break]:
    breaks = []
    open_brackets = 0
    tightest = len(_OPERATOR_SPACES) + 2
    for token in _TOKEN.finditer(code):
        if token.lastindex:
            breaks.append(_Break(token.start(), False, open_brackets, token.lastindex))
        elif token[0] == " ":
            breaks.append(_Break(token.end(), True, open_brackets, tightest))
        elif token[0] == "(":
            open_brackets += 1
            if code[token.end() : token.end() + 1] not in (")", ""):
                breaks.append(_Break(token.end(), False, open_brackets, tightest))
        elif token[0] == ")":
            open_brackets -= 1
    return breaks


def laid_out(source: str) -> str:
    """A rendered template, whose parts leave spare blank lines, and whose names vary in length."""
    source = re.sub(r"\n{3,}", "\n\n", source)
    source = re.sub(r"(?<=\{\n)\n|\n(?=\n *\})", "", source)
    source = re.sub(r"^( *[^/ ].*\{)\n *\}$", r"\1}", source, flags=re.MULTILINE)
    source = _CHANGE.sub(_rewrapped, source)
    return "\n".join(part for line in source.split("\n") for part in _fitted(line))


def _rewrapped(found: re.Match[str]) -> str:
    return "\n".join(comment(" ".join(found[0].replace("//", "").split()), found["indent"]))


def _fitted(line: str) -> list[str]:
    code = line.lstrip()
    indent = line.removesuffix(code)
    if len(line) <= WIDTH or code.startswith(("*", "//")):
        return [line]
    if code.startswith("/**"):
        text = textwrap.wrap(code[3:-2].strip(), WIDTH - len(indent) - len(" * "))
        return [f"{indent}/**", *(f"{indent} * {part}" for part in text), f"{indent} */"]
    if found := re.fullmatch(r'([^"]*;) // (.*)', code):
        return [*comment(found[2], indent), *wrapped(found[1], indent)]
    return wrapped(code, indent)
