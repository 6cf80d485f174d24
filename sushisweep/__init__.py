"""Tune Sushi Go! MCTS agents. The names here are the whole public API; see docs/library.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from sushisweep._gymnasium import register_environment as _register_environment
from sushisweep._version import __version__ as __version__
from sushisweep.engine import sources as _sources  # noqa: F401 (it must see the files first)

__all__ = [
    "Advice", "Agent", "Comparison", "InputError", "Ladder", "MatchResult", "Policy", "Replay",
    "RunRecord", "Sampler", "SushisweepError", "Tournament", "advise", "compare", "curve",
    "evaluate", "export", "init", "ladder", "load_agent", "make_env", "match", "read_run", "run",
    "score_game", "show", "tag_rates", "tournament", "write_report",
]  # fmt: skip

_register_environment()

if TYPE_CHECKING:
    from sushisweep.agents.agent import Agent
    from sushisweep.agents.policy import Policy
    from sushisweep.agents.tag.tag_budget import tag_rates
    from sushisweep.api import *  # noqa: F403
    from sushisweep.comparing.comparison import Comparison
    from sushisweep.comparing.ladder import Ladder
    from sushisweep.comparing.match import MatchResult
    from sushisweep.comparing.tournament.results import Tournament
    from sushisweep.errors import InputError, SushisweepError
    from sushisweep.games.advice import Advice
    from sushisweep.games.replay import Replay
    from sushisweep.tuning.record import RunRecord
    from sushisweep.tuning.sampler.sampler import Sampler
else:
    # Each name is imported when first used, so that `--help` never waits for NumPy or pandas.
    _HOMES = {
        "Advice": "games.advice", "Ladder": "comparing.ladder", "Replay": "games.replay",
        "RunRecord": "tuning.record", "Sampler": "tuning.sampler.sampler", "InputError": "errors",
        "SushisweepError": "errors", "Tournament": "comparing.tournament.results",
        "tag_rates": "agents.tag.tag_budget", "Policy": "agents.policy",
    }  # fmt: skip

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'sushisweep' has no attribute {name!r}")
        return getattr(import_module(f"sushisweep.{_HOMES.get(name, 'api')}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
