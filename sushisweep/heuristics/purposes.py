"""What the search can ask of a heuristic file."""

from enum import IntEnum


class Purpose(IntEnum):
    """Each is compiled to a routine of its own."""

    VALUE = 0  # of the state to `me`
    PRIOR = 1  # of one card of its hand
    PRIORS = 2  # of all of them, which order expansion
    FAVOURITES = 3  # the values of its cards in a rollout, and the best
    WEIGHTED_PICK = 4
    SELECT = 5
    WIDEN = 6
    FINAL = 7


# The function of a file that serves each. Without `card_value`, cards go by `evaluate`.
FUNCTIONS = {
    Purpose.VALUE: "evaluate", Purpose.PRIOR: "card_value", Purpose.PRIORS: "card_value",
    Purpose.FAVOURITES: "card_value", Purpose.WEIGHTED_PICK: "rollout_weight",
    Purpose.SELECT: "select", Purpose.WIDEN: "widen", Purpose.FINAL: "final",
}  # fmt: skip

# What routines and the tree agree on.
QUAD = 4  # children that are scored together
TURNS = 2  # quads that a loop may take at once
MARK_BITS = 10  # at the end of a score, which lose it 2e-13 of its size
CHOICE_RANGE = 32  # a link is child * CHOICE_RANGE + choice
UNRANKED = -1e300  # the score of a child that is not on offer
