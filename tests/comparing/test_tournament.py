"""Tournaments and ladders: fair schedules, honest ratings, and a folder that resumes."""

import itertools
import json
import math
import pickle
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sushisweep
from sushisweep import Agent, InputError
from sushisweep.comparing.ladder import matching_budgets
from sushisweep.comparing.tournament import plan, play
from sushisweep.comparing.tournament.ratings import ELO_SCALE, MEAN_RATING, fit_ratings, pairs_of
from sushisweep.comparing.tournament.schedule import cycle, cycles_needed
from sushisweep.report import study  # noqa: F401 (before `write_files` is patched)

FIELD = ["random", Agent({"iterations": 3}, "weak"), Agent({"iterations": 30}, "strong")]


@settings(max_examples=60)
@given(st.integers(2, 30), st.integers(2, 5), st.integers(1, 600))
def test_every_agent_has_every_seat_equally_often_and_meets_all_alike(agents, players, games):
    tables = cycle("round_robin", agents, players, games)
    assert len({count for seat in tables.T for count in np.bincount(seat, minlength=agents)}) == 1
    assert cycles_needed(tables, games) * (tables == 0).any(axis=1).sum() >= games
    met = Counter(pair for table in tables.tolist() for pair in itertools.permutations(table, 2))
    counts = [met[pair] for pair in itertools.permutations(range(agents), 2)]
    is_listed = len(tables) == math.perm(agents, players) or agents < players
    assert max(counts) - min(counts) <= (0 if is_listed else 4)
    assert all(np.ptp(np.bincount(table, minlength=agents)) <= 1 for table in tables)


def finishes_of(strengths, players, games, dice, step=0.0):
    """Plackett-Luce orders. A step rounds the results, which makes ties."""
    tables = cycle("round_robin", len(strengths), players, games)
    tables = np.tile(tables, (cycles_needed(tables, games), 1))
    results = strengths[tables] + dice.gumbel(size=tables.shape)
    results = np.round(results / step) if step else results
    ahead = (results[:, None, :] > results[:, :, None]).sum(axis=2)
    games = zip(ahead.tolist(), tables.tolist(), strict=True)
    return Counter(tuple(sorted(zip(*game, strict=True))) for game in games)


@pytest.mark.parametrize(
    ("agents", "players", "step"), [(2, 2, 0), (2, 5, 0), (5, 3, 0.2), (6, 5, 0)]
)
def test_rating_intervals_cover_the_truth(agents, players, step):
    strengths, dice, covered = np.linspace(-0.8, 0.8, agents), np.random.default_rng(1), []
    for _ in range(250):
        fit = fit_ratings(pairs_of(finishes_of(strengths, players, 120, dice, step)), agents)
        errors = np.array([fit.error(agent) for agent in range(agents)])
        covered.append(abs(fit.value - MEAN_RATING - ELO_SCALE * strengths) < 1.96 * errors)
    assert 0.92 < np.mean(covered) < 0.98


def test_a_clean_sweep_and_all_ties_give_finite_ratings():
    swept = fit_ratings(pairs_of({((0, 0), (1, 1), (2, 2)): 500}), 3)
    assert 4000 > swept.value[0] > swept.value[1] > swept.value[2] > -1000
    assert 50 < swept.error(0) < 1000 and swept.error(0, 1) * 1.96 < np.ptp(swept.value[:2])
    assert fit_ratings(pairs_of({((0, 0), (0, 1)): 50}), 2).value.tolist() == [
        MEAN_RATING,
        MEAN_RATING,
    ]


def test_the_order_of_arguments_and_the_threads_change_nothing():
    result = sushisweep.tournament(FIELD, games=200, players="2,4", threads=1)
    other = sushisweep.tournament(FIELD[::-1], games=200, players=[4, 2], threads=3)
    assert result.summary == other.summary
    assert list(result.agents["name"]) == ["strong", "weak", "random"]
    assert result.by_players["games"].min() >= 200
    assert result.summary["verdict"] == (
        "There is no significant difference between these neighbours: weak and random. "
        "At no number of players is this order significantly reversed."
    )


