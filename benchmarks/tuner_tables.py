"""Summarises the runs of `tuners.py`, and prints the tables of docs/findings/tuner.md.

Usage: python benchmarks/tuner_tables.py results/tuners
"""

import sys
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import ttest_ind

from sushisweep.report.style import PAGE, figure_bytes, styled

SWEEPS = Path(__file__).resolve().parents[1] / "sweeps"
HALVES = {path.stem: path.parent.name for path in sorted(SWEEPS.glob("small/*/*.toml"))}
OURS = "sushisweep"
TUNERS = [OURS, "separable CMA-ES", "CatCMAwM", "TPE", "Gaussian process"]
MARKERS = "os^Dv"


def summary_of(runs: pd.DataFrame) -> pd.DataFrame:
    """`p_ahead` is the one-sided p-value, by Welch's test, that the tuner is ahead of ours."""
    rows = []
    for (space, tuner, budget), group in runs.groupby(["space", "tuner", "budget"]):
        rates = group["win_rate"]
        row = {"space": space, "tuner": tuner, "budget": budget}
        row |= {"mean": rates.mean(), "sem": rates.sem(), "worst": rates.min()}
        if tuner in TUNERS[1:]:
            is_ours = (runs["space"] == space) & (runs["budget"] == budget)
            ours = runs["win_rate"][is_ours & (runs["tuner"] == OURS)]
            row["p_ahead"] = ttest_ind(rates, ours, equal_var=False, alternative="greater").pvalue
        rows.append(row)
    return pd.DataFrame(rows)


def regrets_of(runs: pd.DataFrame, best: pd.DataFrame) -> pd.DataFrame:
    small = runs[runs["space"].isin(HALVES)]
    regrets = small["space"].map(best.set_index("space")["win_rate"]) - small["win_rate"]
    return small.assign(half=small["space"].map(HALVES), regret=regrets)


def print_regrets(regrets: pd.DataFrame) -> None:
    for half, runs in regrets.groupby("half"):
        table = runs.pivot_table("regret", "space", "tuner")[TUNERS]
        best_peer_of_each = table[TUNERS[1:]].min(axis=1).mean()
        table.loc["mean"] = means = table.mean()
        errors = runs.groupby(["tuner", "space"])["regret"].sem()
        table.loc["its error"] = (errors**2).groupby("tuner").mean() ** 0.5
        table.loc["its error"] /= runs["space"].nunique() ** 0.5
        print(f"\n{half}\n{table.to_markdown(floatfmt='.3f')}")
        print(f"as a share of the best peer's: {means[OURS] / means[TUNERS[1:]].min():.2f}")
        print(f"of each space's best peer's: {means[OURS] / best_peer_of_each:.2f}")


@styled()
def figure_of(summary: pd.DataFrame, regrets: pd.DataFrame) -> Figure:
    figure = Figure((PAGE, 4.6), layout="constrained")
    panels = figure.subplot_mosaic([["small", "small"], ["wide", "own-file"]])
    small = panels["small"]
    for number, (tuner, marker) in enumerate(zip(TUNERS, MARKERS, strict=True)):
        look = {"marker": marker, "color": f"C{number}"}
        by_space = regrets[regrets["tuner"] == tuner].groupby("space")["regret"]
        means, errors = by_space.mean()[list(HALVES)], by_space.sem()[list(HALVES)]
        places = [place + 0.13 * (number - 2) for place in range(len(HALVES))]
        small.errorbar(places, means, errors, linestyle="", label=tuner, **look)
        for space in ("wide", "own-file"):
            rows = summary[(summary["space"] == space) & (summary["tuner"] == tuner)]
            panels[space].errorbar(rows["budget"], rows["mean"], rows["sem"], **look)
    small.set_xticks(range(len(HALVES)), list(HALVES))
    small.axvline(list(HALVES.values()).index("held-out") - 0.5, color="black", linewidth=0.6)
    small.set(xlabel="used in development (left), and held out (right)")
    small.set(ylabel="regret at 10,000 games")
    for space in ("wide", "own-file"):
        axes = panels[space]
        axes.set(xscale="log", xlabel=f"games spent on {space}.toml", ylabel="win rate")
        budgets = summary["budget"][(summary["space"] == space) & (summary["tuner"] == OURS)]
        axes.set_xticks(budgets, [f"{budget:,}" for budget in budgets])
        axes.minorticks_off()
    for axes in panels.values():
        axes.grid(axis="y")
    figure.legend(loc="outside upper center", ncols=len(TUNERS))
    return figure


def main(folder: Path) -> None:
    runs = pd.read_csv(folder / "runs.csv")
    summary = summary_of(runs)
    regrets = regrets_of(runs, pd.read_csv(folder / "best.csv"))
    summary.round(4).to_csv(folder / "summary.csv", index=False)
    (folder / "tuners.png").write_bytes(figure_bytes(figure_of(summary, regrets), "png"))
    print_regrets(regrets)
    print(summary[~summary["space"].isin(HALVES)].to_markdown(index=False, floatfmt=".3f"))
    print("Significantly ahead of ours:", summary[summary["p_ahead"] < 0.05].to_string())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
