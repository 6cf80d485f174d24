"""TAG's players and search spaces, in and out."""

import json
import math
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sushisweep
from sushisweep import Agent, InputError, export, load_agent
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.tag.tag_classes import BASIC_MCTS, FULL_MCTS, HEURISTICS
from sushisweep.tuning.sweep_file import load_sweep

TYPED = Path(__file__).parents[1] / "data" / "tag"


def player(**keys):
    return {"class": BASIC_MCTS, **keys}


@pytest.mark.parametrize(
    ("name", "changes", "note"),
    [
        ("whole-number-k", {"k": 2, "iterations": 150, "rollout_length": 20, "max_depth": 5}, ""),
        (
            "defaults-only",
            {"k": math.sqrt(2), "budget_calls": 4000, "iterations": 296},
            "4000 forw",
        ),
        (
            "loose-budget",
            {"budget_ms": 100, "iterations": 1100},
            "100 ms is modelled on TAG's speed",
        ),
    ],
)
def test_players_as_people_type_them(cli, name, changes, note):
    outcome = cli("export --json", TYPED / f"{name}.json")
    assert Agent(outcome.json) == Agent(changes)
    assert note in outcome.err and bool(outcome.err) == bool(note)


@pytest.mark.parametrize(
    ("source", "named"),
    [
        (TYPED / "own-class.json", "coursework.BasicMCTSParams"),
        (TYPED / "own-heuristic.json", "TeamHeuristic"),
        (TYPED / "tournament.json", "tournament"),
        (TYPED / "search-space.json", "init --from"),
        ({"class": FULL_MCTS, "treePolicy": "EXP3"}, "treePolicy = 'EXP3' cannot"),
        ({"class": FULL_MCTS, "opponentTreePolicy": "OMA"}, "opponentTreePolicy"),
        ({"class": FULL_MCTS, "reuseTree": True}, "reuseTree"),
        ({"class": FULL_MCTS, "rolloutType": "PARAMS"}, "rolloutType = 'PARAMS' cannot"),
        ({"class": FULL_MCTS, "oppModelType": "MAST", "MASTActionKey": "a.B"}, "MASTActionKey"),
        (
            {"class": FULL_MCTS, "useMASTAsActionHeuristic": True, "progressiveBias": 1},
            "progressiveBias = 1 cannot .* steers the tree by MAST",
        ),
        ({"class": "players.simple.RandomPlayer", "K": 1}, "'K' cannot"),
        ({"budgetType": "BUDGET_TIME"}, "'class' is missing"),
        (player(heuristic={"class": "mine.ScoreHeuristic"}), "mine.ScoreHeuristic"),
        (player(heuristic={"class": HEURISTICS["score"], "weight": 2}), "'weight' cannot"),
        (player(epsilon=0.2), "epsilon"),
        (player(actionSpaceStructure="Deep"), "actionSpaceStructure"),
        (player(actionRestriction={"class": "a.B"}), "actionRestriction"),
        (player(budgetType="BUDGET_COPY_CALLS"), "never stops"),
        (player(budgetType="BUDGET_TIME", budget=60_000), "60000 ms is about .* iterations"),
        (player(budget=0), "budget must be"),
        (player(K=1, k=2), "same key"),
    ],
)
def test_what_cannot_be_carried_over_is_named(source, named):
    with pytest.raises(InputError, match=named):
        load_agent(source)


def test_the_user_sets_the_rates(cli):
    timed = cli("export --json --tag-iterations-per-ms 2.5", TYPED / "loose-budget.json")
    counted = cli("export --json --tag-calls-per-iteration 20", TYPED / "defaults-only.json")
    assert (timed.json["iterations"], counted.json["iterations"]) == (250, 200)
    hurried = player(budgetType="BUDGET_TIME", budget=40, breakMS=10)
    with sushisweep.tag_rates(iterations_per_ms=1):
        assert load_agent(hurried)["iterations"] == 30
    with sushisweep.tag_rates(speed=2):
        assert [load_agent(hurried)[key] for key in ("budget_ms", "tag_speed")] == [30, 2]


