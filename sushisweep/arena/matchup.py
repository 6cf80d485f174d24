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
    """The opponents of a measured agent, one for each other seat.

    With `fixed_order` they sit after it in the order listed. Otherwise they take every order.
    """

    opponents: tuple[Agent, ...]
    fixed_order: bool = False

    @functools.cached_property
    def orders(self) -> list[tuple[Agent, ...]]:
        """The different orders in which the opponents sit, however they were listed."""
        if self.fixed_order or len(set(self.opponents)) == 1:
            return [self.opponents]
        listed = sorted(self.opponents, key=lambda agent: agent.values_text)
        return list(dict.fromkeys(itertools.permutations(listed)))

    @property
    def identity(self) -> list[list[str]]:
        """Equal for line-ups that play alike, however the opponents are listed or called."""
        return sorted([agent.identity for agent in order] for order in self.orders)

    def order_of(self, game: int) -> tuple[Agent, ...]:
        """The opponents' order in a game.

        The order and the measured agent's seat both advance by one in each game. If their counts
        have a common factor, some orders would never meet some seats. So each time that both have
        come round together, the order skips one place.
        """
        count = len(self.orders)
        cycles = game // math.lcm(self.players, count)
        skipped = cycles % math.gcd(self.players, count)
        return self.orders[(game + skipped) % count]

    @property
    def period(self) -> int:
        """The number of games in which every order meets every seat once."""
        return self.players * len(self.orders)

    @property
    def players(self) -> int:
        return len(self.opponents) + 1

    @property
    def name(self) -> str:
        names = [opponent.name for opponent in self.opponents]
        return f"{len(names)} {names[0]}" if len(set(names)) == 1 else ", ".join(names)


def lineup(opponents: Sequence[Agent], players: int, fixed_order: bool = False) -> Lineup:
    """A checked line-up. A single opponent takes all the other seats."""
    seats = whole_number(players, "players", MIN_PLAYERS, MAX_PLAYERS) - 1
    if len(opponents) not in (1, seats):
        raise InputError(
            f"{len(opponents)} opponents do not fit a game of {seats + 1} players; name one for "
            f"all seats or one for each of the {seats}, or change the number of players"
        )
    return Lineup(tuple(opponents) * (seats // len(opponents)), fixed_order)


@dataclass(frozen=True)
class Matchup:
    """Some games for one measured agent.

    A seed defines an endless sequence of games. These are `games` of them, starting at `first`.
    """

    agent: Agent
    lineup: Lineup
    rules: str
    seed: int
    games: int
    first: int = 0
    one_seating: bool = False  # play only those games that have the same seating as game `first`
    # What to keep besides the results. Each value includes the ones before it.
    # "style": counts of the agent's picks; "games": every move; "explained": its searches' roots.
    watch: str = ""


def derive_seed(seed: int, *labels: object) -> int:
    """A seed for an independent sequence of games, which the labels name."""
    digest = hashlib.sha256("\0".join(map(str, (seed, *labels))).encode()).digest()
    return int.from_bytes(digest[:8], "big") & limits.SEED
