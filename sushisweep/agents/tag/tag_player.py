"""Reading TAG's player files. What cannot be carried over is refused by name."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sushisweep.agents.agent import Agent, preset
from sushisweep.agents.keywords import BUILT_IN
from sushisweep.agents.tag.tag_classes import (
    BARE_PLAYERS,
    BASIC_MCTS,
    CLASSES,
    FILE_KEY,
    FIRST_ACTION,
    FULL_MCTS,
    MAST_KEYS,
    RANDOM_IN_EFFECT,
    RANDOM_PLAYER,
    TAGS_OWN_KEYS,
    WITHOUT_KEY,
)
from sushisweep.agents.tag.tag_settings import (
    BUDGET_KEYS,
    COMMON_KEYS,
    LABELS,
    NotModelled,
    budget_of,
    read_evaluation,
    read_setting,
    settings_of,
    whole_name,
)
from sushisweep.errors import InputError, fold, shown
from sushisweep.io.text import PathLike
from sushisweep.io.values import keyed

log = logging.getLogger("sushisweep")

TOURNAMENT_KEYS = {
    "game",
    "nplayers",
    "matchups",
    "playerdirectory",
    "playerrange",
    "focusplayer",
    "searchspace",
}


def is_tag_file(table: Mapping[str, Any]) -> bool:
    return any(fold(str(key)) in {"class", "budgettype", *TOURNAMENT_KEYS} for key in table)


def refuse_tuner_settings(table: Mapping[str, Any]) -> None:
    """TAG's tuner shares many keys with its tournaments."""
    for key, value in table.items():
        if fold(str(key)) == "searchspace":
            raise InputError(
                "these are the settings of TAG's tuner, not a player or a tournament. Make a sweep "
                f"of its search space with `sushisweep init --from {str(value)[-200:]}`"
            )


def is_our_export(table: Mapping[str, Any]) -> bool:
    return {"class", "search"} <= table.keys()


def read_player(
    table: Mapping[str, Any], origin: str, folder: Path = Path(), file: PathLike | None = None
) -> Agent:
    """The agent of a TAG player file in `folder`. A heuristic `file` stands for a Java class."""
    if is_our_export(table):
        return _read_export(table, origin, folder, file)
    if file and _is_own_class(table):
        return _read_own_class(table, origin, folder, file)
    name = player_class(table)
    if name in RANDOM_IN_EFFECT:
        log.warning(
            "%s loads as `random`, which it is in this game: %s.", origin, RANDOM_IN_EFFECT[name]
        )
        return preset("random")
    if name not in CLASSES:
        if given := [key for key in table if fold(str(key)) not in map(fold, (*LABELS, "args"))]:
            if name not in BARE_PLAYERS:
                raise InputError(
                    f"{', '.join(map(shown, given[:20]))} cannot be carried over: TAG's class "
                    "has no such key"
                )
            log.warning(
                "%s: TAG gives a player's class no settings, so %s do nothing; name %s instead.",
                origin,
                ", ".join(map(shown, given[:20])),
                BARE_PLAYERS[name],
            )
        if isinstance(args := table.get("args"), list) and any(
            isinstance(argument, Mapping) for argument in args
        ):
            raise InputError(
                "settings inside 'args' cannot be carried over; make them the file's own keys"
            )
        if name not in BARE_PLAYERS:
            return preset("random").replace({"search": "first"} if name == FIRST_ACTION else {})
        name = BARE_PLAYERS[name]
        table = {}
    kind = CLASSES[name]
    settings = settings_of(table, kind, origin)
    for key, value in settings.items():
        if isinstance(value, list):
            raise InputError(
                f"'{key}' is a list, so this is a search space and not a player; "
                "make a sweep of it with `sushisweep init --from FILE`"
            )
    if (
        fold(str(settings.get("information"))) == "closedloop"
        and fold(str(settings["opponentTreePolicy"])) != "multitree"
    ):
        log.warning(
            "%s loads as `random`: under Closed_Loop TAG never applies the tree's picks.", origin
        )
        return preset("random")
    values: dict[str, Any] = {"search": kind.search}
    for key, value in settings.items():
        if key != "heuristic":
            values |= read_setting(kind, key, value, settings)
    heuristic = settings["heuristic"] or kind.keys["heuristic"].default
    agent = Agent(values).replace(read_heuristic(heuristic, origin, folder, file))
    return agent.replace(budget_of(settings, agent, origin))


def _is_own_class(table: Mapping[str, Any]) -> bool:
    known = (*CLASSES, RANDOM_PLAYER, FIRST_ACTION, *BARE_PLAYERS, *RANDOM_IN_EFFECT)
    names = [
        str(value).strip().casefold() for key, value in table.items() if fold(str(key)) == "class"
    ]
    return bool(names) and names[0] not in map(str.casefold, known)


def _read_own_class(table: Mapping[str, Any], origin: str, folder: Path, file: PathLike) -> Agent:
    """It is taken for Basic MCTS, or full MCTS by its keys, with the file's changes."""
    keywords = {*map(fold, Agent({"heuristic": file}).keywords)}
    of_full = {*map(fold, CLASSES[FULL_MCTS].keys.keys() - CLASSES[BASIC_MCTS].keys)} - keywords
    name = FULL_MCTS if any(fold(str(key)) in of_full for key in table) else BASIC_MCTS
    standard = {*map(fold, (*CLASSES[name].keys, *BUDGET_KEYS, *LABELS, *COMMON_KEYS))}
    standard |= {"epsilon"} - keywords
    standard -= {*map(fold, ("FPU", *MAST_KEYS))} & keywords  # the file may have its own
    if rest := [key for key in table if fold(str(key)) not in standard | keywords]:
        raise InputError(
            f"{', '.join(map(shown, rest[:20]))} cannot be carried over: neither TAG's MCTS nor "
            f"{Path(file).name} has such a key. Make each a keyword of that file, or remove it"
        )
    _note_settings_of_player_class(table, origin)
    stock = {key: value for key, value in table.items() if fold(str(key)) in standard - {"class"}}
    agent = read_player(stock | {"class": name}, origin, folder, file)
    own = {key: value for key, value in table.items() if fold(str(key)) in keywords}
    return agent.replace(own if agent.file else own | {"heuristic": file})


