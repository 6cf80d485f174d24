"""Whether measured win rates agree with published ones.

The difference of the two gets Newcombe's 95% interval, which joins their Wilson intervals. They
agree if it contains zero.
"""

import math
from typing import Any

from pandas import DataFrame, isna

from sushisweep.arena.intervals import weighted_sum
from sushisweep.arena.tally import Estimate, wilson


def marked_names(experiments: DataFrame) -> list[str]:
    """A star marks an experiment whose settings were fitted to the published result."""
    rows = zip(experiments["name"], experiments["fitted"], strict=True)
    return [f"{name} *" if is_fitted else name for name, is_fitted in rows]


def with_agreement(experiments: DataFrame) -> DataFrame:
    """Adds `gap` (measured minus published) and `agreement` (agrees, above or below)."""
    compared = [_compared(row) for row in experiments.to_dict("records")]
    return experiments.join(DataFrame(compared, experiments.index, ["gap", "agreement"]))


def agreement_text(experiments: DataFrame) -> str:
    """A sentence on the experiments that were not fitted, or nothing if none is published."""
    compared = with_agreement(experiments)
    verdicts = compared.loc[~compared["fitted"].astype(bool), "agreement"].dropna().tolist()
    if not verdicts:
        return ""
    return (
        f"Of the {len(verdicts)} published win rates that were not fitted, the measured ones agree "
        f"with {verdicts.count('agrees')}, lie above {verdicts.count('above')} and lie below "
        f"{verdicts.count('below')} (at 95%, allowing for the sampling error of both)."
    )


def _compared(row: dict[Any, Any]) -> tuple[float, str | None]:
    measured = Estimate(row["win_rate"], row["win_rate_low"], row["win_rate_high"], math.nan)
    rate = row["published_win_rate"]
    if isna(rate):
        if isna(row["published_win_rate_low"]):
            return math.nan, None
        # Only a range was published, so take its nearest point.
        rate = max(measured.value, row["published_win_rate_low"])
        rate = min(rate, row["published_win_rate_high"])
    games = row["published_games"]
    if isna(games):
        published = Estimate(rate, rate, rate, math.nan)
    else:
        published = wilson(rate * games, int(games))._replace(value=rate)
    gap = weighted_sum([(1, measured), (-1, published)])
    if gap.low > 0:
        return gap.value, "above"
    if gap.high < 0:
        return gap.value, "below"
    return gap.value, "agrees"
