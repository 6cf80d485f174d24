"""Answering a question, by whichever search the player uses."""

from sushisweep.cards import NO_CARD
from sushisweep.engine.dice import set_key
from sushisweep.engine.game.rules import card_after
from sushisweep.engine.game.state import hand_of, hand_size
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.search.mcts import search_tree
from sushisweep.engine.search.options.policy import estimate_randomness
from sushisweep.engine.search.options.reading import draw_tastes
from sushisweep.engine.search.options.voting import vote
from sushisweep.engine.search.options.world import guess_world
from sushisweep.engine.search.playout import draft_picks, put_picks_down
from sushisweep.engine.search.progress import start_playout
from sushisweep.engine.search.rhea import evolve
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.settings import FIRST_ACTION, RHEA
from sushisweep.engine.values.worth import load_program
from sushisweep.engine.vectors import each, int8s, where


@inline
def _pick_without_search(search: Search) -> None:
    question, answer, playout = search.question, search.answer, search.playout
    asked = question.asked != 0
    start_playout(playout, search.world.game, question, search.player, search.rules, asked)
    draft_picks(search, question.seats, asked)
    put_picks_down(search, question.seats)
    for seat in each(question.seats):
        down, is_own = playout.game.seats[seat], question.seat == seat
        answer.card = where(
            is_own, down.second if question.is_second_pick else down.first, answer.card
        )
        answer.wants_second = where(is_own, int8s(down.second != NO_CARD), answer.wants_second)
    # The first position of a hand that TAG dealt holds any of its cards.
    if question.is_second_pick or search.player.settings.search == FIRST_ACTION:
        answer.wants_second = 0


@kernel
def decide(search: Search) -> None:
    question, answer, player, rules = search.question, search.answer, search.player, search.rules
    seen, effort = question.known.game, answer.effort
    effort.iterations, effort.depth, effort.nodes, effort.branches = 0, 0, 0, 0
    answer.spent, search.tree.root = 0, 0
    search.evaluator.appraisal.viewer, search.evaluator.watched = question.seat, question.asked
    load_program(search.evaluator, player, seen, rules)
    estimate_randomness(search.policy, question, player.settings, rules.players)
    set_key(search.playout.dice, question.seeds, -1)
    guess_world(search.world, question, rules, search.playout.dice)
    if player.plan.uses_tastes:
        draw_tastes(search.reading, question, search.playout.dice, rules.players)
    if not player.plan.searches or hand_size(seen, rules) - question.is_second_pick == 1:
        _pick_without_search(search)
        return
    chosen, answer.wants_second = (
        evolve(search) if player.settings.search == RHEA else search_tree(search)
    )
    answer.card = chosen
    if not player.plan.by_kind:
        for seat in each(question.seats):
            first = int8s(seen.seats[seat].first) if question.is_second_pick else int8s(NO_CARD)
            card = card_after(hand_of(seen, rules, seat), first, chosen)
            answer.card = where(question.seat == seat, card, answer.card)
    if player.plan.voters > 1:
        vote(answer, question, player.plan.voters)
