"""The exported players' budgets, the bridge to Python, and the files of an export."""

import json
from collections import Counter
from pathlib import Path

import pytest
from in_java import Export, compile_exports, counted, needs_java, request, run_requests
from java_numbers import decision_request, tag_position
from naive_game import DECKS

from sushisweep import load_agent

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
AGENTS = {
    "search": load_agent("basic", {"information_set": True, "voters": 2}),
    "bridge": load_agent("grandmaster", {"iterations": 20}),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("java")


@pytest.fixture(scope="module")
def exports(folder):
    made = {name: Export(agent, folder, name) for name, agent in AGENTS.items()}
    compile_exports(folder)
    return made


def games_request(settings, players, games, rules="tag-2026"):
    deck = list(Counter(DECKS[rules]).elements())
    return request("play", rules, settings, players, games, *counted(deck))


def playout_lengths(folder, exports, budget_type, budget):
    settings = exports["search"].settings | {"budgetType": budget_type, "budget": budget}
    [answer] = run_requests(folder, [decision_request(settings, tag_position(3, 2, seed=0), 0)])
    return [len(playout["picks"]) for playout in answer["playouts"]]


@needs_java
def test_the_player_stops_once_its_calls_pass_the_budget(folder, exports):
    lengths = playout_lengths(folder, exports, "BUDGET_FM_CALLS", 500)
    assert sum(lengths[:-1]) <= 500 < sum(lengths)


@needs_java
def test_the_player_stops_when_time_for_two_more_iterations_is_left(folder, exports):
    lengths = playout_lengths(folder, exports, "BUDGET_TIME", 5)
    calls = 500  # that take 5 ms in the stand-in

    def has_time(lengths):
        return calls - sum(lengths) > 2 * sum(lengths) / len(lengths)

    assert has_time(lengths[:-1]) and not has_time(lengths)


@needs_java
@pytest.mark.parametrize(("players", "rules"), [(2, "tag-2026"), (3, "tag-2025"), (5, "tag-2026")])
def test_the_bridge_keeps_a_history_that_advise_accepts(folder, exports, players, rules):
    [wins] = run_requests(folder, [games_request(exports["bridge"].settings, players, 10, rules)])
    assert isinstance(wins, int) and wins >= 7, wins


@needs_java
def test_the_bridge_says_why_it_cannot_start(folder, exports):
    settings = exports["bridge"].settings | {"python": "no-such-python"}
    [error] = run_requests(folder, [games_request(settings, 3, 1)])
    assert 'Set "python" in the player' in error


def test_only_what_an_agent_needs_is_written_and_nothing_is_replaced(cli, tmp_path):
    lead = f"heuristic={EXAMPLES / 'lead.py'}"
    command = "export tag_mcts --format java --out out --package my.team --class-name Lead --set"
    assert "needs no Python" in cli(command, lead).out
    names = {path.name for path in (tmp_path / "out" / "my" / "team").iterdir()}
    assert names == {"LeadHeuristic.java", "SushiView.java"}
    table = json.loads((tmp_path / "out" / "player.json").read_text())
    assert (table["class"], table["heuristic"]["maki"]) == ("players.mcts.MCTSParams", 0.6)
    assert "already exists" in cli(command, lead).err
    assert "needs Python" in cli("export champion --format java --out other").out
    for wrong in ("--package my.class", "--package ../up", "--class-name 2x"):
        assert cli(f"export paper --format java --out third {wrong}").status == 2
    assert not (tmp_path / "third").exists()
