"""Evaluation: what the playout's last state is worth to each seat.

A paranoid search (Sturtevant and Korf 2000) gives every opponent minus the searcher's value. A
max^n search (Luckhardt and Irani 1986) gives each seat its own.
"""

from sushisweep.agents.variants import Rewards, RolloutPolicy
from sushisweep.engine.calls import evaluate
from sushisweep.engine.plan import REWARD_RANGE
from sushisweep.engine.search.policies.mast import back_up_mast
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.vectors import Lanes, Mask, each, floats, int8s, maximum, minimum, where


@inline
def _value_to(search: Search, seats: Lanes, running: Mask) -> Lanes:
    playout = search.playout
    return evaluate(
        search.caller, search.player, playout.game, search.rules, playout.stream, seats, running
    )


@inline
def _widen_range(search: Search, running: Mask) -> None:
    """Keep the lowest and highest reward of the search so far."""
    tree, seen = search.tree, search.tree.reward_range
    is_first = (search.answer.effort.iterations == 0) & (search.playout.rollout_number == 0)
    low = floats(tree.own_reward)
    high = floats(tree.own_reward)
    if search.player.backup.rewards != Rewards.PARANOID:
        for seat in range(search.rules.players):
            low = minimum(low, tree.reward[seat])
            high = maximum(high, tree.reward[seat])
    seen.lowest = where(running, where(is_first, low, minimum(low, seen.lowest)), seen.lowest)
    seen.highest = where(running, where(is_first, high, maximum(high, seen.highest)), seen.highest)


@inline
def evaluate_playout(search: Search, running: Mask) -> None:
    """Set `tree.reward`."""
    player, tree, decision = search.player, search.tree, search.decision
    if player.backup.rewards == Rewards.PARANOID:
        tree.own_reward = _value_to(search, int8s(decision.seat), running)
    else:
        for seat in range(search.rules.players):
            tree.reward[seat] = _value_to(search, int8s(seat), running)
        for seat in each(decision.seats):
            tree.own_reward = where(decision.seat == seat, tree.reward[seat], tree.own_reward)
    if player.plan.statistics & REWARD_RANGE:
        _widen_range(search, running)
    if player.rollout.policy == RolloutPolicy.MAST:  # it needs the values before they are negated
        back_up_mast(search.mast, player.mast, tree.reward, search.rules.players)
    if player.backup.rewards != Rewards.THEIR_OWN:
        own = floats(tree.own_reward)
        for seat in range(search.rules.players):
            tree.reward[seat] = -own
        for seat in each(decision.seats):
            is_alone = decision.seats == 1 << seat
            tree.reward[seat] = own if is_alone else where(decision.seat == seat, own, -own)
