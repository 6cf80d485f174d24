"""Reading TAG's player files. What cannot be carried over is refused by name."""

import logging
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sushisweep.agents.agent import Agent, preset
from sushisweep.agents.keywords import BUILT_IN
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.tag.tag_budget import JAVA_INT, budget_kind, budget_values
from sushisweep.agents.tag.tag_classes import (
    ACTION_HEURISTIC_KEYS,
    BACKUP_KEYS,
    BARE_PLAYERS,
    BASIC_MCTS,
    CLASSES,
    FILE_KEY,
    FIRST_ACTION,
    FULL_MCTS,
    HEURISTICS,
    MAST_KEYS,
    RANDOM_IN_EFFECT,
    RANDOM_PLAYER,
    TAGS_OWN_KEYS,
    WITHOUT_KEY,
    PlayerClass,
)
from sushisweep.errors import InputError, fold, located, shown
from sushisweep.io.text import PathLike
from sushisweep.io.values import keyed, number, whole_number

log = logging.getLogger("sushisweep")

BUDGET_KEYS = {"budgetType": "BUDGET_FM_CALLS", "budget": 4000, "breakMS": 0}
TOURNAMENT_KEYS = {
    "game",
    "nplayers",
    "matchups",
    "playerdirectory",
    "playerrange",
    "focusplayer",
    "searchspace",
}
_LABELS = ("class", "name", "randomSeed", "resetSeedEachGame")  # none changes an agent's strength
_ACTION_SPACE = ("actionSpaceStructure", "actionSpaceFlexibility", "actionSpaceContext")
_COMMON = {**dict.fromkeys(_ACTION_SPACE, ("Default",)), "actionRestriction": (None,)}
_LARGEST_TIE_BREAK = 1e-4
_OUT_OF_REACH = 100_000  # of any score or count of visits


class NotModelled(InputError):
    """A value that TAG knows, and that would make a different agent here."""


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
        if given := [key for key in table if fold(str(key)) not in map(fold, (*_LABELS, "args"))]:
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
    standard = {*map(fold, (*CLASSES[name].keys, *BUDGET_KEYS, *_LABELS, *_COMMON))}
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
    settings = [key for key in table if fold(str(key)) not in map(fold, _LABELS)]
    if settings and not re.search("param|config|setting", java_class.rpartition(".")[2].lower()):
        log.warning(
            "%s: %s seems to be a player's class, and TAG gives such a class no settings. %s are "
            "obeyed here, so your results in TAG came from other values.",
            origin,
            _whole_name(java_class),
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
        return _evaluation(heuristic)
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
        f"class {_whole_name(name)} cannot be carried over: {reason}. These load: "
        f"{', '.join(known)}. For a player of your own, write its changes as a heuristic file (see "
        "docs/search.md), and add `--set heuristic=FILE.py`"
    )


def settings_of(table: Mapping[str, Any], kind: PlayerClass, origin: str) -> dict[str, Any]:
    """The keys that can shape play, with TAG's defaults. Whatever TAG would not obey is noted."""
    defaults = {name: key.default for name, key in kind.keys.items()} | BUDGET_KEYS
    affecting_play = (*defaults, *kind.only, *_COMMON, "epsilon")
    known = {fold(name): name for name in (*affecting_play, *kind.ignored, *_LABELS)}
    given = keyed({key: table[key] for key in table if fold(str(key)) in known}, known.values())
    if unknown := [key for key in table if fold(str(key)) not in known]:
        log.warning(
            "%s: TAG's class has no %s, so it is ignored, as in TAG.",
            origin,
            ", ".join(map(shown, unknown[:20])),
        )
    idle = (*kind.ignored, *_switched_off(given))
    settings = {
        key: value
        for key, value in (defaults | given).items()
        if key in affecting_play and key not in idle
    }
    ignored = [key for key in given if key in idle]
    # A setting that we lack, such as an action heuristic, may be what makes TAG use these keys.
    if ignored and _is_modelled(kind, settings):
        log.warning(
            "%s: with these settings %s changes nothing, here or in TAG.",
            origin,
            ", ".join(ignored),
        )
    typed = {known[fold(str(key))]: key for key in table if fold(str(key)) in known}
    for name in [name for name in defaults if name in given and name in settings]:
        if difference := _difference_in_tag(name, typed[name], given[name], defaults[name], kind):
            log.warning(
                "%s: %s. It is obeyed here, so your results in TAG may come from another agent.",
                origin,
                difference,
            )
    return settings


def _switched_off(given: Mapping[str, Any]) -> list[str]:
    """The keys of the full MCTS that need a setting which the file lacks, in any of its choices."""

    def may_be(key: str, wanted: str) -> bool:
        choices = given[key] if isinstance(given.get(key), list) else [given.get(key)]
        return any(fold(str(choice)) == wanted for choice in choices)

    keys: list[str] = []
    if not may_be("rolloutType", "mast") and not may_be("oppModelType", "mast"):
        keys += MAST_KEYS
    if not may_be("useMASTAsActionHeuristic", "true"):
        keys += ACTION_HEURISTIC_KEYS
    return keys


def _is_modelled(kind: PlayerClass, settings: Mapping[str, Any]) -> bool:
    try:
        for key in kind.only.keys() & settings:
            read_setting(kind, key, settings[key], settings)
    except InputError:
        return False
    return True


