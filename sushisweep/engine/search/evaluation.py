"""Evaluation: what the playout's last state is worth to each seat."""

from sushisweep.engine.evaluators.evaluate import evaluate
from sushisweep.engine.plan import REWARD_RANGE, Rewards
from sushisweep.engine.search.tree import LEAST_RANGE, Tree
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.vectors import Mask, each, floats, maximum, minimum, where


@inline
def evaluate_playout(search: Search, running: Mask) -> None:
    """Set `tree.reward`."""
    player, rules, tree, decision = search.player, search.rules, search.tree, search.decision
    own, evaluator, plan = floats(0.0), search.evaluator, player.plan
    values_all = plan.rewards == Rewards.THEIR_OWN or plan.statistics & REWARD_RANGE != 0
    for seat in each((1 << rules.players) - 1 if values_all else decision.seats):
        is_own = decision.seat == seat
        evaluator.watched = running if values_all else running & is_own
        tree.reward[seat] = value = evaluate(evaluator, player, search.playout.game, rules, seat)
        own = value if decision.seats == 1 << seat else where(is_own, value, own)
    if plan.statistics & REWARD_RANGE:  # of the seats' own values, as in TAG
        _widen_range(tree, rules.players, running)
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
