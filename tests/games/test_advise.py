"""Advice on positions, their plots, and the refusal of impossible ones."""

import json

import pytest
from engine_bridge import examples, unfinished_games
from hypothesis import given
from hypothesis import strategies as st
from naive_game import NaiveGame, legal_moves

from sushisweep.agents.agent import PRESETS, preset
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.errors import InputError
from sushisweep.games.advice import advise_position
from sushisweep.games.move_graph import position_graph
from sushisweep.games.seating import SeatedAgent
from sushisweep.report.graph_figure import graph_figure, plot_graph

HAND = ["squid", "egg", "maki1", "sashimi", "sashimi", "dumpling", "pudding", "tempura"]
PASSED = ["egg", "salmon", "maki2", "maki2", "dumpling", "sashimi", "tempura", "chopsticks"]
POSITION = {
    "seat": 0,
    "round": 3,
    "scores": [25, 31, 22],
    "puddings": [2, 1, 3],
    "tables": [["wasabi"], ["maki3"], ["tempura"]],
    "hands": [HAND, None, PASSED],
    "discarded": [],
}
PAPER = preset("paper")
ADAPTIVE = PAPER.replace({"rollout_policy": "heuristic", "adaptation": 1, "iterations": 30})


@pytest.mark.parametrize("name", PRESETS)
@examples(30)
@given(
    game=unfinished_games(),
    level=st.sampled_from(PARAMETERS["action_graph"].choices),
    widening=st.sampled_from([0, 2]),
    iterations=st.sampled_from([1, 7, 60]),
)
def test_advice_is_a_legal_move_with_every_playout_shown(name, game, level, widening, iterations):
    changes = {"action_graph": level, "graph_widening": widening, "iterations": iterations}
    seat = max(range(game.players), key=lambda seat: "chopsticks" in game.tables[seat])
    advice = advise_position(preset(name).replace(changes), game.position(seat), game.rules)
    legal = legal_moves(game.hands[seat], game.tables[seat])
    assert tuple(advice.cards) in legal
    assert set(map(tuple, advice.pruned)) <= set(legal) - {tuple(advice.cards)}
    for picked, candidates in enumerate((advice.candidates, advice.second_candidates)):
        is_searched = name not in ("random", "rhea") and len(game.hands[seat]) - picked > 1
        expected = iterations if is_searched and picked < len(advice.cards) else 0
        assert sum(candidate.visits for candidate in candidates) == expected
    assert advice.cards[:1] in [candidate.cards for candidate in advice.candidates]
    json.dumps(advice.to_dict(), allow_nan=False)


@pytest.mark.parametrize("name", ["basic", "paper", "champion"])
def test_a_third_sashimi_is_taken_when_it_decides_the_game(name):
    table = ["sashimi"] * 2 + ["maki2"] * 3 + ["dumpling"] * 3
    hands = [["egg", "egg"], ["sashimi", "tempura"]]
    position = {"seat": 1, "round": 3, "scores": [30, 30], "puddings": [1, 1]}
    advice = advise_position(preset(name), position | {"tables": [table] * 2, "hands": hands})
    values = {candidate.cards[0]: candidate.value for candidate in advice.candidates}
    assert advice.cards == ["sashimi"] and values["sashimi"] > values["tempura"]


def test_copies_are_separate_candidates_only_without_the_graph():
    def candidates(level):
        advice = advise_position(PAPER.replace({"action_graph": level}), POSITION)
        return sorted(candidate.cards[0] for candidate in advice.candidates), advice.pruned

    assert candidates("off") == (sorted(HAND), [])
    assert candidates("exact") == (sorted(set(HAND)), [])
    assert candidates("dominance") == (sorted(set(HAND) - {"egg"}), [["egg"]])


def test_ignored_edges_are_named():
    agent = PAPER.replace({"action_graph": "heuristic", "preferences": ["egg > squid"]})
    assert advise_position(agent, POSITION).ignored_edges == ["egg > squid"]


def test_advice_follows_the_seed_and_not_the_spelling_or_order():
    reordered = json.dumps(POSITION | {"hands": [HAND[::-1], None, PASSED]})
    in_capitals = json.loads(reordered.upper().replace("NULL", "null"))
    advice = advise_position(PAPER, POSITION, "official", 5)
    assert advise_position(PAPER, in_capitals | {"ROUND": "3.0"}, "OFFICIAL", 5) == advice
    assert advise_position(PAPER, POSITION, "official", 6) != advice


def test_one_seed_gives_different_random_numbers_in_different_positions():
    games = [NaiveGame("official", 3, seed) for seed in range(40)]
    picks = [advise_position(preset("random"), game.position(0)).cards[0] for game in games]
    assert len(set(picks)) >= 8


@examples(30)
@given(unfinished_games())
def test_history_gives_an_agent_that_does_not_adapt_only_the_discards_and_hands(game):
    agent = PAPER.replace({"iterations": 30})
    with_history = game.position(1, history=True)
    advice = advise_position(agent, game.position(1), game.rules)
    assert advise_position(agent, with_history, game.rules) == advice
    if with_history["history"]:
        with_history["hands"] = [None] * game.players
        with_history["hands"][1] = game.hands[1]
        assert advise_position(agent, with_history, game.rules) == advice


