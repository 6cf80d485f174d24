"""The `sushisweep` group, and what all its commands do with their options and results."""

import functools
import json
import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import click

import sushisweep
from sushisweep.cli import options as shared
from sushisweep.cli.options import flag

log = logging.getLogger("sushisweep")


@dataclass(frozen=True)
class Output:
    as_json: bool
    quiet: bool

    @property
    def has_bar(self) -> bool:
        return not self.quiet and sys.stderr.isatty()

    def show(self, data: object, text: object) -> None:
        print(as_json(data) if self.as_json else text)

    def show_results(self, kind: str, results: object) -> None:
        from sushisweep.report.terminal import for_terminal

        self.show(*for_terminal(kind, results))


@click.group(
    no_args_is_help=False,
    context_settings={"help_option_names": ["-h", "--help"], "token_normalize_func": str.lower},
)
@click.version_option(sushisweep.__version__, message="sushisweep %(version)s")
def commands() -> None:
    """Tune Sushi Go! MCTS agents. Start with `sushisweep init`, then `run sweep.toml`.

    An AGENT is a preset (basic, paper, champion...), an agent file, a TAG player file or a run's
    folder. LABEL=AGENT gives it a short name.
    """


_TAG_RATES = ("speed", "iterations_per_ms", "calls_per_iteration")  # each after `--tag-`


def command(*arguments: shared.Decorator) -> shared.Decorator:
    """A command whose function gets an Output, and only the options that were given."""

    def register(job: Callable[..., int | None]) -> click.Command:
        @functools.wraps(job)
        def call(**parsed: Any) -> int | None:
            given = {key: value for key, value in parsed.items() if value not in (None, False, ())}
            output = Output(given.pop("json", False), given.pop("quiet", False))
            rates = {
                rate: given.pop(f"tag_{rate}") for rate in _TAG_RATES if f"tag_{rate}" in given
            }
            with _notes_on_standard_error(output.quiet), sushisweep.tag_rates(**rates):
                if "agent" in given and "changes" in parsed:
                    given["agent"] = sushisweep.load_agent(
                        given["agent"], given.pop("changes", None)
                    )
                return job(output, **given)

        quiet = flag("--quiet", "Show warnings, but no progress or notes.")
        return commands.command()(shared.together(*arguments, quiet)(call))

    return register


@contextmanager
def _notes_on_standard_error(quiet: bool) -> Iterator[None]:
    said: set[str] = set()

    def is_new(record: logging.LogRecord) -> bool:
        count = len(said)
        said.add(record.getMessage())
        return len(said) > count

    handler, level = logging.StreamHandler(sys.stderr), log.level
    handler.addFilter(is_new)
    log.addHandler(handler)
    log.setLevel(logging.WARNING if quiet else logging.INFO)
    try:
        yield
    finally:
        log.removeHandler(handler)
        log.setLevel(level)


def as_json(data: object) -> str:
    from sushisweep.io.values import finite_or_none

    return json.dumps(finite_or_none(data))
