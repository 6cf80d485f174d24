"""Runs one command, and turns what goes wrong into a message and a status."""

import errno
import gc
import glob
import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from types import FrameType
from typing import Any, NoReturn, TextIO

import click

from sushisweep.cli import commands as _registered  # noqa: F401
from sushisweep.cli.group import commands
from sushisweep.errors import InputError, SushisweepError, likely_name

FAILED, BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 1, 2, 130, 141


def main() -> NoReturn:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # it was closed, as by `>&-`
            setattr(sys, name, open(os.devnull, "w"))  # noqa: SIM115
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            # Windows would write a redirected export in a code page that loses Greek letters.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    _make_interrupts_stick()
    words = sys.argv[1:]
    status = run_command(expanded(words) if sys.platform == "win32" else words)
    for stream in (sys.stdout, sys.stderr):
        _flush_or_discard(stream)
    if status == INTERRUPTED:
        # Python would end with the signal instead, if the interrupt passed through an `exec`.
        os._exit(status)
    gc.freeze()  # collecting Numba's objects would only delay the exit
    sys.exit(status)


def expanded(words: Sequence[str]) -> list[str]:
    """Expand `~`, `*` and `?` as a Unix shell would, since the shells of Windows do not.

    A pattern that matches no file stays as it is. So do brackets, which a file's name may have.
    """
    result = []
    for word in words:
        if word == "~" or word.startswith(("~/", "~\\")):
            word = os.path.expanduser(word)
        is_pattern = "*" in word or "?" in word
        matches = glob.glob(word.replace("[", "[[]"), recursive=True) if is_pattern else []
        result += sorted(matches) or [word]
    return result


def run_command(words: Sequence[str]) -> int:
    """Run `sushisweep WORDS...` in this process, and return its status."""
    try:
        if "" in words:  # an empty path would mean this folder
            raise InputError(
                f"the argument after '{words[words.index('') - 1]}' is empty; fill it in"
            )
        with commands.make_context("sushisweep", list(words)) as context:
            status: int = commands.invoke(context) or 0
        sys.stdout.flush()
        return status
    except click.exceptions.Exit as done:  # after the help or the version
        return done.exit_code
    except click.UsageError as error:
        where = error.ctx.command_path if error.ctx else "sushisweep"
        return _fail(f"error: {_usage_message(error)} See `{where} --help`.", BAD_INPUT)
    except KeyboardInterrupt:
        is_stored = words[0] in ("run", "ladder", "curve") or (
            words[0] == "tournament" and "--out" in words
        )
        again = "; the same command resumes it" if is_stored else ""
        return _fail(f"interrupted{again}", INTERRUPTED)
    except InputError as error:
        return _fail(f"error: {error}", BAD_INPUT)
    except SushisweepError as error:
        return _fail(f"error: {error}", FAILED)
    except OSError as error:
        return PIPE_CLOSED if _is_closed_pipe(error) else _fail(f"error: {error}", FAILED)
    except MemoryError:
        return _fail("error: out of memory; use fewer --threads or iterations", FAILED)


def _usage_message(error: click.UsageError) -> str:
    """Click suggests any similar option or command. Keep a suggestion only if it is likely."""
    similar = getattr(error, "possibilities", None)
    if not similar:
        return error.format_message()
    typed = getattr(error, "option_name", None) or getattr(error, "command_name", "")
    guess = likely_name(str(typed), similar)
    return f"{error.message} Did you mean '{guess}'?" if guess else error.message


def _fail(message: str, status: int) -> int:
    with suppress(OSError):  # standard error may be on the full disk too
        print(f"sushisweep: {message}", file=sys.stderr)
    return status


def _is_closed_pipe(error: OSError) -> bool:
    """As after `| head`. Windows calls it an invalid argument, and names no file."""
    is_windows_form = sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or is_windows_form


def _flush_or_discard(stream: TextIO) -> None:
    """Python flushes at exit, and would report a failure a second time, with status 120."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _make_interrupts_stick() -> None:
    """Ctrl-C can land where Python drops or rewraps it, as in the compiler's callbacks.

    Leaving at once is safe then: a study survives being killed at any moment.
    """

    def leave(*_: object) -> NoReturn:
        os._exit(INTERRUPTED)

    def leave_if_dropped(dropped: Any) -> None:
        if issubclass(dropped.exc_type, KeyboardInterrupt):
            leave()
        sys.__unraisablehook__(dropped)

    def interrupt(_number: int, _frame: FrameType | None) -> None:
        signal.signal(signal.SIGINT, leave)  # a second Ctrl-C waits for nothing
        sys.excepthook = leave
        raise KeyboardInterrupt

    sys.unraisablehook = leave_if_dropped
    signal.signal(signal.SIGINT, interrupt)
