"""Agents from presets, files and mappings, and back to text."""

import json
import logging
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import tomli_w

from sushisweep.agents.agent import PRESETS, Agent, dotted, preset
from sushisweep.agents.policy import STORED_KEY, Policy, stored_policy
from sushisweep.agents.tag import tag_export, tag_player
from sushisweep.agents.tag.tag_budget import ambient_speed
from sushisweep.agents.tag.tag_classes import BASIC_MCTS
from sushisweep.cards import RULE_SETS
from sushisweep.errors import InputError, fold, known_name, located, shown
from sushisweep.io.text import PathLike, read_table, read_text
from sushisweep.io.values import keyed

log = logging.getLogger("sushisweep")

AgentLike = Agent | Mapping[str, Any] | str | os.PathLike[str]
WINNER = "best.toml"
FORMATS = ("toml", "json", "tag", "java")
_EXPORTED_KEYS = 50  # an export lists every parameter, used or not; no person types so many


def load_agent(
    source: AgentLike,
    relative_to: PathLike | None = None,
    start: Agent | None = None,
    changes: Mapping[str, Any] | None = None,
) -> Agent:
    """The agent that a preset's name, an agent or TAG player file, or a mapping describes.

    "LABEL=AGENT" renames it. `relative_to` is where a relative path starts. A mapping without a
    `base` builds on `start`. `changes` come last, but a heuristic file among them may fill a gap
    in the source.
    """
    if not isinstance(changes or {}, Mapping):
        raise InputError(f"expected a table of keys and values, not {shown(changes)}")
    supplied = {
        key: value for key, value in (changes or {}).items() if fold(str(key)) == "heuristic"
    }
    agent = _unchanged(source, Path(relative_to or ""), start, supplied).replace(changes or {})
    agent = agent.with_written(agent.written | _parameter_names(agent, changes or {}))
    is_stored = isinstance(source, Mapping) and "tag_speed" in source
    return agent if is_stored else agent.replace(ambient_speed(agent))


def _unchanged(
    source: AgentLike, folder: Path, start: Agent | None, supplied: dict[str, Any]
) -> Agent:
    if isinstance(source, Agent):
        return source
    if isinstance(source, Mapping):
        return _from_table(source, "the agent", folder, supplied, start)
    if not isinstance(source, str | os.PathLike) or not str(source).strip():
        raise InputError(f"an agent is a preset's name or a file's path, not {shown(source)}")
    if isinstance(source, str) and fold(source) in map(fold, PRESETS):
        return preset(source)
    path = folder / os.path.expanduser(source)
    if (
        isinstance(source, str)
        and not os.path.exists(path)
        and (labelled := _label_and_agent(source, folder))
    ):
        label, agent_name = labelled
        return _unchanged(agent_name, folder, start, supplied).named(label)
    if not os.path.exists(path) and str(source).replace("_", "").isalnum():
        with located(f"there is no file {shown(str(source))}"):
            known_name(str(source), PRESETS, "preset")
    if stands_for_winner(path):
        return load_agent(path / WINNER).named(path.absolute().name, str(source))
    if os.path.isfile(path / WINNER):
        raise InputError(f"{path} holds several agents, and no run; name one of its files")
    if path.suffix.lower() == ".py":
        raise InputError(
            f"{path} is a heuristic; give it to an agent, as in `basic --set heuristic={source}`"
        )
    table = read_table(path)
    with located(path):
        agent = _from_table(table, str(path), path.parent, supplied)
    _note_unread_file(table, path)
    agent = agent.tuned_under(_rules_of_run(path.parent) if path.name == WINNER else agent.rules)
    if any(fold(str(key)) == "name" for key in table) and not tag_player.is_tag_file(table):
        return agent
    return agent.named(path.stem, f"{path.absolute().parent.name}/{path.stem}")


def _label_and_agent(text: str, folder: Path) -> tuple[str, str] | None:
    """Split LABEL=AGENT at the first = that is followed by an agent. The label is any text."""
    splits = [(text[:at].strip(), text[at + 1 :].strip()) for at, c in enumerate(text) if c == "="]
    splits = [(label, agent) for label, agent in splits if label and agent]
    for label, agent in splits:
        if fold(agent) in map(fold, PRESETS) or os.path.exists(folder / os.path.expanduser(agent)):
            return label, agent
    # There is no such agent. The error should name it, unless the whole text may be a path.
    if splits and not os.path.dirname(splits[0][0]):
        return splits[0]
    return None


def agent_files(folder: Path) -> list[Path]:
    visible = sorted(path for path in folder.iterdir() if not path.name.startswith("."))
    return [
        path for path in visible if path.suffix.lower() in (".toml", ".json") and path.is_file()
    ]


