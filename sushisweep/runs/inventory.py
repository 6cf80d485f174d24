"""The one rule for whose files are whose: a file is ours while it is exactly as we wrote it."""

import hashlib
import itertools
import json
import logging
import os
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from sushisweep.errors import InputError
from sushisweep.io.writing import make_folder, write_atomically

log = logging.getLogger("sushisweep")

INVENTORY = ".written.json"
_NAMED = 8


class Inventory:
    """The checksums of what we wrote, by each file's path inside the folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._written: dict[str, list[str]] = {}
        with suppress(OSError, ValueError, TypeError, AttributeError):  # then nothing is ours
            listed = json.loads((folder / INVENTORY).read_bytes()).items()
            self._written = {name: list(sums) for name, sums in listed if _is_inside(name)}

    def reserve(self, names: Iterable[str], is_ours: bool) -> None:
        """Before any game: refuse a folder that is not ours yet, if it has one of these files."""
        names = list(names)
        if taken := [name for name in names if self._is_foreign(name) and not is_ours]:
            more = f" and {len(taken) - _NAMED} more" if len(taken) > _NAMED else ""
            raise InputError(
                f"{self.folder} holds {', '.join(taken[:_NAMED])}{more}, which sushisweep did not "
                "write and could replace; move them, or choose another folder with --out"
            )
        for inner in sorted({(self.folder / name).parent for name in names}):
            make_folder(inner)

    def disown(self) -> None:
        self._written = {}
        self._save()

    def read(self, name: str) -> bytes | None:
        """A file's content, if it is ours."""
        with suppress(OSError):
            content = (self.folder / name).read_bytes()
            if _checksum(content) in self._written.get(name, ()):
                return content
        return None

    def write(self, files: Mapping[str, str | bytes]) -> None:
        """Make these our only files. Any other that is in their way is kept as a copy."""
        contents = {
            name: content.encode(errors="backslashreplace") if isinstance(content, str) else content
            for name, content in files.items()
        }
        # Listed first, so that a kill between two files leaves none that looks like the user's.
        earlier = {name: self._written.get(name, []) for name in contents}
        self._written |= {name: [*earlier[name], _checksum(contents[name])] for name in contents}
        self._save()
        for name, content in contents.items():
            path, checksum = self.folder / name, _checksum(content)
            try:
                set_aside(path, self._written[name])
                write_atomically(path, content)
                self._written[name] = [checksum]
            except (InputError, PermissionError):
                if not path.is_file():
                    raise
                log.warning(
                    "%s cannot be replaced, so it is out of date. Is it open in another program, "
                    "such as Excel? Close it and run the same command again; no game is lost.",
                    path,
                )
        for name in self._written.keys() - contents:  # out of date, and so misleading
            path = self.folder / name
            with suppress(OSError):
                if path.exists() and _checksum(path.read_bytes()) in self._written[name]:
                    path.unlink()
                if not path.exists():
                    del self._written[name]
        self._save()

    def _is_foreign(self, name: str) -> bool:
        return name not in self._written and os.path.lexists(self.folder / name)

    def _save(self) -> None:
        listed = json.dumps(self._written, indent=1, sort_keys=True)
        write_atomically(self.folder / INVENTORY, listed)


def set_aside(path: Path, replaceable: Collection[str] = ()) -> None:
    if path.is_file() and _checksum(path.read_bytes()) not in replaceable:
        copies = (path.with_stem(f"{path.stem}.earlier-{number}") for number in itertools.count(1))
        copy = next(copy for copy in copies if not os.path.lexists(copy))
        path.rename(copy)
        log.warning("The earlier %s is kept as %s.", path, copy.name)


def _is_inside(name: str) -> bool:
    return not Path(name).anchor and ".." not in Path(name).parts


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
