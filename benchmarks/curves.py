"""The width and coverage of a study's curves, on simulated games whose win rates are known.

Usage: python benchmarks/curves.py > results/curves.csv
Each study has as many games as the demo's ten curves. `raw` is the width of the interval that a
point would have from its own games alone.
"""

import multiprocessing
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri
from threadpoolctl import threadpool_limits

from sushisweep.arena.tally import Tally
from sushisweep.comparing.fitting import Curve
from sushisweep.tuning.curves import ROUNDS, importance, next_games

DEMO = tomllib.loads((Path(__file__).parents[1] / "sweeps" / "quick.toml").read_text())["study"]
STUDIES = 100
GAMES = DEMO["curve_games"]
POINTS = np.linspace(0, 1, 17)
TRUTHS = {
    "flat": lambda x: 0.85 + 0 * x,
    "rise of 0.03": lambda x: 0.84 + 0.03 * x,
    "first step of 0.03": lambda x: 0.87 - 0.03 * np.exp(-x / 0.1),
    "hill of 0.03": lambda x: 0.87 - 0.12 * (x - 0.5) ** 2,
    "hill": lambda x: 0.8 - 0.5 * (x - 0.4) ** 2,
    "sharp peak": lambda x: 0.6 + 0.2 * np.exp(-abs(x - 0.44) / 0.07),
    "narrow bump": lambda x: 0.7 + 0.1 * np.exp(-(((x - 0.6) / 0.06) ** 2)),
    "step": lambda x: 0.6 + 0.15 * (x > 0.6),
    "wave": lambda x: 0.45 + 0.1 * np.sin(3 * x),
    "cliff": lambda x: 0.87 - 0.4 * (x - 0.3) ** 2 - 0.2 * np.exp(-x / 0.08),
}


def played(rng: np.random.Generator, win_rate: float, games: float) -> Tally:
    margins = np.rint(0.5 + 9 * (ndtri(win_rate) + rng.standard_normal(round(games))))
    wins = int((margins > 0).sum())
    return Tally(len(margins), wins, margin=margins.sum(), margin_squares=margins @ margins)


def curves_of(tallies: dict[str, dict[float, Tally]]) -> list[Curve]:
    return [
        Curve(name, list(points), list(points.values()), places=list(points))
        for name, points in tallies.items()
    ]


def study(seed: int) -> list[dict]:
    """Play the curves in rounds, as a study does, and compare their bands with the truth."""
    rng = np.random.default_rng(seed)
    first_share, *later_shares = ROUNDS.values()
    tallies = {}
    for name, truth in TRUTHS.items():
        # The tuned value lies near the peak, and has the confirmation's games.
        tuned = float(np.clip(POINTS[truth(POINTS).argmax()] + rng.normal(0, 0.08), 0.01, 0.99))
        games_at = dict.fromkeys(POINTS.tolist(), first_share * GAMES)
        games_at[tuned] = DEMO["confirm_games"]
        tallies[name] = {x: played(rng, truth(x), games_at[x]) for x in sorted(games_at)}
    for share in later_shares:
        total = int(share * GAMES * len(POINTS) * len(TRUTHS))
        for (name, x), games in next_games(curves_of(tallies), total, GAMES).items():
            tallies[name][x] += played(rng, TRUTHS[name](x), games)

    curves = curves_of(tallies)
    is_found = {row.parameter: row.important for row in importance(curves)}
    rows = []
    for curve in curves:
        truth = TRUTHS[curve.parameter](np.array(curve.values))
        low, high = np.quantile(curve.draws, [0.025, 0.975], axis=0)
        raw_widths = 2 * 1.96 * np.sqrt(truth * (1 - truth) / GAMES)
        rows.append(
            {
                "truth": curve.parameter,
                "covered": np.mean((low <= truth) & (truth <= high)),
                "width": np.mean(high - low),
                "raw": raw_widths.mean(),
                "found": is_found[curve.parameter],
            }
        )
    return rows


if __name__ == "__main__":
    with multiprocessing.Pool(initializer=threadpool_limits, initargs=[1]) as pool:
        table = pd.DataFrame([row for rows in pool.map(study, range(STUDIES)) for row in rows])
    print(table.groupby("truth", sort=False).mean().round(4).to_csv(), end="")
