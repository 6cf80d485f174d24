"""What each command does with its arguments. Most options pass to the library as they are."""

import itertools
import json
import logging
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sushisweep
from sushisweep import limits
from sushisweep.cards import RULE_SETS
from sushisweep.cli import parameter_list
from sushisweep.errors import InputError, fold, known_name, located, shown
from sushisweep.formats.records import json_lines, json_records, source_name
from sushisweep.formats.tag_budget import tag_rates
from sushisweep.formats.text import parse_toml
from sushisweep.parameters import PARAMETERS, find_parameter
from sushisweep.values import finite_or_none, whole_number

log = logging.getLogger("sushisweep")
DISAGREED = 1


@dataclass(frozen=True)
class _Output:
    as_json: bool
    quiet: bool

    @property
    def has_bar(self) -> bool:
        return not self.quiet and sys.stderr.isatty()

    def show(self, data: object, text: object) -> None:
        print(_json(data) if self.as_json else text)


def dispatch(command: str, options: dict[str, Any]) -> int:
    output = _Output(options.pop("json", False), options.pop("quiet", False))
    with tag_rates(
        iterations_per_ms=options.pop("tag_iterations_per_ms", None),
        calls_per_iteration=options.pop("tag_calls_per_iteration", None),
        speed=options.pop("tag_speed", None),
    ):
        if "set" in options:
            options["changes"] = _changes(options.pop("set"))
        if "agent" in options:
            options["agent"] = sushisweep.load_agent(options["agent"], options.pop("changes", None))
        return _COMMANDS[command](output, **options) or 0


def _changes(settings: list[str]) -> dict[str, Any]:
    """Keys and values are checked with the agent, which may bring parameters of its own."""
    changes: dict[str, Any] = {}
    for setting in settings:
        with located(f"--set {shown(setting)}"):
            key, equals, text = setting.partition("=")
            if not equals:
                raise InputError("write it as KEY=VALUE, such as k=0.7")
            value = _typed(text)
            if fold(key) in map(fold, PARAMETERS):
                parameter = find_parameter(key)
                key, value = parameter.name, parameter.read(value)
            if changes.setdefault(key.strip(), value) != value:
                raise InputError(f"{key} is set twice, to different values; remove one")
    return changes


def _typed(text: str) -> object:
    """A value as a file would have it, such as a list, or else the bare word."""
    try:
        return parse_toml(f"value = {text}")["value"]
    except InputError:
        return text.strip()


def _json(data: object) -> str:
    return json.dumps(finite_or_none(data))


def _init(_: _Output, file: str = "sweep.toml", **options: Any) -> None:
    path = sushisweep.init(file, **options)
    beside = " and the heuristic file that it tunes" if "heuristic" in options else ""
    print(f"Wrote {path}{beside}. Edit what you like, then: sushisweep run {path}")


def _run(output: _Output, **options: Any) -> None:
    _show_run(output, sushisweep.run(**options, progress=not output.quiet))


def _report(output: _Output, folder: str) -> None:
    from sushisweep.field.folder import holds_a_tournament, read_tournament
    from sushisweep.report.field_files import write_tournament

    if not holds_a_tournament(Path(folder)):
        _show_run(output, sushisweep.write_report(folder))
        return
    result = read_tournament(Path(folder))
    write_tournament(result, Path(folder))
    output.show(result.to_dict(), result)


def _show_run(output: _Output, record: "sushisweep.RunRecord") -> None:
    from sushisweep.report.text import summary_text

    output.show(record.summary, summary_text(record))


def _export(output: _Output, folder: str, format: str | None = None, **options: Any) -> None:
    named = Path(options.get("out", "")).suffix.lower() == ".json"
    implied = "tag" if "tag_class" in options else "json" if output.as_json or named else "toml"
    text = sushisweep.export(folder, format or implied, **options)
    advice = f"\n{text}" if fold(format or "") == "java" else ""
    print(f"Wrote {options['out']}.\n{advice}" if "out" in options else text, end="")


def _match(output: _Output, **options: Any) -> None:
    result = sushisweep.match(**options, progress=output.has_bar)
    output.show(result.to_dict(), result)


def _compare(output: _Output, agent: "sushisweep.Agent", **options: Any) -> None:
    result = sushisweep.compare(agent, **options, progress=output.has_bar)
    output.show(result.to_dict(), result)


