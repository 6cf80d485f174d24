"""Recorded reasons, advice inside a recorded game, and a person's game in the terminal."""

import json
import re
from pathlib import Path

import pytest

import sushisweep
from sushisweep import Agent, InputError
from sushisweep.arena.explaining import CRITERION_NAMES
from sushisweep.engine.search.final_choice import Criterion
from sushisweep.games.records import read_game
from sushisweep.report.reasons import CRITERIA, reason_tables

AGENTS = {
    "basic": {},
    "grandmaster": {"base": "grandmaster"},
    "champion": {"base": "champion", "voters": 3},
    "tag_mcts": {"base": "tag_mcts"},
    "rhea": {"base": "rhea", "shift_left": True, "iterations": 2},
    "random": {"base": "random"},
}
FINAL = "def final(child, node):\n    return child.value - child.visits / 100\n"
# Every way of choosing a move, and what may decide in it.
CHOOSERS = {
    "most visits": ({}, {"visits"}),
    "most visits, by kind": ({"information_set": True}, {"visits"}),
    "best mean": ({"base": "tag_mcts"}, {"value"}),
    "best mean, some untried": ({"base": "tag_mcts", "iterations": 4}, {"value"}),
    "a tree each": ({"base": "tag_mcts", "opponent_tree": "multi_tree"}, {"value"}),
    "robust": ({"base": "tag_mcts", "final_choice": "robust"}, {"visits", "value"}),
    "halving": ({"base": "champion"}, {"halving"}),
    "halving with a prior": ({"base": "grandmaster"}, {"halving"}),
    "halving, some untried": ({"base": "grandmaster", "iterations": 3}, {"halving"}),
    "votes": ({"voters": 5}, {"votes"}),
    "votes after halving": ({"base": "grandmaster", "voters": 3}, {"votes"}),
    "final": ({"heuristic_source": FINAL}, {"final"}),
    "final with voters": ({"heuristic_source": FINAL, "voters": 12}, {"final"}),
}
WEAK = Agent({"iterations": 5})


