"""Making Gymnasium environments. docs/training.md describes them."""

from __future__ import annotations

import importlib.util
from typing import TYPE_CHECKING

from sushisweep.arena.arena import checked_threads
from sushisweep.comparing.setting import Opponents, Setting, seated
from sushisweep.errors import SushisweepError
from sushisweep.io import limits
from sushisweep.io.values import whole_number

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from sushisweep.games.environment import SushiGoEnv, SushiGoVectorEnv


def make_env(
    num_envs: int,
    against: Opponents = "basic",
    players: int = 3,
    rules: str = "official",
    threads: int | None = None,
    autoreset_mode: AutoresetMode | str = "SameStep",
) -> SushiGoVectorEnv:
    """A Gymnasium vector environment of `num_envs` games against these opponents.

    `autoreset_mode` is "SameStep", "NextStep" or "Disabled". Gymnasium's vector observation
    wrappers need "NextStep". See docs/training.md.
    """
    if importlib.util.find_spec("gymnasium") is None:
        raise SushisweepError("an environment needs Gymnasium; run `pip install '.[rl]'`")
    from sushisweep.games.environment import SushiGoVectorEnv

    games = whole_number(num_envs, "num_envs", 1, limits.ENVIRONMENTS)
    setting = _setting(against, players, rules)
    return SushiGoVectorEnv(
        games, setting.lineup, setting.rules, checked_threads(threads), autoreset_mode
    )


def single_env(
    against: Opponents = "basic",
    players: int = 3,
    rules: str = "official",
    render_mode: None = None,
) -> SushiGoEnv:
    """One game. `gymnasium.make("sushisweep/SushiGo-v0")` calls this."""
    from sushisweep.games.environment import SushiGoEnv

    # Stable-Baselines3 asks for a render mode first, and tries again without one on a TypeError.
    if render_mode is not None:
        raise TypeError("the environment has no render_mode; record a match, and `show` it")
    setting = _setting(against, players, rules)
    return SushiGoEnv(setting.lineup, setting.rules)


def _setting(against: Opponents, players: int, rules: str) -> Setting:
    """The checked opponents and rules. An environment gets its seed later, from `reset`."""
    _, setting = seated([], against, players, fixed_order=False, rules=rules, seed=0)
    return setting
