"""Tunes each recipe of "Your own search" with the same budget, and ranks them on fresh games.

Usage: python benchmarks/recipes.py > results/recipes.csv
"""

from pathlib import Path

import pandas as pd

import sushisweep

ROOT = Path(__file__).resolve().parents[1]
FRESH_GAMES, FRESH_SEED = 12_000, 32


def tuned(sweep: Path) -> dict:
    run = sushisweep.run(sweep, ROOT / "runs" / "recipes" / sweep.stem)
    fresh = sushisweep.match(run.best, games=FRESH_GAMES, seed=FRESH_SEED)
    return {
        "recipe": sweep.stem,
        "win_rate": fresh.win_rate,
        "win_rate_low": fresh.win_rate_low,
        "win_rate_high": fresh.win_rate_high,
        "settings": "; ".join(f"{name} = {run.best[name]:.2g}" for name in run.sweep.varied),
    }


if __name__ == "__main__":
    table = pd.DataFrame(map(tuned, sorted((ROOT / "sweeps" / "recipes").glob("*.toml"))))
    print(table.sort_values("win_rate", ascending=False).round(4).to_csv(index=False), end="")