def records(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


def searches(game):
    """For each search of the measured agent: its criterion, its candidates and the move played."""
    for recorded in game["rounds"]:
        for advice in recorded["advice"]:
            cards = advice["cards"]
            if advice["decided_by"]:
                yield advice["decided_by"], advice["candidates"], (cards[0], len(cards) > 1)
            if advice["second_decided_by"]:
                yield advice["second_decided_by"], advice["second_candidates"], (cards[1], False)


def move_of(candidate):
    return candidate["cards"][-1], candidate["wants_second"]


@pytest.fixture(scope="module", params=CHOOSERS)
def chooser(request, tmp_path_factory):
    changes, criteria = CHOOSERS[request.param]
    agent = sushisweep.load_agent({"iterations": 60} | changes)
    path = tmp_path_factory.mktemp("explained") / "games.jsonl"
    sushisweep.match(agent, against=WEAK, games=12, seed=9, record=path, explain=True)
    return agent, criteria, records(path)


def test_every_criterion_of_the_engine_has_its_name_its_words_and_a_chooser():
    names = {CRITERION_NAMES[criterion] for criterion in Criterion}
    assert names <= CRITERIA.keys()
    assert names <= {name for _, criteria in CHOOSERS.values() for name in criteria}


def test_no_candidate_scores_higher_than_the_one_played(chooser):
    _, criteria, games = chooser
    found = [search for game in games for search in searches(game)]
    assert len(found) >= 12 * 24 and {criterion for criterion, _, _ in found} == criteria
    for _, candidates, played in found:
        scored = [candidate for candidate in candidates if candidate["score"] is not None]
        best = max(candidate["score"] for candidate in scored)
        assert played in [move_of(candidate) for candidate in scored if candidate["score"] == best]


def test_the_page_ranks_the_played_move_first_by_the_figure_that_it_shows(chooser):
    for game in map(read_game, chooser[2]):
        for recorded in game.rounds:
            for advice, turn in zip(recorded.advice[:-1], recorded.turns, strict=False):
                tables = reason_tables(advice, turn[game.seat])
                assert tables
                for table in tables:
                    names, remarks, scores, *_ = zip(*table["rows"], strict=True)
                    scores = [float(score) for score in scores if score != "-"]
                    assert remarks[0] == "played" and scores == sorted(scores, reverse=True)
                    assert len(set(names)) == len(names)


def test_a_score_is_what_its_criterion_says(chooser):
    agent, _, games = chooser
    for criterion, candidates, played in searches(games[0]):
        tried = [candidate for candidate in candidates if candidate["visits"]]
        if criterion == "visits":
            assert all(candidate["score"] == candidate["visits"] for candidate in candidates)
        elif criterion == "value":
            for candidate in candidates:
                assert candidate["score"] == pytest.approx(candidate["value"] or 0, abs=1e-5)
        elif criterion == "votes":
            votes = {move_of(candidate): candidate["score"] for candidate in candidates}
            assert sum(votes.values()) == agent["voters"]
        elif criterion == "final" and agent["voters"] == 1:
            for candidate in tried:
                expected = candidate["value"] - candidate["visits"] / 100
                assert candidate["score"] == pytest.approx(expected, abs=1e-5)
        elif criterion == "halving":
            assert all((each["prior"] is not None) == bool(agent["root_prior"]) for each in tried)
            [winner] = [candidate for candidate in tried if move_of(candidate) == played]
            for finalist in (each for each in tried if each["visits"] == winner["visits"]):
                gap = sum((finalist[key] or 0) - (winner[key] or 0) for key in ("value", "prior"))
                assert finalist["score"] == pytest.approx(gap, abs=1e-5)


def test_close_calls_are_rare_and_never_a_copy_of_the_card_played(chooser):
    found = [search for game in chooser[2] for search in searches(game)]
    rivals = [
        (move_of(candidate), played)
        for _, candidates, played in found
        for candidate in candidates
        if candidate["close_call"]
    ]
    assert len(rivals) < 0.15 * len(found)
    assert all(rival != played for rival, played in rivals)


@pytest.mark.parametrize("name", AGENTS)
def test_an_agent_repeats_its_recorded_moves_and_reasons(name, tmp_path):
    agent = sushisweep.load_agent({"iterations": 20} | AGENTS[name])
    table = {"against": [agent, WEAK, "random"], "players": 4, "games": 23, "rules": "tag-2025"}
    sushisweep.match(agent, **table, record=tmp_path / "why", explain=True)
    sushisweep.match(agent, **table, record=tmp_path / "plain")
    explained = records(tmp_path / "why")
    pairs = [sum(len(t[g["seat"]]) for r in g["rounds"] for t in r["turns"]) for g in explained]
    game = explained[pairs.index(max(pairs))]
    assert max(pairs) > 24 or name == "rhea"  # it has used chopsticks
    for number, recorded in enumerate(game["rounds"], start=1):
        for turn, (laid, reasons) in enumerate(
            zip(recorded["turns"], recorded["advice"], strict=True)
        ):
            advice = sushisweep.advise(agent, game, round=number, turn=turn).to_dict()
            assert advice["cards"] == laid[game["seat"]] and reasons.items() <= advice.items()
    for game in explained:
        for recorded in game["rounds"]:
            del recorded["advice"]
    assert explained == records(tmp_path / "plain")


def test_any_seat_of_a_tournaments_game_repeats_and_another_agent_has_its_own_opinion(cli):
    Path("a.toml").write_text("iterations = 9")
    assert cli("tournament a.toml random --games 9 --record games.jsonl").status == 0
    game = records("games.jsonl")[5]
    seat, place = game["names"].index("a"), "games.jsonl --game 5 --round 2 --turn"
    for turn, laid in enumerate(game["rounds"][1]["turns"]):
        assert cli(f"advise a.toml {place} {turn} --seat {seat}").json["cards"] == laid[seat]
    second = cli(f"advise paper {place} 1 --seat {seat}").json
    assert sum(candidate["visits"] for candidate in second["candidates"]) == 200
    for words, cause in (
        (f"{place} 1", "round, turn and seat"),
        (f"{place} 9 --seat 0", "turn must be from 0 to 8"),
        ("games.jsonl --game 99 --round 1 --turn 0", "no game 99"),
        ("games.jsonl", "this is a recorded game"),
    ):
        assert cause in cli(f"advise random {words}").err
    with pytest.raises(InputError, match="add --record"):
        sushisweep.match("random", explain=True)


def test_a_person_plays_a_game_with_slips_a_hint_and_chopsticks(cli):
    for seed in range(20):
        typed = "sqid\n0\n\n1 2\nhint\n" + "1 2\nchop\n1\n" * 27
        outcome = cli(f"play random --seed {seed} --record {seed}.jsonl", stdin=typed.encode())
        (game,) = records(f"{seed}.jsonl")
        if any(len(turn[0]) == 2 for recorded in game["rounds"] for turn in recorded["turns"]):
            break
    assert outcome.status == 0 == cli(f"show {seed}.jsonl").status and seed < 19
    for said in (
        "did you mean 'squid'?",
        "numbered 1 to 9",
        "have no chopsticks",
        "grandmaster would lay",
    ):
        assert said in outcome.out
    totals = re.findall(
        r" (-?\d+)\n", outcome.out.rpartition("After round 3")[2].partition("\n")[2]
    )
    assert [*map(int, totals)] == game["rounds"][2]["scores"] and game["names"][0] == "you"


def test_the_terminal_shows_only_the_hands_that_have_been_seen(cli):
    turns = cli("play random --players 5 --seed 1", stdin=b"1\n" * 21).out.split("\nRound ")[1:]
    assert [turn.count("not seen yet") for turn in turns] == [4, 3, 2, 1, 0, 0, 0] * 3
    assert "not recorded" in cli("play random --record g.jsonl", stdin=b"1\nquit\n").out
    assert not [*Path().iterdir()]