def _curve(output: _Output, parameter: str, values: str | None = None, **options: Any) -> None:
    name = options["agent"].parameter(parameter).name
    options.setdefault("out", Path("runs", f"curve-{name}"))
    points = None if values is None else _comma_list(values)
    frame = sushisweep.curve(parameter=name, values=points, **options, progress=output.has_bar)
    columns = ["value", "games", "win_rate", "win_rate_low", "win_rate_high", "mean_score"]
    columns += ["fitted", "near_best"]
    table = frame[columns].astype({"value": str}).rename(columns={"value": name})
    output.show(frame.to_dict("records"), table.to_string(index=False, float_format="%.3f".__mod__))
    log.info("The table and its picture are in %s.", options["out"])


def _tournament(output: _Output, stand_in: Sequence[str] = (), **options: Any) -> None:
    pairs = [entry.partition("=") for entry in stand_in]
    if not all(agent for _, _, agent in pairs):
        raise InputError("write --stand-in as NAME=AGENT, such as MyPlayer=paper")
    stand_ins = {name: agent for name, _, agent in pairs}
    result = sushisweep.tournament(**options, stand_in=stand_ins, progress=output.has_bar)
    output.show(result.to_dict(), result)
    if "out" in options:
        log.info("The report is %s.", Path(options["out"], "report.html"))


def _ladder(output: _Output, agents: list[Any], changes: Any = None, **options: Any) -> None:
    from sushisweep.field.entrants import sources_of

    options.setdefault("out", Path("runs", "ladder"))
    if "iterations" in options:
        options["iterations"] = _comma_list(options["iterations"])
    if changes:
        agents = [sushisweep.load_agent(agent, changes) for agent in sources_of(agents)[0]]
    result = sushisweep.ladder(agents, **options, progress=output.has_bar)
    output.show(result.to_dict(), result)
    log.info("The tables and the picture are in %s.", options["out"])


def _comma_list(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",") if entry.strip()]


def _show(_: _Output, games_file: str, whose: str | None = None, **options: Any) -> None:
    options.setdefault("out", f"{Path(games_file).stem}.html")
    print(f"Wrote {sushisweep.show(games_file, agent=whose, **options)}.")


def _replay(_: _Output, file: str | None = None, rules: str | None = None) -> int:
    rules, status = rules and known_name(rules, RULE_SETS, "rules"), 0
    for line, record in json_records(file):
        place = f"{source_name(file)}: line {line}"
        with located(place):
            game = sushisweep.score_game(record, rules=rules)
        print(_json(game.to_dict()), flush=True)
        if game.disagreement:
            log.warning("%s: %s", place, game.disagreement)
            status = DISAGREED
    return status


def _advise(_: _Output, agent: "sushisweep.Agent", plot: str | None = None, **options: Any) -> None:
    counts = itertools.count(1)

    def advice(position: Any, **table: Any) -> dict[str, Any]:
        picture, count = None if plot is None else Path(plot), next(counts)
        if picture and count > 1:
            picture = picture.with_stem(f"{picture.stem}-{count}")
        return sushisweep.advise(agent, position, plot=picture, **table).to_dict()

    _answer_positions(advice, **options)


def _evaluate(_: _Output, agent: "sushisweep.Agent", **options: Any) -> None:
    def value(position: Any, **table: Any) -> dict[str, Any]:
        return {"value": sushisweep.evaluate(agent, position, **table)}

    _answer_positions(value, **options)


def _answer_positions(
    answer: Callable[..., dict[str, Any]],
    file: str | None = None,
    rules: str | None = None,
    seed: str = "0",
    keep_going: bool = False,
) -> None:
    # Checked here, as the first position may be long in coming.
    rules, start = (
        rules and known_name(rules, RULE_SETS, "rules"),
        whole_number(seed, "seed", 0, limits.SEED),
    )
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
        print(_json(reply), flush=True)


def _params(output: _Output, markdown: bool = False) -> None:
    text = parameter_list.as_markdown() if markdown else parameter_list.as_text()
    output.show(parameter_list.as_records(), text)


def _schema(_: _Output) -> None:
    from sushisweep.sweep import json_schema

    print(json.dumps(json_schema(), indent=1))


def _bench(output: _Output, threads: Any = None, games: Any = None, seed: Any = 0) -> None:
    from sushisweep.bench import bench, format_bench

    games = None if games is None else whole_number(games, "games", 1, limits.GAMES)
    result = bench(threads, games, whole_number(seed, "seed", 0, limits.SEED))
    output.show(result, format_bench(result))


_COMMANDS: dict[str, Callable[..., int | None]] = {
    "init": _init,
    "run": _run,
    "report": _report,
    "export": _export,
    "match": _match,
    "compare": _compare,
    "curve": _curve,
    "tournament": _tournament,
    "ladder": _ladder,
    "show": _show,
    "replay": _replay,
    "advise": _advise,
    "evaluate": _evaluate,
    "params": _params,
    "schema": _schema,
    "bench": _bench,
}
