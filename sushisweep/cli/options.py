"""Options that several commands share. One left out is absent, so the library's default holds."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from sushisweep.errors import InputError, fold, known_name, located, shown
from sushisweep.io.text import parse_toml

Decorator = Callable[[Any], Any]


def option(name: str, metavar: str, help: str, **settings: Any) -> Decorator:
    """Its value stays text: the library checks it, as it does a value from a file."""
    return click.option(name, metavar=metavar, help=help, **settings)


def flag(name: str, help: str) -> Decorator:
    return click.option(name, is_flag=True, help=help)


def together(*decorators: Decorator) -> Decorator:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _changes(_context: object, _option: object, settings: tuple[str, ...]) -> dict[str, Any] | None:
    """Keys and values are checked with the agent, which may bring parameters of its own."""
    from sushisweep.agents.parameters import PARAMETERS

    changes: dict[str, Any] = {}
    for setting in settings:
        with located(f"--set {shown(setting)}"):
            key, equals, text = setting.partition("=")
            if not equals:
                raise InputError("write it as KEY=VALUE, such as k=0.7")
            try:  # as a file would have it, such as a list
                value = parse_toml(f"value = {text}")["value"]
            except InputError:
                value = text.strip()
            if fold(key) in map(fold, PARAMETERS):
                key = known_name(key, PARAMETERS, "parameter")
                with suppress(InputError):  # a file's keyword may have that name
                    value = PARAMETERS[key].read(value)
            if (first := changes.setdefault(key.strip(), value)) is not value and first != value:
                raise InputError(f"{key} is set twice, to different values; remove one")
    return changes or None


def comma_list(_context: object, _option: object, text: str | None) -> list[str] | None:
    return None if text is None else [one.strip() for one in text.split(",") if one.strip()]


def out(help: str) -> Decorator:
    return option("--out", "PATH", help)


def games(help: str) -> Decorator:
    return option("--games", "N", help)


AGENT = click.argument("agent")
AGENTS = click.argument("agents", nargs=-1, required=True)
FILE = click.argument("file", required=False)
JSON = flag("--json", "Print JSON.")
SEED = option("--seed", "N", "The same seed gives the same results (default: 0, or the sweep's).")
RULES = option(
    "--rules",
    "NAME",
    "official, tag-2026 or tag-2025 (default: a run's or record's own, or else official).",
)
THREADS = option("--threads", "N", "Default: the usable cores.")
LOGS = together(
    option("--games-out", "FILE", "Write each game's result to this new CSV file."),
    option("--record", "FILE", "Write the games to this new file, for `show`."),
)
TAG_RATES = together(
    option("--tag-speed", "X", "TAG's speed on your machine, for time budgets (default: 1)."),
    option("--tag-iterations-per-ms", "X", "Turn TAG's time budgets into iterations at this rate."),
    option("--tag-calls-per-iteration", "X", "The same for its budgets of forward-model calls."),
)
CHANGES = together(
    click.option(
        "--set",
        "changes",
        metavar="KEY=VALUE",
        multiple=True,
        callback=_changes,
        help="Change a parameter of the measured agent; may be repeated.",
    ),
    TAG_RATES,
)
PLAY = together(
    SEED, RULES, THREADS, option("--scheduler", "ADDRESS", "Play on this Dask cluster."), JSON
)
MEASURE = together(
    option(
        "--against",
        "AGENT",
        "An opponent, for all other seats or for each (default: basic, or the sweep's).",
        multiple=True,
    ),
    flag("--fixed-order", "Seat different opponents as listed, not in every order."),
    option("--players", "N", "2 to 5 (default: 3, or the sweep's)."),
    CHANGES,
    PLAY,
)
POSITIONS = together(
    AGENT,
    FILE,
    CHANGES,
    SEED,
    RULES,
    JSON,
    flag("--keep-going", "Answer a bad line with an error, and read on."),
)
