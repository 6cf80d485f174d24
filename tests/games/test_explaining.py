"""Recorded reasons, advice inside a recorded game, and a person's game in the terminal."""

import json
import re
from pathlib import Path

import pytest

import sushisweep
from sushisweep import Agent, InputError

AGENTS = {
    "basic": {},
    "grandmaster": {"base": "grandmaster"},
    "champion": {"base": "champion", "voters": 3},
    "tag_mcts": {"base": "tag_mcts"},
    "rhea": {"base": "rhea", "shift_left": True, "iterations": 2},
    "random": {"base": "random"},
}
WEAK = Agent({"iterations": 5})


def records(path):
    return [json.loads(line) for line in Path(path).read_text().splitlines()]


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
    for one in (one for game in explained for one in game["rounds"]):
        del one["advice"]
    assert explained == records(tmp_path / "plain")


def test_any_seat_of_a_tournaments_game_repeats_and_another_agent_has_its_own_opinion(cli):
    Path("a.toml").write_text("iterations = 9")
    assert cli("tournament a.toml random --games 9 --record games.jsonl").status == 0
    game = records("games.jsonl")[5]
    seat, place = game["names"].index("a"), "games.jsonl --game 5 --round 2 --turn"
    for turn, laid in enumerate(game["rounds"][1]["turns"]):
        assert cli(f"advise a.toml {place} {turn} --seat {seat}").json["cards"] == laid[seat]
    second = cli(f"advise paper {place} 1 --seat {seat}").json
    assert sum(one["visits"] for one in second["candidates"]) == 200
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
        if any(len(turn[0]) == 2 for one in game["rounds"] for turn in one["turns"]):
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
