"""The errors that users are meant to read, and help in wording them."""

import difflib
import functools
import re
import reprlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager


class SushisweepError(Exception):
    """Something outside the program went wrong, such as a lost cluster or a full disk."""


class InputError(SushisweepError, ValueError):
    """A file, flag or argument cannot be used. The message names the cause and the fix."""


class Fault(InputError):
    """A heuristic file went wrong in play."""


@functools.lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """The form in which names are compared: `raveK`, `rave-k` and `RAVE_K` are one name."""
    return re.sub(r"[-_\s]", "", name).casefold()


def shown(value: object) -> str:
    """A user's value, cut to a length that suits a message."""
    text = repr(value) if isinstance(value, str) else reprlib.repr(value)
    return text if len(text) <= 60 else text[:57] + "..."


def known_name(name: object, names: Iterable[str], what: str) -> str:
    """The one of `names` that `name` spells, or an error that suggests the nearest."""
    names = names if isinstance(names, Collection) else list(names)
    if isinstance(name, str) and name in names:
        return name
    by_fold = {fold(known): known for known in names}
    folded = fold(str(name))
    if isinstance(name, str) and folded in by_fold:
        return by_fold[folded]
    nearest = difflib.get_close_matches(folded[:60], by_fold, n=1)
    fixes = [f"did you mean '{by_fold[match]}'?" for match in nearest]
    if len(by_fold) <= 16:
        fixes.append(f"Use one of: {', '.join(by_fold.values())}")
    fix = " ".join(fixes) or "`sushisweep params` lists them all"
    raise InputError(f"unknown {what} {shown(name)}; {fix[0].lower()}{fix[1:]}")


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a file, line or key in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
