"""The priors of new children, for the progressive bias (Chaslot and others 2008).

A child's prior h is the mover's value for the card that it lays. search/ucb.py has the formula.

A playout adds at most one child to each lane's tree. The state in which it did so is saved, so that
one call after the playout gives h for all lanes together.
"""

from sushisweep.cards import CARDS, POINT_SOURCES
from sushisweep.engine.calls import Caller, call_routine
from sushisweep.engine.game.state import Game, Rules, Table
from sushisweep.engine.player import Player
from sushisweep.engine.search.progress import Playout
from sushisweep.engine.search.tree import Tree, locate
from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.layout import Struct, field
from sushisweep.engine.simd.vectors import Mask, Rows, each, where
from sushisweep.heuristics.purposes import Purpose

_SOURCES = len(POINT_SOURCES)


class Bias(Struct):
    game = field(Game)  # in which this playout added its leaf


@inline
def _keep_rows(kept: Rows, rows: Rows, count: int, grown: Mask) -> None:
    for row in range(count):
        kept[row] = where(grown, rows[row], kept[row])


@inline
def _keep_table(kept: Table, table: Table, grown: Mask) -> None:
    kept.tempura = where(grown, table.tempura, kept.tempura)
    kept.sashimi = where(grown, table.sashimi, kept.sashimi)
    kept.dumplings = where(grown, table.dumplings, kept.dumplings)
    kept.maki = where(grown, table.maki, kept.maki)
    kept.nigiri = where(grown, table.nigiri, kept.nigiri)
    kept.wasabi = where(grown, table.wasabi, kept.wasabi)
    kept.chopsticks = where(grown, table.chopsticks, kept.chopsticks)
    kept.puddings = where(grown, table.puddings, kept.puddings)


@inline
def save_states(bias: Bias, game: Game, rules: Rules, grown: Mask) -> None:
    kept = bias.game
    kept.lane_round = where(grown, game.lane_round, kept.lane_round)
    kept.lane_turn = where(grown, game.lane_turn, kept.lane_turn)
    counts = game.playout
    kept.playout.iteration = counts.iteration
    kept.playout.tree_picks = where(grown, counts.tree_picks, kept.playout.tree_picks)
    kept.playout.rollout_picks = where(grown, counts.rollout_picks, kept.playout.rollout_picks)
    for seat in range(rules.players):
        _keep_table(kept.seats[seat].table, game.seats[seat].table, grown)
        kept.seats[seat].banked = where(grown, game.seats[seat].banked, kept.seats[seat].banked)
        _keep_rows(kept.hands[seat], game.hands[seat], CARDS, grown)
    if not game.skips_records:
        _keep_rows(kept.shown, game.shown, CARDS, grown)
        for seat in range(rules.players):
            copy = kept.records[seat]
            record = game.records[seat]
            _keep_rows(copy.table, record.table, CARDS, grown)
            _keep_rows(copy.taken, record.taken, CARDS, grown)
            _keep_rows(copy.points, record.points, _SOURCES, grown)


@inline
def store_priors(
    bias: Bias, tree: Tree, caller: Caller, player: Player, playout: Playout, grown: Mask
) -> None:
    frame = caller.frame
    frame.me = playout.leaf_seat
    frame.card = playout.leaf_card
    call_routine(caller, player, Purpose.PRIOR.value, bias.game, playout.stream, grown)
    for lane in each(grown):
        index, slot = locate(tree.edge[lane])
        tree.extras[index].prior[slot] = frame.value[lane]
