"""run.json: what a folder is to play, and which engine played it."""

import itertools
import json
import platform
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar

from sushisweep._version import __version__
from sushisweep.arena.signature import SIGNATURE
from sushisweep.errors import InputError, shown
from sushisweep.io.writing import write_atomically
from sushisweep.runs import migration
from sushisweep.runs.ledger import LEDGER, damaged

FORMAT_VERSION = 4
MANIFEST = "run.json"
KINDS = {"sweep": "study", "tournament": "tournament", "ladder": "ladder", "curve": "curve"}
Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Manifest:
    path: Path
    kind: str  # one of KINDS, under which the file has the plan
    plan: dict[str, Any]
    stamp: dict[str, Any]  # format_version, signature, fingerprint (of its agents' play), versions
    revisions: list[dict[str, Any]]  # of a study; all but the last have a plan and a stamp too

    def parsed(self, parse: Callable[[dict[str, Any]], Parsed]) -> Parsed:
        """Parameters added since it was written take their defaults, which leave play alone."""
        with blaming(self.path):
            return parse(self.plan)


def package_versions() -> dict[str, str]:
    versions = {"sushisweep": __version__, "python": platform.python_version()}
    return versions | {name: metadata.version(name) for name in ("numba", "numpy", "optuna")}


def write_manifest(
    folder: Path, kind: str, plan: dict[str, Any], fingerprint: str, **more: object
) -> None:
    stamp = {"signature": SIGNATURE, "fingerprint": fingerprint, "versions": package_versions()}
    data = stamp | {"format_version": FORMAT_VERSION, kind: plan} | more
    write_atomically(folder / MANIFEST, json.dumps(data, indent=1) + "\n")


def manifest_path(folder: Path) -> Path | None:
    paths = (folder / name for name in (MANIFEST, *migration.EARLIER_MANIFESTS))
    return next(filter(Path.exists, paths), None)


def read_manifest(folder: Path, kind: str | None = None) -> Manifest:
    """With `kind`, a folder of another kind is refused."""
    path = manifest_path(folder) or folder / MANIFEST
    # A later format may keep no run.json, but it will state its version in the summary.
    for stating in (path, folder / "summary.json"):
        _refuse_newer_format(stating)
    if not path.exists() and not (folder / LEDGER).exists():
        what = "holds no run" if folder.is_dir() else "is not a folder"
        raise InputError(f"{folder} {what}; name the folder that `run` wrote")
    with blaming(path):
        stamp = migration.migrated(json.loads(path.read_bytes()))
        (found,) = KINDS.keys() & stamp
        manifest = Manifest(path, found, stamp.pop(found), stamp, stamp.pop("revisions", []))
    if kind not in (None, found):
        raise InputError(f"{folder} holds a {KINDS[found]}, not a {KINDS[str(kind)]}; name another")
    return manifest


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(
            f"{path}: {error}. If a later release wrote this folder, upgrade sushisweep"
        ) from None
    except OSError as error:
        raise damaged(path, error.strerror) from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(path, repr(error)) from None


def _refuse_newer_format(path: Path) -> None:
    version = FORMAT_VERSION
    with suppress(OSError, ValueError, TypeError, KeyError, OverflowError, RecursionError):
        version = int(json.loads(path.read_bytes())["format_version"])
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, which is newer than this release reads "
            f"({FORMAT_VERSION}); upgrade sushisweep"
        )


def differences(old: Any, new: Any, place: str = "") -> Iterator[str]:
    """Between two plans, in words."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            inner = f"{place}.{key}".lstrip(".")
            if key in old and key in new:
                yield from differences(old[key], new[key], inner)
            else:
                yield f"{inner} was {'removed' if key in old else 'added'}"
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"the number of {place} was {len(old)} and is now {len(new)}"
        else:
            for number, pair in enumerate(zip(old, new, strict=True), start=1):
                yield from differences(*pair, f"{place}[{number}]")
    elif old != new and place.endswith("heuristic_source") and old and new:
        pairs = enumerate(itertools.zip_longest(old.split("\n"), new.split("\n")), start=1)
        number, (then, now) = next((number, pair) for number, pair in pairs if pair[0] != pair[1])
        line = f"line {number} of {place.removesuffix('_source')}"
        alike = itertools.takewhile(bool, map(str.__eq__, then or "", now or ""))
        start = max(0, sum(alike) - 30)
        then, now = (text and ("..." if start else "") + text[start:] for text in (then, now))
        yield f"{line} was {shown(then)} and is now {shown(now)}"
    elif old != new:
        yield f"{place} was {shown(old)} and is now {shown(new)}"


def listed_changes(changes: Sequence[str], most: int) -> str:
    more = len(changes) - most
    return "; ".join(changes[:most]) + (f"; and {more} more" if more > 0 else "")
