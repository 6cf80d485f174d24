"""The commands and their options. An option left out is absent, so the library's default holds."""

import argparse
import re
from collections.abc import Sequence
from typing import Any, NoReturn

from sushisweep import __version__
from sushisweep.errors import InputError, known_name

_AGENT = "a preset (basic, paper, champion...), an agent file, a TAG player file or a run's folder"
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "agent": {"metavar": "AGENT", "help": _AGENT},
    "agents": {"metavar": "AGENT", "nargs": "+", "help": "agents, or folders of agent files"},
    "games_file": {"metavar": "FILE", "help": "recorded games, as `match --record` writes them"},
    "second": {"metavar": "AGENT", "help": "the agent to compare it with"},
    "parameter": {"metavar": "PARAM", "help": "the parameter to vary; `params` lists them"},
    "sweep": {"metavar": "SWEEP", "help": "a sweep file"},
    "folder": {"metavar": "DIR", "help": "a run's folder"},
    "file": {"metavar": "FILE", "nargs": "?", "help": "JSON lines (default: standard input)"},
    "--against": {
        "metavar": "AGENT",
        "action": "append",
        "help": "an opponent: once for all other seats, or once for each (default: basic)",
    },
    "--set": {
        "metavar": "KEY=VALUE",
        "action": "append",
        "help": "change a parameter of the measured agent; may be repeated",
    },
    "--players": {"metavar": "N", "help": "2 to 5 (default: 3)"},
    "--games": {"metavar": "N", "help": "games to play (default: 1000)"},
    "--fixed-order": {
        "action": "store_true",
        "help": "seat different opponents as listed (default: in every order)",
    },
    "--budget": {"metavar": "N", "help": "games for the search in all (default: the sweep's)"},
    "--seed": {"metavar": "N", "help": "the same seed gives the same results (default: 0)"},
    "--rules": {
        "metavar": "NAME",
        "help": "official, tag-2026 or tag-2025 (default: a run's own, or else official)",
    },
    "--threads": {"metavar": "N", "help": "default: the usable cores"},
    "--scheduler": {"metavar": "ADDRESS", "help": "play on this Dask cluster"},
    "--out": {"metavar": "PATH"},
    "--values": {"metavar": "A,B,C", "help": "default: a spread around the agent's own value"},
    "--margin": {"metavar": "X", "help": "a difference too small to matter (default: 0.01)"},
    "--max-games": {"metavar": "N", "help": "without --games, stop here (default: 200000)"},
    "--format": {"metavar": "NAME", "help": "toml (default), json, tag or java"},
    "--package": {"metavar": "NAME", "help": "the Java package (default: players.sushisweep)"},
    "--class-name": {
        "metavar": "NAME",
        "help": "how the Java classes' names start (default: Tuned)",
    },
    "--games-out": {"metavar": "FILE", "help": "write each game's result to this new CSV file"},
    "--record": {"metavar": "FILE", "help": "write the games to this new file, for `show`"},
    "--iterations": {"metavar": "A,B,C", "help": "the rungs (default: 25,50,100,200,400,800)"},
    "--mode": {
        "metavar": "NAME",
        "help": "round_robin (default), self_play, one_vs_all, pairs or fixed",
    },
    "--skip": {"metavar": "NAME", "action": "append", "help": "leave out this agent file"},
    "--stand-in": {
        "metavar": "NAME=AGENT",
        "action": "append",
        "help": "let AGENT play for this agent file",
    },
    "--agent": {"metavar": "NAME", "dest": "whose", "help": "list this agent's games"},
    "--tag-class": {"metavar": "NAME", "help": "write every parameter, for your own Java class"},
    "--from": {"metavar": "FILE", "dest": "tag_space", "help": "a TAG search space to convert"},
    "--plot": {"metavar": "FILE", "help": "draw the action graph; later positions get -2, -3..."},
    "--tag-iterations-per-ms": {
        "metavar": "X",
        "help": "turn TAG's time budgets into iterations at this flat rate",
    },
    "--tag-calls-per-iteration": {
        "metavar": "X",
        "help": "the same for its budgets of forward-model calls",
    },
    "--tag-speed": {
        "metavar": "X",
        "help": "TAG's speed on your machine, for time budgets (default: 1)",
    },
    "--heuristic": {
        "action": "store_true",
        "help": "write a heuristic file, and a sweep that tunes it",
    },
    "--keep-going": {
        "action": "store_true",
        "help": "answer a bad line with an error, and read on",
    },
    "--markdown": {"action": "store_true", "help": "print Markdown"},
    "--json": {"action": "store_true", "help": "print JSON"},
    "--quiet": {"action": "store_true", "help": "show warnings, but no progress or notes"},
}
_RECORDED_RULES = "default: those that a game names, or else official"
_TAG = "--tag-speed --tag-iterations-per-ms --tag-calls-per-iteration"
_TABLE = "--against --fixed-order --set --players"
_PLAY = f"{_TABLE} --games --seed --rules --threads --scheduler --json {_TAG}"

