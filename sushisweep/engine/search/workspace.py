"""Everything that one search reads and writes. Each lane holds a decision of a different game."""

import functools
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sushisweep import limits
from sushisweep.cards import CARDS, MAX_PLAYERS, ROUNDS
from sushisweep.engine.dice import Dice
from sushisweep.engine.game.state import Game, Rules, Table
from sushisweep.engine.game.view import View
from sushisweep.engine.layout import (
    LANES,
    Struct,
    address,
    allocate,
    dtype_of,
    field,
    lanes,
    pointer,
)
from sushisweep.engine.search.settings import Player

# A choice is a hand position, or a kind of card once copies are merged. Adding the hand's size,
# or CARDS, says that a second card will follow.
CHOICES = 2 * CARDS
SLOTS = 8
MAX_PAGES = CHOICES // SLOTS
GROUP = 8  # lanes whose best children are found together
LONGEST_GAME = 127  # more single choices than any game has
TREE_BYTES = 700_000_000


class Page(Struct):
    """Up to eight children of a node, in two cache lines. A wider node has pages in a row."""

    visits = field(np.float32, SLOTS)
    total = field(np.float32, SLOTS)  # of values, from the mover's side
    child = field(np.int32, SLOTS)  # its first page; 0 until a playout goes through it
    choice = field(np.uint8, SLOTS)
    card = field(np.uint8, SLOTS)  # only for RAVE
    # These describe the whole node, on its first page.
    node_visits = field(np.int32)
    children = field(np.int32)
    tried = field(np.int32)  # a set of choices, one bit each
    offered = field(np.int32)


class Extras(Struct):
    """What UCB1-Tuned and the progressive bias add to a page; apart, so UCB1 never loads it."""

    squares = field(np.float32, SLOTS)
    bias = field(np.float32, SLOTS)


class Step(Struct):
    edge = field(np.int32)  # page * SLOTS + slot
    payee = field(np.int32)  # the lane, plus LANES where an opponent moved


