"""The compiled rules against recorded games and the naive twin."""

import copy
import json
from pathlib import Path

import numpy as np
import pytest
from engine_bridge import counts, examples, player_counts, rule_sets, seeds, write_game
from hypothesis import given
from hypothesis import strategies as st
from naive_game import DECK, DECKS, NaiveGame

from sushisweep.cards import CARD_NAMES, NO_CARD
from sushisweep.engine.session import Engine, Job
from sushisweep.errors import InputError
from sushisweep.games.replay import replay_game


def recorded(rules):
    lines = (
        (Path(__file__).parents[1] / "data" / "games" / f"{rules}.jsonl").read_text().splitlines()
    )
    return [json.loads(line) for line in lines]


@pytest.mark.parametrize("rules", DECKS)
def test_replay_gives_the_scores_and_winners_of_tag(rules):
    games = recorded(rules)
    assert {game["players"] for game in games} == {2, 3, 4, 5}
    for game in games:
        result = {"scores": [r.pop("scores") for r in game["rounds"]], "winners": game["winners"]}
        replay = replay_game({"rounds": game["rounds"]}, rules)
        assert (replay.to_dict(), replay.disagreement) == (result, None)


@examples(60)
@given(rule_sets, player_counts, seeds)
def test_replay_agrees_with_the_twin(rules, players, seed):
    assert (
        replay_game(NaiveGame(rules, players, seed).played().record(), rules).disagreement is None
    )


@examples(40)
@given(rule_sets, player_counts, seeds, st.sets(st.sampled_from(sorted(DECK)), min_size=1))
def test_lanes_follow_the_twin_turn_by_turn(rules, players, seed, kinds):
    """Decks of few kinds make the ties, heaps of dumplings and stacked wasabi that are rare."""
    deck = dict.fromkeys(kinds - {"pudding"} or {"egg"}, 108) | {"pudding": 10}
    games = {lane: NaiveGame(rules, players, seed + lane, deck) for lane in (0, 31, 63)}
    engine = Engine(rules, players, games=64)
    block, expected = engine.blocks[0], Engine(rules, players).blocks[0].game
    actual, lanes = block.game, list(games)
    while not games[0].over:
        for lane, game in games.items():
            if game.turn == 0:
                actual.hands[:players, :, lane] = [counts(hand) for hand in game.hands]
            moves = game.random_moves()
            for seat, move in enumerate(moves):
                picks, down = [*map(CARD_NAMES.index, move), NO_CARD], actual.seats[seat]
                down.first[lane], down.second[lane] = picks[:2]
            game.play(moves)
            write_game(expected, lane, game)
        engine.run(Job.REVEAL)
        if games[0].turn == 0:
            engine.run(Job.END_ROUND)
        else:
            assert np.array_equal(actual.hands[..., lanes], expected.hands[..., lanes])
        assert np.array_equal(summary(actual)[..., lanes], summary(expected)[..., lanes])
    for seat in range(players):
        participant = block.participants[seat]
        for lane, game in games.items():
            assert (participant.ahead[lane] == 0) == (seat in game.winners)
            assert seat not in game.winners or participant.level[lane] == len(game.winners) - 1


def summary(game):
    seats = game.seats.all
    return np.array([seats.banked, *(getattr(seats.table, name) for name in seats.table.fields())])


def test_a_wrong_score_or_winner_is_reported():
    game = recorded("official")[0]
    wrong_winner = game | {"winners": [1 - game["winners"][0]]}
    assert "winners" in replay_game(wrong_winner).disagreement
    game["rounds"][1]["scores"][0] += 1
    assert "after round 2" in replay_game(game).disagreement


def test_loose_spelling_reads_like_a_clean_record():
    game = recorded("official")[0]
    shouted = json.loads(json.dumps(game).upper()) | {"PLAYERS": "2.0"}
    assert replay_game(shouted, "Official") == replay_game(game)


def edited(record, path, value):
    record = inner = copy.deepcopy(record)
    for key in path[:-1]:
        inner = inner[key]
    inner[path[-1]] = value
    return record


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        (("rounds", 1, "turns", 2, 0), ["squid"], "round 2, turn 3: seat 0 .* no squid"),
        (("rounds", 0, "turns", 0, 1), ["squid", "squid"], "turn 1: seat 1 .* no chopsticks"),
        (("rounds", 0, "turns", 0, 0), ["egg", "egg"], "only one egg"),
        (("rounds", 0, "turns", 4, 0), [], "turn 5: the cards of seat 0 must have 1 to 2"),
        (("rounds", 0, "turns", 4, 0), ["samon"], "turn 5.*did you mean 'salmon'"),
        (("rounds", 0, "turns", 4), [["egg"]], "turn 5.*each seat"),
        (("rounds", 2, "hands", 1), ["egg"], "round 3: the hand of seat 1 must have 10"),
        (("rounds", 2, "turns"), [], "round 3: turns must have 10"),
        (("rounds", 0, "scores"), [1, None], "scores must be a number"),
        (("rounds",), [], "rounds must have 3"),
        (("players",), 3, "hands must have 3"),
        (("winners",), [2], "winner must be from 0 to 1"),
        (("winner",), [0], "did you mean 'winners'"),
    ],
)
def test_a_bad_record_is_refused_by_place(path, value, message):
    with pytest.raises(InputError, match=message):
        replay_game(edited(recorded("official")[0], path, value))


def test_a_deal_that_the_deck_cannot_make_is_refused():
    with pytest.raises(InputError, match="too many squid: there are 60"):
        replay_game(NaiveGame("official", 2, 0, {"squid": 60}).played().record())
