"""A figure means what a reader takes it for."""

import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

import sushisweep
from sushisweep import load_agent

CASES = Path(__file__).parents[1] / "data" / "cases"
POSITION = json.loads((Path(__file__).parents[2] / "docs/examples/position.jsonl").read_text())


@pytest.fixture(autouse=True)
def cases(cli):
    shutil.copytree(CASES, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("mode", ["round_robin", "self_play", "one_vs_all", "pairs", "fixed"])
def test_equal_agents_get_equal_win_rates(mode):
    agents = sushisweep.tournament(["random"] * 3, mode=mode, players=4, games=3000).agents
    assert agents["win_rate"].tolist() == pytest.approx([0.245] * 3, abs=0.025)


def test_a_win_rate_by_seat_has_an_honest_interval():
    rows = [
        sushisweep.tournament(["random"] * 2, players=5, games=100, seed=seed)
        .agents.sort_values("name")
        .iloc[0]
        for seed in range(60)
    ]
    error = np.mean([row["win_rate_high"] - row["win_rate_low"] for row in rows]) / (2 * 1.96)
    assert error == pytest.approx(np.std([row["win_rate"] for row in rows]), rel=0.25)


def test_a_folder_with_a_best_toml_is_not_yet_a_run(cli):
    result = cli("tournament random class-folder --games 3 --json").json
    assert {row["name"] for row in result["agents"]} == {"random", "alice", "best", "bob"}
    assert "several agents" in cli("match class-folder").err


def test_tags_matchups_are_counted_as_tag_counts_them(cli):
    assert cli("tournament tag/sequential.json --json").json["games"] == 600
    focus = json.loads(Path("tag/named-focus.json").read_text()) | {"matchups": 60}
    Path("tag/focus.json").write_text(json.dumps(focus))
    result = cli("tournament tag/focus.json --json").json
    assert result["games"] == 60 and "osla" in [row["name"] for row in result["agents"]]


def test_a_file_without_players_has_tags_four(cli):
    Path("t.json").write_text('{"game": "SushiGo", "nPlayers": 2, "matchups": 12}')
    names = {row["name"] for row in cli("tournament t.json --json").json["agents"]}
    assert names == {"mcts", "random", "rmhc", "osla"}


def test_an_ablation_sets_back_the_budget_that_the_start_played():
    record = sushisweep.run("ablation.toml")
    (row,) = record.ablation.to_dict("records")
    assert row["start_value"] == "1 ms"
    assert row["gain"] == pytest.approx(record.summary["difference"]["value"], abs=0.1)


def test_an_ablation_sets_back_a_file_with_its_weights():
    start, best = (
        load_agent("tuned.toml"),
        load_agent("tuned.toml", {"heuristic": "threat.py", "k": 2}),
    )
    Path("lead.py").unlink()
    assert best.set_back("heuristic", start) == start.replace({"k": 2})


def test_a_winner_that_proves_worse_gives_way_to_the_start(cli):
    summary = cli("run bad-range.toml --json").json
    for text in (Path("runs/bad-range/best.toml").read_text(), cli("export runs/bad-range").out):
        assert tomllib.loads(text)["k"] == 0.1
    assert (
        summary["best"]["win_rate"]
        == summary["start"]["win_rate"]
        > summary["rejected"]["win_rate"]
    )
    assert f"win rate of {summary['best']['win_rate']:.3f}" in summary["verdict"]
    assert summary["games"] - summary["search_games"] == 3 * 600  # it is measured afresh
    assert "ranges around the starting values" in summary["convergence"]["text"]


def test_a_budget_is_not_told_to_become_itself():
    assert (
        "1,000 games or more"
        not in sushisweep.run("small-budget.toml").summary["convergence"]["text"]
    )


@pytest.mark.parametrize("base", ["basic", "tag_mcts", "champion"])
@pytest.mark.parametrize(("voters", "iterations"), [(64, 2), (64, 200), (7, 30)])
def test_voters_share_their_iterations_exactly(base, voters, iterations):
    advice = sushisweep.advise({"base": base, "voters": voters, "iterations": iterations}, POSITION)
    assert sum(choice.visits for choice in advice.candidates) == iterations
    if base != "tag_mcts":  # which may prefer a card that it never tried, as TAG does
        assert advice.cards[0] in [choice.cards[0] for choice in advice.candidates if choice.visits]


@pytest.mark.parametrize("budget", [{"budget_ms": 0.3}, {"budget_ms": 9}, {"budget_calls": 100}])
def test_voters_spend_no_more_than_one_search(budget):
    budget = budget | {"selection": "ucb1_tuned"}  # so that one Java search sets both prices
    alone, shared = (
        sum(
            choice.visits
            for choice in sushisweep.advise(budget | {"voters": n}, POSITION).candidates
        )
        for n in (1, 64)
    )
    assert shared == pytest.approx(alone, rel=0.1, abs=1)


def test_a_time_budget_pays_for_the_agents_own_work():
    def iterations(agent):
        timed = load_agent(agent, {"budget_ms": 4})
        return sushisweep.match(timed, against="random", games=64).iterations

    plain = {"heuristic": "threat.py", "selection": "ucb1_tuned"}
    assert iterations("threat.toml") < 0.9 * iterations("basic")
    assert iterations(plain | {"bias_weight": 1}) < iterations(plain)


@pytest.mark.parametrize("against", ["basic", "tuned.toml"])
def test_a_fault_names_its_file_line_and_agent(cli, against):
    outcome = cli(f"match basic --set heuristic=late-fault.py --games 64 --against {against}")
    assert outcome.status == 2 and "late-fault.py: line 2: division by zero" in outcome.err
    assert "The agent is basic(heuristic=late-fault.py)" in outcome.err


def test_a_fault_stops_a_study_with_its_games_kept(cli):
    source = "def evaluate(game, me, x=1.0):\n    return me.score / 50 / (x != 2)\n"
    sweep = {
        "opponents": ["random"],
        "agent": {"heuristic_source": source, "iterations": 2},
        "space": {"x": {"low": 1, "high": 3, "step": 0.25}},
        "study": {"sampler": "grid", "parallel": 1, "games": 8},
    }
    Path("sweep.json").write_text(json.dumps(sweep))
    outcome = cli("run sweep.json")
    assert outcome.status == 2 and "x=2" in outcome.err and "games are kept" in outcome.err
    assert cli("report runs/sweep --json").json["trials"] > 0


def test_an_unused_card_value_is_named_once(cli):
    Path("cards.py").write_text(
        Path("lead.py").read_text() + "def card_value(game, me, card): return 1"
    )
    sweep = tomllib.loads(Path("small-budget.toml").read_text())
    sweep["agent"]["heuristic"], sweep["study"]["budget"] = "cards.py", 64
    Path("sweep.json").write_text(json.dumps(sweep))
    assert cli("run sweep.json").err.count("card_value() is not used") == 1
