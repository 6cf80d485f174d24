"""Reading a sweep with its flags, and settling everything that it leaves open."""

import logging
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sushisweep.agents.agent import Agent, preset
from sushisweep.agents.agent_file import implied_rules
from sushisweep.agents.naming import told_apart
from sushisweep.arena.matchup import lineup
from sushisweep.errors import InputError, fold, located, shown
from sushisweep.io import limits, values
from sushisweep.io.text import read_table
from sushisweep.runs import migration
from sushisweep.tuning.space import grid_size
from sushisweep.tuning.sweep import Seats, StudySettings, Sweep

log = logging.getLogger("sushisweep")

_TOP_FLAGS = ("seed", "rules", "fixed_order")
_STUDY_FLAGS = ("games", "budget", "sampler")
_TOP_KEYS = (*_TOP_FLAGS, *Seats.model_fields)


def load_sweep(
    source: str | os.PathLike[str] | Mapping[str, Any] | Sweep,
    overrides: Mapping[str, Any] | None = None,
) -> Sweep:
    """The sweep in a file or mapping. Overrides beat it, except those that are None."""
    names = (*_TOP_FLAGS, *_STUDY_FLAGS, "players", "against", "set")
    given = values.keyed(overrides or {}, names, "override")
    flags = {key: value for key, value in given.items() if value not in (None, [], (), {})}
    if "against" in flags:
        flags["opponents"] = flags.pop("against")
    if isinstance(source, Sweep):
        if flags:
            raise InputError("a sweep that is already loaded takes no overrides; pass its file")
        return source
    # Flags are read apart, so that their mistakes are not blamed on the file.
    top = {key: flags[key] for key in _TOP_KEYS if key in flags}
    study = {key: flags[key] for key in _STUDY_FLAGS if key in flags}
    StudySettings.read(study)
    flagged = _declared({**top, "study": study, "experiments": [{"name": "flags"}]}, Path(), {})
    changes = flags.get("set", {})
    if isinstance(source, Mapping):
        return _settled(_declared(source, Path(), changes), flagged, changes)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a sweep is a file's path or a mapping, not {shown(source)}")
    table = read_table(source)
    with located(source):
        return _settled(_declared(table, Path(source).parent, changes), flagged, changes)


def _declared(table: Mapping[str, Any], folder: Path, changes: Mapping[str, Any]) -> Sweep:
    table = migration.migrated_sweep_file(table)
    _refuse_misplaced(table, tuple(StudySettings.model_fields), "move it under [study]")
    for key, section in table.items():
        if fold(str(key)) in ("agent", "space", "study"):
            with located(f"[{key}]"):
                _refuse_misplaced(section, _TOP_KEYS, "move it above every [table]")
    return Sweep.read(table, {"folder": folder, "changes": changes, "agent": preset("basic")})


def _refuse_misplaced(table: object, keys: tuple[str, ...], fix: str) -> None:
    """In TOML, a line added at the end of a file falls into its last table."""
    for key in table if isinstance(table, Mapping) else ():
        if fold(str(key)) in map(fold, keys):
            raise InputError(f"{shown(key)} is in the wrong place; {fix}")


def _settled(sweep: Sweep, flags: Sweep, changes: Mapping[str, Any]) -> Sweep:
    """With the flags applied and every seat filled. Settling it again changes nothing."""
    experiments = list(sweep.experiments)
    for dimension in sweep.space:
        if fold(dimension.name) in map(fold, changes):
            log.warning("%s is in [space], so setting it changes only the start.", dimension.name)
    tables = list(sweep.tables) or [Seats()]
    filled: list[tuple[Agent, ...]] = []
    for key, entries in (("lineups", tables), ("experiments", experiments)):
        for number, own in enumerate(entries, start=1):
            if key == "experiments" and not (own.opponents or own.players):
                filled.append(())
            elif key == "lineups" and not sweep.tables:
                filled.append(_opponents(sweep, flags))
            else:
                with located(f"[[{key}]] number {number}"):
                    filled.append(_opponents(sweep, own, flags))
    named = iter(told_apart(one for opponents in filled for one in opponents))
    seated = [
        own.model_copy(
            update={
                "players": len(opponents) + 1 if opponents else None,
                "opponents": tuple(next(named) for _ in opponents),
            }
        )
        for own, opponents in zip([*tables, *experiments], filled, strict=True)
    ]
    contrasts = []
    for number, contrast in enumerate(sweep.contrasts, start=1):
        with located(f"[[contrasts]] number {number}"):
            contrasts.append(contrast.among([one.name for one in experiments]))
    with located("[study]"):
        study = _settled_study(sweep, flags.study)
    settled = {key: getattr(flags, key) for key in flags.model_fields_set & {*_TOP_FLAGS}}
    if "rules" not in {*settled, *sweep.model_fields_set}:
        measured = [sweep.agent, *(one.agent for one in experiments)]
        settled["rules"] = implied_rules(measured, [one for row in filled for one in row])
    settled |= {"players": None, "opponents": (), "study": study}
    settled |= {"tables": tuple(seated[: len(tables)]), "contrasts": tuple(contrasts)}
    return sweep.model_copy(update=settled | {"experiments": tuple(seated[len(tables) :])})


def _opponents(*layers: Seats) -> tuple[Agent, ...]:
    """One for each other seat. Later layers beat earlier ones."""
    opponents: tuple[Agent, ...] = (preset("basic"),)
    players = 3
    for layer in layers:
        opponents = layer.opponents or opponents
        if len(layer.opponents) > 1:
            players = len(opponents) + 1
        elif len(set(opponents)) == 1:
            opponents = opponents[:1]
        players = layer.players or players
    return lineup(opponents, players).opponents


def _settled_study(sweep: Sweep, flags: StudySettings) -> StudySettings:
    study = sweep.study.model_copy(update=flags.model_dump(exclude_unset=True))
    if sweep.experiments:
        if study.budget:
            raise InputError("a budget is for tuning a [space]; experiments play `games` each")
        return study.model_copy(update={"trials": len(sweep.experiments)})
    if study.search_games > limits.CANDIDATES * study.games:
        raise InputError(
            f"a budget of {study.budget:,} at {study.games} games each passes the limit of "
            f"{limits.CANDIDATES:,} candidates; raise `games`"
        )
    if study.sampler != "grid":
        return study
    points = grid_size(sweep.space)
    if "trials" in study.model_fields_set:
        points = min(points, study.trials)
    if points > limits.TRIALS:
        raise InputError(
            f"the grid passes the limit of {limits.TRIALS:,} trials; "
            "make it smaller, or set `trials` to play a part of it"
        )
    return study.model_copy(update={"trials": points})


def sweep_table(sweep: Sweep) -> dict[str, Any]:
    """A settled sweep in the layout of its file, with every agent spelled out."""

    def given(part: Any) -> Any:
        if isinstance(part, dict):
            kept = {key: given(value) for key, value in part.items() if value is not None}
            return {key: value for key, value in kept.items() if key != "opponents" or value}
        return [*map(given, part)] if isinstance(part, list | tuple) else part

    table: dict[str, Any] = given(sweep.model_dump(by_alias=True))
    return table
