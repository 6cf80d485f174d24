"""Reading TAG's player files. What cannot be carried over is refused by name."""

import math
from collections.abc import Mapping
from typing import Any

from sushisweep.agent import Agent, preset
from sushisweep.errors import InputError, fold, located, shown
from sushisweep.formats.tag_budget import JAVA_INT, Budget, budget_kind
from sushisweep.parameters import PARAMETERS, Value
from sushisweep.values import keyed, number, whole_number

BASIC_MCTS = "players.basicMCTS.BasicMCTSParams"
RANDOM_PLAYER = "players.simple.RandomPlayer"
HEURISTICS = {
    "default": "players.heuristics.GameDefaultHeuristic",
    "score": "players.heuristics.ScoreHeuristic",
    "leader": "players.heuristics.LeaderHeuristic",
    "win_only": "players.heuristics.WinOnlyHeuristic",
}
PARAMETER_OF_KEY = {
    "K": "k",
    "rolloutLength": "rollout_length",
    "maxTreeDepth": "max_depth",
    "heuristic": "evaluation",
}
DEFAULTS: dict[str, Any] = {
    "K": math.sqrt(2),
    "rolloutLength": 10,
    "maxTreeDepth": 100,
    "heuristic": None,
    "budgetType": "BUDGET_FM_CALLS",
    "budget": 4000,
    "breakMS": 0,
}
_LABELS = ("class", "name", "randomSeed", "resetSeedEachGame")  # none changes an agent's strength
_ACTION_SPACE = ("actionSpaceStructure", "actionSpaceFlexibility", "actionSpaceContext")
_KEYS = (*DEFAULTS, *_LABELS, *_ACTION_SPACE, "epsilon", "actionRestriction")
_TOURNAMENT_KEYS = {"game", "nplayers", "matchups", "playerdirectory"}
_LARGEST_TIE_BREAK = 1e-4
_NEAREST_PRESETS = {
    "players.mcts.MCTSParams": "champion",
    "players.rhea.RHEAParams": "basic",
    "players.rmhc.RMHCParams": "basic",
}


def is_tag_file(table: Mapping[str, Any]) -> bool:
    return any(fold(str(key)) in {"class", "budgettype", *_TOURNAMENT_KEYS} for key in table)


def read_player(table: Mapping[str, Any], origin: str) -> Agent:
    """The agent of a TAG player file. `origin` names the file in notes."""
    if player_class(table) == RANDOM_PLAYER:
        _known_keys(table, _LABELS)
        return preset("random")
    settings = basic_settings(table)
    for key, value in settings.items():
        if isinstance(value, list):
            raise InputError(
                f"'{key}' is a list, so this is a search space and not a player; "
                "make a sweep of it with `sushisweep init --from FILE`"
            )
    values = {name: read_value(key, settings[key]) for key, name in PARAMETER_OF_KEY.items()}
    iterations = budget_of(settings).iterations(settings["budget"], origin)
    return preset("basic").replace({**values, "iterations": iterations})


def player_class(table: Mapping[str, Any]) -> str:
    """Which of the two classes that we model the file names. The whole name must match."""
    named = keyed({key: table[key] for key in table if fold(str(key)) == "class"}, ["class"])
    if not named:
        if any(fold(str(key)) in _TOURNAMENT_KEYS for key in table):
            raise InputError(
                "this describes a TAG tournament, not a player; name one of its player files"
            )
        raise InputError(f'\'class\' is missing; add "class": "{BASIC_MCTS}"')
    name = str(named["class"]).strip()
    for known in (BASIC_MCTS, RANDOM_PLAYER):
        if name.casefold() == known.casefold():
            return known
    is_lookalike = name.rpartition(".")[2] in ("BasicMCTSParams", "RandomPlayer")
    reason = "it is not TAG's own class" if is_lookalike else "its search is not modelled here"
    raise InputError(
        f"class {_whole_name(name)} cannot be carried over: {reason}. Only {BASIC_MCTS} and "
        f"{RANDOM_PLAYER} load; the nearest preset is '{_NEAREST_PRESETS.get(name, 'basic')}'"
    )


def basic_settings(table: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that shape Basic MCTS, with TAG's defaults. The rest must change nothing."""
    given = _known_keys(table, _KEYS)
    for key, value in given.items():
        for each in value if isinstance(value, list) else [value]:
            _check_harmless(key, each)
    return {key: given.get(key, default) for key, default in DEFAULTS.items()}


def _known_keys(table: Mapping[str, Any], keys: tuple[str, ...]) -> dict[str, Any]:
    unknown = [key for key in table if fold(str(key)) not in map(fold, keys)]
    if unknown:
        raise InputError(
            f"{', '.join(map(shown, unknown[:20]))} cannot be carried over: TAG's class has no "
            f"such key. Remove it, or use one of: {', '.join(keys)}"
        )
    return keyed(table, keys)


def _check_harmless(key: str, value: object) -> None:
    if key == "epsilon" and number(value, key, 0, JAVA_INT) > _LARGEST_TIE_BREAK:
        fix = f"above {_LARGEST_TIE_BREAK} it does more than break ties; use TAG's 1e-6"
    elif key in _ACTION_SPACE and fold(str(value)) != "default":
        fix = 'only "Default" is modelled'
    elif key == "actionRestriction" and value is not None:
        fix = "restrictions are Java code; remove it"
    else:
        return
    raise InputError(f"{key} = {shown(value)} cannot be carried over: {fix}")


def read_value(key: str, value: object) -> Value:
    """Our value for one of TAG's keys in PARAMETER_OF_KEY."""
    if key == "heuristic":
        return _evaluation(value)
    with located(key):
        return PARAMETERS[PARAMETER_OF_KEY[key]].read(value)


def _evaluation(heuristic: object) -> str:
    if heuristic is None:
        return "default"
    table = heuristic if isinstance(heuristic, Mapping) else {"class": heuristic}
    names = [value for key, value in table.items() if fold(str(key)) == "class"]
    for evaluation, known in HEURISTICS.items():
        if names and str(names[0]).strip().casefold() == known.casefold():
            with located("heuristic"):
                _known_keys(table, ("class",))
            return evaluation
    raise InputError(
        f"heuristic {_whole_name(names[0] if names else heuristic)} cannot be carried over; "
        f"use one of: {', '.join(HEURISTICS.values())}"
    )


def budget_of(settings: Mapping[str, Any]) -> Budget:
    return Budget(
        kind=budget_kind(settings["budgetType"]),
        break_ms=whole_number(settings["breakMS"], "breakMS", 0, JAVA_INT),
        rollout_length=whole_number(settings["rolloutLength"], "rolloutLength", 0, JAVA_INT),
        max_depth=whole_number(settings["maxTreeDepth"], "maxTreeDepth", 1, JAVA_INT),
    )


def _whole_name(java_class: object) -> str:
    """Unlike other values in messages, a class is known by how its name ends."""
    return repr(str(java_class)[-200:])
