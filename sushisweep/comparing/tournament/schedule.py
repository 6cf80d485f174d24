"""Who sits where in each game of a tournament."""

import itertools
import math
import random

import numpy as np

from sushisweep.arena.played import Counts
from sushisweep.errors import InputError

MODES = ("round_robin", "self_play", "fixed", "one_vs_all", "pairs")
_ALWAYS_LISTED = 120  # tables; more are listed only if that at most doubles the games
_SAMPLED = 600  # base tables, after which a sample repeats
_CANDIDATES = 40


def cycle(mode: str, agents: int, players: int, games: int) -> Counts:
    """Tables that are played in turn, as rows of agents by seat. `games` is each agent's least."""
    if mode == "fixed":
        if agents > players:
            raise InputError(
                f"the fixed mode seats the agents in order, so {agents} do not fit {players} "
                "seats; remove some, or choose another mode"
            )
        return np.arange(players)[None, :] % agents
    if mode == "pairs":
        pairs = itertools.combinations(range(agents), 2)
        return _in_each_seat(np.array([[later] + [one] * (players - 1) for one, later in pairs]))
    if mode == "one_vs_all":
        rest = 1 + _round_robin(agents - 1, players - 1, games // players + 1)
        return _in_each_seat(np.insert(rest, 0, 0, axis=1))
    if mode == "self_play":
        if agents**players <= max(_ALWAYS_LISTED, 2 * games * agents // players):
            return np.array(list(itertools.product(range(agents), repeat=players)))
        return _sample(agents, players, games, repeats=True)
    return _round_robin(agents, players, games)


def cycles_needed(tables: Counts, games: int) -> int:
    appearances = np.bincount([agent for table in tables.tolist() for agent in set(table)])
    return math.ceil(games / int(appearances.min()))


def _in_each_seat(tables: Counts) -> Counts:
    turned = [np.roll(tables, seat, axis=1) for seat in range(tables.shape[1])]
    return np.stack(turned, axis=1).reshape(-1, tables.shape[1])


def _round_robin(agents: int, players: int, games: int) -> Counts:
    if math.perm(agents, players) > max(_ALWAYS_LISTED, 2 * games * agents // players):
        return _sample(agents, players, games)
    each, spare = divmod(players, agents)
    return np.array([
        order
        for extra in itertools.combinations(range(agents), spare)
        for order in sorted(set(itertools.permutations([*range(agents)] * each + [*extra])))
    ])  # fmt: skip


def _sample(agents: int, players: int, games: int, repeats: bool = False) -> Counts:
    """Each base table is shifted through all agents, which gives each every seat equally often.

    Who meets whom then depends on the differences within the base tables alone, and each next
    one is the candidate whose differences have been rarest, overall and at each distance.
    """
    chance = random.Random(0).random  # the one method whose stream Python promises to keep
    one, other = np.array(list(itertools.permutations(range(players), 2))).T
    distance, met, bases = (other - one) % players, np.zeros((players, agents), np.int64), []
    for _ in range(min(_SAMPLED, math.ceil(games / players))):
        if repeats:
            bases.append([int(chance() * agents) for _ in range(players)])
            continue
        drawn = (sorted(range(agents), key=lambda _: chance()) for _ in range(_CANDIDATES))
        candidates = np.array([order[:players] for order in drawn])
        after = np.repeat(met[None], _CANDIDATES, axis=0)
        differences = (candidates[:, other] - candidates[:, one]) % agents
        np.add.at(after, (np.arange(_CANDIDATES)[:, None], distance, differences), 1)
        best = np.argmin(2 * (after.sum(axis=1) ** 2).sum(axis=1) + (after**2).sum(axis=(1, 2)))
        met = after[best]
        bases.append(candidates[best])
    shifted = (np.array(bases)[:, None, :] + np.arange(agents)[:, None]) % agents
    return np.asarray(shifted.reshape(-1, players))
