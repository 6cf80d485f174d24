"""The progressive bias's h: how much the mover's own evaluation rises with a card laid.

A playout adds at most one child to each lane's tree, so h is worked out once per playout, for
all lanes together.
"""

from sushisweep.cards import CARDS, NO_CARD
from sushisweep.engine.game.state import Table
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.search.evaluation import own_worth, value_of_a_point, worth_after
from sushisweep.engine.search.heuristic import size_up
from sushisweep.engine.search.tree import locate
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.vectors import Mask, each, where


@inline
def _keep_table(kept: Table, table: Table, lanes: Mask) -> None:
    kept.tempura = where(lanes, table.tempura, kept.tempura)
    kept.sashimi = where(lanes, table.sashimi, kept.sashimi)
    kept.dumplings = where(lanes, table.dumplings, kept.dumplings)
    kept.maki = where(lanes, table.maki, kept.maki)
    kept.nigiri = where(lanes, table.nigiri, kept.nigiri)
    kept.wasabi = where(lanes, table.wasabi, kept.wasabi)
    kept.chopsticks = where(lanes, table.chopsticks, kept.chopsticks)
    kept.puddings = where(lanes, table.puddings, kept.puddings)


@kernel
def remember_mover(search: Search, seat: int, grown: Mask) -> None:
    now, kept = search.prospect, search.new_prospect
    size_up(now, search.game, search.rules, seat)
    _keep_table(kept.table, now.table, grown)
    for kind in range(CARDS):
        kept.hand[kind] = where(grown, now.hand[kind], kept.hand[kind])
    kept.hand_size = where(grown, now.hand_size, kept.hand_size)
    kept.round = where(grown, now.round, kept.round)
    kept.best_rival_maki = where(grown, now.best_rival_maki, kept.best_rival_maki)
    kept.next_rival_maki = where(grown, now.next_rival_maki, kept.next_rival_maki)


@kernel
def store_bias(search: Search) -> None:
    mover, tree = search.new_prospect, search.tree
    rise = worth_after(search, mover, search.new_card) - own_worth(search, mover)
    search.scratch = rise * value_of_a_point(search)
    for lane in each(search.new_card != NO_CARD):
        index, slot = locate(tree.edge[lane])
        tree.extras[index].bias[slot] = search.scratch[lane]
