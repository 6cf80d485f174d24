"""One playout in every lane, a turn at a time.

All lanes must reveal their picks together, though some are still in the tree and others have left
it. So in each turn the rollout policy proposes every seat's pick, and the tree overrules the picks
that fall inside it.
"""

from sushisweep.agents.variants import RolloutPolicy, RolloutUntil, Trees
from sushisweep.cards import NO_CARD, ROUNDS
from sushisweep.engine.calls import call_routine
from sushisweep.engine.game.rules import end_round, reveal
from sushisweep.engine.game.state import hand_size
from sushisweep.engine.plan import ANY_AMAF, LAID_CARDS, LONGEST_GAME, PLAYOUT_COUNTS, PRIORS
from sushisweep.engine.player import Player
from sushisweep.engine.search.backup import leaves_need
from sushisweep.engine.search.decoupled import descend_together
from sushisweep.engine.search.descent import descend
from sushisweep.engine.search.determinisation import deal_next_round
from sushisweep.engine.search.options.bias import save_states
from sushisweep.engine.search.options.joint_nodes import go_to_roots
from sushisweep.engine.search.options.leaf_rollouts import record_turn, retrace_pick
from sushisweep.engine.search.options.rave import mark_laid_cards
from sushisweep.engine.search.options.tag_rollouts import (
    begin_pick,
    count_round,
    end_pick,
    start_counting,
)
from sushisweep.engine.search.options.tree_picks import clear_laid_cards, count_laid_cards
from sushisweep.engine.search.policies.mast import note_actions
from sushisweep.engine.search.progress import (
    Playout,
    count_pick,
    has_picks_left,
    note_leaf_cards,
    pass_on,
    show_pick_counts,
    start_playout,
    wants_second,
)
from sushisweep.engine.search.rollout import (
    are_all_positions,
    propose_cards,
    propose_positions,
    put_picks_down,
    reveal_positions,
)
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.vectors import Mask, any_of, each, int8s, where
from sushisweep.heuristics.purposes import Purpose


@kernel
def _pick(search: Search, is_second: int, due: Mask) -> Mask:
    """The movers' pick in the lanes that are due. Returns those whose playout had it left."""
    playout, player = search.playout, search.player
    count, tree, decision = search.tag_rollout, search.tree, search.decision
    if player.rollout.counts_as_tag:
        picking = due & begin_pick(count, playout, tree, decision, search.player, is_second)
    else:
        picking = due & has_picks_left(playout, 1)
    above_leaf = picking & (playout.depth_left > 0)
    here = above_leaf
    if player.selection.trees == Trees.SELF_ONLY:
        here &= playout.mover == decision.seat
    if playout.rollout_number:
        grown = retrace_pick(search.leaf_rollouts, playout, is_second, above_leaf)
    else:
        if player.rollout.per_leaf > 1:
            playout.picks_to_leaf = where(above_leaf, playout.picks + 1, playout.picks_to_leaf)
        grown = descend(search, is_second, here) if any_of(here) else here
    if playout.unproposed and not is_second:  # the policy decides on chopsticks too
        for seat in each(playout.movers):
            by_policy = picking & (playout.proposals[seat].first_from_tree == 0)
            if any_of(by_policy & (playout.mover == seat)):
                propose_cards(search, 1 << seat)
    if player.rollout.counts_as_tag:
        counted = end_pick(count, playout, tree, decision, player, picking, here, grown, is_second)
        if player.rollout.policy == RolloutPolicy.MAST:
            note_actions(search.mast, player.mast, playout, search.rules, is_second, here, counted)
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
        if not (playout.is_at_root and search.decision.is_second_pick):
            playing = _pick(search, 0, playing)
        due = playing & wants_second(playout)
        if any_of(due):
            playing &= ~due | _pick(search, 1, due)
    return playing


@inline
def _count_turn(search: Search, playing: Mask) -> Mask:
    """`_walk_turn` where every lane has left the tree for good, and order no longer matters."""
    playout, players = search.playout, search.rules.players
    propose_cards(search, (1 << players) - 1)
    picks = int8s(players)
    for seat in range(players):
        picks += playout.proposals[seat].wants_second
    playing &= playout.rollout_left >= picks
    made = where(playing, picks, 0)
    playout.rollout_left -= made
    playout.rollout_picks += made
    playout.picks += made
    return playing


@inline
def _decoupled_turn(search: Search, playing: Mask) -> Mask:
    """A turn lies wholly inside a decoupled tree, or wholly outside."""
    here = playing & (search.playout.depth_left > 0)
    descend_together(search, here)
    return here | _count_turn(search, playing & ~here)


