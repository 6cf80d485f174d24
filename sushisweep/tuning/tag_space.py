"""Turning a TAG search space, whose lists are the values to try, into a sweep."""

import json
import logging
import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w

from sushisweep.agents.agent import Agent
from sushisweep.agents.budgets import KEYS
from sushisweep.agents.tag import tag_player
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
    """`folder` is the sweep's own, where the path of a heuristic file must start."""
    table, changed = read_table(path), Agent(changes)
    fixed = {changed.parameter(key).name: changed[changed.parameter(key).name] for key in changes}
    weights: dict[str, list[Any]] = {}
    if changed.file:
        file = next(value for key, value in changes.items() if fold(key) == "heuristic")
        fixed["heuristic"] = Path(os.path.relpath(os.path.expanduser(file), folder)).as_posix()
        for key in [key for key in table if fold(key) == "heuristic"]:
            with located(path):
                weights = _weights(table.pop(key), str(path), file, changed)
    with located(path):
        if (name := tag_player.player_class(table)) not in CLASSES:
            raise InputError(f"{name} has nothing to tune; use one of: {', '.join(CLASSES)}")
        kind = CLASSES[name]
        start, choices = _start_and_choices(
            kind, tag_player.settings_of(table, kind, str(path)), str(path)
        )
        if fixed.keys() & KEYS:
            start, choices = (
                {k: v for k, v in one.items() if k not in KEYS} for one in (start, choices)
            )
        start |= {name: values[0] for name, values in weights.items() if len(values) == 1} | fixed
        choices |= weights
        space = {n: values for n, values in choices.items() if len(values) > 1 and n not in fixed}
        if not space:
            raise InputError('there is nothing to tune; list the values to try: "K": [0.5, 1, 2]')
    combinations = math.prod(map(len, space.values()))
    study = f"budget = {_BUDGET}  # games for the search"
    if combinations <= _LARGEST_GRID:  # the agent above is a trial too
        study = f'sampler = "grid"\ntrials = {combinations + 1}\ngames = 512'
    # These numbers and words are written the same in JSON and TOML.
    return _SWEEP.format(
        agent=tomli_w.dumps(start).rstrip(),
        space="\n".join(f"{n} = {{ choices = {json.dumps(v)} }}" for n, v in space.items()),
        study=study,
    )


def _weights(heuristic: object, origin: str, file: PathLike, agent: Agent) -> dict[str, list[Any]]:
    """The values that a Java heuristic's settings list, by the file's keywords."""
    if isinstance(heuristic, list):
        log.warning("%s: its list of heuristics is not used; %s replaces them.", origin, file)
        return {}
    values = tag_player.read_heuristic(heuristic, origin, Path(), file)
    values.pop("heuristic", None)
    return {
        name: list(dict.fromkeys(map(agent.parameter(name).read, _listed(name, value))))
        for name, value in values.items()
    }


def _listed(key: str, value: object) -> list[Any]:
    return items(value, key, 1, limits.CHOICES) if isinstance(value, list) else [value]


def _start_and_choices(
    kind: PlayerClass, settings: Mapping[str, Any], origin: str
) -> tuple[dict[str, Any], dict[str, list[Any]]]:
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
            start |= tag_player.read_setting(kind, key, kind.keys[key].default, settings)
        else:
            start |= modelled[0]
        for name, value in (pair for one in modelled for pair in one.items()):
            choices[name] = list(dict.fromkeys([*choices.get(name, ()), value]))
    fixed = {key: values[0] for key, values in listed.items()}
    budgets = [
        tag_player.budget_of(fixed | {"budget": amount}, Agent(start), origin)
        for amount in listed["budget"]
    ]
    deciding = next(key for key in reversed(KEYS) if key in budgets[0])
    choices[deciding] = list(dict.fromkeys(one[deciding] for one in budgets if deciding in one))
    start |= {name: values[0] for name, values in choices.items() if name not in start}
    return start | {key: budgets[0][key] for key in budgets[0].keys() - {*KEYS}}, choices


def _modelled(
    kind: PlayerClass, key: str, values: list[Any], settings: Mapping[str, Any], origin: str
) -> list[dict[str, Any]]:
    kept, refusals = [], []
    for value in values:
        try:
            kept.append(tag_player.read_setting(kind, key, value, settings))
        except tag_player.NotModelled as refusal:
            refusals.append(refusal)
    if not kept:
        raise refusals[0]
    for left_out in refusals:
        log.warning("%s: one choice is left out of the sweep. %s.", origin, left_out)
    return kept
