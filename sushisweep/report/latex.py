# ruff: noqa: RUF001
"""A table as LaTeX floats that need no package and fit the page, and a figure as a float."""

import math
import re
import unicodedata

from pandas import DataFrame
from pylatexenc.latexencode import unicode_to_latex
from tabulate import tabulate

from sushisweep.report.cells import shortened
from sushisweep.report.markup import Table

# The signs that plain pdflatex can set: most of Latin, Greek, punctuation and mathematics.
SETTABLE = re.compile(
    "(?![«»¸ÐÞðþĄąĐđĘęĮįŉŊŋŲų])[\xa0-ž]|[Β-ΡΣ-Ωα-ω]|[–—‘’“”†‡•…′‰€™←↑→↓↔⇐⇒⇔∀∂∃∆∇∈∉∏∑−∓∗√∝∞∧∨∩∪∼≈≠≡≤≥≪≫⊂⊃⊆⊇]"
)
# In characters of small type: one of two columns, a one-column page, and the gap between cells.
_COLUMN, _PAGE, _GAP = 52, 74, 2
_WIDE_LETTERS = 0.75  # of a column's characters, when they are all as wide as `m` and `n`
_LONGEST_CELL = 90
_PAGE_LINES = 36


def latex_text(table: Table, caption: str, label: str) -> str:
    """Cells wrap where the table would be too wide, and a long table takes several floats."""
    cells = DataFrame(table.columns).map(lambda text: shortened(text, _LONGEST_CELL))
    widths = [max(map(len, [str(heading), *cells[heading]])) for heading in cells]
    room, layout = _PAGE - _GAP * len(widths), "".join("lr"[one] for one in table.numeric)
    kind = "table*" if sum(widths) + _GAP * len(widths) > _COLUMN else "table"
    if sum(widths) > room:
        widths = _narrowed(widths, [*map(str, cells)], room)
        layout = "".join(rf"p{{{width / _PAGE:.3f}\linewidth}}" for width in widths)
        for heading, width, is_number in zip(list(cells), widths, table.numeric, strict=True):
            if not is_number:  # TeX lets a first word stick out, unless it is told where to break
                word = rf"\S{{{max(6, int(width * _WIDE_LETTERS))}}}(?=\S\S)"
                cells[heading] = cells[heading].str.replace(
                    word, "\\g<0>\N{SOFT HYPHEN}", regex=True
                )
    lines = (cells.map(len) / widths).max(axis=1).map(math.ceil).cumsum()
    floats = []
    for number, (_, part) in enumerate(cells.groupby(lines // _PAGE_LINES), start=1):
        rows = part.map(escaped).rename(columns=escaped)
        body = tabulate(rows.to_numpy().tolist(), list(rows), "latex_raw", disable_numparse=True)
        floats.append(
            f"\\begin{{{kind}}}[tp]\n\\centering\\footnotesize\\setlength{{\\tabcolsep}}{{4pt}}\n"
            f"\\caption{{{escaped(caption)}{' Continued.' * (number > 1)}}}\n"
            f"\\label{{{label}{f'-{number}' * (number > 1)}}}\n"
            f"\\begin{{tabular}}{{{layout}}}\n{body.partition(chr(10))[2]}\n\\end{{{kind}}}\n"
        )
    return "\n".join(floats)


def latex_figure(name: str, caption: str, label: str, is_wide: bool) -> str:
    kind, label = (
        "figure*" if is_wide else "figure",
        re.sub(r"[^-\w:.]", "-", label, flags=re.ASCII),
    )
    return (
        f"\\begin{{{kind}}}[tp]\n\\centering\n"
        f"\\includegraphics[width=\\linewidth]{{figures/{name}.pdf}}\n"
        f"\\caption{{{escaped(caption)}}}\n\\label{{{label}}}\n\\end{{{kind}}}\n"
    )


def _narrowed(widths: list[int], headings: list[str], room: int) -> list[int]:
    """The widest columns give way, but none splits a word of its heading."""
    least = [max(map(len, heading.split()), default=1) for heading in headings]
    for cap in range(max(widths), 0, -1):
        narrowed = [max(low, min(width, cap)) for low, width in zip(least, widths, strict=True)]
        if sum(narrowed) <= room:
            break
    return narrowed


def escaped(text: str) -> str:
    """A sign that plain pdflatex lacks becomes its plain letter, or else its number."""
    signs = (
        sign if sign.isascii() or SETTABLE.match(sign) else _plainer(sign)
        for sign in unicodedata.normalize("NFC", text)
    )
    text = unicode_to_latex("".join(signs)).replace("|", r"{\textbar}")
    text = re.sub(r"^[\[*]|-(?=-)|(?<!\\)`", r"{\g<0>}", text)  # an option of \\, or a ligature
    return re.sub(r"(?<![^ (])-(?=\d)", "$-$", text)


def _plainer(sign: str) -> str:
    base = unicodedata.normalize("NFKD", sign)[0].replace("\u0391", "A")
    return base if base.isascii() or SETTABLE.match(base) else f"U+{ord(sign):04X} "
