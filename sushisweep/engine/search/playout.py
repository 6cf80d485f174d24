"""One playout in every lane, a turn at a time: draft the picks, walk the tree, reveal."""

from sushisweep.cards import NO_CARD, ROUNDS
from sushisweep.engine.game.rules import end_round, reveal
from sushisweep.engine.game.state import hand_size
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.search.descent import descend
from sushisweep.engine.search.options.bias import note_leaves
from sushisweep.engine.search.options.policy import draft_first, draft_second, start_turn
from sushisweep.engine.search.options.rave import label_leaves, note_picks
from sushisweep.engine.search.options.reading import draft_by_taste, draft_second_by_taste
from sushisweep.engine.search.options.tag_counting import (
    begin_pick,
    count_round,
    end_pick,
    start_counting,
)
from sushisweep.engine.search.options.world import deal_next_round
from sushisweep.engine.search.picks import draft_at_random, put_first_down, put_second_down
from sushisweep.engine.search.progress import (
    Playout,
    count_pick,
    has_picks_left,
    pass_on,
    start_playout,
)
from sushisweep.engine.search.tree import LONGEST_GAME
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.values.traits import survey_table
from sushisweep.engine.vectors import Mask, any_of, each, int8s, where


@kernel
def draft_picks(search: Search, seats: int, playing: Mask) -> None:
    """What a set of seats would pick if there were no tree."""
    playout, player, rules, question = search.playout, search.player, search.rules, search.question
    game, dice = playout.game, playout.dice
    uses_policy = player.plan.uses_policy and hand_size(game, rules) > 1
    uses_tastes = player.plan.uses_tastes and hand_size(game, rules) > 1
    if uses_tastes:
        survey_table(search.reading.traits, game, rules)
    if uses_policy:
        search.evaluator.watched = playing
        start_turn(search.policy, player, game, rules)
    for seat in each(seats):
        draft = playout.drafts[seat]
        draft_at_random(draft, dice, game, rules, seat)
        if uses_policy:
            draft_first(draft, search.policy, search.evaluator, player, dice, game, rules, seat)
        is_own = question.seat == seat
        if uses_tastes:
            draft_by_taste(draft, search.reading, player, dice, game, rules, seat, is_own)
        if playout.is_at_root and question.is_second_pick:
            draft.picks[0].card = where(is_own, game.seats[seat].first, draft.picks[0].card)
            draft.wants_second |= is_own


@kernel
def put_picks_down(search: Search, seats: int) -> None:
    playout, rules, game = search.playout, search.rules, search.playout.game
    for seat in each(seats):
        draft = playout.drafts[seat]
        put_first_down(draft, game, rules, seat)
        if any_of(draft.wants_second != 0):
            if search.player.plan.uses_policy:
                draft_second(draft, search.policy, playout.dice, game, seat)
            if search.player.plan.uses_tastes:
                draft_second_by_taste(draft, search.reading, game, rules, seat)
            put_second_down(draft, game, rules, seat)


@kernel
def _pick(search: Search, is_second: int, due: Mask) -> Mask:
    """The movers' pick in the lanes that are due. Returns those whose playout had it left."""
    playout, plan, settings = search.playout, search.player.plan, search.player.settings
    count, tree, question = search.tag_count, search.tree, search.question
    if plan.counts_as_tag:
        picking = due & begin_pick(count, playout, tree, question, settings, is_second)
    else:
        picking = due & has_picks_left(playout, 1)
    here = picking & (playout.depth_left > 0)
    if plan.own_picks_only:
        here &= playout.mover == question.seat
    grown = descend(search, is_second, here) if any_of(here) else here
    if plan.counts_as_tag:
        end_pick(count, playout, tree, question, settings, picking, here, grown, is_second)
    else:
        count_pick(playout, picking, grown)
    playout.picks += picking
    playout.is_at_root = False
    return picking


