"""The action graph of one position, with a node for each legal move.

An edge u -> v says that move v need not be searched while move u is legal. Searches apply the same
edges as bit masks; this explicit form serves advice, plots and tests. See docs/action-graph.md.
"""

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import TopologicalSorter

from sushisweep.agents.agent import Agent
from sushisweep.agents.edges import FACT_BITS, Edge, edges_of
from sushisweep.cards import (
    CHOPSTICKS,
    EGG,
    ROUNDS,
    SASHIMI,
    SASHIMI_SET,
    SQUID,
    TEMPURA,
    TEMPURA_SET,
    WASABI,
)
from sushisweep.games.positions import Position
from sushisweep.games.records import Cards

Move = Cards  # one card, or an ordered pair for chopsticks


@dataclass(frozen=True)
class ActionGraph:
    """A directed acyclic graph of moves."""

    successors: dict[Move, set[Move]]  # has every legal move as a key
    ignored: tuple[Edge, ...]  # edges that would have closed a cycle in this position

    def layers(self) -> list[list[Move]]:
        """The moves in topological layers. The first layer has those with no incoming edge."""
        sorter: TopologicalSorter[Move] = TopologicalSorter(dict.fromkeys(self.successors, ()))
        for move, successors in self.successors.items():
            for successor in successors:
                sorter.add(successor, move)
        sorter.prepare()
        layers = []
        while sorter.is_active():
            layers.append(sorted(sorter.get_ready(), key=lambda move: (len(move), move)))
            sorter.done(*layers[-1])
        return layers

    def components(self) -> list["ActionGraph"]:
        """The weakly connected components."""
        groups: list[set[Move]] = []
        for move, successors in self.successors.items():
            joined = {move, *successors}
            touching = [group for group in groups if group & joined]
            groups = [group for group in groups if not group & joined] + [joined.union(*touching)]
        return [
            ActionGraph({move: self.successors[move] for move in sorted(group)}, ())
            for group in sorted(groups, key=min)
        ]

    def reachable(self, start: Move) -> set[Move]:
        """The moves at the end of a path of one or more edges from `start`."""
        found: set[Move] = set()
        waiting = [start]
        while waiting:
            newly_found = self.successors[waiting.pop()] - found
            found |= newly_found
            waiting += newly_found
        return found


def position_graph(agent: Agent, position: Position) -> ActionGraph:
    expansion = agent.description.expansion
    facts = known_facts(position)
    edges = edges_of(expansion.action_graph, expansion.preferences)
    has_chopsticks = CHOPSTICKS in position.tables[position.seat]
    return build_graph(position.hand, has_chopsticks, [edge for edge in edges if edge.holds(facts)])


def build_graph(hand: Cards, has_chopsticks: bool, edges: Iterable[Edge]) -> ActionGraph:
    """The graph of a hand's moves. An edge is ignored if it closes a cycle with earlier edges.

    An edge between two cards also applies to pairs: a -> b gives (a, c) -> (b, c) and
    (c, a) -> (c, b). These close no cycle, because each replaces a card with a worse one, and no
    edge between the two orders of a pair can undo that.
    """
    singles = sorted({(card,) for card in hand})
    pairs = sorted(set(itertools.permutations(hand, 2))) if has_chopsticks else []
    successors: dict[Move, set[Move]] = {move: set() for move in (*singles, *pairs)}
    graph_so_far = ActionGraph(successors, ignored=())
    ignored = []
    for edge in edges:
        better, worse = _moves_joined_by(edge)
        if better not in successors or worse not in successors:
            continue
        if better in graph_so_far.reachable(worse):
            ignored.append(edge)
        else:
            successors[better].add(worse)
    for first, second in pairs:
        worse_pairs = [(card, second) for (card,) in successors[(first,)]]
        worse_pairs += [(first, card) for (card,) in successors[(second,)]]
        successors[(first, second)].update(pair for pair in worse_pairs if pair in successors)
    return ActionGraph(successors, tuple(ignored))


def _moves_joined_by(edge: Edge) -> tuple[Move, Move]:
    if edge.is_order:
        return (edge.better, edge.worse), (edge.worse, edge.better)
    return (edge.better,), (edge.worse,)


def known_facts(position: Position) -> int:
    """A bit for each condition of `edges.FACTS` that holds, given only what the seat has seen."""
    size = len(position.hand)
    table = position.tables[position.seat]
    in_known_hands = Counter(card for hand in position.hands for card in hand)
    unknown_cards = size * position.hands.count(())
    free_wasabi = 0
    for card in table:
        if card == WASABI:
            free_wasabi += 1
        elif EGG <= card <= SQUID and free_wasabi > 0:
            free_wasabi -= 1

    def cannot_finish_set(card: int, set_size: int) -> bool:
        picks_left = size + table.count(CHOPSTICKS)
        obtainable = min(in_known_hands[card] + unknown_cards, picks_left)
        return table.count(card) % set_size + obtainable < set_size

    facts = {
        "free_wasabi": free_wasabi > 0,
        "spare_wasabi": free_wasabi > 1,
        "hand_returns": size > position.players,
        "wasabi_may_come": in_known_hands[WASABI] + unknown_cards > 0,
        "tempura_dead": cannot_finish_set(TEMPURA, TEMPURA_SET),
        "sashimi_dead": cannot_finish_set(SASHIMI, SASHIMI_SET),
        "last_picks": size <= 2,
        "last_round": position.round == ROUNDS - 1,
    }
    return sum(bit for name, bit in FACT_BITS.items() if facts[name])
