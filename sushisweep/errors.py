"""The errors that users are meant to read, and help in wording them."""

import functools
import re
import reprlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

_MOST_NAMES_LISTED = 16
_WORD_ENDINGS = re.compile(r"(ions?|ing|ed|s|(?<=....)es?)$")
_WRONG_LETTER = 1.5  # against 1 for a letter that is missing, extra, or swapped with the next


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


def likely_name(name: str, names: Iterable[str]) -> str | None:
    """The one of `names` that was probably meant. This decides every "did you mean".

    A wrong guess misleads more than none, so there is no guess unless one name is clearly nearest.
    """
    nearest = nearest_names(name, names)
    return nearest[0] if len(nearest) == 1 else None


def nearest_names(name: str, names: Iterable[str]) -> list[str]:
    """Those of `names` of which `name` may be a variant, by the strictest test that any passes."""
    names = list(dict.fromkeys(names))
    for resembles in (_is_respelt, _is_inflected, _is_reordered, _is_abbreviated, _is_mistyped):
        if found := [known for known in names if resembles(name, known)]:
            return found
    return []


def _is_respelt(name: str, known: str) -> bool:
    return fold(name) == fold(known)


def _is_inflected(name: str, known: str) -> bool:
    """As `dumplings` for `dumpling`, or `widening` for `widen`."""

    def stems(word: str) -> set[str]:
        return {stem for stem in (word, _WORD_ENDINGS.sub("", word)) if len(stem) >= 3}

    return not stems(fold(name)).isdisjoint(stems(fold(known)))


def _is_reordered(name: str, known: str) -> bool:
    """As `size_hand` for `hand_size`."""

    def words(text: str) -> list[str]:
        return sorted(re.split(r"[-_\s]+", text.casefold()))

    return words(name) == words(known)


def _is_abbreviated(name: str, known: str) -> bool:
    """As `rollout_len` for `rollout_length`. At least half of the name must be there."""
    typed, whole = fold(name), fold(known)
    return whole.startswith(typed) and len(typed) >= max(4, len(whole) / 2)


def _is_mistyped(name: str, known: str) -> bool:
    """A longer name may have more typing errors. Another number makes another name."""
    typed, whole = fold(name), fold(known)
    if re.sub(r"\D", "", typed) != re.sub(r"\D", "", whole):
        return False
    length = min(len(typed), len(whole))
    if length < 4 and set(typed) != set(whole):  # short names are all near each other
        return False
    allowed = _WRONG_LETTER if length < 7 else _WRONG_LETTER + 1
    return abs(len(typed) - len(whole)) <= allowed and _edit_distance(typed, whole) <= allowed


def _edit_distance(first: str, second: str) -> float:
    """The optimal string alignment distance: Levenshtein's, with swaps of adjacent letters."""
    cost: dict[tuple[int, int], float] = {}
    for i in range(len(first) + 1):
        for j in range(len(second) + 1):
            if i == 0 or j == 0:
                cost[i, j] = i + j
                continue
            replacing = 0 if first[i - 1] == second[j - 1] else _WRONG_LETTER
            ways = [cost[i - 1, j] + 1, cost[i, j - 1] + 1, cost[i - 1, j - 1] + replacing]
            if i > 1 and j > 1 and first[i - 2 : i] == second[j - 2 : j][::-1]:
                ways.append(cost[i - 2, j - 2] + 1)
            cost[i, j] = min(ways)
    return cost[len(first), len(second)]


def known_name(name: object, names: Iterable[str], what: str) -> str:
    """The one of `names` that `name` spells. Otherwise an error says what to write."""
    names = names if isinstance(names, Collection) else list(names)
    if isinstance(name, str) and name in names:
        return name
    by_fold = {fold(known): known for known in names}
    if isinstance(name, str) and fold(name) in by_fold:
        return by_fold[fold(name)]
    fixes = []
    if guess := likely_name(str(name), names):
        fixes.append(f"did you mean '{guess}'?")
    if what == "parameter" and len(by_fold) > _MOST_NAMES_LISTED:
        fixes.append("`sushisweep params` lists them all")
    elif not guess or len(by_fold) <= _MOST_NAMES_LISTED:
        fixes.append(f"{'Use' if guess else 'use'} one of: {', '.join(by_fold.values())}")
    raise InputError(f"unknown {what} {shown(name)}; {' '.join(fixes)}")


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put a file, line or key in front of any input error raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
