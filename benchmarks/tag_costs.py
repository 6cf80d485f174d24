"""Times exported players in TAG, to fit the prices of `budget_ms` and to check them.

    python benchmarks/tag_costs.py times CLASSPATH > results/tag-times.csv
    python benchmarks/tag_costs.py fit          # from those, prints the prices for cost_model.py
    python benchmarks/tag_costs.py check CLASSPATH > results/tag-costs.csv

CLASSPATH holds a built TAG and its libraries. Each agent plays beside TAG's own Basic MCTS, whose
speed in those same games gives `tag_speed`. All times are the thread's processor time.
"""

import argparse
import csv
import os
import subprocess
import tempfile
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

import numpy as np
from scipy.optimize import nnls

import sushisweep
from sushisweep import Agent, load_agent
from sushisweep.agents.cost_model import Work, playout_work, search_prices
from sushisweep.agents.tag.java_support import JavaPlayer, java_player
from sushisweep.engine.routines import linked
from sushisweep.heuristics.symbolic.inputs import GameSetup

HERE = Path(__file__).parent
EXAMPLES = HERE.parent / "docs" / "examples"
CASES = HERE.parent / "tests" / "data" / "cases"
LEAD = {"heuristic": EXAMPLES / "lead.py"}
PAPER = {"heuristic": CASES / "short-paper.py"}
THREAT = {"heuristic": CASES / "threat.py"}
RANKED = {
    "heuristic_source": (EXAMPLES / "lead.py").read_text(encoding="utf-8")
    + """
def card_value(game, me, card):
    copies = sum(getattr(seat.hand, card) for seat in game.seats)
    worth = {"squid": 3, "salmon": 2, "sashimi": 0.6 * copies, "tempura": 0.7 * copies}
    return worth.get(card, 1) * (2 if me.table.wasabi and card == "squid" else 1) / 50
"""
}
RACES = {
    "heuristic_source": """
def evaluate(game, me):
    total = me.score
    for seat in game.seats:
        icons = sorted(other.table.maki for other in seat.rivals)
        behind = [other for other in seat.rivals if other.table.puddings < seat.table.puddings]
        places = len(behind) + sum(n < seat.table.maki for n in icons)
        total += places * (1 if seat == me else -0.5)
    return total / 50
"""
}
LONG = {
    "heuristic_source": """
def evaluate(game, me):
    total = me.score
    for seat in game.seats:
        for copies in range(1, 30):
            total += min(seat.table.maki, copies) / (copies + seat.hand.squid) * (seat.score % 2)
    return total / 500
"""
}
SETS = {
    "heuristic_source": """
import math

def finishes(held, size, left):
    return (held % size) / size * (1 - math.exp(-left / 2))

def worth(game, seat):
    tempura = sum(other.hand.tempura for other in game.seats)
    sashimi = sum(other.hand.sashimi for other in game.seats)
    total = seat.score + 5 * finishes(seat.table.tempura, 2, tempura)
    total += 10 * finishes(seat.table.sashimi, 3, sashimi)
    if seat.table.wasabi:
        total += 4 if any(other.hand.squid for other in game.seats) else 1
    return total + 0.6 * seat.table.maki + seat.table.puddings

def evaluate(game, me):
    return (worth(game, me) - max(worth(game, rival) for rival in me.rivals)) / 50
"""
}
TABLES = {
    "heuristic_source": """
POINTS = {"squid": 3, "salmon": 2, "egg": 1, "maki3": 1.5, "maki2": 1, "pudding": 1, "dumpling": 2}

def evaluate(game, me):
    waiting = [points * getattr(me.hand, card) for card, points in POINTS.items()]
    scores = sorted([seat.score + seat.table.maki / 2 for seat in me.rivals])
    return (me.score + me.table.maki / 2 + 0.1 * max(waiting) - scores[-1]) / 50
"""
}
UNSEEN = {
    "heuristic_source": """
def evaluate(game, me):
    return (me.score + me.points.nigiri / 4 + me.table.wasabi * game.unseen.squid / 3) / 50
"""
}
GREEDY = {"rollout_policy": "heuristic"}
GUIDED = {"rollout_policy": "guided"}
TUNED = {"selection": "ucb1_tuned"}
BEST_FIRST = {"expansion": "best_first"}
GUESSING = {"information_set": True}
FULL = {"search": "tag_mcts", "rollout_length": 30} | GUESSING
MAST = FULL | {"rollout_type": "mast"}


