"""Reading a sweep file, and checking all of it before any game is played."""

import logging
import math
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from importlib.resources import files
from pathlib import Path
from typing import Any, TypeVar

from sushisweep import limits, values
from sushisweep.agent import Agent
from sushisweep.arena.matchup import Lineup, lineup
from sushisweep.cards import MAX_PLAYERS, MIN_PLAYERS, RULE_SETS
from sushisweep.errors import InputError, fold, known_name, located, shown
from sushisweep.formats.agent_file import load_agent
from sushisweep.formats.sweep_parts import read_contrast, read_published, read_space
from sushisweep.formats.text import read_table
from sushisweep.sweep import (
    OBJECTIVES,
    SAMPLERS,
    SIGNALS,
    Dimension,
    Experiment,
    StudySettings,
    Sweep,
)

log = logging.getLogger("sushisweep")
Entry = TypeVar("Entry")

_SEAT_KEYS = ("players", "opponents")
_SETTING_KEYS = ("seed", "rules", *_SEAT_KEYS)
_KEYS = ("name", *_SETTING_KEYS, "lineups", "agent", "space", "study", "experiments", "contrasts")
_STUDY_KEYS = tuple(field.name for field in fields(StudySettings))
_FLAGS = ("seed", "rules", "players", "against", "set", "games")
_COUNTS = {
    "trials": (1, limits.TRIALS),
    "games": (1, limits.GAMES),
    "confirm_games": (1, limits.GAMES),
    "curve_games": (0, limits.GAMES),
    "playoff_games": (1, limits.GAMES),
    "parallel": (1, limits.PARALLEL),
    "finalists": (1, limits.PARALLEL),
}
_WORDS = {"sampler": SAMPLERS, "objective": OBJECTIVES, "signal": SIGNALS}


def starter_text() -> str:
    """The commented sweep that `init` writes."""
    return (files("sushisweep") / "data" / "starter.toml").read_text(encoding="utf-8")


def load_sweep(
    source: str | os.PathLike[str] | Mapping[str, Any] | Sweep,
    overrides: Mapping[str, Any] | None = None,
) -> Sweep:
    """The sweep in a file or mapping. Overrides beat it, except those that are None."""
    flags = _read_flags(overrides or {})
    if isinstance(source, Sweep):
        if flags:
            raise InputError("a sweep that is already loaded takes no overrides; pass its file")
        return source
    if isinstance(source, Mapping):
        return _read_sweep(source, Path(), flags)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a sweep is a file's path or a mapping, not {shown(source)}")
    table = read_table(source)
    with located(source):
        return _read_sweep(table, Path(source).parent, flags)


