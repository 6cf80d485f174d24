"""Our sampler beside separable CMA-ES, CatCMAwM and TPE: the answer's win rate by games spent.

Usage: python benchmarks/tuners.py results/tuners [SPACE...]
It takes about an hour on two cores, and resumes. Every answer is measured on fresh games.
"""

import logging
import multiprocessing
import sys
import tempfile
import tomllib
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from cmaes import CatCMAwM, SepCMA
from matplotlib.figure import Figure
from threadpoolctl import threadpool_limits

import sushisweep
from sushisweep.agents.parameters import plain
from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.matchup import Matchup, derive_seed
from sushisweep.report.style import PAGE, figure_bytes, styled
from sushisweep.runs.manifest import manifest_path, read_manifest
from sushisweep.tuning.run import run_study
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep_file import load_sweep

SWEEPS = Path(__file__).parents[1] / "sweeps"
SEEDS, FRESH_GAMES = range(1, 9), 6_000
POPULATION, SIGMA, TPE_GAMES = 24, 0.2, 384
OURS, RIVALS = "sushisweep", ("separable CMA-ES", "CatCMAwM", "TPE")
BUDGETS = {
    "wide": (15_000, 50_000, 150_000),
    "own-file": (5_000, 15_000, 50_000),
    "full": (60_000,),
}
# own-file.toml is tuned with these ranges first, and then goes on with its own and half the budget.
TOO_NARROW = {"rollout_length": {"low": 0, "high": 8}, "pudding": {"low": 0, "high": 1}}
TUNERS = {"wide": (OURS, *RIVALS), "own-file": (OURS, *RIVALS, "widened"), "full": (OURS,)}


def table_of(space: str, seed: int) -> dict:
    table = tomllib.loads((SWEEPS / f"{space}.toml").read_text())
    if "heuristic" in table["agent"]:
        table["agent"]["heuristic"] = str(SWEEPS / table["agent"]["heuristic"])
    return table | {"seed": seed}


def studied(table: dict, folder: Path, arena: Arena, **study):
    sweep = load_sweep(table | {"study": study | {"confirm_games": 1, "curve_games": 0}})
    run_study(sweep, folder, manifest_path(folder) and read_manifest(folder), arena)
    return Study.read(read_manifest(folder)).answer