def recipe(name: str) -> dict:
    return {"heuristic": EXAMPLES / "search" / f"{name}.py"}


def case(name: str) -> dict:
    return {"heuristic": CASES / "search" / f"{name}.py"}


# Each agent's changes to `basic`, and the players at its table.
FITTED = {
    "ucb1_tuned": (TUNED, 3),
    "ucb1_tuned, no rollout": (TUNED | {"rollout_length": 0}, 3),
    "ucb1_tuned, rollouts of 40": (TUNED | {"rollout_length": 40}, 3),
    "information sets": (GUESSING, 3),
    "RAVE, rollouts of 30": ({"rave_k": 50, "rollout_length": 30}, 3),
    "decoupled": ({"opponent_model": "decoupled"}, 3),
    "max_n, 4 rollouts for each leaf": ({"opponent_model": "max_n", "rollouts_per_leaf": 4}, 3),
    "full MCTS, voters": (FULL | {"voters": 2}, 3),
    "full MCTS, voters, MAST": (MAST | {"voters": 2}, 3),
    "full MCTS, lead.py, MAST": (MAST | LEAD, 3),
    "lead.py, bias": (LEAD | {"bias_weight": 1}, 3),
    "paper.py, best first": (PAPER | BEST_FIRST, 3),
    "greedy rollouts": (GREEDY, 3),
    "guided rollouts": (GUIDED, 3),
    "lead.py, greedy rollouts": (LEAD | GREEDY, 3),
    "lead.py, greedy rollouts, 5 players": (LEAD | GREEDY, 5),
    "paper.py, greedy rollouts": (PAPER | GREEDY, 3),
    "paper.py, greedy rollouts, 2 players": (PAPER | GREEDY | {"rollout_length": 5}, 2),
    "paper, greedy rollouts": (GREEDY | {"evaluation": "paper"}, 3),
    "races, greedy rollouts": (RACES | GREEDY, 3),
    "races, greedy rollouts, 4 players": (RACES | GREEDY | {"opponent_randomness": 0.1}, 4),
    "long loops, greedy rollouts": (LONG | GREEDY, 3),
    "card_value, guided rollouts": (RANKED | GUIDED, 3),
    "recipe frequencies": (recipe("frequencies") | {"rollout_length": 20}, 3),
    "recipe pruning": (recipe("pruning"), 3),
    "recipe rave_in_nodes": (recipe("rave_in_nodes"), 3),
}
CHECKED = {
    "threat.toml": (dict(load_agent(CASES / "threat.toml")), 3),
    "threat.py": (THREAT, 3),
    "threat.py, ucb1_tuned, RAVE, bias": (THREAT | TUNED | {"rave_k": 100, "bias_weight": 1}, 3),
    "threat.py, greedy rollouts, 4 players": (THREAT | GREEDY | {"rollout_length": 20}, 4),
    "paper, greedy rollouts to the round's end": (
        GREEDY | {"evaluation": "paper", "rollout_until": "round", "own_randomness": 0},
        3,
    ),
    "tag_mcts with paper.py": (dict(load_agent("tag_mcts", PAPER)), 3),
    "tag_mcts with threat.py, MAST": (MAST | THREAT | {"rollout_length": 20}, 3),
    "win_chance, RAVE, 2 players": ({"evaluation": "win_chance", "rave_k": 30, "k": 0.3}, 2),
    "sets, greedy rollouts": (SETS | GREEDY, 3),
    "sets, bias, 5 players": (SETS | {"bias_weight": 1}, 5),
    "tables, greedy rollouts, 4 players": (TABLES | GREEDY | {"own_randomness": 0.2}, 4),
    "unseen, greedy rollouts": (UNSEEN | GREEDY, 3),
    "amaf.py": (case("amaf"), 3),
    "widening.py": (case("widening") | BEST_FIRST, 3),
    "thompson.py, 8 voters": (case("thompson") | {"voters": 8}, 3),
    "node-rave.py, decoupled": (case("node-rave") | {"opponent_model": "decoupled"}, 3),
    "pruning.py, selfish": (case("pruning") | {"opponent_model": "selfish"} | GUESSING, 3),
    "early-stop.py, 2 rollouts for each leaf": (case("early-stop") | {"rollouts_per_leaf": 2}, 3),
}
TIMES = HERE.parent / "results" / "tag-times.csv"
TREE_DEPTH = 3.3  # picks, in a usual playout
YARDSTICK = Agent({"iterations": 200})
MILLISECONDS, BASIC_PER_MS = 40, 11


