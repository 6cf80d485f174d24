"""Plays agents here and, as their Java exports or from their player files, in TAG.

    python benchmarks/in_tag.py speed CLASSPATH > results/tag-speed.csv      # on an idle machine
    python benchmarks/in_tag.py tournament CLASSPATH > results/tag-tournament-2026.csv
    python benchmarks/in_tag.py tournament CLASSPATH --rules tag-2025     # with a TAG of that year
    python benchmarks/in_tag.py settings CLASSPATH > results/tag-settings.csv

CLASSPATH holds a built TAG and its libraries.
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from paired import CASES, WORKLOADS

import sushisweep
from sushisweep import Agent

RULES = "tag-2026"
TIMED = (
    "basic",
    "threat.py, plain",
    "the paper's file, plain",
    "threat.py+tuned+rave+bias",
    "threat.toml",
    "the paper's file, greedy rollouts",
    "weighted.py",
    "amaf.py",
    "thompson.py",
    "widening.py",
)
WARMING_GAMES, TIMED_GAMES, RUNS = 5, 3, 3
GAMES_IN_TAG, GAMES_HERE = 2_000, 12_000

# Each of TAG's settings plays one opponent that lacks it. The searches are small, which is quick
# in TAG, and the settings are extreme, so that a win rate shows whether they were obeyed.
PLAYER_FILE = {
    "class": "players.mcts.MCTSParams",
    "budgetType": "BUDGET_ITERATIONS",
    "budget": 40,
    "rolloutLength": 10,
    "heuristic": {"class": "players.heuristics.PureScoreHeuristic"},
}
FLAT = PLAYER_FILE | {"maxTreeDepth": 1}
COLD_MAST = {"MAST": "Both", "rolloutType": "MAST", "MASTBoltzmann": 0.01}
SETTINGS = {
    "FPU 0.8, K 0.1": (PLAYER_FILE, {"FPU": 0.8, "K": 0.1}),
    "MAST": (FLAT, COLD_MAST),
    "MAST, MASTGamma 1": (FLAT, COLD_MAST | {"MASTGamma": 1.0}),
}
GAMES_OF_SETTING = 800

# Four exports for TAG's own tournament. The first uses TAG's search, and the others have their own.
ENTRANTS = {
    "threat": {"heuristic": CASES / "threat.py"},
    "widening": {"heuristic": CASES / "search" / "widening.py", "expansion": "best_first"},
    "rave": {
        "heuristic": CASES / "search" / "node-rave.py",
        "opponent_model": "decoupled",
        "information_set": True,
    },
    "stop": {
        "heuristic": CASES / "search" / "early-stop.py",
        "rollout_policy": "guided",
        "voters": 2,
    },
}
ITERATIONS_OF_ENTRANT = 24


@contextmanager
def table_in_tag(agents: list[Agent | dict], classpath: str) -> Iterator[Callable[[int], list]]:
    """Gives a function from a number of games to their seconds and each agent's wins.

    A dictionary is a player file, which TAG gets as it is.
    """
    with tempfile.TemporaryDirectory() as folder:
        for seat, agent in enumerate(agents):
            out = Path(folder, str(seat))
            if isinstance(agent, Agent):
                sushisweep.export(agent, "java", out=out, package=f"seat{seat}")
            else:
                out.mkdir()
                (out / "player.json").write_text(json.dumps(agent), encoding="utf-8")
        sources = [Path(__file__).with_name("Table.java"), *Path(folder).rglob("*.java")]
        compiler = ["javac", "-nowarn", "-cp", classpath, "-d", folder, *sources]
        subprocess.run(compiler, capture_output=True, check=True)
        files = [f"{seat}/player.json" for seat in range(len(agents))]
        command = ["java", "-cp", classpath + os.pathsep + folder, "Table", *files]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=folder, **pipes) as java:

            def play(games: int) -> list:
                print(games, file=java.stdin, flush=True)
                # TAG prints notes of its own.
                return json.loads(next(line for line in java.stdout if line.startswith("[")))

            yield play


def speed(classpath: str) -> None:
    print("workload,per_second_in_tag,per_second_here,times,lowest,highest")
    for name in TIMED:
        agent = Agent(WORKLOADS[name][0])
        games = 2 * WORKLOADS[name][1]
        with table_in_tag([agent] * 3, classpath) as play:
            play(WARMING_GAMES)
            sushisweep.match(agent, against=[agent], games=3, rules=RULES)
            runs = []
            for _ in range(RUNS):
                theirs = TIMED_GAMES / play(TIMED_GAMES)[0]
                here = sushisweep.match(agent, against=[agent], games=games, rules=RULES, threads=1)
                runs.append((theirs, games / here.seconds, games / here.seconds / theirs))
        theirs, ours, times = (statistics.median(column) for column in zip(*runs, strict=True))
        low, *_, high = sorted(run[2] for run in runs)
        print(f'"{name}",{theirs:.2f},{ours:.0f},{times:.0f},{low:.0f},{high:.0f}', flush=True)


def tournament(classpath: str, rules: str) -> None:
    budget = {"iterations": ITERATIONS_OF_ENTRANT}
    agents = {name: Agent(values | budget) for name, values in ENTRANTS.items()}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "seated").mkdir()
        for name, agent in agents.items():
            sushisweep.export(agent, "java", out=Path(folder, name), package=name)
            Path(folder, name, "player.json").rename(Path(folder, "seated", f"{name}.json"))
        compiler = ["javac", "-Xlint:all,-path", "-Werror", "-cp", classpath, "-d", folder]
        sources = [Path(__file__).with_name("Silent.java"), *Path(folder).rglob("*.java")]
        subprocess.run([*compiler, *sources], check=True)
        command = ["java", "-cp", classpath + os.pathsep + folder, "evaluation.RunGames"]
        command += ["game=SushiGo", f"nPlayers={len(agents)}", f"matchups={GAMES_IN_TAG}"]
        command += ["playerDirectory=seated", "listener=Silent", "seed=1", "verbose=true"]
        printed = subprocess.check_output(command, cwd=folder, text=True)
    percentages = dict(re.findall(r"(\w+) won ([\d.]+)% of the \d+ games it played", printed))
    scores = dict(re.findall(r"(\w+) got a mean score of (\d+\.\d+)", printed))
    # At c4d7687, TAG's tournament counts a shared first place as a win.
    of_ours = "games_here,win_rate_here,score_here,draw_rate_here"
    print(f"agent,games_in_tag,win_rate_in_tag,score_in_tag,{of_ours}")
    for name, agent in agents.items():
        others = [other for other in agents.values() if other is not agent]
        here = sushisweep.match(agent, against=others, players=4, games=GAMES_HERE, rules=rules)
        theirs = f"{GAMES_IN_TAG},{float(percentages[name]) / 100:.3f},{scores[name]}"
        ours = f"{GAMES_HERE},{here.win_rate:.3f},{here.mean_score:.2f}"
        print(f"{name},{theirs},{ours},{here.draws / GAMES_HERE:.3f}")


def settings(classpath: str) -> None:
    print("setting,games_in_tag,win_rate_in_tag,games_here,win_rate_here,win_rate_if_ignored")
    for name, (plain, setting) in SETTINGS.items():
        with table_in_tag([plain | setting, plain], classpath) as play:
            theirs = play(GAMES_OF_SETTING)[1][0] / GAMES_OF_SETTING
        here, ignored = (
            sushisweep.match(file, against=[plain], players=2, games=GAMES_HERE, rules=RULES)
            for file in (plain | setting, plain)
        )
        figures = f"{theirs:.3f},{GAMES_HERE},{here.win_rate:.3f},{ignored.win_rate:.3f}"
        print(f'"{name}",{GAMES_OF_SETTING},{figures}', flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("speed", "tournament", "settings"))
    parser.add_argument("classpath")
    parser.add_argument("--rules", default=RULES, help="those of this TAG, for a tournament")
    options = parser.parse_args()
    if options.job == "tournament":
        tournament(options.classpath, options.rules)
    else:
        {"speed": speed, "settings": settings}[options.job](options.classpath)
