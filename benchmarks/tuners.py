"""The tuner beside TPE, random search and plain CMA-ES: win rate against games spent.

Usage: python benchmarks/tuners.py results/tuners
It takes about 10 minutes on two cores, and resumes. Every answer is measured on fresh games.
"""

import logging
import sys
import tempfile
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
from cmaes import CMA

import sushisweep
from sushisweep.agents.parameters import plain
from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.matchup import Matchup, derive_seed
from sushisweep.report.style import add_caption, figure_bytes, new_figure, styled
from sushisweep.tuning.record import read_run
from sushisweep.tuning.run import run_study
from sushisweep.tuning.sweep_file import load_sweep

SWEEPS = Path(__file__).parents[1] / "sweeps"
SEEDS, FRESH_GAMES, TRIAL_GAMES = (1, 2, 3, 4), 10_000, 256
NARROW = {
    "k": {"low": 0.01, "high": 3.0, "log": True},
    "rave_k": {"low": 0, "high": 500},
    **{f"{part}_weight": {"low": 0, "high": 3} for part in ("played", "hand")},
    **{f"opponent_{part}_weight": {"low": 0, "high": 10} for part in ("played", "hand")},
}
CASES = [
    *(("wide", "sushisweep", budget) for budget in (15_000, 30_000)),
    *(("wide", rival, 30_000) for rival in ("CMA-ES", "TPE", "random")),
    ("narrow", "sushisweep", 20_000),
    ("full", "sushisweep", 60_000),
    ("wide", "sushisweep", 150_000),
]


def table_of(space: str, seed: int) -> dict:
    table = tomllib.loads((SWEEPS / f"{'full' if space == 'narrow' else space}.toml").read_text())
    return table | {"seed": seed} | ({"space": NARROW} if space == "narrow" else {})


def studied(table: dict, arena: Arena, study: dict, folder: str):
    sweep = load_sweep(table | {"study": study | {"confirm_games": 1, "curve_games": 0}})
    run_study(sweep, folder, arena)
    record = read_run(folder)
    return record.summary["search_games"], record.best


def answers(space: str, tuner: str, budget: int, seed: int, arena: Arena):
    """The games spent and the answer: for a rival, at half of the budget too."""
    table = table_of(space, seed)
    with tempfile.TemporaryDirectory() as folder:
        if tuner == "sushisweep":
            yield budget, *studied(table, arena, {"budget": budget}, folder)
        elif tuner == "CMA-ES":
            yield from plain_cma(load_sweep(table), budget, arena)
        else:
            for games in (budget // 2, budget):  # the play-off takes the games of ten trials
                study = {"sampler": tuner, "racing": False, "games": TRIAL_GAMES}
                study["trials"] = games // TRIAL_GAMES - 10
                yield games, *studied(table, arena, study, folder)


def plain_cma(sweep, budget: int, arena: Arena):
    """On the unit cube, with 64 games a candidate. It answers with the last quarter's means."""

    def agent_at(point):
        values = {}
        for one, share in zip(sweep.space, point, strict=True):
            options = one.choices or one.spread(201)
            values[one.name] = options[min(int(share * len(options)), len(options) - 1)]
        return sweep.agent.replace(values)

    def place(one):
        value = plain(sweep.agent[one.name])
        if one.choices:
            return (one.choices.index(value) + 0.5) / len(one.choices)
        return np.clip(one.position(float(value)), 0.01, 0.99)

    start, size = np.array([*map(place, sweep.space)]), 16
    search = CMA(
        start, 0.25, np.tile([0, 1], (len(start), 1)), seed=sweep.seed, population_size=size
    )
    means, generations = [], budget // (64 * size)
    for generation in range(1, generations + 1):
        points = [search.ask() for _ in range(size)]
        tallies = arena.play([
            Matchup(agent_at(point), sweep.lineups, sweep.rules,
                    derive_seed(sweep.seed, generation, number), 64, number % 3, one_seating=True)
            for number, point in enumerate(points)
        ])  # fmt: skip
        losses = [-tally.win_rate - tally.mean_margin / 50 for tally in tallies]
        search.tell(list(zip(points, losses, strict=True)))
        means.append(search.mean.copy())
        if generation in (generations // 2, generations):
            answer = agent_at(np.mean(means[-max(1, generation // 4) :], axis=0).clip(0, 1))
            yield budget // (1 + (generation < generations)), generation * size * 64, answer


@styled()
def figure_of(summary: pd.DataFrame):
    figure, axes = new_figure(2.5)
    wide = summary[summary["space"] == "wide"]
    for (tuner, rows), marker in zip(wide.groupby("tuner", sort=False), "os^D", strict=False):
        axes.errorbar(rows["budget"], rows["mean"], rows["sem"], marker=marker, label=tuner)
    budgets = sorted(set(wide["budget"]))
    axes.set(xscale="log", xlabel="games spent on the search", ylabel="win rate of the answer")
    axes.set_xticks(budgets, [f"{budget:,}" for budget in budgets])
    axes.minorticks_off()
    axes.grid(axis="y")
    axes.legend()
    caption = "53 parameters of paper against 2 basic; official rules; 25 iterations. "
    return add_caption(figure, caption + f"Means of {len(SEEDS)} seeds, with one standard error.")


def main(out: str) -> None:
    logging.disable(logging.WARNING)
    Path(out).mkdir(parents=True, exist_ok=True)
    file = Path(out, "runs.csv")
    rows = pd.read_csv(file).to_dict("records") if file.exists() else []
    for case in ((*case, seed) for case in CASES for seed in SEEDS):
        if any(case == (r["space"], r["tuner"], r["budget"], r["seed"]) for r in rows):
            continue
        with Arena(Threads()) as arena:
            found = list(answers(*case, arena))
        for budget, spent, answer in found:
            against, seed = table_of(case[0], 0)["opponents"], derive_seed(0, *case, budget)
            fresh = sushisweep.match(answer, against=against, games=FRESH_GAMES, seed=seed)
            labels = {"space": case[0], "tuner": case[1], "budget": budget, "seed": case[3]}
            rows.append(labels | {"search_games": spent, "win_rate": round(fresh.win_rate, 4)})
        pd.DataFrame(rows).to_csv(file, index=False)
    by_case = pd.DataFrame(rows).groupby(["space", "tuner", "budget"], sort=False)["win_rate"]
    summary = by_case.agg(["mean", "sem"]).round(4).reset_index()
    summary.to_csv(Path(out, "summary.csv"), index=False)
    Path(out, "tuners.png").write_bytes(figure_bytes(figure_of(summary), "png"))


if __name__ == "__main__":
    main(*sys.argv[1:])