def _read_flags(overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Flags are checked apart, so that their mistakes are not blamed on the file."""
    given = values.keyed(overrides, _FLAGS, "override")
    flags = {key: value for key, value in given.items() if value not in (None, [], (), {})}
    for key, bounds in (("seed", (0, limits.SEED)), ("games", _COUNTS["games"])):
        if key in flags:
            flags[key] = values.whole_number(flags[key], key, *bounds)
    if "rules" in flags:
        flags["rules"] = known_name(flags["rules"], RULE_SETS, "rule set")
    if "set" in flags:
        Agent().replace(flags["set"])
    if "against" in flags:
        flags["opponents"] = flags.pop("against")
    return flags | _read_seats(flags, Path())


def _read_seats(table: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    seats: dict[str, Any] = {}
    if "players" in table:
        seats["players"] = values.whole_number(
            table["players"], "players", MIN_PLAYERS, MAX_PLAYERS
        )
    if "opponents" in table:
        given = table["opponents"]
        listed = values.items(
            given if isinstance(given, list | tuple) else [given], "opponents", 1, MAX_PLAYERS - 1
        )
        with located("opponents"):
            seats["opponents"] = [load_agent(opponent, folder) for opponent in listed]
    return seats


@dataclass(frozen=True)
class _Seating:
    """Line-ups from three layers of keys: the file's top level, an entry's own, and the flags."""

    folder: Path
    top: dict[str, Any]
    flags: dict[str, Any]

    def lineup(self, own: Mapping[str, Any]) -> Lineup:
        opponents, players = [Agent()], 3
        for layer in (self.top, _read_seats(own, self.folder), self.flags):
            opponents = layer.get("opponents", opponents)
            if len(layer.get("opponents", ())) > 1:
                players = len(opponents) + 1
            elif len(set(opponents)) == 1:
                opponents = opponents[:1]
            players = layer.get("players", players)
        return lineup(opponents, players)


def _read_sweep(given: Mapping[str, Any], folder: Path, flags: dict[str, Any]) -> Sweep:
    _refuse_misplaced(given, _STUDY_KEYS, "move it under [study]")
    table = values.keyed(given, _KEYS)
    for section in ("agent", "space", "study"):
        with located(f"[{section}]"):
            _refuse_misplaced(table.get(section), _SETTING_KEYS, "move it above every [table]")
    seating = _Seating(folder, _read_seats(table, folder), flags)
    with located("[agent]"):
        written = load_agent(table.get("agent", "basic"), folder)
    agent = _changed(written, flags.get("set"))
    lineups = _each(
        table, "lineups", limits.LINEUPS, lambda own: seating.lineup(values.keyed(own, _SEAT_KEYS))
    ) or (seating.lineup({}),)
    with located("[space]"):
        space = read_space(table.get("space", {}), agent)
    experiments = _each(
        table,
        "experiments",
        limits.EXPERIMENTS,
        lambda own: _read_experiment(own, written, lineups, seating),
    )
    if bool(space) == bool(experiments):
        raise InputError(
            "a sweep has [space] or [[experiments]], not both; split it into two files"
            if space
            else "there is nothing to run; add a [space] with a line such as "
            "`k = { low = 0.1, high = 2 }`, or [[experiments]]"
        )
    names = [experiment.name for experiment in experiments]
    _refuse_twins(names, "experiments")
    contrasts = _each(table, "contrasts", limits.EXPERIMENTS, lambda own: read_contrast(own, names))
    _refuse_twins([contrast.name for contrast in contrasts], "contrasts")
    with located("[study]"):
        study = _read_study(table.get("study", {}), flags, space, len(experiments))
    for dimension in space:
        if fold(dimension.name) in map(fold, flags.get("set", ())):
            log.warning("%s is in [space], so setting it changes only the start.", dimension.name)
    return Sweep(
        name=values.text(table.get("name", "Sushi Go! study"), "name"),
        seed=flags.get("seed", values.whole_number(table.get("seed", 1), "seed", 0, limits.SEED)),
        rules=flags.get("rules", known_name(table.get("rules", "official"), RULE_SETS, "rule set")),
        agent=agent,
        lineups=lineups,
        space=space,
        study=study,
        experiments=experiments,
        contrasts=contrasts,
    )


def _refuse_misplaced(table: object, keys: tuple[str, ...], mend: str) -> None:
    """In TOML, a line added at the end of a file falls into its last table."""
    for key in table if isinstance(table, Mapping) else ():
        if fold(str(key)) in map(fold, keys):
            raise InputError(f"{shown(key)} is in the wrong place; {mend}")


def _each(
    table: Mapping[str, Any], key: str, most: int, read: Callable[[Any], Entry]
) -> tuple[Entry, ...]:
    if isinstance(table.get(key), Mapping):
        raise InputError(f"{key} is a list; start each entry with [[{key}]], in double brackets")
    entries = []
    for number, entry in enumerate(values.items(table.get(key, []), key, 0, most), start=1):
        with located(f"[[{key}]] number {number}"):
            entries.append(read(entry))
    return tuple(entries)


def _refuse_twins(names: list[str], what: str) -> None:
    for name in names:
        if names.count(name) > 1:
            raise InputError(f"two {what} are named {shown(name)}; rename one")


def _changed(agent: Agent, changes: Mapping[str, Any] | None) -> Agent:
    return agent.replace(changes) if changes else agent


def _read_experiment(
    given: object, start: Agent, lineups: tuple[Lineup, ...], seating: _Seating
) -> Experiment:
    table = values.keyed(given, ("name", "agent", *_SEAT_KEYS, "fitted", "published"))
    values.require(table, "name")
    own = table.get("agent", {})
    with located("agent"):
        if isinstance(own, Mapping) and not isinstance(own, Agent) and not _has_base(own):
            agent = _changed(start, own)
        else:
            agent = load_agent(own, seating.folder)
    with located("published"):
        published = read_published(table.get("published", {}))
    return Experiment(
        name=values.text(table["name"], "name"),
        agent=_changed(agent, seating.flags.get("set")),
        lineups=(seating.lineup(table),) if table.keys() & _SEAT_KEYS else lineups,
        fitted=values.switch(table.get("fitted", False), "fitted"),
        published=published,
    )


def _has_base(table: Mapping[str, Any]) -> bool:
    return any(fold(str(key)) == "base" for key in table)


def _read_study(
    given: object, flags: dict[str, Any], space: tuple[Dimension, ...], experiments: int
) -> StudySettings:
    table = values.keyed(given, _STUDY_KEYS)
    for key, value in table.items():
        if key in _COUNTS:
            table[key] = values.whole_number(value, key, *_COUNTS[key])
        elif key in _WORDS:
            table[key] = known_name(value, _WORDS[key], key)
        else:
            table[key] = values.switch(value, key)
    table["games"] = flags.get("games", table.get("games", StudySettings.games))
    table.setdefault("playoff_games", min(2 * table["games"], limits.GAMES))
    study = StudySettings(**table)
    if experiments:
        return replace(study, trials=experiments)
    if study.sampler == "grid" and "trials" not in table:
        points = math.prod(len(dimension.grid()) for dimension in space)
        if points >= limits.TRIALS:
            raise InputError(
                f"the grid and the start agent pass the limit of {limits.TRIALS:,} trials; "
                "make the grid smaller, or set `trials` to play a part of it"
            )
        return replace(study, trials=points + 1)
    return study
