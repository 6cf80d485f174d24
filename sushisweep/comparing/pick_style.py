"""How agents pick, from the counts of `played.style_of`."""

from collections.abc import Mapping, Sequence

import numpy as np
from pandas import DataFrame

from sushisweep.arena.played import SETS
from sushisweep.cards import CARD_NAMES, CARDS, ROUNDS

Styles = Mapping[str, tuple[int, Sequence[int]]]  # by name: the seats played, and their counts
_BY_CARD = 2 * ROUNDS * CARDS


def pick_rates(styles: Styles) -> DataFrame:
    rows = []
    for name, (_, counts) in styles.items():
        offered, taken = np.reshape(counts[:_BY_CARD], (2, ROUNDS, CARDS))
        for (index, card), turns in np.ndenumerate(offered):
            rows.append((name, index + 1, CARD_NAMES[card], int(turns), int(taken[index, card])))
    frame = DataFrame(rows, columns=["name", "round", "card", "offered", "taken"])
    return frame.assign(rate=frame["taken"] / frame["offered"])


def unfinished_sets(styles: Styles) -> DataFrame:
    rows = []
    for name, (games, counts) in styles.items():
        begun, unfinished = np.reshape(counts[_BY_CARD:], (2, len(SETS))) / games
        rows += [(name, *row) for row in zip(SETS, begun, unfinished, strict=True)]
    frame = DataFrame(rows, columns=["name", "set", "begun", "unfinished"])
    return frame.assign(share=frame["unfinished"] / frame["begun"])
