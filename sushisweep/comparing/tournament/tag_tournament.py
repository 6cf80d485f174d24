"""TAG's tournament files: who plays, at which tables, and how often."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.agents.tag.tag_budget import JAVA_INT
from sushisweep.agents.tag.tag_classes import RANDOM_PLAYER, RHEA
from sushisweep.agents.tag.tag_player import (
    TOURNAMENT_KEYS,
    is_our_export,
    read_player,
    refuse_tuner_settings,
)
from sushisweep.cards import MAX_PLAYERS, MIN_PLAYERS
from sushisweep.errors import InputError, fold, shown
from sushisweep.io import limits
from sushisweep.io.values import keyed, whole_number

log = logging.getLogger("sushisweep")

TAG_MODES = {
    "random": "round_robin",
    "exhaustive": "round_robin",
    "exhaustivesp": "self_play",
    "fixed": "fixed",
    "onevsall": "one_vs_all",
    "sequential": "pairs",
}
_KEYS = (
    "game",
    "nPlayers",
    "playerRange",
    "mode",
    "matchups",
    "playerDirectory",
    "focusPlayer",
    "budget",
    "seed",
    "distinctRandomSeeds",
    "gameParams",
)
_BUILT_IN_PLAYERS = {
    "mcts": "players.basicMCTS.BasicMCTSPlayer",
    "random": RANDOM_PLAYER,
    "rmhc": "players.rmhc.RMHCPlayer",
    "osla": "players.simple.OSLAPlayer",
    "rhea": RHEA,
}
_DEFAULT_PLAYERS = ("mcts", "random", "rmhc", "osla")
_CLASSES_WITH_BUDGET = ("players.mcts.mctsparams", "players.rhea.rheaparams")


@dataclass(frozen=True)
class TagTournament:
    entrants: tuple[Path | Agent, ...]  # files, folders and built-in players
    focus: Path | Agent | None
    players: tuple[int, ...]
    mode: str
    matchups: int
    budget: int
    seed: int


def is_tournament(table: Mapping[str, Any]) -> bool:
    keys = {fold(str(key)) for key in table}
    return bool(keys & TOURNAMENT_KEYS) and not keys & {"class", "heuristic", "base"}


def read_tournament_file(table: Mapping[str, Any], path: Path) -> TagTournament:
    refuse_tuner_settings(table)
    settings = _known_settings(table, path)
    if "sushigo" not in map(fold, str(settings.get("game", "SushiGo")).split("|")):
        raise InputError(f"game is {shown(settings['game'])}, but only SushiGo is played here")
    if settings.get("gameParams"):
        raise InputError("gameParams cannot be carried over; remove it, and choose --rules")
    directory = settings.get("playerDirectory")
    names = [directory] if directory else _DEFAULT_PLAYERS
    focus = settings.get("focusPlayer")
    mode = _mode(settings, path)
    players = settings.get("nPlayers")
    if players in (None, -1):
        players = settings.get("playerRange", "all")
    seed = settings.get("seed")
    return TagTournament(
        entrants=tuple(_find_player(name, path) for name in names),
        focus=_find_player(focus, path) if focus else None,
        players=player_counts(players),
        mode="one_vs_all" if focus else mode,
        matchups=_matchups(settings, path),
        budget=whole_number(settings.get("budget", 0), "budget", -JAVA_INT, JAVA_INT),
        # TAG's seed is a signed long, of which we keep the low bits.
        seed=0 if seed is None else whole_number(seed, "seed", -(2**63), 2**63) & limits.SEED,
    )


def _known_settings(table: Mapping[str, Any], path: Path) -> Mapping[str, Any]:
    """Under their usual spellings. The other keys are named in a warning."""
    known = {fold(key) for key in _KEYS}
    unused = [key for key in table if fold(str(key)) not in known]
    if unused:
        log.warning("%s: not used here: %s.", path, ", ".join(map(shown, unused[:20])))
    return keyed({key: value for key, value in table.items() if fold(str(key)) in known}, _KEYS)


def _mode(settings: Mapping[str, Any], path: Path) -> str:
    name = settings.get("mode", "random")
    if fold(str(name)) not in TAG_MODES:
        log.warning("%s: TAG has no mode %s, and would play `random`.", path, shown(name))
        name = "random"
    return TAG_MODES[fold(str(name))]


def _matchups(settings: Mapping[str, Any], path: Path) -> int:
    matchups = whole_number(settings.get("matchups", 100), "matchups", 1, limits.GAMES)
    seeds = settings.get("distinctRandomSeeds", 0)
    seeds = whole_number(seeds, "distinctRandomSeeds", 0, limits.GAMES)
    if seeds == 0:
        return matchups
    log.warning("%s: distinctRandomSeeds multiplies the games; each has its own deal.", path)
    return matchups * seeds


def takes_tournament_budget(player: Mapping[str, Any]) -> bool:
    """A tournament's budget reaches TAG's MCTS and RHEA and our exports, but not its Basic MCTS."""
    by_folded_key = {fold(str(key)): value for key, value in player.items()}
    class_name = str(by_folded_key.get("class")).strip().lower()
    return is_our_export(player) or class_name in _CLASSES_WITH_BUDGET


def with_budget(player: Mapping[str, Any], budget: int) -> Mapping[str, Any]:
    others = {key: value for key, value in player.items() if fold(str(key)) != "budget"}
    return others | {"budget": budget}


def player_counts(given: object) -> tuple[int, ...]:
    """From 3, "2,4", "3-5", "all" or a list."""
    if isinstance(given, str) and fold(given) == "all":
        given = f"{MIN_PLAYERS}-{MAX_PLAYERS}"
    if isinstance(given, str):
        given = given.split(",")
    entries = given if isinstance(given, list | tuple | range) else [given]
    counts: set[int] = set()
    for entry in entries:
        as_range = re.fullmatch(r"\s*(\d+)\s*-\s*(\d+)\s*", str(entry))
        ends = as_range.groups() if as_range else [entry]
        numbers = [whole_number(end, "players", MIN_PLAYERS, MAX_PLAYERS) for end in ends]
        counts.update(range(min(numbers), max(numbers) + 1))
    if not counts:
        raise InputError("players is empty; give a number such as 3, or a range such as 2-5")
    return tuple(sorted(counts))


def _find_player(name: object, file: Path) -> Path | Agent:
    """A file, a folder or a built-in player.

    TAG's paths start at the folder that it runs in, which is usually above the tournament file.
    """
    relative = str(name).replace("\\", "/")
    for folder in (file.parent, Path(), *file.absolute().parents):
        if (folder / relative).exists():
            return folder / relative
    if (key := relative.lower()) in _BUILT_IN_PLAYERS:
        return read_player({"class": _BUILT_IN_PLAYERS[key]}, key).named(key)
    raise InputError(f"there is no {shown(relative)} beside this file or above it; fix the path")
