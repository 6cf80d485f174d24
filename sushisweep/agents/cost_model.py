"""The cost model: what a playout costs in TAG's nanoseconds, for a budget in milliseconds.

No clock is read. A playout costs what it costs the agent's Java export in TAG, on the machine that
`tag_speed = 1` stands for. The model is linear:

    cost = per_iteration + picks * per_pick + rollout picks * per_rollout_pick

Each term adds the search's own price to that of its options and of the heuristic's calls.
benchmarks/tag_costs.py fits the prices by non-negative least squares.
"""

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sushisweep.agents.description import Description
from sushisweep.agents.tag.java_support import JavaPlayer, java_player
from sushisweep.agents.tag.tag_classes import HEURISTICS
from sushisweep.agents.variants import (
    Algorithm,
    Choices,
    Rewards,
    RolloutPolicy,
)
from sushisweep.cards import dealt_size
from sushisweep.heuristics.purposes import AT_NODES, FUNCTIONS, Purpose


class Prices(NamedTuple):
    """In nanoseconds."""

    iteration: int  # for RHEA, of replaying one plan
    pick: int


STOCK_PRICES = {
    Algorithm.MCTS: Prices(75_600, 1_200),
    Algorithm.TAG_MCTS: Prices(60_600, 1_270),
    Algorithm.RHEA: Prices(600, 15_300),
}
OWN_SEARCH_PRICES = Prices(40_900, 1_300)  # ours copies the state half as often as TAG's
PRICED_PLAYERS = 3  # at whose table those prices hold
_SELECTIONS_PER_PLAYOUT = 3  # in a search of 40 ms
_DECOUPLED_TURNS_PER_PLAYOUT = 1.3
_KINDS_PER_CARD = 0.7  # in a hand. Its copies of a card are rated once.


@dataclass(frozen=True)
class Work:
    """What an export does in Java, beyond a plain search's iterations and picks."""

    # Of a heuristic's code, as in `CodeWork`.
    steps: float = 0
    lists: float = 0
    text_steps: float = 0
    math_calls: float = 0
    hand_lists: float = 0
    seat_copies: float = 0
    # Of the search.
    piles: float = 0  # hands, tables and the like, converted from TAG's state for it to read
    children: float = 0  # that are listed for it, or merged by their kinds of card
    rated_cards: float = 0  # in the hands from which rollouts choose by a heuristic
    weighed_cards: float = 0  # the same for `rollout_weight`, whose cards are not sorted
    noted_picks: float = 0  # whose cards are remembered, as for AMAF
    state_copies: float = 0  # at a table of three
    copied_seats: float = 0  # for each copy, the number of players less three
    mast_picks: float = 0
    stock_mast_picks: float = 0  # by TAG's own MAST

    def __add__(self, other: "Work") -> "Work":
        return Work(*map(operator.add, self.amounts, other.amounts))

    def __sub__(self, other: "Work") -> "Work":
        return self + -1 * other

    def __rmul__(self, times: float) -> "Work":
        return Work(*(times * amount for amount in self.amounts))

    @property
    def amounts(self) -> tuple[float, ...]:
        return tuple(vars(self).values())

    @property
    def nanoseconds(self) -> int:
        return round(sum(map(operator.mul, self.amounts, WORK_PRICES.amounts)))


WORK_PRICES = Work(
    steps=0.122,
    lists=30,
    text_steps=10.1,
    math_calls=24,
    hand_lists=289,
    seat_copies=27.9,
    piles=158,
    children=273,
    rated_cards=525,
    weighed_cards=124,
    noted_picks=68.4,
    state_copies=27_900,
    copied_seats=7_590,
    mast_picks=1_590,
    stock_mast_picks=1_240,
)
_LEARNED_CARD = Work(steps=40)


@dataclass(frozen=True)
class PlayoutWork:
    per_iteration: Work = Work()
    per_pick: Work = Work()
    per_rollout_pick: Work = Work()

    def __add__(self, other: "PlayoutWork") -> "PlayoutWork":
        return PlayoutWork(*map(operator.add, vars(self).values(), vars(other).values()))


def search_prices(description: Description) -> Prices:
    if description.grows_tree and java_player(description) != JavaPlayer.STOCK_SEARCH:
        return OWN_SEARCH_PRICES
    return STOCK_PRICES[description.algorithm]


def playout_work(
    description: Description, work_per_call: Mapping[Purpose, Work] | None, players: int
) -> PlayoutWork:
    """Without `work_per_call`, heuristics are free."""
    work = _table_work(description, players) + _option_work(description, players)
    if work_per_call is None:
        return work
    return work + _heuristic_work(description, work_per_call, players)


def _table_work(description: Description, players: int) -> PlayoutWork:
    """How the search's copies of the state differ from those that its price includes."""

    def copies_per_pick(seats: int) -> Work:  # RHEA makes one for each of its own picks
        return 1 / seats * _state_copy(seats)

    if description.algorithm == Algorithm.RHEA:
        return PlayoutWork(per_pick=copies_per_pick(players) - copies_per_pick(PRICED_PLAYERS))
    is_stock = java_player(description) == JavaPlayer.STOCK_SEARCH
    copies = 2 if is_stock and description.algorithm == Algorithm.MCTS else 1
    return PlayoutWork(copies * (_state_copy(players) - _state_copy(PRICED_PLAYERS)))


def _state_copy(players: int) -> Work:
    return Work(state_copies=1, copied_seats=players - PRICED_PLAYERS)


