"""Times exported players in TAG, to fit the prices of `budget_ms` and to check them.

    python benchmarks/tag_costs.py fit CLASSPATH     # prints the prices for cost_model.py
    python benchmarks/tag_costs.py check CLASSPATH > results/tag-costs.csv

CLASSPATH holds a built TAG and its libraries. Each agent plays beside TAG's own Basic MCTS, whose
speed in those same games gives `tag_speed`. The machine should be otherwise idle.
"""

import argparse
import os
import subprocess
import tempfile
from dataclasses import astuple
from pathlib import Path

import numpy as np
from scipy.optimize import nnls

import sushisweep
from sushisweep import Agent, load_agent
from sushisweep.agents.cost_model import Work, heuristic_work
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
GREEDY = {"rollout_policy": "heuristic"}
TUNED = {"selection": "ucb1_tuned"}
# Each agent's changes to `basic`, and the players at its table.
FITTED = {
    "ucb1_tuned": (TUNED, 3),
    "ucb1_tuned, no rollout": (TUNED | {"rollout_length": 0}, 3),
    "ucb1_tuned, rollouts of 40": (TUNED | {"rollout_length": 40}, 3),
    "lead.py, bias": (LEAD | {"bias_weight": 1}, 3),
    "paper.py, bias": (PAPER | {"bias_weight": 1}, 3),
    "greedy rollouts": (GREEDY, 3),
    "lead.py, greedy rollouts": (LEAD | GREEDY, 3),
    "lead.py, greedy rollouts, 5 players": (LEAD | GREEDY, 5),
    "paper.py, greedy rollouts": (PAPER | GREEDY, 3),
    "paper.py, greedy rollouts, 2 players": (PAPER | GREEDY | {"rollout_length": 5}, 2),
    "paper, greedy rollouts": (GREEDY | {"evaluation": "paper"}, 3),
    "races, greedy rollouts": (RACES | GREEDY, 3),
    "races, greedy rollouts, 4 players": (RACES | GREEDY | {"opponent_randomness": 0.1}, 4),
    "long loops, greedy rollouts": (LONG | GREEDY, 3),
    "card_value, guided rollouts": (RANKED | {"rollout_policy": "guided"}, 3),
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
    "win_chance, RAVE, 2 players": ({"evaluation": "win_chance", "rave_k": 30, "k": 0.3}, 2),
    "sets, greedy rollouts": (SETS | GREEDY, 3),
    "sets, bias, 5 players": (SETS | {"bias_weight": 1}, 5),
    "amaf.py": ({"heuristic": CASES / "search" / "amaf.py"}, 3),
    "widening.py": ({"heuristic": CASES / "search" / "widening.py", "expansion": "best_first"}, 3),
    "tables, greedy rollouts, 4 players": (TABLES | GREEDY | {"own_randomness": 0.2}, 4),
}
TREE_DEPTH = 3.3  # picks, in a usual playout
YARDSTICK = Agent({"iterations": 200})
MILLISECONDS, BASIC_PER_MS, RUNS = 40, 11, 3


def in_tag(agent: Agent, players: int, classpath: str) -> tuple[float, float, float]:
    """Iterations and milliseconds of a mean decision, and TAG's speed meanwhile."""
    with tempfile.TemporaryDirectory() as folder:
        sushisweep.export(agent, "java", out=folder)
        sushisweep.export(YARDSTICK, "tag", out=Path(folder, "basic.json"))
        own = [*Path(folder).rglob("TunedSearch.java")]
        for source in own or Path(folder).rglob("TunedHeuristic.java"):
            place = "void playOut() {" if own else "int player) {"
            counted = f"{place}\n timing.Timing.evaluations++;"
            source.write_text(source.read_text().replace(place, counted))
        sources = [HERE / "Timing.java", *Path(folder).rglob("*.java")]
        subprocess.run(
            ["javac", "-cp", classpath, "-d", folder, *sources], capture_output=True, check=True
        )
        words = [
            "-cp",
            classpath + os.pathsep + folder,
            "timing.Timing",
            "player.json",
            "basic.json",
            str(players),
        ]
        printed = subprocess.check_output(["java", *words], cwd=folder, text=True)
    evaluations, milliseconds, of_basic = map(float, printed.split()[-3:])
    speed = YARDSTICK["iterations"] / of_basic / BASIC_PER_MS
    return evaluations / (players if agent["search"] == "tag_mcts" else 1), milliseconds, speed


def here(agent: Agent, players: int) -> float:
    """Iterations of a mean decision."""
    played, single = (
        sushisweep.match(player, against="random", players=players, games=64, rules="tag-2026")
        for player in (agent, agent.replace({"iterations": 1, "tag_speed": 1}))
    )
    return played.iterations / single.iterations


def fit(classpath: str) -> None:
    rows = []
    for name, (changes, players) in FITTED.items():
        agent = Agent(changes)
        iterations, milliseconds, speed = in_tag(agent, players, classpath)
        picks = 20_000 / here(agent.replace({"budget_calls": 20_000}), players)
        outside = max(0, picks - TREE_DEPTH) if agent["rollout_length"] else 0
        per_call = {}
        for purpose in agent.description.routines:
            routine = linked(agent.description, purpose, GameSetup(players, "tag-2026")).routine
            per_call[purpose] = Work(steps=routine.cost.steps, lists=routine.cost.lists)
        parts = heuristic_work(agent.description, per_call, players)
        work = np.array(astuple(parts.per_iteration + outside * parts.per_rollout_pick))
        nanoseconds = 1e6 * speed * milliseconds / iterations
        rows.append(np.array([1, picks, *work]) / nanoseconds)
        print(f"{name}: {nanoseconds:,.0f} ns for {picks:.1f} picks and {work.round()}", flush=True)
    prices = nnls(np.array(rows), np.ones(len(rows)))[0]
    print("A playout, a pick, a seat, a step and a list:", prices.round(1))
    print("Priced over measured:", (np.array(rows) @ prices).round(2))


def check(classpath: str) -> None:
    print("agent,iterations_in_tag,iterations_here,ratio")
    for name, (changes, players) in CHECKED.items():
        agent = Agent(changes).replace({"budget_ms": MILLISECONDS})
        runs = [in_tag(agent, players, classpath) for _ in range(RUNS)]
        theirs, _, speed = sorted(runs, key=lambda run: run[0] / run[2])[RUNS // 2]
        ours = here(agent.replace({"tag_speed": speed}), players)
        print(f'"{name}",{theirs:.0f},{ours:.0f},{ours / theirs:.2f}', flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("fit", "check"))
    parser.add_argument("classpath")
    options = parser.parse_args()
    {"fit": fit, "check": check}[options.job](options.classpath)
