"""A sweep's conditions: the tables, rules and fixed values under which one agent is measured.

A *key* is what varies, such as `players`, and a *level* is one of its values. A condition has one
level of each key. A sweep without keys has a single condition.
"""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain
from sushisweep.arena.matchup import Lineup, Matchup, derive_seed, lineup
from sushisweep.comparing.measures import MEASURES
from sushisweep.errors import InputError, fold, known_name, shown
from sushisweep.tuning.space import value_text

LINEUP = "lineup"
SEAT_KEYS = ("players", "opponents")
OWN_KEYS = (*SEAT_KEYS, "rules")  # any other key of [conditions] is a parameter
GAINS = ("gain", "gain_low", "gain_high", "p_value", "significant")
COLUMNS = ("agent", *MEASURES, *GAINS)  # of conditions.csv, after one for each key

Opponents = tuple[Agent, ...]
Keys = Mapping[str, tuple[Any, ...]]  # the values of each key; those of `opponents` are Opponents


@dataclass(frozen=True)
class Condition:
    levels: Mapping[str, Plain]  # by key, as tables show them
    lineup: Lineup
    rules: str
    changes: Mapping[str, Plain]  # to the measured agent

    @property
    def name(self) -> str:
        """As `export --condition` takes it."""
        return ",".join(f"{key}={value_text(level)}" for key, level in self.levels.items())

    @property
    def text(self) -> str:
        return ", ".join(f"{key} = {value_text(level)}" for key, level in self.levels.items())

    @property
    def identity(self) -> list[Any]:
        """Equal for conditions that play alike, whatever they are called."""
        return [self.rules, self.lineup.identity, sorted(self.changes.items())]

    def applied_to(self, agent: Agent) -> Agent:
        return _changed(agent, *self.changes.items()) if self.changes else agent

    def changing_only(self, names: Sequence[str]) -> "Condition":
        """For an agent that shares only these parameters with the sweep's own."""
        changes = {name: value for name, value in self.changes.items() if name in names}
        return replace(self, changes=changes)

    def matchup(self, agent: Agent, seed: int, games: int) -> Matchup:
        return Matchup(self.applied_to(agent), self.lineup, self.rules, seed, games)


@functools.lru_cache(maxsize=256)
def _changed(agent: Agent, *changes: tuple[str, Plain]) -> Agent:
    """Many conditions make the same changes, and describing an agent takes a millisecond."""
    return agent.replace(dict(changes))


def crossed(lineups: Sequence[Lineup], rules: str, keys: Keys) -> tuple[Condition, ...]:
    """Every combination. Several line-ups are the levels of one more key."""
    conditions = []
    for name, seats in zip(_numbered([seats.name for seats in lineups]), lineups, strict=True):
        for combination in itertools.product(*keys.values()):
            values = dict(zip(keys, combination, strict=True))
            levels = {key: _level(value) for key, value in values.items()}
            conditions.append(
                Condition(
                    levels={LINEUP: name, **levels} if len(lineups) > 1 else levels,
                    lineup=_reseated(seats, values),
                    rules=values.get("rules", rules),
                    changes={key: value for key, value in values.items() if key not in OWN_KEYS},
                )
            )
    return tuple(conditions)


def seating(opponents: Opponents, players: int, layer: Mapping[str, Any]) -> tuple[Opponents, int]:
    """After a layer's `opponents` and `players`, either of which may be missing."""
    given = layer.get("opponents") or ()
    opponents = given or opponents
    if len(given) > 1:
        players = len(given) + 1
    elif len(set(opponents)) == 1:
        opponents = opponents[:1]
    return opponents, layer.get("players") or players


def _reseated(seats: Lineup, values: Mapping[str, Any]) -> Lineup:
    if not values.keys() & SEAT_KEYS:
        return seats
    return lineup(*seating(seats.opponents, seats.players, values), seats.fixed_order)


def _level(value: Plain | Opponents) -> Plain:
    return ", ".join(agent.name for agent in value) if isinstance(value, tuple) else value


def _numbered(names: list[str]) -> list[str]:
    """A line-up may be listed twice, to give it more weight."""
    seen = Counter[str]()
    numbered = []
    for name in names:
        seen[name] += 1
        numbered.append(name if seen[name] == 1 else f"{name} #{seen[name]}")
    return numbered


def levels_by_key(conditions: Sequence[Condition]) -> dict[str, list[Plain]]:
    return {
        key: list(dict.fromkeys(condition.levels[key] for condition in conditions))
        for key in conditions[0].levels
    }


def identity_under(conditions: Sequence[Condition], agent: Agent) -> list[Any]:
    """All that decides the agent's games under these conditions, apart from the seed."""
    return [
        part
        for condition in conditions
        for part in (
            condition.rules,
            condition.applied_to(agent).identity,
            condition.lineup.identity,
        )
    ]


def spread(
    conditions: Sequence[Condition], agent: Agent, seed: int, games: int
) -> dict[int, Matchup]:
    """So many games, divided evenly. By each condition's place, unless no game is left for it."""
    return {
        place: condition.matchup(
            agent,
            seed=derive_seed(seed, "lineup", place) if place else seed,
            games=len(range(place, games, len(conditions))),
        )
        for place, condition in enumerate(conditions[:games])
    }


def named_condition(conditions: Sequence[Condition], given: str | Mapping[str, Any]) -> int:
    """The place of the one that has these levels. Text is written as "players=2,iterations=50"."""
    names = [condition.name for condition in conditions]
    if given in names:
        return names.index(str(given))
    keys = levels_by_key(conditions)
    wanted = {}
    for typed_key, typed_level in (_pairs(given) if isinstance(given, str) else given).items():
        key = known_name(typed_key, keys, "key")
        wanted[key] = _known_level(key, typed_level, keys[key])
    if missing := [key for key in keys if key not in wanted and len(keys[key]) > 1]:
        raise InputError(
            f"the condition needs a value of {missing[0]} too, as in {conditions[0].name}"
        )
    return next(
        place
        for place, condition in enumerate(conditions)
        if wanted.items() <= condition.levels.items()
    )


def _pairs(text: str) -> dict[str, str]:
    """An agent's name may hold commas and equals signs too, as in basic(k=1, voters=2)."""
    pairs = {}
    for part in re.split(r",(?=\s*[\w.]+\s*=)(?![^(]*\))", text):
        key, equals, level = part.partition("=")
        if not equals:
            raise InputError(
                f"a condition is written as players=2,iterations=50, not {shown(text)}"
            )
        pairs[key.strip()] = level.strip()
    return pairs


def _known_level(key: str, typed: Any, levels: list[Plain]) -> Plain:
    text = value_text(typed)
    for level in levels:
        if text == value_text(level) or _is_same_number(text, level):
            return level
    respelt = [level for level in levels if isinstance(level, str | bool)]
    if found := [level for level in respelt if fold(value_text(level)) == fold(text)]:
        return found[0]
    listed = "; ".join(map(value_text, levels))
    raise InputError(f"the study has no condition with {key} = {text}. Its values are: {listed}")


def _is_same_number(text: str, level: Plain) -> bool:
    try:
        return not isinstance(level, str | bool) and float(text) == level
    except ValueError:
        return False
