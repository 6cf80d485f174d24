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
SEEDS = range(1, 9)
FRESH_GAMES = 6_000
TPE_GAMES = 384
CMA_GAMES = 64  # for each candidate
POPULATION = 24
SIGMA = 0.2
OURS = "sushisweep"
RIVALS = ("separable CMA-ES", "CatCMAwM", "TPE")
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


def answer_of_study(table: dict, folder: Path, arena: Arena, **study):
    """Run the study, or go on with the one in the folder."""
    sweep = load_sweep(table | {"study": study | {"confirm_games": 1, "curve_games": 0}})
    run_study(sweep, folder, manifest_path(folder) and read_manifest(folder), arena)
    return Study.read(read_manifest(folder)).answer


def answers_of_cma(sweep, tuner: str, budgets, arena: Arena):
    """One for each budget: the average of the distribution's means over the last quarter."""
    ranges = [dimension for dimension in sweep.space if not dimension.choices]
    choices = [dimension for dimension in sweep.space if dimension.choices]
    start = {dimension.name: plain(sweep.agent[dimension.name]) for dimension in sweep.space}
    positions = [dimension.position(start[dimension.name]) for dimension in ranges]
    centre = np.clip(positions, 0.01, 0.99)
    sizes = np.array([len(dimension.choices) for dimension in choices])
    shared = {"seed": sweep.seed, "population_size": POPULATION, "sigma": SIGMA}
    is_mixed = tuner == "CatCMAwM"
    if is_mixed:
        box = np.tile([0.0, 1.0], (len(ranges), 1))
        search = CatCMAwM(x_space=box, c_space=sizes, mean=centre, cov=np.eye(len(box)), **shared)
    else:  # it has only numbers, so each option gets an equal part of a range
        options = [dimension.choices.index(start[dimension.name]) for dimension in choices]
        mean = np.concatenate([centre, (np.array(options) + 0.5) / sizes])
        search = SepCMA(mean, bounds=np.tile([0.0, 1.0], (len(mean), 1)), **shared)

    def agent_at(positions, options=None):
        if options is None:
            options = np.minimum(positions[len(ranges) :].clip(0) * sizes, sizes - 1).astype(int)
        values = {}
        for dimension, position in zip(ranges, positions.clip(0, 1), strict=False):
            values[dimension.name] = dimension.value_at(position)
        for dimension, option in zip(choices, options, strict=True):
            values[dimension.name] = dimension.choices[option]
        return sweep.agent.replace(values)

    means = []
    for budget in budgets:
        while len(means) < round(budget / (CMA_GAMES * POPULATION)):
            points = [search.ask() for _ in range(POPULATION)]
            if is_mixed:
                agents = [agent_at(point.x, point.c.argmax(axis=1)) for point in points]
            else:
                agents = [agent_at(point) for point in points]
            losses = losses_of(agents, sweep, len(means), arena)
            search.tell(list(zip(points, losses, strict=True)))
            means.append(search._mean.copy())
        late_mean = np.mean(means[-max(1, len(means) // 4) :], axis=0)
        yield agent_at(late_mean, search._q.argmax(axis=1) if is_mixed else None)


def losses_of(agents, sweep, generation: int, arena: Arena) -> list[float]:
    """As for our sampler, a candidate plays one seating, and its margin counts beside its wins."""
    matchups = [
        Matchup(
            agent,
            sweep.lineups,
            sweep.rules,
            seed=derive_seed(sweep.seed, generation, number),
            games=CMA_GAMES,
            first=number % 3,
            one_seating=True,
        )
        for number, agent in enumerate(agents)
    ]
    tallies = arena.play(matchups)
    return [-tally.win_rate - tally.close_margin / (10 * CMA_GAMES) for tally in tallies]


def measured(case: tuple[str, str, int]) -> list[dict]:
    """A row for each budget. A larger budget goes on from the smaller one."""
    space, tuner, seed = case
    table = table_of(space, seed)
    budgets = BUDGETS[space]
    with tempfile.TemporaryDirectory() as name, Arena(Threads(1)) as arena, threadpool_limits(1):
        folder = Path(name)
        if tuner == "widened":
            narrow = table | {"space": table["space"] | TOO_NARROW}
            half = budgets[-1] // 2
            answers = [
                answer_of_study(narrow, folder, arena, budget=2 * half),
                answer_of_study(table, folder, arena, budget=half),
            ]
            budgets = (0, half)  # the games after the widening
        elif tuner in (OURS, "TPE"):
            study = {"sampler": "tpe", "games": TPE_GAMES} if tuner == "TPE" else {}
            answers = [
                answer_of_study(table, folder, arena, budget=budget, **study) for budget in budgets
            ]
        else:
            answers = list(answers_of_cma(load_sweep(table), tuner, budgets, arena))
    rows = []
    for budget, answer in zip(budgets, answers, strict=True):
        result = sushisweep.match(
            answer,
            against=table["opponents"],
            games=FRESH_GAMES,
            seed=derive_seed(0, *case, budget),
            threads=1,
        )
        labels = {"space": space, "tuner": tuner, "budget": budget, "seed": seed}
        rows.append(labels | {"win_rate": result.win_rate})
    return rows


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
        (space, tuner, seed)
        for space in spaces or TUNERS
        for tuner in TUNERS[space]
        for seed in SEEDS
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