@inline
def _walk_turn(search: Search, playing: Mask) -> Mask:
    """Seats pick one by one, as in TAG: the last of a turn is the first of the next."""
    playout, players = search.playout, search.rules.players
    for place in range(players):
        if place:
            pass_on(playout, players)
        if not (playout.is_at_root and search.question.is_second_pick):
            playing = _pick(search, 0, playing)
        pairing = int8s(0)
        for seat in each(playout.movers):
            pairing = where(playout.mover == seat, playout.drafts[seat].wants_second, pairing)
        due = playing & (pairing != 0)
        if any_of(due):
            playing &= ~due | _pick(search, 1, due)
    return playing


@inline
def _count_turn(playout: Playout, players: int, playing: Mask) -> Mask:
    """`_walk_turn` where every lane has left the tree for good, and order no longer matters."""
    picks = int8s(players)
    for seat in range(players):
        picks += playout.drafts[seat].wants_second
    playing &= playout.rollout_left >= picks
    playout.rollout_left -= where(playing, picks, 0)
    playout.picks += where(playing, picks, 0)
    return playing


@kernel
def _name_leaves(search: Search) -> None:
    """RAVE and the bias need the cards of this turn's new leaves, which are only now known."""
    playout, player, game = search.playout, search.player, search.playout.game
    for seat in range(search.rules.players):
        card = where(playout.leaf == 2 * seat + 1, game.seats[seat].second, NO_CARD)
        playout.leaf_card = card = where(playout.leaf == 2 * seat, game.seats[seat].first, card)
        if any_of(card != NO_CARD):
            if player.plan.uses_rave:
                label_leaves(search.tree, card != NO_CARD, playout.leaf_card)
            if player.plan.uses_bias:
                note_leaves(search.bias, search.evaluator, player, game, search.rules, seat, card)
    playout.leaf = NO_CARD


@inline
def _next_round(search: Search, playing: Mask) -> bool:
    """End the round. Returns whether the playout goes on."""
    playout, plan, game = search.playout, search.player.plan, search.playout.game
    end_round(game, search.rules, playing)
    if game.round < ROUNDS and (plan.reads_hands or not plan.ends_with_round):
        deal_next_round(search.world, game, search.rules, playing)
    if plan.counts_as_tag:
        count_round(search.tag_count, playout, search.player.settings, search.rules)
    playout.mover, playout.movers = 0, 1
    return game.round < ROUNDS and not plan.ends_with_round


@kernel
def play_out(search: Search, running: Mask) -> None:
    playout, player, rules, tree = search.playout, search.player, search.rules, search.tree
    game, plan, everyone = playout.game, player.plan, (1 << rules.players) - 1
    start_playout(playout, search.world.game, search.question, player, rules, running)
    tree.node, tree.edge, tree.steps = tree.root, 0, 0
    if plan.counts_as_tag:
        start_counting(search.tag_count, playout, rules.players)
    playing = running
    # Picks that can never be revealed change no evaluation, so a hopeless turn is not begun.
    while any_of(
        playing if plan.counts_as_tag else playing & has_picks_left(playout, rules.players)
    ):
        draft_picks(search, everyone, playing)
        is_walked = plan.counts_as_tag or any_of(playing & (playout.depth_left > 0))
        playing = (
            _walk_turn(search, playing)
            if is_walked
            else _count_turn(playout, rules.players, playing)
        )
        put_picks_down(search, everyone)
        if is_walked and (plan.uses_rave or plan.uses_bias):
            _name_leaves(search)
        if plan.uses_rave:
            note_picks(search.rave, game, rules.players, playing)
        reveal(game, rules, playing)
        if hand_size(game, rules) == 0 and not _next_round(search, playing):
            break
    if plan.allowance and not plan.counts_as_tag and plan.rollout_picks < LONGEST_GAME:
        # TAG would have made the picks of the hopeless turn, and paid for them.
        playout.picks += where(game.lane_round < ROUNDS, playout.rollout_left, 0)
