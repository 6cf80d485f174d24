"""Writing files so that a crash or a full disk never leaves half of one."""

import os
from contextlib import suppress
from pathlib import Path

from sushisweep.errors import InputError, SushisweepError

_WRONG_PLACE = (FileExistsError, FileNotFoundError, IsADirectoryError, NotADirectoryError)


def write_atomically(path: str | os.PathLike[str], content: str | bytes) -> None:
    """Replace the file in one step, making its folder if need be. Text is stored as UTF-8."""
    target = Path(path)
    partial = target.parent / f".{target.name[:50]}.{os.getpid()}.partial"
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


def write_new(path: str | os.PathLike[str], text: str) -> None:
    """Write a file that must not exist yet."""
    target = Path(path)
    make_folder(target.parent)
    try:
        target.touch(exist_ok=False)  # takes the name, or fails, in one step
    except FileExistsError:
        raise InputError(f"{target} already exists; name another file, or remove it") from None
    except OSError as error:
        raise _cannot_write(target, error) from None
    try:
        write_atomically(target, text)
    except BaseException:
        target.unlink()
        raise


def make_folder(path: str | os.PathLike[str]) -> None:
    """Make an output folder before the work, so that a wrong path costs no games."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise _cannot_write(Path(path), error) from None


def _cannot_write(path: Path, error: OSError) -> SushisweepError:
    if isinstance(error, (*_WRONG_PLACE, PermissionError)):
        return InputError(f"{path}: cannot write here ({error.strerror}); choose another path")
    return SushisweepError(f"{path}: cannot write ({error.strerror}); mend that and run again")
