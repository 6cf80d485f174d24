"""What a search made of each choice at its root."""

from dataclasses import dataclass

from sushisweep.agents.budgets import voters_of
from sushisweep.arena.stepped import Stepped
from sushisweep.cards import CARD_NAMES
from sushisweep.engine.plan import Choices
from sushisweep.engine.search.tree import CHOICES, LINK_RANGE, SLOTS
from sushisweep.engine.session import Engine


@dataclass(frozen=True)
class Candidate:
    """One choice at the root of a search."""

    cards: list[str]
    wants_second: bool  # the card is the first of a chopsticks pair
    visits: int
    value: float | None  # the mean evaluation of its playouts; None if it had none


@dataclass(frozen=True)
class Explained:
    cards: list[str]  # the move, in the order to lay it
    candidates: list[Candidate]  # for the first card, most visited first
    second_candidates: list[Candidate]  # for the second, when chopsticks are used


def with_latest_search(
    earlier: Explained | None, engine: Engine, lane: int, voters: int
) -> Explained:
    """The move of the voters from this lane on. `earlier` is its first card's, for a second."""
    search = engine.search
    known, seat = search.decision.known.game, int(search.decision.seat[lane])
    copies = known.hands[(seat + int(known.turn)) % engine.players][:, lane].tolist()
    hand = [name for name, count in zip(CARD_NAMES, copies, strict=True) for _ in range(count)]
    before = earlier.cards if earlier else []
    for card in before:
        hand.remove(card)
    move = [*before, CARD_NAMES[search.answer.card[lane]]]
    found = [Candidate(move, bool(search.answer.wants_second[lane]), 0, None)]
    if roots := [root for root in search.tree.root[lane : lane + voters].tolist() if root]:
        options = CARD_NAMES if search.player.plan.choices == Choices.KINDS else hand
        found = [
            Candidate(
                [*before, options[choice % len(options)]],
                choice >= len(options),
                visits,
                round(total / visits, 6) if visits else None,
            )
            for choice, (visits, total) in _sums(engine, roots).items()
        ]
        found.sort(key=lambda candidate: -candidate.visits)
    return Explained(move, earlier.candidates, found) if earlier else Explained(move, found, [])


def _sums(engine: Engine, roots: list[int]) -> dict[int, tuple[int, float]]:
    pages = engine.memory.pages
    offered = int(pages[roots[0]].offered)
    sums = {choice: (0, 0.0) for choice in range(CHOICES) if offered >> choice & 1}
    for root in roots:
        for child in range(pages[root].children):
            page, slot = pages[root + child // SLOTS], child % SLOTS
            visits, total = sums.get(choice := int(page.link[slot]) % LINK_RANGE, (0, 0.0))
            sums[choice] = visits + int(page.visits[slot]), total + float(page.total[slot])
    return sums


def explained_turn(games: Stepped) -> list[Explained]:
    """Let all decide. By game, the move of the first agent, whose decisions must fit one search."""
    engine, voters = games.engine, voters_of(games.agents[0].built_in)
    moves: dict[int, Explained] = {}

    def note(agent: int, is_second: bool) -> None:
        asked = int(engine.search.decision.asked.sum()) if agent == 0 else 0
        for lane in range(0, asked, voters):
            game = int(engine.session.origins[lane])
            moves[game] = with_latest_search(
                moves[game] if is_second else None, engine, lane, voters
            )

    games.decide(note)
    return [moves[game] for game in sorted(moves)]
