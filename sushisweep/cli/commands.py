"""The commands. Most options pass to the library as they are. `--help` imports none of it."""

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
from sushisweep.cli.options import comma_list, flag, games, option, out
from sushisweep.errors import InputError, fold, known_name, located
from sushisweep.io import limits
from sushisweep.io.json_stream import json_lines, json_records, source_name

log = logging.getLogger("sushisweep")

DISAGREED = 1


@command(
    shared.FILE,
    flag("--heuristic", "Write a sweep for the heuristic FILE, and that file if there is none."),
    click.option(
        "--from",
        "tag_space",
        metavar="SOURCE",
        help="A TAG search space, or with --heuristic a shipped file, such as paper.",
    ),
    shared.CHANGES,
)
def init(_: Output, file: str = "sweep.toml", **options: Any) -> None:
    """Write a commented starter sweep (default: sweep.toml)."""
    path = sushisweep.init(file, **options)
    beside = ", which tunes the heuristic file that it names" if "heuristic" in options else ""
    print(f"Wrote {path}{beside}. Edit what you like, then: sushisweep run {path}")


@command(
    click.argument("sweep"),
    out("The run's folder (default: runs/ and the sweep file's stem)."),
    option("--budget", "N", "Games for the search in all (default: the sweep's)."),
    games("For each experiment, or the most for a trial (default: the sweep's)."),
    shared.MEASURE,
)
def run(output: Output, **options: Any) -> None:
    """Run, resume or revise a sweep, confirm its best agent and write the report."""
    output.show_results("sweep", sushisweep.run(**options, progress=not output.quiet))


@command(click.argument("folder"), shared.JSON)
def report(output: Output, folder: str) -> None:
    """Redraw a result folder's tables, figures and page; plays no game."""
    from sushisweep.runs.manifest import read_manifest

    output.show_results(read_manifest(Path(folder)).kind, sushisweep.write_report(folder))


@command(
    click.argument("source", metavar="AGENT"),
    option("--format", "NAME", "toml (default), json, tag or java."),
    out("Write this new file instead; for java, a folder."),
    option("--tag-class", "NAME", "Write every parameter, for your own Java class."),
    option("--package", "NAME", "The Java package (default: players.sushisweep)."),
    option("--class-name", "NAME", "How the Java classes' names start (default: Tuned)."),
    shared.CHANGES,
    shared.JSON,
)
def export(output: Output, format: str | None = None, **options: Any) -> None:
    """Print an agent, or a run's best, with every parameter spelled out."""
    named = Path(options.get("out", "")).suffix.lower() == ".json"
    implied = "tag" if "tag_class" in options else "json" if output.as_json or named else "toml"
    text = sushisweep.export(format=format or implied, **options)
    advice = f"\n{text}" if fold(format or "") == "java" else ""
    print(f"Wrote {options['out']}.\n{advice}" if "out" in options else text, end="")


@command(
    shared.AGENT,
    games("Default: 1000."),
    shared.MEASURE,
    shared.LOGS,
    flag("--explain", "Also record the agent's candidates for each move."),
)
def match(output: Output, **options: Any) -> None:
    """Measure one win rate, with its interval."""
    result = sushisweep.match(**options, progress=output.has_bar)
    output.show(result.to_dict(), result)


@command(
    shared.AGENT,
    click.argument("second", metavar="AGENT"),
    games("For each agent (default: until there is a verdict)."),
    option("--margin", "X", "A difference too small to matter (default: 0.01)."),
    option("--max-games", "N", "Without --games, stop here (default: 200000)."),
    shared.MEASURE,
)
def compare(output: Output, agent: "sushisweep.Agent", **options: Any) -> None:
    """Say which of two agents is stronger; --set changes the first."""
    result = sushisweep.compare(agent, **options, progress=output.has_bar)
    output.show(result.to_dict(), result)


