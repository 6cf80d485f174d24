"""One level of the way down the tree: offer the mover's choices, then expand or select."""

from sushisweep.cards import CARDS, NO_CARD
from sushisweep.engine.game.state import hand_size
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.layout import LANES
from sushisweep.engine.search.options.action_graph import describe_position, offer_kinds
from sushisweep.engine.search.options.tag_policy import count_visits_without_pairs
from sushisweep.engine.search.progress import Playout
from sushisweep.engine.search.selection import select, select_only_offer
from sushisweep.engine.search.tree import SLOTS, Tree, expand, open_nodes
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.vectors import Lanes, Mask, any_of, each, int8s, int32s, uint16s, where


@inline
def _face_movers(tree: Tree, playout: Playout, is_second: int) -> Mask:
    """Give the tree each lane's mover and its roll. Returns where it may ask for a second card."""
    may_pair = int8s(0)
    tree.payee = uint16s(playout.mover) * LANES + tree.lane_numbers
    for seat in each(playout.movers):
        draft, moving = playout.drafts[seat], playout.mover == seat
        may_pair = where(moving, draft.may_pair, may_pair)
        tree.rolled = where(moving, draft.picks[is_second].rolled, tree.rolled)
    return (may_pair != 0) & (is_second == 0)


@kernel
def offer_choices(search: Search, is_second: int, here: Mask) -> Mask:
    """Set `tree.offered`, and the pages that a new node needs. Returns where pairs are legal."""
    playout, tree, plan = search.playout, search.tree, search.player.plan
    size, may_pair = (
        hand_size(playout.game, search.rules) - is_second,
        _face_movers(tree, playout, is_second),
    )
    most, room_for_pairs = size, may_pair
    if plan.by_kind:
        for seat in each(playout.movers):
            moving = here & (playout.mover == seat)
            if any_of(moving):
                first = int8s(playout.drafts[seat].picks[0].card) if is_second else int8s(NO_CARD)
                describe_position(search.offer, playout.game, search.rules, seat, first)
                offer_kinds(tree, search.offer, search.player, moving)
    else:
        tree.offered = where(may_pair, int32s((1 << 2 * size) - 1), (1 << size) - 1)
    if plan.offers_vary:
        most, room_for_pairs = (
            CARDS if plan.by_kind else size,
            may_pair | (is_second == 0 and plan.is_tag != 0),
        )
    tree.pages_needed = where(room_for_pairs, -(-2 * most // SLOTS), -(-most // SLOTS))
    return may_pair


@inline
def split_choice(choice: Lanes, singles: int) -> tuple[Lanes, Mask]:
    """The position or card, and whether a second card will follow."""
    return where(choice >= singles, choice - singles, choice), choice >= singles


@inline
def _overrule_drafts(
    playout: Playout, tree: Tree, by_kind: int, singles: int, is_second: int, here: Mask
) -> None:
    chosen, wants_second = split_choice(tree.choice, singles)
    for seat in each(playout.movers):
        draft, moving = playout.drafts[seat], here & (playout.mover == seat)
        pick = draft.picks[is_second]
        pick.position = where(moving, chosen, pick.position)
        pick.card = where(moving, chosen if by_kind else int8s(NO_CARD), pick.card)
        if is_second:
            draft.second_from_tree |= moving
        else:
            draft.wants_second = where(moving, int8s(wants_second), draft.wants_second)


@kernel
def descend(search: Search, is_second: int, here: Mask) -> Mask:
    """The tree makes the mover's pick in these lanes. Returns those that added a leaf."""
    playout, tree, player, plan = search.playout, search.tree, search.player, search.player.plan
    singles = CARDS if plan.by_kind else hand_size(playout.game, search.rules) - is_second
    fresh, is_scheduled = here & (tree.node == 0), plan.halves and playout.is_at_root
    may_pair = offer_choices(search, is_second, fresh if is_scheduled else here)
    if any_of(fresh):
        open_nodes(tree, plan, search.answer.effort, fresh)
    if is_scheduled:
        tree.offered = 1 << int32s(search.schedule.choice)
    if plan.is_tag:
        search.rewards.singles = singles
        if plan.offers_vary and not is_second:
            count_visits_without_pairs(tree, here & ~may_pair)
    grown = expand(tree, here)
    if is_scheduled:
        select_only_offer(tree, here & ~grown)
    elif any_of(here & ~grown):
        select(tree, player, search.rave, search.rewards, here & ~grown)
    _overrule_drafts(playout, tree, plan.by_kind, singles, is_second, here)
    playout.leaf = where(grown, playout.mover * 2 + is_second, playout.leaf)
    playout.tree_picks += here
    return grown
