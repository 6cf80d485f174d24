"""The commands. Each passes its options to one function of the library, and prints the result.

A function's docstring is the command's help. The library is imported only when a command runs, so
that `--help` is quick.
"""

import itertools
import json
import logging
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import click

import sushisweep
from sushisweep.cards import RULE_SETS
from sushisweep.cli import options as shared
from sushisweep.cli.group import Output, as_json, command
from sushisweep.cli.options import flag, games_option, list_option, option, out_option
from sushisweep.errors import InputError, fold, known_name, located
from sushisweep.io import limits
from sushisweep.io.json_stream import json_lines, json_records, source_name

log = logging.getLogger("sushisweep")

RECORD_DISAGREES = 1  # an exit status of `replay`


@command(
    shared.FILE,
    flag(
        "--heuristic",
        "Tune FILE: a heuristic file, or an agent that has one. If it does not exist, write a "
        "starter too.",
    ),
    click.option(
        "--from",
        "tag_space",
        metavar="SOURCE",
        help="Convert this TAG search space. With --heuristic, copy this built-in heuristic "
        "instead, such as paper.",
    ),
    shared.CHANGES,
    option("--rules", "NAME", "The sweep's rule set: official, tag-2026 or tag-2025."),
)
def init(_: Output, file: str = "sweep.toml", **options: Any) -> None:
    """Write a starter sweep to FILE (default: sweep.toml)."""
    path = sushisweep.init(file, **options)
    detail = ", which tunes the heuristic file that it names" if "heuristic" in options else ""
    print(f"Wrote {path}{detail}. Edit what you like, then: sushisweep run {path}")


@command(
    click.argument("sweep"),
    out_option("The result folder (default: runs/NAME for the sweep NAME.toml)."),
    option("--budget", "N", "The total number of games for tuning (default: the sweep's)."),
    games_option("Games for each experiment, or the most for one trial (default: the sweep's)."),
    shared.MEASURE,
)
def run(output: Output, **options: Any) -> None:
    """Tune an agent as a sweep file describes, and write a report.

    Run it again to resume, or after you edit the sweep.
    """
    output.show_results("sweep", sushisweep.run(**options, progress=not output.quiet))


@command(click.argument("folder"), shared.JSON)
def report(output: Output, folder: str) -> None:
    """Redraw a result folder's report, without playing games."""
    from sushisweep.runs.manifest import read_manifest

    output.show_results(read_manifest(Path(folder)).kind, sushisweep.write_report(folder))


@command(
    click.argument("source", metavar="AGENT"),
    option("--format", "NAME", "toml (default), json, tag (a TAG player file) or java."),
    out_option("Write to this new file instead of printing. For java, name a folder."),
    option("--condition", "KEY=VALUE,...", "Export a study's specialist for this condition."),
    option("--tag-class", "NAME", "Write a TAG player file for this Java class of your own."),
    option("--package", "NAME", "The Java package (default: players.sushisweep)."),
    option("--class-name", "NAME", "The prefix of the Java classes' names (default: Tuned)."),
    shared.CHANGES,
    shared.JSON,
)
def export(output: Output, format: str | None = None, **options: Any) -> None:
    """Print an agent with all its parameters, or write it as Java.

    For a run's folder, export the best agent of that run.
    """
    format = format or _implied_format(output, options)
    text = sushisweep.export(format=format, **options)
    if "out" not in options:
        print(text, end="")
        return
    print(f"Wrote {options['out']}.")
    if fold(format) == "java":  # the text says where to put the sources
        print(f"\n{text}", end="")


def _implied_format(output: Output, options: dict[str, Any]) -> str:
    if "tag_class" in options:
        return "tag"
    if output.as_json or Path(options.get("out", "")).suffix.lower() == ".json":
        return "json"
    return "toml"


@command(
    shared.AGENT,
    games_option("The number of games (default: 1000)."),
    shared.MEASURE,
    shared.GAME_FILES,
    flag("--explain", "With --record, also save the moves that the agent considered."),
)
def match(output: Output, **options: Any) -> None:
    """Measure an agent's win rate, with a 95% interval."""
    result = sushisweep.match(**options, progress=output.has_bar)
    output.show(result.to_dict(), result)


@command(
    shared.AGENT,
    click.argument("second", metavar="AGENT"),
    games_option("Games for each agent (default: play until the result is clear)."),
    option("--margin", "X", "Win rates that differ by less count as equal (default: 0.01)."),
    option("--max-games", "N", "Without --games, the most games for each agent (default: 200000)."),
    shared.MEASURE,
)
def compare(output: Output, agent: "sushisweep.Agent", **options: Any) -> None:
    """Find out which of two agents is stronger.

    Both play against the same opponents. --set changes only the first agent.
    """
    result = sushisweep.compare(agent, **options, progress=output.has_bar)
    output.show(result.to_dict(), result)


