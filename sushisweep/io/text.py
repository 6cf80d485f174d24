"""Reading text, TOML and JSON however an editor or a shell saved them."""

import io
import json
import os
import re
import sys
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

from sushisweep.errors import InputError, located, shown
from sushisweep.io import limits

PathLike = str | os.PathLike[str]

TOO_LONG = f"longer than the limit of {limits.FILE_BYTES:,} bytes"
TOO_DEEP = "nested too deeply, or a number is too long"
MARKS = "\ufeff\x1a"  # a byte-order mark, and the end-of-file mark of Windows' `copy a+b`
# tomllib needs memory by the square of a key's parts.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+')[ \t]*+){64}""")


def read_text(path: PathLike) -> str:
    """A small file's text, with plain line ends and no byte-order mark."""
    with located(path):
        with opened(path) as file:
            data = file.read(limits.FILE_BYTES + 1)
        if len(data) > limits.FILE_BYTES:
            raise InputError(f"{TOO_LONG}; is it the right file?")
        try:
            text = data.decode(json.detect_encoding(data))
        except UnicodeDecodeError:  # saved as "ANSI" on Windows
            text = data.decode("cp1252", errors="replace")
        if "\0" in text:
            raise InputError("this is not a text file; save it as UTF-8")
    return re.sub("\r+\n|\r", "\n", text).strip(MARKS)


def read_table(path: PathLike) -> dict[str, Any]:
    """A TOML or JSON file. Its content says which, since no TOML file starts with a brace."""
    text = read_text(path)
    with located(path):
        if not text.strip():
            raise InputError('the file is empty; write its keys, such as `base = "basic"`')
        named_json = Path(path).suffix.lower() == ".json"
        looks_like_toml = re.search(r"^[\w-]+[ \t]*=", text, re.MULTILINE)
        is_json = text.lstrip().startswith("{") or (named_json and not looks_like_toml)
        table = parse_json(text) if is_json else parse_toml(text)
        if not isinstance(table, dict):
            raise InputError(f"expected keys and values in {{braces}}, not {shown(table)}")
    return table


@contextmanager
def opened(path: PathLike | None) -> Iterator[io.BufferedReader]:
    """None is standard input."""
    try:
        if path is None:
            if sys.stdin is None:
                raise InputError("it is closed; name a file")
            yield cast(io.BufferedReader, sys.stdin.buffer)
        elif not os.path.lexists(path):  # also a name that no file can have
            raise FileNotFoundError
        elif os.path.isdir(path):
            raise InputError("this is a folder; name a file")
        else:
            with open(path, "rb") as file:
                yield file
    except FileNotFoundError:
        raise InputError("no such file; check the path") from None
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror}); check the path") from None


def without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table and table[key] != value:
            raise InputError(f"{shown(key)} is given twice with different values; remove one")
        table[key] = value
    return table


def parse_json(text: str) -> Any:
    try:
        return _shallow(json.loads(text, object_pairs_hook=without_conflicts))
    except json.JSONDecodeError as error:
        raise json_mistake(error) from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError(TOO_DEEP) from None


def json_mistake(error: json.JSONDecodeError, lines_before: int = 0) -> InputError:
    # Quoted, so that a no-break space or a curly quote shows.
    near = shown(error.doc[max(0, error.pos - 10) : error.pos + 20])
    return InputError(
        f"line {lines_before + error.lineno}, column {error.colno}: not valid JSON ({error.msg}) "
        f"at {near}; check its quotes and brackets, and remove any comment or comma before a "
        "closing bracket"
    )


def parse_toml(text: str) -> dict[str, Any]:
    try:
        if _ENDLESS_KEY.search(text):
            raise RecursionError
        return cast(dict[str, Any], _shallow(tomllib.loads(text)))
    except tomllib.TOMLDecodeError as error:
        fix = 'write each key once, as `key = value`, with words in straight "quotes"'
        lines = text.split("\n")
        line = re.search(r"at line (\d+)", str(error))
        culprit = f" in {shown(lines[int(line[1]) - 1])}" if line else ""
        raise InputError(f"not valid TOML: {error}{culprit}; {fix}") from None
    except (RecursionError, ValueError):
        raise InputError(TOO_DEEP) from None


def _shallow(value: Any, room: int = limits.NESTING) -> Any:
    if room < 0:
        raise RecursionError
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _shallow(inner, room - 1)
    return value


def defused(cell: object) -> object:
    """A CSV cell that no spreadsheet takes for a formula."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