def evolved(sweep, tuner: str, budgets, arena: Arena):
    """With 64 games a candidate. It answers with the mean of its last quarter's means."""
    start = {one.name: plain(sweep.agent[one.name]) for one in sweep.space}
    ranges = [one for one in sweep.space if not one.choices]
    choices = [one for one in sweep.space if one.choices]
    centre = np.clip([one.position(start[one.name]) for one in ranges], 0.01, 0.99)
    sizes = np.array([len(one.choices) for one in choices])
    shared = {"seed": sweep.seed, "population_size": POPULATION, "sigma": SIGMA}
    if tuner == "CatCMAwM":
        box = np.tile([0.0, 1.0], (len(ranges), 1))
        search = CatCMAwM(x_space=box, c_space=sizes, mean=centre, cov=np.eye(len(box)), **shared)
    else:
        taken = np.array([one.choices.index(start[one.name]) for one in choices])
        mean = np.concatenate([centre, (taken + 0.5) / sizes])
        search = SepCMA(mean, bounds=np.tile([0.0, 1.0], (len(mean), 1)), **shared)

    def agent_at(places, options):
        values = {one.name: one.at(x) for one, x in zip(ranges, places.clip(0, 1), strict=False)}
        if options is None:
            options = np.minimum(places[len(ranges) :].clip(0) * sizes, sizes - 1).astype(int)
        picked = {one.name: one.choices[at] for one, at in zip(choices, options, strict=True)}
        return sweep.agent.replace(values | picked)

    means, is_mixed = [], tuner == "CatCMAwM"
    for budget in budgets:
        while len(means) < round(budget / (64 * POPULATION)):
            points = [search.ask() for _ in range(POPULATION)]
            agents = [
                agent_at(p.x, p.c.argmax(axis=1)) if is_mixed else agent_at(p, None) for p in points
            ]
            tallies = arena.play([
                Matchup(agent, sweep.lineups, sweep.rules,
                        derive_seed(sweep.seed, len(means), number), 64, number % 3, True)
                for number, agent in enumerate(agents)
            ])  # fmt: skip
            losses = [-tally.win_rate - tally.close_margin / 640 for tally in tallies]
            search.tell(list(zip(points, losses, strict=True)))
            means.append(search._mean.copy())
        late = np.mean(means[-max(1, len(means) // 4) :], axis=0)
        yield agent_at(late, search._q.argmax(axis=1) if is_mixed else None)


def measured(case: tuple[str, str, int]) -> list[dict]:
    """A larger budget goes on from the smaller one."""
    space, tuner, seed = case
    table, budgets = table_of(space, seed), BUDGETS[space]
    with tempfile.TemporaryDirectory() as name, Arena(Threads(1)) as arena, threadpool_limits(1):
        study = {"sampler": "tpe", "games": TPE_GAMES} if tuner == "TPE" else {}
        if tuner == "widened":
            narrow, budgets = table | {"space": table["space"] | TOO_NARROW}, (0, budgets[-1] // 2)
            answers = [studied(narrow, Path(name), arena, budget=2 * budgets[1])]
            answers.append(studied(table, Path(name), arena, budget=budgets[1]))
        elif tuner in (OURS, "TPE"):
            answers = [studied(table, Path(name), arena, budget=one, **study) for one in budgets]
        else:
            answers = list(evolved(load_sweep(table), tuner, budgets, arena))
    fresh = {"against": table["opponents"], "games": FRESH_GAMES, "threads": 1}
    return [
        {"space": space, "tuner": tuner, "budget": budget, "seed": seed}
        | {
            "win_rate": sushisweep.match(
                answer, seed=derive_seed(0, *case, budget), **fresh
            ).win_rate
        }
        for budget, answer in zip(budgets, answers, strict=True)
    ]


@styled()
def figure_of(summary: pd.DataFrame) -> Figure:
    figure = Figure((PAGE, 2.4), layout="constrained")
    for axes, space in zip(figure.subplots(1, 2), ("wide", "own-file"), strict=True):
        for tuner, marker in zip((OURS, *RIVALS), "os^D", strict=True):
            rows = summary[(summary["space"] == space) & (summary["tuner"] == tuner)]
            axes.errorbar(rows["budget"], rows["mean"], rows["sem"], marker=marker, label=tuner)
        axes.set(
            xscale="log", xlabel=f"games spent on {space}.toml", ylabel="the answer's win rate"
        )
        axes.set_xticks(BUDGETS[space], [f"{budget:,}" for budget in BUDGETS[space]])
        axes.minorticks_off()
        axes.grid(axis="y")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=4)
    return figure


def quiet() -> None:
    logging.disable(logging.WARNING)
    warnings.simplefilter("ignore")


def main(out: str, *spaces: str) -> None:
    Path(out).mkdir(parents=True, exist_ok=True)
    file = Path(out, "runs.csv")
    rows = pd.read_csv(file).to_dict("records") if file.exists() else []
    done = {(row["space"], row["tuner"], row["seed"]) for row in rows}
    cases = [
        (one, tuner, seed) for one in spaces or TUNERS for tuner in TUNERS[one] for seed in SEEDS
    ]
    with multiprocessing.Pool(initializer=quiet) as pool:
        for found in pool.imap(measured, [case for case in cases if case not in done]):
            rows += found
            pd.DataFrame(rows).round(4).to_csv(file, index=False)
    by_case = pd.DataFrame(rows).groupby(["space", "tuner", "budget"], sort=False)["win_rate"]
    summary = by_case.agg(["mean", "sem"]).round(4).reset_index()
    summary.to_csv(Path(out, "summary.csv"), index=False)
    Path(out, "tuners.png").write_bytes(figure_bytes(figure_of(summary), "png"))


if __name__ == "__main__":
    main(*sys.argv[1:])