@settings(max_examples=25)
@given(
    k=st.floats(0, 100),
    iterations=st.integers(1, 100_000),
    rollout_length=st.integers(0, 100),
    max_depth=st.integers(1, 100),
    evaluation=st.sampled_from(list(HEURISTICS)),
)
def test_a_stock_agent_goes_to_tag_and_back(**values):
    table = json.loads(export(values, "tag"))
    assert load_agent(table) == Agent(values)
    # TAG would put its default in the place of a 10.0.
    assert {type(table[key]) for key in ("budget", "rolloutLength", "maxTreeDepth")} == {int}


def test_random_goes_to_tag_and_back():
    assert load_agent(json.loads(export("random", "tag"))) == load_agent("random")


def another_value(parameter):
    if parameter.is_number:
        return min(parameter.default * 2 + 1, parameter.high)
    if isinstance(parameter.default, bool):
        return not parameter.default
    return parameter.choices[-1] if parameter.choices else ["egg > squid"]


def goes_to_tag(changes):
    try:
        return bool(export(changes, "tag"))
    except InputError:
        return False


@settings(max_examples=8)
@given(st.sampled_from(list(HEURISTICS)), st.booleans())
def test_whatever_export_leaves_out_has_no_effect_on_play(evaluation, searches):
    start = {"iterations": 25, "evaluation": evaluation, "search": "mcts" if searches else "none"}
    kept = {*start, "budget_ms", "heuristic", "heuristic_source", "without"}
    others = {name: another_value(p) for name, p in PARAMETERS.items() if name not in kept}
    agent = start | {key: v for key, v in others.items() if goes_to_tag(start | {key: v})}
    assert "played_weight" in agent
    ours, theirs = (
        sushisweep.match(each, against="random", games=32)
        for each in (agent, json.loads(export(agent, "tag")))
    )
    assert (ours.points, ours.mean_margin) == (theirs.points, theirs.mean_margin)


def test_what_tag_lacks_is_named_or_written_for_an_own_class(cli, tmp_path):
    (tmp_path / "a.toml").write_text('base = "paper"\nrave_k = 30\npreferences = ["egg > squid"]')
    refused = cli("export a.toml --format tag")
    assert (refused.status, refused.out) == (2, "")
    assert all(word in refused.err for word in ("evaluation", "rave_k", "--tag-class"))
    assert cli("export a.toml --format tag --tag-class", BASIC_MCTS).status == 2
    table = cli("export a.toml --format tag --tag-class team.Params").json
    assert (table["class"], table["K"], table["raveK"]) == ("team.Params", 0.7, 30)
    assert table["preferences"] == "egg > squid"
    assert len(table) == len(PARAMETERS) - 2  # the budget and the heuristic file take fewer keys


def test_a_search_space_becomes_a_sweep(cli):
    outcome = cli("init --from", TYPED / "search-space.json")
    assert "-999" in outcome.err and "200 iterations" in outcome.err
    sweep = load_sweep("sweep.toml")
    assert {dimension.name: dimension.choices for dimension in sweep.space} == {
        "k": (0.1, 1, 10),
        "rollout_length": (0, 10, 30),
        "max_depth": (1, 3, 30),
    }
    assert sweep.agent["evaluation"] == "leader"


def test_budgets_and_heuristics_can_be_lists(cli, tmp_path):
    heuristics = [{"class": HEURISTICS["score"]}, HEURISTICS["win_only"]]
    space = player(budgetType="BUDGET_TIME", budget=[1, 10], heuristic=heuristics, K=[3])
    (tmp_path / "space.json").write_text(json.dumps(space))
    assert cli("init --from space.json").status == 0
    sweep = load_sweep("sweep.toml")
    choices = {dimension.name: dimension.choices for dimension in sweep.space}
    assert choices == {"evaluation": ("score", "win_only"), "budget_ms": (1, 10)}
    assert sweep.agent["k"] == 3


@pytest.mark.parametrize("name", ["own-class", "own-heuristic", "tournament", "whole-number-k"])
def test_a_refused_space_writes_no_sweep(cli, tmp_path, name):
    assert cli("init --from", TYPED / f"{name}.json").status == 2
    assert not list(tmp_path.iterdir())


def test_every_corner_of_the_stock_sweep_goes_to_tag():
    sweep = load_sweep(Path(__file__).parents[2] / "sweeps" / "tag-stock.toml")
    for dimension in sweep.space:
        for value in dimension.evenly_spaced(2):
            assert goes_to_tag(sweep.agent.replace({dimension.name: value}))


