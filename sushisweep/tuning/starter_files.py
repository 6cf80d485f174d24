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
from sushisweep.heuristics.checking import routines_at_any_table
from sushisweep.heuristics.file import shipped_file, shipped_names
from sushisweep.io.limits import KEYWORD
from sushisweep.io.writing import write_all_new


def starter_text(name: str = "starter.toml") -> str:
    return (files(__package__) / "starters" / name).read_text(encoding="utf-8")


def write_heuristic_starter(path: Path, shipped: str) -> Path:
    """`path` names either file, and a heuristic that exists is kept. Returns the sweep's."""
    is_python = path.suffix.lower() == ".py"
    if is_python and path.is_file() and not shipped:
        sweep, heuristic, source = Path("sweep.toml"), path, None
    else:
        sweep = path.with_suffix(".toml") if is_python else path
        heuristic = path if is_python else path.with_name("heuristic.py")
        source = starter_text("starter_heuristic.py")
        if shipped:
            source = shipped_file(known_name(shipped, shipped_names(), "shipped heuristic")).source
    for taken in filter(os.path.lexists, (sweep, *[heuristic] * bool(source))):
        raise InputError(f"{taken} already exists; name another file, or remove it")
    agent = Agent({"heuristic": heuristic, "heuristic_source": source or ""})
    place = heuristic.name if source else heuristic.as_posix()
    text = starter_text("starter_heuristic.toml").format(
        file=_quoted(heuristic.name), name=_quoted(f"Tuning {heuristic.name}"), path=_quoted(place),
        space="\n".join(_space_of(agent)), needs="".join(f"\n{line}" for line in _needs_of(agent)),
    )  # fmt: skip
    write_all_new({heuristic: source, sweep: text} if source else {sweep: text})
    return sweep


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _needs_of(agent: Agent) -> Iterator[str]:
    """The settings without which the file would not be used."""
    if agent.has("card_value") and not agent.has("evaluate"):
        yield f'{_key(agent, "rollout_policy")} = "guided"'


def _key(agent: Agent, name: str) -> str:
    key = agent.parameter(BUILT_IN + name).name
    return key if key == name else _quoted(key)


def _space_of(agent: Agent) -> Iterator[str]:
    """Up to four times each default. A keyword that may be a divisor stays clear of 0."""
    assert agent.file
    critical = {
        place[1] for one in next(routines_at_any_table(agent.file)) for place in one.critical
    }
    if not agent.has("select") and "k" not in agent.keywords:
        yield f"{_key(agent, 'k')} = {{ low = 0.02, high = 3.0, log = true }}"
    for name, default in agent.keywords.items():
        key = name if name.isascii() else _quoted(name)
        if isinstance(default, bool | str):
            choices = agent.parameter(name).choices or (False, True)
            yield f"{key} = {{ choices = {_quoted(choices)} }}"
            continue
        near, far = (default / 4 if name in critical else 0), 4 * default or 1
        if isinstance(default, int):
            near = math.copysign(math.ceil(abs(near)), near)
        low, high = sorted(
            (near if default or name in critical else -1, max(-KEYWORD, min(far, KEYWORD)))
        )
        is_log = name in critical and isinstance(default, float) and default > 0
        yield f"{key} = {{ low = {low:.7g}, high = {high:.7g}{', log = true' * is_log} }}"
