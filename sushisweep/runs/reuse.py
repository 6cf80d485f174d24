"""Whether the games in a folder are those that its agents would play today."""

from collections.abc import Iterable, Mapping
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.arena.fingerprint import Seated, play_fingerprint
from sushisweep.runs import migration


def plays_as_stored(
    stamp: Mapping[str, Any],
    seated: Iterable[Seated],
    rules: str,
    present: Iterable[Agent],
    in_combination: Iterable[Seated] = (),
) -> bool:
    """`seated` has the folder's agents, and `present` today's, among them any policies.

    `in_combination` has further agents of a sweep, which change several parameters at once.
    """
    seated, in_combination = list(seated), list(in_combination)
    if migration.may_have_wrong_games(stamp, (agent for agent, _ in seated + in_combination)):
        return False
    seated = migration.fingerprinted(stamp, seated, in_combination)
    return bool(play_fingerprint(seated, rules, present) == stamp["fingerprint"])
