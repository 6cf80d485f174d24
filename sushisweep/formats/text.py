"""Reading text, TOML and JSON however an editor or a shell saved them."""

import codecs
import io
import json
import logging
import os
import re
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from sushisweep import limits
from sushisweep.errors import InputError, located, shown

log = logging.getLogger("sushisweep")
PathLike = str | os.PathLike[str]

_MARKS = (  # UTF-32's little-endian mark starts with UTF-16's, so it comes first
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_BOM = "\ufeff"
_END_OF_FILE_MARK = "\x1a"  # `copy a+b` on Windows appends it
_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"?')
_TOO_LONG = f"longer than the limit of {limits.FILE_BYTES:,} bytes"


def read_text(path: PathLike) -> str:
    """A small file's text, with plain line ends and no byte-order mark."""
    with located(path):
        with _opened(path) as file:
            data = file.read(limits.FILE_BYTES + 1)
        if len(data) > limits.FILE_BYTES:
            raise InputError(f"{_TOO_LONG}; is it the right file?")
        encoding = _encoding(data)
        text = data.decode(encoding, errors="replace")
        if encoding == "utf-8" and text.encode() != data:
            text = data.decode("cp1252", errors="replace")
            if "\0" not in text:
                log.warning("%s is not UTF-8, so it is read as Windows-1252.", path)
        if "\0" in text:
            raise InputError("this is not a text file; save it as UTF-8")
    return re.sub("\r+\n|\r", "\n", text).lstrip(_BOM).rstrip(_END_OF_FILE_MARK)


def read_table(path: PathLike) -> dict[str, Any]:
    """A TOML or JSON file. Its content says which, since no TOML file starts with a brace."""
    text = read_text(path)
    with located(path):
        if not text.strip():
            raise InputError('the file is empty; write its keys, such as `base = "basic"`')
        named_json = Path(path).suffix.lower() == ".json"
        looks_like_toml = re.search(r"^[\w-]+[ \t]*=", text, re.MULTILINE)
        is_json = text.lstrip().startswith("{") or (named_json and not looks_like_toml)
        table = _parse_json(text, 1) if is_json else _parse_toml(text)
        if not isinstance(table, dict):
            raise InputError(f"expected keys and values in {{braces}}, not {shown(table)}")
    return table


def source_name(path: PathLike | None) -> str:
    return "standard input" if path is None else str(path)


def json_lines(path: PathLike | None) -> Iterator[tuple[int, Any]]:
    """Each JSON record with its line number, as soon as it has arrived. None is standard input.

    A record may be indented over several lines, and records may stand together in one list.
    """
    number = 0
    with located(source_name(path)), _opened(path) as file:
        for number, text in _records(_lines(file)):
            value = _parse_json(text, number)
            is_list_of_records = isinstance(value, list) and value and isinstance(value[0], dict)
            for record in value if is_list_of_records else [value]:
                yield number, record
    if not number:
        log.warning("%s is empty.", source_name(path))


@contextmanager
def _opened(path: PathLike | None) -> Iterator[io.BufferedReader]:
    try:
        if path is None:
            if sys.stdin is None:
                raise InputError("it is closed; name a file")
            yield cast(io.BufferedReader, sys.stdin.buffer)
        elif "\0" in str(path):
            raise FileNotFoundError
        else:
            with open(path, "rb") as file:
                yield file
    except FileNotFoundError:
        raise InputError("no such file; check the path") from None
    except IsADirectoryError:
        raise InputError("this is a folder; name a file") from None
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}); check the path") from None


def _encoding(start: bytes) -> str:
    for mark, encoding in _MARKS:
        if start.startswith(mark):
            return encoding
    # Without a mark, UTF-16 shows in the zero half of its first, ASCII, character.
    if len(start) < 2 or (start[0] == 0) == (start[1] == 0):
        return "utf-8"
    return "utf-16-le" if start[0] else "utf-16-be"


def _lines(file: io.BufferedReader) -> Iterator[tuple[int, str]]:
    """Decode what has arrived and no more: a program at the other end may await an answer."""
    chunk = file.read(4)
    characters = codecs.getincrementaldecoder(_encoding(chunk))(errors="replace")
    number, rest, after_return = 0, "", False
    while chunk:
        text = characters.decode(chunk)
        if text:
            # A CRLF may be split between two chunks.
            text, after_return = text.removeprefix("\n" * after_return), text.endswith("\r")
        *whole, rest = re.split("\r\n|\r|\n", rest + text)
        yield from enumerate(whole, start=number + 1)
        number += len(whole)
        if len(rest) > limits.FILE_BYTES:
            raise InputError(f"line {number + 1}: {_TOO_LONG}; put one record on each line")
        chunk = file.read1(65_536)
    yield number + 1, rest + characters.decode(b"", final=True)


def _records(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Join lines until their brackets close."""
    held: list[str] = []
    start = depth = size = 0
    for number, line in lines:
        line = line.strip(_BOM + _END_OF_FILE_MARK)
        if not held:
            if not line.strip():
                continue
            start, depth, size = number, 0, 0
        elif line.startswith('{"') and held[0].lstrip().startswith("{"):
            break  # the next record has begun, so the held one was cut short
        held.append(line)
        size += len(line) + 1
        if size > limits.FILE_BYTES + 1:
            raise InputError(f"line {start}: {_TOO_LONG}; put one record on each line")
        bare = _STRING.sub("", line)
        depth += sum(map(bare.count, "{[")) - sum(map(bare.count, "}]"))
        if depth <= 0:
            yield start, "\n".join(held)
            held = []
    if held:
        yield start, "\n".join(held).rstrip()


def _parse_json(text: str, first_line: int) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_conflicts)
    except json.JSONDecodeError as error:
        place = f"line {first_line + error.lineno - 1}, column {error.colno}"
        raise InputError(
            f"{place}: not valid JSON ({error.msg}) at {_near(text, error.pos)}; check its quotes "
            "and brackets, and remove any comment or comma before a closing bracket"
        ) from None
    except InputError as error:
        raise InputError(f"line {first_line}: {error}") from None
    except (RecursionError, ValueError):
        raise InputError(f"line {first_line}: nested too deeply, or a number is too long") from None


def _near(text: str, position: int) -> str:
    """The text around a mistake, quoted so that a no-break space or a curly quote shows."""
    return shown(text[max(0, position - 10) : position + 20])


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table and table[key] != value:
            raise InputError(f"{shown(key)} is given twice with different values; remove one")
        table[key] = value
    return table


def _parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        mend = 'write each key once, as `key = value`, with words in straight "quotes"'
        lines, line = text.split("\n"), re.search(r"at line (\d+)", str(error))
        culprit = f" in {shown(lines[int(line[1]) - 1])}" if line else ""
        raise InputError(f"not valid TOML: {error}{culprit}; {mend}") from None
    except (RecursionError, ValueError):
        raise InputError("nested too deeply, or a number is too long") from None
