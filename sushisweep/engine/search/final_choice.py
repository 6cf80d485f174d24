"""The final choice: which of the root's children is played.

Every rule gives each choice a score in `tree.final_scores`, and the highest is played. The scores
stay there with their `Criterion`, so that an explanation shows the very figure that decided. A
file's `allow` is asked once more, and only the choices that it leaves get a score.
"""

from enum import IntEnum

import numpy as np

from sushisweep.agents.variants import Choices, Determinise, FinalRule, Trees
from sushisweep.cards import CARDS
from sushisweep.engine.call_frame import TIES, lane_of
from sushisweep.engine.game.counters import TIE, counter
from sushisweep.engine.game.state import hand_size
from sushisweep.engine.search.determinisation import determinise
from sushisweep.engine.search.nodes import call_on_nodes, describe_nodes, keep_allowed_choices
from sushisweep.engine.search.options.halving import Halving, last_survivor, margin_when_dropped
from sushisweep.engine.search.options.joint_nodes import go_to_roots, take_seat_nodes
from sushisweep.engine.search.options.tag_rollouts import take_tree
from sushisweep.engine.search.progress import start_playout
from sushisweep.engine.search.tree import CHOICES, LINK_RANGE, Tree, edge_to, random_member
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES
from sushisweep.engine.simd.random_stream import random_bits, set_key
from sushisweep.engine.simd.vectors import Mask, each
from sushisweep.heuristics.purposes import QUAD, UNRANKED, Purpose

NO_SCORE = -np.inf  # of a choice that the rule did not consider
# The relative rounding error of a mean over the voters. Means this close are tied, or else a
# constant added to every score would change which of two equal means is the higher.
_ROUNDING = 1e-14


class Criterion(IntEnum):
    """What the scores in `tree.final_scores` are."""

    VISITS = 0
    MEAN = 1
    HALVING = 2  # see `margin_when_dropped`
    FINAL = 3  # a file's `final`, averaged over the voters that tried the choice


@kernel
def final_choice(search: Search) -> None:
    """Set `tree.choice`. Ties fall at random."""
    tree, decision = search.tree, search.decision
    player, stream = search.player, search.playout.stream
    if player.selection.trees == Trees.MULTI_TREE:
        for seat in each(decision.seats):
            take_tree(search.tag_rollout, search.playout, tree, seat, decision.seat == seat)
    elif player.selection.trees == Trees.DECOUPLED:
        go_to_roots(search.joint)
        take_seat_nodes(search.joint, tree, decision.seat, decision.asked != 0)
    searched = (decision.asked != 0) & (tree.root != 0)
    for lane in each(decision.asked != 0):
        root = tree.pages[tree.root[lane]]
        tree.offered[lane] = root.offered | root.tried
    if player.expansion.pruning or player.final_choice.rule == FinalRule.FROM_FILE:
        _describe_roots(search, searched)
    set_key(stream, decision.seeds, search.answer.effort.iterations - 1)
    tree.bits = random_bits(stream, counter(TIE, 0, 0, 0, 0))
    if player.expansion.pruning:
        keep_allowed_choices(search, searched)
    if player.final_choice.rule == FinalRule.FROM_FILE:
        _choose_by_file(search, searched)
        return
    for lane in each(decision.asked != 0):
        offered = tree.offered[lane]
        if player.final_choice.rule == FinalRule.HALVING:
            leaders = _halving_survivor(tree, lane, search.schedule.roots[lane])
        elif player.final_choice.rule == FinalRule.BEST_MEAN:
            leaders = _best_means(tree, lane, offered)
        else:
            leaders = _most_visited(tree, lane, offered)
            if player.final_choice.rule == FinalRule.ROBUST and leaders == offered:
                leaders = _best_means(tree, lane, offered)
        tree.choice[lane] = random_member(leaders, tree.bits[lane])


@inline
def _clear_scores(tree: Tree, lane: int, criterion: int) -> None:
    tree.criterion[lane] = criterion
    for choice in range(CHOICES):
        tree.final_scores[lane][choice] = NO_SCORE


@inline
def _score_if_offered(tree: Tree, lane: int, edge: int, offered: int, score: float) -> None:
    choice = tree.links[edge] % LINK_RANGE
    if offered >> choice & 1:
        tree.final_scores[lane][choice] = score


