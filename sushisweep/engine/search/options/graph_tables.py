"""Breaks the action graph's cycles for every situation ahead of play, leaving tables of masks.

A situation is a context (which edges' conditions hold) and the set of kinds in the hand.
"""

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sushisweep.agents.edges import FACTS, Edge, edges_of
from sushisweep.agents.variants import ActionGraph
from sushisweep.cards import CARDS
from sushisweep.engine.simd.layout import Many, Struct, allocate, field

KIND_SETS = 1 << CARDS
FACT_SETS = 1 << len(FACTS)


class Situation(Struct):
    beats = field(np.uint16, CARDS)  # for each card, the set of cards that its edges point to
    sources = field(np.uint16)  # the cards that no edge points to


class Context(Struct):
    """The part of the graph that one set of facts switches on."""

    situations = field(np.int32)  # where its KIND_SETS situations start
    comes_before = field(np.uint16, CARDS)  # b is in [a] when a+b makes b+a needless
    comes_after = field(np.uint16, CARDS)  # and then a is in [b]


@dataclass(frozen=True)
class GraphTables:
    contexts: Many[Context]
    situations: Many[Situation]
    ignored: tuple[Edge, ...]  # the edges that close a cycle in at least one situation


def _break_card_cycles(edges: tuple[Edge, ...], records: NDArray[Any]) -> set[Edge]:
    """Add edges in order to all sets of kinds at once, except where one would close a cycle."""
    kinds = np.arange(KIND_SETS, dtype=np.uint16)
    beats = np.zeros((CARDS, KIND_SETS), np.uint16)
    reaches = np.repeat(1 << np.arange(CARDS, dtype=np.uint16)[:, None], KIND_SETS, axis=1)
    ignored = set()
    for edge in edges:
        better = np.uint16(1 << edge.better)
        worse = np.uint16(1 << edge.worse)
        legal = kinds & (better | worse) == better | worse
        closes_cycle = reaches[edge.worse] & better != 0
        kept = legal & ~closes_cycle
        beats[edge.better] |= kept * worse
        reaches |= (kept & (reaches & better != 0)) * reaches[edge.worse]
        if closes_cycle.any():
            ignored.add(edge)
    situations = Situation(records)
    situations.beats = beats.T
    situations.sources = kinds & ~np.bitwise_or.reduce(beats)
    return ignored


def _break_order_cycles(edges: list[Edge], context: Context) -> set[Edge]:
    """An order edge can only close a cycle with its own reverse."""
    comes_before = [0] * CARDS
    ignored = set()
    for edge in edges:
        if comes_before[edge.worse] >> edge.better & 1:
            ignored.add(edge)
        else:
            comes_before[edge.better] |= 1 << edge.worse
    context.comes_before = comes_before
    context.comes_after = [
        sum((comes_before[a] >> b & 1) << a for a in range(CARDS)) for b in range(CARDS)
    ]
    return ignored


@functools.lru_cache(maxsize=8)
def graph_tables(level: ActionGraph, preferences: tuple[str, ...]) -> GraphTables:
    edges = edges_of(level, preferences)
    contexts = allocate(Context, FACT_SETS)
    starts: dict[tuple[Edge, ...], int] = {}
    ignored: set[Edge] = set()
    for facts in range(FACT_SETS):
        active = [edge for edge in edges if edge.holds(facts)]
        ignored |= _break_order_cycles([e for e in active if e.is_order], contexts[facts])
        card_edges = tuple(edge for edge in active if not edge.is_order)
        contexts[facts].situations = starts.setdefault(card_edges, len(starts) * KIND_SETS)
    situations = allocate(Situation, len(starts) * KIND_SETS)
    for card_edges, start in starts.items():
        ignored |= _break_card_cycles(card_edges, situations.records[start : start + KIND_SETS])
    return GraphTables(contexts, situations, tuple(edge for edge in edges if edge in ignored))
