"""How far our win rates lie from published ones, and whether luck can explain it."""

import math
from typing import Any

from pandas import DataFrame, isna

from sushisweep.arena.intervals import weighted_sum
from sushisweep.arena.tally import Estimate, wilson


def with_agreement(experiments: DataFrame) -> DataFrame:
    """Adds `gap` (ours less the published) and `agreement` (agrees, above or below)."""
    judged = [_judge(row) for row in experiments.to_dict("records")]
    return experiments.join(DataFrame(judged, experiments.index, ["gap", "agreement"]))


def agreement_text(experiments: DataFrame) -> str:
    """A sentence on the experiments that were not fitted, or nothing if none is published."""
    judged = with_agreement(experiments)
    words = judged.loc[~judged["fitted"].astype(bool), "agreement"].dropna().tolist()
    if not words:
        return ""
    return (
        f"Of the {len(words)} published win rates that were not fitted, ours agree with "
        f"{words.count('agrees')}, lie above {words.count('above')} and lie below "
        f"{words.count('below')} (at 95%, allowing for the luck in both)."
    )


def _judge(row: dict[Any, Any]) -> tuple[float, str | None]:
    ours, theirs, games = row["win_rate"], row["published_win_rate"], row["published_games"]
    if isna(theirs):
        if isna(row["published_win_rate_low"]):
            return math.nan, None
        # Only a range was published, so give it the benefit of its nearest point.
        theirs = min(max(ours, row["published_win_rate_low"]), row["published_win_rate_high"])
    low, high = (theirs, theirs) if isna(games) else wilson(theirs * games, int(games))[1:3]
    measured = Estimate(ours, row["win_rate_low"], row["win_rate_high"], math.nan)
    gap = weighted_sum([(1, measured), (-1, Estimate(theirs, low, high, math.nan))])
    return gap.value, "above" if gap.low > 0 else "below" if gap.high < 0 else "agrees"
