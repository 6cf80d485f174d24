"""A table as CSV, plain text and Markdown. Whatever a user has typed stays text in each of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pandas import DataFrame

from sushisweep.formats.text import defused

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
