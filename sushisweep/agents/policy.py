"""An agent that is a user's own function, such as a trained network."""

from collections.abc import Callable, Mapping
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.errors import InputError, shown
from sushisweep.io import values

STORED_KEY = "python_policy"


class Policy(Agent):
    """`function(observations, action_masks)` returns a legal action for each row.

    It is called from one thread at a time. A stored result keeps only the name. See
    docs/training.md.
    """

    def __init__(self, function: Callable[[Any, Any], Any], name: str) -> None:
        if not callable(function):
            raise InputError(f"a Policy needs a function, not {shown(function)}")
        super().__init__({"search": "none"})
        self.function = function
        self.label = values.text(name, "a Policy's name")
        self.name = name
        self._named_values = self._values

    def replace(self, changes: Mapping[str, Any]) -> "Agent":
        if changes:
            refuse_policy(self, "have its parameters changed or tuned")
        return self

    def with_written(self, names: frozenset[str]) -> "Agent":
        return self

    @property
    def budget_text(self) -> str:
        return "a Python policy"

    @property
    def identity(self) -> str:
        """A function cannot be compared, so arena/fingerprint.py tells two of one name apart."""
        return f"policy {self.label}"

    @property
    def values_text(self) -> str:
        return self.identity

    def __hash__(self) -> int:
        return hash(self.label)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Policy) and (self.label, self.function) == (
            other.label,
            other.function,
        )

    def __repr__(self) -> str:
        return f"Policy({self.function!r}, {self.label!r})"


def stored_policy(label: str) -> Policy:
    return Policy(_absent, label)


def _absent(*_: object) -> None:
    raise InputError(
        "a stored result keeps only a Policy's name; pass the Policy itself, in Python"
    )


def refuse_policy(agent: Agent, doing: str) -> None:
    if isinstance(agent, Policy):
        raise InputError(
            f"{agent.name} is a Policy, a Python function, so it cannot {doing}. It plays in "
            "`match`, `compare` and `tournament`, and as an opponent, on this machine's threads"
        )
