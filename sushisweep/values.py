"""Reading single values and tables of keys as people type them."""

import math
import unicodedata
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any

from sushisweep.errors import InputError, known_name, shown

_NOT_TEXT = ("Cc", "Cs", "Zl", "Zp")  # control characters, stray surrogates and line breaks
_SWITCH_WORDS = {"true": True, "on": True, "yes": True, "false": False, "off": False, "no": False}


def number(value: object, name: str, low: float, high: float) -> float:
    try:
        if isinstance(value, bool) or not isinstance(value, Real | str):
            raise ValueError
        result = float(value)
    except OverflowError:
        result = math.inf
    except ValueError:
        raise InputError(f"{name} must be a number such as 2 or 0.5, not {shown(value)}") from None
    if not low <= result <= high:  # NaN fails this too
        raise InputError(f"{name} must be from {low:,} to {high:,}, not {shown(value)}")
    return result + 0.0  # minus zero is zero


def whole_number(value: object, name: str, low: int, high: int) -> int:
    result = number(value, name, low, high)
    if not result.is_integer():
        raise InputError(f"{name} must be a whole number, not {shown(value)}")
    return int(result)


def switch(value: object, name: str) -> bool:
    word = str(value).strip().lower()
    if word not in _SWITCH_WORDS:
        raise InputError(f"{name} must be true or false, not {shown(value)}")
    return _SWITCH_WORDS[word]


def text(value: object, name: str, longest: int = 200) -> str:
    if not isinstance(value, str) or not value.strip():
        raise InputError(f"{name} must be some text in quotes, not {shown(value)}")
    if len(value) > longest or any(unicodedata.category(c) in _NOT_TEXT for c in value):
        raise InputError(f"{name} must be one line of at most {longest} printable characters")
    return value


def items(value: object, name: str, fewest: int, most: int) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise InputError(f"{name} must be a list in [brackets], not {shown(value)}")
    if not fewest <= len(value) <= most:
        wanted = f"{most:,}" if fewest == most else f"{fewest} to {most:,}"
        raise InputError(f"{name} must have {wanted} entries, not {len(value):,}")
    return list(value)


def keyed(table: object, names: Iterable[str], what: str = "key") -> dict[str, Any]:
    """A table with its keys in their proper spelling. Two spellings must agree."""
    if not isinstance(table, Mapping):
        raise InputError(f"expected a table of keys and values, not {shown(table)}")
    names = names if isinstance(names, Mapping) else list(names)
    result: dict[str, Any] = {}
    typed: dict[str, str] = {}
    for key, value in table.items():
        name = known_name(key, names, what)
        if name in result and _meaning(result[name]) != _meaning(value):
            raise InputError(
                f"'{typed[name]}' and '{key}' are the same {what} with different values "
                f"({shown(result[name])} and {shown(value)}); remove one"
            )
        result[name], typed[name] = value, key
    return result


def _meaning(value: object) -> object:
    """`"200"` is 200, and a word is the same in any letter case."""
    if not isinstance(value, str):
        return value
    try:
        return float(value)
    except ValueError:
        return value.strip().casefold()


def finite_or_none(data: Any) -> Any:
    """JSON has no spelling for the undefined interval of a single game."""
    if isinstance(data, dict):
        return {key: finite_or_none(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [finite_or_none(value) for value in data]
    return None if isinstance(data, float) and not math.isfinite(data) else data


def require(table: Mapping[str, Any], *names: str) -> None:
    for name in names:
        if name not in table:
            raise InputError(f"'{name}' is missing; add it")
