"""An agent's move for one position, with the statistics behind it."""

from dataclasses import asdict, dataclass
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.agents.edges import describe_edge
from sushisweep.cards import CARDS
from sushisweep.engine.plan import Choices
from sushisweep.engine.search.tree import CHOICES, LINK_RANGE, SLOTS
from sushisweep.games.move_graph import position_graph
from sushisweep.games.records import Cards, card_names
from sushisweep.games.referee import LANE
from sushisweep.games.seating import SeatedAgent
from sushisweep.io import limits, values


@dataclass(frozen=True)
class Candidate:
    """One choice at the root of a search."""

    cards: list[str]
    wants_second: bool  # the card is the first of a chopsticks pair
    visits: int
    value: float | None  # the mean evaluation of its playouts; None if it had none


@dataclass(frozen=True)
class Advice:
    cards: list[str]  # the move, in the order to lay it
    candidates: list[Candidate]  # for the first card, most visited first
    second_candidates: list[Candidate]  # for the second, when chopsticks are used
    pruned: list[list[str]]  # whole moves that the action graph kept from the search
    ignored_edges: list[str]  # would have closed a cycle in this position

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def advise_position(
    agent: Agent, position: object, rules: str = "official", seed: int = 0
) -> Advice:
    """Run the search that the agent would run in a match. An impossible position is refused."""
    seated = SeatedAgent(agent, position, rules, values.whole_number(seed, "seed", 0, limits.SEED))
    first, wants_second = seated.ask()
    move: Cards = (first,)
    candidates, second_candidates = _candidates(seated, move), []
    if wants_second:
        move = (first, seated.ask(first)[0])
        second_candidates = _candidates(seated, move)
    graph = position_graph(agent, seated.position)
    # Widening lets pruned moves back in.
    visited = [c for c in candidates + second_candidates if c.visits and not c.wants_second]
    searched = [card_names(move), *(candidate.cards for candidate in visited)]
    pruned = [card_names(later) for layer in graph.layers()[1:] for later in layer]
    return Advice(
        cards=card_names(move),
        candidates=candidates,
        second_candidates=second_candidates,
        pruned=[cards for cards in pruned if cards not in searched],
        ignored_edges=list(dict.fromkeys(map(describe_edge, graph.ignored))),
    )


def _candidates(seated: SeatedAgent, chosen: Cards) -> list[Candidate]:
    """The root's choices in the search that has just picked the last card of `chosen`."""
    search, pages, earlier = seated.engine.search, seated.engine.memory.pages, chosen[:-1]
    root = int(search.tree.root[LANE])
    if not root:  # a forced pick, or an agent that grows no tree
        return [Candidate(card_names(chosen), bool(search.answer.wants_second[LANE]), 0, None)]
    hand = list(seated.position.hand)
    for card in earlier:
        hand.remove(card)
    options = range(CARDS) if search.player.plan.choices == Choices.KINDS else hand
    offered = [choice for choice in range(CHOICES) if int(pages[root].offered) >> choice & 1]
    sums = {choice: [0, 0.0] for choice in offered}
    for root in search.tree.root[: seated.voters].tolist():
        for child in range(pages[root].children):
            page, slot = pages[root + child // SLOTS], child % SLOTS
            entry = sums.setdefault(int(page.link[slot]) % LINK_RANGE, [0, 0.0])
            entry[:] = entry[0] + int(page.visits[slot]), entry[1] + float(page.total[slot])
    candidates = []
    for choice, (visits, total) in sums.items():
        value = round(total / visits, 6) if visits else None
        wants_second, index = divmod(choice, len(options))
        cards = card_names((*earlier, options[index]))
        candidates.append(Candidate(cards, bool(wants_second), int(visits), value))
    return sorted(candidates, key=lambda candidate: -candidate.visits)
