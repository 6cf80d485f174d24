"""Tune Sushi Go! MCTS agents. The names here are the whole public API; see docs/library.md."""

from importlib import import_module
from typing import TYPE_CHECKING

from sushisweep._gymnasium import register_environment as _register_environment
from sushisweep._version import __version__ as __version__

# This hashes the engine's sources, which must happen before any of them is imported.
from sushisweep.engine import sources as _sources  # noqa: F401

_register_environment()

if TYPE_CHECKING:
    from sushisweep.agents.agent import Agent as Agent
    from sushisweep.agents.policy import Policy as Policy
    from sushisweep.agents.tag.tag_budget import tag_rates as tag_rates
    from sushisweep.api.agents import export as export
    from sushisweep.api.agents import load_agent as load_agent
    from sushisweep.api.environments import make_env as make_env
    from sushisweep.api.games import advise as advise
    from sushisweep.api.games import evaluate as evaluate
    from sushisweep.api.games import score_game as score_game
    from sushisweep.api.games import show as show
    from sushisweep.api.measuring import compare as compare
    from sushisweep.api.measuring import curve as curve
    from sushisweep.api.measuring import ladder as ladder
    from sushisweep.api.measuring import match as match
    from sushisweep.api.measuring import tournament as tournament
    from sushisweep.api.results import read_run as read_run
    from sushisweep.api.results import write_report as write_report
    from sushisweep.api.studies import init as init
    from sushisweep.api.studies import run as run
    from sushisweep.comparing.comparison import Comparison as Comparison
    from sushisweep.comparing.ladder import Ladder as Ladder
    from sushisweep.comparing.match import MatchResult as MatchResult
    from sushisweep.comparing.tournament.results import Tournament as Tournament
    from sushisweep.errors import InputError as InputError
    from sushisweep.errors import SushisweepError as SushisweepError
    from sushisweep.games.advice import Advice as Advice
    from sushisweep.games.replay import Replay as Replay
    from sushisweep.tuning.record import RunRecord as RunRecord
    from sushisweep.tuning.sampler.sampler import Sampler as Sampler
else:
    # Each name is imported when it is first used, so that `--help` never waits for NumPy or pandas.
    _MODULE_OF = {
        "Agent": "agents.agent",
        "Policy": "agents.policy",
        "tag_rates": "agents.tag.tag_budget",
        "export": "api.agents",
        "load_agent": "api.agents",
        "make_env": "api.environments",
        "advise": "api.games",
        "evaluate": "api.games",
        "score_game": "api.games",
        "show": "api.games",
        "compare": "api.measuring",
        "curve": "api.measuring",
        "ladder": "api.measuring",
        "match": "api.measuring",
        "tournament": "api.measuring",
        "read_run": "api.results",
        "write_report": "api.results",
        "init": "api.studies",
        "run": "api.studies",
        "Comparison": "comparing.comparison",
        "Ladder": "comparing.ladder",
        "MatchResult": "comparing.match",
        "Tournament": "comparing.tournament.results",
        "InputError": "errors",
        "SushisweepError": "errors",
        "Advice": "games.advice",
        "Replay": "games.replay",
        "RunRecord": "tuning.record",
        "Sampler": "tuning.sampler.sampler",
    }
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> object:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'sushisweep' has no attribute {name!r}")
        return getattr(import_module(f"sushisweep.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
