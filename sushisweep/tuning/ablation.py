"""The ablation: the best agent with one change taken back, for each of its changes."""

from contextlib import suppress
from typing import Any, NamedTuple

from pandas import DataFrame

from sushisweep.agents import budgets
from sushisweep.agents.agent import Agent, preset
from sushisweep.agents.keywords import BUILT_IN
from sushisweep.agents.parameters import PARAMETERS, Plain, plain
from sushisweep.arena.intervals import difference
from sushisweep.comparing.inference import SIGNIFICANCE_LEVEL, holm, two_sided_p_value
from sushisweep.comparing.measures import MEASURES, frame, interval_columns, measures
from sushisweep.errors import InputError
from sushisweep.tuning.conditions import GAINS, Condition, identity_under
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import Sweep

KINDS = STOCK, FUNCTION, VALUE = "stock", "function", "value"  # of rows
# A row that is not significant is decided only if its interval rules out a change of this size.
NEGLIGIBLE = {"win_rate": 0.02, "mean_score": 0.3, "mean_rank": 0.03}


class Ablated(NamedTuple):
    labels: dict[str, Any]
    agent: Agent
    conditions: tuple[Condition, ...]


def ablated_agents(sweep: Sweep, best: Agent) -> list[Ablated]:
    names: dict[Agent, str] = {}
    for name in sweep.varied:
        if sweep.agent[name] != best[name]:
            with suppress(InputError):  # a lower bound may not fit the tuned upper one
                names.setdefault(best.set_back(name, sweep.agent), name)
    ablated = [
        Ablated({"parameter": name}, agent, sweep.conditions) for agent, name in names.items()
    ]
    return ablated + ablations_of_file(sweep, best)


def ablations_of_file(sweep: Sweep, best: Agent) -> list[Ablated]:
    """Without each function of its own file that it calls, and without the whole file."""
    if best.file is None:
        return []
    ablated = []
    functions = best.description_under(sweep.fixed_by_conditions).usage.functions
    for name, is_called in functions.items():
        # Where `without` is a key, the conditions already compare the functions.
        if is_called.holds and best.parameter(f"{BUILT_IN}without").name not in sweep.keys:
            labels = {"parameter": f"{name}()", "kind": FUNCTION}
            with suppress(InputError):  # a condition may need the function
                without = _without(best, name)
                identity_under(sweep.conditions, without)
                ablated.append(Ablated(labels, without, sweep.conditions))
    same_budgets = tuple(condition.changing_only(budgets.KEYS) for condition in sweep.conditions)
    labels = {"parameter": "stock agent", "kind": STOCK}
    return [*ablated, Ablated(labels, stock_agent(best), same_budgets)]


def _without(agent: Agent, function: str) -> Agent:
    changes: dict[str, Any] = {"without": [*agent.built_in["without"], function]}
    if function == "select" and agent.built_in["expansion"] == "select":
        changes["expansion"] = PARAMETERS["expansion"].default
    return agent.replace({BUILT_IN + name: value for name, value in changes.items()})


def stock_agent(agent: Agent) -> Agent:
    """The untuned preset of the same search, with the same budget."""
    search = agent.built_in["search"]
    stock = preset(search if search in ("tag_mcts", "rhea") else "basic")
    return stock.replace({key: agent.built_in[key] for key in (*agent.budget, "tag_speed")})


def value_of(agent: Agent, name: str) -> Plain:
    """A parameter's value for a table. If it is a budget of another kind, the agent's own."""
    if name in budgets.KEYS and not agent[name]:
        return agent.budget_text
    return plain(agent.get(name, ""))


def ablation_table(study: Study) -> DataFrame:
    sweep = study.sweep
    objective = sweep.study.objective
    best = study.centre
    confirmed = (study.sides if study.has("kept") else study.confirmation).get("best")
    rows: list[dict[str, Any]] = []
    if best is not None and confirmed is not None:
        for labels, tally in study.measured("ablation"):
            gain = difference(confirmed, tally, objective)
            row = {"kind": VALUE, **labels, "p_value": two_sided_p_value(gain)}
            row["best_value"], row["start_value"] = _with_and_without(row, best, sweep.agent)
            rows.append(row | interval_columns("gain", gain) | measures(tally))
    for row, p_value in zip(rows, holm([row["p_value"] for row in rows]), strict=True):
        row["p_value"] = p_value
        row["significant"] = p_value < SIGNIFICANCE_LEVEL
        is_negligible = max(-row["gain_low"], row["gain_high"]) <= NEGLIGIBLE[objective]
        row["decided"] = row["significant"] or is_negligible
    return frame(
        rows, "parameter", "best_value", "start_value", *GAINS, *MEASURES, "decided", "kind"
    )


def _with_and_without(row: dict[str, Any], best: Agent, start: Agent) -> tuple[Plain, Plain]:
    if row["kind"] == FUNCTION:
        return best["heuristic"], "built-in"
    if row["kind"] == STOCK:
        return "best agent", f"stock {stock_agent(best).base_name}"
    return value_of(best, row["parameter"]), value_of(start, row["parameter"])
