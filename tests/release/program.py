"""A user's program that touches every function, class, argument and flag in the manual.

`python program.py` prints the shape of what it finds, which under the latest release gave
`program.json`. Exact games are not promised, so no figure is kept.
"""

import contextlib
import io
import json
import os
import shutil
import sys
import tempfile
import tomllib
from pathlib import Path

import distributed

import sushisweep as ss
from sushisweep.cli.main import run_command

HERE = Path(__file__).parent
DATA = HERE.parent / "data"
POSITION = {
    "seat": 0, "round": 3, "scores": [25, 31, 22], "puddings": [2, 1, 3],
    "tables": [["chopsticks"], ["maki3"], ["tempura"]],
    "hands": [
        ["squid", "egg", "maki1", "sashimi", "sashimi", "dumpling", "wasabi", "tempura"], None,
        ["egg", "salmon", "maki2", "maki2", "dumpling", "sashimi", "tempura", "chopsticks"],
    ],
}  # fmt: skip
SWEEP = {
    "agent": {"iterations": 10},
    "space": {"k": {"low": 0.1, "high": 2}},
    "study": {"trials": 3, "games": 16, "confirm_games": 16, "curve_games": 0},
}
TABLES = "trials playoff curves importance heat_map ablation points experiments contrasts"


def plain(data):
    if hasattr(data, "to_json"):
        return json.loads(data.to_json(orient="records", double_precision=12))
    return data