def test_history_moves_an_adaptive_model_off_its_prior():
    game = NaiveGame("official", 3, 1).played(20)
    estimated_randomness = []
    for history in (False, True):
        seated = SeatedAgent(ADAPTIVE, game.position(0, history), "official", 0)
        seated.ask()
        estimated_randomness.append(seated.engine.search.greedy.randomness[1:3, 0].tolist())
    assert estimated_randomness[0] == pytest.approx([ADAPTIVE["opponent_randomness"]] * 2)
    assert min(estimated_randomness[1]) > 0.6  # these opponents did pick at random


def test_a_forgotten_hand_is_guessed_with_a_warning(caplog):
    assert advise_position(PAPER, POSITION | {"hands": [HAND, None, None]}).cards[0] in HAND
    assert "hand of seat 2" in caplog.text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"discarded": ["squid"] * 5}, "too many squid: there are 6"),
        ({"puddings": [4, 4, 2]}, "too many pudding: there are 11"),
        ({"hands": [HAND, None, PASSED[1:]]}, "unequal size"),
        ({"hands": [HAND, PASSED, None]}, "cannot have seen the hand of seat 1"),
        ({"hands": [None, None, PASSED]}, "seat 0 is null"),
        ({"hands": [[], None, None]}, "hand of seat 0 must have 1 to 9"),
        ({"hands": [HAND]}, "must have 2 to 5"),
        ({"tables": [[], ["egg"], ["egg"]]}, "table of seat 0 has 0 cards"),
        ({"tables": [["wassabi"], ["egg"], ["egg"]]}, "did you mean 'wasabi'"),
        ({"tables": [[["egg"]], ["egg"], ["egg"]]}, "unknown card"),
        ({"seat": 3}, "seat must be from 0 to 2"),
        ({"round": 0}, "round must be from 1 to 3"),
        ({"round": 1}, "in round 1 they are 0"),
        ({"scores": [1, 2]}, "scores .* must have 3"),
        ({"scores": [1, 2, float("nan")]}, "scores must be from 0"),
        ({"discarded": ["pudding"]}, "never discarded"),
        ({"round": 2, "discarded": ["tempura", "dumpling"] * 11}, "only 27 were dealt"),
        ({"history": [{"hand": HAND, "laid": [["egg"]] * 3}]}, "19 turns have been played"),
        ({"history": [{"hand": HAND}]}, "history entry 1: 'laid' is missing"),
        ({"table": []}, "did you mean 'tables'"),
    ],
)
def test_an_impossible_position_is_refused_with_its_cause(changes, message):
    with pytest.raises(InputError, match=message):
        advise_position(PAPER, POSITION | changes)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda position: position["scores"].reverse(), "scores: .* but the history leads to"),
        (lambda position: position["tables"].reverse(), "table of seat 0: .* but the history"),
        (lambda position: position["history"][5]["hand"].pop(), "of round 1, turn 6: the hand"),
        (
            lambda position: position["history"][8].update(laid=[["egg"]] * 3),
            "round 1, turn 9: seat . lays egg",
        ),
        (lambda position: position["history"][0]["laid"][1].append("egg"), "of round 1, turn 1"),
        (lambda position: position.update(discarded=["egg"] * 4), "has cards that history"),
    ],
)
def test_a_history_that_does_not_lead_to_the_position_is_refused(spoil, message):
    position = NaiveGame("official", 3, 4).played(12).position(0, history=True)
    spoil(position)
    with pytest.raises(InputError, match=message):
        advise_position(PAPER, position)


def test_the_plot_marks_sources_and_components(tmp_path):
    agent = PAPER.replace({"action_graph": "dominance"})
    graph = position_graph(agent, SeatedAgent(agent, POSITION, "official", 0).position)
    [axes] = graph_figure(graph, "title").axes
    on_dark = {text.get_text() for text in axes.texts if text.get_color() == "white"}
    assert on_dark == set(HAND) - {"egg"}
    assert len(axes.patches) == 7 + 6 + 1  # moves, components, squid -> egg
    plot_graph(agent, POSITION, "official", tmp_path / "graph.PNG")
    assert (tmp_path / "graph.PNG").read_bytes().startswith(b"\x89PNG")
    with pytest.raises(InputError, match=r"\.png"):
        plot_graph(agent, POSITION, "official", tmp_path / "graph.txt")


def test_grandmaster_finds_out_who_picks_at_random():
    game = NaiveGame("official", 3, 1).played(20)
    seated = SeatedAgent(preset("grandmaster"), game.position(0, True), "official", 0)
    beliefs = seated.engine.search.decision.known.beliefs.belief[1:3, :, 0] + 1 / 6
    assert beliefs.sum(axis=1) == pytest.approx([1, 1], abs=1e-4)
    assert beliefs[:, 0].min() > 0.9


def test_voters_share_the_budget_and_the_commonest_move_wins():
    position = NaiveGame("official", 3, 2).played(3).position(0, True)
    seated = SeatedAgent(PAPER.replace({"voters": 32, "iterations": 640}), position, "official", 0)
    card, _ = seated.ask()
    search, hand = seated.engine.search, seated.position.hand
    votes = [hand[choice % len(hand)] for choice in search.tree.choice[:32]]
    assert len(set(votes)) > 1 and votes.count(card) == max(map(votes.count, votes))
    assert search.answer.effort.iterations.tolist() == [20] * 32 + [0] * 32


@pytest.mark.parametrize("line", ["[]", ",", "[1,2]", "{}", "{} x"])
def test_keep_going_gives_one_reply_for_a_line(cli, line):
    assert "error" in cli("advise random --keep-going", stdin=f"{line}\n".encode()).json
