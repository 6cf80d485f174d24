"""The rollout policy of a file's `rollout_weight`: each card in hand is drawn in proportion to it.

Whether chopsticks are used is decided as under the uniform policy.
"""

from sushisweep.cards import NO_CARD
from sushisweep.engine.game.counters import POLICY_DRAW, counter
from sushisweep.engine.game.state import Game
from sushisweep.engine.player import Player
from sushisweep.engine.scene import Evaluator, run_for_seat
from sushisweep.engine.search.policies.uniform import Pick
from sushisweep.engine.simd.kernels import kernel
from sushisweep.engine.simd.random_stream import RandomStream, random_bits
from sushisweep.engine.simd.vectors import Mask, int8s, int32s, where
from sushisweep.heuristics.purposes import Purpose


@kernel
def propose_by_weight(
    pick: Pick,
    evaluator: Evaluator,
    player: Player,
    stream: RandomStream,
    game: Game,
    seat: int,
    is_second: int,
    picking: Mask,
) -> None:
    """Where all weights are 0, the routine gives NO_CARD, and the uniform pick stands."""
    scene = evaluator.scene
    scene.card = int8s(game.seats[seat].first) if is_second else int8s(NO_CARD)
    scene.bits = int32s(
        random_bits(stream, counter(POLICY_DRAW, game.round, game.turn, seat, is_second))
    )
    run_for_seat(evaluator, player, Purpose.WEIGHTED_PICK.value, game, stream, seat, picking)
    pick.card = where(picking & (scene.failed == 0), scene.best, pick.card)