def test_equal_agents_are_two_entrants_with_no_significant_difference():
    result = sushisweep.tournament(["random", "random"], games=400)
    assert "no significant difference between these neighbours: random" in result.summary["verdict"]
    assert result.agents["wins"].sum() + result.agents["draws"].max() >= 400
    assert result.agents["win_rate"].tolist() == pytest.approx([0.33, 0.33], abs=0.04)


def test_the_tables_follow_from_the_games_written(tmp_path):
    files = {"games_out": tmp_path / "games.csv", "record": tmp_path / "games.jsonl"}
    result = sushisweep.tournament(FIELD, games=60, **files)
    rows = pd.read_csv(files["games_out"])
    agents, by_agent = result.agents.set_index("name"), rows.groupby("agent")
    assert by_agent["won"].sum().to_dict() == agents["wins"].to_dict()
    assert by_agent["score"].mean().to_dict() == pytest.approx(agents["mean_score"].to_dict())
    ranks = rows.pivot(index="game", columns="agent", values="rank")
    ahead = result.head_to_head.set_index(["name", "rival"])["ahead"]["weak", "random"]
    assert ahead == pytest.approx((1 + np.sign(ranks["random"] - ranks["weak"])).mean() / 2)
    taken, left_over = 0, 0
    for record in map(json.loads, files["record"].read_text().splitlines()):
        assert sushisweep.score_game(record).disagreement is None
        seat = record["names"].index("strong")
        taken += sum("tempura" in turn[seat] for turn in record["rounds"][1]["turns"][:-1])
        for recorded in record["rounds"]:
            left_over += sum(turn[seat].count("sashimi") for turn in recorded["turns"]) % 3 > 0
    picks = result.picks.set_index(["name", "round", "card"])
    assert picks["taken"]["strong", 2, "tempura"] == taken
    unfinished = result.unfinished.set_index(["name", "set"])["unfinished"]
    assert unfinished["strong", "sashimi"] == pytest.approx(left_over / 60)


def test_a_folder_resumes_extends_and_refuses_another_tournament(tmp_path, monkeypatch, cli):
    monkeypatch.setattr(plan, "_PART", 60)
    monkeypatch.setattr("sushisweep.report.write.write_files", lambda *_: None)
    add_games, played = play.Outcomes.add_games, []

    def breaking(outcomes, seating, games):
        played.append(len(seating))
        if len(played) == 3:
            raise KeyboardInterrupt
        add_games(outcomes, seating, games)

    monkeypatch.setattr(play.Outcomes, "add_games", breaking)
    with pytest.raises(KeyboardInterrupt):
        sushisweep.tournament(FIELD, "out", games=240)
    assert "unfinished" in cli("report out").err
    resumed = sushisweep.tournament(FIELD, "out", games=300)
    assert sum(played) == 300 + 60
    assert resumed.agents.equals(sushisweep.tournament(FIELD, games=300).agents)
    for changes, message in (({"games": 10}, "games was 300"), ({"seed": 1}, "seed was 0")):
        with pytest.raises(InputError, match=message):
            sushisweep.tournament(FIELD, "out", **{"games": 300} | changes)
    cli("init")
    assert "holds a tournament" in cli("run sweep.toml --out out").err


