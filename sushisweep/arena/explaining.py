"""Why an agent chose its move: the root's statistics, and the score that decided.

The scores are those that the engine recorded in `engine/search/final_choice.py` and
`options/voting.py`. Nothing here works out a second time which choice is best.
"""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from sushisweep.agents.variants import Choices
from sushisweep.arena.stepped import Stepped
from sushisweep.cards import CARD_NAMES
from sushisweep.engine.search.final_choice import Criterion
from sushisweep.engine.search.tree import CHOICES, LINK_RANGE, SLOTS
from sushisweep.engine.session import Engine

CRITERION_NAMES = {
    Criterion.VISITS: "visits",
    Criterion.MEAN: "value",
    Criterion.HALVING: "halving",
    Criterion.FINAL: "final",
}
_CLOSE = 0.05  # of the range from the best choice to the worst
_DECIMALS = 6
_LARGEST_FIELD = 1e300  # that a record can hold


@dataclass(frozen=True)
class Candidate:
    """One choice at the root of a search."""

    cards: list[str]
    wants_second: bool  # the card is the first of a chopsticks pair
    visits: int
    value: float | None  # the mean evaluation of its playouts; None if it had none
    score: float | None = None  # the highest was played; None if the choice was not considered
    prior: float | None = None  # what the root's prior added to `value`, in sequential halving
    close_call: bool = False  # it is the runner-up, and very nearly won
    allowed: bool = True  # false if a file's `allow` kept it from being played
    fields: dict[str, float | None] = field(default_factory=dict)  # of a file's `backup`

    @property
    def move(self) -> tuple[str, bool]:
        """The same for copies of a card."""
        return self.cards[-1], self.wants_second

    @property
    def name(self) -> str:
        return f"{self.cards[-1]} and another" if self.wants_second else self.cards[-1]


@dataclass(frozen=True)
class Explained:
    cards: list[str]  # the move, in the order to lay it
    candidates: list[Candidate]  # for the first card, most visited first
    second_candidates: list[Candidate]  # for the second, when chopsticks are used
    decided_by: str | None  # what the candidates' scores are; None if the agent grew no tree
    second_decided_by: str | None


class _Totals(NamedTuple):
    """Of one choice, over all voters."""

    visits: int
    value: float


def explained_turn(games: Stepped) -> list[Explained]:
    """Let every agent decide, and return the first agent's move in each game.

    All of that agent's decisions must fit in the lanes of one search.
    """
    engine = games.engine
    moves: dict[int, Explained] = {}

    def explain(agent: int, is_second_pick: bool) -> None:
        if agent != 0 or not engine.search.decision.asked.any():
            return
        for lane in range(0, int(engine.search.decision.asked.sum()), _voters(engine)):
            game = int(engine.session.origins[lane])
            moves[game] = explain_search(engine, lane, moves[game] if is_second_pick else None)

    games.decide(explain)
    return [moves[game] for game in sorted(moves)]


def explain_search(engine: Engine, lane: int, first_pick: Explained | None = None) -> Explained:
    """Explain the search that has just ended, whose first voter is in this lane.

    For the second card of a chopsticks pair, pass the explanation of the first.
    """
    answer = engine.search.answer
    laid = first_pick.cards if first_pick else []
    cards = [*laid, CARD_NAMES[answer.card[lane]]]
    played = Candidate(cards, bool(answer.wants_second[lane]), visits=0, value=None)
    criterion = _criterion(engine, lane)
    if criterion is None:
        candidates = [played]
    else:
        candidates = _mark_close_call(_candidates(engine, lane, laid, criterion), played.move)
        candidates.sort(key=lambda candidate: -candidate.visits)
    if first_pick is None:
        return Explained(cards, candidates, [], criterion, None)
    return replace(
        first_pick, cards=cards, second_candidates=candidates, second_decided_by=criterion
    )


def best_copies(candidates: list[Candidate]) -> list[Candidate]:
    """One candidate for each move, with the highest score first.

    A search by positions in the hand has a candidate for each copy of a card. The best copy
    stands for them all, since it alone could have been played.
    """
    best: dict[tuple[str, bool], Candidate] = {}
    for candidate in sorted(candidates, key=_rank, reverse=True):
        best.setdefault(candidate.move, candidate)
    return list(best.values())


def _rank(candidate: Candidate) -> tuple[bool, float, int]:
    score = -math.inf if candidate.score is None else candidate.score
    return candidate.allowed, score, candidate.visits


def _voters(engine: Engine) -> int:
    return int(engine.search.player.plan.budget.voters)


