"""What is to be played: an agent, its opponents, and which games."""

import functools
import hashlib
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

from sushisweep.agents.agent import Agent
from sushisweep.cards import MAX_PLAYERS, MIN_PLAYERS
from sushisweep.errors import InputError
from sushisweep.io import limits
from sushisweep.io.values import whole_number


@dataclass(frozen=True)
class Lineup:
    """The other seats. With `fixed_order` they follow the measured agent's as listed."""

    opponents: tuple[Agent, ...]
    fixed_order: bool = False

    @functools.cached_property
    def orders(self) -> list[tuple[Agent, ...]]:
        """Every different way round the table, whichever way the opponents were listed."""
        if self.fixed_order or len(set(self.opponents)) == 1:
            return [self.opponents]
        listed = sorted(self.opponents, key=lambda agent: agent.values_text)
        return list(dict.fromkeys(itertools.permutations(listed)))

    @property
    def identity(self) -> list[list[str]]:
        """Equal for line-ups that play alike, however the opponents are listed or called."""
        return sorted([agent.identity for agent in order] for order in self.orders)

    def order_of(self, game: int) -> tuple[Agent, ...]:
        """Orders take turns, as seats do, and slip by one so that each meets every seat."""
        count = len(self.orders)
        slips = game // math.lcm(self.players, count) % math.gcd(self.players, count)
        return self.orders[(game + slips) % count]

    @property
    def period(self) -> int:
        """The games after which seats and orders repeat."""
        return self.players * len(self.orders)

    @property
    def players(self) -> int:
        return len(self.opponents) + 1

    @property
    def name(self) -> str:
        names = [opponent.name for opponent in self.opponents]
        return f"{len(names)} {names[0]}" if len(set(names)) == 1 else ", ".join(names)


def lineup(opponents: Sequence[Agent], players: int, fixed_order: bool = False) -> Lineup:
    """One opponent fills every other seat."""
    seats = whole_number(players, "players", MIN_PLAYERS, MAX_PLAYERS) - 1
    if len(opponents) not in (1, seats):
        raise InputError(
            f"{len(opponents)} opponents do not fit a game of {seats + 1} players; "
            f"name one for all seats or one for each of the {seats}, or change the players"
        )
    return Lineup(tuple(opponents) * (seats // len(opponents)), fixed_order)


@dataclass(frozen=True)
class Matchup:
    """Games `first` to `first + games - 1` of a stream. Line-ups take turns."""

    agent: Agent
    lineups: tuple[Lineup, ...]
    rules: str
    seed: int
    games: int
    first: int = 0
    one_seating: bool = False  # only the games that have the seats of game `first`
    # "style" also counts how the agent picks; "games" keeps them too, and "explained" its reasons.
    watch: str = ""


def derive_seed(seed: int, *labels: object) -> int:
    """The seed of an independent stream of games."""
    digest = hashlib.sha256("\0".join(map(str, (seed, *labels))).encode()).digest()
    return int.from_bytes(digest[:8], "big") & limits.SEED
