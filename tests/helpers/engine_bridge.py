"""Naive games, written into the engine's memory and drawn by hypothesis."""

import random

from hypothesis import settings
from hypothesis import strategies as st
from naive_game import DECKS, NaiveGame, maki_icons, nigiri_and_free_wasabi

from sushisweep.agents.parameters import PARAMETERS
from sushisweep.cards import CARD_NAMES
from sushisweep.engine.search.tree import LINK_RANGE, SLOTS
from sushisweep.engine.session import Engine, Job
from sushisweep.games.seating import SeatedAgent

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


def write_game(target, lane, game):
    target.round = target.lane_round[lane] = game.round
    target.turn = target.lane_turn[lane] = game.turn
    for seat, hand in enumerate(game.hands):
        target.hands[(seat + game.turn) % game.players, :, lane] = counts(hand)
        target.seats[seat].banked[lane] = game.banked[seat]
        for name, amount in table_summary(game, seat).items():
            getattr(target.seats[seat].table, name)[lane] = amount
        record = target.records[seat]
        record.table[:, lane], record.taken[:, lane] = (
            counts(game.tables[seat]),
            counts(game.taken(seat)),
        )
        record.points[:, lane] = game.banked_by_source[seat]
    target.shown[:, lane] = counts(game.shown)


def table_summary(game, seat):
    table = game.tables[seat]
    nigiri, wasabi = nigiri_and_free_wasabi(table)
    summary = {card: table.count(card) for card in ("tempura", "sashimi", "chopsticks")}
    summary |= {"dumplings": table.count("dumpling"), "puddings": game.puddings[seat]}
    return summary | {"maki": maki_icons(table), "nigiri": nigiri, "wasabi": wasabi}


def engine_values(agent, games, seat):
    """The games may stand at different turns, as lanes do at the end of a playout."""
    engine = Engine(games[0].rules, games[0].players, [agent])
    search = engine.search
    search.decision.asked[: len(games)] = 1
    for lane, game in enumerate(games):
        write_game(search.playout.game, lane, game)
    engine.run(Job.EVALUATE, seat)
    return search.caller.frame.value[: len(games)].tolist()


def games_at_many_turns(rules, players, seed):
    turns = [*random.Random(seed).sample(range(21), 4), 3 * (12 - players) - 1, 30]
    return [NaiveGame(rules, players, seed + turn).played(turn) for turn in turns]


def shaken_constants(seed):
    """Distinct values everywhere, so that no two constants can be mixed up unnoticed."""
    dice, changes = random.Random(seed), {}
    for name, parameter in PARAMETERS.items():
        if parameter.file in ("", "guided.py"):
            continue
        if parameter.choices or isinstance(parameter.default, bool):
            changes[name] = dice.choice(parameter.choices or (True, False))
        else:
            shaken = (parameter.default or 0.5) * dice.uniform(0.3, 1.7)
            changes[name] = type(parameter.default)(shaken)
    return changes


def engine_visits(agent, game, seat):
    seated = SeatedAgent(agent, game.position(seat, history=True), game.rules, 0)
    seated.ask()
    return root_visits(seated.engine, 0), int(seated.engine.search.decision.seeds[0])


def root_visits(engine, lane):
    pages = engine.memory.pages
    root = engine.search.tree.root[lane]
    visits = {}
    for child in range(pages[root].children if root else 0):
        page = pages[root + child // SLOTS]
        visits[int(page.link[child % SLOTS]) % LINK_RANGE] = int(page.visits[child % SLOTS])
    return visits