def _criterion(engine: Engine, lane: int) -> str | None:
    tree = engine.search.tree
    if not tree.root[lane]:
        return None
    criterion = Criterion(tree.criterion[lane])
    if _voters(engine) > 1 and criterion != Criterion.FINAL:
        return "votes"
    return CRITERION_NAMES[criterion]


def _candidates(engine: Engine, lane: int, laid: list[str], criterion: str) -> list[Candidate]:
    search = engine.search
    if search.player.expansion.choices == Choices.KINDS:
        options = list(CARD_NAMES)
    else:
        options = _hand(engine, lane, laid)
    priors = search.schedule.roots[lane].prior
    has_prior = criterion == "halving" and priors.any()
    voters = _voters_with_roots(engine, lane)
    candidates = []
    for choice, (visits, total) in _root_totals(engine, lane).items():
        card = options[choice % len(options)]
        wants_second = choice >= len(options)
        is_allowed = any(search.tree.offered[voter] >> choice & 1 for voter in voters)
        if not is_allowed:
            score = math.nan
        elif criterion == "votes":
            score = float(search.answer.votes[lane, int(wants_second), CARD_NAMES.index(card)])
        else:
            score = float(search.tree.final_scores[lane, choice])
        candidates.append(
            Candidate(
                [*laid, card],
                wants_second,
                visits,
                value=_per_visit(total, visits),
                score=score if math.isfinite(score) else None,
                prior=_per_visit(float(priors[choice]), visits) if has_prior else None,
                allowed=is_allowed,
                fields=_own_fields(engine, voters, choice),
            )
        )
    return candidates


def _voters_with_roots(engine: Engine, lane: int) -> list[int]:
    """Their lanes. A voter that got no playout has no root."""
    return [
        voter for voter in range(lane, lane + _voters(engine)) if engine.search.tree.root[voter]
    ]


def _own_fields(engine: Engine, voters: list[int], choice: int) -> dict[str, float | None]:
    """Each is the mean over the voters, or None if that is infinite."""
    roots = engine.search.tree.root[voters]
    fields = {}
    for number, name in enumerate(engine.acting_agent.description.own_fields):
        values = engine.memory.own_fields[number, roots * SLOTS + choice]
        mean = sum(map(float, values)) / len(values)
        fields[name] = round(mean, _DECIMALS) if abs(mean) <= _LARGEST_FIELD else None
    return fields


def _per_visit(total: float, visits: int) -> float | None:
    return round(total / visits, _DECIMALS) if visits else None


def _hand(engine: Engine, lane: int, laid: list[str]) -> list[str]:
    """The searcher's cards by position, less those that it has laid in this turn."""
    decision = engine.search.decision
    known = decision.known.game
    holder = (int(decision.seat[lane]) + int(known.turn)) % engine.players
    copies = known.hands[holder][:, lane].tolist()
    hand = [name for name, count in zip(CARD_NAMES, copies, strict=True) for _ in range(count)]
    for card in laid:
        hand.remove(card)
    return hand


def _root_totals(engine: Engine, lane: int) -> dict[int, _Totals]:
    """By choice, for all that were on offer."""
    pages = engine.memory.pages
    roots = engine.search.tree.root[_voters_with_roots(engine, lane)]
    offered = int(pages[roots[0]].offered)
    totals = {choice: _Totals(0, 0.0) for choice in range(CHOICES) if offered >> choice & 1}
    for root in roots:
        for child in range(pages[root].children):
            page = pages[root + child // SLOTS]
            slot = child % SLOTS
            choice = int(page.link[slot]) % LINK_RANGE
            visits, value = totals.get(choice, _Totals(0, 0.0))
            totals[choice] = _Totals(
                visits + int(page.visits[slot]), value + float(page.total[slot])
            )
    return totals


def _mark_close_call(candidates: list[Candidate], played: tuple[str, bool]) -> list[Candidate]:
    """Mark the best other move, if both its score and its value are close to the played move's.

    Scores alone would not do: a search that explores evenly ties in visits on most moves.
    """
    moves = [move for move in best_copies(candidates) if None not in (move.score, move.value)]
    winner = next((move for move in moves if move.move == played), None)
    runner_up = next((move for move in moves if move.move != played), None)
    if winner is None or runner_up is None:
        return candidates

    def is_close(figure: str) -> bool:
        figures = [getattr(move, figure) for move in moves]
        gap = abs(getattr(winner, figure) - getattr(runner_up, figure))
        return bool(gap <= _CLOSE * (max(figures) - min(figures)))

    # Where every move has the same value, the choice does not matter.
    matters = len({move.value for move in moves}) > 1
    if not (matters and is_close("score") and is_close("value")):
        return candidates
    return [replace(candidate, close_call=candidate is runner_up) for candidate in candidates]
