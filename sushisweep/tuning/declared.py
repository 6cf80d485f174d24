"""The base of a sweep's tables: pydantic models with lenient reading, and our own messages."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import CoreSchema, ErrorDetails, core_schema

from sushisweep.errors import InputError, known_name
from sushisweep.io import values


@dataclass(frozen=True, eq=False)
class Read:
    """In a field's annotation: how its value is read, described to editors and written back."""

    read: Callable[[Any, Any], Any]  # of the value and pydantic's ValidationInfo
    schema: dict[str, Any]
    write: Callable[[Any], Any] = lambda value: value

    def __get_pydantic_core_schema__(self, *_: object) -> CoreSchema:
        writer = core_schema.plain_serializer_function_ser_schema(self.write)
        return core_schema.with_info_plain_validator_function(self.read, serialization=writer)

    def __get_pydantic_json_schema__(self, *_: object) -> dict[str, Any]:
        return dict(self.schema)


def whole(low: int, high: int) -> Read:
    return Read(
        lambda value, info: values.whole_number(value, info.field_name, low, high),
        {"type": "integer", "minimum": low, "maximum": high},
    )


def one_of(*words: str) -> Read:
    return Read(lambda value, info: known_name(value, words, info.field_name), {"enum": [*words]})


SWITCH = Read(lambda value, info: values.switch(value, info.field_name), {"type": "boolean"})
TEXT = Read(lambda value, info: values.text(value, info.field_name), {"type": "string"})


class Declared(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    @classmethod
    def read(cls, given: object, context: object = None) -> Self:
        try:
            return cls.model_validate(given, context=context)
        except ValidationError as error:
            raise InputError(_message(error.errors()[0])) from None

    @model_validator(mode="before")
    @classmethod
    def _with_proper_keys(cls, given: object) -> dict[str, Any]:
        return values.keyed(given, [field.alias or key for key, field in cls.model_fields.items()])

    def __eq__(self, other: object) -> bool:
        """By values only. Pydantic would also compare which were left at their defaults."""
        return isinstance(other, type(self)) and all(
            getattr(self, key) == getattr(other, key) for key in type(self).model_fields
        )


_SECTIONS = ("agent", "conditions", "space", "study")
_INNER_TABLES = ("agent", "opponents", "published")


def _message(error: ErrorDetails) -> str:
    """The place of the mistake in the file, and then its cause."""
    path = error["loc"]
    cause = error.get("ctx", {}).get("error")
    if error["type"] == "missing":
        cause = f"'{path[-1]}' is missing; add it"
    elif error["type"] == "too_long":
        cause = f"{path[-1]} may have {error['ctx']['max_length']:,} entries at most"
    elif error["type"] == "tuple_type":
        cause = f"{path[-1]} is a list; start each entry with [[{path[-1]}]], in double brackets"
    places = []
    for depth, part in enumerate(path):
        if isinstance(part, int):
            places.append(f"[[{path[depth - 1]}]] number {part + 1}")
        elif depth == 0 and part in _SECTIONS:
            places.append(f"[{part}]")
        elif part in _INNER_TABLES:
            places.append(part)
    return ": ".join([*places, str(cause or error["msg"])])
