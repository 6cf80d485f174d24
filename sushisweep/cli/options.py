"""The arguments and options that several commands share.

Options have no defaults here. One that the user leaves out is not passed on, so the library's
default applies.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

from sushisweep.errors import InputError, fold, known_name, located, shown
from sushisweep.io.text import parse_toml

Decorator = Callable[[Any], Any]


def option(name: str, metavar: str, help: str, **settings: Any) -> Decorator:
    """An option whose value stays text. The library checks it, as it does a value from a file."""
    return click.option(name, metavar=metavar, help=help, **settings)


def flag(name: str, help: str) -> Decorator:
    return click.option(name, is_flag=True, help=help)


def list_option(name: str, help: str) -> Decorator:
    """An option whose value is a list with commas between its entries."""
    return option(name, "A,B,C", help, callback=_split_at_commas)


def out_option(help: str) -> Decorator:
    return option("--out", "PATH", help)


def games_option(help: str) -> Decorator:
    return option("--games", "N", help)


def together(*decorators: Decorator) -> Decorator:
    """One decorator that adds all these arguments and options, in this order."""

    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _split_at_commas(_context: object, _option: object, text: str | None) -> list[str] | None:
    if text is None:
        return None
    return [entry.strip() for entry in text.split(",") if entry.strip()]


def _read_changes(
    _context: object, _option: object, settings: tuple[str, ...]
) -> dict[str, Any] | None:
    """The values of all `--set` options, by key."""
    changes: dict[str, Any] = {}
    for setting in settings:
        with located(f"--set {shown(setting)}"):
            key, value = _read_setting(setting)
            if key in changes and changes[key] != value:
                raise InputError(f"{key} is set twice, to different values; remove one")
            changes.setdefault(key, value)
    return changes or None


def _read_setting(setting: str) -> tuple[str, Any]:
    """Split KEY=VALUE. The agent checks both later, since its file may add parameters."""
    from sushisweep.agents.parameters import PARAMETERS

    key, equals_sign, text = setting.partition("=")
    if not equals_sign:
        raise InputError("write it as KEY=VALUE, such as k=0.7")
    try:
        value = parse_toml(f"value = {text}")["value"]
    except InputError:  # text needs no quotes here
        value = text.strip()
    # Two spellings of one built-in setting must compare equal.
    if fold(key) in map(fold, PARAMETERS):
        key = known_name(key, PARAMETERS, "parameter")
        with suppress(InputError):  # the value may be meant for a file's keyword of that name
            value = PARAMETERS[key].read(value)
    return key.strip(), value


AGENT = click.argument("agent")
AGENTS = click.argument("agents", nargs=-1, required=True)
FILE = click.argument("file", required=False)
JSON = flag("--json", "Print the result as JSON.")
SEED = option("--seed", "N", "The same seed gives the same results (default: 0, or the sweep's).")
RULES = option(
    "--rules",
    "NAME",
    "The rule set: official, tag-2026 or tag-2025 (default: the one that a run or a recorded game "
    "used, or else official).",
)
THREADS = option("--threads", "N", "The number of threads (default: one for each usable core).")
GAME_FILES = together(
    option("--games-out", "FILE", "Write each game's result to this new CSV file."),
    option("--record", "FILE", "Write every move to this new file, which `show` can open."),
)
TAG_RATES = together(
    option(
        "--tag-speed",
        "X",
        "How fast TAG runs on your machine, relative to our cost model. It scales time budgets "
        "(default: 1).",
    ),
    option(
        "--tag-iterations-per-ms", "X", "Convert TAG's time budgets to iterations at this rate."
    ),
    option(
        "--tag-calls-per-iteration",
        "X",
        "Convert TAG's budgets of forward-model calls to iterations at this rate.",
    ),
)
CHANGES = together(
    click.option(
        "--set",
        "changes",
        metavar="KEY=VALUE",
        multiple=True,
        callback=_read_changes,
        help="Change a parameter of the agent. Repeat the option to change several.",
    ),
    TAG_RATES,
)
# For commands that play many games.
PLAY = together(
    SEED,
    RULES,
    THREADS,
    option("--scheduler", "ADDRESS", "Play on the Dask cluster at this address."),
    JSON,
)
# For commands that measure agents against given opponents.
MEASURE = together(
    option(
        "--against",
        "AGENT",
        "The opponent. Give it once for all other seats, or once for each (default: basic, or the "
        "sweep's).",
        multiple=True,
    ),
    flag("--fixed-order", "Seat the opponents in the order given, instead of in every order."),
    option("--players", "N", "The number of players, from 2 to 5 (default: 3, or the sweep's)."),
    CHANGES,
    PLAY,
)
# For commands that answer each position in a file.
POSITIONS = together(
    AGENT,
    FILE,
    CHANGES,
    SEED,
    RULES,
    JSON,
    flag("--keep-going", "Print an error for a bad line and continue, instead of stopping."),
)
