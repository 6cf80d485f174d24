"""An agent's move depends on nothing but what its seat has seen."""

import copy

import numba
import numpy as np
import pytest
from engine_bridge import counts, write_game
from naive_game import NaiveGame
from random_programs import EVERY_FACT

from sushisweep.agents.agent import PRESETS, preset
from sushisweep.cards import CARD_NAMES, NO_CARD
from sushisweep.engine.game.counters import DEAL, PICK, counter
from sushisweep.engine.game.view import observe
from sushisweep.engine.play import Block, Session
from sushisweep.engine.session import Engine, Job
from sushisweep.engine.simd.layout import address
from sushisweep.engine.simd.numba_types import reference_to
from sushisweep.engine.simd.random_stream import scramble
from sushisweep.games.seating import SeatedAgent

AGENTS = {name: preset(name).replace({"iterations": 30}) for name in PRESETS}
AGENTS["everything"] = AGENTS["paper"].replace(
    {"selection": "ucb1_tuned", "rave_k": 50, "bias_weight": 1, "action_graph": "heuristic"}
    | {"rollout_policy": "heuristic", "adaptation": 2, "graph_widening": 8}
)
AGENTS["multi-tree"] = AGENTS["tag_mcts"].replace({"opponent_tree": "multi_tree"})
AGENTS["file"] = AGENTS["basic"].replace({"heuristic_source": EVERY_FACT})
LANES = 12
session_at, block_at = reference_to(Session), reference_to(Block)


@numba.njit
def show_block(session_address, block_address, seat):
    """What a match does before it asks a seat."""
    search, block = session_at(session_address).search, block_at(block_address)
    known, beliefs = search.decision.known, block.participants[seat].beliefs
    for lane in range(LANES):
        observe(known, lane, seat, block.game, block.pile, beliefs, lane, search.rules)


def decisions(agent, games, seat, picks):
    """Each lane's move, and the sums at its root, which would show the smallest leak."""
    engine = Engine("official", games[0].players, [agent], LANES)
    search, block = engine.search, engine.blocks[0]
    question, answer = search.decision, search.answer
    question.seat, question.seats = seat, 1 << seat
    question.asked[:LANES], question.seeds[:LANES] = 1, range(LANES)
    for lane, game in enumerate(games):
        write_game(block.game, lane, game)
        block.pile[:, lane] = counts(game.pile)
        for other, move in enumerate(picks(game)):
            cards = [*map(CARD_NAMES.index, move if other != seat else ()), NO_CARD, NO_CARD]
            down = block.game.seats[other]
            down.first[lane], down.second[lane] = cards[:2]
    show_block(address(engine._sessions.records), address(engine.blocks.records), seat)
    engine.run(Job.DECIDE)
    roots = [engine.memory.pages[root].total.tolist() for root in search.tree.root if root]
    return answer.card[:LANES].tolist(), answer.wants_second[:LANES].tolist(), roots


def redealt(game, holders):
    game = copy.deepcopy(game)
    for holder in holders:
        game.pile += game.hands[holder]
    for holder in holders:
        game.hands[holder] = [game.draw(holder, n) for n in range(len(game.hands[holder]))]
    return game


@pytest.mark.parametrize("name", AGENTS)
@pytest.mark.parametrize(("players", "turns"), [(2, 0), (3, 10), (4, 18), (5, 3), (3, 25)])
def test_hidden_cards_and_face_down_picks_never_change_a_move(name, players, turns):
    games = [NaiveGame("official", players, seed).played(turns) for seed in range(LANES)]
    seat = turns % players
    hidden = [holder for holder in range(players) if not games[0].has_seen(seat, holder)]
    before = decisions(AGENTS[name], games, seat, lambda game: [()] * players)
    changed = [redealt(game, hidden) for game in games]
    assert decisions(AGENTS[name], changed, seat, NaiveGame.random_moves) == before


def test_a_hand_that_was_seen_does_change_the_search():
    games = [NaiveGame("official", 3, seed).played(1) for seed in range(LANES)]
    changed = [redealt(game, [2]) for game in games]
    before, after = (decisions(AGENTS["paper"], g, 0, lambda _: []) for g in (games, changed))
    assert before[0] != after[0]


def dice(seed, *place):
    with np.errstate(over="ignore"):
        return int(scramble(seed, counter(*place)))


class MatchDeal(NaiveGame):
    """Deals as the engine does for a game with this seed."""

    def __init__(self, players, seed):
        self.seed = seed
        super().__init__("official", players, seed)

    def draw(self, seat, drawn):
        self.pile.sort(key=CARD_NAMES.index)
        return self.pile.pop(dice(self.seed, DEAL, self.round, drawn, seat, 0) % len(self.pile))


class MatchSeat(SeatedAgent):
    """Rolls the dice that the seat would roll in a match."""

    def _random_number(self, position, _, first):
        place = PICK, position.round, position.turn, position.seat, int(first != NO_CARD)
        return dice(self._seed, *place) % 2**32


@pytest.mark.parametrize(("name", "players"), [(n, 2 + (i + 1) % 4) for i, n in enumerate(AGENTS)])
def test_advice_from_each_seats_view_repeats_a_match_pick_for_pick(name, players):
    engine = Engine("official", players, [AGENTS[name]])
    engine.session.seed = 7
    engine.run(Job.PLAY)
    block = engine.blocks[0]
    game, trace = MatchDeal(players, int(block.seed[0])), 0
    while not game.over:
        moves = []
        for seat in range(players):
            seated = MatchSeat(AGENTS[name], game.position(seat, True), "official", game.seed)
            first, wants_second = seated.ask()
            picks = first, seated.ask(first)[0] if wants_second else NO_CARD
            moves.append([CARD_NAMES[card] for card in picks if card != NO_CARD])
            for card in picks:
                trace = (trace ^ card) * 0x01000193 % 2**32
        game.play(moves)
    assert trace == block.trace[0]
    assert game.banked == block.game.seats.all.banked[:players, 0].tolist()
    assert block.participants[0].points[..., 0].sum() == game.banked[0]


@pytest.mark.parametrize("players", [3, 4, 5])
def test_picks_from_unseen_hands_teach_a_search_nothing(players):
    """What a pick shows about a seat's policy depends on its hand, so it must wait for that."""
    agent = AGENTS["grandmaster"]
    for turns in range(1, players):
        position = NaiveGame("official", players, 1).played(turns).position(0, history=True)
        beliefs = SeatedAgent(agent, position, "official", 0).engine.search.decision.known.beliefs
        assert beliefs.belief[..., 0].any() == (turns == players - 1)
