"""Reading single values and tables of keys as people type them."""

import math
from collections.abc import Iterable, Mapping
from typing import Any

from pydantic_core import CoreSchema, SchemaValidator, ValidationError, core_schema

from sushisweep.errors import InputError, known_name, shown

_ONE_LINE = r"^[^\p{Cc}\p{Zl}\p{Zp}]*$"  # no control characters or line breaks


def _checked(schema: CoreSchema, value: object, name: str, wanted: str) -> Any:
    try:
        return SchemaValidator(schema).validate_python(value)
    except ValidationError:
        raise InputError(f"{name} must be {wanted}, not {shown(value)}") from None


def number(value: object, name: str, low: float, high: float) -> float:
    if type(value) is float and low <= value <= high:  # as a sampler's are, in their thousands
        return value + 0.0
    given = str(value) if isinstance(value, bool) else value  # true is no number
    result = _checked(core_schema.float_schema(), given, name, "a number such as 2 or 0.5")
    within = core_schema.float_schema(ge=low, le=high, allow_inf_nan=False)
    _checked(within, given, name, f"from {low:,} to {high:,}")
    return float(result) + 0.0  # minus zero is zero


def whole_number(value: object, name: str, low: int, high: int) -> int:
    result = number(value, name, low, high)
    _checked(core_schema.float_schema(multiple_of=1), value, name, "a whole number")
    return round(result)


def switch(value: object, name: str) -> bool:
    return bool(_checked(core_schema.bool_schema(), str(value).strip(), name, "true or false"))


def text(value: object, name: str) -> str:
    _checked(core_schema.str_schema(strict=True, pattern=r"\S"), value, name, "some text in quotes")
    line = core_schema.str_schema(max_length=200, pattern=_ONE_LINE)
    return str(_checked(line, value, name, "one line of at most 200 printable characters"))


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
        result[name] = value
        typed[name] = key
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
