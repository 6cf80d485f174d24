# ruff: noqa: RUF001
"""Tables and figures as LaTeX floats that fit the page. The tables need no package."""

import functools
import math
import re
import unicodedata
from collections.abc import Iterator

from pylatexenc.latexencode import unicode_to_latex
from tabulate import tabulate

from sushisweep.report.labels import short_labels
from sushisweep.report.markup import Table

# The characters that plain pdflatex can set: most of Latin, Greek, punctuation and mathematics.
SETTABLE = re.compile(
    "(?![«»¸ÐÞðþĄąĐđĘęĮįŉŊŋŲų])[\xa0-ž]|[Β-ΡΣ-Ωα-ω]|[–—‘’“”†‡•…′‰€™←↑→↓↔⇐⇒⇔∀∂∃∆∇∈∉∏∑−∓∗√∝∞∧∨∩∪∼≈≠≡≤≥≪≫⊂⊃⊆⊇]"
)
# Any other character is written as \sushichar{character}{code point}.
_SUSHICHAR = r"""% Some characters need XeLaTeX or LuaLaTeX, with a font that has them or with a
% package such as xeCJK, luatexja or kotex. Otherwise their code points are printed.
\providecommand{\sushichar}[2]{\ifnum0\ifdefined\Umathchar
  \iffontchar\font"#2 1\fi \ifdefined\setCJKmainfont 1\fi
  \ifdefined\ltjsetparameter 1\fi \ifdefined\setmainhangulfont 1\fi
  \fi>0 #1\else U+#2 \fi}
"""
_CODE_POINT_WIDTH = 9  # "U+5BFF " is mostly wide characters

# Widths, in characters of small type.
_COLUMN = 52  # one of two columns
_PAGE = 74  # a page of one column
_CELL_GAP = 2
_NUMBER = 6  # enough for "(0.267,"
_LONGEST_CELL = 90
_WIDE_LETTERS = 0.75  # the share of a column's characters that fit, if all are as wide as `m`

_LINES_PER_FLOAT = 36
_FLOATS_IN_A_ROW = 10  # LaTeX fails when too many floats are waiting for a page


def latex_text(table: Table, caption: str, label: str) -> str:
    """Cells wrap where the table would be too wide, and a long table takes several floats."""
    headings = list(table.columns)
    columns = [short_labels(cells, _LONGEST_CELL) for cells in zip(*table.rows, strict=True)]
    widths = [
        max(map(_printed_width, [heading, *cells]))
        for heading, cells in zip(headings, columns, strict=True)
    ]
    gaps = _CELL_GAP * len(widths)
    environment = "table*" if sum(widths) + gaps > _COLUMN else "table"
    if sum(widths) + gaps <= _PAGE:
        layout = "".join("r" if is_numeric else "l" for is_numeric in table.numeric)
    else:
        widths = _narrowed(table, widths, _PAGE - gaps)
        layout = "".join(rf"p{{{width / _PAGE:.3f}\linewidth}}" for width in widths)
        for index, is_numeric in enumerate(table.numeric):
            if not is_numeric:
                columns[index] = [_breakable(cell, widths[index]) for cell in columns[index]]
    floats = []
    for number, rows in enumerate(_pages(columns, widths), start=1):
        body = _tabular(layout, widths, [tuple(headings), *rows])
        if number == 1:
            floats.append(_table_float(environment, caption, label, body))
        else:
            continued = f"{caption} Continued."
            floats.append(_table_float(environment, continued, f"{label}-{number}", body))
        if number % _FLOATS_IN_A_ROW == 0:
            floats.append("\\clearpage\n")
    return _with_definitions("\n".join(floats))


def latex_figure(name: str, caption: str, label: str, is_wide: bool) -> str:
    environment = "figure*" if is_wide else "figure"
    label = re.sub(r"[^-\w:.]", "-", label, flags=re.ASCII)
    size = r"width=\linewidth,height=0.85\textheight,keepaspectratio"
    return _with_definitions(
        f"\\begin{{{environment}}}[tp]\n"
        "\\centering\n"
        f"\\includegraphics[{size}]{{figures/{name}.pdf}}\n"
        f"\\caption{{{escaped(caption)}}}\n"
        f"\\label{{{label}}}\n"
        f"\\end{{{environment}}}\n"
    )


