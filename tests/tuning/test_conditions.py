"""Studies with several conditions, on games whose true win rates are known."""

import logging
import math
import re
from collections import Counter

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulated import Simulated, SimulatedTables, flat, play, results, tuning

import sushisweep
from sushisweep.tuning.conditions import named_condition, spread
from sushisweep.tuning.sweep_file import load_sweep, sweep_table

UNIT = {"low": 0, "high": 1}
K = {"low": 0.01, "high": 3, "log": True}
SPACE = {"k": UNIT, "hand_weight": UNIT}
KEYS = {"players": [2, 5], "iterations": [20, 200]}


def sweep(keys=KEYS, space=SPACE, **study):
    return tuning(space, {"conditions": keys}, **{"budget": 2048, "games": 64, **study})


def k_moves_with_players(agent, players):
    """The baselines differ, and hand_weight matters more with two players, but is best at 0.5."""
    best_k, baseline, weight = (0.2, 6, 20) if players == 2 else (0.8, -3, 6)
    misses = 16 * (agent["k"] - best_k) ** 2 + weight * (agent["hand_weight"] - 0.5) ** 2
    return baseline + math.log(agent["iterations"] / 60) - misses


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    table = sweep(budget=6400, specialists=True, confirm_games=8000, curve_games=256)
    return play(table, tmp_path_factory.mktemp("study"), SimulatedTables(k_moves_with_players))


def test_each_condition_is_confirmed_on_its_own_games(record):
    table = record.conditions
    assert list(table.columns[:4]) == ["players", "iterations", "agent", "games"]
    assert len(table) == 12 and set(table["games"]) == {2000}
    best = table[table["agent"] == "best"]
    assert best["wins"].sum() == record.summary["best"]["wins"]
    for row in best.itertuples():
        agent = record.best.replace({"iterations": row.iterations})
        margin = k_moves_with_players(agent, row.players)
        assert row.win_rate == pytest.approx(
            (1 + math.erf((margin - 0.5) / 200**0.5)) / 2, abs=0.04
        )


def test_only_a_best_value_that_moves_is_an_interaction(record):
    table = record.interactions
    assert len(table) == 4
    assert table[table["significant"]][["parameter", "key"]].values.tolist() == [["k", "players"]]
    assert "The best k depends on players" in record.summary["verdict"]
    assert not record.parameter_interaction["significant"].any()


def test_specialists_find_their_own_best_values(record):
    for name, agent in record.specialists.items():
        assert agent["k"] == pytest.approx(0.2 if "players=2" in name else 0.8, abs=0.15)
        assert f"iterations={agent['iterations']}" in name
    assert record.summary["specialists"]["low"] > 0.01
    assert "one agent for all gives up a significant amount" in record.summary["verdict"]


def test_export_gives_a_conditions_specialist(record):
    text = sushisweep.export(record.folder, condition="Iterations = 20.0, players=5")
    expected = record.specialists["players=5,iterations=20"]
    assert f"\nk = {expected['k']}\n" in text and "\niterations = 20\n" in text
    for condition, cause in [
        ("players=5", "needs a value of iterations"),
        ("players=3,iterations=20", "no condition with players = 3. Its values are: 2; 5"),
        ("player=2,iterations=20", "players"),
        ("five", "is written as"),
    ]:
        with pytest.raises(sushisweep.InputError, match=cause):
            sushisweep.export(record.folder, condition=condition)


def test_the_report_has_the_conditions_files(record):
    sushisweep.write_report(record.folder)
    stored = pd.read_csv(record.folder / "conditions.csv")
    assert list(stored["agent"][:3]) == ["start", "best", "specialist"]
    assert pd.read_csv(record.folder / "interactions.csv")["significant"].sum() == 1
    page = (record.folder / "report.html").read_text("utf-8")
    for section in ("conditions", "specialists", "interactions", "best-values", "method"):
        assert f'<section id="{section}">' in page
    assert (record.folder / "figures" / "curves-by-players.pdf").exists()


def test_the_verdict_names_a_condition_in_which_the_winner_is_worse(tmp_path):
    def gains_only_with_five(agent, players):
        return -3 * agent["k"] if players == 2 else 12 * agent["k"]

    table = sweep({"players": [2, 5]}, {"k": UNIT}, confirm_games=4000)
    table["agent"] = {"k": 0.0}
    summary = play(table, tmp_path, SimulatedTables(gains_only_with_five)).summary
    assert summary["difference"]["better"] and summary["worse_conditions"] == [{"players": 2}]
    assert "significantly worse than the starting agent with players = 2." in summary["verdict"]


