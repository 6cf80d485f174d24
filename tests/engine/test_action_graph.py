"""The action graph: what its levels may prune, and that the kernel's masks are that graph."""

import itertools
import json
from pathlib import Path

import pytest
from engine_bridge import examples, unfinished_games
from hypothesis import given
from hypothesis import strategies as st
from naive_endgame import move_values, surviving_moves, value_lost
from naive_game import NaiveGame, legal_moves, table_points

from sushisweep.agents.agent import Agent
from sushisweep.agents.edges import FACTS, HEURISTIC_RULES, Edge, edges_of, parse_rule
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.variants import ActionGraph
from sushisweep.arena.checks import ignored_edges
from sushisweep.cards import CARD_NAMES, CARDS, NO_CARD
from sushisweep.engine.search.options.graph_tables import graph_tables
from sushisweep.games.advice import advise_position
from sushisweep.games.move_graph import build_graph, known_facts, position_graph
from sushisweep.games.records import card_names
from sushisweep.games.seating import SeatedAgent

EXACT, DOMINANCE, HEURISTIC = map(edges_of, list(ActionGraph)[1:])
COUNTEREXAMPLES = json.loads(
    (Path(__file__).parents[1] / "data" / "counterexamples.json").read_text()
)
CYCLE = ("pudding > dumpling", "dumpling > tempura", "tempura > pudding")
PREFERENCES = [
    (),
    CYCLE,
    ("any > any",),
    ("egg > any if not last_round", "egg+wasabi > wasabi+egg", "maki1 > maki3 if spare_wasabi"),
]
cards = st.sampled_from(CARD_NAMES)
numbers = st.integers(0, CARDS - 1)
hands = st.lists(numbers, min_size=1, max_size=10).map(tuple)
two_cards = st.lists(numbers, min_size=2, max_size=2, unique=True)
edges = st.builds(lambda pair, is_order: Edge(*pair, is_order, 0, 0, ""), two_cards, st.booleans())


@pytest.mark.parametrize("free_wasabi", [0, 1, 2])
def test_exact_and_dominance_lose_no_three_card_endgame_of_nigiri_and_wasabi(free_wasabi):
    """These are the only cards whose order can matter."""
    every_hand = list(itertools.combinations_with_replacement(CARD_NAMES[6:10], 3))
    tables = [["chopsticks"] + ["wasabi"] * free_wasabi, []]
    for pair in itertools.product(every_hand, repeat=2):
        assert value_lost(EXACT, pair, tables) == 0, (pair, tables)
        assert value_lost(DOMINANCE, pair, tables) == 0, (pair, tables)


def test_exact_loses_nothing_with_any_last_two_cards():
    every_hand = itertools.combinations_with_replacement(CARD_NAMES, 2)
    for hand, arriving, wasabi in itertools.product(every_hand, CARD_NAMES, range(3)):
        tables = [["chopsticks", "tempura"] + ["wasabi"] * wasabi, ["maki2"]]
        assert value_lost(EXACT, [hand, [arriving] * 2], tables) == 0, (hand, arriving, tables)


@examples(25)
@given(st.sampled_from([(2, 3), (3, 2), (3, 3)]), st.data())
def test_exact_loses_nothing_in_mixed_endgames(shape, data):
    players, size = shape
    dealt = [data.draw(st.lists(cards, min_size=size, max_size=size)) for _ in range(players)]
    tables = [data.draw(st.lists(cards, max_size=3)) for _ in range(players)]
    tables[0].append("chopsticks")
    assert value_lost(EXACT, dealt, tables) == 0


@pytest.mark.parametrize("rule", HEURISTIC_RULES)
def test_each_heuristic_rule_has_a_counterexample(rule):
    assert value_lost(DOMINANCE, **COUNTEREXAMPLES[rule]) == 0
    assert value_lost((*DOMINANCE, *parse_rule(rule)), **COUNTEREXAMPLES[rule]) > 0


def test_wasabi_before_egg_is_only_a_guess():
    assert table_points(["wasabi", "egg", "squid"], "official") == 6
    assert table_points(["egg", "wasabi", "squid"], "official") == 10
    endgame = [["egg", "wasabi"], ["squid", "squid"]], [["chopsticks"], []]
    assert {("egg", "wasabi"), ("wasabi", "egg")} <= surviving_moves(*endgame, DOMINANCE)
    assert ("egg", "wasabi") not in surviving_moves(*endgame, HEURISTIC)


@pytest.mark.parametrize("level", PARAMETERS["action_graph"].choices)
def test_salmon_survives_beside_squid_when_the_hand_returns_with_wasabi_about(level):
    dealt = [["salmon", "squid", "squid"], ["egg", "wasabi", "wasabi"]]
    assert move_values(dealt, [[], []]) == {("salmon",): 1, ("squid",): -1}
    table = ["tempura"] * 2 + ["dumpling"] * 2 + ["maki2"] * 3
    position = {"seat": 0, "round": 3, "scores": [30, 30], "puddings": [2, 2]}
    position |= {"tables": [table, table], "hands": dealt}
    advice = advise_position(Agent({"action_graph": level}), position)
    assert (advice.cards, advice.pruned) == (["salmon"], [])


