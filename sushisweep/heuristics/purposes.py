"""What the search can ask of a heuristic file."""

from enum import IntEnum


class Purpose(IntEnum):
    """Each is compiled to a routine of its own."""

    VALUE = 0  # of the state to `me`
    PRIOR = 1  # of one card of its hand
    FAVOURITES = 2  # the best two cards of its hand
