"""What is wrong with a file, by line."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sushisweep.errors import InputError, likely_name

_MOST_LISTED = 30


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
    known = sorted(set(known))
    guess = likely_name(name, known)
    fix = f"did you mean `{guess}`?" if guess else f"use one of: {', '.join(known)}"
    return f"{what} `{name}`; {fix}"
