"""The mistakes of a file, which are collected by line and reported together."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sushisweep.errors import InputError, likely_name

NESTED_TOO_DEEPLY = "this is nested too deeply; split it up"
_MOST_LISTED = 30


class Mistakes:
    def __init__(self) -> None:
        self._found: dict[tuple[int, str], None] = {}  # an ordered set

    def __bool__(self) -> bool:
        return bool(self._found)

    def add(self, line: int, message: object) -> None:
        self._found[line or 1, str(message)] = None

    def add_all(self, other: "Mistakes") -> None:
        self._found |= other._found

    @contextmanager
    def caught(self, line: int) -> Iterator[None]:
        """Records an error that is raised inside, and goes on after the block."""
        try:
            yield
        except InputError as error:
            self.add(line, error)
        except RecursionError:
            self.add(line, NESTED_TOO_DEEPLY)

    def raise_if_any(self, file_name: str) -> None:
        ordered = sorted(self._found, key=lambda mistake: mistake[0])
        lines = [f"{file_name}: line {line}: {message}" for line, message in ordered]
        if len(lines) > _MOST_LISTED:
            lines[_MOST_LISTED:] = [f"and {len(lines) - _MOST_LISTED} more"]
        if lines:
            raise InputError("\n".join(lines))


def not_among(complaint: str, name: str, known: Iterable[str]) -> str:
    """A message such as "a seat has no `scor`; did you mean `score`?"."""
    known = sorted(set(known))
    guess = likely_name(name, known)
    fix = f"did you mean `{guess}`?" if guess else f"use one of: {', '.join(known)}"
    return f"{complaint} `{name}`; {fix}"


def unsupported(what: str, fix: str) -> InputError:
    return InputError(f"a heuristic file cannot use {what}; {fix}")
