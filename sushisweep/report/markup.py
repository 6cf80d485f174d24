"""One table in four notations. Whatever a user has typed stays text in each of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pandas import DataFrame

_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*`"},  # after \\ these would be options, or a ligature
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
}
_LATEX_COLUMN_CHARACTERS = 62  # of small type, in one column of a two-column paper
_FIGURE = re.compile(r"[-+]?[\d,.]+(e[-+]\d+)?( \(.*\)| to [\d.]+)?|-?")


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # of its files
    title: str
    note: str
    data: DataFrame  # unrounded, for the CSV file
    columns: dict[str, list[str]]  # as people read it, by heading

    @property
    def rows(self) -> list[tuple[str, ...]]:
        return list(zip(*self.columns.values(), strict=True))

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold figures, and so line up on the right."""
        return [all(map(_FIGURE.fullmatch, cells)) for cells in self.columns.values()]

    @property
    def widths(self) -> list[int]:
        return [max(map(len, [heading, *cells])) for heading, cells in self.columns.items()]


def csv_text(frame: DataFrame) -> str:
    def defused(cell: object) -> object:
        is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
        return f"'{cell}" if is_formula else cell

    # Object cells keep whole numbers whole beside fractions.
    rows = [[defused(cell) for cell in row] for row in frame.astype(object).to_numpy()]
    safe = DataFrame(rows, columns=frame.columns, dtype=object)
    return safe.to_csv(index=False, lineterminator="\n")


def plain_text(table: Table) -> str:
    layout = list(zip(table.widths, table.numeric, strict=True))

    def line(cells: Sequence[str]) -> str:
        padded = (
            cell.rjust(width) if is_number else cell.ljust(width)
            for cell, (width, is_number) in zip(cells, layout, strict=True)
        )
        return "  ".join(padded).rstrip()

    rule = ["-" * width for width, _ in layout]
    return "\n".join(map(line, [list(table.columns), rule, *table.rows]))


def markdown_text(table: Table, caption: str) -> str:
    def escaped(text: str) -> str:
        # An underscore inside a word has no meaning, so parameter names stay readable.
        return re.sub(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)

    def line(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(escaped, cells))} |"

    rule = ["--:" if is_number else "---" for is_number in table.numeric]
    lines = map(line, [list(table.columns), rule, *table.rows])
    return "\n".join([escaped(caption), "", *lines, ""])


def latex_text(table: Table, caption: str) -> str:
    """A float that needs no package."""

    def escaped(text: str) -> str:
        text = "".join(_LATEX.get(sign, sign) for sign in text)
        return re.sub(r"(?<![^ (])-(?=\d)", "$-$", re.sub("-(?=-)", "-{}", text))

    def line(cells: Sequence[str]) -> str:
        return " & ".join(map(escaped, cells)) + r" \\"

    is_wide = sum(width + 2 for width in table.widths) > _LATEX_COLUMN_CHARACTERS
    kind = "table*" if is_wide else "table"
    alignment = "".join("r" if is_number else "l" for is_number in table.numeric)
    return "\n".join([
        rf"\begin{{{kind}}}", r"\centering\footnotesize\setlength{\tabcolsep}{4pt}",
        rf"\caption{{{escaped(caption)}}}", rf"\label{{tab:{table.name}}}",
        rf"\begin{{tabular}}{{{alignment}}}", r"\hline", line(list(table.columns)), r"\hline",
        *map(line, table.rows),
        r"\hline", r"\end{tabular}", rf"\end{{{kind}}}", "",
    ])  # fmt: skip