def test_two_parameters_that_interact_get_a_verdict(tmp_path):
    def ridge(agent):
        return 4 - 15 * (agent["k"] - agent["hand_weight"]) ** 2

    record = play(tuning(SPACE, budget=640, curve_games=128), tmp_path, Simulated(ridge))
    assert list(record.parameter_interaction["significant"]) == [True]
    assert re.search("The best (k|hand_weight) depends on", record.summary["verdict"])


@pytest.mark.parametrize("batches", [9, 50])
def test_an_interruption_changes_no_result(tmp_path, batches):
    table = sweep(specialists=True, confirm_games=256)
    with pytest.raises(KeyboardInterrupt):
        play(table, tmp_path / "broken", Simulated(cores=5, stop_after=batches))
    assert not sushisweep.read_run(tmp_path / "broken").finished
    resumed = play(table, tmp_path / "broken")
    whole = play(table, tmp_path / "whole")
    assert results(resumed) == results(whole) and resumed.specialists == whole.specialists


def test_specialists_can_be_added_to_a_finished_study(tmp_path):
    play(sweep(), tmp_path)
    backend = Simulated()
    assert len(play(sweep(specialists=True), tmp_path, backend).specialists) == 4
    assert backend.games == 2048 + 2 * 1000


@pytest.mark.parametrize(
    "edit",
    [{"budget": 1536}, {"confirm_games": 3000}, {"curve_games": 128}, {"specialists": True}],
)
def test_an_edit_says_how_many_games_it_will_play(tmp_path, caplog, edit):
    settings = {"space": {"k": K}, "budget": 1024, "curve_games": 64}
    play(sweep({"players": [2, 3]}, **settings), tmp_path)
    backend = Simulated()
    with caplog.at_level(logging.INFO, "sushisweep"):
        record = play(sweep({"players": [2, 3]}, **settings | edit), tmp_path, backend)
    said = int(re.search(r"play about ([\d,]+) in all", caplog.text)[1].replace(",", ""))
    tests = record.interactions["games"].sum()
    assert 0.7 * said <= backend.games <= 1.25 * said + tests


def test_reordering_the_conditions_changes_nothing(tmp_path):
    reordered = sweep({"iterations": [200, 20], "players": [2, 5]}, budget=512)
    with pytest.raises(KeyboardInterrupt):
        play(sweep(budget=512), tmp_path / "a", SimulatedTables(k_moves_with_players, stop_after=9))
    resumed = play(reordered, tmp_path / "a", SimulatedTables(k_moves_with_players))
    whole = play(sweep(budget=512), tmp_path / "b", SimulatedTables(k_moves_with_players))
    assert results(resumed) == results(whole)


def test_more_games_alone_do_not_count_as_a_gain_of_the_specialists(tmp_path):
    space = {"k": K, "hand_weight": {"low": 0, "high": 4}}
    settings = {"budget": 1024, "sampler": "random", "games": 256, "confirm_games": 8000}
    record = play(sweep({"players": [2, 3]}, space, specialists=True, **settings), tmp_path)
    over_best = record.conditions["gain"][record.conditions["agent"] == "specialist"].mean()
    assert over_best > 0.03 > record.summary["specialists"]["value"]


def test_a_changed_condition_reuses_no_game_of_the_search(tmp_path):
    play(sweep(), tmp_path)
    revisions = play(sweep(KEYS | {"iterations": [20, 100]}), tmp_path).summary["revisions"]
    assert revisions[-1]["reused_games"] == 0 and not revisions[0]["comparable"]
    assert "'20, 200' and is now '20, 100'" in revisions[-1]["change"]


def test_every_key_reaches_the_games_of_another_sampler_too(tmp_path):
    keys = {"opponents": ["random", "paper"], "rules": ["official", "tag-2025"], "rave_k": [0, 50]}
    backend = Simulated(flat)
    record = play(sweep(keys, sampler="random", budget=640, specialists=True), tmp_path, backend)
    games = Counter()
    for batch in backend.played:
        games[batch.lineup.name, batch.rules, batch.agent["rave_k"]] += batch.size
    assert len(games) == 8 and min(games.values()) >= 80 + 3 * 125
    assert record.specialists["opponents=paper,rules=tag-2025,rave_k=0"].rules == "tag-2025"


