"""Turning a TAG search space, whose lists are the values to try, into a sweep."""

import json
import logging
import math
from collections.abc import Mapping
from typing import Any

from sushisweep import limits
from sushisweep.errors import InputError, located
from sushisweep.formats import tag_player
from sushisweep.formats.text import PathLike, read_table
from sushisweep.parameters import Value
from sushisweep.values import items

log = logging.getLogger("sushisweep")

_LARGEST_GRID = 100
_TPE_TRIALS = 60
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
sampler = "{sampler}"
trials = {trials}
games = 512  # the most that one trial plays
confirm_games = 4096
curve_games = 1024
parallel = 4
"""


def sweep_text(path: PathLike) -> str:
    table = read_table(path)
    with located(path):
        if tag_player.player_class(table) != tag_player.BASIC_MCTS:
            raise InputError(f"a random player has nothing to tune; use {tag_player.BASIC_MCTS}")
        start, choices = _start_and_choices(tag_player.basic_settings(table), str(path))
        space = {name: values for name, values in choices.items() if len(values) > 1}
        if not space:
            raise InputError('there is nothing to tune; list the values to try: "K": [0.5, 1, 2]')
    combinations = math.prod(map(len, space.values()))
    is_grid = combinations <= _LARGEST_GRID
    # These numbers, words and lists are written the same in JSON and TOML.
    return _SWEEP.format(
        agent="\n".join(f"{name} = {json.dumps(value)}" for name, value in start.items()),
        space="\n".join(f"{n} = {{ choices = {json.dumps(v)} }}" for n, v in space.items()),
        sampler="grid" if is_grid else "tpe",
        trials=combinations + 1 if is_grid else _TPE_TRIALS,  # the agent above is a trial too
    )


def _start_and_choices(
    settings: Mapping[str, Any], origin: str
) -> tuple[dict[str, Value], dict[str, list[Value]]]:
    listed = {
        key: items(value, key, 1, limits.CHOICES) if isinstance(value, list) else [value]
        for key, value in settings.items()
    }
    for key in ("budgetType", "breakMS"):
        if len(listed[key]) > 1:
            raise InputError(f"a list for '{key}' cannot be carried over; give it one value")
    choices = {
        name: list(dict.fromkeys(tag_player.read_value(key, value) for value in listed[key]))
        for key, name in tag_player.PARAMETER_OF_KEY.items()
    }
    # The study starts from TAG's defaults, so that its verdict says what tuning gained.
    first = {
        key: values[0] if len(values) == 1 else tag_player.DEFAULTS[key]
        for key, values in listed.items()
    }
    start = {n: tag_player.read_value(k, first[k]) for k, n in tag_player.PARAMETER_OF_KEY.items()}
    budget = tag_player.budget_of(first)
    iterations = (budget.iterations(amount, origin) for amount in listed["budget"])
    choices["iterations"] = list(dict.fromkeys(iterations))
    start["iterations"] = choices["iterations"][0]
    varies_cost = len(choices["rollout_length"]) > 1 or len(choices["max_depth"]) > 1
    if budget.kind != "BUDGET_ITERATIONS" and varies_cost:
        log.warning(
            "%s: every trial gets the same iterations here, while under %s TAG gives fewer to "
            "longer rollouts and deeper trees.",
            origin,
            budget.kind,
        )
    return start, choices