@command(
    shared.AGENT,
    click.argument("parameter"),
    list_option("--values", "The values to try (default: several around the agent's own)."),
    out_option("The result folder (default: runs/curve-PARAMETER)."),
    games_option("Games for each value (default: 1000)."),
    shared.MEASURE,
)
def curve(output: Output, parameter: str, **options: Any) -> None:
    """Measure the win rate at several values of one parameter."""
    name = options["agent"].parameter(parameter).name
    options.setdefault("out", Path("runs", f"curve-{name}"))
    table = sushisweep.curve(parameter=name, **options, progress=output.has_bar)
    output.show_results("curve", table)
    _point_to_report(options["out"])


@command(
    shared.AGENTS,
    out_option("A result folder, which gets a report and lets the tournament resume."),
    option("--players", "N", "The number of players, or several, as in 2,4 or 2-5 (default: 3)."),
    games_option("Each agent plays at least this many games (default: 1000)."),
    option(
        "--mode",
        "NAME",
        "Who meets whom: round_robin (default), self_play, one_vs_all, pairs or fixed.",
    ),
    option("--skip", "NAME", "Leave out the agent file with this name.", multiple=True),
    option("--stand-in", "NAME=AGENT", "Play AGENT in place of the file NAME.", multiple=True),
    shared.GAME_FILES,
    shared.PLAY,
    shared.TAG_RATES,
)
def tournament(output: Output, stand_in: Sequence[str] = (), **options: Any) -> None:
    """Play a round robin, and rate the agents.

    AGENTS may include folders of agent files, or be one of TAG's tournament files.
    """
    stand_ins = _read_stand_ins(stand_in)
    result = sushisweep.tournament(**options, stand_in=stand_ins, progress=output.has_bar)
    output.show_results("tournament", result)
    if "out" in options:
        _point_to_report(options["out"])


def _read_stand_ins(entries: Sequence[str]) -> dict[str, str]:
    stand_ins = {}
    for entry in entries:
        name, _, agent = entry.partition("=")
        if not agent:
            raise InputError("write --stand-in as NAME=AGENT, such as MyPlayer=paper")
        stand_ins[name] = agent
    return stand_ins


@command(
    shared.AGENTS,
    list_option("--iterations", "The budgets, in iterations (default: 25,50,100,200,400,800)."),
    list_option("--budget-ms", "The budgets, in milliseconds of TAG's time instead."),
    out_option("The result folder (default: runs/ladder)."),
    games_option("Games for each agent at each budget (default: 1000)."),
    shared.MEASURE,
)
def ladder(output: Output, agents: Sequence[Any], changes: Any = None, **options: Any) -> None:
    """Measure win rates at several search budgets.

    The opponents keep their own budgets. --set changes each of AGENTS.
    """
    from sushisweep.comparing.tournament.entrants import sources_of

    options.setdefault("out", Path("runs", "ladder"))
    if changes:
        sources = sources_of(agents)[0]
        agents = [sushisweep.load_agent(source, changes) for source in sources]
    output.show_results("ladder", sushisweep.ladder(agents, **options, progress=output.has_bar))
    _point_to_report(options["out"])


def _point_to_report(folder: str | Path) -> None:
    log.info("The report is %s.", Path(folder, "report.html"))


@command(
    click.argument("file"),
    out_option("The page to write (default: FILE's name, ending in .html)."),
    option("--agent", "NAME", "List only this agent's games."),
    shared.RULES,
)
def show(_: Output, file: str, **options: Any) -> None:
    """Write a web page that steps through recorded games.

    FILE comes from the --record option of `match`, `tournament` or `play`.
    """
    options.setdefault("out", f"{Path(file).stem}.html")
    print(f"Wrote {sushisweep.show(file, **options)}.")


@command(shared.FILE, shared.RULES, shared.JSON)
def replay(_: Output, file: str | None = None, rules: str | None = None) -> int:
    """Score the recorded games in FILE or on standard input."""
    if rules:
        rules = known_name(rules, RULE_SETS, "rules")
    status = 0
    for line, record in json_records(file):
        with located(_place(file, line)):
            game = sushisweep.score_game(record, rules=rules)
        print(as_json(game.to_dict()), flush=True)
        if game.disagreement:
            log.warning("%s: %s", _place(file, line), game.disagreement)
            status = RECORD_DISAGREES
    return status


def _place(file: str | None, line: int) -> str:
    return f"{source_name(file)}: line {line}"


@command(
    click.argument("agent", default="grandmaster"),
    option("--players", "N", "The number of players, from 2 to 5 (default: 3)."),
    option("--seed", "N", "The same seed gives the same deals (default: a random seed)."),
    option("--record", "FILE", "Write the game to this new file, which `show` can open."),
    shared.RULES,
    shared.CHANGES,
)
def play(_: Output, agent: "sushisweep.Agent", **options: Any) -> None:
    """Play a game yourself against AGENT (default: grandmaster)."""
    from sushisweep.cli.terminal_game import PlayerQuit, TerminalGame
    from sushisweep.comparing.setting import seated
    from sushisweep.games.game_log import game_log

    setting = seated(
        measured=[],
        against=agent,
        players=options.get("players", 3),
        fixed_order=True,
        rules=options.get("rules"),
        seed=options.get("seed", random.SystemRandom().randrange(1_000_000)),
    )[1]
    try:
        with game_log(setting.rules, None, options.get("record")) as game_file:
            TerminalGame(setting.lineup, setting.rules, setting.seed).play(game_file)
    except PlayerQuit:
        consequence = ", so it is not recorded" if "record" in options else ""
        print(f"\nYou left the game{consequence}.")


