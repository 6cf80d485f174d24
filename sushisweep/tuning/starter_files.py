"""The files that `init` writes."""

import json
import math
import os
import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path
from typing import Any

import tomli_w

from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import WINNER, load_agent
from sushisweep.agents.keywords import BUILT_IN
from sushisweep.agents.unused import is_used
from sushisweep.cards import RULE_SETS
from sushisweep.errors import InputError, known_name
from sushisweep.heuristics.file import shipped_file, shipped_names
from sushisweep.heuristics.keyword_roles import Role, roles_of
from sushisweep.io.limits import KEYWORD
from sushisweep.io.text import read_table, read_text
from sushisweep.io.writing import write_all_new

_SWEEP = Path("sweep.toml")
_REACH = 4  # a range goes to this multiple of the starting value
_MOST_WHOLE_CHOICES = 8


def starter_text(name: str = "starter.toml") -> str:
    return (files(__package__) / "starters" / name).read_text(encoding="utf-8")


def with_rules(sweep_text: str, rules: str | None) -> str:
    if rules is None:
        return sweep_text
    line = f'rules = "{known_name(rules, RULE_SETS, "rules")}"'
    return re.sub(r'^rules = "[^"]*"', line, sweep_text, count=1, flags=re.MULTILINE)


def write_heuristic_starter(path: Path, shipped: str, rules: str | None = None) -> Path:
    """Write a sweep that tunes a heuristic file, and return its path.

    If `path` is a heuristic file or an agent that exists, only the sweep is written. Otherwise it
    names either of the two new files. The heuristic is then the `shipped` one of that name, or
    else the starter.
    """
    is_python = path.suffix.lower() == ".py"
    if not shipped and (path.is_file() if is_python else _is_agent(path)):
        _refuse_existing(_SWEEP)
        if is_python:
            agent = Agent({"heuristic": path, "heuristic_source": ""})
            settings = _settings_for_file(agent, path.as_posix())
        else:
            agent = load_agent(path)
            settings = _settings_of_agent(agent, path)
        write_all_new({_SWEEP: _sweep_text(agent, settings, rules or agent.rules)})
        return _SWEEP

    sweep = path.with_suffix(".toml") if is_python else path
    heuristic = path if is_python else path.with_name("heuristic.py")
    if shipped:
        source = shipped_file(known_name(shipped, shipped_names(), "shipped heuristic")).source
    else:
        source = starter_text("starter_heuristic.py")
    _refuse_existing(sweep)
    _refuse_existing(heuristic)
    agent = Agent({"heuristic": heuristic, "heuristic_source": source})
    text = _sweep_text(agent, _settings_for_file(agent, heuristic.name), rules)
    write_all_new({heuristic: source, sweep: text})
    return sweep


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} already exists; name another file, or remove it")


def _is_agent(path: Path) -> bool:
    """An agent file or a run's folder, and not a sweep that is in the way."""
    if path == _SWEEP or not path.is_file():
        return (path / WINNER).is_file()
    return not read_table(path).keys() & {"agent", "space", "experiments"}


# [agent]


def _settings_for_file(agent: Agent, path_from_sweep: str) -> dict[str, Any]:
    """With those without which the file would not be used."""
    settings = {"heuristic": path_from_sweep}
    if agent.has("card_value") and not agent.has("evaluate"):
        settings[_built_in_name(agent, "rollout_policy")] = "guided"
    return settings


def _settings_of_agent(agent: Agent, path: Path) -> dict[str, Any]:
    """Those that differ from their defaults. The heuristic's text is included if no file has it."""
    if not agent.file:
        raise InputError(f'{path} has no heuristic file to tune; add `heuristic = "mine.py"`')
    settings = {
        name: value
        for name, value in agent.spelled_out.items()
        if value != agent.parameter(name).default and name not in ("heuristic", "heuristic_source")
    }
    written = read_table(path).get("heuristic") if path.is_file() else None
    named = path.parent / os.path.expanduser(written if isinstance(written, str) else "")
    for candidate in (named, path.parent / agent.file.name, Path(agent.file.name)):
        if candidate.is_file() and read_text(candidate) == agent.file.source:
            return {"heuristic": candidate.as_posix(), **settings}
    return {"heuristic": agent.file.name, **settings, "heuristic_source": agent.file.source}


def _built_in_name(agent: Agent, name: str) -> str:
    """It has a prefix if the file has such a keyword."""
    return agent.parameter(BUILT_IN + name).name


def _sweep_text(agent: Agent, settings: dict[str, Any], rules: str | None) -> str:
    assert agent.file
    text = starter_text("starter_heuristic.toml").format(
        file=_quoted(agent.file.name),
        name=_quoted(f"Tuning {agent.file.name}"),
        agent=tomli_w.dumps(settings, multiline_strings=True).rstrip(),
        space="\n".join(_space_lines(agent)),
    )
    return with_rules(text, rules)


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


# [space]


def _space_lines(agent: Agent) -> Iterator[str]:
    assert agent.file
    if _built_in_name(agent, "k") == "k" and is_used(agent, "k"):
        k = agent["k"]
        yield f"k = {{ {_between(min(k or 1, 0.02), max(k, 3.0))}, log = true }}"
    roles = roles_of(agent.file)
    for name, value in agent.keywords.items():
        key = name if name.isascii() else _quoted(name)
        if isinstance(value, bool | str):
            choices = agent.parameter(name).choices or (False, True)
            yield f"{key} = {{ choices = {_quoted(choices)} }}"
        else:
            line = f"{key} = {{ {_range_text(value, roles[name])} }}"
            is_plain = agent.file.keywords[name].argument == name
            if roles[name] is Role.WHOLE and isinstance(value, float) and is_plain:
                line += f"  # with `{name}: int` in the file, results and Java have whole numbers"
            yield line


def _range_text(start: float, role: Role) -> str:
    far_end = max(-KEYWORD, min(_REACH * start, KEYWORD))
    if role is Role.WHOLE:
        return f"choices = {_whole_numbers_near(round(start))}"
    if role is Role.DISCOUNT and 0 <= start <= 1:
        return _between(max(1 - _REACH * (1 - start), 0) if start < 1 else 0.8, 1)
    if role in (Role.FRACTION, Role.EXPONENT) and 0 <= start <= 1:
        return _between(0, 1)
    if start == 0:
        return _between(-1 if role is Role.WEIGHT else 0, 1)
    if role is Role.WEIGHT:
        return _between(0, far_end)
    near_end = start / _REACH
    if role is Role.GROWTH:  # it is the part above 1 that is scaled
        near_end, far_end = 1 + (start - 1) / _REACH, min(1 + (start - 1) * _REACH, KEYWORD)
    if isinstance(start, int):
        near_end = math.copysign(math.ceil(abs(near_end)), near_end)
    return _between(near_end, far_end) + (", log = true" if start > 0 else "")


def _between(*ends: float) -> str:
    return f"low = {min(ends):.7g}, high = {max(ends):.7g}"


def _whole_numbers_near(start: int) -> list[int]:
    """From half of it to its double."""
    size = abs(start)
    numbers = range((size + 1) // 2, min(max(2 * size, 1), KEYWORD) + 1)
    step = math.ceil(len(numbers) / _MOST_WHOLE_CHOICES)
    return sorted({-n if start < 0 else n for n in numbers[::step]} | {start})