def in_tag(
    tables: list[tuple[Agent, int]], classpath: str, runs: int = 1
) -> Iterator[tuple[float, float, float]]:
    """For each agent: iterations and milliseconds of a mean decision, and TAG's speed meanwhile.

    Of several runs it gives the median, as Java may be compiling during one of them.
    """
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
                timings = [[*map(float, next(lines).split()[1:])] for _ in range(runs)]
                timings.sort(key=lambda timing: timing[0] / timing[1] * timing[2])
                calls, milliseconds, of_basic = timings[runs // 2]
                speed = YARDSTICK["iterations"] / of_basic / BASIC_PER_MS
                asks_all_seats = is_stock(agent) and agent["search"] == "tag_mcts"
                yield calls / (players if asks_all_seats else 1), milliseconds, speed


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
        sushisweep.match(player, against="random", players=players, games=64, rules="tag-2026")
        for player in (agent, agent.replace({"iterations": 1, "tag_speed": 1}))
    )
    return played.iterations / single.iterations


def times(classpath: str) -> None:
    print("agent,nanoseconds_per_iteration")
    tables = [(Agent(changes), players) for changes, players in FITTED.values()]
    for name, (iterations, milliseconds, speed) in zip(
        FITTED, in_tag(tables, classpath), strict=True
    ):
        print(f'"{name}",{1e6 * speed * milliseconds / iterations:.0f}', flush=True)


def amounts_of(agent: Agent, players: int) -> tuple[float, np.ndarray]:
    """Of a mean iteration: its picks, and its other work."""
    calls = 4_000 * agent["rollouts_per_leaf"]
    picks = calls / here(agent.replace({"budget_calls": calls}), players)
    outside = max(0, picks - TREE_DEPTH) if agent["rollout_length"] else 0
    per_call = {}
    for purpose in agent.description.routines:
        routine = linked(agent.description, purpose, GameSetup(players, "tag-2026")).routine
        per_call[purpose] = Work(steps=routine.cost.steps, lists=routine.cost.lists)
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
    tables = {
        name: (Agent(changes).replace({"budget_ms": MILLISECONDS}), players)
        for name, (changes, players) in CHECKED.items()
    }
    # One of TAG's searches makes Java compile the yardstick again, so each has a run of its own.
    stock = [name for name, (agent, _) in tables.items() if is_stock(agent)]
    for names in [*([name] for name in stock), [name for name in tables if name not in stock]]:
        timings = list(in_tag([tables[name] for name in names], classpath, runs=3))
        for name, (theirs, _, speed) in zip(names, timings, strict=True):
            agent, players = tables[name]
            ours = here(agent.replace({"tag_speed": speed}), players)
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
