"""Laying Java out in lines of ordinary length."""

import re
import textwrap

WIDTH, INDENT = 100, " " * 4
_CONTINUED = 2 * INDENT
# Where a line may break, from the loosest binding to the tightest.
_BREAKS = (
    r"(?<=,) ",
    r" (?=[?:] )",
    r" (?=\|\| )",
    r" (?=&& )",
    r" (?=[<>=!]=? )",
    r" (?=[-+] )",
    r" (?=[*/%] )",
)
_TOKEN = re.compile(r'"(?:\\.|[^"\\])*"|[()]|(?<==) |' + "|".join(f"({one})" for one in _BREAKS))


def comment(text: str, indent: str = "") -> list[str]:
    """Java reads a backslash and `u` as an escape even here."""
    safe = re.sub(r"\\+u", lambda found: found[0].replace("u", " u"), text)
    width = max(WIDTH - len(indent) - len("// "), 40)
    parts = (
        textwrap.wrap(line, width, break_long_words=False) or [""]
        for line in safe.splitlines() or [""]
    )
    return [f"{indent}// {line}".rstrip() for part in parts for line in part]


def wrapped(code: str, indent: str) -> list[str]:
    """Each break is made where the fewest brackets are open, as late as fits."""
    breaks, depth = [], 0
    for token in _TOKEN.finditer(code):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if token.lastindex and not code.startswith(" = ", token.start()):
            breaks.append((token.start(), depth, token.lastindex))
        elif token[0] in "( " and not code.startswith(")", token.end()):
            breaks.append((token.end(), depth, len(_BREAKS) + 1 + (token[0] == " ") * len(code)))
    lines, start, own = [], 0, indent
    while len(own) + len(code) - start > WIDTH:
        later = [one for one in breaks if one[0] > start + len(_CONTINUED)]
        room = WIDTH - len(own)
        fitting = [one for one in later if room / 3 < one[0] - start <= room] or later[:1]
        if not fitting:
            break
        end = min(fitting, key=lambda one: (one[2] > len(code), *one[1:], -one[0]))[0]
        lines.append(own + code[start:end].strip())
        start, own = end, indent + _CONTINUED
    return [*lines, own + code[start:].strip()]


def fitted(line: str) -> list[str]:
    """A line of a template, which names of any length have gone into."""
    code = line.lstrip()
    is_fine = len(line) <= WIDTH or "//" in code or code.startswith(("*", "/*"))
    return [line] if is_fine else wrapped(code, line[: len(line) - len(code)])
