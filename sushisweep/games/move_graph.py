"""One position's action graph, spelled out move by move. Searches apply the same as masks."""

import itertools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from graphlib import TopologicalSorter

from sushisweep.agents.agent import Agent
from sushisweep.agents.edges import FACT_BITS, Edge, edges_of
from sushisweep.cards import CHOPSTICKS, EGG, ROUNDS, SASHIMI, SQUID, TEMPURA, WASABI
from sushisweep.games.positions import Position
from sushisweep.games.records import Cards

Move = Cards  # a card, or an ordered pair


@dataclass(frozen=True)
class ActionGraph:
    """u -> v means that v need not be searched while u is available."""

    successors: dict[Move, set[Move]]  # has every legal move as a key
    ignored: tuple[Edge, ...]  # would have closed a cycle here

    def layers(self) -> list[list[Move]]:
        """The topological order: first the sources, then what removing them lays bare."""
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
        """The moves that one or more edges lead to."""
        found: set[Move] = set()
        waiting = [start]
        while waiting:
            fresh = self.successors[waiting.pop()] - found
            found |= fresh
            waiting += fresh
        return found


def position_graph(agent: Agent, position: Position) -> ActionGraph:
    expansion = agent.description.expansion
    facts = known_facts(position)
    edges = edges_of(expansion.action_graph, expansion.preferences)
    has_chopsticks = CHOPSTICKS in position.tables[position.seat]
    return build_graph(position.hand, has_chopsticks, [edge for edge in edges if edge.holds(facts)])


def build_graph(hand: Cards, has_chopsticks: bool, edges: Iterable[Edge]) -> ActionGraph:
    """Break cycles among the cards in hand by priority, then lift the cards' edges to pairs.

    Lifting makes no new cycle: a lifted edge swaps a card for a worse one, which no change of
    order can undo.
    """
    singles = sorted({(card,) for card in hand})
    pairs = sorted(set(itertools.permutations(hand, 2))) if has_chopsticks else []
    graph = ActionGraph({move: set() for move in (*singles, *pairs)}, ())
    successors, ignored = graph.successors, []
    for edge in edges:
        better: Move = (edge.better, edge.worse) if edge.is_order else (edge.better,)
        worse: Move = better[::-1] if edge.is_order else (edge.worse,)
        if better in successors and worse in successors:
            if better in graph.reachable(worse):
                ignored.append(edge)
            else:
                successors[better].add(worse)
    for first, second in pairs:
        swapped = [(card, second) for (card,) in successors[first,]]
        swapped += [(first, card) for (card,) in successors[second,]]
        successors[first, second].update(pair for pair in swapped if pair in successors)
    return ActionGraph(successors, tuple(ignored))


def known_facts(position: Position) -> int:
    """The conditions of `edges.FACTS` that hold, from nothing but what the seat has seen."""
    size, table = len(position.hand), position.tables[position.seat]
    in_hands = Counter(card for hand in position.hands for card in hand)
    unknown = size * sum(not hand for hand in position.hands)
    free_wasabi = 0
    for card in table:
        free_wasabi = max(0, free_wasabi + (card == WASABI) - (EGG <= card <= SQUID))

    def is_dead(card: int, set_size: int) -> bool:
        obtainable = min(in_hands[card] + unknown, size + table.count(CHOPSTICKS))
        return table.count(card) % set_size + obtainable < set_size

    facts = {
        "free_wasabi": free_wasabi > 0,
        "spare_wasabi": free_wasabi > 1,
        "hand_returns": size > position.players,
        "wasabi_may_come": in_hands[WASABI] + unknown > 0,
        "tempura_dead": is_dead(TEMPURA, 2),
        "sashimi_dead": is_dead(SASHIMI, 3),
        "last_picks": size <= 2,
        "last_round": position.round == ROUNDS - 1,
    }
    return sum(bit for name, bit in FACT_BITS.items() if facts[name])