def stands_for_winner(folder: Path) -> bool:
    """It is a run's folder, or holds nothing else of one but its winner."""
    if not os.path.isfile(folder / WINNER):
        return False
    others = {path.name for path in agent_files(folder)} - {WINNER, "summary.json"}
    return "run.json" in others or not others


def differs_from(path: Path, agent: Agent) -> bool:
    with suppress(InputError):
        return path.exists() and Agent(read_table(path)) != agent
    return True


def _rules_of_run(folder: Path) -> str | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return str(json.loads((folder / "summary.json").read_bytes())["rules"])
    return None


def implied_rules(*groups: Sequence[Agent]) -> str:
    """Where none are named: those of the runs in the first group of agents that has any."""
    tuned = ({agent.name: agent.rules for agent in group if agent.rules} for group in groups)
    by_name = next(filter(None, tuned), {})
    found = {*by_name.values()}
    rules = known_name(found.pop(), RULE_SETS, "rules") if len(found) == 1 else "official"
    for name, own in by_name.items():
        if own != rules:
            log.warning("%s was tuned under %s rules, but plays %s; see --rules.", name, own, rules)
        elif own != "official":
            log.info("The rules are %s, under which %s was tuned.", rules, name)
    return rules


def _note_unread_file(table: Mapping[str, Any], path: Path) -> None:
    stored = table.get("heuristic_source")
    named = path.parent / str(table.get("heuristic"))
    if stored and os.path.isfile(named) and read_text(named) != stored:
        log.warning(
            "%s holds its own heuristic, which differs from %s. To play that file instead, "
            "remove heuristic_source.",
            path,
            named,
        )


def _from_table(
    table: Mapping[str, Any],
    origin: str,
    folder: Path,
    supplied: dict[str, Any],
    start: Agent | None = None,
) -> Agent:
    if table.keys() == {STORED_KEY, "name"}:
        return stored_policy(table[STORED_KEY]).named(table["name"])
    by_fold = {fold(str(key)): key for key in table}
    # A heuristic's keyword may be spelled like one of TAG's keys.
    if tag_player.is_tag_file(table) and ("class" in by_fold or "heuristic" not in by_fold):
        return tag_player.read_player(table, origin, folder, next(iter(supplied.values()), None))
    if by_fold.keys() & {"agent", "space", "study", "experiments"}:
        raise InputError("this is a sweep; `run` it, and name the best.toml that it writes")
    labels = {key: value for key, value in table.items() if fold(str(key)) in ("base", "name")}
    changes = {key: value for key, value in table.items() if key not in labels}
    if isinstance(path := changes.get(by_fold.get("heuristic", "")), str | os.PathLike) and path:
        changes[by_fold["heuristic"]] = folder / os.path.expanduser(path)
    elif "heuristic" not in by_fold:
        changes |= supplied
    labels = keyed(labels, ("base", "name"))
    agent = (start or _base(labels.get("base", "basic"), folder)).replace(changes)
    is_exported = len(changes) >= _EXPORTED_KEYS
    agent = agent.with_written(frozenset() if is_exported else _parameter_names(agent, changes))
    return agent.named(str(labels["name"])) if "name" in labels else agent


def _parameter_names(agent: Agent, table: Mapping[str, Any]) -> frozenset[str]:
    return frozenset(agent.parameter(key).name for key in dotted(table))


def _base(name: object, folder: Path) -> Agent:
    """A preset, or the winner in a run's folder, which has no base of its own."""
    winner = Path(folder, str(name), "best.toml")
    if fold(str(name)) not in map(fold, PRESETS) and os.path.isfile(winner):
        with located(winner):
            agent = Agent(read_table(winner), winner.absolute().parent.name)
        return agent.tuned_under(_rules_of_run(winner.parent))
    with located("base is a preset or a run's folder"):
        return preset(name)


def stored_agent(agent: Agent) -> dict[str, Any]:
    """The table from which `load_agent` makes the same agent under the same name."""
    if isinstance(agent, Policy):
        return {"name": agent.name, STORED_KEY: agent.label}
    return {"base": "basic", "name": agent.name, **agent.spelled_out}


def agent_text(agent: Agent, format: str = "toml", tag_class: str | None = None) -> str:
    """An agent file with every parameter spelled out, or a TAG player file."""
    if format == "tag":
        table = tag_export.player_table(agent, tag_class)
        if table["class"] == BASIC_MCTS:
            log.info("TAG at c4d7687 loses the name of a Basic MCTS; --format java keeps it.")
        return json.dumps(table, indent=2) + "\n"
    if tag_class is not None:
        raise InputError("a TAG class is only for TAG's format; add --format tag")
    if format == "json":
        return json.dumps(agent.spelled_out, indent=2) + "\n"
    table = agent.spelled_out
    if agent.file:
        table["heuristic_source"] = table.pop("heuristic_source")  # the long text goes last
    return tomli_w.dumps(table, multiline_strings=True)
