"""One playout in every lane: down the tree, then on by the rollout policy."""

from sushisweep.cards import CARDS, NO_CARD, ROUNDS
from sushisweep.engine.dice import below, roll
from sushisweep.engine.game.rules import (
    card_at,
    copy_without,
    end_round,
    may_use_chopsticks,
    reveal,
)
from sushisweep.engine.game.state import copy_game, hand_of, hand_size
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.search.action_graph import describe_position, offer_kinds
from sushisweep.engine.search.bias import remember_mover
from sushisweep.engine.search.card_values import count_supply
from sushisweep.engine.search.occasions import PICK, occasion
from sushisweep.engine.search.policy import policy_pick
from sushisweep.engine.search.rave import note_picks
from sushisweep.engine.search.settings import (
    GUIDED_POLICY,
    HALVING,
    PAPER,
    RANDOM_POLICY,
    SELFISH,
    UNTIL_LENGTH,
    UNTIL_ROUND,
)
from sushisweep.engine.search.tree import descend, locate, open_nodes
from sushisweep.engine.search.workspace import LONGEST_GAME, SLOTS, Search
from sushisweep.engine.search.world import deal_next_round
from sushisweep.engine.vectors import Lanes, Mask, Rows, any_of, each, int8s, int32s, where


@kernel
def list_choices(search: Search, seat: int, is_second: int, here: Mask) -> None:
    """Set `tree.offered`, and the pages that a new node would need."""
    game, rules, tree = search.game, search.rules, search.tree
    size = hand_size(game, rules) - is_second
    may_pair = may_use_chopsticks(game, rules, seat) & (is_second == 0)
    if search.by_kind:
        first = int8s(game.seats[seat].first) if is_second else int8s(NO_CARD)
        describe_position(search, seat, first)
        offer_kinds(search, here)
    else:
        tree.offered = where(may_pair, int32s((1 << 2 * size) - 1), (1 << size) - 1)
    most = CARDS if search.offers_vary else size
    tree.pages_needed = where(may_pair, -(-2 * most // SLOTS), -(-most // SLOTS))


@kernel
def _tree_choice(search: Search, seat: int, is_second: int, here: Mask) -> Mask:
    tree = search.tree
    list_choices(search, seat, is_second, here)
    fresh = here & (tree.node == 0)
    if any_of(fresh):
        open_nodes(search, fresh)
    if search.depth == 0 and search.player.settings.root_policy == HALVING:
        tree.offered = 1 << int32s(search.root_choice)
    return descend(search, here, seat)


@kernel
def _label_leaves(search: Search, seat: int, grown: Mask, card: Lanes) -> None:
    search.new_card = where(grown, card, search.new_card)
    for lane in each(grown):
        index, slot = locate(search.tree.edge[lane])
        search.tree.pages[index].card[slot] = search.new_card[lane]
    if search.player.settings.bias_weight > 0:
        remember_mover(search, seat, grown)


@inline
def _at_position(hand: Rows, size: int, choice: Lanes) -> tuple[Lanes, Mask]:
    wants_second = choice >= size
    return card_at(hand, where(wants_second, choice - size, choice)), wants_second


@inline
def _roll_choice(search: Search, seat: int, is_second: int) -> tuple[Lanes, Lanes]:
    game = search.game
    size = hand_size(game, search.rules) - is_second
    may_pair = may_use_chopsticks(game, search.rules, seat) & (is_second == 0)
    rolled = roll(search.dice, occasion(PICK, game.round, game.turn, seat, is_second))
    return rolled, below(rolled, where(may_pair, 2 * size, size))


@kernel
def choose(search: Search, seat: int, hand: Rows, is_second: int, due: Mask) -> tuple[Lanes, Mask]:
    """One choice in the lanes that are due: a card, and whether a second will follow."""
    tree, settings = search.tree, search.player.settings
    size = hand_size(search.game, search.rules) - is_second
    tree.rolled, choice = _roll_choice(search, seat, is_second)
    in_tree = due & (search.depth_left > 0)
    here = grown = in_tree & (seat == search.seat or settings.opponent_model != SELFISH)
    if any_of(here):
        grown = _tree_choice(search, seat, is_second, here)
        if not search.by_kind:
            choice = where(here, tree.choice, choice)
    card, wants_second = _at_position(hand, size, choice)
    if settings.rollout_policy != RANDOM_POLICY and size > 1 and any_of(due & ~here):
        best, pairs, is_greedy = policy_pick(search, seat, hand, is_second)
        card = where(is_greedy & ~here, best, card)
        wants_second = where(is_greedy & ~here, pairs, wants_second)
    if search.by_kind:
        card = where(here, where(tree.choice >= CARDS, tree.choice - CARDS, tree.choice), card)
        wants_second = where(here, tree.choice >= CARDS, wants_second)
    if (settings.rave_k > 0 or settings.bias_weight > 0) and any_of(grown):
        _label_leaves(search, seat, grown, card)
    search.depth += 1
    search.rollout_left -= due & ~in_tree
    search.depth_left = where(grown, 0, search.depth_left - in_tree)
    return card, due & wants_second


@inline
def _choose_quickly(
    search: Search, seat: int, hand: Rows, is_second: int, due: Mask, is_random: bool
) -> tuple[Lanes, Mask]:
    """`choose`, without the call where nothing is left of it but the dice."""
    if not is_random:
        return choose(search, seat, hand, is_second, due)
    size = hand_size(search.game, search.rules) - is_second
    card, wants_second = _at_position(hand, size, _roll_choice(search, seat, is_second)[1])
    search.rollout_left -= due
    return card, due & wants_second


@inline
def _has_choices_left(search: Search, needed: int) -> Mask:
    return (search.depth_left > 0) | (search.rollout_left >= needed)


@inline
def _pick(search: Search, seat: int, playing: Mask) -> Mask:
    """Make a seat's face-down picks. Returns the lanes that had the choices left to finish."""
    picks, hand = search.game.seats[seat], hand_of(search.game, search.rules, seat)
    playing &= _has_choices_left(search, 1)
    wants_second = playing
    is_random = search.player.settings.rollout_policy == RANDOM_POLICY
    is_random &= not any_of(playing & (search.depth_left > 0))
    if search.depth > 0 or not search.is_second_pick:
        picks.first, wants_second = _choose_quickly(search, seat, hand, 0, playing, is_random)
    picks.second = NO_CARD
    if any_of(wants_second):
        playing &= ~wants_second | _has_choices_left(search, 1)
        copy_without(search.rest_of_hand, hand, picks.first)
        due = playing & wants_second
        second, _ = _choose_quickly(search, seat, search.rest_of_hand, 1, due, is_random)
        picks.second = where(wants_second, second, NO_CARD)
    return playing


@inline
def start_playout(search: Search) -> None:
    settings = search.player.settings
    copy_game(search.game, search.world, search.rules)
    search.tree.node, search.tree.steps, search.depth = search.tree.root, 0, 0
    search.new_card, search.valued_at = NO_CARD, LONGEST_GAME
    search.depth_left = where(search.asked != 0, min(settings.max_depth, LONGEST_GAME), 0)
    is_counted = settings.rollout_until == UNTIL_LENGTH
    search.rollout_left = min(settings.rollout_length, LONGEST_GAME) if is_counted else LONGEST_GAME


@kernel
def play_out(search: Search) -> None:
    """Seats choose one by one, as in TAG: the last of a turn is the first of the next."""
    game, rules, settings = search.game, search.rules, search.player.settings
    players, seat = rules.players, search.seat
    start_playout(search)
    playing = search.asked != 0
    # Picks that can never be revealed change no evaluation, so a hopeless turn is not begun.
    while any_of(playing & _has_choices_left(search, players)):
        if settings.rollout_policy == GUIDED_POLICY:
            count_supply(search, game)
        for waiting in range(players - 1, -1, -1):
            playing = _pick(search, seat, playing)
            if waiting:
                seat = seat + 1 if seat + 1 < players else 0
        if settings.rave_k > 0:
            note_picks(search.rave, game, players, playing)
        reveal(game, rules, playing)
        if hand_size(game, rules) == 0:
            end_round(game, rules, playing)
            is_done = settings.rollout_until == UNTIL_ROUND
            if game.round < ROUNDS and (not is_done or settings.evaluation == PAPER):
                deal_next_round(search, playing)
            if game.round == ROUNDS or is_done:
                break
            seat = 0