def _option_work(description: Description, players: int) -> PlayoutWork:
    if not description.grows_tree:
        return PlayoutWork()
    mast = description.mast
    mast_share = (mast.for_searcher + (players - 1) * mast.for_opponents) / players
    if java_player(description) == JavaPlayer.STOCK_SEARCH:
        return PlayoutWork(per_rollout_pick=Work(stock_mast_picks=mast_share))

    per_leaf = description.rollout.per_leaf
    merges = description.expansion.choices == Choices.KINDS
    per_iteration = Work(
        children=merges * _nodes_per_playout(description, players) * _mean_hand(players),
    )
    if per_leaf > 1:
        per_iteration += per_leaf * _state_copy(players)
    notes_cards = bool(_attributes(description) & {"amaf_value", "amaf_visits", "laid"})
    notes_cards |= "rave_k" in description.usage.changed
    return PlayoutWork(per_iteration, Work(noted_picks=notes_cards), Work(mast_picks=mast_share))


def _heuristic_work(
    description: Description, work_per_call: Mapping[Purpose, Work], players: int
) -> PlayoutWork:
    calls = {
        purpose: work
        for purpose, work in work_per_call.items()
        if not _is_in_search_price(description, purpose)
    }
    view = Work(piles=players * _piles_per_seat(description))

    def with_view(purpose: Purpose, times: float = 1) -> Work:
        return view + times * calls[purpose] if purpose in calls else Work()

    def rating(purpose: Purpose, cards: float) -> Work:
        if purpose not in calls:
            return Work()
        if not _rates_by_gain(description, purpose):
            return with_view(purpose, cards)
        return with_view(purpose, 1 + cards) + Work(seat_copies=cards * players)

    if description.algorithm == Algorithm.RHEA:  # it evaluates each of its own picks
        return PlayoutWork(per_pick=1 / players * with_view(Purpose.VALUE))

    evaluated_seats = 1 if description.backup.rewards == Rewards.PARANOID else players
    evaluation = with_view(Purpose.VALUE, evaluated_seats)
    if java_player(description) == JavaPlayer.STOCK_SEARCH:  # which asks for each seat anew
        evaluation = evaluated_seats * with_view(Purpose.VALUE)
    hand, nodes = _mean_hand(players), _nodes_per_playout(description, players)
    per_iteration = (
        description.rollout.per_leaf * evaluation
        + rating(Purpose.PRIOR, 1)
        + rating(Purpose.PRIORS, hand / 2)  # on average, half are still untried
        + (nodes - 1) * hand * calls.get(Purpose.SELECT, Work())  # the last node is expanded
        + nodes * hand * calls.get(Purpose.ALLOW, Work())
        + nodes * calls.get(Purpose.BACKUP, Work())
    )
    attributes = _attributes(description)
    if attributes & {"game", "me"}:  # of a node
        per_iteration += nodes * view
    if "children" in attributes:
        listings = len(calls.keys() & {*AT_NODES} - {Purpose.FINAL})
        per_iteration += Work(children=listings * nodes * hand)

    kinds = _KINDS_PER_CARD * hand
    rated_pick = Work(rated_cards=hand)
    if description.rollout.policy == RolloutPolicy.WEIGHTED:
        rated_pick = Work(weighed_cards=hand)
    rated_pick += rating(Purpose.WEIGHTED_PICK, kinds) + rating(Purpose.FAVOURITES, kinds)
    if description.rollout.policy == RolloutPolicy.LEARNED:
        rated_pick += view + kinds * _LEARNED_CARD
    per_rollout_pick = _share_of_ranked_picks(description, players) * rated_pick
    per_rollout_pick += 1 / players * with_view(Purpose.STOP)  # once in each turn
    return PlayoutWork(per_iteration, per_rollout_pick=per_rollout_pick)


def _mean_hand(players: int) -> float:
    return dealt_size(players) / 2 + 1


def _nodes_per_playout(description: Description, players: int) -> float:
    """Those at which it takes a child."""
    if description.selection.adds_several_leaves:
        return _DECOUPLED_TURNS_PER_PLAYOUT * players + 1
    return _SELECTIONS_PER_PLAYOUT + 1


def _attributes(description: Description) -> set[str]:
    return description.own_file.file.attributes if description.own_file else set()


def _rates_by_gain(description: Description, purpose: Purpose) -> bool:
    """Without a `card_value`, a card is rated by the evaluations before it and after it."""
    functions = description.routines[purpose].file.functions
    return FUNCTIONS[purpose] == "card_value" and "card_value" not in functions


def _piles_per_seat(description: Description) -> int:
    """SushiView converts only what something reads. The unseen cards are about two piles a seat."""
    routines = description.routines
    read = {name for heuristic in routines.values() for name in heuristic.file.attributes}
    if "after" in read or any(_rates_by_gain(description, purpose) for purpose in routines):
        read.add("table")
    return len(read & {"table", "points"}) + bool(read & {"hand", "cards"}) + 2 * ("unseen" in read)


def _is_in_search_price(description: Description, purpose: Purpose) -> bool:
    """The searches were timed with TAG's own heuristics and selection formulas."""
    heuristic = description.routines[purpose]
    if not heuristic.is_shipped:
        return False
    is_tags = heuristic.file.name.removesuffix(".py") in HEURISTICS
    return purpose == Purpose.SELECT or (purpose == Purpose.VALUE and is_tags)


def _share_of_ranked_picks(description: Description, players: int) -> float:
    rollout = description.rollout
    if rollout.policy in (RolloutPolicy.UNIFORM, RolloutPolicy.MAST):
        return 0
    if rollout.policy == RolloutPolicy.GREEDY:
        return 1 - (rollout.own_randomness + (players - 1) * rollout.opponent_randomness) / players
    return 1
