"""Numbers for the occasions on which a playout draws random bits. No two uses share one."""

from sushisweep.cards import HAND_PLUS_PLAYERS, MAX_PLAYERS, ROUNDS
from sushisweep.engine.simd.kernels import inline

_PURPOSES = 4
PICK, IMPULSE, DEAL, TIE = range(_PURPOSES)


@inline
def occasion(purpose: int, round_index: int, turn: int, seat: int, is_second: int) -> int:
    place = (round_index * HAND_PLUS_PLAYERS + turn) * MAX_PLAYERS + seat
    return (place * 2 + is_second) * _PURPOSES + purpose


@inline
def further_draw(first: int, repeat: int) -> int:
    """For an occasion that needs several draws."""
    return first + repeat * occasion(0, ROUNDS, 0, 0, 0)
