"""Root parallelisation (Chaslot, Winands and van den Herik 2008), with a majority vote.

Neighbouring lanes search the same decision, each with its own tree and its own determinisation.
They share the budget, and the move that most of them choose is played.
"""

from sushisweep.cards import CARDS
from sushisweep.engine.plan import Budget
from sushisweep.engine.search.decision import Answer, Decision
from sushisweep.engine.simd.kernels import kernel
from sushisweep.engine.simd.layout import LANES
from sushisweep.engine.simd.vectors import Mask


@kernel
def due_voters(answer: Answer, decision: Decision, budget: Budget) -> Mask:
    """Voters take turns, as many at once as the budget is sure to pay for."""
    if not budget.allowance:
        next_playout = answer.effort.iterations * budget.voters + budget.voter
        return (decision.asked != 0) & (next_playout < budget.most_iterations)
    highest_cost = budget.iteration_cost + budget.most_picks * (
        budget.pick_cost + budget.rollout_pick_cost
    )
    answer.is_due = 0
    for first in range(0, LANES - budget.voters + 1, budget.voters):
        played = 0
        left = budget.allowance
        for lane in range(first, first + budget.voters):
            played = played + answer.effort.iterations[lane]
            left = left - answer.spent[lane]
        due = min(budget.most_iterations - played, budget.voters, left // highest_cost + 1)
        for turn in range(played, played + due):
            answer.is_due[first + turn % budget.voters] = decision.asked[first]
    return answer.is_due != 0


@kernel
def vote(answer: Answer, decision: Decision, voters: int) -> None:
    """Every voter's answer becomes the winner. A tie goes to the first; the idle abstain."""
    for first in range(0, LANES - voters + 1, voters):
        if not decision.asked[first]:
            return
        for card in range(CARDS):
            answer.votes[first][0][card] = 0
            answer.votes[first][1][card] = 0
        for lane in range(first, first + voters):
            if answer.effort.iterations[lane] > 0:
                answer.votes[first][answer.wants_second[lane]][answer.card[lane]] += 1
        winner = first
        most = 0
        for lane in range(first, first + voters):
            if answer.effort.iterations[lane] > 0:
                votes = answer.votes[first][answer.wants_second[lane]][answer.card[lane]]
                if votes > most:
                    winner, most = lane, votes
        for lane in range(first, first + voters):
            answer.card[lane] = answer.card[winner]
            answer.wants_second[lane] = answer.wants_second[winner]
