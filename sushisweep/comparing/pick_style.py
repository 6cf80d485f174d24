"""Tables of how agents pick, from the counts that `arena.played.style_of` makes."""

from collections.abc import Mapping, Sequence

import numpy as np
from pandas import DataFrame

from sushisweep.arena.played import SETS
from sushisweep.cards import CARD_NAMES, CARDS, ROUNDS

Styles = Mapping[str, tuple[int, Sequence[int]]]  # by name: the seats played, and their counts

_CARD_COUNTS = 2 * ROUNDS * CARDS  # these come first, and the counts of sets follow


def pick_rates(styles: Styles) -> DataFrame:
    """How often each agent took each card that it held, by round."""
    rows = []
    for name, (_, counts) in styles.items():
        offered, taken = np.reshape(counts[:_CARD_COUNTS], (2, ROUNDS, CARDS))
        for (round_index, card), times_offered in np.ndenumerate(offered):
            times_taken = int(taken[round_index, card])
            rows.append((name, round_index + 1, CARD_NAMES[card], int(times_offered), times_taken))
    frame = DataFrame(rows, columns=["name", "round", "card", "offered", "taken"])
    return frame.assign(rate=frame["taken"] / frame["offered"])


def unfinished_sets(styles: Styles) -> DataFrame:
    """How many sets of each kind each agent began per game, and how many it left unfinished."""
    rows = []
    for name, (seats, counts) in styles.items():
        begun, unfinished = np.reshape(counts[_CARD_COUNTS:], (2, len(SETS))) / seats
        rows += [(name, *row) for row in zip(SETS, begun, unfinished, strict=True)]
    frame = DataFrame(rows, columns=["name", "set", "begun", "unfinished"])
    return frame.assign(share=frame["unfinished"] / frame["begun"])
