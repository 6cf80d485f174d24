"""The counter of each random draw in a playout. No two draws share one."""

from sushisweep.cards import HAND_PLUS_PLAYERS, MAX_PLAYERS, ROUNDS
from sushisweep.engine.simd.kernels import inline

_PURPOSES = 4
PICK = 0  # a uniform pick, or a tie in the tree
POLICY_DRAW = 1  # the rollout policy's own draw
DEAL = 2
TIE = 3  # in the final choice


@inline
def counter(purpose: int, round_index: int, turn: int, seat: int, is_second: int) -> int:
    place = (round_index * HAND_PLUS_PLAYERS + turn) * MAX_PLAYERS + seat
    return (place * 2 + is_second) * _PURPOSES + purpose


@inline
def hand_order(round_index: int, turn: int, seat: int) -> int:
    """For the order of a hand's cards. It takes the counters that a deal leaves free."""
    return counter(DEAL, round_index, turn, seat, 1)


@inline
def further_draw(first: int, repeat: int) -> int:
    """For a pick that needs several draws."""
    return first + repeat * counter(0, ROUNDS, 0, 0, 0)
