"""What the search asks of an agent's values, whether they are built in or from a file."""

from sushisweep.cards import CARDS
from sushisweep.engine.evaluators.built_in import built_in_value
from sushisweep.engine.evaluators.interpreter import Evaluator, run
from sushisweep.engine.game.rules import move_to_table
from sushisweep.engine.game.state import Game, Rules, copy_game, hand_of
from sushisweep.engine.settings import Player
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.vectors import Lanes, floats, int8s, where


@inline
def has_file(player: Player) -> bool:
    return player.program.evaluate[0].end > 0


@inline
def has_card_value(player: Player) -> bool:
    return player.program.card_value[0].end > 0


@inline
def load_program(evaluator: Evaluator, player: Player, game: Game, rules: Rules) -> None:
    run(evaluator, player.program.prelude, player, game, rules)


@kernel
def evaluate(evaluator: Evaluator, player: Player, game: Game, rules: Rules, seat: int) -> Lanes:
    if not has_file(player):
        return built_in_value(evaluator.appraisal, game, rules, player.settings, seat)
    run(evaluator, player.program.evaluate[seat], player, game, rules)
    return floats(evaluator.results[0])


@kernel
def evaluate_after(
    evaluator: Evaluator, player: Player, game: Game, rules: Rules, seat: int, card: Lanes
) -> Lanes:
    """With a card of the seat's hand on its table, in the lanes where it holds one."""
    after, watched = evaluator.trial_game, int8s(evaluator.watched)
    copy_game(after, game, rules)
    hand, copies = hand_of(after, rules, seat), int8s(0)
    for kind in range(CARDS):
        copies += where(card == kind, hand[kind], 0)
    move_to_table(hand, after.seats[seat].table, card)
    evaluator.watched = where(copies > 0, watched, 0)
    value = evaluate(evaluator, player, after, rules, seat)
    evaluator.watched = watched
    return value
