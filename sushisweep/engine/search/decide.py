"""Making a decision, by whichever search the player uses."""

from sushisweep.agents.variants import Algorithm, Choices, FinalRule, RolloutPolicy
from sushisweep.cards import NO_CARD
from sushisweep.engine.calls import set_root
from sushisweep.engine.game.rules import card_after
from sushisweep.engine.game.state import hand_of, hand_size
from sushisweep.engine.plan import ANY_AMAF
from sushisweep.engine.player import grows_tree
from sushisweep.engine.search.determinisation import determinise
from sushisweep.engine.search.mcts import search_tree
from sushisweep.engine.search.options.rave import reset_amaf
from sushisweep.engine.search.options.voting import vote
from sushisweep.engine.search.policies.greedy import estimate_randomness
from sushisweep.engine.search.policies.learned import sample_policies
from sushisweep.engine.search.rhea.replay import evolve
from sushisweep.engine.search.rollout import propose_at_root, put_picks_down
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.random_stream import set_key
from sushisweep.engine.simd.vectors import each, int8s, where


@inline
def _pick_without_search(search: Search) -> None:
    decision, answer, playout = search.decision, search.answer, search.playout
    propose_at_root(search)
    put_picks_down(search, decision.seats, decision.asked != 0)
    for seat in each(decision.seats):
        down = playout.game.seats[seat]
        is_own = decision.seat == seat
        answer.card = where(
            is_own, down.second if decision.is_second_pick else down.first, answer.card
        )
        answer.wants_second = where(is_own, int8s(down.second != NO_CARD), answer.wants_second)
    # The first position of a hand that TAG dealt holds any of its cards.
    if decision.is_second_pick or search.player.algorithm == Algorithm.FIRST:
        answer.wants_second = 0


@kernel
def decide(search: Search) -> None:
    decision = search.decision
    answer = search.answer
    player = search.player
    rules = search.rules
    seen, effort = decision.known.game, answer.effort
    effort.iterations = 0
    effort.depth = 0
    effort.nodes = 0
    effort.branches = 0
    answer.spent = 0
    search.tree.root = 0
    set_root(search.caller, seen, decision.seat)
    search.caller.called_for = 0
    if player.plan.statistics & ANY_AMAF:
        reset_amaf(search.rave, search.caller.frame, player.plan.statistics, rules.players)
    estimate_randomness(search.greedy, decision, player.rollout, rules.players)
    set_key(search.playout.stream, decision.seeds, -1)
    determinise(search.determinisation, decision, rules, search.playout.stream)
    if player.rollout.policy == RolloutPolicy.LEARNED:
        sample_policies(search.learned, decision, search.playout.stream, rules.players)
    searches = grows_tree(player) or player.algorithm == Algorithm.RHEA
    if not searches or hand_size(seen, rules) - decision.is_second_pick == 1:
        _pick_without_search(search)
        return
    chosen, answer.wants_second = (
        evolve(search) if player.algorithm == Algorithm.RHEA else search_tree(search)
    )
    answer.card = chosen
    if player.expansion.choices == Choices.POSITIONS:
        for seat in each(decision.seats):
            first = int8s(seen.seats[seat].first) if decision.is_second_pick else int8s(NO_CARD)
            card = card_after(hand_of(seen, rules, seat), first, chosen)
            answer.card = where(decision.seat == seat, card, answer.card)
    if player.plan.budget.voters > 1 and player.final_choice.rule != FinalRule.FROM_FILE:
        vote(answer, decision, player.plan.budget.voters)
