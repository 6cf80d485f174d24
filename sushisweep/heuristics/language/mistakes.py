"""What is wrong with a file, by line."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sushisweep.errors import InputError

_MOST_LISTED = 30
_INSTEAD = {
    "math": "add `import math` at the top",
    "random": "add `import random` at the top",
    "startswith": 'write `card in ("maki1", "maki2", "maki3")`',
    "map": "write a comprehension",
    "filter": "write a comprehension with `if`",
}


class PastLimit(InputError):
    """Nothing more is checked after it."""


class Mistakes:
    def __init__(self) -> None:
        self.found: dict[tuple[int, str], None] = {}

    def add(self, line: int, text: object) -> None:
        self.found[line or 1, str(text)] = None

    @contextmanager
    def noted(self, line: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.add(line, error)
        except RecursionError:
            self.add(line, "this is nested too deeply; split it up")

    def refuse(self, file: str) -> None:
        """Raise them all at once, if there are any."""
        ordered = sorted(self.found, key=lambda mistake: mistake[0])
        lines = [f"{file}: line {line}: {text}" for line, text in ordered[:_MOST_LISTED]]
        lines += [f"and {len(ordered) - _MOST_LISTED} more"] * (len(ordered) > _MOST_LISTED)
        if lines:
            raise InputError("\n".join(lines))


def not_among(what: str, name: str, known: Iterable[str]) -> str:
    known = sorted(known)
    nearest = difflib.get_close_matches(name, known, n=1)
    fix = f"did you mean `{nearest[0]}`?" if nearest else f"use one of: {', '.join(known)}"
    return f"{what} `{name}`; {_INSTEAD.get(name, fix)}"
