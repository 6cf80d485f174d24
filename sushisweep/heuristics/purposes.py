"""What the engine and the compiled routines agree on."""

from enum import IntEnum


class Purpose(IntEnum):
    """What the search can ask of a heuristic file. Each is compiled to a routine of its own."""

    VALUE = 0  # the value of the state to a seat
    PRIOR = 1  # the prior of one card in its hand
    PRIORS = 2  # the priors of all its cards, which order the expansion of children
    FAVOURITES = 3  # for a greedy rollout, the values of its cards and the best card
    WEIGHTED_PICK = 4  # for a rollout, the weights by which a card is drawn
    SELECT = 5  # the scores of a node's children, for selection
    WIDEN = 6  # how many children a node may have
    FINAL = 7  # the scores of the root's children, for the final choice
    ALLOW = 8  # which of a node's children may be taken
    STOP = 9  # whether a rollout ends
    BACKUP = 10  # the new values of the file's own fields, for a node's children


# The file's function for each. A file without `card_value` has its cards judged by `evaluate`.
FUNCTIONS = {
    Purpose.VALUE: "evaluate",
    Purpose.PRIOR: "card_value",
    Purpose.PRIORS: "card_value",
    Purpose.FAVOURITES: "card_value",
    Purpose.WEIGHTED_PICK: "rollout_weight",
    Purpose.SELECT: "select",
    Purpose.WIDEN: "widen",
    Purpose.FINAL: "final",
    Purpose.ALLOW: "allow",
    Purpose.STOP: "stop_rollout",
    Purpose.BACKUP: "backup",
}
AT_NODES = (Purpose.SELECT, Purpose.WIDEN, Purpose.FINAL, Purpose.ALLOW, Purpose.BACKUP)

SLOTS = 8  # the children on one page of the tree
QUAD = 4  # the children that are scored together, in one vector
TIE_BREAK_BITS = 10  # the lowest bits of a score. Losing them changes it by a factor of 2e-13.
CHOICE_RANGE = 32  # a link in the tree is `child * CHOICE_RANGE + choice`
LARGEST_WEIGHT = 1e300  # of a card in a rollout or a ranking
UNRANKED = -1e300  # the score of a child that cannot be chosen