# Each command's job, its arguments, and the help that differs from the above.
_COMMANDS: dict[str, tuple[str, str, dict[str, str]]] = {
    "init": (
        "write a commented starter sweep",
        f"file --from --heuristic --set {_TAG}",
        {
            "file": "default: sweep.toml; it is never overwritten",
            "--set": "with --from: fix a parameter, such as heuristic=FILE.py; may be repeated",
        },
    ),
    "run": (
        "run or resume a sweep, confirm its best agent and write the report",
        f"sweep --out --budget {_PLAY}",
        {
            "--out": "the run's folder (default: runs/ and the sweep file's stem)",
            "--games": "the most that one trial plays (default: the sweep's)",
            "--against": "an opponent, for all other seats or for each (default: the sweep's)",
            **dict.fromkeys(("--players", "--seed", "--rules"), "default: the sweep's"),
        },
    ),
    "report": ("redraw a run's tables, figures and report; plays no game", "folder --json", {}),
    "export": (
        "print a run's best agent, every parameter spelled out",
        f"folder --format --out --tag-class --package --class-name --set --json {_TAG}",
        {
            "folder": f"a run's folder; or {_AGENT}",
            "--out": "write this new file instead; for java, a folder",
        },
    ),
    "match": ("measure one win rate, with its interval", f"agent {_PLAY} --games-out --record", {}),
    "compare": (
        "say which of two agents is stronger against the same opponents",
        f"agent second --margin --max-games {_PLAY}",
        {
            "--games": "games for each agent (default: until there is a verdict)",
            "--set": "change a parameter of the first agent; may be repeated",
        },
    ),
    "curve": (
        "vary one parameter, for a table and a picture",
        f"agent parameter --values --out {_PLAY}",
        {
            "--out": "where they go (default: runs/curve-PARAM)",
            "--games": "games for each value (default: 1000)",
        },
    ),
    "tournament": (
        "play a round robin, and rate its agents",
        "agents --out --players --games --mode --skip --stand-in --games-out --record "
        f"--seed --rules --threads --scheduler --json {_TAG}",
        {
            "agents": "agents, folders of agent files, or TAG's tournament file",
            "--out": "a folder in which it resumes, and writes its tables, figures and page",
            "--players": "a number, a list or a range, such as 2-5 (default: 3)",
            "--games": "the least that each agent plays (default: 1000)",
        },
    ),
    "ladder": (
        "measure win rates at several budgets, for a table and a picture",
        f"agents --iterations --out {_PLAY}",
        {
            "--out": "where they go (default: runs/ladder)",
            "--games": "games for each rung (default: 1000)",
            "--set": "change a parameter of every measured agent; may be repeated",
        },
    ),
    "show": (
        "write a page that steps through recorded games",
        "games_file --out --agent --rules",
        {"--out": "the page (default: FILE's name, with .html)", "--rules": _RECORDED_RULES},
    ),
    "replay": (
        "score recorded games",
        "file --rules --json",
        {"--json": "(always on)", "--rules": _RECORDED_RULES},
    ),
    "advise": (
        "choose a move for each position",
        f"agent file --set --seed --rules --plot --keep-going --json {_TAG}",
        {"--json": "(always on)"},
    ),
    "evaluate": (
        "print the agent's evaluation of each position",
        f"agent file --set --seed --rules --keep-going --json {_TAG}",
        {"--json": "(always on)", "--seed": "for guessing unseen hands (default: 0)"},
    ),
    "params": ("list every parameter of an agent", "--json --markdown", {}),
    "schema": ("print the JSON Schema of sweep files, for editors", "", {}),
    "bench": (
        "measure speed, and print a signature of the games played",
        "--games --seed --threads --json",
        {"--games": "games for each row (default: a few seconds' worth)"},
    ),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see `{self.prog} --help`")


def _parser() -> argparse.ArgumentParser:
    # Abbreviations are off, or a script's `--s` would break when an option is added.
    parser = _Parser(
        prog="sushisweep",
        description="Tune Sushi Go! MCTS agents. Start with: sushisweep init, then run sweep.toml",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"sushisweep {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (job, _, _) in _COMMANDS.items():
        commands.add_parser(name, help=job)
    return parser


def _command_parser(command: str) -> argparse.ArgumentParser:
    job, arguments, own_help = _COMMANDS[command]
    parser = _Parser(
        prog=f"sushisweep {command}",
        description=f"{job[0].upper()}{job[1:]}.",
        allow_abbrev=False,
    )
    for name in (*arguments.split(), "--quiet"):
        settings = dict(_ARGUMENTS[name])
        if name in own_help:
            settings["help"] = own_help[name]
        parser.add_argument(name, **settings)
    return parser


def parse(words: Sequence[str]) -> tuple[str, dict[str, Any]]:
    """The command, and the arguments that were given to it."""
    if not words or words[0].startswith("-"):
        _parser().parse_args(words[:1])  # prints help or the version, or fails
    command = known_name(words[0], _COMMANDS, "command")
    if "" in words:  # an empty path would mean this folder
        raise InputError(f"the argument after '{words[words.index('') - 1]}' is empty; fill it in")
    # Intermixed, so that FILE may follow an option.
    parsed = _command_parser(command).parse_intermixed_args(_with_values_joined(words[1:]))
    return command, {
        key: value for key, value in vars(parsed).items() if value not in (None, False)
    }


def _with_values_joined(words: Sequence[str]) -> list[str]:
    """argparse would take the list in `--values -1,0` for an option."""
    joined: list[str] = []
    for word in words:
        if joined[-1:] == ["--values"] and re.match(r"-[\d.]", word):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined
