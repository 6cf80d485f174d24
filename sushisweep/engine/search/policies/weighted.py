"""The rollout policy of a file's `rollout_weight`: each card in hand is drawn in proportion to it.

Whether chopsticks are used is decided as under the uniform policy.
"""

from sushisweep.cards import NO_CARD
from sushisweep.engine.calls import Caller, call_for_seat
from sushisweep.engine.game.counters import POLICY_DRAW, counter
from sushisweep.engine.game.state import Game
from sushisweep.engine.player import Player
from sushisweep.engine.search.policies.uniform import Pick
from sushisweep.engine.simd.kernels import kernel
from sushisweep.engine.simd.random_stream import RandomStream, random_bits
from sushisweep.engine.simd.vectors import Mask, int8s, int32s, where
from sushisweep.heuristics.purposes import Purpose


@kernel
def propose_by_weight(
    pick: Pick,
    caller: Caller,
    player: Player,
    stream: RandomStream,
    game: Game,
    seat: int,
    is_second: int,
    picking: Mask,
) -> None:
    """Where all weights are 0, the routine gives NO_CARD, and the uniform pick stands."""
    frame = caller.frame
    frame.card = int8s(game.seats[seat].first) if is_second else int8s(NO_CARD)
    frame.bits = int32s(
        random_bits(stream, counter(POLICY_DRAW, game.round, game.turn, seat, is_second))
    )
    call_for_seat(caller, player, Purpose.WEIGHTED_PICK.value, game, stream, seat, picking)
    pick.card = where(picking & (frame.failed == 0), frame.best, pick.card)
