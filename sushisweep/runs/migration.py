"""All that is known of older formats. They are brought to today's in memory, not on disk."""

import ast
import json
import logging
from collections.abc import Iterable, Mapping
from typing import Any

from sushisweep.agents import budgets
from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import load_agent
from sushisweep.agents.keywords import BUILT_IN
from sushisweep.agents.policy import STORED_KEY
from sushisweep.agents.variants import FinalRule, RolloutPolicy, RolloutUnit
from sushisweep.arena.fingerprint import Seated
from sushisweep.errors import fold
from sushisweep.heuristics.language.signatures import defaults_of

log = logging.getLogger("sushisweep")

EARLIER_MANIFESTS = ("tournament.json",)  # of format 2
_RETIRED = ("racing", "finalists", "playoffgames")  # keys of [study], folded


def migrated(data: dict[str, Any]) -> dict[str, Any]:
    """A manifest."""
    if data["format_version"] == 1:
        data = data | {"sweep": _sweep_of_format_1(data["sweep"]), "fingerprint": "not stored"}
    elif data["format_version"] == 2:  # it kept `iterations` beside another budget
        for agent in (
            _agents_in(data["sweep"]) if "sweep" in data else data["tournament"]["entrants"]
        ):
            if agent.get("budget_ms") or agent.get("budget_calls"):
                agent.pop("iterations", None)
    elif data["format_version"] == 3:
        if "tournament" in data:
            data["tournament"]["wave_keys"] = _wave_keys_of_format_3(data["tournament"])
    elif data["format_version"] != 4:
        raise ValueError("its format_version is unknown")
    if "sweep" in data and "revisions" not in data:
        study = data["sweep"]["study"]
        study = {key: value for key, value in study.items() if fold(key) not in _RETIRED}
        if study.get("budget"):  # then our model gave the answer, whatever the key said
            study["sampler"] = "sushisweep" if study["sampler"] != "own" else "own"
        data["sweep"]["study"] = study
        data["revisions"] = [{"change": "the first version", "since": [1, 1, 1]}]
    return data


def may_have_wrong_games(stamp: Mapping[str, Any], agents: Iterable[Agent]) -> bool:
    """Whether a fault of the engines before format 4 may have touched these agents' games."""
    return stamp["format_version"] < 4 and any(map(_met_a_fault_of_format_3, agents))


def _met_a_fault_of_format_3(agent: Agent) -> bool:
    rollout, final_choice = agent.description.rollout, agent.description.final_choice
    return (
        rollout.policy == RolloutPolicy.LEARNED  # read freed memory when several threads played
        or rollout.unit == RolloutUnit.TURN  # miscounted the turns with chopsticks
        or (final_choice.rule == FinalRule.FROM_FILE and final_choice.voters > 1)  # summed scores
    )


def fingerprinted(
    stamp: Mapping[str, Any], seated: list[Seated], in_combination: list[Seated]
) -> list[Seated]:
    """Until format 4, a fingerprint had only the largest table, and no combinations."""
    if stamp["format_version"] >= 4:
        return seated + in_combination
    most = max(players for _, players in seated)
    return [(agent, most) for agent, _ in seated]


def _wave_keys_of_format_3(tournament: dict[str, Any]) -> list[str]:
    """A later wave's games were stored under a hash of this text, which the folder did not keep."""
    waves = tournament.get("waves", [])
    joined = list(zip(map(_entrant_of_format_3, tournament["entrants"]), waves, strict=False))
    return [
        "\0".join(text for text, own in joined if own <= wave)
        for wave in range(1, max(waves, default=0) + 1)
    ]


def _entrant_of_format_3(stored: dict[str, Any]) -> str:
    if STORED_KEY in stored:
        return str([(STORED_KEY, stored[STORED_KEY])])
    agent = load_agent(stored)
    values = {
        name: value
        for name, value in agent.items()
        if name.removeprefix(BUILT_IN) in stored
        or name in budgets.KEYS
        or name.startswith(BUILT_IN)
    }
    return str(sorted((values | {"heuristic": "", "heuristic_source": _code_of(agent)}).items()))


