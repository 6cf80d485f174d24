"""A table as CSV, plain text and Markdown. Whatever a user has typed stays text in each of them."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from pandas import DataFrame
from tabulate import tabulate

from sushisweep.io.text import defused

_NUMERIC_CELL = re.compile(r"[-+]?[\d,.]+(e[-+]\d+)?( \(.*\)| to [\d.]+)?|-?")
_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f\x7f-\x9f]")
# An underscore inside a word means nothing to Markdown, so parameter names stay readable.
_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]<>|&$~#]|(?<![^\W_])_|_(?![^\W_])")


@dataclass(frozen=True, eq=False)
class Table:
    name: str  # of its files
    title: str
    note: str
    data: DataFrame  # unrounded, for the CSV file
    columns: dict[str, list[str]]  # the cells that people read, by heading

    @property
    def rows(self) -> list[list[str]]:
        rows = zip(*self.columns.values(), strict=True)
        return [[_CONTROL_CHARACTER.sub(" ", cell) for cell in row] for row in rows]

    @property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds numbers, which line up on the right."""
        return [all(map(_NUMERIC_CELL.fullmatch, cells)) for cells in self.columns.values()]

    def text(self, style: str, escape: Callable[[str], str] = str) -> str:
        """In one of tabulate's styles."""
        sides = ["right" if is_numeric else "left" for is_numeric in self.numeric]
        rows = [[escape(cell) for cell in row] for row in self.rows]
        headings = [escape(heading) for heading in self.columns]
        return tabulate(rows, headings, style, colalign=sides, disable_numparse=True)

    def __str__(self) -> str:
        return self.text("simple")


def csv_text(frame: DataFrame) -> str:
    # As objects, whole numbers stay whole in a column that also has fractions.
    rows = [[defused(cell) for cell in row] for row in frame.astype(object).to_numpy()]
    safe = DataFrame(rows, columns=frame.columns, dtype=object)
    return safe.to_csv(index=False, lineterminator="\n")


def markdown_text(table: Table, caption: str) -> str:
    return f"{_markdown_escaped(caption)}\n\n{table.text('pipe', _markdown_escaped)}\n"


def _markdown_escaped(text: str) -> str:
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", text)
