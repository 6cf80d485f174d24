"""Budgets in milliseconds and calls: what they buy, and what a stored run makes of them."""

import csv
import json
from pathlib import Path

import pytest

import sushisweep
from sushisweep import InputError, load_agent
from sushisweep.agents.allowance import allowance
from sushisweep.engine.writing import work_per_call
from sushisweep.heuristics.purposes import Purpose
from sushisweep.heuristics.symbolic.inputs import GameSetup

ROOT = Path(__file__).parents[2]
STUDY = {"trials": 2, "games": 6, "confirm_games": 6, "curve_games": 0}


def write_sweep(**agent):
    space = {"k": {"low": 0.5, "high": 2}}
    table = {"opponents": ["random"], "agent": agent, "space": space, "study": STUDY}
    Path("sweep.json").write_text(json.dumps(table))


def iterations(**changes):
    return sushisweep.match(load_agent("basic", changes), against="random", games=96).iterations


def test_a_millisecond_buys_what_it_does_in_tag():
    assert iterations(budget_ms=20) == pytest.approx(iterations(iterations=220), rel=0.03)
    assert iterations(budget_ms=20, rollout_length=100) < 0.8 * iterations(budget_ms=20)


@pytest.mark.parametrize("players", [2, 5])
def test_a_millisecond_buys_what_it_does_in_tag_at_other_tables(players):
    with (ROOT / "results" / "tag-times.csv").open(encoding="utf-8") as file:
        nanoseconds = int(dict(csv.reader(file))[f"lead.py, {players} players"])
    agent = load_agent({"heuristic": ROOT / "docs" / "examples" / "lead.py"})
    timed, counted = (
        sushisweep.match(agent.replace(budget), against="random", players=players, games=64)
        for budget in ({"budget_ms": 20}, {"iterations": round(20e6 / nanoseconds)})
    )
    assert timed.iterations == pytest.approx(counted.iterations, rel=0.15)


@pytest.mark.parametrize(
    ("preset", "milliseconds"),
    {"basic": 9120, "tag_mcts": 10_251, "rhea": 458_993, "grandmaster": 6462}.items(),
)
def test_the_longest_time_that_a_release_took_still_loads(preset, milliseconds):
    """These are the limits of f95a493. A stored run with such an agent must open."""
    assert load_agent(preset, {"budget_ms": milliseconds})["budget_ms"] == milliseconds


def test_a_time_that_buys_too_much_at_this_table_is_refused_before_play():
    agent = load_agent("basic", {"budget_ms": 9000})
    with pytest.raises(InputError, match=r"9000 ms is about .* iterations with 2 players"):
        sushisweep.tournament([agent, "random"], players=2, games=2, out="refused")
    assert not Path("refused").exists()


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("len(me.cards)", "hand_lists"),
        ("{0: 3, 1: 5}.get(me.score, 0)", "text_steps"),
        ("math.exp(-me.score)", "math_calls"),
        ("me.after('squid').score", "seat_copies"),
        ("max([seat.score for seat in game.seats])", "lists"),
    ],
)
def test_what_is_slow_in_java_is_counted(value, kind):
    def amount(value):
        source = f"import math\ndef evaluate(game, me):\n    return {value} / 50"
        description = load_agent({"heuristic_source": source}).description
        return getattr(work_per_call(description, GameSetup(3, "official"))[Purpose.VALUE], kind)

    assert amount(value) > amount("me.score") == 0


def test_a_file_costs_time_in_tags_own_search_too():
    def iteration_cost(agent):
        description = load_agent(agent, {"budget_ms": 40}).description
        work = work_per_call(description, GameSetup(3, "official"))
        return allowance(description, work, 3).iteration_cost

    with_file = {"heuristic": ROOT / "tests" / "data" / "cases" / "threat.py"}
    assert iteration_cost(with_file) > iteration_cost("basic") + 500  # nanoseconds


def test_a_range_of_time_that_ends_past_the_limit_is_refused_before_a_study(cli):
    space = {"budget_ms": {"low": 1, "high": 9000, "log": True}}
    table = {"opponents": ["random"], "agent": {"budget_ms": 1}, "space": space, "study": STUDY}
    Path("sweep.json").write_text(json.dumps(table | {"players": 2}))
    outcome = cli("run sweep.json")
    assert outcome.status != 0 and "iterations with 2 players" in outcome.err
    assert not Path("runs/sweep").exists()


def test_switching_one_budget_off_keeps_the_other():
    assert load_agent({"budget_ms": 5}, {"budget_calls": 0})["budget_ms"] == 5


def test_a_curve_of_iterations_names_the_time_budget_that_it_replaces(cli):
    Path("timed.toml").write_text("budget_ms = 1")
    outcome = cli("curve timed.toml iterations --values 2,4 --games 3")
    assert outcome.status == 0 and "budget_ms = 1 is not used" in outcome.err
    assert "1 ms" not in Path("runs/curve-iterations/tables/curves.md").read_text()


def test_a_new_kind_of_budget_is_named_on_resuming(cli):
    write_sweep(iterations=11)
    assert cli("run sweep.json").status == 0
    write_sweep(budget_ms=1)
    assert "agent.budget_ms was added" in cli("run sweep.json").err


def test_another_speed_is_named_on_resuming(cli):
    write_sweep(budget_ms=1)
    assert cli("run sweep.json").status == 0
    assert "agent.tag_speed was 1" in cli("run sweep.json --tag-speed 2").err
