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
    "random": "round_robin", "exhaustive": "round_robin", "exhaustivesp": "self_play",
    "fixed": "fixed", "onevsall": "one_vs_all", "sequential": "pairs",
}  # fmt: skip
_KEYS = (
    "game", "nPlayers", "playerRange", "mode", "matchups", "playerDirectory", "focusPlayer",
    "budget", "seed", "distinctRandomSeeds", "gameParams",
)  # fmt: skip
_BUILT_IN = {
    "mcts": "players.basicMCTS.BasicMCTSPlayer", "random": RANDOM_PLAYER,
    "rmhc": "players.rmhc.RMHCPlayer", "osla": "players.simple.OSLAPlayer", "rhea": RHEA,
}  # fmt: skip
_DEFAULT_PLAYERS = ("mcts", "random", "rmhc", "osla")
_OWN_BUDGET = ("players.mcts.mctsparams", "players.rhea.rheaparams")


@dataclass(frozen=True)
class TagTournament:
    entrants: tuple[Path | Agent, ...]  # files, folders and built-in players
    focus: Path | Agent | None
    players: tuple[int, ...]
    mode: str
    matchups: int
    budget: int
    seed: int | None


def is_tournament(table: Mapping[str, Any]) -> bool:
    keys = {fold(str(key)) for key in table}
    return bool(keys & TOURNAMENT_KEYS) and not keys & {"class", "heuristic", "base"}


def read_tournament_file(table: Mapping[str, Any], path: Path) -> TagTournament:
    refuse_tuner_settings(table)
    known = {*map(fold, _KEYS)}
    given = keyed({key: value for key, value in table.items() if fold(str(key)) in known}, _KEYS)
    if rest := [key for key in table if fold(str(key)) not in known]:
        log.warning("%s: not used here: %s.", path, ", ".join(map(shown, rest[:20])))
    if "sushigo" not in map(fold, str(given.get("game", "SushiGo")).split("|")):
        raise InputError(f"game is {shown(given['game'])}, but only SushiGo is played here")
    if given.get("gameParams"):
        raise InputError("gameParams cannot be carried over; remove it, and choose --rules")
    mode = TAG_MODES.get(fold(str(given.get("mode"))))
    if mode is None and "mode" in given:
        log.warning("%s: TAG has no mode %s, and would play `random`.", path, shown(given["mode"]))
    seeds = whole_number(
        given.get("distinctRandomSeeds", 0), "distinctRandomSeeds", 0, limits.GAMES
    )
    if seeds:
        log.warning("%s: distinctRandomSeeds multiplies the games; each has its own deal.", path)
    focus, seed, count = (given.get(key) for key in ("focusPlayer", "seed", "nPlayers"))
    named = [given["playerDirectory"]] if given.get("playerDirectory") else _DEFAULT_PLAYERS
    matchups = whole_number(given.get("matchups", 100), "matchups", 1, limits.GAMES)
    return TagTournament(
        entrants=tuple(_found(name, path) for name in named),
        focus=_found(focus, path) if focus else None,
        players=player_counts(given.get("playerRange", "all") if count in (None, -1) else count),
        mode="one_vs_all" if focus else mode or "round_robin",
        matchups=matchups * max(1, seeds),
        budget=whole_number(given.get("budget", 0), "budget", -JAVA_INT, JAVA_INT),
        seed=None if seed is None else whole_number(seed, "seed", -(2**63), 2**63) & limits.SEED,
    )


def with_budget(player: Mapping[str, Any], budget: int) -> Mapping[str, Any]:
    """A tournament's budget reaches TAG's MCTS and RHEA and our exports, but not its Basic MCTS."""
    by_fold = {fold(str(key)): value for key, value in player.items()}
    obeys = is_our_export(player) or str(by_fold.get("class")).strip().lower() in _OWN_BUDGET
    if budget <= 0 or not obeys:
        return player
    return {key: v for key, v in player.items() if fold(str(key)) != "budget"} | {"budget": budget}


def player_counts(given: object) -> tuple[int, ...]:
    """From 3, "2,4", "3-5", "all" or a list."""
    if isinstance(given, str) and fold(given) == "all":
        given = f"{MIN_PLAYERS}-{MAX_PLAYERS}"
    listed = given.split(",") if isinstance(given, str) else given
    counts: set[int] = set()
    for entry in listed if isinstance(listed, list | tuple | range) else [listed]:
        span = re.fullmatch(r"\s*(\d+)\s*-\s*(\d+)\s*", str(entry))
        ends = span.groups() if span else [entry]
        seats = [whole_number(end, "players", MIN_PLAYERS, MAX_PLAYERS) for end in ends]
        counts.update(range(min(seats), max(seats) + 1))
    if not counts:
        raise InputError("players is empty; give a number such as 3, or a range such as 2-5")
    return tuple(sorted(counts))


def _found(name: object, beside: Path) -> Path | Agent:
    """TAG starts a path at the folder that it runs in, which is usually above the file."""
    relative = str(name).replace("\\", "/")
    for start in (beside.parent, Path(), *beside.absolute().parents):
        if (start / relative).exists():
            return start / relative
    if (key := relative.lower()) in _BUILT_IN:
        return read_player({"class": _BUILT_IN[key]}, key).named(key)
    raise InputError(f"there is no {shown(relative)} beside this file or above it; fix the path")