def _table_float(environment: str, caption: str, label: str, body: str) -> str:
    return (
        f"\\begin{{{environment}}}[tp]\n"
        "\\centering\\footnotesize\\setlength{\\tabcolsep}{4pt}\n"
        f"\\caption{{{escaped(caption)}}}\n"
        f"\\label{{{label}}}\n"
        f"{body}\n"
        f"\\end{{{environment}}}\n"
    )


def _tabular(layout: str, widths: list[int], rows: list[tuple[str, ...]]) -> str:
    """The first row has the headings."""
    headings, *cells = (list(map(_cell_source, row, widths)) for row in rows)
    text = tabulate(cells, headings, "latex_raw", disable_numparse=True)
    _, _, after_first_line = text.partition("\n")
    return f"\\begin{{tabular}}{{{layout}}}\n{after_first_line}"


def _cell_source(cell: str, width: int) -> str:
    """A cell that may wrap is set ragged right, since its lines are too short to justify."""
    if _printed_width(cell) > width or "\N{SOFT HYPHEN}" in cell:
        return r"\rightskip=0pt plus 1fil{}" + escaped(cell)
    return escaped(cell)


def _with_definitions(text: str) -> str:
    return _SUSHICHAR + text if r"\sushichar" in text else text


def _pages(columns: list[list[str]], widths: list[int]) -> Iterator[list[tuple[str, ...]]]:
    """The rows, in groups that each fit on a page."""
    page: list[tuple[str, ...]] = []
    lines_used = 0
    for row in zip(*columns, strict=True):
        shares = (_printed_width(cell) / width for cell, width in zip(row, widths, strict=True))
        lines = math.ceil(max(shares))
        if page and lines_used + lines > _LINES_PER_FLOAT:
            yield page
            page = []
            lines_used = 0
        page.append(row)
        lines_used += lines
    yield page


def _narrowed(table: Table, widths: list[int], room: int) -> list[int]:
    """Narrow the widest columns until all fit, but split no number and no word of a heading."""
    least = []
    for heading, width, is_numeric in zip(table.columns, widths, table.numeric, strict=True):
        longest_word = max(map(len, heading.split()), default=1)
        least.append(max(longest_word, min(width, _NUMBER)) if is_numeric else longest_word)
    for cap in range(max(widths), 0, -1):
        narrowed = [max(low, min(width, cap)) for low, width in zip(least, widths, strict=True)]
        if sum(narrowed) <= room:
            break
    return narrowed


def _breakable(cell: str, width: int) -> str:
    """Mark where a long word may break. TeX would let it stick out of its column."""
    letters = max(6, int(width * _WIDE_LETTERS))
    return re.sub(rf"\S{{{letters}}}(?=\S\S)", "\\g<0>\N{SOFT HYPHEN}", cell)


@functools.lru_cache(maxsize=4096)
def _printed_width(text: str) -> int:
    return sum(1 if _settable_form(character) else _CODE_POINT_WIDTH for character in text)


@functools.lru_cache(maxsize=4096)
def escaped(text: str) -> str:
    """LaTeX source that prints this text."""
    source = ""
    for character in unicodedata.normalize("NFC", text):
        if plain := _settable_form(character):
            source += _escaped_character(plain)
        else:
            source += f"\\sushichar{{{character}}}{{{ord(character):04X}}}"
    # A leading [ or * would be an option of \\, and -- and !` would be ligatures.
    source = re.sub(r"^[\[*]|-(?=-)|(?<!\\)`", r"{\g<0>}", source)
    return re.sub(r"(?<![^ (])-(?=\d)", "$-$", source)


@functools.cache
def _escaped_character(character: str) -> str:
    return r"{\textbar}" if character == "|" else str(unicode_to_latex(character))


def _settable_form(character: str) -> str | None:
    """The character, or else its letter without the accent, if plain pdflatex can set it."""
    if unicodedata.category(character) == "Cc":
        return " "
    base = unicodedata.normalize("NFKD", character)[0].replace("\u0391", "A")
    return next(
        (form for form in (character, base) if form.isascii() or SETTABLE.match(form)), None
    )
