"""run.json: which sweep a folder holds, and which engine played it."""

import json
import platform
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import sushisweep
from sushisweep.agent import Agent
from sushisweep.arena.matchup import Lineup
from sushisweep.errors import InputError, shown
from sushisweep.formats.files import write_atomically
from sushisweep.parameters import PARAMETERS
from sushisweep.study.ledger import LEDGER, damaged
from sushisweep.sweep import Contrast, Dimension, Experiment, Published, StudySettings, Sweep

FORMAT_VERSION = 1
MANIFEST = "run.json"
EXTENDABLE = ("trials", "confirm_games", "curve_games")


@dataclass(frozen=True)
class Manifest:
    sweep: Sweep
    signature: str
    versions: dict[str, str]


def package_versions() -> dict[str, str]:
    versions = {"sushisweep": sushisweep.__version__, "python": platform.python_version()}
    return versions | {name: metadata.version(name) for name in ("numba", "numpy", "optuna")}


def write_manifest(folder: Path, manifest: Manifest) -> None:
    data = {
        "format_version": FORMAT_VERSION,
        "signature": manifest.signature,
        "versions": manifest.versions,
        "sweep": _stored(manifest.sweep),
    }
    write_atomically(folder / MANIFEST, json.dumps(data, indent=1) + "\n")


def read_manifest(folder: Path) -> Manifest:
    path = folder / MANIFEST
    # A later format may keep no run.json, but it will state its version in the summary.
    for stating in (path, folder / "summary.json"):
        _refuse_newer_format(stating)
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
        if data["format_version"] != FORMAT_VERSION:
            raise ValueError("its format_version is unknown")
        return Manifest(_restored(data["sweep"]), str(data["signature"]), dict(data["versions"]))
    except InputError as error:
        raise InputError(
            f"{path}: {error}. If a later release wrote this folder, upgrade sushisweep"
        ) from None
    except KeyError as error:
        raise damaged(path, f"{error} is missing") from None
    except (ValueError, TypeError, AttributeError) as error:
        raise damaged(path, error) from None


def _refuse_newer_format(path: Path) -> None:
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
        old["study"][key] = max(old["study"][key], new["study"][key])
    return list(_differences(old, new, ""))


def _comparable(sweep: Sweep) -> dict[str, Any]:
    """The sweep under the keys of its file. What an agent is called does not change play."""

    def seats(lineups: tuple[Lineup, ...]) -> list[dict[str, Any]]:
        return [
            {"players": one.players, "opponents": [*map(dict, one.opponents)]} for one in lineups
        ]

    data = _stored(sweep)
    data.update(agent=dict(sweep.agent), lineups=seats(sweep.lineups))
    data["space"] = {dimension.name: asdict(dimension) for dimension in sweep.space}
    for entry, experiment in zip(data["experiments"], sweep.experiments, strict=True):
        entry.update(agent=dict(experiment.agent), lineups=seats(experiment.lineups))
    return data


def _differences(old: Any, new: Any, place: str) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in {**old, **new}:
            inner = f"{place}.{key}".lstrip(".")
            if key in old and key in new:
                yield from _differences(old[key], new[key], inner)
            else:
                yield f"{inner} was {'removed' if key in old else 'added'}"
    elif isinstance(old, list) and isinstance(new, list):
        if len(old) != len(new):
            yield f"the number of {place} was {len(old)} and is now {len(new)}"
        else:
            for number, pair in enumerate(zip(old, new, strict=True), start=1):
                yield from _differences(*pair, f"{place}[{number}]")
    elif old != new:
        yield f"{place} was {shown(old)} and is now {shown(new)}"


def _stored(sweep: Sweep) -> dict[str, Any]:
    def agent(one: Agent) -> dict[str, Any]:
        return {"name": one.name, "values": dict(one)}

    def lineups(several: tuple[Lineup, ...]) -> list[list[dict[str, Any]]]:
        return [[agent(opponent) for opponent in one.opponents] for one in several]

    return {
        "name": sweep.name,
        "seed": sweep.seed,
        "rules": sweep.rules,
        "study": asdict(sweep.study),
        "space": [asdict(dimension) for dimension in sweep.space],
        "agent": agent(sweep.agent),
        "lineups": lineups(sweep.lineups),
        "experiments": [
            {
                "name": experiment.name,
                "fitted": experiment.fitted,
                "published": asdict(experiment.published),
                "agent": agent(experiment.agent),
                "lineups": lineups(experiment.lineups),
            }
            for experiment in sweep.experiments
        ],
        "contrasts": [asdict(contrast) for contrast in sweep.contrasts],
    }


def _restored(data: dict[str, Any]) -> Sweep:
    def agent(one: dict[str, Any]) -> Agent:
        # Parameters added since then take their defaults, which leave play as it was.
        return Agent(one["values"], name=one["name"])

    def lineups(several: list[list[dict[str, Any]]]) -> tuple[Lineup, ...]:
        return tuple(Lineup(tuple(map(agent, opponents))) for opponents in several)

    def with_tuples(table: dict[str, Any]) -> dict[str, Any]:
        return {key: tuple(item) if isinstance(item, list) else item for key, item in table.items()}

    study = StudySettings(**data["study"])
    for key, default in asdict(StudySettings()).items():
        if type(getattr(study, key)) is not type(default):
            raise ValueError(f"study.{key} has the wrong type")
    space = tuple(Dimension(**with_tuples(dimension)) for dimension in data["space"])
    if any(dimension.name not in PARAMETERS for dimension in space):
        raise ValueError("its space has an unknown parameter")
    return Sweep(
        name=data["name"],
        seed=data["seed"],
        rules=data["rules"],
        agent=agent(data["agent"]),
        lineups=lineups(data["lineups"]),
        space=space,
        study=study,
        experiments=tuple(
            Experiment(
                name=entry["name"],
                agent=agent(entry["agent"]),
                lineups=lineups(entry["lineups"]),
                fitted=entry["fitted"],
                published=Published(**with_tuples(entry["published"])),
            )
            for entry in data["experiments"]
        ),
        contrasts=tuple(Contrast(**contrast) for contrast in data["contrasts"]),
    )
