"""Monte Carlo tree search: the loop of all its variants, and the choice at its end."""

from sushisweep.cards import CARDS, NO_CARD, ROUNDS
from sushisweep.engine.dice import roll, set_key
from sushisweep.engine.game.state import hand_size, turns_per_round
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.occasions import TIE, occasion
from sushisweep.engine.search.descent import offer_choices, split_choice
from sushisweep.engine.search.options.bias import store_bias
from sushisweep.engine.search.options.halving import (
    last_survivor,
    record_playout,
    schedule_playout,
    start_halving,
)
from sushisweep.engine.search.options.rave import credit_picks, reset_rave
from sushisweep.engine.search.options.reading import draw_tastes, favour_at_root
from sushisweep.engine.search.options.tag_counting import clear_trees, take_tree
from sushisweep.engine.search.options.tag_policy import final_choices, reset_rewards, widen_rewards
from sushisweep.engine.search.options.voting import due_voters
from sushisweep.engine.search.options.world import guess_world
from sushisweep.engine.search.playout import draft_picks, play_out
from sushisweep.engine.search.progress import start_playout
from sushisweep.engine.search.question import spend
from sushisweep.engine.search.tree import back_up, clear, most_visited, random_member
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.settings import MULTI_TREE
from sushisweep.engine.values.worth import evaluate
from sushisweep.engine.vectors import Lanes, Mask, any_of, each, floats, int8s, int32s, where


@kernel
def search_tree(search: Search) -> tuple[Lanes, Mask]:
    """The chosen position or card, and whether a second card will follow."""
    plan, answer = search.player.plan, search.answer
    running = search.question.asked != 0
    _prepare(search)
    for iteration in range(plan.most_iterations):
        if plan.voters > 1:
            running = due_voters(answer, search.question, plan)
        elif plan.allowance:
            running &= answer.spent <= plan.allowance
        if search.evaluator.fault.number or not any_of(running):
            break
        _choose_world(search, iteration, running)
        play_out(search, running)  # selection, expansion and rollout
        _evaluate(search, running)
        spend(answer, plan, search.playout.picks, search.playout.tree_picks, running)
        _learn(search, running)
    size = hand_size(search.world.game, search.rules) - search.question.is_second_pick
    return split_choice(_best_choices(search), CARDS if plan.by_kind else size)


@kernel
def _offer_at_root(search: Search) -> None:
    question, asked = search.question, search.question.asked != 0
    start_playout(search.playout, search.world.game, question, search.player, search.rules, asked)
    draft_picks(search, question.seats, asked)
    search.tree.node, search.tree.edge = search.tree.root, 0
    offer_choices(search, question.is_second_pick, asked)


@inline
def _prepare(search: Search) -> None:
    game, settings, plan = search.world.game, search.player.settings, search.player.plan
    turns = turns_per_round(search.rules)
    progress = (game.round * turns + game.turn) / (ROUNDS * turns - 1)
    search.tree.k = settings.k * (1 + (settings.k_end_factor - 1) * progress)
    clear(search.tree)
    if plan.uses_rave:
        reset_rave(search.rave, search.player, search.rules.players)
    if plan.uses_bias:
        search.bias.card = NO_CARD
    if plan.is_tag:
        reset_rewards(search.rewards)
        clear_trees(search.tag_count)
    if plan.halves:
        _offer_at_root(search)
        start_halving(search.schedule, search.tree, plan, search.answer, search.question.asked != 0)
        if plan.uses_tastes:
            favour_at_root(search.reading, search.schedule, search.question, settings.root_prior)


@inline
def _choose_world(search: Search, iteration: int, running: Mask) -> None:
    """A playout's dice are keyed by its world's number, so playouts on one world share luck."""
    worlds, plan = int32s(iteration), search.player.plan
    if plan.halves:
        schedule_playout(search.schedule, running)
        worlds = int32s(search.schedule.world)
    set_key(search.playout.dice, search.question.seeds, worlds)
    if plan.uses_tastes:
        draw_tastes(search.reading, search.question, search.playout.dice, search.rules.players)
    if plan.guesses_anew:
        guess_world(search.world, search.question, search.rules, search.playout.dice)


@inline
def _evaluate(search: Search, running: Mask) -> None:
    """Set the playout's value to each seat."""
    player, rules, tree, question = search.player, search.rules, search.tree, search.question
    own, evaluator = floats(0.0), search.evaluator
    for seat in each((1 << rules.players) - 1 if player.plan.values_each_seat else question.seats):
        is_own = question.seat == seat
        evaluator.watched = running if player.plan.values_each_seat else running & is_own
        tree.payout[seat] = value = evaluate(evaluator, player, search.playout.game, rules, seat)
        own = value if question.seats == 1 << seat else where(is_own, value, own)
    if player.plan.is_tag:
        widen_rewards(search.rewards, tree, rules.players, running)
    if player.plan.is_paranoid:
        for seat in range(rules.players):
            tree.payout[seat] = -own
        for seat in each(question.seats):
            tree.payout[seat] = (
                own if question.seats == 1 << seat else where(question.seat == seat, own, -own)
            )


@inline
def _learn(search: Search, running: Mask) -> None:
    player, tree, answer = search.player, search.tree, search.answer
    back_up(tree, player.plan)
    answer.effort.iterations += running
    answer.effort.depth += int32s(search.playout.tree_picks)
    if player.plan.halves:
        record_playout(search.schedule, tree, player.plan, answer, search.question.seat, running)
    if player.plan.uses_rave:
        credit_picks(search.rave, tree, search.rules.players)
    if player.plan.uses_bias:
        store_bias(search.bias, tree, search.evaluator, player, search.rules)


@kernel
def _best_choices(search: Search) -> Lanes:
    tree, question, player = search.tree, search.question, search.player
    if player.plan.is_tag:
        if player.settings.opponent_tree == MULTI_TREE:
            for seat in each(question.seats):
                take_tree(search.tag_count, search.playout, tree, seat, question.seat == seat)
        _offer_at_root(search)
    set_key(search.playout.dice, question.seeds, search.answer.effort.iterations - 1)
    tree.rolled = roll(search.playout.dice, occasion(TIE, 0, 0, 0, 0))
    for lane in each(question.asked != 0):
        if player.plan.halves:
            leaders = last_survivor(search.schedule, lane)
        elif player.plan.is_tag:
            leaders = final_choices(tree, player.settings, lane, tree.offered[lane])
        else:
            leaders = most_visited(tree, lane)
        tree.choice[lane] = random_member(leaders, tree.rolled[lane])
    return int8s(tree.choice)