def _difference_in_tag(
    name: str, typed: str, value: object, default: object, kind: PlayerClass
) -> str | None:
    """How TAG would treat a key or value that we accept more loosely."""
    words = kind.keys[name].words if name in kind.keys else {}
    if typed != name:
        return f"TAG itself would ignore {shown(typed)}, as it knows only '{name}'"
    values = value if isinstance(value, list) else [value]
    if type(default) is int and any(isinstance(item, float) for item in values):
        return f"TAG itself would ignore {name} = {value}, as it must be written without a point"
    is_quoted = isinstance(value, str) and isinstance(default, int | float)
    is_misspelt = isinstance(value, str) and (
        (value not in words and fold(value) in map(fold, words))
        or (name == "budgetType" and not (value.startswith("BUDGET_") and value.isupper()))
    )
    return f"TAG itself would refuse {name} = {shown(value)}" if is_quoted or is_misspelt else None


def read_setting(
    kind: PlayerClass, key: str, value: object, settings: Mapping[str, Any]
) -> dict[str, Any]:
    """Our parameters for one of TAG's keys. The budget's keys are read together, elsewhere."""
    if key == "heuristic":
        return _evaluation(kind.keys[key].default if value is None else value)
    if key in kind.keys:
        declared = kind.keys[key]
        if not declared.words:
            with located(key):
                value = _as_tag_takes_it(key, value)
                return {declared.parameter: PARAMETERS[declared.parameter].read(value)}
        words = {fold(word): ours for word, ours in declared.words.items()}
        if key == "information" and fold(str(settings["opponentTreePolicy"])) == "multitree":
            words["closedloop"] = False  # as TAG changes it
        if fold(str(value)) in words:
            return {declared.parameter: words[fold(str(value))]}
        fix = f"use one of: {', '.join(declared.words)}"
    elif key in ACTION_HEURISTIC_KEYS:
        low, high = ACTION_HEURISTIC_KEYS[key]
        if low <= number(value, key, -1e300, 1e300) <= high:
            return {}
        fix = "with useMASTAsActionHeuristic it steers the tree by MAST, which is not modelled"
    elif key == "epsilon":
        if number(value, key, 0, JAVA_INT) <= _LARGEST_TIE_BREAK:
            return {}
        fix = f"above {_LARGEST_TIE_BREAK} it does more than break ties; use TAG's 1e-6"
    else:
        modelled = (kind.only | _COMMON).get(key, (value,))
        policy = str(settings.get("backupPolicy", "MonteCarlo"))
        is_ignored = key in BACKUP_KEYS and not any(word in policy for word in BACKUP_KEYS[key])
        is_beyond = (
            key == "maxBackupThreshold" and number(value, key, -1e300, 1e300) >= _OUT_OF_REACH
        )
        if (
            is_ignored
            or is_beyond
            or value in modelled
            or fold(str(value)) in (fold(str(allowed)) for allowed in modelled)
        ):
            return {}
        fix = (
            "it is not modelled; remove it"
            if modelled[0] is None
            else f"only {modelled[0]!r} is modelled"
        )
    raise NotModelled(f"{key} = {shown(value)} cannot be carried over: {fix}")


def _as_tag_takes_it(key: str, value: object) -> object:
    """TAG accepts any number for these keys, and plays alike with all that lie beyond a limit."""
    if key not in ("FPU", "MASTBoltzmann", "MASTGamma"):
        return value
    parameter = PARAMETERS[CLASSES[FULL_MCTS].keys[key].parameter]
    given = number(value, key, -1e300, 1e300)
    if key == "FPU" and given >= _OUT_OF_REACH:
        return parameter.default
    return min(max(given, parameter.low), parameter.high)


def _evaluation(heuristic: object) -> dict[str, Any]:
    table = heuristic if isinstance(heuristic, Mapping) else {"class": heuristic}
    given = {fold(str(key)): value for key, value in table.items()}
    name = str(given.pop("class", heuristic)).strip()
    for evaluation, known in HEURISTICS.items():
        if name.casefold() != known.casefold():
            continue
        values: dict[str, Any] = {"evaluation": evaluation}
        if evaluation == "win_plus":
            if not isinstance(scales := given.pop("args", None), list) or len(scales) != 1:
                raise InputError(f'heuristic {known} needs its scale, as in "args": [1.0]')
            values["win_plus_scale"] = scales[0]
        if extra := [key for key, value in given.items() if value != []]:
            raise InputError(
                f"heuristic: {shown(extra[0])} cannot be carried over: TAG's class has no such key"
            )
        return values
    raise NotModelled(
        f"heuristic {_whole_name(name)} is Java code, and cannot be carried over. Write it as a "
        "heuristic file (see docs/heuristics.md, or `sushisweep init --heuristic`) and add "
        "`--set heuristic=FILE.py`, with `export` if you need an agent file of it. Or use one of: "
        f"{', '.join(HEURISTICS.values())}"
    )


def budget_of(settings: Mapping[str, Any], agent: Agent, origin: str) -> dict[str, Any]:
    kind = budget_kind(settings["budgetType"], agent["search"])
    break_ms = whole_number(settings["breakMS"], "breakMS", 0, JAVA_INT)
    return budget_values(kind, settings["budget"], break_ms, agent, origin)


def _whole_name(java_class: object) -> str:
    """Unlike other values in messages, a class is known by how its name ends."""
    return repr(str(java_class)[-200:])