def test_a_card_that_is_pruned_alone_still_starts_a_pair():
    endgame = [["salmon", "squid"], ["egg", "egg"]], [["chopsticks"], []]
    edges = (*parse_rule("salmon > squid"), *EXACT)
    assert surviving_moves(*endgame, edges) == {("salmon",), ("squid", "salmon")}


def test_an_edge_is_ignored_only_where_its_cycle_is_in_the_hand():
    cycle = [edge for rule in CYCLE for edge in parse_rule(rule)]
    hand = tuple(map(CARD_NAMES.index, ("pudding", "tempura", "dumpling")))
    whole, part = build_graph(hand, False, cycle), build_graph(hand[:2], False, cycle)
    assert (whole.ignored, whole.layers()[0]) == ((cycle[2],), [hand[:1]])
    assert (part.ignored, part.layers()[0]) == ((), [hand[1:2]])


def test_users_are_told_which_edges_are_ignored():
    def told(*preferences):
        return ignored_edges(Agent({"action_graph": "heuristic", "preferences": preferences}))

    assert told() == told("pudding > egg") == []
    assert "tempura > pudding: it can close a cycle" in told(*CYCLE)
    assert any(line.startswith("maki3 > maki1:") for line in told("maki1 > maki3"))


@examples(100)
@given(hands, st.booleans(), st.lists(edges, max_size=80))
def test_any_edges_leave_every_legal_move_a_source_and_no_cycle(hand, has_chopsticks, chosen):
    graph = build_graph(hand, has_chopsticks, chosen)
    legal = legal_moves(card_names(hand), ["chopsticks"] * has_chopsticks)
    assert sorted(tuple(card_names(move)) for move in graph.successors) == legal
    assert all(move not in graph.reachable(move) for move in graph.successors)
    assert graph.layers()[0]
    parts = [set(component.successors) for component in graph.components()]
    assert sum(map(len, parts)) == len(legal)
    assert all(graph.successors[move] <= part for part in parts for move in part)


rules = st.builds(
    lambda pair, fact: f"{' > '.join(card_names(pair))} if {fact}",
    two_cards,
    st.sampled_from(["last_round", "not last_round"]),
)


@examples(3)
@given(
    st.lists(rules, min_size=10, max_size=40), st.lists(hands, min_size=20, max_size=20), st.data()
)
def test_the_tables_break_cycles_as_the_graph_does(preferences, some_hands, data):
    tables = graph_tables(ActionGraph.HEURISTIC, tuple(preferences))
    for hand in some_hands:
        facts = data.draw(st.integers(0, 2 ** len(FACTS) - 1))
        active = [
            edge
            for edge in edges_of(ActionGraph.HEURISTIC, tuple(preferences))
            if edge.holds(facts)
        ]
        graph, kinds = build_graph(hand, False, active), sum(1 << card for card in set(hand))
        situation = tables.situations[tables.contexts[facts].situations + kinds]
        assert situation.sources == sum(1 << card for (card,) in graph.layers()[0]) > 0
        assert set(graph.ignored) <= set(tables.ignored)


def offered(seated, first=NO_CARD):
    """The root's choices after a search; a number from CARDS up asks for a second card."""
    seated.ask(first)
    bits = int(seated.engine.memory.pages[seated.engine.search.tree.root[0]].offered)
    return {choice for choice in range(2 * CARDS) if bits >> choice & 1}


def opening(move):
    return move[0] + CARDS * (len(move) - 1)


@pytest.mark.parametrize(
    ("level", "preferences"),
    [("exact", ()), ("dominance", ()), *(("heuristic", listed) for listed in PREFERENCES)],
)
@examples(40)
@given(game=unfinished_games())
def test_the_kernel_offers_the_choices_that_start_a_source(level, preferences, game):
    if len(game.hands[0]) == 1:
        return
    agent = Agent({"action_graph": level, "preferences": preferences, "iterations": 1})
    seat = max(range(game.players), key=lambda seat: "chopsticks" in game.tables[seat])
    seated = SeatedAgent(agent, game.position(seat), game.rules, 0)
    sources = position_graph(agent, seated.position).layers()[0]
    assert offered(seated) == set(map(opening, sources))
    assert seated.engine.search.offer.facts[0] == known_facts(seated.position)
    pairs = [move for move in sources if len(move) == 2 and len(game.hands[0]) > 2]
    for first in {move[0] for move in pairs}:
        assert offered(seated, first) == {move[1] for move in pairs if move[0] == first}


@pytest.mark.parametrize("seed", range(6))
def test_widening_admits_pruned_choices_one_at_a_time_in_topological_order(seed):
    game = NaiveGame("official", 2, seed).played(3)
    game.tables[0][0] = "chopsticks" if seed % 2 else game.tables[0][0]
    agent = Agent({"action_graph": "heuristic", "preferences": ["any > any"], "graph_widening": 10})
    seated = SeatedAgent(agent, game.position(0), "official", 0)
    depth = {}
    for index, layer in enumerate(position_graph(agent, seated.position).layers()):
        depth = dict.fromkeys(map(opening, layer), index) | depth
    sources = sum(index == 0 for index in depth.values())
    for admitted in range(len(depth) - sources + 2):
        longer = agent.replace({"iterations": 10 * admitted + 5})
        choices = offered(SeatedAgent(longer, game.position(0), "official", 0))
        assert len(choices) == min(sources + admitted, len(depth))
        assert sorted(map(depth.get, choices)) == sorted(depth.values())[: len(choices)]
