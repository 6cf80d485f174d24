"""The progressive bias's h: how much the mover's own evaluation rises with a card laid.

A playout adds at most one child to each lane's tree, so h is worked out once per playout, for
all lanes together. A heuristic file reads the whole game, and so is asked at once.
"""

import numpy as np

from sushisweep.cards import CARDS, NO_CARD
from sushisweep.engine.evaluators.built_in import own_worth, value_of_a_point, worth_after
from sushisweep.engine.evaluators.evaluate import evaluate, evaluate_after, has_card_value, has_file
from sushisweep.engine.evaluators.interpreter import Evaluator, run
from sushisweep.engine.evaluators.paper import Prospect, size_up
from sushisweep.engine.game.state import Game, Rules, Table
from sushisweep.engine.search.tree import Tree, locate
from sushisweep.engine.settings import Player
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.vectors import Lanes, Mask, each, floats, where


class Bias(Struct):
    """Of the choice that this playout added to the tree."""

    mover = field(Prospect)
    card = lanes(np.int8)  # NO_CARD until there is one
    rise = lanes(np.float32)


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


@kernel
def _rise_by_file(
    evaluator: Evaluator, player: Player, game: Game, rules: Rules, seat: int, card: Lanes
) -> Lanes:
    if not has_card_value(player):
        after = evaluate_after(evaluator, player, game, rules, seat, card)
        return after - evaluate(evaluator, player, game, rules, seat)
    run(evaluator, player.program.card_value[seat], player, game, rules)
    rise = floats(0.0)
    for kind in range(CARDS):
        rise = where(card == kind, evaluator.results[kind], rise)
    return rise


@kernel
def note_leaves(
    bias: Bias,
    evaluator: Evaluator,
    player: Player,
    game: Game,
    rules: Rules,
    seat: int,
    card: Lanes,
) -> None:
    """`card` is NO_CARD in the lanes where this seat added no leaf."""
    grown = card != NO_CARD
    bias.card = where(grown, card, bias.card)
    if has_file(player):
        evaluator.watched = grown
        bias.rise = where(
            grown, _rise_by_file(evaluator, player, game, rules, seat, card), bias.rise
        )
        return
    now, kept = evaluator.appraisal.prospect, bias.mover
    size_up(now, game, rules, seat)
    _keep_table(kept.table, now.table, grown)
    for kind in range(CARDS):
        kept.hand[kind] = where(grown, now.hand[kind], kept.hand[kind])
    kept.hand_size = where(grown, now.hand_size, kept.hand_size)
    kept.round = where(grown, now.round, kept.round)
    kept.best_rival_maki = where(grown, now.best_rival_maki, kept.best_rival_maki)
    kept.next_rival_maki = where(grown, now.next_rival_maki, kept.next_rival_maki)


@kernel
def store_bias(bias: Bias, tree: Tree, evaluator: Evaluator, player: Player, rules: Rules) -> None:
    settings = player.settings
    if not has_file(player):
        after = worth_after(evaluator.appraisal, bias.mover, rules, settings, bias.card)
        bias.rise = (after - own_worth(bias.mover, rules, settings)) * value_of_a_point(settings)
    for lane in each(bias.card != NO_CARD):
        index, slot = locate(tree.edge[lane])
        tree.extras[index].bias[slot] = bias.rise[lane]
    bias.card = NO_CARD
