"""Monte Carlo tree search (Coulom 2006; Kocsis and Szepesvari 2006), as one loop for all variants.

Each iteration is a playout:

1. determinisation guesses the unseen cards,
2. selection goes down the tree, and expansion adds one node,
3. a rollout plays on from there by a simple policy,
4. evaluation values the last state, and
5. backup adds that value to every node on the path.

When the budget is spent, the final choice plays one of the root's children. The tree is open loop:
it stores no states, so each playout replays its path from the root.
"""

from sushisweep.agents.variants import Choices, Determinise, RolloutPolicy, RootPolicy
from sushisweep.cards import CARDS, ROUNDS
from sushisweep.engine.game.state import hand_size, turns_per_round
from sushisweep.engine.search.backup import back_up, learn_from_rollout, reset_statistics
from sushisweep.engine.search.decision import spend, spend_on_rollout
from sushisweep.engine.search.descent import split_choice
from sushisweep.engine.search.determinisation import determinise
from sushisweep.engine.search.evaluation import evaluate_playout
from sushisweep.engine.search.expansion import offer_choices
from sushisweep.engine.search.final_choice import final_choice
from sushisweep.engine.search.options.halving import schedule_playout, start_halving
from sushisweep.engine.search.options.leaf_rollouts import (
    add_to_totals,
    clear_totals,
    set_mean_rewards,
)
from sushisweep.engine.search.options.voting import due_voters
from sushisweep.engine.search.playout import play_out
from sushisweep.engine.search.policies.learned import add_root_priors, sample_policies
from sushisweep.engine.search.policies.mast import keep_mast
from sushisweep.engine.search.rollout import propose_at_root
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.random_stream import key_of, set_key
from sushisweep.engine.simd.vectors import Lanes, Mask, any_of, int8s, int32s


@kernel
def search_tree(search: Search) -> tuple[Lanes, Mask]:
    """The chosen position or card, and whether a second card will follow."""
    budget, answer, playout = search.player.plan.budget, search.answer, search.playout
    running = search.decision.asked != 0
    _prepare(search)
    for iteration in range(budget.most_iterations):
        if budget.voters > 1:
            running = due_voters(answer, search.decision, budget)
        elif budget.allowance:
            running &= answer.spent <= budget.allowance
        if search.caller.fault.has_happened or not any_of(running):
            break
        _determinise(search, iteration, running)
        playout.rollout_number = 0
        play_out(search, running)  # selection, expansion and rollout
        evaluate_playout(search, running)
        learn_from_rollout(search)
        spend(answer, budget, playout.picks, playout.tree_picks, running)
        if search.player.rollout.per_leaf > 1:
            _roll_out_again(search, running)
        back_up(search, running)
    if search.player.mast.decay > 0:
        keep_mast(search.mast, search.decision, budget.voters, search.rules.players)
    final_choice(search)
    size = hand_size(search.determinisation.game, search.rules) - search.decision.is_second_pick
    return split_choice(
        search.tree, CARDS if search.player.expansion.choices == Choices.KINDS else size
    )


@kernel
def _roll_out_again(search: Search, running: Mask) -> None:
    """The leaf's further rollouts. The rewards become the means over all of them."""
    playout, tree, rollouts = search.playout, search.tree, search.leaf_rollouts
    count, players = search.player.rollout.per_leaf, search.rules.players
    first_key = key_of(playout.stream)
    tree_picks = int8s(playout.tree_picks)
    clear_totals(rollouts, players)
    add_to_totals(rollouts, tree, players)
    for number in range(1, count):
        playout.rollout_number = number
        set_key(playout.stream, first_key, number)
        search.caller.called_for = 0
        play_out(search, running)
        playout.tree_picks = tree_picks
        evaluate_playout(search, running)
        learn_from_rollout(search)
        new_picks = playout.picks - playout.picks_to_leaf
        spend_on_rollout(search.answer, search.player.plan.budget, new_picks, running)
        add_to_totals(rollouts, tree, players)
    set_mean_rewards(rollouts, tree, count, players)


@inline
def _prepare(search: Search) -> None:
    game, player = search.determinisation.game, search.player
    tree = search.tree
    decision = search.decision
    turns = turns_per_round(search.rules)
    progress = (game.round * turns + game.turn) / (ROUNDS * turns - 1)
    tree.k = player.selection.k * (1 + (player.selection.k_end_factor - 1) * progress)
    reset_statistics(search)
    if player.selection.root_policy == RootPolicy.HALVING:
        propose_at_root(search)
        tree.node = 0
        tree.edge = 0
        offer_choices(search, decision.is_second_pick, decision.asked != 0)
        start_halving(search.schedule, tree, player.plan.budget, search.answer, decision.asked != 0)
        if player.rollout.policy == RolloutPolicy.LEARNED:
            add_root_priors(search.learned, search.schedule, decision, player.selection.root_prior)


@inline
def _determinise(search: Search, iteration: int, running: Mask) -> None:
    """Playouts with one number share their hidden cards, opponents' policies and draws."""
    numbers = int32s(iteration)
    player = search.player
    stream = search.playout.stream
    if player.selection.root_policy == RootPolicy.HALVING:
        schedule_playout(search.schedule, running)
        numbers = int32s(search.schedule.determinisation)
    set_key(stream, search.decision.seeds, numbers)
    search.caller.called_for = 0
    if player.rollout.policy == RolloutPolicy.LEARNED:
        sample_policies(search.learned, search.decision, stream, search.rules.players)
    if player.determinise == Determinise.EACH_PLAYOUT:
        determinise(search.determinisation, search.decision, search.rules, stream)
