"""Gymnasium environments, in which the learner has one seat and any of our agents the others."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from sushisweep.arena.matchup import Lineup
from sushisweep.arena.observations import ACTIONS, FIELDS, PLACES, SIZE, Sight
from sushisweep.arena.stepped import OUTSIDE, Stepped, legal_actions
from sushisweep.cards import dealt_size
from sushisweep.engine.simd.layout import LANES
from sushisweep.errors import InputError
from sushisweep.games.records import MOST_POINTS
from sushisweep.io import limits

Info = dict[str, Any]
_SEAT = 0  # all pick at once, so no seat is better than another
_OBSERVATION = gymnasium.spaces.Box(0, MOST_POINTS, (SIZE,), np.float32)


class _Share:
    """The games of one thread."""

    def __init__(self, lineup: Lineup, rules: str, seed: int, numbers: NDArray[np.int64]) -> None:
        agents = list(dict.fromkeys(lineup.opponents))
        tables = [[OUTSIDE, *map(agents.index, order)] for order in lineup.orders]
        seating = np.array(tables)[numbers % len(tables)]
        self.games = Stepped(agents, seating, numbers, rules, seed, lasts=True)
        self.sight = Sight(self.games.engine, _SEAT)

    def step(self, actions: NDArray[np.intp]) -> None:
        rows = np.arange(len(actions))
        self.games.decide()
        self.games.put_down(_SEAT, rows, self.sight.picks(rows, actions))
        self.games.advance()
        self.sight = Sight(self.games.engine, _SEAT)

    def results(self) -> NDArray[np.int64]:
        """By game: the seats ahead, the seats level, the score and the best other score."""
        engine = self.games.engine
        ahead, level = engine.by_seat(lambda one: one.ahead), engine.by_seat(lambda one: one.level)
        scores = engine.by_game(lambda block: block.game.seats.all.banked)[:, : engine.players]
        return np.column_stack([ahead[:, 0], level[:, 0], scores[:, 0], scores[:, 1:].max(axis=1)])


class SushiGoVectorEnv(VectorEnv[Any, Any, Any]):
    """All its games have the same length, so they end together, and begin anew in that step."""

    metadata: dict[str, Any] = {"autoreset_mode": AutoresetMode.SAME_STEP}  # noqa: RUF012
    fields: ClassVar[dict[str, slice]] = FIELDS

    def __init__(self, num_envs: int, lineup: Lineup, rules: str, threads: int) -> None:
        self.num_envs, self._lineup, self._rules = num_envs, lineup, rules
        self.single_observation_space = _OBSERVATION
        self.single_action_space = gymnasium.spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(_OBSERVATION, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        size = LANES * -(-num_envs // (LANES * threads))
        self._rows = np.split(np.arange(num_envs), range(size, num_envs, size))
        self._pool = ThreadPoolExecutor(len(self._rows), "sushisweep")
        self._map = map if len(self._rows) == 1 else self._pool.map
        self._shares: list[_Share] = []

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        deals = int(self.np_random.integers(limits.SEED))
        self._shares = [_Share(self._lineup, self._rules, deals, rows) for rows in self._rows]
        return self._seen()

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, Info]:
        shares, games = self._shares, np.arange(self.num_envs)
        if not shares:
            raise InputError("there are no games yet; call `reset` first")
        legal = legal_actions(actions, self._masks, games)
        self._shares = []  # if an opponent goes wrong, its games cannot go on
        list(self._map(_Share.step, shares, (legal[rows] for rows in self._rows)))
        self._shares, is_over = shares, np.full(self.num_envs, shares[0].games.is_over)
        (observations, info), rewards = self._seen(), np.zeros(self.num_envs)
        if is_over[0]:
            ahead, level, score, best_other = np.concatenate([one.results() for one in shares]).T
            rewards[(ahead == 0) & (level == 0)] = 1
            last = np.fromiter(observations, object, self.num_envs)
            result = _flagged({"score": score, "margin": score - best_other}, is_over)
            observations, info = self.reset()
            info |= _flagged({"final_obs": last, "final_info": result}, is_over)
        return observations, rewards, is_over, np.zeros_like(is_over), info

    def action_masks(self) -> NDArray[np.bool_]:
        return self._masks.copy()

    def close_extras(self, **_: Any) -> None:
        self._pool.shutdown()

    def _seen(self) -> tuple[NDArray[np.float32], Info]:
        parts = list(self._map(lambda share: share.sight.observations(), self._shares))
        self._masks = np.concatenate([share.sight.masks() for share in self._shares])
        info = _flagged({"action_mask": self.action_masks()}, np.ones(self.num_envs, bool))
        return parts[0] if len(parts) == 1 else np.concatenate(parts), info


def _flagged(info: Info, games: NDArray[np.bool_]) -> Info:
    """Gymnasium says beside each entry which games have it."""
    return info | {f"_{key}": games.copy() for key in info}


class _Actions(gymnasium.spaces.Discrete[np.int64]):
    """Without a mask, a sample is one of the cards in hand, and so is legal."""

    held = PLACES

    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        if mask is None and probability is None:
            mask = np.arange(ACTIONS) < self.held
        return super().sample(None if mask is None else np.asarray(mask, np.int8), probability)


class SushiGoEnv(gymnasium.Env[Any, Any]):
    """A single game."""

    fields: ClassVar[dict[str, slice]] = FIELDS

    def __init__(self, lineup: Lineup, rules: str) -> None:
        self._games, self._size = SushiGoVectorEnv(1, lineup, rules, 1), dealt_size(lineup.players)
        self._actions = _Actions(ACTIONS)
        self.observation_space, self.action_space = _OBSERVATION, self._actions
        self._actions.held, self._is_running = self._size, False

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        super().reset(seed=seed)
        self._games.np_random, self._is_running = self.np_random, True
        return self._games.reset()[0][0], self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, Info]:
        if not self._is_running:
            raise InputError("no game is under way; call `reset` first")
        seen, rewards, is_over, _, info = self._games.step(np.reshape(action, -1))
        if not is_over[0]:
            return seen[0], 0.0, False, False, self._info()
        self._is_running = False
        result: Info = {key: int(info["final_info"][key][0]) for key in ("score", "margin")}
        result |= {"action_mask": np.zeros(ACTIONS, bool)}
        return info["final_obs"][0], float(rewards[0]), True, False, result

    def action_masks(self) -> NDArray[np.bool_]:
        """As sb3-contrib asks for it."""
        return np.asarray(self._games.action_masks()[0])

    def _info(self) -> Info:
        mask = self.action_masks()
        self._actions.held = int(mask[:PLACES].sum())
        return {"action_mask": mask}
