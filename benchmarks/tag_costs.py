"""Times exported players in TAG, to fit the prices of `budget_ms` and to check them.

    python benchmarks/tag_costs.py times CLASSPATH > results/tag-times.csv
    python benchmarks/tag_costs.py fit          # from those, prints the prices for cost_model.py
    python benchmarks/tag_costs.py check CLASSPATH > results/tag-costs.csv

CLASSPATH holds a built TAG and its libraries. Each agent's games alternate with those of TAG's own
Basic MCTS, whose speed at a table of three gives `tag_speed`. All times are the thread's processor
time.
"""

import argparse
import csv
import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls
from tag_cost_agents import CHECKED, FITTED

import sushisweep
from sushisweep import Agent
from sushisweep.agents.allowance import allowance
from sushisweep.agents.cost_model import Work, playout_work, search_prices
from sushisweep.agents.tag.java_support import JavaPlayer, java_player
from sushisweep.engine.writing import work_per_call
from sushisweep.heuristics.symbolic.inputs import GameSetup

HERE = Path(__file__).parent
TIMES = HERE.parent / "results" / "tag-times.csv"
RULES = "tag-2026"
TREE_DEPTH = 4  # picks, in a usual playout
MILLISECONDS, BASIC_PER_MS = 40, 11
YARDSTICK = Agent({"budget_ms": MILLISECONDS})
FITTING_RUNS, CHECKING_RUNS = 3, 5  # a fit averages its agents' errors, but a check does not


class Timing(NamedTuple):
    """Of a mean decision in TAG."""

    iterations: float
    milliseconds: float
    tag_speed: float

    @property
    def nanoseconds_per_iteration(self) -> float:
        """On the machine that `tag_speed = 1` stands for."""
        return 1e6 * self.tag_speed * self.milliseconds / self.iterations


def on_the_clock(
    agents: dict[str, tuple[dict, int]], classpath: str, runs: int
) -> Iterator[tuple[str, Agent, int, Timing]]:
    """Each agent's name, the agent with a budget of time, its table's size, and its timing."""
    tables = {
        name: (Agent(changes).replace({"budget_ms": MILLISECONDS}), players)
        for name, (changes, players) in agents.items()
    }
    # One of TAG's searches makes Java compile the yardstick again, so each has a run of its own.
    stock = [name for name, (agent, _) in tables.items() if is_stock(agent)]
    for names in [*([name] for name in stock), [name for name in tables if name not in stock]]:
        timings = list(in_tag([tables[name] for name in names], classpath, runs))
        for name, timing in zip(names, timings, strict=True):
            yield name, *tables[name], timing


