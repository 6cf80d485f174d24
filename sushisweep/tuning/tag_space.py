"""Turning a TAG search space, whose lists are the values to try, into a sweep."""

import json
import logging
import math
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import tomli_w

from sushisweep.agents.agent import Agent
from sushisweep.agents.budgets import KEYS as BUDGET_KEYS
from sushisweep.agents.tag import tag_player, tag_settings
from sushisweep.agents.tag.tag_classes import CLASSES, PlayerClass
from sushisweep.errors import InputError, fold, located
from sushisweep.io import limits
from sushisweep.io.text import PathLike, read_table
from sushisweep.io.values import items

log = logging.getLogger("sushisweep")

_LARGEST_GRID = 100
_BUDGET = 30_000
_SWEEP = """\
# Made from a TAG search space. `sushisweep export DIR --format tag` gives the result back to TAG.
seed = 1
rules = "tag-2026"  # the game as TAG plays it today
players = 3
opponents = ["basic"]  # presets, or agent and TAG files relative to this one

[agent]  # TAG's defaults, and the values that the space fixes
base = "basic"
{agent}

[space]
{space}

[study]
{study}
confirm_games = 4096
curve_games = 1024
"""


def sweep_text(path: PathLike, changes: Mapping[str, Any], folder: Path) -> str:
    """The sweep for the search space at `path`, with `changes` fixed. It will lie in `folder`."""
    table = read_table(path)
    changed = Agent(changes)
    names = [changed.parameter(key).name for key in changes]
    fixed = {name: changed[name] for name in names}
    weights: dict[str, list[Any]] = {}
    if changed.file:
        file = next(value for key, value in changes.items() if fold(key) == "heuristic")
        fixed["heuristic"] = Path(os.path.relpath(os.path.expanduser(file), folder)).as_posix()
        for key in [key for key in table if fold(key) == "heuristic"]:
            with located(path):
                weights = _weights(table.pop(key), str(path), file, changed)
    with located(path):
        start, space = _start_and_space(table, str(path), fixed, weights)

    combinations = math.prod(len(values) for values in space.values())
    if combinations <= _LARGEST_GRID:  # the starting agent is a trial too
        study = f'sampler = "grid"\ntrials = {combinations + 1}\ngames = 512'
    else:
        study = f"budget = {_BUDGET}  # games for the search"
    # These numbers and words are written the same in JSON and TOML.
    lines = [f"{name} = {{ choices = {json.dumps(values)} }}" for name, values in space.items()]
    return _SWEEP.format(agent=tomli_w.dumps(start).rstrip(), space="\n".join(lines), study=study)


def _start_and_space(
    table: dict[str, Any], origin: str, fixed: dict[str, Any], weights: dict[str, list[Any]]
) -> tuple[dict[str, Any], dict[str, list[Any]]]:
    """The values for [agent], and the choices for [space]."""
    class_name = tag_player.player_class(table)
    if class_name not in CLASSES:
        raise InputError(f"{class_name} has nothing to tune; use one of: {', '.join(CLASSES)}")
    kind = CLASSES[class_name]
    start, choices = _start_and_choices(kind, tag_settings.settings_of(table, kind, origin), origin)
    if fixed.keys() & BUDGET_KEYS:  # a fixed budget replaces TAG's, of whatever kind
        for name in BUDGET_KEYS:
            start.pop(name, None)
            choices.pop(name, None)
    start |= {name: values[0] for name, values in weights.items() if len(values) == 1}
    start |= fixed
    choices |= weights
    space = {
        name: values for name, values in choices.items() if len(values) > 1 and name not in fixed
    }
    if not space:
        raise InputError('there is nothing to tune; list the values to try: "K": [0.5, 1, 2]')
    return start, space


def _weights(heuristic: object, origin: str, file: PathLike, agent: Agent) -> dict[str, list[Any]]:
    """The values that a Java heuristic's settings list, under the file's keywords."""
    if isinstance(heuristic, list):
        log.warning("%s: its list of heuristics is not used; %s replaces them.", origin, file)
        return {}
    settings = tag_player.read_heuristic(heuristic, origin, Path(), file)
    settings.pop("heuristic", None)
    weights = {}
    for name, given in settings.items():
        parameter = agent.parameter(name)
        weights[name] = _distinct(parameter.read(value) for value in _listed(name, given))
    return weights


def _distinct(values: Iterable[Any]) -> list[Any]:
    return list(dict.fromkeys(values))


def _listed(key: str, value: object) -> list[Any]:
    return items(value, key, 1, limits.CHOICES) if isinstance(value, list) else [value]


def _start_and_choices(
    kind: PlayerClass, settings: Mapping[str, Any], origin: str
) -> tuple[dict[str, Any], dict[str, list[Any]]]:
    """By our parameters' names: the value to start from, and all that TAG's settings list."""
    listed = {key: _listed(key, value) for key, value in settings.items()}
    for key in ("budgetType", "breakMS"):
        if len(listed[key]) > 1:
            raise InputError(f"a list for '{key}' cannot be carried over; give it one value")
    start: dict[str, Any] = {"search": kind.search}
    choices: dict[str, list[Any]] = {}
    for key, values in listed.items():
        modelled = _modelled(kind, key, values, settings, origin)
        # The study starts from TAG's defaults, so that its verdict says what tuning gained.
        if len(modelled) > 1 and key in kind.keys:
            start |= tag_settings.read_setting(kind, key, kind.keys[key].default, settings)
        else:
            start |= modelled[0]
        for parameters in modelled:
            for name, value in parameters.items():
                choices[name] = _distinct([*choices.get(name, ()), value])

    first_values = {key: values[0] for key, values in listed.items()}
    budgets = [
        tag_settings.budget_of(first_values | {"budget": amount}, Agent(start), origin)
        for amount in listed["budget"]
    ]
    budget_key = next(key for key in reversed(BUDGET_KEYS) if key in budgets[0])
    choices[budget_key] = _distinct(
        budget[budget_key] for budget in budgets if budget_key in budget
    )
    start |= {name: values[0] for name, values in choices.items() if name not in start}
    start |= {key: value for key, value in budgets[0].items() if key not in BUDGET_KEYS}
    return start, choices


def _modelled(
    kind: PlayerClass, key: str, values: list[Any], settings: Mapping[str, Any], origin: str
) -> list[dict[str, Any]]:
    """Our parameters for each of a key's values, leaving out those that we do not model."""
    kept = []
    refusals = []
    for value in values:
        try:
            kept.append(tag_settings.read_setting(kind, key, value, settings))
        except tag_settings.NotModelled as refusal:
            refusals.append(refusal)
    if not kept:
        raise refusals[0]
    for left_out in refusals:
        log.warning("%s: one choice is left out of the sweep. %s.", origin, left_out)
    return kept