def test_line_ups_are_conditions_and_experiments_are_measured_in_each(tmp_path):
    lineups = [{"players": 2}, {"opponents": ["random", "paper"]}, {"players": 2}]
    table = {"lineups": lineups, "experiments": [{"name": "a"}, {"name": "b", "agent": {"k": 2}}]}
    record = play(table | {"study": {"games": 90}}, tmp_path, Simulated(flat))
    assert list(record.conditions["lineup"][:3]) == ["1 basic", "random, paper", "1 basic #2"]
    assert list(record.conditions["games"]) == [30] * 6 and list(record.trials["games"]) == [90] * 2


def test_an_option_takes_the_place_of_its_key():
    loaded = load_sweep(sweep(), {"players": 4, "set": {"iterations": 9}})
    assert [(each.lineup.players, each.levels) for each in loaded.conditions] == [(4, {})]


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (sweep({"k": [0.1, 1]}), "k is also in [space]"),
        (sweep({"player": [2, 3]}), "players"),
        (sweep({"players": 2}), "list its values"),
        (sweep({"players": [2, 6]}), "players"),
        (sweep({"players": [2, "2"]}), "listed twice"),
        (sweep({"players": [2], "opponents": [["basic", "paper"]]}), "do not fit"),
        (sweep({"iterations": [9], "budget_ms": [9]}), "one budget"),
        (sweep({"heuristic": ["a.py", "b.py"]}), "a file cannot be a condition"),
        (sweep({"expansion": ["select"]}), "needs a heuristic file"),
        (sweep({"rave_k": list(range(9)), "max_depth": list(range(1, 9))}), "limit of 64"),
        (sweep({"opponents": ["basic", ["basic", "basic"]]}), "the same table"),
        ({"conditions": KEYS, "experiments": [{"name": "a", "players": 3}]}, "its own players"),
        (sweep({}, specialists=True), "at least two conditions"),
        (sweep() | {"lineups": [{}, {"players": 4}]}, "already has its players"),
    ],
)
def test_mistakes_are_refused_with_their_cause(table, cause):
    with pytest.raises(sushisweep.InputError, match=re.escape(cause)):
        load_sweep(table)


OPPONENTS = ["random", {"base": "basic", "k": 0.5, "iterations": 9}, ["basic"]]
LEVELS = {"players": [2, 3, 5], "opponents": OPPONENTS, "information_set": [True, False]}


@settings(max_examples=15)
@given(st.sets(st.sampled_from(sorted(LEVELS)), min_size=1), st.integers(1, 50))
def test_conditions_survive_storing_and_naming_and_share_the_games_evenly(keys, games):
    loaded = load_sweep(sweep({key: LEVELS[key] for key in sorted(keys)}))
    conditions = loaded.conditions
    assert load_sweep(sweep_table(loaded)).conditions == conditions
    for place, condition in enumerate(conditions):
        assert named_condition(conditions, condition.name) == place
    shares = [matchup.games for matchup in spread(conditions, loaded.agent, 1, games).values()]
    assert sum(shares) == games and max(shares) - min(shares) <= 1


def test_the_ablation_leaves_out_each_function_of_a_file(tmp_path):
    source = (
        "def evaluate(game, me, weight=1.0):\n    return weight * me.score / 50\n\n"
        "def select(child, node):\n    return child.value if child.visits else 9\n"
    )

    def select_does_the_work(agent):
        return 5 * agent.has("select") + (agent["iterations"] == 30)

    table = tuning({"weight": UNIT}, budget=128, confirm_games=2000, curve_games=400)
    table["agent"] = {"heuristic_source": source, "expansion": "select", "iterations": 30}
    backend = Simulated(select_does_the_work)
    rows = play(table, tmp_path, backend).ablation.set_index("parameter")
    assert rows["significant"]["select()"] and rows["significant"]["stock agent"]
    assert not rows["decided"]["evaluate()"]
    stock = [batch.agent for batch in backend.played if not batch.agent.file]
    assert set(stock) == {sushisweep.load_agent("basic", {"iterations": 30})}
