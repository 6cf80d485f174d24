"""Plays agents here and, as their Java exports or from their player files, in TAG.

    python benchmarks/in_tag.py speed CLASSPATH > results/tag-speed.csv      # on an idle machine
    python benchmarks/in_tag.py searches CLASSPATH > results/tag-searches.csv
    python benchmarks/in_tag.py settings CLASSPATH > results/tag-settings.csv
    python benchmarks/in_tag.py prices CLASSPATH > results/tag-prices.csv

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
from sushisweep.arena.batch import Batch
from sushisweep.arena.matchup import lineup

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
SEARCHES = TIMED[-3:]
WARMING_GAMES, TIMED_GAMES, RUNS = 5, 3, 3
GAMES_IN_TAG, GAMES_HERE = 600, 12_000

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

# Each option is timed beside the same search without it.
OWN_SEARCH = {"opponent_model": "max_n"}
FULL_MCTS = {"search": "tag_mcts", "information_set": True, "rollout_length": 30}
PRICED = {
    "decoupled": (OWN_SEARCH, {"opponent_model": "decoupled"}),
    "4 rollouts for each leaf": (OWN_SEARCH, {"rollouts_per_leaf": 4}),
    "MAST": (FULL_MCTS, {"rollout_type": "mast"}),
}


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


def prices(classpath: str) -> None:
    """How many times as long an iteration takes with each option: in TAG, and by the cost model."""
    print("option,times_in_tag,times_in_model")
    for name, (plain, option) in PRICED.items():
        agents = [Agent(values | {"iterations": 100}) for values in (plain, plain | option)]
        with (
            table_in_tag(agents[:1] * 3, classpath) as play_plain,
            table_in_tag(agents[1:] * 3, classpath) as play_option,
        ):
            ratios = [play_option(1)[0] / play_plain(1)[0] for _ in range(8)]
        plain_iterations, iterations = (iterations_in_20_ms(agent) for agent in agents)
        theirs = statistics.median(ratios[3:])  # Java compiles during the first games
        print(f'"{name}",{theirs:.2f},{plain_iterations / iterations:.2f}', flush=True)


def iterations_in_20_ms(agent: Agent) -> int:
    """Over some games."""
    timed = agent.replace({"budget_ms": 20})
    opponents = lineup([Agent({"search": "none"})], 3)
    return Batch(timed, opponents, RULES, 1, range(64)).play().own_iterations


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    jobs = {job.__name__: job for job in (speed, searches, settings, prices)}
    parser.add_argument("job", choices=jobs)
    parser.add_argument("classpath")
    options = parser.parse_args()
    jobs[options.job](options.classpath)
