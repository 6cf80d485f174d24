"""Reading a parameter under a condition, and recording whether it was used.

Every parameter is read exactly once, under the condition in which it affects play. Where that
fails, the reader gives the default, and the condition says why.
"""

import functools
import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from sushisweep.agents.parameters import PARAMETERS

# The values that a sweep gives some parameters, in place of the agent's own.
Options = Mapping[str, Sequence[Any]]


class Condition(NamedTuple):
    holds: bool
    needs: str  # what must be true, for the list of parameters
    reason: str  # why it is not, to follow "because"

    def __and__(self, other: "Condition") -> "Condition":
        needs = "; ".join(filter(None, (self.needs, other.needs)))
        reason = other.reason if self.holds else self.reason
        return Condition(self.holds and other.holds, needs, reason)

    def __or__(self, other: "Condition") -> "Condition":
        return _either(self, other)

    def worded(self, needs: str | None = None, reason: str | None = None) -> "Condition":
        """In fewer words than its parts add up to."""
        return Condition(
            self.holds,
            self.needs if needs is None else needs,
            self.reason if reason is None else reason,
        )


@functools.lru_cache(maxsize=1024)  # each trial of a study joins the same few hundred
def _either(first: Condition, second: Condition) -> Condition:
    reasons = dict.fromkeys([*first.reason.split(" and "), *second.reason.split(" and ")])
    reason = " and ".join(filter(None, reasons))
    return Condition(first.holds or second.holds, f"{first.needs}, or {second.needs}", reason)


ALWAYS = Condition(True, "", "")
NEVER = Condition(False, "", "")


class Setting(NamedTuple):
    """A parameter as it is played. A test holds if any of its possible values passes."""

    name: str
    value: Any
    possible: Sequence[Any]
    is_used: Condition

    def is_one_of(self, *wanted: object) -> Condition:
        passes = any(value in wanted for value in self.possible)
        return self._test(passes, f"{self.name} = {_alternatives(wanted)}")

    def is_not(self, unwanted: object) -> Condition:
        passes = any(value != unwanted for value in self.possible)
        return self._test(passes, f"{self.name} != {_alternatives([unwanted])}")

    def is_above(self, bound: int) -> Condition:
        passes = any(value > bound for value in self.possible)
        return self._test(passes, f"{self.name} > {bound}")

    def is_below(self, bound: float) -> Condition:
        passes = any(value < bound for value in self.possible)
        return self._test(passes, f"{self.name} < {bound:,.0f}")

    def _test(self, passes: bool, needs: str) -> Condition:
        """No test of an unused parameter holds."""
        if not self.is_used.holds:
            return Condition(False, needs, self.is_used.reason)
        reason = "" if passes else f"{self.name} is {_alternatives(self.possible)}"
        return Condition(passes, needs, reason)


class ParameterReader:
    def __init__(self, values: Mapping[str, Any], options: Options) -> None:
        self._values = values
        self._options = options
        self.settings: dict[str, Setting] = {}

    def read(self, name: str, when: Condition = ALWAYS) -> Setting:
        assert name not in self.settings, f"{name} is read twice; join its conditions with |"
        value = self._values[name] if when.holds else PARAMETERS[name].default
        self.settings[name] = Setting(name, value, self._options.get(name) or [value], when)
        return self.settings[name]

    def read_all(self, *names: str, when: Condition) -> None:
        for name in names:
            self.read(name, when)

    def __getitem__(self, name: str) -> Setting:
        """One that has been read."""
        return self.settings[name]


def _alternatives(values: Sequence[object]) -> str:
    return " or ".join(map(_word, values))


@functools.lru_cache(maxsize=256, typed=True)  # each trial of a study asks for the same hundred
def _word(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else json.dumps(value)
