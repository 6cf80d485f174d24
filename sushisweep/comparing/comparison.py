"""Which of two agents is stronger, with an interval that stays valid when play stops early."""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from sushisweep.agents.agent import Agent
from sushisweep.arena.arena import Arena
from sushisweep.arena.intervals import difference
from sushisweep.arena.tally import Tally
from sushisweep.comparing.setting import Setting
from sushisweep.io import limits, values

Verdict = Literal["first", "second", "equivalent", "undecided"]

MARGIN = 0.01
CAP = 200_000  # at the default margin, enough for a verdict whatever the true difference
_ERROR_RATE = 0.05
_FIRST_LOOK = 480  # a multiple of every player count, so that seats stay balanced


@dataclass(frozen=True)
class Comparison:
    """Two win rates against the same opponents. `difference` is the first less the second."""

    first: str
    second: str
    games: int  # for each agent
    first_win_rate: float
    second_win_rate: float
    difference: float
    difference_low: float
    difference_high: float
    margin: float
    verdict: Verdict  # "first" and "second" name the stronger agent

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        conclusion = {
            "first": f"The first agent, {self.first}, is stronger.",
            "second": f"The second agent, {self.second}, is stronger.",
            "equivalent": f"Their win rates differ by less than {self.margin:g}.",
            "undecided": "These games cannot tell which is stronger; play more.",
        }[self.verdict]
        return (
            f"first:  {self.first} won {self.first_win_rate:.4f} of {self.games:,} games\n"
            f"second: {self.second} won {self.second_win_rate:.4f} of {self.games:,} games\n"
            f"difference: {self.difference:+.4f} "
            f"(95%: {self.difference_low:+.4f} to {self.difference_high:+.4f})\n{conclusion}"
        )


def compare_agents(
    arena: Arena,
    a: Agent,
    b: Agent,
    setting: Setting,
    games: int | None = None,
    margin: float = MARGIN,
    max_games: int = CAP,
) -> Comparison:
    """Play `games` with each agent or, given none, until a verdict or `max_games`."""
    margin = values.number(margin, "margin", 0, 1)
    cap = values.whole_number(max_games, "max_games", 1, limits.GAMES)
    looks = _looks(cap) if games is None else [values.whole_number(games, "games", 1, limits.GAMES)]
    # Each look gets a share of the error rate, so all of the intervals hold at once.
    confidence = 1 - _ERROR_RATE / len(looks)
    # Shared deals hardly reduce the noise in this game, and the interval assumes none are shared.
    first = second = Tally()
    for look in looks:
        more = arena.play([
            setting.matchup(agent, look - first.games, "compare", side, first=first.games)
            for side, agent in enumerate((a, b))
        ])  # fmt: skip
        first, second = first + more[0], second + more[1]
        gap = difference(first, second, confidence=confidence)
        verdict = _verdict(gap.low, gap.high, margin)
        if verdict != "undecided":
            break
    return Comparison(
        a.name, b.name, first.games, first.win_rate, second.win_rate,
        gap.value, gap.low, gap.high, margin, verdict,
    )  # fmt: skip


def _looks(cap: int) -> list[int]:
    """The numbers of games after which play may stop: each is twice the last, up to the cap."""
    doubled = (_FIRST_LOOK << step for step in range(cap.bit_length()))
    return [*(games for games in doubled if games < cap), cap]


def _verdict(low: float, high: float, margin: float) -> Verdict:
    if low > 0:
        return "first"
    if high < 0:
        return "second"
    return "equivalent" if -margin < low and high < margin else "undecided"
