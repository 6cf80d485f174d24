"""Solving the last turns of a game, with every hand known and all opponents against seat 0."""

import functools
import itertools

from naive_game import add, after_turn, legal_moves, pudding_points, round_points

from sushisweep.cards import CARD_NAMES
from sushisweep.games.move_graph import build_graph, known_facts
from sushisweep.games.positions import Position
from sushisweep.games.records import card_names


def move_values(hands, tables, scores=None):
    """For each of seat 0's moves, the final lead over its best opponent that it can force."""
    scores = tuple(scores or [0] * len(hands))
    options = [legal_moves(*seat) for seat in zip(hands, tables, strict=True)]
    replies = list(itertools.product(*options[1:]))

    def value_after(moves):
        passed, laid = after_turn(hands, tables, moves)
        return _value(tuple(tuple(sorted(h)) for h in passed), tuple(map(tuple, laid)), scores)

    return {move: min(value_after((move, *reply)) for reply in replies) for move in options[0]}


@functools.lru_cache(maxsize=100_000)
def _value(hands, tables, scores):
    if hands[0]:
        return max(move_values(hands, tables, scores).values())
    puddings = pudding_points([table.count("pudding") for table in tables])
    own, *others = add(scores, round_points(tables, "official"), puddings)
    return own - max(others)


def surviving_moves(hands, tables, edges):
    def numbered(lists):
        return tuple(tuple(sorted(map(CARD_NAMES.index, cards))) for cards in lists)

    laid = tuple(tuple(map(CARD_NAMES.index, table)) for table in tables)
    position = Position("official", 0, 2, [], [], laid, numbered(hands), (), ())
    facts = known_facts(position)
    active = [edge for edge in edges if edge.holds(facts)]
    sources = build_graph(position.hand, "chopsticks" in tables[0], active).layers()[0]
    return {tuple(card_names(move)) for move in sources}


def value_lost(edges, hands, tables, scores=None):
    values = move_values(hands, tables, scores)
    return max(values.values()) - max(map(values.get, surviving_moves(hands, tables, edges)))