@command(
    shared.AGENT,
    click.argument("parameter"),
    option("--values", "A,B,C", "Default: a spread around the agent's own.", callback=comma_list),
    out("Its folder (default: runs/curve-PARAMETER)."),
    games("For each value (default: 1000)."),
    shared.MEASURE,
)
def curve(output: Output, parameter: str, **options: Any) -> None:
    """Vary one parameter, for a table and a picture."""
    name = options["agent"].parameter(parameter).name
    options.setdefault("out", Path("runs", f"curve-{name}"))
    output.show_results(
        "curve", sushisweep.curve(parameter=name, **options, progress=output.has_bar)
    )
    log.info("The report is %s.", Path(options["out"], "report.html"))


@command(
    shared.AGENTS,
    out("A folder in which it resumes, and writes its report."),
    option("--players", "N", "A number, a list or a range, such as 2-5 (default: 3)."),
    games("The least that each agent plays (default: 1000)."),
    option("--mode", "NAME", "round_robin (default), self_play, one_vs_all, pairs or fixed."),
    option("--skip", "NAME", "Leave out this agent file.", multiple=True),
    option("--stand-in", "NAME=AGENT", "Let AGENT play for this agent file.", multiple=True),
    shared.LOGS,
    shared.PLAY,
    shared.TAG_RATES,
)
def tournament(output: Output, stand_in: Sequence[str] = (), **options: Any) -> None:
    """Rate agents, folders of them, or the players of TAG's tournament file."""
    stand_ins = {name: agent for name, _, agent in (entry.partition("=") for entry in stand_in)}
    if not all(stand_ins.values()):
        raise InputError("write --stand-in as NAME=AGENT, such as MyPlayer=paper")
    output.show_results(
        "tournament", sushisweep.tournament(**options, stand_in=stand_ins, progress=output.has_bar)
    )
    if "out" in options:
        log.info("The report is %s.", Path(options["out"], "report.html"))


@command(
    shared.AGENTS,
    option(
        "--iterations", "A,B,C", "The rungs (default: 25 to 800, doubling).", callback=comma_list
    ),
    option("--budget-ms", "A,B,C", "Rungs in TAG's milliseconds instead.", callback=comma_list),
    out("Its folder (default: runs/ladder)."),
    games("For each rung (default: 1000)."),
    shared.MEASURE,
)
def ladder(output: Output, agents: Sequence[Any], changes: Any = None, **options: Any) -> None:
    """Measure win rates at several budgets; --set changes every measured agent."""
    from sushisweep.comparing.tournament.entrants import sources_of

    options.setdefault("out", Path("runs", "ladder"))
    if changes:
        agents = [sushisweep.load_agent(agent, changes) for agent in sources_of(agents)[0]]
    output.show_results("ladder", sushisweep.ladder(agents, **options, progress=output.has_bar))
    log.info("The report is %s.", Path(options["out"], "report.html"))


@command(
    click.argument("file"),
    out("The page (default: FILE's name, with .html)."),
    option("--agent", "NAME", "List this agent's games."),
    shared.RULES,
)
def show(_: Output, file: str, **options: Any) -> None:
    """Write a page that steps through the games of `match --record`."""
    options.setdefault("out", f"{Path(file).stem}.html")
    print(f"Wrote {sushisweep.show(file, **options)}.")


@command(shared.FILE, shared.RULES, shared.JSON)
def replay(_: Output, file: str | None = None, rules: str | None = None) -> int:
    """Score the recorded games in FILE or on standard input."""
    rules, status = rules and known_name(rules, RULE_SETS, "rules"), 0
    for line, record in json_records(file):
        place = f"{source_name(file)}: line {line}"
        with located(place):
            game = sushisweep.score_game(record, rules=rules)
        print(as_json(game.to_dict()), flush=True)
        if game.disagreement:
            log.warning("%s: %s", place, game.disagreement)
            status = DISAGREED
    return status


