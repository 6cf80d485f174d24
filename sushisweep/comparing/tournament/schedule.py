"""Who sits where in each game of a tournament.

A table lists an agent for each seat. A cycle is a list of tables that is played again and again.
It has every possible table where that is affordable, and otherwise a balanced sample: a cyclic
design, in which each base table is shifted through all agents (a -> a + 1 mod n).
"""

import itertools
import math
import random

import numpy as np

from sushisweep.arena.played import Counts
from sushisweep.errors import InputError

MODES = ("round_robin", "self_play", "fixed", "one_vs_all", "pairs")

_ALWAYS_AFFORDABLE = 120  # tables
_MOST_BASE_TABLES = 600
_CANDIDATES = 40  # random tables, of which the best becomes the next base table


def cycle(mode: str, agents: int, players: int, games: int) -> Counts:
    """One cycle of tables, for a tournament in which each agent plays at least `games`."""
    if mode == "fixed":
        if agents > players:
            raise InputError(
                f"the fixed mode seats the agents in order, so {agents} do not fit {players} "
                "seats; remove some, or choose another mode"
            )
        return np.arange(players)[None, :] % agents
    if mode == "pairs":
        pairs = itertools.combinations(range(agents), 2)
        tables = [[later] + [earlier] * (players - 1) for earlier, later in pairs]
        return _with_rotations(np.array(tables))
    if mode == "one_vs_all":
        others = 1 + _round_robin(agents - 1, players - 1, games // players + 1)
        return _with_rotations(np.insert(others, 0, 0, axis=1))
    if mode == "self_play":
        return _self_play(agents, players, games)
    return _round_robin(agents, players, games)


def cycles_needed(tables: Counts, games: int) -> int:
    """For every agent to play at least so many games."""
    appearances = np.bincount([agent for table in tables.tolist() for agent in set(table)])
    return math.ceil(games / int(appearances.min()))


def _is_affordable(tables: int, agents: int, players: int, games: int) -> bool:
    """Whether a cycle of so many tables is small, or at most doubles the games."""
    return tables <= max(_ALWAYS_AFFORDABLE, 2 * games * agents // players)


def _round_robin(agents: int, players: int, games: int) -> Counts:
    if not _is_affordable(math.perm(agents, players), agents, players, games):
        return _with_shifts(_balanced_base_tables(agents, players, games), agents)
    # With fewer agents than seats, each has the same number, and some have one more.
    seats_each, spare_seats = divmod(players, agents)
    tables = []
    for extra in itertools.combinations(range(agents), spare_seats):
        seated = [*range(agents)] * seats_each + [*extra]
        tables += sorted(set(itertools.permutations(seated)))
    return np.array(tables)


def _self_play(agents: int, players: int, games: int) -> Counts:
    if _is_affordable(agents**players, agents, players, games):
        return np.array(list(itertools.product(range(agents), repeat=players)))
    rng = random.Random(0)
    base_tables = [
        [int(rng.random() * agents) for _ in range(players)]
        for _ in range(_base_table_count(players, games))
    ]
    return _with_shifts(np.array(base_tables), agents)


def _base_table_count(players: int, games: int) -> int:
    return min(_MOST_BASE_TABLES, math.ceil(games / players))


def _balanced_base_tables(agents: int, players: int, games: int) -> Counts:
    """Base tables whose shifts let all pairs of agents meet about equally often.

    How often a meets b depends only on how often the base tables hold the difference b - a (mod n).
    Each next table is the candidate that keeps those counts most even, both in all and for each
    distance between the two seats.
    """
    rng = random.Random(0)  # of its methods, only `random` keeps its stream in every Python
    seat, other_seat = np.array(list(itertools.permutations(range(players), 2))).T
    distance = (other_seat - seat) % players
    counts = np.zeros((players, agents), np.int64)  # by distance and difference
    base_tables = []
    for _ in range(_base_table_count(players, games)):
        shuffles = [sorted(range(agents), key=lambda _: rng.random()) for _ in range(_CANDIDATES)]
        candidates = np.array(shuffles)[:, :players]
        differences = (candidates[:, other_seat] - candidates[:, seat]) % agents
        counts_with = np.repeat(counts[None], _CANDIDATES, axis=0)
        np.add.at(counts_with, (np.arange(_CANDIDATES)[:, None], distance, differences), 1)
        imbalance_in_all = (counts_with.sum(axis=1) ** 2).sum(axis=1)
        imbalance_by_distance = (counts_with**2).sum(axis=(1, 2))
        best = np.argmin(2 * imbalance_in_all + imbalance_by_distance)
        counts = counts_with[best]
        base_tables.append(candidates[best])
    return np.array(base_tables)


def _with_shifts(base_tables: Counts, agents: int) -> Counts:
    """This gives every agent every seat equally often."""
    shifted = (base_tables[:, None, :] + np.arange(agents)[:, None]) % agents
    return np.asarray(shifted.reshape(-1, base_tables.shape[1]))


def _with_rotations(tables: Counts) -> Counts:
    """Each table, turned so that its first agent has each seat once."""
    players = tables.shape[1]
    rotations = [np.roll(tables, seat, axis=1) for seat in range(players)]
    return np.stack(rotations, axis=1).reshape(-1, players)
