"""A starter heuristic: what a state is worth to the seat `me`. Edit it as you like.

`sushisweep evaluate` prints its value for positions of your own; docs/heuristics.md has the rest.
"""

from sushisweep.types import Game, Seat  # only so that your editor completes the names


def promise(seat: Seat, tempura: float, sashimi: float, maki: float, pudding: float) -> float:
    """A seat's points so far, and what its table may still earn."""
    table = seat.table
    unfinished = tempura * (table.tempura % 2) + sashimi * (table.sashimi % 3)
    return seat.score + unfinished + maki * table.maki + pudding * table.puddings


# Each keyword is a parameter: try `--set maki=0.8`, or tune it under [space].
def evaluate(
    game: Game,
    me: Seat,
    tempura: float = 1.0,
    sashimi: float = 1.0,
    maki: float = 0.2,
    pudding: float = 0.5,
    envy: float = 0.2,
) -> float:
    if game.over:
        return 1 if me.won else -1 if me.lost else 0
    mine = promise(me, tempura, sashimi, maki, pudding)
    best = max(promise(rival, tempura, sashimi, maki, pudding) for rival in me.rivals)
    return (mine - envy * best) / 50  # K is chosen for values of about -1 to 1
