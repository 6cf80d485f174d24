"""The files that `init` writes."""

import json
import math
import os
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from sushisweep.agents.agent import Agent
from sushisweep.agents.keywords import BUILT_IN
from sushisweep.errors import InputError, known_name
from sushisweep.heuristics.file import shipped_file, shipped_names
from sushisweep.io.limits import KEYWORD
from sushisweep.io.writing import write_all_new


def starter_text(name: str = "starter.toml") -> str:
    return (files(__package__) / "starters" / name).read_text(encoding="utf-8")


def write_heuristic_starter(path: Path, shipped: str) -> Path:
    """Write a sweep that tunes a heuristic file, and return its path.

    `path` names either of the two. If it is a heuristic file that exists, only the sweep is
    written. Otherwise the heuristic is the `shipped` one of that name, or else the starter.
    """
    is_python = path.suffix.lower() == ".py"
    if is_python and path.is_file() and not shipped:
        sweep = Path("sweep.toml")
        _refuse_existing(sweep)
        agent = Agent({"heuristic": path, "heuristic_source": ""})
        write_all_new({sweep: _sweep_text(agent, path.name, path.as_posix())})
        return sweep

    sweep = path.with_suffix(".toml") if is_python else path
    heuristic = path if is_python else path.with_name("heuristic.py")
    if shipped:
        source = shipped_file(known_name(shipped, shipped_names(), "shipped heuristic")).source
    else:
        source = starter_text("starter_heuristic.py")
    _refuse_existing(sweep)
    _refuse_existing(heuristic)
    agent = Agent({"heuristic": heuristic, "heuristic_source": source})
    write_all_new({heuristic: source, sweep: _sweep_text(agent, heuristic.name, heuristic.name)})
    return sweep


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} already exists; name another file, or remove it")


def _sweep_text(agent: Agent, file_name: str, path_from_sweep: str) -> str:
    return starter_text("starter_heuristic.toml").format(
        file=_quoted(file_name),
        name=_quoted(f"Tuning {file_name}"),
        path=_quoted(path_from_sweep),
        needs="".join(f"\n{line}" for line in _needed_settings(agent)),
        space="\n".join(_space_lines(agent)),
    )


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _needed_settings(agent: Agent) -> Iterator[str]:
    """The settings without which the file would not be used."""
    if agent.has("card_value") and not agent.has("evaluate"):
        yield f'{_key(agent, "rollout_policy")} = "guided"'


def _key(agent: Agent, name: str) -> str:
    """The TOML key of a built-in parameter, which has a prefix if the file has such a keyword."""
    key = agent.parameter(BUILT_IN + name).name
    return key if key == name else _quoted(key)


def _space_lines(agent: Agent) -> Iterator[str]:
    assert agent.file
    routines = next(agent.file.routines_by_player_count())
    divisors = {place[1] for routine in routines for place in routine.critical}
    if not agent.has("select") and "k" not in agent.keywords:
        yield f"{_key(agent, 'k')} = {{ low = 0.02, high = 3.0, log = true }}"
    for name, default in agent.keywords.items():
        key = name if name.isascii() else _quoted(name)
        if isinstance(default, bool | str):
            choices = agent.parameter(name).choices or (False, True)
            yield f"{key} = {{ choices = {_quoted(choices)} }}"
        else:
            yield f"{key} = {{ {_range_text(default, may_divide=name in divisors)} }}"


def _range_text(default: float, may_divide: bool) -> str:
    """From 0 to four times the default. A keyword that may be a divisor starts at a quarter."""
    far_end = max(-KEYWORD, min(4 * default or 1, KEYWORD))
    near_end: float
    if may_divide:
        near_end = default / 4
        if isinstance(default, int):
            near_end = math.copysign(math.ceil(abs(near_end)), near_end)
    else:
        near_end = 0 if default else -1
    low, high = sorted((near_end, far_end))
    text = f"low = {low:.7g}, high = {high:.7g}"
    if may_divide and isinstance(default, float) and default > 0:
        return f"{text}, log = true"
    return text
