"""The exported players' budgets, the bridge to Python, and the files of an export."""

import json
from collections import Counter
from pathlib import Path

import pytest
from in_java import Export, compile_exports, counted, needs_java, request, run_requests
from java_numbers import decision_request, tag_position
from java_text import changes_in
from naive_game import DECKS

from sushisweep import load_agent

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
CASES = Path(__file__).parents[1] / "data" / "cases"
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
@pytest.mark.parametrize(("key", "value"), [("informationSet", False), ("search", "rhea")])
def test_a_setting_that_decided_the_code_cannot_be_changed_in_the_player_file(
    folder, exports, key, value
):
    settings = exports["search"].settings | {key: value}
    [error] = run_requests(folder, [decision_request(settings, tag_position(3, 2, seed=0), 0)])
    assert f"{key} is fixed; export again" in error


@needs_java
def test_nor_can_the_evaluation_that_was_translated(folder, exports):
    settings = exports["search"].settings
    settings = settings | {"heuristic": settings["heuristic"] | {"evaluation": "score"}}
    [error] = run_requests(folder, [decision_request(settings, tag_position(3, 2, seed=0), 0)])
    assert "evaluation is fixed; export again" in error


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


def test_a_search_has_the_shape_of_basic_mcts_and_nothing_that_it_lacks(tmp_path):
    file = {"heuristic": CASES / "search" / "widening.py", "widening_power": 0.25}
    export = Export(load_agent("basic", file | {"expansion": "best_first"}), tmp_path, "widening")
    assert export.text.count("\n") <= 550
    tree = export.texts["TunedTreeNode"]
    names = "mctsSearch treePolicy expand ucb rollOut finishRollout backUp bestAction"
    assert all(f" {method}(" in tree for method in names.split())
    assert "heuristic.widen(" in tree and "heuristic.card_value(" in tree
    for word in ("amaf", "voter", "variance", "mast", "simulation", "table", "randomness"):
        assert word not in export.text.lower()
    methods = [method for method, _ in changes_in(export.readme)]
    assert methods == [
        "mctsSearch",
        "canExpand",
        "expand",
        "availableActions",
        "isWasted",
        "best",
        "hasBudgetLeft",
    ]
    assert "| `heuristic.widening_power` | **0.25** | 0.5 |" in export.readme
    assert "| `heuristic.widening_scale` | 2 | 2 |" in export.readme


def test_a_heuristic_for_tags_search_is_short(tmp_path):
    export = Export(load_agent("basic", {"heuristic": CASES / "threat.py"}), tmp_path, "threat")
    assert export.text.count("\n") <= 360


def test_a_function_that_is_never_called_is_left_out_with_its_constants_and_keywords(tmp_path):
    file = {"heuristic": CASES / "search" / "widening.py"}
    ranking = load_agent("basic", file | {"without": "widen", "expansion": "best_first"})
    assert "widening_scale" not in Export(ranking, tmp_path, "ranking").text
    assert "WORTH" not in Export(load_agent("basic", file), tmp_path, "widening").text
