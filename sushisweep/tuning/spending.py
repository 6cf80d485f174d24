"""How a search's games are divided among its trials."""

from collections.abc import Mapping

from sushisweep.agents.parameters import Plain
from sushisweep.engine.simd.layout import LANES
from sushisweep.tuning.study import Study
from sushisweep.tuning.sweep import StudySettings

_GAMES_PER_BLOCK = 30_000  # after so many games, each of our trials plays one more block of lanes

Point = frozenset[tuple[str, Plain]]


def games_to_come(study: Study, is_ours: bool) -> list[int]:
    """Of each trial that is left. Ours pools many small ones; others compare them one by one."""
    settings = study.sweep.study
    played = [tally.games for generation in study.generations for tally in generation.tallies]
    if settings.sampler == "grid":
        return [_grid_games(settings)] * (settings.trials - len(kept_points(study)) - len(played))
    if not is_ours and not settings.budget:
        return [settings.games] * (settings.trials - len(played))
    spent, budget, coming = sum(played), settings.search_games, []
    fewest = min(LANES if is_ours else budget, settings.games, budget)
    while budget - spent >= fewest:
        usual = LANES * (1 + spent // _GAMES_PER_BLOCK) if is_ours else settings.games
        coming.append(min(usual, settings.games, budget - spent))
        spent += coming[-1]
    return coming


def _grid_games(settings: StudySettings) -> int:
    return max(1, settings.search_games // settings.trials)


def kept_points(study: Study) -> set[Point]:
    """Those of a grid that earlier searches have played in full."""
    axes = {one.name: {*one.grid()} for one in study.sweep.space}
    games = _grid_games(study.sweep.study)
    return {
        point_of(trial.values)
        for trial in study.kept
        if trial.tally.games >= games and all(trial.values[name] in axes[name] for name in axes)
    }


def point_of(values: Mapping[str, Plain]) -> Point:
    return frozenset(values.items())
