"""The table beside a recorded move: the agent's choices, ranked by the score that decided."""

from typing import Any, NamedTuple

from sushisweep.arena.explaining import Candidate, best_copies
from sushisweep.cards import CARD_NAMES
from sushisweep.games.records import Cards

_MISSING = "-"


class Criterion(NamedTuple):
    heading: str  # of the column of scores
    note: str


# By a move's `decided_by`.
CRITERIA = {
    "visits": Criterion("visits", "The most visited choice is played. Ties fall at random."),
    "value": Criterion(
        "mean value", "The best mean value is played. A choice that was never tried counts as 0."
    ),
    "halving": Criterion(
        "gap",
        "Sequential halving drops the worse half of the choices until one is left. The gap is "
        "a choice's score minus the played choice's, when it was dropped. A score is the mean "
        "value plus a bonus from the prior, if the agent has one.",
    ),
    "votes": Criterion(
        "votes", "Each voter searches alone, and the most votes win. A tie goes to the first voter."
    ),
    "final": Criterion(
        "final()", "The highest result of final(), averaged over the voters, is played."
    ),
    "unknown": Criterion(
        "",
        "This record does not hold the score that decided, which may differ from the figures "
        "here. Record the game again to see it.",
    ),
}


def reason_tables(advice: dict[str, Any], laid: Cards) -> list[dict[str, Any]]:
    """A table for each search of one recorded move. A pick without a search has none."""
    searches = [
        ("choice", advice["candidates"], advice["decided_by"]),
        ("second card", advice["second_candidates"], advice["second_decided_by"]),
    ]
    tables = []
    for pick, card in enumerate(laid):
        title, recorded, criterion = searches[pick]
        candidates = best_copies([Candidate(**candidate) for candidate in recorded])
        if any(candidate["visits"] for candidate in recorded):
            played = CARD_NAMES[card], pick + 1 < len(laid)
            candidates.sort(key=lambda candidate: candidate.move != played)
            tables.append(
                {
                    "title": title,
                    "criterion": criterion if criterion in CRITERIA else "unknown",
                    "has_copies": len(candidates) < len(recorded),
                    "rows": _rows(candidates, played),
                }
            )
    return tables


def _rows(candidates: list[Candidate], played: tuple[str, bool]) -> list[list[str]]:
    """Each has a name, a remark, the score, the visits, the mean value and the prior's bonus."""
    score_format = _score_format([candidate.score for candidate in candidates])
    rows = []
    for candidate in candidates:
        remark = ""
        if candidate.move == played:
            remark = "played"
        elif candidate.close_call:
            remark = "close call"
        elif not candidate.allowed:
            remark = "not allowed"
        elif not candidate.visits:
            remark = "not tried"
        rows.append(
            [
                candidate.name,
                remark,
                _formatted(candidate.score, score_format),
                str(candidate.visits),
                _formatted(candidate.value, ".3f"),
                "" if candidate.prior is None else f"{candidate.prior:+.3f}",
            ]
        )
    return rows


def _score_format(scores: list[float | None]) -> str:
    """With as many decimals as it takes to tell the best score from the next."""
    distinct = sorted({score for score in scores if score is not None}, reverse=True)
    if any(abs(score) >= 1e9 for score in distinct):
        return ".9g"
    if all(score == round(score) for score in distinct):
        return ".0f"
    gap = distinct[0] - distinct[1] if len(distinct) > 1 else 1
    decimals = next((places for places in range(3, 8) if gap >= 10**-places), 8)
    return f".{decimals}f"


def _formatted(number: float | None, number_format: str) -> str:
    return _MISSING if number is None else format(number, number_format)