def _code_of(agent: Agent) -> str | None:
    """Its file's syntax tree, less the docstrings and the keywords' defaults."""
    if not agent.file:
        return None
    tree = ast.parse(agent.file.source)
    tuned = {keyword.argument for keyword in agent.file.keywords.values()}
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.FunctionDef) and ast.get_docstring(node):
            del node.body[0]
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and node.name in agent.file.functions:
            defaults = defaults_of(node.args)
            node.args.kw_defaults = []
            node.args.defaults = [value for name, value in defaults.items() if name not in tuned]
    return ast.dump(tree)


def migrated_sweep_file(table: Mapping[str, Any]) -> Mapping[str, Any]:
    for name, study in table.items():
        is_study = fold(str(name)) == "study" and isinstance(study, Mapping)
        if is_study and (retired := [key for key in study if fold(str(key)) in _RETIRED]):
            log.warning(
                "[study]: %s can go, as studies have no racing and no play-off.", ", ".join(retired)
            )
            return {**table, name: {key: study[key] for key in study if key not in retired}}
    return table


def migrated_trials(
    entries: list[tuple[str, str, Any]], of_experiments: bool
) -> list[tuple[str, str, Any]]:
    """A study's ledger. Without a budget, its trials were stored one by one."""
    trials = sorted((int(key), trial) for kind, key, trial in entries if kind == "trial")
    if not trials:
        return entries
    rest = [entry for entry in entries if entry[0] != "trial"]
    if of_experiments:
        rows = [
            {
                "labels": {"trial": number},
                "key": f"trial {number}",
                "games": trial["tally"]["games"],
            }
            for number, trial in trials
        ]
        tallies = [("tally", f"trial {number}", trial["tally"]) for number, trial in trials]
        return [*tallies, ("plan", "experiments", rows), *rest]
    generation = {
        "candidates": [trial["values"] for _, trial in trials],
        "tallies": [trial["tally"] for _, trial in trials],
        "numbers": [number for number, _ in trials],
        "pruned": [number for number, trial in trials if trial["pruned"]],
    }
    return [("generation", "0", generation), *rest]


def sound_rows(table: str, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Of a ledger's plan. Format 2 could set a budget back to one that the start never played."""
    return [
        row
        for row in rows
        if table != "ablation"
        or row["labels"]["parameter"] not in budgets.KEYS
        or not json.loads(row["key"])[2].keys() & budgets.KEYS
    ]


def _agents_in(sweep: dict[str, Any]) -> list[dict[str, Any]]:
    entries = [sweep, *sweep["lineups"], *sweep["experiments"]]
    opponents = [agent for entry in entries for agent in entry.get("opponents", ())]
    return [*(entry["agent"] for entry in entries if "agent" in entry), *opponents]


def _sweep_of_format_1(sweep: dict[str, Any]) -> dict[str, Any]:
    def agent(stored: dict[str, Any]) -> dict[str, Any]:
        name = Agent(stored["values"], stored["name"]).name  # it left changed presets their names
        return {"base": "basic", "name": name, **stored["values"]}

    def seats(opponents: list[dict[str, Any]]) -> dict[str, Any]:
        return {"players": len(opponents) + 1, "opponents": [*map(agent, opponents)]}

    def experiment(stored: dict[str, Any]) -> dict[str, Any]:
        is_own = stored["lineups"] != sweep["lineups"]
        return {
            "name": stored["name"],
            "fitted": stored["fitted"],
            "published": _given(stored["published"]),
            "agent": agent(stored["agent"]),
            **(seats(stored["lineups"][0]) if is_own else {}),
        }

    def dimension(stored: dict[str, Any]) -> dict[str, Any]:
        keys = ("choices",) if stored["choices"] else ("low", "high", "log", "step")
        return _given({key: stored[key] for key in keys})

    return sweep | {
        "fixed_order": True,  # that release seated opponents as listed
        "agent": agent(sweep["agent"]),
        "lineups": [*map(seats, sweep["lineups"])],
        "space": {stored["name"]: dimension(stored) for stored in sweep["space"]},
        "experiments": [*map(experiment, sweep["experiments"])],
    }


def _given(table: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value is not None}
