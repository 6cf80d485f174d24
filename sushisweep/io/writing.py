"""Writing files so that a crash or a full disk never leaves half of one."""

import errno
import hashlib
import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from sushisweep.errors import InputError, SushisweepError, located, shown

_WRONG_PLACE = (FileExistsError, FileNotFoundError, IsADirectoryError, NotADirectoryError)


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace the file in one step, making its folder if need be. Text is stored as UTF-8."""
    target = Path(path)
    partial = _partial(target)
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    except OSError as error:
        raise _cannot_write(target, error) from None
    finally:
        with suppress(OSError):
            partial.unlink()


def append_to(path: Path, text: str) -> None:
    """A crash may leave a part of the text."""
    try:
        with path.open("ab") as file:
            file.write(text.encode())
    except OSError as error:
        raise _cannot_write(path, error) from None


def write_new(path: str | os.PathLike[str], text: str) -> None:
    """Write a file that must not exist yet."""
    with new_file(path) as file:
        file.write(text)


@contextmanager
def new_file(path: str | os.PathLike[str]) -> Iterator[TextIO]:
    """A file that must not exist yet. It gets its name once it is whole."""
    target = Path(path)
    make_folder(target.parent)
    refuse_existing(target)
    partial = _partial(target)
    try:
        with partial.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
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
    """Make an output folder and try it before the work, so that a wrong path costs no games."""
    probe = Path(path, f".{uuid.uuid4().hex}.partial")
    try:
        probe.parent.mkdir(parents=True, exist_ok=True)
        probe.touch(exist_ok=False)
        probe.unlink()
    except OSError as error:
        raise _cannot_write(Path(path), error) from None
    except ValueError:
        raise InputError(f"{shown(str(path))} cannot be a folder's name; choose another") from None


def _cannot_write(path: Path, error: OSError) -> SushisweepError:
    if isinstance(error, (*_WRONG_PLACE, PermissionError)) or error.errno == errno.EROFS:
        return InputError(f"{path}: cannot write here ({error.strerror}); choose another path")
    return SushisweepError(f"{path}: cannot write ({error.strerror}); fix that and run again")
