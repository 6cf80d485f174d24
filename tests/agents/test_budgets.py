"""Budgets in milliseconds and calls: what they buy, and what a stored run makes of them."""

import json
from pathlib import Path

import pytest

import sushisweep
from sushisweep import load_agent
from sushisweep.agents.cost_model import allowance, largest_allowance
from sushisweep.engine.writing import work_per_call
from sushisweep.heuristics.purposes import Purpose
from sushisweep.heuristics.symbolic.inputs import GameSetup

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


@pytest.mark.parametrize(("players", "per_millisecond"), [(2, 12.4), (5, 8.4)])
def test_tag_is_slower_with_more_players(players, per_millisecond):
    """The rates are TAG's own, on the scale on which three players give 11."""
    timed, counted = (
        sushisweep.match(load_agent("basic", changes), against="random", players=players, games=64)
        for changes in ({"budget_ms": 20}, {"iterations": round(20 * per_millisecond)})
    )
    assert timed.iterations == pytest.approx(counted.iterations, rel=0.08)


@pytest.mark.parametrize("preset", ["basic", "paper", "tag_mcts", "rhea", "grandmaster"])
def test_memory_is_reserved_for_the_table_at_which_time_buys_the_most(preset):
    description = load_agent(preset, {"budget_ms": 40}).description
    bound = largest_allowance(description)
    for players in range(2, 6):
        work = work_per_call(description, GameSetup(players, "official"))
        at_table = allowance(description, work, players)
        assert at_table.most_iterations <= bound.most_iterations
        assert at_table.pick_cost >= bound.pick_cost > 0


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        ("len(me.cards)", "hand_lists"),
        ("{0: 3, 1: 5}.get(me.score, 0)", "text_steps"),
        ("math.exp(-me.score)", "math_calls"),
        ("max([seat.score for seat in game.seats])", "lists"),
    ],
)
def test_what_is_slow_in_java_is_counted(value, kind):
    def amount(value):
        source = f"import math\ndef evaluate(game, me):\n    return {value} / 50"
        description = load_agent({"heuristic_source": source}).description
        return getattr(work_per_call(description, GameSetup(3, "official"))[Purpose.VALUE], kind)

    assert amount(value) > amount("me.score") == 0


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
