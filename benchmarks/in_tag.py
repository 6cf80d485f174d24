"""Plays agents here and, as their Java exports, in TAG.

    python benchmarks/in_tag.py speed CLASSPATH > results/tag-speed.csv      # on an idle machine
    python benchmarks/in_tag.py searches CLASSPATH > results/tag-searches.csv

CLASSPATH holds a built TAG and its libraries.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from paired import WORKLOADS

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
    "basic, amaf.py",
    "basic, thompson.py",
    "basic, widening.py",
)
SEARCHES = TIMED[-3:]
WARMING_GAMES, TIMED_GAMES, RUNS = 5, 3, 3
GAMES_IN_TAG, GAMES_HERE = 600, 12_000


@contextmanager
def table_in_tag(agents: list[Agent], classpath: str) -> Iterator[Callable[[int], list]]:
    """Gives a function from a number of games to their seconds and each agent's wins."""
    with tempfile.TemporaryDirectory() as folder:
        for seat, agent in enumerate(agents):
            sushisweep.export(agent, "java", out=Path(folder, str(seat)), package=f"seat{seat}")
        sources = [Path(__file__).with_name("Table.java"), *Path(folder).rglob("*.java")]
        compiler = ["javac", "-nowarn", "-cp", classpath, "-d", folder, *sources]
        subprocess.run(compiler, capture_output=True, check=True)
        files = [f"{seat}/player.json" for seat in range(len(agents))]
        command = ["java", "-cp", classpath + os.pathsep + folder, "Table", *files]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=folder, **pipes) as java:

            def play(games: int) -> list:
                print(games, file=java.stdin, flush=True)
                return json.loads(java.stdout.readline())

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


def searches(classpath: str) -> None:
    agents = [Agent(WORKLOADS[name][0]) for name in SEARCHES]
    with table_in_tag(agents, classpath) as play:
        wins = play(GAMES_IN_TAG)[1]
    print("workload,games_in_tag,win_rate_in_tag,games_here,win_rate_here")
    for seat, name in enumerate(SEARCHES):
        others = agents[:seat] + agents[seat + 1 :]
        here = sushisweep.match(agents[seat], against=others, games=GAMES_HERE, rules=RULES)
        theirs = wins[seat] / GAMES_IN_TAG
        print(f'"{name}",{GAMES_IN_TAG},{theirs:.3f},{GAMES_HERE},{here.win_rate:.3f}')


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=("speed", "searches"))
    parser.add_argument("classpath")
    options = parser.parse_args()
    {"speed": speed, "searches": searches}[options.job](options.classpath)
