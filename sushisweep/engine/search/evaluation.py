"""Evaluation: what the playout's last state is worth to each seat."""

from sushisweep.engine.plan import REWARD_RANGE, Rewards
from sushisweep.engine.scene import evaluate
from sushisweep.engine.search.tree import LEAST_RANGE, Tree
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.vectors import Mask, each, floats, int8s, maximum, minimum, where


@inline
def evaluate_playout(search: Search, running: Mask) -> None:
    """Set `tree.reward`."""
    player, rules, tree, decision = search.player, search.rules, search.tree, search.decision
    evaluator, plan, game, own = search.evaluator, player.plan, search.playout.game, floats(0.0)
    if plan.rewards == Rewards.THEIR_OWN or plan.statistics & REWARD_RANGE:
        for seat in range(rules.players):
            tree.reward[seat] = evaluate(evaluator, player, game, rules, int8s(seat), running)
    else:
        own = evaluate(evaluator, player, game, rules, int8s(decision.seat), running)
    if plan.statistics & REWARD_RANGE:  # of the seats' own values, as in TAG
        _widen_range(tree, rules.players, running)
        for seat in each(decision.seats):
            own = where(decision.seat == seat, tree.reward[seat], own)
    if plan.rewards == Rewards.PARANOID:
        for seat in range(rules.players):
            tree.reward[seat] = -own
        for seat in each(decision.seats):
            is_alone = decision.seats == 1 << seat
            tree.reward[seat] = own if is_alone else where(decision.seat == seat, own, -own)


@kernel
def _widen_range(tree: Tree, players: int, running: Mask) -> None:
    seen = tree.reward_range
    for seat in range(players):
        seen.lowest = where(running, minimum(seen.lowest, tree.reward[seat]), seen.lowest)
        seen.highest = where(running, maximum(seen.highest, tree.reward[seat]), seen.highest)
    span = seen.highest - seen.lowest
    seen.scale = where(span > 0.0, 1.0 / maximum(span, LEAST_RANGE), 0.0)
