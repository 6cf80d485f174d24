"""The settings in TAG's player files, as our parameters. What TAG would not obey is noted."""

import logging
from collections.abc import Mapping
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.tag.tag_budget import JAVA_INT, budget_kind, budget_values
from sushisweep.agents.tag.tag_classes import (
    ACTION_HEURISTIC_KEYS,
    BACKUP_KEYS,
    CLASSES,
    FULL_MCTS,
    HEURISTICS,
    MAST_KEYS,
    PlayerClass,
)
from sushisweep.errors import InputError, fold, located, shown
from sushisweep.io.values import keyed, number, whole_number

log = logging.getLogger("sushisweep")

BUDGET_KEYS = {"budgetType": "BUDGET_FM_CALLS", "budget": 4000, "breakMS": 0}
LABELS = ("class", "name", "randomSeed", "resetSeedEachGame")  # none changes an agent's strength
_ACTION_SPACE = ("actionSpaceStructure", "actionSpaceFlexibility", "actionSpaceContext")
COMMON_KEYS = {**dict.fromkeys(_ACTION_SPACE, ("Default",)), "actionRestriction": (None,)}
_LARGEST_TIE_BREAK = 1e-4
_OUT_OF_REACH = 100_000  # of any score or count of visits


class NotModelled(InputError):
    """A value that TAG knows, and that would make a different agent here."""


def settings_of(table: Mapping[str, Any], kind: PlayerClass, origin: str) -> dict[str, Any]:
    """The keys that can shape play, with TAG's defaults. Whatever TAG would not obey is noted."""
    defaults = {name: key.default for name, key in kind.keys.items()} | BUDGET_KEYS
    affecting_play = (*defaults, *kind.only, *COMMON_KEYS, "epsilon")
    known = {fold(name): name for name in (*affecting_play, *kind.ignored, *LABELS)}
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
        return read_evaluation(kind.keys[key].default if value is None else value)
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
        modelled = (kind.only | COMMON_KEYS).get(key, (value,))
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


def read_evaluation(heuristic: object) -> dict[str, Any]:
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
        f"heuristic {whole_name(name)} is Java code, and cannot be carried over. Write it as a "
        "heuristic file (see docs/heuristics.md, or `sushisweep init --heuristic`) and add "
        "`--set heuristic=FILE.py`, with `export` if you need an agent file of it. Or use one of: "
        f"{', '.join(HEURISTICS.values())}"
    )


def budget_of(settings: Mapping[str, Any], agent: Agent, origin: str) -> dict[str, Any]:
    kind = budget_kind(settings["budgetType"], agent["search"])
    break_ms = whole_number(settings["breakMS"], "breakMS", 0, JAVA_INT)
    return budget_values(kind, settings["budget"], break_ms, agent, origin)


def whole_name(java_class: object) -> str:
    """Unlike other values in messages, a class is known by how its name ends."""
    return repr(str(java_class)[-200:])
