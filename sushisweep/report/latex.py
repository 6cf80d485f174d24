# ruff: noqa: RUF001
"""A table as LaTeX floats that need no package, and fit the page."""

import math
import re
import unicodedata
from collections.abc import Sequence

from pylatexenc.latexencode import unicode_to_latex

from sushisweep.report.cells import shortened
from sushisweep.report.markup import Table

_ASCII = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # after \\ these would be options, or a ligature
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
# The signs that plain pdflatex can set: most of Latin, Greek, punctuation and mathematics.
SETTABLE = re.compile(
    "(?![«»¸ÐÞðþĄąĐđĘęĮįŉŊŋŲų])[\xa0-ž]|[Β-ΡΣ-Ωα-ω]|[–—‘’“”†‡•…′‰€™←↑→↓↔⇐⇒⇔∀∂∃∆∇∈∉∏∑−∓∗√∝∞∧∨∩∪∼≈≠≡≤≥≪≫⊂⊃⊆⊇]"
)
# In small type a character is about half an em wide; a column's margins take one em.
_COLUMN, _PAGE = 26.0, 39.0  # ems in one of two columns, and on a one-column page
_PAGE_LINES = 38
_CELL_LINES = 16  # a longer name is cut in the middle


def latex_text(table: Table, caption: str, label: str) -> str:
    """Text wraps where the table would be too wide, and a long table takes several floats."""
    columns = [[heading, *cells] for heading, cells in table.columns.items()]
    ems = [max(map(_ems, cells)) for cells in columns]
    is_wide = sum(ems) + len(ems) > _COLUMN
    if wraps := sum(ems) + len(ems) > _PAGE:
        ems = _squeezed(ems, _PAGE - len(ems))
    sides = ["r" if is_number else "l" for is_number in table.numeric]

    def cell(text: str, width: float, side: str) -> str:
        if not wraps:
            return escaped(text)
        while _ems(text) > _CELL_LINES * width:
            text = shortened(text, len(text) - 4)
        ragged = r"\raggedleft" if side == "r" else r"\raggedright"
        share = (
            rf"\dimexpr{width / sum(ems):.4f}\dimexpr\linewidth-{8 * len(ems) + 1}pt\relax\relax"
        )
        return rf"\parbox[t]{{{share}}}{{{ragged}\strut {_breakable(text, width)}\strut}}"

    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(cell, cells, ems, sides)) + r" \\"

    def height(cells: Sequence[str]) -> int:
        return max(
            math.ceil(1.2 * _ems(c) / w) if _ems(c) > w else 1
            for c, w in zip(cells, ems, strict=True)
        )

    parts: list[list[str]] = [[]]
    room = left = _PAGE_LINES - len(caption) // 50
    for row in table.rows:
        if height(row) > left and parts[-1]:
            parts, left = [*parts, []], room
        parts[-1].append(line(row))
        left -= height(row)
    kind, lines = "table*" if is_wide else "table", []
    for number, rows in enumerate(parts, start=1):
        part = f" Part {number} of {len(parts)}." if len(parts) > 1 else ""
        lines += [
            rf"\begin{{{kind}}}[tp]", r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
            rf"\caption{{{_breakable(caption + part, _COLUMN / 2)}}}",
            rf"\label{{{label}{f'-{number}' if number > 1 else ''}}}",
            rf"\begin{{tabular}}{{{''.join(sides)}}}", r"\hline", line(list(table.columns)),
            r"\hline", *rows, r"\hline", r"\end{tabular}", rf"\end{{{kind}}}", "",
        ]  # fmt: skip
    return "\n".join(lines)


def escaped(text: str) -> str:
    text = "".join(map(_sign, unicodedata.normalize("NFC", text)))
    return re.sub(r"(?<![^ (])-(?=\d)", "$-$", re.sub("-(?=-)", "-{}", text))


def _sign(sign: str) -> str:
    if sign.isascii():
        return _ASCII.get(sign, sign)
    if SETTABLE.match(sign):
        return f"{{{unicode_to_latex(sign)}}}"
    base = unicodedata.normalize("NFKD", sign)[0].replace("\u0391", "A")
    return _sign(base) if base != sign else f"{{[}}U+\\allowbreak{{}}{ord(sign):04X}{{]}}"


def _breakable(text: str, width: float) -> str:
    """A word that may be wider than its column can break anywhere."""
    return " ".join(
        r"\penalty5000{}".join(map(escaped, word)) if _ems(word) > 0.9 * width else escaped(word)
        for word in text.split(" ")
    )


def _ems(text: str) -> float:
    def width(sign: str) -> float:
        if not sign.isascii() and not SETTABLE.match(sign):
            return 5  # shown by its number
        if sign in "mwMW%@" or not sign.isascii():
            return 1
        return 0.8 if sign.isupper() or sign in "+-=<>&#" else 0.4 if sign in " .,()il" else 0.54

    return max(1, sum(map(width, text)))


def _squeezed(ems: list[float], room: float) -> list[float]:
    """Narrow columns keep their width, and the wide ones share what is left."""
    cap = max(ems)
    while sum(min(width, cap) for width in ems) > room:
        cap *= 0.97
    return [min(width, cap) for width in ems]