@pytest.mark.parametrize("mode", ["round_robin", "pairs", "self_play"])
def test_newcomers_play_only_their_own_games_and_all_meet_equally_by_weight(mode, cli, monkeypatch):
    monkeypatch.setattr("sushisweep.report.write.write_files", lambda *_: None)
    add_games, tables = play.Outcomes.add_games, []

    def noted(outcomes, seating, games):
        tables.extend(seating)
        add_games(outcomes, seating, games)

    monkeypatch.setattr(play.Outcomes, "add_games", noted)
    options = {"games": 900, "mode": mode, "players": 2}
    field = ["a=random", "c=random", "d=random", Agent({"iterations": 30}, "b")]
    before = sushisweep.tournament(field[:3], "out", **options).summary["games"]
    tables.clear()
    grown = sushisweep.tournament(field, "out", **options)
    assert all(1 in table for table in tables) and grown.summary["games"] == before + len(tables)
    fresh = sushisweep.tournament(field, seed=5, **options)
    assert grown.agents.name[0] == "b"
    for measure, close in (("win_rate", 0.03), ("mean_score", 0.7)):
        assert grown.agents[measure][1:].mean() == pytest.approx(
            fresh.agents[measure][1:].mean(), abs=close
        )
    with pytest.raises(InputError, match="d was removed"):
        sushisweep.tournament([*field[:2], field[3]], "out", **options)
    tables.clear()
    assert (
        sushisweep.tournament(field[:3], "out", **options).summary["games"] == before and not tables
    )
    edited = sushisweep.tournament([*field[:3], "b=random"], "out", **options)
    assert tables and edited.agents.win_rate.max() < 0.6


def test_a_ladder_has_rungs_in_milliseconds_and_short_labels(cli):
    rows = cli("ladder short=basic paper --budget-ms 0.5,2 --games 30 --against random --json").json
    assert [(row["name"], row["budget_ms"]) for row in rows[:2]] == [("short", 0.5), ("short", 2)]
    assert "milliseconds" in Path("runs/ladder/tables/matches.md").read_text()
    assert "one budget" in cli("ladder basic --budget-ms 1 --iterations 2").err


def test_results_show_their_figures_in_a_notebook():
    table = {"games": 6, "against": "random"}
    for result in (
        sushisweep.tournament(FIELD[:2], games=6),
        sushisweep.ladder("basic", [1, 2], **table),
        sushisweep.curve(FIELD[1], "k", [0.5, 1], **table),
    ):
        assert "data:image/png" in result._repr_html_() and "<table" in result._repr_html_()
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)


def test_the_report_keeps_names_as_text_and_the_users_files(cli, tmp_path):
    (tmp_path / "a.toml").write_text('name = "=<script>$x_"\niterations = 2')
    command = "tournament a.toml random --games 6 --players 2-3 --out out --json"
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "report.html").write_text("mine")
    assert cli(command).status == 2
    (tmp_path / "out" / "report.html").unlink()
    assert cli(command).json == cli("report out --json").json
    page = (tmp_path / "out" / "report.html").read_text()
    assert "<script" not in page and "&lt;script&gt;" in page and page.count("<img") == 4
    assert "'=<script>" in (tmp_path / "out" / "agents.csv").read_text()


@pytest.fixture
def tag_folder(tmp_path):
    (tmp_path / "players").mkdir()
    players = {
        "a": {"class": "players.simple.RandomPlayer"},
        "b": {"class": "players.mcts.MCTSParams", "budgetType": "BUDGET_ITERATIONS"},
        "mine": {"class": "team.MyParams"},
        "yours": {"class": "team.YourPlayer"},
    }
    for name, table in players.items():
        (tmp_path / "players" / f"{name}.json").write_text(json.dumps(table))

    def write(**keys):
        table = {"game": "SushiGo", "playerDirectory": "players", "matchups": 30, "budget": 4}
        (tmp_path / "t.json").write_text(json.dumps(table | keys))

    return write


def test_players_that_cannot_be_modelled_are_named_together(cli, tag_folder):
    tag_folder(nPlayers=3)
    refused = cli("tournament t.json")
    assert refused.status == 2
    assert all(word in refused.err for word in ("mine.json", "yours.json", "--skip", "--stand-in"))
    result = cli("tournament t.json --skip yours --stand-in mine.json=random --json").json
    assert {row["name"] for row in result["agents"]} == {"a", "b", "mine (as random)"}
    assert len(result["warnings"]) == 2 and result["games"] == 30
    assert "not in this tournament" in cli("tournament t.json --skip theirs").err


