"""How often a study reports an interaction, on simulated games whose win rates are known.

Usage: python benchmarks/interactions.py > results/interactions.csv
Each study has three parameters, four conditions and the default numbers of games. Its search is
skipped, and the answer is drawn near the best values for all conditions.
"""

import multiprocessing
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import ndtri
from threadpoolctl import threadpool_limits

from sushisweep.arena.arena import Arena
from sushisweep.tuning import interactions
from sushisweep.tuning.fresh import FreshGames
from sushisweep.tuning.revisions import Revision, Since
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep_file import load_sweep
from sushisweep.tuning.trials import Generation, StudyLedger

sys.path.append(str(Path(__file__).parents[1] / "tests" / "helpers"))
from simulated import DEVIATION, SimulatedTables

WORTH = 0.05  # what each table size loses by the other's best value
NAMES = ("k", "hand_weight", "played_weight")
SWEEP = {
    "agent": {"base": "paper"},
    "conditions": {"players": [2, 5], "iterations": [50, 200]},
    "space": {name: {"low": 0, "high": 1} for name in NAMES},
}
# The effect of played_weight on the win rate, at a large table and at a small one.
TRUTHS = {
    "no interaction": lambda x, is_large: 0,
    "a hill moves": lambda x, is_large: -WORTH * ((x - (0.65 if is_large else 0.35)) / 0.3) ** 2,
    "a slope turns": lambda x, is_large: WORTH * (x if is_large else 1 - x),
    "a sharp peak moves": lambda x, is_large: WORTH * (abs(x - (0.7 if is_large else 0.3)) < 0.15),
}
STUDIES = {"no interaction": 100} | dict.fromkeys(list(TRUTHS)[1:], 50)


def win_rate(truth: str, agent, players: int) -> float:
    """The baselines differ, and the other two parameters matter twice as much at a small table."""
    is_large = players > 2
    baseline = (0.35 if is_large else 0.7) + (0.06 if agent["iterations"] > 50 else -0.06)
    hill = -0.3 * (agent["k"] - 0.4) ** 2
    cliff = -0.1 * np.exp(-agent["hand_weight"] / 0.1)
    others = (hill + cliff) * (0.5 if is_large else 1)
    return max(0.02, baseline + others + TRUTHS[truth](agent["played_weight"], is_large))


def study_of(case: tuple[str, int]) -> dict:
    truth, seed = case
    revision = Revision(1, load_sweep(SWEEP | {"seed": seed}), "", Since(1, 1, 1), {})
    study = Study([revision], revision, StudyLedger())
    values = np.random.default_rng(seed).normal([0.4, 0.6, 0.5], 0.1).clip(0, 1).round(3)
    answer = dict(zip(NAMES, values.tolist(), strict=True))
    study.ledger.store_generation(Generation([], [], answer))

    def margin(agent, players: int) -> float:
        return 0.5 + DEVIATION * ndtri(win_rate(truth, agent, players))

    FreshGames(study, Arena(SimulatedTables(margin))).confirm_and_explain()
    table = interactions.table_with_conditions(study)
    is_true = (table["parameter"] == "played_weight") & (table["key"] == "players")
    is_true &= truth != "no interaction"
    return {
        "truth": truth,
        "found": table["significant"][is_true].any(),
        "false_with_conditions": table["significant"][~is_true].any(),
        "false_with_parameter": interactions.table_with_parameter(study)["significant"].any(),
        "test_games": table["games"].sum(),
    }


if __name__ == "__main__":
    cases = [(truth, seed) for truth, count in STUDIES.items() for seed in range(count)]
    with multiprocessing.Pool(initializer=threadpool_limits, initargs=[1]) as pool:
        results = pd.DataFrame(pool.map(study_of, cases))
    summary = results.groupby("truth", sort=False).mean().assign(studies=STUDIES)
    print(summary.round(3).to_csv(), end="")
