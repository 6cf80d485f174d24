"""A whole search: playouts, their values, and the choice at the end."""

import numpy as np

from sushisweep.cards import CARDS, NO_CARD, ROUNDS
from sushisweep.engine.dice import roll, set_key
from sushisweep.engine.game.rules import card_at, copy_without
from sushisweep.engine.game.state import hand_of, hand_size, turns_per_round
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.search.bias import store_bias
from sushisweep.engine.search.card_values import count_supply
from sushisweep.engine.search.evaluation import evaluate
from sushisweep.engine.search.halving import (
    keep_best,
    record_playout,
    schedule_playout,
    start_halving,
)
from sushisweep.engine.search.occasions import TIE, occasion
from sushisweep.engine.search.playout import choose, list_choices, play_out, start_playout
from sushisweep.engine.search.policy import estimate_randomness
from sushisweep.engine.search.rave import credit_picks, reset_rave
from sushisweep.engine.search.settings import GRAPH_OFF, HALVING, NO_SEARCH, SELFISH
from sushisweep.engine.search.tree import back_up, locate, random_member
from sushisweep.engine.search.workspace import SLOTS, Search, Tree
from sushisweep.engine.search.world import guess_world
from sushisweep.engine.vectors import Lanes, count_of, each, int8s, lowest, where


@kernel
def _prepare(search: Search) -> None:
    seen, rules, settings = search.known.game, search.rules, search.player.settings
    turns = turns_per_round(rules)
    progress = (seen.round * turns + seen.turn) / (ROUNDS * turns - 1)
    search.k = settings.k * (1 + (settings.k_end_factor - 1) * progress)
    search.offers_vary = (
        settings.information_set != 0
        or settings.opponent_model == SELFISH
        or settings.root_policy == HALVING
    )
    search.by_kind = search.offers_vary != 0 or settings.action_graph != GRAPH_OFF
    search.tree.used, search.tree.root = 1, 0  # page 0 stands for "no node"
    estimate_randomness(search)
    if settings.rave_k > 0:
        reset_rave(search.rave, rules.players)
    set_key(search.dice, search.seeds, -1)
    search.world_dice = search.dice
    guess_world(search)
    start_playout(search)


@kernel
def _iterate(search: Search) -> None:
    settings = search.player.settings
    is_halving = settings.root_policy == HALVING
    if is_halving:
        list_choices(search, search.seat, search.is_second_pick, search.asked != 0)
        start_halving(search)
    for iteration in range(settings.iterations):
        search.worlds = iteration
        if is_halving:
            schedule_playout(search)
        set_key(search.dice, search.seeds, search.worlds)
        if settings.information_set:
            search.world_dice = search.dice
            guess_world(search)
        play_out(search)
        value = evaluate(search)
        back_up(search, value)
        if is_halving:
            record_playout(search, value, settings.iterations - iteration - 1)
        if settings.rave_k > 0:
            credit_picks(search.rave, search.rules.players, value)
        if settings.bias_weight > 0:
            store_bias(search)
        search.effort.iterations += count_of(search.asked != 0)


@inline
def _most_visited(tree: Tree, lane: int) -> int:
    root, most, leaders = tree.root[lane], np.float32(0), 0
    for child in range(tree.pages[root].children):
        index, slot = locate(root * SLOTS + child)
        visits = tree.pages[index].visits[slot]
        if visits > most:
            most, leaders = visits, 0
        leaders |= (visits == most) << tree.pages[index].choice[slot]
    return random_member(leaders, tree.rolled[lane])


@kernel
def _best_choices(search: Search) -> Lanes:
    tree = search.tree
    tree.rolled = roll(search.dice, occasion(TIE, 0, 0, 0, 0))
    for lane in each(search.asked != 0):
        if search.player.settings.root_policy == HALVING:
            keep_best(search.halving[lane], 1)
            tree.choice[lane] = lowest(search.halving[lane].alive)
        else:
            tree.choice[lane] = _most_visited(tree, lane)
    return int8s(tree.choice)


@kernel
def decide(search: Search) -> None:
    """Answer the question in `search`: set `card` and `wants_second` in the lanes asked."""
    _prepare(search)
    seen, seat, is_second = search.known.game, search.seat, search.is_second_pick
    size = hand_size(seen, search.rules) - is_second
    first = int8s(seen.seats[seat].first) if is_second else int8s(NO_CARD)
    hand = search.root_hand
    copy_without(hand, hand_of(seen, search.rules, seat), first)
    if size == 1 or search.player.settings.search == NO_SEARCH:
        search.depth_left = 0
        count_supply(search, search.game)
        search.card, search.wants_second = choose(search, seat, hand, is_second, search.asked != 0)
        return
    _iterate(search)
    choice = _best_choices(search)
    singles = CARDS if search.by_kind else size
    search.wants_second = choice >= singles
    choice = where(choice >= singles, choice - singles, choice)
    search.card = choice if search.by_kind else card_at(hand, choice)