def _note_settings_of_player_class(table: Mapping[str, Any], origin: str) -> None:
    """TAG passes a file's settings to a class of parameters, and none to a player's class."""
    java_class = next(
        str(value).strip() for key, value in table.items() if fold(str(key)) == "class"
    )
    settings = [key for key in table if fold(str(key)) not in map(fold, LABELS)]
    if settings and not re.search("param|config|setting", java_class.rpartition(".")[2].lower()):
        log.warning(
            "%s: %s seems to be a player's class, and TAG gives such a class no settings. %s are "
            "obeyed here, so your results in TAG came from other values.",
            origin,
            whole_name(java_class),
            ", ".join(map(shown, settings[:20])),
        )


def _read_export(
    table: Mapping[str, Any], origin: str, folder: Path, file: PathLike | None
) -> Agent:
    """A file for one of our Java classes, or for one that has every parameter."""
    tags = {key: table[key] for key in TAGS_OWN_KEYS if key in table}
    stock = CLASSES[BASIC_MCTS].keys
    values = {
        BUILT_IN + stock[key].parameter: tags[key]
        for key in stock.keys() & tags
        if key != "heuristic"
    }
    if FILE_KEY in table:
        values["heuristic"] = file or _file_beside(table[FILE_KEY], folder)
    elif "heuristic" in tags:
        values |= read_heuristic(tags["heuristic"], origin, folder, file)
    own = {key: value for key, value in table.items() if key not in (*tags, FILE_KEY)}
    if FILE_KEY not in table:  # then the keywords are inside `heuristic`
        own = {BUILT_IN + key: value for key, value in own.items()}
    agent = Agent(values | own)
    return agent.replace(budget_of(BUDGET_KEYS | tags, agent, origin))


def _file_beside(name: object, folder: Path) -> Path:
    path = folder / Path(str(name)).name
    if not path.is_file():
        raise NotModelled(
            f"its heuristic was made from {shown(name)}; put that file beside this one, or add "
            "`--set heuristic=FILE.py`"
        )
    return path


def read_heuristic(
    heuristic: object, origin: str, folder: Path, file: PathLike | None
) -> dict[str, Any]:
    """Our parameters for TAG's `heuristic`. A Java class's settings go to the file's keywords."""
    given = dict(heuristic) if isinstance(heuristic, Mapping) else {"class": heuristic}
    labels = ("class", fold(FILE_KEY), fold(WITHOUT_KEY))
    settings = {key: value for key, value in given.items() if fold(key) not in labels}
    if "evaluation" in settings:  # a built-in one, as we export it
        return settings
    try:
        return read_evaluation(heuristic)
    except NotModelled:
        if not file and FILE_KEY not in given:
            raise
    values: dict[str, Any] = {"heuristic": file or _file_beside(given[FILE_KEY], folder)}
    loaded = Agent(values)
    if WITHOUT_KEY in given:
        values[BUILT_IN + "without"] = given[WITHOUT_KEY]
    unused = []
    keywords = {fold(name): name for name in loaded.keywords}
    for key, value in settings.items():
        if key == "base" and isinstance(value, Mapping) and "evaluation" in value:
            values |= {
                BUILT_IN + name: weight
                for name, weight in read_heuristic(value, origin, folder, None).items()
            }
        elif fold(key) in keywords and key != "args":
            values[keywords[fold(key)]] = value
        elif value != []:
            unused.append(f"{key} = {shown(value)}")
    if unused:
        log.warning(
            "%s: not used, as %s has no such keyword: %s.",
            origin,
            loaded["heuristic"],
            ", ".join(unused),
        )
    return values


def player_class(table: Mapping[str, Any]) -> str:
    """Which of the classes that we model the file names. The whole name must match."""
    named = keyed({key: table[key] for key in table if fold(str(key)) == "class"}, ["class"])
    if not named:
        refuse_tuner_settings(table)
        if any(fold(str(key)) in TOURNAMENT_KEYS for key in table):
            raise InputError(
                "this describes a TAG tournament, not a player; play it with "
                "`sushisweep tournament`"
            )
        raise InputError(f'\'class\' is missing; add "class": "{BASIC_MCTS}"')
    name = str(named["class"]).strip()
    known = [*CLASSES, RANDOM_PLAYER, FIRST_ACTION]
    for java_class in (*known, *BARE_PLAYERS, *RANDOM_IN_EFFECT):
        if name.casefold() == java_class.casefold():
            return java_class
    is_lookalike = name.rpartition(".")[2] in (other.rpartition(".")[2] for other in known)
    reason = "it is not TAG's own class" if is_lookalike else "it is not modelled here"
    raise InputError(
        f"class {whole_name(name)} cannot be carried over: {reason}. These load: "
        f"{', '.join(known)}. For a player of your own, write its changes as a heuristic file (see "
        "docs/search.md), and add `--set heuristic=FILE.py`"
    )
