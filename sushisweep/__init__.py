"""Tune Sushi Go! MCTS agents. The names here are the whole public API; see docs/library.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from sushisweep import sources as _sources  # noqa: F401 (it must see the files first)

__version__ = "0.1.0"

# Each name is imported when first used, so that `--help` never waits for NumPy or pandas.
_HOMES = {
    "Advice": "advice.advise",
    "Agent": "agent",
    "Comparison": "arena.compare",
    "InputError": "errors",
    "MatchResult": "arena.match",
    "Replay": "replay",
    "RunRecord": "study.record",
    "SushisweepError": "errors",
    "advise": "api",
    "compare": "api",
    "curve": "api",
    "evaluate": "api",
    "export": "api",
    "init": "api",
    "ladder": "field_api",
    "load_agent": "preparation",
    "show": "field_api",
    "tournament": "field_api",
    "Ladder": "field.budget_ladder",
    "Tournament": "field.results",
    "match": "api",
    "read_run": "study.record",
    "run": "api",
    "score_game": "api",
    "tag_rates": "formats.tag_budget",
    "write_report": "report.write",
}
__all__ = [
    "Advice",
    "Agent",
    "Comparison",
    "InputError",
    "Ladder",
    "MatchResult",
    "Replay",
    "RunRecord",
    "SushisweepError",
    "Tournament",
    "advise",
    "compare",
    "curve",
    "evaluate",
    "export",
    "init",
    "ladder",
    "load_agent",
    "match",
    "read_run",
    "run",
    "score_game",
    "show",
    "tag_rates",
    "tournament",
    "write_report",
]  # fmt: skip

if TYPE_CHECKING:
    from sushisweep.advice.advise import Advice
    from sushisweep.agent import Agent
    from sushisweep.api import (
        advise,
        compare,
        curve,
        evaluate,
        export,
        init,
        match,
        run,
        score_game,
    )
    from sushisweep.arena.compare import Comparison
    from sushisweep.arena.match import MatchResult
    from sushisweep.errors import InputError, SushisweepError
    from sushisweep.field.budget_ladder import Ladder
    from sushisweep.field.results import Tournament
    from sushisweep.field_api import ladder, show, tournament
    from sushisweep.formats.tag_budget import tag_rates
    from sushisweep.preparation import load_agent
    from sushisweep.replay import Replay
    from sushisweep.report.write import write_report
    from sushisweep.study.record import RunRecord, read_run
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'sushisweep' has no attribute {name!r}")
        return getattr(import_module(f"sushisweep.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
