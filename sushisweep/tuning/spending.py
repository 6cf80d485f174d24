"""How a search's games are divided among its trials."""

from sushisweep.engine.simd.layout import LANES
from sushisweep.tuning.grid import games_per_point, kept_points
from sushisweep.tuning.study import Study

# Our sampler's trials play one batch of the engine's lanes, and one more after every so many games.
_GAMES_BEFORE_LARGER_TRIALS = 30_000


def games_to_come(study: Study, is_our_sampler: bool) -> list[int]:
    """The games of each trial that is still to be played.

    Our sampler pools many small trials. Others compare trials one by one, so theirs are all alike.
    """
    settings = study.sweep.study
    played = [tally.games for generation in study.generations for tally in generation.tallies]
    if settings.sampler == "grid":
        points_left = settings.trials - len(kept_points(study)) - len(played)
        return [games_per_point(settings)] * points_left
    if is_our_sampler:
        return growing_trials(sum(played), settings.search_games, largest=settings.games)
    if not settings.budget:
        return [settings.games] * (settings.trials - len(played))
    games = min(settings.games, settings.budget)
    return [games] * ((settings.budget - sum(played)) // games)


def growing_trials(spent: int, budget: int, largest: int) -> list[int]:
    smallest = min(LANES, largest, budget)
    trials = []
    while budget - spent >= smallest:
        games = min(LANES * (1 + spent // _GAMES_BEFORE_LARGER_TRIALS), largest, budget - spent)
        trials.append(games)
        spent += games
    return trials