@pytest.mark.parametrize("name", ["tag_mcts", "rhea"])
def test_tags_other_agents_go_to_tag_and_back(name):
    agent = load_agent(name, {"budget_ms": 40})
    back = load_agent(json.loads(export(agent, "tag")))
    assert back.differences(agent).keys() <= {"iterations"}  # which a budget leaves unread


@pytest.mark.parametrize("name", ["players.simple.OSLAPlayer", "players.rmhc.RMHCParams"])
def test_a_player_that_is_random_in_this_game_says_why(name, caplog):
    assert load_agent({"class": name}) == load_agent("random")
    assert "loads as `random`" in caplog.text


def test_what_tag_would_ignore_is_noted(caplog):
    assert load_agent(player(k=0.5, rolloutLength=20.0, raveK=3))["rollout_length"] == 20
    assert all(word in caplog.text for word in ("'k'", "rolloutLength = 20.0", "'raveK'"))


def test_a_key_is_called_idle_only_where_tag_would_not_use_it(caplog):
    load_agent({"class": FULL_MCTS, "MAST": "Both", "rolloutType": "MAST"})
    assert "changes nothing" not in caplog.text
    load_agent({"class": FULL_MCTS, "MAST": "Both"})
    assert "MAST changes nothing" in caplog.text


@pytest.mark.parametrize(
    ("keys", "changes"),
    [
        ({"FPU": 0.6}, {"first_play_urgency": 0.6}),
        ({"FPU": -3}, {"first_play_urgency": 0}),
        ({"FPU": 1e9}, {}),
        ({"rolloutType": "MAST", "MAST": "None"}, {"rollout_type": "mast"}),
        ({"MAST": "Tree", "MASTGamma": 0.5, "useMASTAsActionHeuristic": True}, {}),
        (
            {"oppModelType": "MAST", "MAST": "Rollout", "MASTBoltzmann": 0, "MASTGamma": 0.2},
            {"opponent_rollout_type": "mast", "mast": "rollout"}
            | {"mast_temperature": 0.001, "mast_decay": 0.2},
        ),
        (
            {"rolloutType": "MAST", "oppModelType": "RANDOM", "MASTDefaultValue": 2},
            {"rollout_type": "mast", "opponent_rollout_type": "random", "mast_default": 2},
        ),
    ],
)
def test_urgency_and_mast_come_from_tag_and_go_back(keys, changes):
    agent = load_agent({"class": FULL_MCTS} | keys)
    assert agent == load_agent({"class": FULL_MCTS}).replace(changes)
    assert load_agent(json.loads(export(agent, "tag"))) == agent


def test_a_space_may_switch_mast_on(cli, tmp_path):
    space = {"class": FULL_MCTS, "rolloutType": ["RANDOM", "MAST"], "MASTGamma": 0.2}
    space |= {"FPU": [0.5, 1e6], "useMASTAsActionHeuristic": [False, True]}
    (tmp_path / "space.json").write_text(json.dumps(space))
    assert cli("init --from space.json").status == 0
    sweep = load_sweep("sweep.toml")
    choices = {dimension.name: dimension.choices for dimension in sweep.space}
    assert choices == {"rollout_type": ("random", "mast"), "first_play_urgency": (0.5, 1e6)}
    assert sweep.agent["mast_decay"] == 0.2


def test_a_space_leaves_out_a_choice_that_is_not_modelled(cli, tmp_path):
    space = {"class": FULL_MCTS, "treePolicy": ["UCB", "EXP3", "AlphaGo"], "K": [0.1, 1]}
    (tmp_path / "space.json").write_text(json.dumps(space))
    assert "EXP3" in cli("init --from space.json").err
    choices = {dimension.name: dimension.choices for dimension in load_sweep("sweep.toml").space}
    assert choices["tree_policy"] == ("ucb", "alpha_go")


def test_an_own_java_heuristic_loads_once_a_file_stands_for_it(cli):
    lead = Path(__file__).parents[2] / "docs" / "examples" / "lead.py"
    assert "docs/heuristics.md" in cli("export", TYPED / "own-heuristic.json").err
    supplied = cli("export --json", TYPED / "own-heuristic.json", "--set", f"heuristic={lead}")
    assert supplied.json["maki"] == 0.6
