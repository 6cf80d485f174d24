"""The final choice: which of the root's children is played."""

import numpy as np

from sushisweep.cards import CARDS
from sushisweep.engine.game.occasions import TIE, occasion
from sushisweep.engine.game.state import hand_size
from sushisweep.engine.plan import Choices, FinalChoice, Trees
from sushisweep.engine.scene import TIES, lane_of
from sushisweep.engine.search.nodes import ask_about_nodes
from sushisweep.engine.search.options.halving import last_survivor
from sushisweep.engine.search.options.tag_rollouts import take_tree
from sushisweep.engine.search.progress import start_playout
from sushisweep.engine.search.tree import LINK_RANGE, Tree, edge_to, random_member
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES
from sushisweep.engine.simd.random_stream import random_bits, set_key
from sushisweep.engine.simd.vectors import each
from sushisweep.heuristics.purposes import QUAD, UNRANKED, Purpose


@kernel
def final_choice(search: Search) -> None:
    """Set `tree.choice`. Ties fall at random."""
    tree, decision = search.tree, search.decision
    plan, stream = search.player.plan, search.playout.stream
    if plan.trees == Trees.ONE_EACH:
        for seat in each(decision.seats):
            take_tree(search.tag_count, search.playout, tree, seat, decision.seat == seat)
    set_key(stream, decision.seeds, search.answer.effort.iterations - 1)
    tree.bits = random_bits(stream, occasion(TIE, 0, 0, 0, 0))
    if plan.final_choice == FinalChoice.FROM_FILE:
        _choose_by_file(search)
        return
    for lane in each(decision.asked != 0):
        leaders, offered = _most_visited(tree, lane), tree.pages[tree.root[lane]].offered
        if plan.final_choice == FinalChoice.HALVING:
            leaders = last_survivor(search.schedule, lane)
        elif plan.final_choice == FinalChoice.BEST_MEAN or (
            plan.final_choice == FinalChoice.ROBUST and leaders == offered
        ):
            leaders = _best_means(tree, lane, offered)
        tree.choice[lane] = random_member(leaders, tree.bits[lane])


@kernel
def _choose_by_file(search: Search) -> None:
    """The highest score, summed over the voters that tried a choice. All of them play it."""
    tree, playout, decision, scene = (
        search.tree,
        search.playout,
        search.decision,
        search.evaluator.scene,
    )
    voters, searched = search.player.plan.budget.voters, (decision.asked != 0) & (tree.root != 0)
    start_playout(
        playout, search.determinisation.game, decision, search.player, search.rules, searched
    )
    tree.node, tree.edge = tree.root, 0
    tree.singles = (
        CARDS
        if search.player.plan.choices == Choices.KINDS
        else hand_size(playout.game, search.rules) - decision.is_second_pick
    )
    for lane in each(searched):
        tree.offered[lane] = tree.pages[tree.root[lane]].offered | tree.pages[tree.root[lane]].tried
    ask_about_nodes(search, Purpose.FINAL.value, decision.is_second_pick, searched)
    quad = 0
    for first in range(0, LANES - voters + 1, voters):
        tree.sums, tried = 0.0, 0
        while quad < scene.quad_count and lane_of(scene.quads[quad]) < first + voters:
            for place in range(QUAD):
                if scene.scores[0][quad][place] != UNRANKED:
                    choice = tree.links[scene.quads[quad] % TIES + place] % LINK_RANGE
                    tree.sums[choice], tried = (
                        tree.sums[choice] + scene.scores[0][quad][place],
                        tried | 1 << choice,
                    )
            quad += 1
        leaders, top = 0, -np.inf
        for choice in each(tried):
            leaders = (leaders if tree.sums[choice] <= top else 0) | (
                tree.sums[choice] >= top
            ) << choice
            top = max(top, tree.sums[choice])
        for lane in range(first, first + voters):
            tree.choice[lane] = random_member(leaders or 1, tree.bits[first])


@inline
def _most_visited(tree: Tree, lane: int) -> int:
    """The set of the root's choices that share the most visits."""
    root, most, leaders = tree.root[lane], np.float32(0), 0
    for child in range(tree.pages[root].children):
        edge = edge_to(root, child)
        visits = tree.visits[edge]
        if visits > most:
            most, leaders = visits, 0
        leaders |= (visits == most) << tree.links[edge] % LINK_RANGE
    return leaders


@inline
def _best_means(tree: Tree, lane: int, offered: int) -> int:
    """As in TAG, a choice that was never tried counts as 0."""
    root = tree.root[lane]
    leaders = offered & ~tree.pages[root].tried
    best = np.float32(0) if leaders else np.float32(-np.inf)
    for child in range(tree.pages[root].children):
        edge = edge_to(root, child)
        mean = tree.totals[edge] / max(tree.visits[edge], np.float32(1))
        if mean > best:
            best, leaders = mean, 0
        leaders |= (mean == best) << tree.links[edge] % LINK_RANGE
    return leaders or offered
