"""Other libraries' tuners, for `tuners.py`. Each gives one tuned agent for each budget.

As for our sampler, the search begins at the sweep's agent, and margins count beside wins.
"""

import numpy as np
from cmaes import CatCMAwM, SepCMA
from skopt import Optimizer
from skopt.space import Categorical, Integer, Real

from sushisweep.agents.parameters import plain
from sushisweep.arena.arena import Arena
from sushisweep.arena.matchup import Matchup, derive_seed

CMA_GAMES = 64  # for each candidate
SIGMA = 0.2
GP_GAMES = 192
GP_FIRST_TRIALS = 12


def answers_of_cma(sweep, is_mixed: bool, budgets, arena: Arena):
    """The average of the distribution's means over the last quarter of the generations.

    With `is_mixed` it is CatCMAwM, and otherwise separable CMA-ES.
    """
    ranges = [dimension for dimension in sweep.space if not dimension.choices]
    choices = [dimension for dimension in sweep.space if dimension.choices]
    start = {dimension.name: plain(sweep.agent[dimension.name]) for dimension in sweep.space}
    positions = [dimension.position(start[dimension.name]) for dimension in ranges]
    centre = np.clip(positions, 0.01, 0.99)
    sizes = np.array([len(dimension.choices) for dimension in choices], int)
    population = 24 if len(sweep.space) > 10 else 8
    shared = {"seed": sweep.seed, "population_size": population, "sigma": SIGMA}
    has_own_choices = is_mixed and choices
    if is_mixed:
        box = np.tile([0.0, 1.0], (len(ranges), 1))
        c_space = sizes if choices else None
        search = CatCMAwM(x_space=box, c_space=c_space, mean=centre, cov=np.eye(len(box)), **shared)
    else:  # it has only numbers, so each option gets an equal part of a range
        options = [dimension.choices.index(start[dimension.name]) for dimension in choices]
        mean = np.concatenate([centre, (np.array(options) + 0.5) / sizes])
        search = SepCMA(mean, bounds=np.tile([0.0, 1.0], (len(mean), 1)), **shared)

    def agent_at(positions, option_weights=None):
        if has_own_choices:
            options = option_weights.argmax(axis=1)
        else:
            options = np.minimum(positions[len(ranges) :].clip(0) * sizes, sizes - 1).astype(int)
        values = {}
        for dimension, position in zip(ranges, positions.clip(0, 1), strict=False):
            values[dimension.name] = dimension.value_at(position)
        for dimension, option in zip(choices, options, strict=True):
            values[dimension.name] = dimension.choices[option]
        return sweep.agent.replace(values)

    means = []
    for budget in budgets:
        while len(means) < round(budget / (CMA_GAMES * population)):
            points = [search.ask() for _ in range(population)]
            agents = [
                agent_at(point.x, point.c) if is_mixed else agent_at(point) for point in points
            ]
            matchups = [
                Matchup(
                    agent,
                    sweep.lineups[0],
                    sweep.rules,
                    seed=derive_seed(sweep.seed, len(means), number),
                    games=CMA_GAMES,
                    first=number % 3,
                    one_seating=True,
                )
                for number, agent in enumerate(agents)
            ]
            search.tell(list(zip(points, map(loss_of, arena.play(matchups)), strict=True)))
            means.append(search._mean.copy())
        late_mean = np.mean(means[-max(1, len(means) // 4) :], axis=0)
        yield agent_at(late_mean, search._q if has_own_choices else None)


def answers_of_gaussian_process(sweep, budgets, arena: Arena):
    """scikit-optimize, by expected improvement. Its answer is the peak of its model's mean."""
    names = [dimension.name for dimension in sweep.space]
    search = Optimizer(
        [skopt_dimension(dimension) for dimension in sweep.space],
        n_initial_points=GP_FIRST_TRIALS,
        initial_point_generator="lhs",
        acq_func="EI",
        acq_optimizer="sampling",
        acq_optimizer_kwargs={"n_points": 2000},
        random_state=sweep.seed,
    )

    def agent_at(point):
        values = [value.item() if isinstance(value, np.generic) else value for value in point]
        return sweep.agent.replace(dict(zip(names, values, strict=True)))

    point = [plain(sweep.agent[name]) for name in names]
    if point not in search.space:
        point = search.ask()
    for budget in budgets:
        while len(search.Xi) < budget // GP_GAMES:
            seed = derive_seed(sweep.seed, len(search.Xi))
            matchup = Matchup(agent_at(point), sweep.lineups[0], sweep.rules, seed, GP_GAMES)
            search.tell(point, loss_of(*arena.play([matchup])))
            point = search.ask()
        points = search.Xi + search.space.rvs(20_000, random_state=sweep.seed)
        yield agent_at(points[search.models[-1].predict(search.space.transform(points)).argmin()])


def skopt_dimension(dimension):
    if dimension.choices:
        return Categorical(dimension.choices)
    kind = Integer if dimension.is_whole else Real
    return kind(dimension.low, dimension.high, "log-uniform" if dimension.log else "uniform")


def loss_of(tally) -> float:
    return -tally.win_rate - tally.close_margin / (10 * tally.games)
