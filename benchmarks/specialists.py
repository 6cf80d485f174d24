"""Specialists from one study, beside a separate study for each condition, on fresh games.

Usage: python benchmarks/specialists.py > results/specialists.csv
`games` counts the games of the searches, for all four conditions together.
"""

import logging
import multiprocessing
import tempfile
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.matchup import derive_seed
from sushisweep.runs.manifest import read_manifest
from sushisweep.tuning.run import run_study
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep_file import load_sweep

SEEDS = range(1, 9)
FRESH_GAMES = 3072  # for each agent
SEPARATE_BUDGET = 8000  # for each condition
SHARES = (0.4, 0.7)  # of the separate studies' games
SWEEP = {
    "opponents": [{"base": "basic", "iterations": 25}],
    "agent": {"heuristic": str(Path(__file__).parents[1] / "sweeps" / "agents" / "outlook.py")},
    "conditions": {"players": [2, 4], "iterations": [12, 40]},
    "space": {
        "k": {"low": 0.02, "high": 3, "log": True},
        "rollout_length": {"low": 0, "high": 30},
        "envy": {"low": 0, "high": 2},
    },
}
CONDITIONS = load_sweep(SWEEP).conditions


def studied(table: dict, arena: Arena, **study) -> Study:
    sweep = load_sweep(table | {"study": study | {"confirm_games": 1, "curve_games": 0}})
    with tempfile.TemporaryDirectory() as name:
        run_study(sweep, Path(name), None, arena)
        return Study.read(read_manifest(Path(name)))


def agents_by_method(seed: int, arena: Arena) -> dict[tuple[str, int], list]:
    """An agent for each condition, by the method and its games."""
    table = SWEEP | {"seed": seed}
    total = SEPARATE_BUDGET * len(CONDITIONS)
    separate = []
    for condition in CONDITIONS:
        alone = {key: [level] for key, level in condition.levels.items()}
        study = studied(table | {"conditions": alone}, arena, budget=SEPARATE_BUDGET)
        separate.append(study.answer)
    agents = {("separate studies", total): separate}
    for share in SHARES:
        games = round(share * total)
        study = studied(table, arena, budget=games // 2, specialists=True)
        agents["specialists", games] = study.specialists
    return agents | {("one agent for all", games // 2): [study.answer] * len(CONDITIONS)}


def measured(seed: int) -> list[dict]:
    logging.disable(logging.WARNING)
    rows = []
    with Arena(Threads(1)) as arena, threadpool_limits(1):
        for (method, games), agents in agents_by_method(seed, arena).items():
            matchups = [
                condition.matchup(agent, derive_seed(seed, method, games, place), FRESH_GAMES)
                for place, (condition, agent) in enumerate(zip(CONDITIONS, agents, strict=True))
            ]
            rates = [tally.win_rate for tally in arena.play(matchups)]
            rows.append({"method": method, "games": games, "win_rate": sum(rates) / len(rates)})
    return rows


if __name__ == "__main__":
    with multiprocessing.Pool() as pool:
        results = pd.DataFrame([row for rows in pool.map(measured, SEEDS) for row in rows])
    summary = results.groupby(["method", "games"], sort=False)["win_rate"].agg(["mean", "sem"])
    print(summary.round(4).to_csv(), end="")
