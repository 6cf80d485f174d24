"""A table as CSV, plain text and Markdown. Whatever a user has typed stays text in each of them."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from pandas import DataFrame
from tabulate import tabulate

from sushisweep.io.text import defused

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

    def text(self, style: str, escaped: Callable[[str], str] = str) -> str:
        """In one of tabulate's styles."""
        sides = ["right" if is_number else "left" for is_number in self.numeric]
        rows = [[*map(escaped, row)] for row in self.rows]
        headings = [*map(escaped, self.columns)]
        return tabulate(rows, headings, style, colalign=sides, disable_numparse=True)

    def __str__(self) -> str:
        return self.text("simple")


def csv_text(frame: DataFrame) -> str:
    # Object cells keep whole numbers whole beside fractions.
    rows = [[defused(cell) for cell in row] for row in frame.astype(object).to_numpy()]
    safe = DataFrame(rows, columns=frame.columns, dtype=object)
    return safe.to_csv(index=False, lineterminator="\n")


def markdown_text(table: Table, caption: str) -> str:
    def escaped(text: str) -> str:
        # An underscore inside a word has no meaning, so parameter names stay readable.
        return re.sub(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)

    return f"{escaped(caption)}\n\n{table.text('pipe', escaped)}\n"
