"""An export's README. Its list of changes is read from the comments in the Java."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sushisweep.agents.tag.java_support import (
    JavaPlayer,
    lacking_in_java,
    stock_class,
)
from sushisweep.agents.tag.tag_settings import BUDGET_KEYS
from sushisweep.java.rendering import render
from sushisweep.java.settings import Setting
from sushisweep.java.sources import Sources

# By the end of a class's name.
_CONTENTS = {
    "Player": "the player that TAG asks for its moves",
    "Params": "its settings, which `player.json` sets",
    "TreeNode": "the search; start reading at `mctsSearch`",
    "Simulation": "the game that one iteration plays, and what the search remembers of it",
    "Amaf": "the all-moves-as-first statistics",
    "Mast": "the statistics of the move-average sampling technique, and its picks",
    "Adviser": "the connection to Python",
    "Heuristic": "the heuristic: each Python function as a method of the same name",
    "Base": "the built-in evaluation",
    "Cards": "what each card is worth in a rollout",
    "SushiView": "TAG's state as the heuristic sees it",
}
_BUDGET_MEANINGS = {"budgetType": "what the budget counts", "budget": "for each move"}
_METHOD_OR_CHANGE = re.compile(
    r"^ {4}\w[^=(\n]* (?P<method>\w+)\(|^ +// Change: (?P<text>.*(?:\n +// (?!Change:).*)*)",
    re.MULTILINE,
)


class Change(NamedTuple):
    method: str
    text: str


class Row(NamedTuple):
    key: str
    value: str
    default: str
    is_default: bool
    meaning: str


def instructions(sources: Sources, kind: JavaPlayer, table: dict[str, Any]) -> str:
    agent = sources.agent
    description = agent.description
    return render(
        "instructions.md",
        agent=agent.name,
        kind=kind.value,
        beyond=lacking_in_java(description),
        search_facts=sources.heuristics.main.search_facts if sources.heuristics else [],
        has_evaluation=agent.has("evaluate") or agent.built_in["evaluation"] != "default",
        top=sources.package.split(".")[0],
        stem=sources.stem,
        player=stock_class(description) or table["class"],
    )


def readme(sources: Sources, kind: JavaPlayer, table: dict[str, Any]) -> str:
    contents = {
        f"{name}.java": holds
        for suffix, holds in _CONTENTS.items()
        if (name := suffix if suffix == "SushiView" else sources.stem + suffix) in sources.classes
    }
    if file := sources.agent.file:
        contents[_cell(file.name)] = "the Python that sushisweep needs to load `player.json` again"
    text = render(
        "README.md",
        header=sources.header,
        instructions=instructions(sources, kind, table),
        kind=kind.value,
        stem=sources.stem,
        contents=contents,
        uses=sources.features,
        shows=sources.view,
        changes=[*_changes(sources)] if sources.features else [],
        values=[*map(_row, _settings(sources, table))] if sources.heuristics else [],
        fixed=[own.key for own in sources.settings if sources.features and not own.field],
    )
    return text.rstrip() + "\n"


def _changes(sources: Sources) -> Iterator[Change]:
    method = ""
    for suffix in ("TreeNode", "Player"):
        for found in _METHOD_OR_CHANGE.finditer(sources.classes[sources.stem + suffix]):
            method = found["method"] or method
            if found["text"]:
                yield Change(method, re.sub(r"\n +// ", " ", found["text"]))


def _settings(sources: Sources, table: dict[str, Any]) -> Iterator[Setting]:
    for key, meaning in _BUDGET_MEANINGS.items():
        yield Setting(key, "", table[key], BUDGET_KEYS[key], meaning)
    yield from sources.settings
    assert sources.heuristics
    for path, own in (
        ("heuristic", sources.heuristics.main),
        ("heuristic.base", sources.heuristics.base),
    ):
        for setting in own.settings if own else ():
            meaning = setting.meaning or "a keyword of the heuristic"
            yield setting._replace(key=f"{path}.{setting.key}", meaning=meaning)


def _row(setting: Setting) -> Row:
    value, default = map(_shown, (setting.value, setting.default))
    is_default = setting.value == setting.default
    return Row(setting.key, value, default, is_default, _cell(setting.meaning))


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return _cell(value if isinstance(value, str) and value else json.dumps(value))


def _cell(text: str) -> str:
    return re.sub(r"[|<\\]", r"\\\g<0>", " ".join(text.split()))
