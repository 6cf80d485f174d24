"""Which of two agents is stronger: a group sequential test of two win rates.

The difference gets Newcombe's interval (Newcombe, 1998), which joins the two Wilson intervals. It
is examined at a few planned numbers of games, called looks, and play stops at the first verdict.
With L looks each interval has the confidence 1 - 0.05 / L (Bonferroni's correction), so the result
is valid wherever play stops.
"""

from dataclasses import asdict, dataclass
from typing import Any, Literal

from sushisweep.agents.agent import Agent
from sushisweep.arena.arena import Arena
from sushisweep.arena.intervals import difference
from sushisweep.arena.tally import Estimate, Tally
from sushisweep.comparing.setting import Setting
from sushisweep.io import limits, values

Verdict = Literal["first", "second", "equivalent", "undecided"]

MARGIN = 0.01
CAP = 200_000  # at the default margin, enough games for a verdict whatever the true difference
_ERROR_RATE = 0.05
_FIRST_LOOK = 480  # a multiple of every player count, so that seats stay balanced


@dataclass(frozen=True)
class Comparison:
    """Two win rates against the same opponents. `difference` is the first minus the second."""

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
            "undecided": "There is no significant difference. More games may find one.",
        }[self.verdict]
        return (
            f"first:  {self.first} won {self.first_win_rate:.4f} of {self.games:,} games\n"
            f"second: {self.second} won {self.second_win_rate:.4f} of {self.games:,} games\n"
            f"difference: {self.difference:+.4f} "
            f"(95%: {self.difference_low:+.4f} to {self.difference_high:+.4f})\n{conclusion}"
        )


def compare_agents(
    arena: Arena,
    first: Agent,
    second: Agent,
    setting: Setting,
    games: int | None = None,
    margin: float = MARGIN,
    max_games: int = CAP,
) -> Comparison:
    """Play `games` with each agent. Without that number, play until a verdict or `max_games`."""
    margin = values.number(margin, "margin", 0, 1)
    max_games = values.whole_number(max_games, "max_games", 1, limits.GAMES)
    if games is None:
        looks = _looks(max_games)
    else:
        looks = [values.whole_number(games, "games", 1, limits.GAMES)]
    confidence = 1 - _ERROR_RATE / len(looks)
    first_tally = second_tally = Tally()
    for look in looks:
        played = first_tally.games
        # Each side gets its own deals. Shared deals hardly reduce the variance in this game.
        matchups = [
            setting.matchup(agent, look - played, "compare", side, first=played)
            for side, agent in enumerate((first, second))
        ]
        first_batch, second_batch = arena.play(matchups)
        first_tally += first_batch
        second_tally += second_batch
        gap = difference(first_tally, second_tally, confidence=confidence)
        verdict = _verdict(gap, margin)
        if verdict != "undecided":
            break
    return Comparison(
        first=first.name,
        second=second.name,
        games=first_tally.games,
        first_win_rate=first_tally.win_rate,
        second_win_rate=second_tally.win_rate,
        difference=gap.value,
        difference_low=gap.low,
        difference_high=gap.high,
        margin=margin,
        verdict=verdict,
    )


def _looks(max_games: int) -> list[int]:
    """The numbers of games after which play may stop. They double, up to the maximum."""
    looks = []
    games = _FIRST_LOOK
    while games < max_games:
        looks.append(games)
        games *= 2
    return [*looks, max_games]


def _verdict(gap: Estimate, margin: float) -> Verdict:
    if gap.low > 0:
        return "first"
    if gap.high < 0:
        return "second"
    if -margin < gap.low and gap.high < margin:
        return "equivalent"
    return "undecided"