@inline
def _begin(search: Search, running: Mask) -> None:
    playout, player, tree = search.playout, search.player, search.tree
    start = search.determinisation.game
    start_playout(playout, start, search.decision, player, search.rules, running)
    if playout.rollout_number:  # it retraces the path, however deep, and leaves the tree alone
        playout.depth_left = where(running, LONGEST_GAME, 0)
    else:
        tree.node = tree.root
        tree.edge = 0
        tree.steps = 0
        search.tree_picks.count = 0
        if player.selection.trees == Trees.DECOUPLED:
            go_to_roots(search.joint)
    if player.rollout.counts_as_tag:
        start_counting(search.tag_rollout, playout, search.rules.players)
    if player.plan.statistics & PLAYOUT_COUNTS:
        playout.game.playout.iteration = search.answer.effort.iterations
    if player.plan.statistics & LAID_CARDS:
        clear_laid_cards(search.tree_picks, search.rules.players)


@inline
def _next_round(search: Search, playing: Mask) -> bool:
    """End the round. Returns whether the playout goes on."""
    playout, player, game = search.playout, search.player, search.playout.game
    end_round(game, search.rules, playing)
    goes_on = player.rollout.until != RolloutUntil.ROUND
    if game.round < ROUNDS and (player.plan.reads_hands or goes_on):
        deal_next_round(search.determinisation, game, search.rules, playing)
    if player.rollout.counts_as_tag:
        count_round(search.tag_rollout, playout, player.rollout, search.rules)
    playout.mover = 0
    playout.movers = 1
    return game.round < ROUNDS and goes_on


@kernel
def _stop_early(search: Search, asked: Mask) -> Mask:
    """Returns the lanes whose rollouts the file's `stop_rollout` ends here."""
    playout, caller = search.playout, search.caller
    caller.frame.me = search.decision.seat
    call_routine(caller, search.player, Purpose.STOP.value, playout.game, playout.stream, asked)
    stopped = asked & (caller.frame.best != 0)
    playout.rollout_left = where(stopped, 0, playout.rollout_left)
    return stopped


@inline
def _count_unfinished_turn(playout: Playout, player: Player) -> None:
    """TAG would have made the picks of a last turn that cannot end, and paid for them."""
    if not player.rollout.counts_as_tag and player.plan.rollout_picks < LONGEST_GAME:
        left = where(playout.game.lane_round < ROUNDS, playout.rollout_left, 0)
        playout.picks += left
        playout.rollout_picks += left


@kernel
def play_out(search: Search, running: Mask) -> None:
    playout = search.playout
    player = search.player
    rules = search.rules
    game = playout.game
    plan = player.plan
    everyone = (1 << rules.players) - 1
    finds_leaf = playout.rollout_number == 0
    _begin(search, running)
    playing = running
    # Picks that stay face down change no evaluation, so a turn that cannot end is not begun.
    while any_of(
        playing
        if player.rollout.counts_as_tag
        else playing & has_picks_left(playout, rules.players)
    ):
        propose_positions(search, everyone, playing)
        by_position = are_all_positions(search)
        is_walked = player.rollout.counts_as_tag != 0 or any_of(playing & (playout.depth_left > 0))
        began = playing
        earlier_picks = int8s(playout.rollout_picks)
        if not is_walked:
            playing = _count_turn(search, playing)
        elif player.selection.trees == Trees.DECOUPLED and finds_leaf:
            playing = _decoupled_turn(search, playing)
        else:
            playing = _walk_turn(search, playing)
        records = player.rollout.per_leaf > 1 and finds_leaf and is_walked
        has_leaves = leaves_need(plan) != 0 and any_of(playout.leaf != NO_CARD)
        if has_leaves and leaves_need(plan) & PRIORS:
            save_states(search.bias, game, rules, playout.leaf != NO_CARD)
        # A new leaf needs its card even if its turn cannot end, and only `put_picks_down` names it.
        if by_position and not (has_leaves and any_of((playout.leaf != NO_CARD) & ~playing)):
            reveal_positions(search, playing)
        else:
            propose_cards(search, everyone)
            # A later rollout may finish a turn that this one cannot.
            put_picks_down(search, everyone, began if records else playing)
            reveal(game, rules, playing)
        if has_leaves:
            note_leaf_cards(playout, rules.players)
        if records:
            record_turn(search.leaf_rollouts, playout, game.turn - 1, rules.players)
        if plan.statistics & ANY_AMAF:
            mark_laid_cards(search.rave, game, rules.players, playing)
        if plan.statistics & LAID_CARDS:
            count_laid_cards(search.tree_picks, game, rules.players, playing)
        if plan.statistics & PLAYOUT_COUNTS:
            show_pick_counts(playout)
        if hand_size(game, rules) == 0 and not _next_round(search, playing):
            break
        if player.rollout.early_stop:
            in_rollout = playing & (playout.rollout_picks > earlier_picks)
            if any_of(in_rollout):
                playing &= ~_stop_early(search, in_rollout)
    if plan.budget.allowance or plan.statistics & PLAYOUT_COUNTS:
        _count_unfinished_turn(playout, player)
        show_pick_counts(playout)
