"""Naive games, written into the engine's memory and drawn by hypothesis."""

from hypothesis import settings
from hypothesis import strategies as st
from naive_game import DECKS, NaiveGame, maki_icons, nigiri_and_free_wasabi

from sushisweep.cards import CARD_NAMES

rule_sets = st.sampled_from(sorted(DECKS))
player_counts = st.integers(2, 5)
seeds = st.integers(0, 2**32)


def examples(count):
    return settings(max_examples=count, deadline=None, derandomize=True, database=None)


@st.composite
def unfinished_games(draw):
    game = NaiveGame(draw(rule_sets), draw(player_counts), draw(seeds))
    return game.played(game.random.randrange(3 * game.size))


def counts(cards):
    return [cards.count(name) for name in CARD_NAMES]


def write_game(record, lane, game):
    record["round"] = record["lane_round"][lane] = game.round
    record["turn"] = record["lane_turn"][lane] = game.turn
    for seat, (table, hand) in enumerate(zip(game.tables, game.hands, strict=True)):
        record["hands"][(seat + game.turn) % game.players, :, lane] = counts(hand)
        record["seats"]["banked"][seat, lane] = game.banked[seat]
        nigiri, wasabi = nigiri_and_free_wasabi(table)
        summary = {card: table.count(card) for card in ("tempura", "sashimi", "chopsticks")}
        summary |= {"dumplings": table.count("dumpling"), "puddings": game.puddings[seat]}
        summary |= {"maki": maki_icons(table), "nigiri": nigiri, "wasabi": wasabi}
        for name, amount in summary.items():
            record["seats"]["table"][name][seat, lane] = amount
