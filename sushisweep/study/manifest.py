"""run.json: which sweep a folder holds, and which engine played it."""

import itertools
import json
import platform
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

from sushisweep import __version__
from sushisweep.errors import InputError, shown
from sushisweep.formats.files import write_atomically
from sushisweep.formats.sweep_file import load_sweep, sweep_table
from sushisweep.study.ledger import LEDGER, damaged
from sushisweep.study.migration import migrated
from sushisweep.sweep import Sweep

FORMAT_VERSION = 3
MANIFEST, TOURNAMENT = "run.json", "tournament.json"
EXTENDABLE = ("budget", "trials", "confirm_games", "curve_games")


@dataclass(frozen=True)
class Manifest:
    sweep: Sweep
    signature: str  # of the engine's released features
    fingerprint: str | None  # of this sweep's own agents; format 1 has none
    versions: dict[str, str]
    format_version: int = FORMAT_VERSION
    flat_budgets: bool = False  # it began in format 1, which turned TAG's budgets into iterations


def package_versions() -> dict[str, str]:
    versions = {"sushisweep": __version__, "python": platform.python_version()}
    return versions | {name: metadata.version(name) for name in ("numba", "numpy", "optuna")}


def write_manifest(folder: Path, manifest: Manifest) -> None:
    data = {
        "format_version": FORMAT_VERSION,
        "signature": manifest.signature,
        "fingerprint": manifest.fingerprint,
        "versions": manifest.versions,
        "flat_budgets": manifest.flat_budgets,
        "sweep": sweep_table(manifest.sweep),
    }
    write_atomically(folder / MANIFEST, json.dumps(data, indent=1) + "\n")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    # A later format may keep no run.json, but it will state its version in the summary.
    for stating in (path, folder / "summary.json"):
        refuse_newer_format(stating)
    if not path.exists() and (folder / TOURNAMENT).exists() and (folder / LEDGER).exists():
        raise InputError(f"{folder} holds a tournament, not a study; `report` opens it")
    try:
        if not path.exists() and not (folder / LEDGER).exists():
            what = "holds no run" if folder.is_dir() else "is not a folder"
            raise InputError(f"{folder} {what}; name the folder that `run` wrote")
        data = json.loads(path.read_bytes())
    except OSError as error:
        raise damaged(path, error.strerror) from None
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError):
        raise damaged(path, "it is not JSON") from None
    try:
        if data["format_version"] not in range(1, FORMAT_VERSION + 1):
            raise ValueError("its format_version is unknown")
        # Parameters added since then take their defaults, which leave play as it was.
        data = migrated(data)
        sweep, versions = load_sweep(dict(data["sweep"])), dict(data["versions"])
        hashes = str(data["signature"]), data.get("fingerprint")
        return Manifest(
            sweep, *hashes, versions, data["format_version"], bool(data.get("flat_budgets"))
        )
    except InputError as error:
        raise InputError(
            f"{path}: {error}. If a later release wrote this folder, upgrade sushisweep"
        ) from None
    except KeyError as error:
        raise damaged(path, f"{error} is missing") from None
    except (ValueError, TypeError, AttributeError, IndexError) as error:
        raise damaged(path, error) from None


def refuse_newer_format(path: Path) -> None:
    version = FORMAT_VERSION
    with suppress(OSError, ValueError, TypeError, KeyError, OverflowError, RecursionError):
        version = int(json.loads(path.read_bytes())["format_version"])
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path} has format version {version}, which is newer than this release reads "
            f"({FORMAT_VERSION}); upgrade sushisweep"
        )


def refused_changes(stored: Sweep, given: Sweep) -> list[str]:
    """Each difference, in words, that would mix results of two different studies."""
    old, new = _comparable(stored), _comparable(given)
    for key in EXTENDABLE:
        if key in old["study"] and key in new["study"]:
            old["study"][key] = max(old["study"][key], new["study"][key])
    changes = dict.fromkeys(differences(old, new, ""))
    return sorted(changes, key=lambda change: not change.startswith("line"))


def _comparable(sweep: Sweep) -> dict[str, Any]:
    """The sweep under the keys of its file. What an agent is called does not change play."""
    data = sweep_table(sweep)
    data["fixed_order"] = bool(sweep.fixed_order)
    del data["agent"]["name"]
    for trial, entry in enumerate(data["experiments"]):
        del entry["agent"]["name"]
        if sweep.lineups_of(trial) == sweep.lineups:
            entry |= {"players": None, "opponents": []}
    for entry in (*data["lineups"], *data["experiments"]):
        for opponent in entry.get("opponents", ()):
            del opponent["name"]
    return data


def differences(old: Any, new: Any, place: str) -> Iterator[str]:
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
        then, now = (text and "..." * bool(start) + text[start:] for text in (then, now))
        yield f"{line} was {shown(then)} and is now {shown(now)}"
    elif old != new:
        yield f"{place} was {shown(old)} and is now {shown(new)}"
