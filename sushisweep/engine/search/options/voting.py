"""Root parallelisation: neighbouring lanes search one decision, and the commonest move wins."""

from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.layout import LANES
from sushisweep.engine.search.question import Answer, Question
from sushisweep.engine.search.tree import LONGEST_GAME
from sushisweep.engine.settings import Plan
from sushisweep.engine.vectors import Mask


@kernel
def due_voters(answer: Answer, question: Question, plan: Plan) -> Mask:
    """Voters take turns, as many at once as the budget is sure to pay for."""
    dearest = plan.iteration_cost + LONGEST_GAME * (plan.pick_cost + plan.rollout_pick_cost)
    answer.is_due = 0
    for first in range(0, LANES - plan.voters + 1, plan.voters):
        played, left = 0, plan.allowance
        for lane in range(first, first + plan.voters):
            played, left = played + answer.effort.iterations[lane], left - answer.spent[lane]
        due = min(plan.most_iterations - played, plan.voters)
        if plan.allowance:
            due = min(due, left // dearest + 1)
        for turn in range(played, played + due):
            answer.is_due[first + turn % plan.voters] = question.asked[first]
    return answer.is_due != 0


@inline
def _agree(answer: Answer, one: int, other: int) -> bool:
    same_card = answer.card[one] == answer.card[other]
    same_move = same_card and answer.wants_second[one] == answer.wants_second[other]
    return same_move and answer.effort.iterations[other] > 0


@kernel
def vote(answer: Answer, question: Question, voters: int) -> None:
    """Every voter's answer becomes the winner. A tie goes to the first; the idle abstain."""
    for first in range(0, LANES - voters + 1, voters):
        if not question.asked[first]:
            return
        winner, most = first, 0
        for lane in range(first, first + voters):
            votes = 0
            for other in range(first, first + voters):
                votes += _agree(answer, lane, other)
            if votes > most:
                winner, most = lane, votes
        for lane in range(first, first + voters):
            answer.card[lane] = answer.card[winner]
            answer.wants_second[lane] = answer.wants_second[winner]
