"""A record of the picks that the tree has made in this playout, for a file's `backup`.

The tree stores no states, so the game is copied at each of them. All lanes make their picks in
step, so one entry holds a pick of every lane that was still in the tree.
"""

import numpy as np

from sushisweep.cards import CARDS, MAX_PLAYERS
from sushisweep.engine.call_frame import CallFrame, Visit
from sushisweep.engine.game.state import Game, Rules, copy_clock, copy_game
from sushisweep.engine.plan import CARDS_IN_PLAY, CARDS_OF_CHOICES, LAID_CARDS, LONGEST_GAME
from sushisweep.engine.search.tree import CHOICES, Tree
from sushisweep.engine.simd.kernels import kernel
from sushisweep.engine.simd.layout import Struct, field, lanes, pointer
from sushisweep.engine.simd.vectors import Mask, Rows, int8s, maximum, where

MOST_TREE_PICKS = 2 * LONGEST_GAME  # some lane may use chopsticks after every first pick


class TreePick(Struct):
    here = lanes(np.int8)  # 1 in the lanes that made it
    choice = lanes(np.int8)
    card = lanes(np.int8)
    edge = lanes(np.int32)
    laid_before = lanes(np.int8, CARDS)  # by the mover, in this playout
    visit = field(Visit)
    cards = lanes(np.int8, CHOICES)  # that each choice lays
    game = field(Game)


class TreePicks(Struct):
    picks = pointer(TreePick)
    count = field(np.int32)
    laid = lanes(np.int8, MAX_PLAYERS, CARDS)  # by each seat, in the turns revealed so far


@kernel
def record_pick(
    record: TreePicks,
    tree: Tree,
    frame: CallFrame,
    game: Game,
    rules: Rules,
    reads: int,
    here: Mask,
) -> None:
    """Once the tree has taken a child of this node. `reads` has the statistics of `backup`."""
    pick, visit = record.picks[record.count], frame.visit
    record.count += 1
    pick.here = here
    pick.choice = tree.choice
    pick.edge = tree.edge
    pick.visit = frame.visit
    if reads & CARDS_IN_PLAY:
        copy_game(pick.game, game, rules)
    else:
        copy_clock(pick.game, game)
    if reads & CARDS_OF_CHOICES:
        card = int8s(0)
        for choice in range(2 * visit.singles):
            pick.cards[choice] = frame.node.cards[choice]
            card = where(tree.choice == choice, pick.cards[choice], card)
        pick.card = card
    if not reads & LAID_CARDS:
        return
    for kind in range(CARDS):
        copies = int8s(0)
        for seat in range(rules.players):
            copies = where(visit.mover == seat, record.laid[seat][kind], copies)
        pick.laid_before[kind] = copies + (visit.first_card == kind)


@kernel
def clear_laid_cards(record: TreePicks, players: int) -> None:
    for seat in range(players):
        for kind in range(CARDS):
            record.laid[seat][kind] = 0


@kernel
def count_laid_cards(record: TreePicks, game: Game, players: int, playing: Mask) -> None:
    """Once a turn has been revealed."""
    for seat in range(players):
        first, second = game.seats[seat].first, game.seats[seat].second
        for kind in range(CARDS):
            record.laid[seat][kind] += where(playing, int8s(first == kind) + (second == kind), 0)


@kernel
def write_laid_since(laid: Rows, record: TreePicks, pick: TreePick, players: int) -> None:
    """The pick's own card counts, even if the playout ended while it lay face down."""
    for kind in range(CARDS):
        copies = int8s(0)
        for seat in range(players):
            copies = where(pick.visit.mover == seat, record.laid[seat][kind], copies)
        laid[kind] = maximum(copies - pick.laid_before[kind], int8s(pick.card == kind))