@command(
    shared.POSITIONS,
    option(
        "--plot",
        "FILE",
        "Draw the action graph to this file. Later positions add -2, -3 and so on to its name.",
    ),
    option("--game", "G", "The number of a recorded game in FILE (default: the first game)."),
    option("--round", "R", "The round of that game, counted from 1."),
    option("--turn", "T", "The turn of that round, counted from 0."),
    option("--seat", "S", "The seat to advise, counted from 0 (default: the measured agent's)."),
)
def advise(_: Output, agent: "sushisweep.Agent", plot: str | None = None, **options: Any) -> None:
    """Choose a move for each position in FILE or on standard input.

    With --round and --turn, FILE holds recorded games, and the advice is for that turn.
    """
    if options.keys() & {"game", "round", "turn", "seat"}:
        _advise_in_recorded_game(agent, plot=plot, **options)
        return
    numbers = itertools.count(1)

    def answer(position: Any, seed: int, rules: str | None) -> dict[str, Any]:
        picture = None if plot is None else _numbered(Path(plot), next(numbers))
        return sushisweep.advise(agent, position, seed=seed, rules=rules, plot=picture).to_dict()

    _answer_positions(answer, **options)


def _advise_in_recorded_game(
    agent: "sushisweep.Agent", file: str | None = None, game: str | None = None, **options: Any
) -> None:
    from sushisweep.games.records import find_game

    options.pop("keep_going", None)  # there is only one answer
    line, record = find_game(file, game)
    with located(_place(file, line)):
        print(as_json(sushisweep.advise(agent, record, **options).to_dict()))


def _numbered(path: Path, number: int) -> Path:
    """graph.png for the first picture, then graph-2.png and so on."""
    return path if number == 1 else path.with_stem(f"{path.stem}-{number}")


@command(shared.POSITIONS)
def evaluate(_: Output, agent: "sushisweep.Agent", **options: Any) -> None:
    """Evaluate each position in FILE or on standard input."""

    def answer(position: Any, seed: int, rules: str | None) -> dict[str, Any]:
        return {"value": sushisweep.evaluate(agent, position, seed=seed, rules=rules)}

    _answer_positions(answer, **options)


def _answer_positions(
    answer: Callable[[Any, int, str | None], dict[str, Any]],
    file: str | None = None,
    rules: str | None = None,
    seed: str = "0",
    keep_going: bool = False,
) -> None:
    """Print a line of JSON for each position, as soon as that position arrives."""
    from sushisweep.io.values import whole_number

    # Check these now, because the first position may take a long time to arrive.
    if rules:
        rules = known_name(rules, RULE_SETS, "rules")
    checked_seed = whole_number(seed, "seed", 0, limits.SEED)
    # `json_lines` yields a bad line as an InputError, where `json_records` raises it.
    positions = json_lines(file) if keep_going else json_records(file)
    for line, position in positions:
        try:
            if isinstance(position, InputError):
                raise position
            with located(_place(file, line)):
                reply = answer(position, checked_seed, rules)
        except InputError as error:
            if not keep_going:
                raise
            reply = {"error": str(error)}
        print(as_json(reply), flush=True)


@command(shared.JSON, flag("--markdown", "Print the list as Markdown tables."))
def params(output: Output, markdown: bool = False) -> None:
    """List every parameter of an agent."""
    from sushisweep.cli import parameter_list

    text = parameter_list.as_markdown() if markdown else parameter_list.as_text()
    output.show(parameter_list.as_records(), text)


@command()
def schema(_: Output) -> None:
    """Print the JSON Schema of sweep files, for editors."""
    from sushisweep.tuning.sweep_schema import json_schema

    print(json.dumps(json_schema(), indent=1))


@command(
    click.argument("agent", required=False),
    shared.CHANGES,
    games_option("Games for each workload (default: enough for a few seconds)."),
    shared.SEED,
    shared.THREADS,
    shared.JSON,
)
def bench(output: Output, **options: Any) -> None:
    """Measure this machine's speed, or an agent's.

    For the machine, also print a signature: a hash of some fixed games, which is the same on every
    machine. For AGENT, print its speed on one thread beside basic's, and the share of the time
    that each of its functions takes.
    """
    from sushisweep.arena import bench

    if "agent" not in options:
        if "changes" in options:
            raise InputError("--set needs an AGENT, as in `bench basic --set k=0.7`")
        result = bench.bench(**options)
        output.show(result, bench.format_bench(result))
        return
    from sushisweep.arena.agent_speed import agent_speed, format_agent_speed

    if str(options.pop("threads", 1)) != "1":
        raise InputError("an agent is timed on one thread; leave out --threads")
    result = agent_speed(**options)
    output.show(result, format_agent_speed(result))
