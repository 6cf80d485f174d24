"""Our sampler beside TPE, two kinds of CMA-ES and a Gaussian process, measured on fresh games.

Usage: python benchmarks/tuners.py results/tuners
It needs the extra `benchmarks`, takes about two hours on two cores, and resumes. --help shows how
to run a part. `tuner_tables.py` then summarises the runs.
"""

import argparse
import json
import logging
import multiprocessing
import tempfile
import tomllib
import warnings
from pathlib import Path

import pandas as pd
from filelock import FileLock
from peer_tuners import answers_of_cma, answers_of_gaussian_process
from threadpoolctl import threadpool_limits

import sushisweep
from sushisweep.agents.parameters import plain
from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.matchup import derive_seed
from sushisweep.runs.manifest import manifest_path, read_manifest
from sushisweep.tuning.run import run_study
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep_file import load_sweep

SWEEPS = Path(__file__).resolve().parents[1] / "sweeps"
SMALL = {path.stem: path for path in sorted(SWEEPS.glob("small/*/*.toml"))}
SEEDS = range(1, 9)
FRESH_GAMES = 6_000
LONG_BUDGET, BEST_GAMES = 80_000, 24_000  # to find a small space's best agent, and to measure it
FINALISTS = 4
OURS = "sushisweep"
PEERS = ("separable CMA-ES", "CatCMAwM", "TPE", "Gaussian process")
BUDGETS = dict.fromkeys(SMALL, (10_000,)) | {
    "wide": (15_000, 50_000, 150_000),
    "own-file": (5_000, 15_000, 50_000),
    "full": (60_000,),
}
# own-file.toml is tuned with these ranges first, and then goes on with its own and half the budget.
TOO_NARROW = {"rollout_length": {"low": 0, "high": 8}, "pudding": {"low": 0, "high": 1}}
# The Gaussian process would take hours for the trials of a large space.
TUNERS = dict.fromkeys(SMALL, (OURS, *PEERS)) | {
    "wide": (OURS, *PEERS[:3]),
    "own-file": (OURS, *PEERS[:3], "widened"),
    "full": (OURS,),
}


def table_of(space: str, seed: int) -> dict:
    path = SMALL.get(space, SWEEPS / f"{space}.toml")
    table = tomllib.loads(path.read_text())
    if "heuristic" in table["agent"]:
        table["agent"]["heuristic"] = str(path.parent / table["agent"]["heuristic"])
    return table | {"seed": seed}


def answer_of_study(table: dict, folder: Path, arena: Arena, **study):
    """Run the study, or go on with the one in the folder."""
    sweep = load_sweep(table | {"study": study | {"confirm_games": 1, "curve_games": 0}})
    run_study(sweep, folder, manifest_path(folder) and read_manifest(folder), arena)
    return Study.read(read_manifest(folder)).answer


def tuned_agents(space: str, tuner: str, seed: int) -> dict:
    """By budget. A larger budget goes on from the smaller one."""
    table = table_of(space, seed)
    budgets = BUDGETS[space]
    with tempfile.TemporaryDirectory() as name, Arena(Threads(1)) as arena, threadpool_limits(1):
        folder = Path(name)
        if tuner == "widened":
            narrow = table | {"space": table["space"] | TOO_NARROW}
            half = budgets[-1] // 2
            return {  # by the games after the widening
                0: answer_of_study(narrow, folder, arena, budget=2 * half),
                half: answer_of_study(table, folder, arena, budget=half),
            }
        if tuner in (OURS, "TPE"):
            tpe = {"sampler": "tpe", "games": 250 if space in SMALL else 384}
            study = tpe if tuner == "TPE" else {}
            agents = (answer_of_study(table, folder, arena, budget=b, **study) for b in budgets)
        elif tuner == "Gaussian process":
            agents = answers_of_gaussian_process(load_sweep(table), budgets, arena)
        else:
            agents = answers_of_cma(load_sweep(table), tuner == "CatCMAwM", budgets, arena)
        return dict(zip(budgets, agents, strict=True))


def measured(case: tuple[str, str, int]) -> list[dict]:
    space, tuner, seed = case
    table = table_of(space, seed)
    rows = []
    for budget, agent in tuned_agents(*case).items():
        row = {"space": space, "tuner": tuner, "budget": budget, "seed": seed}
        row["win_rate"] = fresh_win_rate(agent, table, FRESH_GAMES, derive_seed(0, *case, budget))
        if space in SMALL:
            row["answer"] = values_of(agent, table)
        rows.append(row)
    return rows


def best_of(space: str, runs: list[dict]) -> dict:
    """The best of a long search's answer and the tuners' leading ones, measured on new games."""
    table = table_of(space, seed=0)
    sweep = load_sweep(table)
    with tempfile.TemporaryDirectory() as name, Arena(Threads(1)) as arena:
        finalists = [answer_of_study(table, Path(name), arena, budget=LONG_BUDGET)]
    leading = sorted(runs, key=lambda run: run["win_rate"])[-FINALISTS:]
    finalists += [sweep.agent.replace(json.loads(run["answer"])) for run in leading]

    def win_rate(agent, games: int, purpose: str) -> float:
        return fresh_win_rate(agent, table, games, derive_seed(0, space, purpose))

    best = max(finalists, key=lambda agent: win_rate(agent, BEST_GAMES // 2, "choice"))
    measured_rate = win_rate(best, BEST_GAMES, "measurement")
    return {"space": space, "win_rate": measured_rate, "answer": values_of(best, table)}


def fresh_win_rate(agent, table: dict, games: int, seed: int) -> float:
    against = table["opponents"]
    return sushisweep.match(agent, against=against, games=games, seed=seed, threads=1).win_rate


def values_of(agent, table: dict) -> str:
    return json.dumps({name: plain(agent[name]) for name in table["space"]})


def read_rows(file: Path) -> list[dict]:
    return pd.read_csv(file).to_dict("records") if file.exists() else []


def add_rows(file: Path, rows: list[dict]) -> None:
    """Several commands may work on one file at once."""
    with FileLock(Path(tempfile.gettempdir(), "sushisweep-tuners.lock")):
        pd.DataFrame(read_rows(file) + rows).round(4).to_csv(file, index=False)


def quiet() -> None:
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--space", action="append", choices=TUNERS)
    parser.add_argument("--tuner", action="append", choices=TUNERS["own-file"] + PEERS[3:])
    parser.add_argument("--processes", type=int)
    options = parser.parse_args()
    quiet()

    options.out.mkdir(parents=True, exist_ok=True)
    file = options.out / "runs.csv"
    done = {(row["space"], row["tuner"], row["seed"]) for row in read_rows(file)}
    cases = [
        (space, tuner, seed)
        for space in options.space or TUNERS
        for tuner in TUNERS[space]
        for seed in SEEDS
        if tuner in (options.tuner or TUNERS[space]) and (space, tuner, seed) not in done
    ]
    with multiprocessing.Pool(options.processes, initializer=quiet) as pool:
        for rows in pool.imap(measured, cases):
            add_rows(file, rows)

    best_file = options.out / "best.csv"
    known = {row["space"] for row in read_rows(best_file)}
    for space in [space for space in options.space or SMALL if space in SMALL.keys() - known]:
        runs = [row for row in read_rows(file) if row["space"] == space]
        if len(runs) == len(TUNERS[space]) * len(SEEDS):
            add_rows(best_file, [best_of(space, runs)])


if __name__ == "__main__":
    main()