class Tree(Struct):
    """All lanes' trees. They hold statistics only: playouts replay their path from the root."""

    pages = pointer(Page)
    extras = pointer(Extras)
    root_logs = pointer(np.float32)  # sqrt(ln(n + 1))
    used = field(np.int32)
    steps = field(np.int32)
    root = lanes(np.int32)
    node = lanes(np.int32)  # where each lane's playout stands
    edge = lanes(np.int32)  # and how it got there
    offered = lanes(np.int32)
    untried = lanes(np.int32)
    choice = lanes(np.int8)
    pages_needed = lanes(np.int8)
    rolled = lanes(np.uint16)
    slot_tags = field(np.int32, MAX_PAGES, SLOTS)
    scores = field(np.float32, LANES // GROUP, GROUP, SLOTS)  # of the lanes selecting, packed
    best = field(np.int32, LANES // GROUP, GROUP)
    payout = lanes(np.float32)
    opponent_payout = lanes(np.float32)  # must follow payout: a payee indexes both
    trail = field(Step, LONGEST_GAME * LANES)


class Prospect(Struct):
    """What the paper's heuristic reads of one seat."""

    table = field(Table)
    hand = lanes(np.int8, CARDS)
    hand_size = lanes(np.int8)
    round = lanes(np.int8)
    best_rival_maki = lanes(np.int8)
    next_rival_maki = lanes(np.int8)


class Rave(Struct):
    played = lanes(np.int8, MAX_PLAYERS, CARDS)  # in this playout
    count = lanes(np.float32, MAX_PLAYERS, CARDS)
    total = lanes(np.float32, MAX_PLAYERS, CARDS)  # from the searcher's side
    mean = lanes(np.float32, MAX_PLAYERS, CARDS)  # NaN while the count is 0


class Offer(Struct):
    """What the action graph reads of the mover's position."""

    kinds = lanes(np.int16)  # in the hand, one bit each
    doubles = lanes(np.int16)
    facts = lanes(np.int16)
    first = lanes(np.int8)  # the card already picked, or NO_CARD
    pairs_allowed = lanes(np.int8)
    waiting = field(np.int32, CARDS)  # for each first card, the second cards not yet sorted
    blocked = field(np.int32, CARDS)


class Halving(Struct):
    """Sequential halving at one lane's root."""

    alive = field(np.int32)  # a set of choices
    due = field(np.int32)  # those not yet played on this world
    world = field(np.int32)
    cut_after = field(np.int32)  # the world after which the worse half goes
    total = field(np.float32, CHOICES)
    visits = field(np.float32, CHOICES)


class Effort(Struct):
    iterations = field(np.int64)
    depth = field(np.int64)  # summed over iterations
    nodes = field(np.int64)
    branches = field(np.int64)  # summed over nodes


class Search(Struct):
    # The question.
    rules = field(Rules)
    player = field(Player)
    seat = field(np.int32)
    is_second_pick = field(np.int32)
    asked = lanes(np.int8)  # 1 in the lanes in use
    seeds = lanes(np.uint32)
    known = field(View)
    # The answer.
    card = lanes(np.int8)
    wants_second = lanes(np.int8)
    effort = field(Effort)
    # Fixed for the whole search.
    k = field(np.float32)
    by_kind = field(np.int32)  # choices are kinds of card, not positions
    offers_vary = field(np.int32)  # a node may meet different hands
    randomness = lanes(np.float32, MAX_PLAYERS)
    # The guessed world.
    world = field(Game)
    world_dice = field(Dice)
    pile = lanes(np.int8, CARDS)
    pile_size = lanes(np.int8)
    dealt_round = field(np.int32)
    deals = lanes(np.int8, ROUNDS, MAX_PLAYERS, CARDS)
    # One playout.
    game = field(Game)
    dice = field(Dice)
    depth = field(np.int32)  # choices begun; 0 at the root
    depth_left = lanes(np.int8)  # 0 once a lane has left the tree
    rollout_left = lanes(np.int8)
    root_hand = lanes(np.int8, CARDS)
    rest_of_hand = lanes(np.int8, CARDS)
    supply = lanes(np.int8, CARDS)  # in all hands together
    card_values = lanes(np.float32, CARDS)
    valued_at = field(np.int32)  # the depth at which those were worked out
    prospect = field(Prospect)
    trial_prospect = field(Prospect)
    new_prospect = field(Prospect)  # of the seat whose choice was added to the tree
    new_card = lanes(np.int8)
    scratch = lanes(np.float32)
    worlds = lanes(np.int32)
    root_choice = lanes(np.int8)
    rave = field(Rave)
    offer = field(Offer)
    halving = field(Halving, LANES)
    tree = field(Tree)


@functools.cache
def _root_logs() -> NDArray[np.float32]:
    # The C library's logarithm, not NumPy's, whose last bit depends on the processor.
    roots = [math.sqrt(math.log(visits + 1)) for visits in range(limits.ITERATIONS + 2)]
    return np.array(roots, np.float32)


class TreeMemory:
    """Room for the trees. Large budgets search fewer lanes at a time, which bounds it."""

    def __init__(self, iterations: int) -> None:
        pages_per_lane = (iterations + 1) * MAX_PAGES
        lane_bytes = pages_per_lane * (dtype_of(Page).itemsize + dtype_of(Extras).itemsize)
        self.iterations = iterations
        self.lanes = min(LANES, TREE_BYTES // lane_bytes)
        self._pages = allocate(Page, 1 + self.lanes * pages_per_lane)
        self._extras = allocate(Extras, len(self._pages))
        self._root_logs = _root_logs()  # racing threads may each build one, so keep ours alive

    def attach(self, tree: Any) -> None:
        tree["pages"], tree["extras"] = address(self._pages), address(self._extras)
        tree["root_logs"] = address(self._root_logs)
        tree["slot_tags"].flat = range(CHOICES)

    @property
    def pages(self) -> NDArray[Any]:
        return self._pages
