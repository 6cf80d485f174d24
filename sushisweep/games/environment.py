"""Gymnasium environments, in which the learner has one seat and our agents have the others."""

import logging
import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar, TypeVar

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from sushisweep.arena.matchup import Lineup
from sushisweep.arena.observations import ACTION_COUNT, FIELDS
from sushisweep.arena.stepped import checked_actions
from sushisweep.cards import dealt_size
from sushisweep.engine.simd.layout import LANES
from sushisweep.errors import InputError, known_name, shown
from sushisweep.games import spaces
from sushisweep.games.cohort import Cohort
from sushisweep.io import limits

log = logging.getLogger("sushisweep")

Info = dict[str, Any]
T = TypeVar("T")


class ResetNeeded(InputError, gymnasium.error.ResetNeeded):
    """A game was stepped before it began, or after it ended."""


class SushiGoVectorEnv(VectorEnv[Any, Any, Any]):
    """Many games at once. docs/training.md describes the arrays and the autoreset modes."""

    fields: ClassVar[dict[str, slice]] = FIELDS
    action_space: spaces.BatchedActionSpace
    _pool: ThreadPoolExecutor | None = None  # started when it is first needed

    def __init__(
        self,
        num_envs: int,
        lineup: Lineup,
        rules: str,
        threads: int,
        autoreset_mode: AutoresetMode | str,
    ) -> None:
        self.num_envs = num_envs
        self.autoreset_mode = _checked_autoreset_mode(autoreset_mode)
        self.metadata = {"autoreset_mode": self.autoreset_mode, "render_modes": []}
        self.single_observation_space = spaces.observation_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.single_action_space = spaces.ActionSpace(dealt_size(lineup.players))
        self.action_space = spaces.BatchedActionSpace(self.single_action_space, num_envs)
        self._lineup = lineup
        self._rules = rules
        self._threads = threads
        self._cohorts: list[Cohort] = []
        self._masks = np.zeros((num_envs, ACTION_COUNT), bool)

    def __getstate__(self) -> dict[str, Any]:
        """A copy starts its own threads."""
        return vars(self) | {"_pool": None}

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        """Begin all games anew, or only those that `options["reset_mask"]` marks."""
        is_reset = self._games_to_reset(options or {})
        super().reset(seed=seed)
        self._begin_games(is_reset)
        return self._observe()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        had_ended = self._ended_games()
        self._check_can_step(had_ended)
        self._play_turn(checked_actions(actions, self._masks, np.arange(self.num_envs)))
        if self.autoreset_mode == AutoresetMode.NEXT_STEP:
            self._begin_games(had_ended)

        observations, info = self._observe()
        terminated = self._ended_games()
        rewards = np.zeros(self.num_envs)
        if terminated.any():
            rewards, results = self._results()
            result_info = _with_presence_masks(results, terminated)
            if self.autoreset_mode == AutoresetMode.SAME_STEP:
                final = {"final_obs": _rows_of(observations, terminated), "final_info": result_info}
                self._begin_games(terminated)
                observations, info = self._observe()
                info |= _with_presence_masks(final, terminated)
            else:
                info |= result_info
        return observations, rewards, terminated, np.zeros(self.num_envs, bool), info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions of each game. A game that has ended has none."""
        return self._masks.copy()

    def close_extras(self, **_: Any) -> None:
        if self._pool:
            self._pool.shutdown()
            self._pool = None

    def _games_to_reset(self, options: Info) -> NDArray[np.bool_]:
        for name in options:
            if name != "reset_mask":
                log.warning("The option %s is ignored: reset takes only 'reset_mask'.", shown(name))
        mask = np.asarray(options.get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise InputError(
                f"reset_mask must have one boolean for each of the {self.num_envs:,} games, but it "
                f"has the shape {mask.shape} and the type {mask.dtype}"
            )
        if not self._cohorts and not mask.all():
            raise ResetNeeded("no games are under way; call `reset` without a reset_mask first")
        return mask

    def _check_can_step(self, has_ended: NDArray[np.bool_]) -> None:
        if not self._cohorts:
            raise ResetNeeded("no game is under way; call `reset` first")
        if self.autoreset_mode == AutoresetMode.DISABLED and has_ended.any():
            raise ResetNeeded(f"game {has_ended.argmax()} has ended; call `reset` for it first")

    def _begin_games(self, is_new: NDArray[np.bool_]) -> None:
        """Replace the marked games with new ones, which are shared evenly among the threads."""
        rows = np.flatnonzero(is_new)
        if len(rows) == 0:
            return
        seed = int(self.np_random.integers(limits.SEED))
        size = LANES * math.ceil(len(rows) / (LANES * self._threads))
        new_cohorts = [
            Cohort(self._lineup, self._rules, seed, rows[start : start + size])
            for start in range(0, len(rows), size)
        ]
        continuing = [cohort for cohort in self._cohorts if not is_new[cohort.rows].all()]
        for cohort in continuing:
            cohort.remove(is_new)
        self._cohorts = continuing + new_cohorts

    def _play_turn(self, actions: NDArray[np.intp]) -> None:
        playing = [cohort for cohort in self._cohorts if not cohort.is_over]
        try:
            self._map(lambda cohort: cohort.step(actions), playing)
        except BaseException:
            self._cohorts = []  # games that were left in the middle of a turn cannot go on
            raise

    def _ended_games(self) -> NDArray[np.bool_]:
        return ~self._masks[:, 0]  # until the end, the first card in hand is legal

    def _observe(self) -> tuple[NDArray[np.float32], Info]:
        """The observations and the info. It also brings the masks and hand sizes up to date."""
        observations = self._by_row(self._map(Cohort.observations, self._cohorts))
        self._masks = self._by_row([cohort.action_masks() for cohort in self._cohorts])
        for cohort in self._cohorts:
            self.action_space.hand_sizes[cohort.rows] = cohort.hand_size
        info = {"action_mask": self.action_masks()}
        return observations, _with_presence_masks(info, np.ones(self.num_envs, bool))

    def _results(self) -> tuple[NDArray[np.float64], Info]:
        """The rewards, and each game's score and margin. All are 0 for a game under way."""
        rewards = np.zeros(self.num_envs)
        scores = np.zeros(self.num_envs, np.int64)
        margins = np.zeros(self.num_envs, np.int64)
        for cohort in self._cohorts:
            if cohort.is_over:
                rewards[cohort.rows], scores[cohort.rows], margins[cohort.rows] = cohort.results()
        return rewards, {"score": scores, "margin": margins}

    def _by_row(self, parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
        """Join an array from each cohort into one, in the order of the environment's games."""
        if len(parts) == 1:
            return parts[0]
        joined = np.empty((self.num_envs, *parts[0].shape[1:]), parts[0].dtype)
        for cohort, part in zip(self._cohorts, parts, strict=True):
            joined[cohort.rows] = part
        return joined

    def _map(self, function: Callable[[Cohort], T], cohorts: Sequence[Cohort]) -> list[T]:
        if self._threads == 1 or len(cohorts) == 1:
            return [function(cohort) for cohort in cohorts]
        self._pool = self._pool or ThreadPoolExecutor(self._threads, "sushisweep")
        return list(self._pool.map(function, cohorts))


def _checked_autoreset_mode(mode: AutoresetMode | str) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    names = [known.value for known in AutoresetMode]
    return AutoresetMode(known_name(mode, names, "autoreset_mode"))


def _with_presence_masks(info: Info, is_present: NDArray[np.bool_]) -> Info:
    """Beside each entry `key`, Gymnasium expects `_key`, which marks the games that have it."""
    return info | {f"_{key}": is_present.copy() for key in info}


def _rows_of(observations: NDArray[np.float32], is_wanted: NDArray[np.bool_]) -> NDArray[Any]:
    """An array of objects, as Gymnasium gives `final_obs`: a wanted row, or else None."""
    rows = np.fromiter(observations, object, len(observations))
    rows[~is_wanted] = None
    return rows


class SushiGoEnv(gymnasium.Env[Any, Any]):
    """A single game."""

    fields: ClassVar[dict[str, slice]] = FIELDS
    action_space: spaces.ActionSpace

    def __init__(self, lineup: Lineup, rules: str) -> None:
        self.metadata = {"render_modes": []}
        self.observation_space = spaces.observation_space()
        self.action_space = spaces.ActionSpace(dealt_size(lineup.players))
        self._vector = SushiGoVectorEnv(1, lineup, rules, 1, AutoresetMode.DISABLED)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        self._vector.np_random = self.np_random
        return self._only_game(*self._vector.reset(options=options))

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        observations, rewards, terminated, _, infos = self._vector.step(np.reshape(action, -1))
        observation, info = self._only_game(observations, infos)
        return observation, float(rewards[0]), bool(terminated[0]), False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """The legal actions, under the name that sb3-contrib's MaskablePPO looks for."""
        return np.asarray(self._vector.action_masks()[0])

    def _only_game(self, observations: NDArray[np.float32], infos: Info) -> tuple[Any, Info]:
        self.action_space.hand_size = int(self._vector.action_space.hand_sizes[0])
        info = {key: int(infos[key][0]) for key in ("score", "margin") if key in infos}
        # The copy frees the engine's other 63 lanes, which a replay buffer would otherwise keep.
        return observations[0].copy(), info | {"action_mask": infos["action_mask"][0]}