@command(
    click.argument("agent", default="grandmaster"),
    option("--players", "N", "2 to 5 (default: 3)."),
    option("--seed", "N", "The same seed gives the same deals (default: a new one)."),
    option("--record", "FILE", "Write the game to this new file, for `show`."),
    shared.RULES,
    shared.CHANGES,
)
def play(_: Output, agent: "sushisweep.Agent", **options: Any) -> None:
    """Play a game against AGENT (default: grandmaster), in the terminal."""
    from sushisweep.cli.terminal_game import Left, TerminalGame
    from sushisweep.comparing.setting import seated
    from sushisweep.games.game_log import game_log

    seed = options.get("seed", random.SystemRandom().randrange(1_000_000))
    table = seated([], agent, options.get("players", 3), True, options.get("rules"), seed)[1]
    try:
        with game_log(table.rules, None, options.get("record")) as written:
            TerminalGame(table.lineup, table.rules, table.seed).play(written)
    except Left:
        print(f"\nYou left the game{', so it is not recorded' * ('record' in options)}.")


@command(
    shared.POSITIONS,
    option("--plot", "FILE", "Draw the action graph; later positions get -2, -3..."),
    option(
        "--game", "G", "FILE holds recorded games; advise inside this one (default: the first)."
    ),
    option("--round", "R", "Its round, from 1."),
    option("--turn", "T", "Its turn, from 0."),
    option("--seat", "S", "The seat, from 0 (default: the measured agent's)."),
)
def advise(_: Output, agent: "sushisweep.Agent", plot: str | None = None, **options: Any) -> None:
    """Choose a move for each position in FILE or on standard input, or inside a recorded game."""
    if options.keys() & {"game", "round", "turn", "seat"}:
        from sushisweep.games.records import recorded_game

        file, number = options.pop("file", None), options.pop("game", None)
        options.pop("keep_going", None)
        line, record = recorded_game(file, number)
        with located(f"{source_name(file)}: line {line}"):
            print(as_json(sushisweep.advise(agent, record, plot=plot, **options).to_dict()))
        return
    counts = itertools.count(1)

    def advice(position: Any, **table: Any) -> dict[str, Any]:
        picture, count = None if plot is None else Path(plot), next(counts)
        if picture and count > 1:
            picture = picture.with_stem(f"{picture.stem}-{count}")
        return sushisweep.advise(agent, position, plot=picture, **table).to_dict()

    _answer_positions(advice, **options)


@command(shared.POSITIONS)
def evaluate(_: Output, agent: "sushisweep.Agent", **options: Any) -> None:
    """Print the agent's evaluation of each position in FILE or on standard input."""
    _answer_positions(
        lambda one, **table: {"value": sushisweep.evaluate(agent, one, **table)}, **options
    )


def _answer_positions(
    answer: Callable[..., dict[str, Any]],
    file: str | None = None,
    rules: str | None = None,
    seed: str = "0",
    keep_going: bool = False,
) -> None:
    from sushisweep.io.values import whole_number

    # Checked here, as the first position may be long in coming.
    rules = rules and known_name(rules, RULE_SETS, "rules")
    start = whole_number(seed, "seed", 0, limits.SEED)
    for line, position in (json_lines if keep_going else json_records)(file):
        try:
            if isinstance(position, InputError):
                raise position
            with located(f"{source_name(file)}: line {line}"):
                reply = answer(position, seed=start, rules=rules)
        except InputError as error:
            if not keep_going:
                raise
            reply = {"error": str(error)}
        print(as_json(reply), flush=True)


@command(shared.JSON, flag("--markdown", "Print Markdown."))
def params(output: Output, markdown: bool = False) -> None:
    """List every parameter of an agent."""
    from sushisweep.cli import parameter_list

    text = parameter_list.as_markdown() if markdown else parameter_list.as_text()
    output.show(parameter_list.as_records(), text)


@command()
def schema(_: Output) -> None:
    """Print the JSON Schema of sweep files, for editors."""
    from sushisweep.tuning.sweep import json_schema

    print(json.dumps(json_schema(), indent=1))


@command(
    games("For each row (default: a few seconds' worth)."), shared.SEED, shared.THREADS, shared.JSON
)
def bench(output: Output, **options: Any) -> None:
    """Measure speed, and print a signature of the games played."""
    from sushisweep.arena import bench

    result = bench.bench(**options)
    output.show(result, bench.format_bench(result))
