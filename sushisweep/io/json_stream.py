"""Streams of JSON records, such as games and positions, read as they arrive."""

import codecs
import io
import json
import logging
import re
from collections.abc import Iterator
from typing import Any

from sushisweep.errors import InputError, located
from sushisweep.io import limits
from sushisweep.io.text import (
    MARKS,
    TOO_DEEP,
    TOO_LONG,
    PathLike,
    json_mistake,
    opened,
    without_conflicts,
)

log = logging.getLogger("sushisweep")

_DECODER = json.JSONDecoder(object_pairs_hook=without_conflicts)
_BETWEEN_RECORDS = re.compile(rf"[\s,\[\]{MARKS}]*")  # records may stand together in a list


def source_name(path: PathLike | None) -> str:
    return "standard input" if path is None else str(path)


def json_records(path: PathLike | None) -> Iterator[tuple[int, Any]]:
    """Each record, with the line on which it starts. None is standard input."""
    with located(source_name(path)), opened(path) as file:
        records = _records(_whole_lines(file))
        first = next(records, None)
        if first is None:
            log.warning("%s is empty.", source_name(path))
            return
        yield first
        yield from records


def json_lines(path: PathLike | None) -> Iterator[tuple[int, Any]]:
    """A record for each line, or the InputError of a line that is not one."""
    with located(source_name(path)), opened(path) as file:
        lines = (line for text in _whole_lines(file) for line in io.StringIO(text))
        for number, line in enumerate(lines, start=1):
            if not line.strip().strip(MARKS):
                continue
            try:
                records = list(_records(iter([line]), number))
                if len(records) != 1:
                    raise InputError(f"line {number}: expected one record, not {len(records)}")
            except InputError as error:
                yield number, error
            else:
                yield records[0]


def _whole_lines(file: io.BufferedReader) -> Iterator[str]:
    """What has arrived and no more: a program at the other end may await an answer."""
    chunk = file.readline(4)
    characters = codecs.getincrementaldecoder(json.detect_encoding(chunk))(errors="replace")
    decoder = io.IncrementalNewlineDecoder(characters, translate=True)
    rest = ""
    while chunk:
        lines, end, rest = (rest + decoder.decode(chunk)).rpartition("\n")
        if len(rest) > limits.FILE_BYTES:
            lines = lines + end + rest
            end = "\n"
            rest = ""  # to be refused with its number
        yield lines + end
        chunk = file.read1(65_536)
    yield rest + decoder.decode(b"", final=True)


def _records(arrivals: Iterator[str], line: int = 1) -> Iterator[tuple[int, Any]]:
    """`text` always starts on `line`, and `start` is where the next record may begin in it."""
    text = ""
    start = 0
    open_lists = 0
    unfinished: json.JSONDecodeError | None = None
    for arrived in arrivals:
        text = text + arrived
        unfinished = None
        while not unfinished:
            gap = _BETWEEN_RECORDS.match(text, start)
            assert gap is not None
            open_lists += gap[0].count("[") - gap[0].count("]")
            line_start = text.rfind("\n", 0, gap.end()) + 1
            line += text.count("\n", 0, line_start)
            text = text[line_start:]
            start = gap.end() - line_start
            if start == len(text):
                break
            if len(text.partition("\n")[0]) > limits.FILE_BYTES:
                raise InputError(f"line {line}: {TOO_LONG}; put one record on each line")
            try:
                with located(f"line {line}"):
                    record, start = _DECODER.raw_decode(text, start)
            except json.JSONDecodeError as error:
                unfinished = error
                if text[error.pos :].strip() or len(text) > limits.FILE_BYTES:
                    raise _blamed(error, line) from None
            except InputError:
                raise
            except (RecursionError, ValueError):
                raise InputError(f"line {line}: {TOO_DEEP}") from None
            else:
                yield line, record
    if unfinished:
        raise _blamed(unfinished, line)
    if open_lists:
        raise InputError(f"line {line}: the brackets around the records do not match; is it whole?")


def _blamed(error: json.JSONDecodeError, line: int) -> InputError:
    """A record that was cut short goes wrong only in a later line, so name both."""
    if not error.doc[error.pos :].strip():
        is_long = len(error.doc) > limits.FILE_BYTES
        fault = TOO_LONG if is_long else "not valid JSON, as it is cut short; close its brackets"
        return InputError(f"line {line}: the record is {fault}")
    start = f"the record that starts on line {line}, " if error.lineno > 1 else ""
    return InputError(f"{start}{json_mistake(error, line - 1)}")
