"""Writing files so that a crash or a full disk never leaves half of one."""

import errno
import hashlib
import io
import os
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

from sushisweep.errors import InputError, SushisweepError, located, shown

_WRONG_PLACE = (
    FileExistsError,
    FileNotFoundError,
    IsADirectoryError,
    NotADirectoryError,
    PermissionError,
)
# Windows gives EINVAL for a name with a character that it forbids, such as "?".
_WRONG_PLACE_CODES = (errno.EROFS, errno.ENAMETOOLONG, errno.EINVAL)


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace the file in one step, making its folder if need be. Text is stored as UTF-8."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    with replacing(Path(path)) as partial, partial.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A temporary file for the caller to write, which then replaces the target in one step."""
    partial = _partial(target)
    try:
        with _writing(target):
            target.parent.mkdir(parents=True, exist_ok=True)
            yield partial
            partial.replace(target)
    finally:
        with suppress(OSError):
            partial.unlink()


def append_to(path: Path, text: str) -> None:
    """A crash may leave a part of the text."""
    with _writing(path), path.open("ab") as file:
        file.write(text.encode())


def write_new(path: str | os.PathLike[str], text: str) -> None:
    """Write a file that must not exist yet."""
    with new_file(path) as file:
        file.write(text)


def write_all_new(texts: Mapping[Path, str]) -> None:
    """Write all of these new files or none, so that a command that failed can be run again."""
    for path in texts:
        refuse_existing(path)
    with ExitStack() as undo:
        for path, text in texts.items():
            write_new(path, text)
            undo.callback(path.unlink, missing_ok=True)
        undo.pop_all()


class _PartialFile(io.FileIO):
    """Its failures name the target, wherever the caller happens to write or flush."""

    def __init__(self, partial: Path, target: Path) -> None:
        with _writing(target):
            super().__init__(partial, "w")
        self._target = target

    def write(self, data: Any) -> int:
        with _writing(self._target):
            return super().write(data)


@contextmanager
def new_file(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """A file that must not exist yet. It gets its name once it is whole."""
    target = Path(path)
    make_folder(target.parent)
    refuse_existing(target)
    partial = _partial(target)
    stream = io.BufferedWriter(_PartialFile(partial, target))
    try:
        with io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="\n") as file:
            yield file
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
    with located(f"the result is kept as {partial}"):
        refuse_existing(target)
    try:
        partial.rename(target)
    except OSError as error:
        partial.unlink()
        raise _cannot_write(target, error) from None


def refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} already exists; choose another name, or remove it")


def _partial(target: Path) -> Path:
    return target.parent / f".{target.name[:50]}.{uuid.uuid4().hex[:8]}.partial"


def write_sealed(path: Path, content: bytes) -> None:
    """Write a lone picture or page. It replaces only another of ours that nobody has edited."""
    if path.is_file():
        earlier, size = path.read_bytes(), len(_seal(b""))
        if earlier[-size:] != _seal(earlier[:-size]):
            refuse_existing(path)
    write_atomically(path, content + _seal(content))


def _seal(content: bytes) -> bytes:
    """A comment in HTML and SVG; readers of PNG and PDF stop before it."""
    return f"\n<!-- sushisweep {hashlib.sha256(content).hexdigest()[:16]} -->\n".encode()


def make_folder(path: str | os.PathLike[str]) -> None:
    """Make an output folder and try it before the work, so that a failure costs no games."""
    probe = Path(path, f".{uuid.uuid4().hex}.partial")
    try:
        probe.parent.mkdir(parents=True, exist_ok=True)
        try:
            probe.write_bytes(b"probe")  # an empty file would still fit on a full disk
        finally:
            probe.unlink(missing_ok=True)
    except OSError as error:
        raise _cannot_write(Path(path), error) from None
    except ValueError:
        raise InputError(f"{shown(str(path))} cannot be a folder's name; choose another") from None


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise _cannot_write(path, error) from None


def _cannot_write(path: Path, error: OSError) -> SushisweepError:
    if isinstance(error, _WRONG_PLACE) or error.errno in _WRONG_PLACE_CODES:
        return InputError(f"{path}: cannot write here ({error.strerror}); choose another path")
    return SushisweepError(f"{path}: cannot write ({error.strerror}); fix that and run again")
