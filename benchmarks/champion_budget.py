"""The champion's strength against its budget, with its own model of opponents and a true one.

Usage: python benchmarks/champion_budget.py results/champion-budget
"""

import sys
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from sushisweep.agent import preset
from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.matchup import Matchup, derive_seed, lineup
from sushisweep.formats.agent_file import load_agent

GAMES = {25: 6144, 50: 6144, 100: 6144, 200: 6144, 1000: 3072, 5000: 1536}


def measure() -> pd.DataFrame:
    champion = preset("champion")
    # Opponents that play the champion's own rollout policy: against them its model is right.
    modelled = champion.replace({"search": "none", "own_randomness": 0.1})
    informed = champion.replace(
        {"opponent_randomness": 0.1, "opponent_foresight": 1, "adaptation": 0}
    )
    tuned = load_agent(Path(__file__).parent.parent / "sweeps/agents/tuned.toml")
    series = {
        "two tuned agents": (champion, tuned),
        "two policy players": (champion, modelled),
        "two policy players, true model": (informed, modelled),
    }
    rows = []
    with Arena(Threads()) as arena:
        for name, (agent, opponent) in series.items():
            for iterations, games in GAMES.items():
                budgeted, seed = (
                    agent.replace({"iterations": iterations}),
                    derive_seed(1, name, iterations),
                )
                matchup = Matchup(budgeted, (lineup([opponent], 3),), "official", seed, games)
                (tally,) = arena.play([matchup])
                rows.append((name, iterations, games, *tally.estimate()[:3]))
    columns = ["against", "iterations", "games", "win_rate", "win_rate_low", "win_rate_high"]
    return pd.DataFrame(rows, columns=columns)


def draw(table: pd.DataFrame) -> Figure:
    figure = Figure(figsize=(5, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, rows in table.groupby("against", sort=False):
        axes.plot(rows.iterations, rows.win_rate, "o-", markersize=3, label=name)
        axes.fill_between(rows.iterations, rows.win_rate_low, rows.win_rate_high, alpha=0.2)
    axes.set(xscale="log", xlabel="Iterations per decision", ylabel="Win rate, with 95% band")
    axes.set_xticks(list(GAMES), [f"{count:,}" for count in GAMES])
    axes.legend(title="champion against", frameon=False)
    return figure


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    results = measure()
    results.round(4).to_csv(folder / "budget.csv", index=False)
    draw(results).savefig(folder / "budget.png", dpi=200)