def shape(data):
    """Keys and kinds of value. Of a list of rows, the first stands for all."""
    if isinstance(data := plain(data), dict):
        return {key: shape(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [*map(shape, data[:1] if isinstance(data, list) else data)]
    if isinstance(data, bool):
        return data
    return "number" if type(data) in (int, float) else type(data).__name__


def described(record):
    tables = {name: plain(getattr(record, name)) for name in TABLES.split()}
    facts = {"summary": record.summary, "finished": record.finished, "folder": record.folder.name}
    return tables | facts


def agents():
    mine = ss.Agent({"K": 0.5}, name="mine")
    changed = ss.load_agent(agent="paper", changes={"raveK": 30})
    yield "Agent", (mine.name, mine["k"], mine.replace({"k": 2})["k"], repr(mine))
    yield "Agent is a mapping", (mine == dict(mine), hash(mine) == hash(ss.Agent(mine)))
    yield "a changed agent", changed.name
    for name in ("random", "basic", "paper", "champion"):
        yield f"preset {name}", dict(ss.load_agent(name))
    for format in ("toml", "json", "tag"):
        text = ss.export(source=mine, format=format)
        yield f"export {format}", (tomllib if format == "toml" else json).loads(text)
    yield "export a class", json.loads(ss.export("paper", "tag", tag_class="team.Params"))
    with ss.tag_rates(iterations_per_ms=2, calls_per_iteration=20):
        files = (DATA / "tag" / f"{name}.json" for name in ("loose-budget", "defaults-only"))
        yield "tag_rates", tuple(ss.load_agent(file)["iterations"] for file in files)
    try:
        ss.load_agent("papr")
    except ss.InputError as error:
        yield "errors", (isinstance(error, ValueError), isinstance(error, ss.SushisweepError))
    yield "version", isinstance(ss.__version__, str)


def library(client):
    quick = ss.Agent({"iterations": 10}, name="quick")
    table = {"against": "random", "players": 4, "games": 40, "seed": 2, "rules": "tag-2026"}
    table |= {"threads": 1, "scheduler": None, "progress": True}
    for name in ("random", "basic", "paper", "champion"):
        result = ss.match(agent=name, against=name, games=9)
        yield f"match {name}", [isinstance(result, ss.MatchResult), result.to_dict()]
    yield "match", ss.match(quick, **table).to_dict()
    yield "match on Dask", ss.match(quick, against=quick, games=40, scheduler=client).to_dict()
    yield (
        "match, mixed",
        ss.match(quick, against=[quick, "random"], games=60, fixed_order=True).to_dict(),
    )
    fixed = ss.compare(first=quick, second="random", **table)
    yield "compare", (isinstance(fixed, ss.Comparison), fixed.to_dict(), fixed.verdict)
    until = ss.compare(quick, quick, against="random", margin=0.2, max_games=500)
    yield "compare until a verdict", until.to_dict()
    yield "curve", ss.curve(agent=quick, parameter="k", values=[0.1, 2], out="curve", **table)
    yield "curve's files", tuple(Path("curve", name).exists() for name in CURVE_FILES)
    record = ss.run(sweep=SWEEP, out="study", changes={"max_depth": 4}, **table)
    yield "run", (isinstance(record, ss.RunRecord), described(record))
    yield "read_run", described(ss.read_run(folder="study")) == described(record)
    yield "write_report", described(ss.write_report(folder="study")) == described(record)
    yield "export a run", json.loads(ss.export("study", "json"))["k"]
    yield "init", ss.init(path="starter.toml").name
    ss.init("space.toml", tag_space=DATA / "tag" / "search-space.json")
    yield "init from TAG", tomllib.loads(Path("space.toml").read_text())["space"]
    game = json.loads((DATA / "games" / "tag-2025.jsonl").read_text().splitlines()[0])
    replay = ss.score_game(record=game, rules="tag-2025")
    yield "score_game", (isinstance(replay, ss.Replay), replay.to_dict(), replay.disagreement)
    pruning = {"base": "paper", "action_graph": "heuristic"}
    advice = ss.advise(agent=pruning, position=POSITION, seed=4, rules="tag-2026", plot="a.svg")
    yield "advise", (isinstance(advice, ss.Advice), advice.to_dict(), Path("a.svg").exists())
    field = ss.tournament([quick, "random"], "field", games=6, mode="pairs", record="games.log")
    tables = "agents", "by_players", "head_to_head", "picks", "unfinished"
    yield "tournament", {name: getattr(field, name) for name in tables} | field.to_dict()
    yield "show", ss.show("games.log", "games.html", agent="quick").name
    ladder = ss.ladder(["basic", "paper"], [2, 4], out="ladder", games=6, against="random")
    yield "ladder", (ladder.rungs, list(ladder.matches), ladder.to_dict()[0]["win_rate"])
    ss.init("own.toml", heuristic=True)
    own = ss.load_agent("basic", {"heuristic": "heuristic.py"})
    yield "evaluate", ss.evaluate(own, POSITION)
    yield "Java", ss.export(own, "java", out="java", package="my.team", class_name="Mine")
    yield "a budget", ss.run(SWEEP, "budget", against="random", budget=256).summary
    yield "advise champion", ss.advise("champion", POSITION).to_dict()


CURVE_FILES = ("curves.csv", "tables/curves.tex", "figures/sensitivity-k.png")
RATES = "--tag-iterations-per-ms 0.1 --tag-calls-per-iteration 400"
PLAY = f"--against timed.json --players 2 --seed 1 --rules tag-2025 --json --quiet {RATES}"
COMMANDS = [
    f"init from-tag.toml --from space.json {RATES} --quiet",
    "init",
    f"run small.json --out cli --games 8 --set k=0.3 --threads 1 {PLAY}",
    f"run small.json --scheduler ADDRESS {PLAY}",
    "report cli --json --quiet",
    f"export cli --format tag {RATES} --quiet",
    "export calls.json --json --tag-calls-per-iteration 20",
    "export basic --tag-class team.Params",
    f"match calls.json --games 30 --threads 2 {PLAY}",
    f"match calls.json --set k=0.1 --games 30 --scheduler ADDRESS {PLAY}",
    f"compare calls.json random --margin 0.3 --max-games 100 --set k=2 --threads 1 {PLAY}",
    f"compare calls.json random --games 20 --scheduler ADDRESS {PLAY}",
    f"curve calls.json k --values 0.5,2 --games 20 --out cv --set max_depth=3 --threads 1 {PLAY}",
    f"curve calls.json selection --games 20 --scheduler ADDRESS {PLAY}",
    "replay games.jsonl --rules tag-2026 --json --quiet",
    f"advise calls.json position.jsonl --set k=2 --seed 3 --rules tag-2025 --plot b.png {RATES}",
    "advise random position.jsonl --json --quiet",
    "tournament random calls.json --players 2-3 --games 3 --games-out rows.csv --json",
    f"ladder basic --iterations 2,4 --games 3 --fixed-order {PLAY}",
    "evaluate paper position.jsonl --keep-going",
    "params --markdown --quiet",
    "bench --games 2 --seed 1 --threads 1 --json --quiet",
    "match nobody",
]


def command(line):
    with contextlib.redirect_stdout(io.StringIO()) as out:
        status = run_command(line.split())
    text = out.getvalue()
    return status, json.loads(text) if text.startswith(("{", "[")) else None


def commands(client):
    typed = {"timed": "loose-budget", "calls": "defaults-only", "space": "search-space"}
    for name, source in typed.items():
        shutil.copy(DATA / "tag" / f"{source}.json", f"{name}.json")
    Path("small.json").write_text(json.dumps(SWEEP))
    Path("position.jsonl").write_text(json.dumps(POSITION))
    Path("games.jsonl").write_text((DATA / "games" / "tag-2026.jsonl").read_text().split("\n")[0])
    for line in COMMANDS:
        status, printed = command(line.replace("ADDRESS", client.scheduler.address))
        if line.startswith("bench"):
            printed["workloads"] = {row["workload"]: row for row in printed["workloads"]}
        yield line, {f"status {status}": printed}
    listed = command("params --json")[1]
    yield "params", {row["name"]: [row["default"], row["low"], row["high"]] for row in listed}


def findings():
    """It writes into the working folder."""
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp://"}
    loopback |= {"scheduler_kwargs": {"dashboard": False}, "processes": False, "n_workers": 1}
    with (
        distributed.LocalCluster(**loopback) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        return shape(dict([*agents(), *library(client), *commands(client)]))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        lines = [f" {json.dumps(key)}: {json.dumps(value)}" for key, value in findings().items()]
    sys.stdout.write("{\n" + ",\n".join(lines) + "\n}\n")
