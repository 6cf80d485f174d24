"""What a tournament is to play, and that as plain data for its folder."""

import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import AgentLike, load_agent, stored_agent
from sushisweep.arena.checks import checked_games, checked_seed, rules_for, try_heuristics
from sushisweep.arena.fingerprint import Seated
from sushisweep.arena.matchup import derive_seed
from sushisweep.arena.played import Counts
from sushisweep.comparing.tournament.entrants import load_entrants, sources_of
from sushisweep.comparing.tournament.schedule import MODES, cycle, cycles_needed
from sushisweep.comparing.tournament.tag_tournament import TAG_MODES, player_counts
from sushisweep.errors import InputError, fold, known_name
from sushisweep.io import limits

_PART = 1_536  # the most games that a break can lose


class Part(NamedTuple):
    """Games that are stored together."""

    first: int
    seating: Counts
    wave: int = 0  # see TournamentPlan
    name: str = ""  # of its seating, among the entrants of its wave

    @property
    def players(self) -> int:
        return int(self.seating.shape[1])

    @property
    def key(self) -> str:
        """An extended tournament keeps the parts that it would play the same way."""
        return f"{self.players}/{self.first}/{self.name}" + f"/{self.wave}" * bool(self.wave)


@dataclass(frozen=True)
class TournamentPlan:
    """Entrants may join later, in waves. A wave plays those tables of the tournament of all so far
    that seat one of its own, so the games of earlier waves all stand."""

    entrants: tuple[Agent, ...]  # by name, unless the mode gives their order a meaning
    players: tuple[int, ...]
    mode: str
    games: int  # the least that each plays, at each number of players
    seed: int
    rules: str
    notes: tuple[str, ...] = ()  # on those that were skipped or stood in for
    as_tag: bool = False  # `games` are TAG's `matchups`: in all, or in `pairs` for each pair
    waves: tuple[int, ...] = ()  # in which each entrant joined, if any did after the first
    wave_keys: tuple[str, ...] = ()  # of the later waves: who played, and how

    @property
    def names(self) -> list[str]:
        return [agent.name for agent in self.entrants]

    @property
    def last_wave(self) -> int:
        return max(self.waves, default=0)

    def seated(self) -> list[Seated]:
        return list(itertools.product(self.entrants, self.players))

    def wave_of(self, tables: Counts) -> Counts:
        """That of each table's latest entrant."""
        return np.asarray(np.array(self.waves or [0] * len(self.entrants))[tables].max(axis=-1))

    def present(self, wave: int) -> Counts:
        return np.flatnonzero(self.wave_of(np.arange(len(self.entrants))[:, None]) <= wave)

    @functools.cached_property
    def _cycles(self) -> dict[tuple[int, int], tuple[Counts, Counts, int]]:
        """By wave and players: its entrants, the tables among them, and how often each plays."""
        cycles = {}
        for wave, players in itertools.product(range(self.last_wave + 1), self.players):
            present = self.present(wave)
            tables, games = self._cycle(len(present), players)
            own = tables[self.wave_of(present[tables]) == wave]
            cycles[wave, players] = present, own, games // len(tables)
        return cycles

    def weight(self, wave: int, players: int) -> float:
        """Of a game of this wave, so that all entrants meet equally often by weight."""
        tables, games = self._cycle(len(self.entrants), players)
        _, own, times = self._cycles[wave, players]
        return float((self.wave_of(tables) == wave).mean() * games / max(1, len(own) * times))

    def _cycle(self, agents: int, players: int) -> tuple[Counts, int]:
        """Its tables, and the games in as many whole cycles of them as are needed."""
        if not self.as_tag:
            tables = cycle(self.mode, agents, players, self.games)
            return tables, len(tables) * cycles_needed(tables, self.games)
        games = self.games * (math.comb(agents, 2) if self.mode == "pairs" else 1)
        tables = cycle(self.mode, agents, players, math.ceil(games * min(1, players / agents)))
        return tables, len(tables) * math.ceil(games / len(tables))

    @property
    def total_games(self) -> int:
        return sum(len(tables) * times for _, tables, times in self._cycles.values())

    def parts(self) -> Iterator[Part]:
        for (wave, _), (present, tables, times) in self._cycles.items():
            # A later wave may be played again with other newcomers.
            who = [self.wave_keys[wave - 1]] if wave else []
            for first in range(0, games := len(tables) * times, _PART):
                seating = tables[np.arange(first, min(games, first + _PART)) % len(tables)]
                yield Part(
                    first, present[seating], wave, f"{derive_seed(0, seating.tolist(), *who):x}"
                )

    def to_dict(self) -> dict[str, Any]:
        plain = {
            "players": list(self.players),
            "notes": list(self.notes),
            "waves": list(self.waves),
            "wave_keys": list(self.wave_keys),
        }
        rest = {name: getattr(self, name) for name in ("mode", "games", "seed", "rules", "as_tag")}
        return rest | plain | {"entrants": [*map(stored_agent, self.entrants)]}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "TournamentPlan":
        lists: dict[str, Any] = {
            name: tuple(data.get(name, ())) for name in ("players", "notes", "waves", "wave_keys")
        }
        lists["entrants"] = tuple(map(load_agent, data["entrants"]))
        return cls(**data | lists)


def plan_tournament(
    arguments: Sequence[AgentLike],
    players: int | str | Sequence[int] | None,
    games: int | None,
    mode: str | None,
    seed: int | None,
    rules: str | None,
    skip: Iterable[str],
    stand_in: Mapping[str, AgentLike] | None,
) -> TournamentPlan:
    """What is None comes from TAG's tournament file among the arguments, or else is the default."""
    sources, file = sources_of(arguments)
    entrants, notes = load_entrants(sources, skip, stand_in, file.budget if file else 0)
    if len(entrants) < 2:
        raise InputError("a tournament needs two agents or more; `match` measures one")
    mode = mode or (file.mode if file else MODES[0])
    mode = TAG_MODES.get(fold(str(mode))) or known_name(mode, MODES, "mode")
    placed = {"fixed": len(entrants), "one_vs_all": 1}.get(mode, 0)
    plan = TournamentPlan(
        (*entrants[:placed], *sorted(entrants[placed:], key=lambda agent: agent.name)),
        player_counts((file.players if file else 3) if players is None else players),
        mode,
        checked_games((file.matchups if file else 1000) if games is None else games),
        checked_seed(((file and file.seed) or 0) if seed is None else seed),
        rules_for(rules, entrants),
        tuple(notes),
        as_tag=games is None and file is not None,
    )
    if plan.total_games > limits.GAMES:
        raise InputError(
            f"this tournament has {plan.total_games:,} games, and the limit is {limits.GAMES:,}; "
            "lower the games"
        )
    for count in plan.players:
        try_heuristics(entrants, count, plan.rules)
    return plan
