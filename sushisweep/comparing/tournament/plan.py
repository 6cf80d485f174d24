"""The games that a tournament is to play, and that plan as plain data for its folder.

Entrants may join later. Those that join together form a wave, and the first entrants are wave 0. A
wave takes the schedule for all entrants so far, and plays only the tables that seat one of its
own. The games of earlier waves therefore stay valid.
"""

import functools
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import AgentLike, load_agent, stored_agent
from sushisweep.arena.checks import check_at_table, checked_games, checked_seed, rules_for
from sushisweep.arena.fingerprint import Seated
from sushisweep.arena.matchup import derive_seed
from sushisweep.arena.played import Counts
from sushisweep.comparing.tournament.entrants import load_entrants, sources_of
from sushisweep.comparing.tournament.schedule import MODES, cycle, cycles_needed
from sushisweep.comparing.tournament.tag_tournament import TAG_MODES, player_counts
from sushisweep.errors import InputError, fold, known_name
from sushisweep.io import limits

_DEFAULT_PLAYERS = 3
_DEFAULT_GAMES = 1000
_PART = 1_536  # games that are stored together, and so the most that an interruption can lose


class Part(NamedTuple):
    """Games that are stored together."""

    first: int  # the number of its first game
    seating: Counts  # the entrant in each game and seat
    wave: int
    digest: str  # a hash of who sits where

    @property
    def players(self) -> int:
        return int(self.seating.shape[1])

    @property
    def key(self) -> str:
        """In the ledger. An extended tournament keeps the parts whose keys stay the same."""
        key = f"{self.players}/{self.first}/{self.digest}"
        return f"{key}/{self.wave}" if self.wave else key


class _Schedule(NamedTuple):
    """The games of one wave, at one number of players."""

    tables: Counts  # with entrants numbered among those present in the wave
    repeats: int

    @property
    def games(self) -> int:
        return len(self.tables) * self.repeats


@dataclass(frozen=True)
class TournamentPlan:
    entrants: tuple[Agent, ...]  # sorted by name, unless the mode gives their order a meaning
    players: tuple[int, ...]
    mode: str
    games: int  # the least that each entrant plays, at each number of players
    seed: int
    rules: str
    notes: tuple[str, ...] = ()  # on agents that were skipped or replaced
    as_tag: bool = False  # `games` is TAG's `matchups`: the total, or in `pairs` that of each pair
    waves: tuple[int, ...] = ()  # each entrant's; empty if all are in wave 0
    wave_keys: tuple[str, ...] = ()  # for each later wave, a hash of its agents and their play

    @property
    def names(self) -> list[str]:
        return [agent.name for agent in self.entrants]

    @property
    def entrant_waves(self) -> Counts:
        return np.array(self.waves or [0] * len(self.entrants))

    @property
    def last_wave(self) -> int:
        return max(self.waves, default=0)

    @property
    def total_games(self) -> int:
        return sum(schedule.games for schedule in self._schedules.values())

    def seated(self) -> list[Seated]:
        return list(itertools.product(self.entrants, self.players))

    def present(self, wave: int) -> Counts:
        """The entrants that had joined by this wave."""
        return np.flatnonzero(self.entrant_waves <= wave)

    def weight(self, wave: int, players: int) -> float:
        """The weight of one game of this wave, such that all entrants meet equally often."""
        tables, repeats = self._full_schedule(len(self.entrants), players)
        games_due = (self._wave_of(tables) == wave).mean() * (len(tables) * repeats)
        return float(games_due / max(1, self._schedules[wave, players].games))

    def parts(self) -> Iterator[Part]:
        for (wave, _), schedule in self._schedules.items():
            # A later wave may be played again with other newcomers.
            wave_key = [self.wave_keys[wave - 1]] if wave else []
            for first in range(0, schedule.games, _PART):
                games = np.arange(first, min(schedule.games, first + _PART))
                seating = schedule.tables[games % len(schedule.tables)]
                digest = f"{derive_seed(0, seating.tolist(), *wave_key):x}"
                yield Part(first, self.present(wave)[seating], wave, digest)

    def _wave_of(self, tables: Counts) -> Counts:
        """A table belongs to the wave of its latest entrant."""
        return np.asarray(self.entrant_waves[tables].max(axis=-1))

    @functools.cached_property
    def _schedules(self) -> dict[tuple[int, int], _Schedule]:
        """By wave and by the number of players."""
        schedules = {}
        for wave, players in itertools.product(range(self.last_wave + 1), self.players):
            present = self.present(wave)
            tables, repeats = self._full_schedule(len(present), players)
            is_new = self._wave_of(present[tables]) == wave
            schedules[wave, players] = _Schedule(tables[is_new], repeats)
        return schedules

    def _full_schedule(self, agents: int, players: int) -> _Schedule:
        """As if all those agents had entered at once."""
        if not self.as_tag:
            tables = cycle(self.mode, agents, players, self.games)
            return _Schedule(tables, cycles_needed(tables, self.games))
        total = self.games * math.comb(agents, 2) if self.mode == "pairs" else self.games
        games_each = math.ceil(total * min(1, players / agents))
        tables = cycle(self.mode, agents, players, games_each)
        return _Schedule(tables, math.ceil(total / len(tables)))

    def to_dict(self) -> dict[str, Any]:
        return {
            "mode": self.mode,
            "games": self.games,
            "seed": self.seed,
            "rules": self.rules,
            "as_tag": self.as_tag,
            "players": list(self.players),
            "notes": list(self.notes),
            "waves": list(self.waves),
            "wave_keys": list(self.wave_keys),
            "entrants": [stored_agent(agent) for agent in self.entrants],
        }

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "TournamentPlan":
        fields: dict[str, Any] = data | {"entrants": tuple(map(load_agent, data["entrants"]))}
        for name in ("players", "notes", "waves", "wave_keys"):
            fields[name] = tuple(data.get(name, ()))
        return cls(**fields)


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
    """A setting that is None comes from TAG's tournament file, or else is the default."""
    sources, file = sources_of(arguments)
    entrants, notes = load_entrants(sources, skip, stand_in, file.budget if file else 0)
    if len(entrants) < 2:
        raise InputError("a tournament needs two agents or more; `match` measures one")
    as_tag = file is not None and games is None
    if players is None:
        players = file.players if file else _DEFAULT_PLAYERS
    if games is None:
        games = file.matchups if file else _DEFAULT_GAMES
    if seed is None:
        seed = file.seed if file else 0
    if not mode:
        mode = file.mode if file else "round_robin"
    mode = TAG_MODES.get(fold(str(mode))) or known_name(mode, MODES, "mode")
    plan = TournamentPlan(
        entrants=_in_order(entrants, mode),
        players=player_counts(players),
        mode=mode,
        games=checked_games(games),
        seed=checked_seed(seed),
        rules=rules_for(rules, entrants),
        notes=tuple(notes),
        as_tag=as_tag,
    )
    if plan.total_games > limits.GAMES:
        raise InputError(
            f"this tournament has {plan.total_games:,} games, and the limit is {limits.GAMES:,}; "
            "lower the games"
        )
    for count in plan.players:
        check_at_table(entrants, count, plan.rules)
    return plan


def _in_order(entrants: list[Agent], mode: str) -> tuple[Agent, ...]:
    """Sorted by name, so that the order of the arguments matters only where the mode uses it."""
    if mode == "fixed":
        return tuple(entrants)
    if mode == "one_vs_all":
        return entrants[0], *sorted(entrants[1:], key=lambda agent: agent.name)
    return tuple(sorted(entrants, key=lambda agent: agent.name))
