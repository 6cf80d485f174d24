"""Root parallelisation: neighbouring lanes search one decision, and the commonest move wins."""

from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.layout import LANES
from sushisweep.engine.search.question import Answer, Question


@inline
def _agree(answer: Answer, one: int, other: int) -> bool:
    same_card = answer.card[one] == answer.card[other]
    return same_card and answer.wants_second[one] == answer.wants_second[other]


@kernel
def vote(answer: Answer, question: Question, voters: int) -> None:
    """Every voter's answer becomes the winner. A tie goes to the first."""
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
