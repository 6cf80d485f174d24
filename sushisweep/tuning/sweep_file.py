"""Reading a sweep, applying the command's flags, and filling in whatever both leave open."""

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
from sushisweep.tuning.conditions import OWN_KEYS, Keys, seating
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
    """The sweep in a file or mapping. Overrides replace its values, unless they are None."""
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
    placeholder = [{"name": "flags"}]  # a sweep must have something to run
    flagged = _declared({**top, "study": study, "experiments": placeholder}, Path(), {})
    changes = flags.get("set", {})
    if isinstance(source, Mapping):
        return _resolved(_declared(source, Path(), changes), flagged, changes)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a sweep is a file's path or a mapping, not {shown(source)}")
    table = read_table(source)
    with located(source):
        return _resolved(_declared(table, Path(source).parent, changes), flagged, changes)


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
    if not isinstance(table, Mapping):
        return
    for key in table:
        if fold(str(key)) in map(fold, keys):
            raise InputError(f"{shown(key)} is in the wrong place; {fix}")


def _resolved(sweep: Sweep, flags: Sweep, changes: Mapping[str, Any]) -> Sweep:
    """With the flags applied and every seat filled. Resolving it again changes nothing."""
    for dimension in sweep.space:
        if fold(dimension.name) in map(fold, changes):
            log.warning("%s is in [space], so setting it changes only the start.", dimension.name)
    tables = sweep.tables or (Seats(),)
    keys = _keys_without_flags(sweep.keys, flags, changes)
    opponents = _told_apart([*_all_opponents(sweep, flags), *keys.get("opponents", ())])
    seated = [
        seats.model_copy(update={"players": len(row) + 1 if row else None, "opponents": row})
        for seats, row in zip([*tables, *sweep.experiments], opponents, strict=False)
    ]
    if "opponents" in keys:
        keys["opponents"] = tuple(opponents[len(seated) :])

    names = [experiment.name for experiment in sweep.experiments]
    contrasts = []
    for number, contrast in enumerate(sweep.contrasts, start=1):
        with located(f"[[contrasts]] number {number}"):
            contrasts.append(contrast.as_weights(names))
    with located("[study]"):
        study = _resolved_study(sweep, flags.study)

    update = {key: getattr(flags, key) for key in _TOP_FLAGS if key in flags.model_fields_set}
    if "rules" in keys:
        update["rules"] = keys["rules"][0]
    elif "rules" not in update and "rules" not in sweep.model_fields_set:
        measured = [sweep.agent, *(experiment.agent for experiment in sweep.experiments)]
        update["rules"] = implied_rules(measured, [agent for row in opponents for agent in row])
    update |= {
        "players": None,
        "opponents": (),
        "keys": keys,
        "study": study,
        "tables": tuple(seated[: len(tables)]),
        "experiments": tuple(seated[len(tables) :]),
        "contrasts": tuple(contrasts),
    }
    resolved = sweep.model_copy(update=update)
    with located("[conditions]"):
        resolved.check_conditions()
    return resolved


def _keys_without_flags(keys: Keys, flags: Sweep, changes: Mapping[str, Any]) -> dict[str, Any]:
    """A flag gives a key one value, so it no longer varies."""
    fixed = {fold(str(name)) for name in (*flags.model_fields_set & {*OWN_KEYS}, *changes)}
    if len(flags.opponents) > 1:
        fixed.add("players")
    for key in keys:
        if fold(key) in fixed:
            log.warning("%s is set by an option, so it is no longer a condition.", key)
    return {key: levels for key, levels in keys.items() if fold(key) not in fixed}


def _all_opponents(sweep: Sweep, flags: Sweep) -> list[tuple[Agent, ...]]:
    """For each line-up, and then for each experiment. One that uses the line-ups gets none."""
    opponents = []
    if not sweep.tables:
        opponents.append(_opponents(sweep, flags))
    for number, seats in enumerate(sweep.tables, start=1):
        with located(f"[[lineups]] number {number}"):
            opponents.append(_opponents(sweep, seats, flags))
    for number, experiment in enumerate(sweep.experiments, start=1):
        has_own_seats = experiment.opponents or experiment.players
        with located(f"[[experiments]] number {number}"):
            opponents.append(_opponents(sweep, experiment, flags) if has_own_seats else ())
    return opponents


def _told_apart(rows: list[tuple[Agent, ...]]) -> list[tuple[Agent, ...]]:
    """Different opponents get different names, across the whole sweep."""
    named = iter(told_apart(agent for row in rows for agent in row))
    return [tuple(next(named) for _ in row) for row in rows]


def _opponents(*layers: Seats) -> tuple[Agent, ...]:
    """An opponent for each other seat. A later layer overrides an earlier one."""
    opponents: tuple[Agent, ...] = (preset("basic"),)
    players = 3
    for layer in layers:
        opponents, players = seating(opponents, players, vars(layer))
    return lineup(opponents, players).opponents


def _resolved_study(sweep: Sweep, flags: StudySettings) -> StudySettings:
    study = sweep.study.model_copy(update=flags.model_dump(exclude_unset=True))
    if sweep.experiments:
        if study.budget:
            raise InputError("a budget is for tuning a [space]; experiments play `games` each")
        return study.model_copy(update={"trials": len(sweep.experiments)})
    if study.search_games > limits.CANDIDATES * study.games:
        raise InputError(
            f"a budget of {study.budget:,} at {study.games} games each exceeds the limit of "
            f"{limits.CANDIDATES:,} candidates; raise `games`"
        )
    if study.sampler != "grid":
        return study
    points = grid_size(sweep.space)
    if "trials" in study.model_fields_set:
        points = min(points, study.trials)
    if points > limits.TRIALS:
        raise InputError(
            f"the grid exceeds the limit of {limits.TRIALS:,} trials; "
            "make it smaller, or set `trials` to play a part of it"
        )
    return study.model_copy(update={"trials": points})


def sweep_table(sweep: Sweep) -> dict[str, Any]:
    """A loaded sweep in the layout of its file, with every agent spelled out."""
    table: dict[str, Any] = _without_unset(sweep.model_dump(by_alias=True))
    return table


def _without_unset(part: Any) -> Any:
    if isinstance(part, dict):
        return {
            key: _without_unset(value)
            for key, value in part.items()
            if value is not None and (value or key != "opponents")
        }
    if isinstance(part, list | tuple):
        return [_without_unset(item) for item in part]
    return part