@pytest.mark.parametrize(
    ("mode", "tables"),
    [
        ("exhaustive", {"ab", "ba", "am", "ma", "bm", "mb"}),
        ("exhaustiveSP", {"ab", "ba", "am", "ma", "bm", "mb", "aa", "bb", "mm"}),
        ("onevsall", {"ab", "ba", "am", "ma"}),
        ("sequential", {"baa", "aba", "aab", "maa", "ama", "aam", "mbb", "bmb", "bbm"}),
        ("fixed", {"abm"}),
    ],
)
def test_tags_modes_seat_these_tables(cli, tag_folder, tmp_path, mode, tables):
    tag_folder(mode=mode, playerRange=str(len(min(tables))))
    assert cli("tournament t.json --skip yours --stand-in mine=random --record r").status == 0
    records = map(json.loads, (tmp_path / "r").read_text().splitlines())
    assert {"".join(name[0] for name in record["names"]) for record in records} == tables


def test_a_ladder_measures_each_rung_and_draws_it(cli, tmp_path):
    rows = cli("ladder basic paper --iterations 30,2 --against random --games 200 --json").json
    assert [(row["name"], row["iterations"]) for row in rows] == [
        ("basic", 2),
        ("basic", 30),
        ("paper", 2),
        ("paper", 30),
    ]
    assert rows[0]["win_rate_high"] < rows[1]["win_rate_low"]
    assert 2 < rows[1]["matched_by"][0]["needs"] < 30
    assert (tmp_path / "runs" / "ladder" / "figures" / "ladder.png").exists()


def test_the_budget_needed_is_read_between_rungs_and_never_beyond():
    wins = np.array([[2000, 4000, 6000], [3000, 5000, 7000]])
    found = matching_budgets(["slow", "fast"], [10, 100, 1000], wins, 10_000)
    assert found["needs"].tolist() == [31.6, 316.2, math.inf, 0, 31.6, 316.2]
    assert 26 < found["needs_low"][0] < 31 < 32 < found["needs_high"][0] < 38


def test_in_pairs_the_later_name_plays_alone(tmp_path):
    rows = tmp_path / "games.csv"
    result, other = (
        sushisweep.tournament(field, mode="pairs", games=6, games_out=out)
        for field, out in ((FIELD[:2], rows), (FIELD[1::-1], None))
    )
    assert result.summary == other.summary
    assert rows.read_text().count("random") == 2 * rows.read_text().count("weak")


def test_a_file_named_like_a_preset_keeps_its_stem(cli):
    Path("rhea.toml").write_text("iterations = 2")
    agents = cli("tournament rhea.toml random --games 3 --json").json["agents"]
    assert {agent["name"] for agent in agents} == {"rhea", "random"}


def test_a_ladder_changes_every_agent_of_a_folder(cli):
    Path("mine").mkdir()
    Path("mine/one.toml").write_text("k = 2")
    rows = cli("ladder mine --set max_depth=1 --iterations 2 --games 3 --json").json
    assert rows[0]["name"] == "one(max_depth=1)"


def test_the_verdict_names_a_number_of_players_at_which_the_order_is_reversed():
    source = (
        "def evaluate(game, me, bad_with=2):\n"
        "    return (-1 if game.players == bad_with else 1) * me.score / 50\n"
    )
    mostly_strong = Agent({"heuristic_source": source, "iterations": 30}, "mine")
    field = sushisweep.tournament([mostly_strong, "random"], players="2-5", games=300)
    assert list(field.agents["name"]) == ["mine", "random"]
    assert field.summary["verdict"].endswith(
        "With 2 players, random is significantly stronger than mine."
    )