@kernel
def _highest(tree: Tree, lane: int, choices: int) -> int:
    """The set of those choices that share the highest score."""
    leaders = 0
    best = NO_SCORE
    for choice in each(choices):
        score = tree.final_scores[lane][choice]
        if score > best:
            best = score
            leaders = 0
        if score == best:
            leaders |= 1 << choice
    return leaders


@kernel
def _most_visited(tree: Tree, lane: int, offered: int) -> int:
    root = tree.root[lane]
    _clear_scores(tree, lane, Criterion.VISITS.value)
    for choice in each(offered):
        tree.final_scores[lane][choice] = 0.0
    for child in range(tree.pages[root].children):
        edge = edge_to(root, child)
        _score_if_offered(tree, lane, edge, offered, tree.visits[edge])
    return _highest(tree, lane, offered)


@kernel
def _best_means(tree: Tree, lane: int, offered: int) -> int:
    """As in TAG, a choice that was never tried counts as 0."""
    root = tree.root[lane]
    _clear_scores(tree, lane, Criterion.MEAN.value)
    for choice in each(offered):
        tree.final_scores[lane][choice] = 0.0
    for child in range(tree.pages[root].children):
        edge = edge_to(root, child)
        mean = tree.totals[edge] / max(tree.visits[edge], np.float32(1))
        _score_if_offered(tree, lane, edge, offered, mean)
    return _highest(tree, lane, offered) or offered


@kernel
def _halving_survivor(tree: Tree, lane: int, halving: Halving) -> int:
    """As a set of one. Halving breaks its own ties."""
    survivor = last_survivor(halving)
    _clear_scores(tree, lane, Criterion.HALVING.value)
    for choice in range(CHOICES):
        if halving.visits[choice] > 0:
            tree.final_scores[lane][choice] = margin_when_dropped(halving, choice, survivor)
    return 1 << survivor


@kernel
def _choose_by_file(search: Search, searched: Mask) -> None:
    """The voters pool their scores in their first lane, and all play the highest."""
    tree, frame = search.tree, search.caller.frame
    voters = search.player.plan.budget.voters
    call_on_nodes(search, Purpose.FINAL.value, search.playout.game, searched)
    quads, quad = frame.quads.entries, 0
    for first in range(0, LANES - voters + 1, voters):
        tree.score_sums = 0.0
        tree.score_counts = 0
        tried = 0
        while quad < frame.quads.count and lane_of(quads[quad]) < first + voters:
            for place in range(QUAD):
                score = frame.scores[0][quad][place]
                if score != UNRANKED:
                    choice = tree.links[quads[quad] % TIES + place] % LINK_RANGE
                    tree.score_sums[choice] += score
                    tree.score_counts[choice] += 1
                    tried |= 1 << choice
            quad += 1
        _average_scores(tree, first, tried)
        # `allow` may have left only choices that no voter has tried.
        leaders = _highest(tree, first, tried) or tree.offered[first] or 1
        choice = random_member(leaders, tree.bits[first])
        for lane in range(first, first + voters):
            tree.choice[lane] = choice


@kernel
def _describe_roots(search: Search, searched: Mask) -> None:
    """Describe the roots to a file, after the last playout."""
    tree, playout, decision = search.tree, search.playout, search.decision
    if search.player.determinise == Determinise.EACH_PLAYOUT:
        # The last guess is that of whichever lane searched longest, so take the first again.
        set_key(playout.stream, decision.seeds, -1)
        determinise(search.determinisation, decision, search.rules, playout.stream)
    start_playout(
        playout, search.determinisation.game, decision, search.player, search.rules, searched
    )
    playout.game.playout.iteration = search.answer.effort.iterations
    search.caller.called_for = 0
    tree.node = tree.root
    tree.edge = 0
    if search.player.expansion.choices == Choices.KINDS:
        tree.singles = CARDS
    else:
        tree.singles = hand_size(playout.game, search.rules) - decision.is_second_pick
    describe_nodes(search, decision.is_second_pick)
    search.caller.frame.visit.is_ongoing = 0


@inline
def _average_scores(tree: Tree, lane: int, tried: int) -> None:
    """A mean, since in a sum the sign of the scores would reward or punish being tried often."""
    _clear_scores(tree, lane, Criterion.FINAL.value)
    best = NO_SCORE
    for choice in each(tried):
        mean = tree.score_sums[choice] / tree.score_counts[choice]
        tree.final_scores[lane][choice] = mean
        best = max(best, mean)
    for choice in each(tried):
        if best - tree.final_scores[lane][choice] < _ROUNDING * abs(best):
            tree.final_scores[lane][choice] = best