def in_tag(tables: list[tuple[Agent, int]], classpath: str, runs: int) -> Iterator[Timing]:
    """The median of several runs for each agent, as Java may be compiling during one of them."""
    with tempfile.TemporaryDirectory() as folder:
        sushisweep.export(YARDSTICK, "tag", out=Path(folder, "basic.json"))
        command = ["java", f"-Druns={runs}", "-cp", classpath + os.pathsep + folder]
        command += ["timing.Timing", "basic.json"]
        for number, (agent, players) in enumerate(tables):
            export_counting(agent, Path(folder, f"p{number}"))
            command += [f"p{number}/player.json", str(players)]
        sources = [HERE / "Timing.java", *Path(folder).rglob("*.java")]
        subprocess.run(
            ["javac", "-cp", classpath, "-d", folder, *sources], capture_output=True, check=True
        )
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as java:
            lines = (line for line in java.stdout if line.startswith("timed "))
            for agent, players in tables:
                timings = [read_timing(next(lines), agent, players) for _ in range(runs)]
                timings.sort(key=lambda timing: timing.nanoseconds_per_iteration)
                yield timings[runs // 2]


def read_timing(line: str, agent: Agent, players: int) -> Timing:
    calls, milliseconds, basic_iterations, basic_milliseconds = map(float, line.split()[1:])
    asks_all_seats = is_stock(agent) and agent["search"] == "tag_mcts"
    iterations = calls / players if asks_all_seats else calls
    return Timing(iterations, milliseconds, basic_iterations / basic_milliseconds / BASIC_PER_MS)


def is_stock(agent: Agent) -> bool:
    return java_player(agent.description) == JavaPlayer.STOCK_SEARCH


def export_counting(agent: Agent, folder: Path) -> None:
    """Our search checks its budget after each iteration, and TAG's call the heuristic."""
    sushisweep.export(agent, "java", out=folder, package=folder.name)
    [source] = folder.rglob("TunedHeuristic.java" if is_stock(agent) else "TunedPlayer.java")
    place = "int player) {" if is_stock(agent) else "ElapsedCpuTimer timer) {"
    source.write_text(source.read_text().replace(place, f"{place} timing.Timing.calls++;"))


def here(agent: Agent, players: int) -> float:
    """Iterations of a mean decision."""
    played, single = (
        sushisweep.match(player, against="random", players=players, games=64, rules=RULES)
        for player in (agent, agent.replace({"iterations": 1, "tag_speed": 1}))
    )
    return played.iterations / single.iterations


def times(classpath: str) -> None:
    print("agent,nanoseconds_per_iteration")
    for name, _, _, timing in on_the_clock(FITTED, classpath, FITTING_RUNS):
        print(f'"{name}",{timing.nanoseconds_per_iteration:.0f}', flush=True)


def amounts_of(agent: Agent, players: int) -> tuple[float, np.ndarray]:
    """Of a mean iteration: its picks, and its other work.

    The picks follow from how many iterations today's prices allow. So after a large change of the
    prices, fit them once more.
    """
    agent = agent.replace({"budget_ms": MILLISECONDS})
    per_call = work_per_call(agent.description, GameSetup(players, RULES))
    prices = allowance(agent.description, per_call, players)
    for_picks = prices.amount / here(agent, players) - prices.iteration_cost
    # Only the rollout's picks pay `rollout_pick_cost`, so it is added for the tree's too.
    for_picks += TREE_DEPTH * prices.rollout_pick_cost
    picks = for_picks / (prices.pick_cost + prices.rollout_pick_cost)
    outside = max(0, picks - TREE_DEPTH)
    work = playout_work(agent.description, per_call, players)
    total = work.per_iteration + picks * work.per_pick + outside * work.per_rollout_pick
    return picks, np.array(total.amounts)


def fit() -> None:
    with TIMES.open(encoding="utf-8") as file:
        measured = {name: float(time) for name, time in list(csv.reader(file))[1:]}
    rows, shares = [], []
    for name, (changes, players) in FITTED.items():
        agent = Agent(changes)
        picks, work = amounts_of(agent, players)
        own, known = np.array([1, picks]), 0
        if is_stock(agent):  # whose prices are known
            own, known = np.zeros(2), own @ search_prices(agent.description)
        rows.append(np.array([*own, *work]) / measured[name])
        shares.append(1 - known / measured[name])
    prices = nnls(np.array(rows), np.array(shares))[0]
    names = ["iteration", "pick", *(field.name for field in fields(Work))]
    for name, price in zip(names, prices, strict=True):
        print(f"{name} = {price:.3g}")
    for name, error in zip(FITTED, np.array(rows) @ prices - shares, strict=True):
        print(f"{error:+.0%} {name}")


def check(classpath: str) -> None:
    print("agent,iterations_in_tag,iterations_here,ratio")
    for name, agent, players, timing in on_the_clock(CHECKED, classpath, CHECKING_RUNS):
        theirs = timing.iterations
        ours = here(agent.replace({"tag_speed": timing.tag_speed}), players)
        print(f'"{name}",{theirs:.0f},{ours:.0f},{ours / theirs:.2f}', flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("times", "fit", "check"))
    parser.add_argument("classpath", nargs="?")
    options = parser.parse_args()
    if options.job == "fit":
        fit()
    else:
        {"times": times, "check": check}[options.job](options.classpath)
