"""How a search's games are divided among its trials."""

import math
from collections.abc import Mapping

from sushisweep.agents.parameters import Plain
from sushisweep.engine.simd.layout import LANES
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import StudySettings

_ENOUGH_CANDIDATES = 4096  # beyond them, each of ours plays more games instead

Point = frozenset[tuple[str, Plain]]


def trial_games(settings: StudySettings, is_ours: bool) -> int:
    """Our sampler pools many small trials. The others compare them one by one."""
    if settings.sampler == "grid":
        return max(1, settings.search_games // settings.trials)
    blocks = math.ceil(settings.search_games / (LANES * _ENOUGH_CANDIDATES))
    return min(LANES * blocks if is_ours else settings.games, settings.games, settings.search_games)


def trials_left(study: Study, is_ours: bool) -> int:
    settings = study.sweep.study
    played = [tally.games for generation in study.generations for tally in generation.tallies]
    if settings.sampler == "grid":
        return max(0, settings.trials - len(kept_points(study)) - len(played))
    return max(0, (settings.search_games - sum(played)) // trial_games(settings, is_ours))


def kept_points(study: Study) -> set[Point]:
    """Those of a grid that earlier searches have played in full."""
    axes = {one.name: {*one.grid()} for one in study.sweep.space}
    games = trial_games(study.sweep.study, False)
    return {
        point_of(trial.values)
        for trial in study.kept
        if trial.tally.games >= games and all(trial.values[name] in axes[name] for name in axes)
    }


def point_of(values: Mapping[str, Plain]) -> Point:
    return frozenset(values.items())
