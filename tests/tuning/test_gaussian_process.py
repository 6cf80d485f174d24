"""The sampler's model, on shapes that one quadratic cannot hold."""

import math
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from scipy.stats import multivariate_normal, norm

from sushisweep.tuning.sampler.gaussian_process import GaussianProcess
from sushisweep.tuning.sampler.kernel import Kernel, prior
from sushisweep.tuning.sampler.model import Model
from sushisweep.tuning.sampler.observations import Observation
from sushisweep.tuning.sampler.points import Columns
from sushisweep.tuning.sampler.training import TrainingSet

UNIT = FloatDistribution(0, 1)
MIXED = {
    "share": FloatDistribution(-1, 4),
    "rate": FloatDistribution(0.01, 3, log=True),
    "steps": IntDistribution(0, 30),
    "kind": CategoricalDistribution(["a", "b", "c"]),
}


def bump(distance, width):
    return math.exp(-((distance / width) ** 2))


def diagonal_ridge(x, y):
    return 0.3 + bump(x - y, 0.08) * (0.1 + 0.1 * x) - 0.2 * (y < x - 0.1)


def cliff(x, y):
    return (0.5 - 0.3 * (x - 0.3) if x > 0.3 else 0.1) - 0.2 * (y - 0.5) ** 2


def two_peaks(x, y):
    """The start is on the lower one."""
    lower = 0.1 * bump(math.hypot(x - 0.2, y - 0.8), 0.25)
    return 0.3 + lower + 0.2 * bump(math.hypot(x - 0.8, y - 0.25), 0.2)


def peak_beside_zero(x, y):
    """As for a range of 0 to 20 whose best value is 0.3."""
    return 0.3 + 0.2 * bump(math.log((x + 1e-4) / 0.015), 1.6) - 0.1 * x - 0.2 * (y - 0.5) ** 2


def tuned(objective, space, start, seed, generations=25):
    """The model after noisy trials, and the values that it tried."""
    rng = np.random.default_rng(seed)
    model = Model(space, start)
    tried = []
    for _ in range(generations):
        proposals = model.propose(6, rng)
        results = [objective(**values) + 0.03 * rng.normal() for values in proposals]
        pairs = zip(proposals, np.round(results, 4).tolist(), strict=True)
        model.learn([Observation(values, result, result, 1, "") for values, result in pairs])
        tried += proposals
    return model, tried


@pytest.mark.parametrize("shape", [diagonal_ridge, cliff, two_peaks, peak_beside_zero])
def test_it_finds_a_peak_of_any_shape(shape):
    """Each peak is 0.5 high, and the start has at most 0.4."""
    start = {"x": 0.2, "y": 0.8}
    models = [tuned(shape, {"x": UNIT, "y": UNIT}, start, seed)[0] for seed in range(3)]
    worst, median, _ = sorted(shape(**model.optimum) for model in models)
    assert worst > 0.41 and median > 0.48


def test_a_good_start_among_many_parameters_is_not_given_up():
    space = {f"x{number}": UNIT for number in range(30)}

    def narrow(**values):
        return 0.8 * bump(math.dist(values.values(), [0.15] * 30), 1.5)

    model, _ = tuned(narrow, space, dict.fromkeys(space, 0.15), seed=1)
    assert narrow(**model.optimum) > 0.76


def log_posterior(kernel, data):
    """Written out from the definition, up to a constant."""
    trials = kernel.embed(data.points)
    covariance = kernel.covariance(trials, trials) + (data.groups[:, None] == data.groups)
    covariance += np.diag(kernel.noise**2 / data.weights + 1e-6)
    of_prior = norm.logpdf(kernel.hyperparameters, *prior(kernel.columns)).sum()
    return multivariate_normal.logpdf(data.results, cov=covariance) + of_prior


@settings(max_examples=5)
@given(st.integers(0, 2**32))
def test_the_gradient_is_that_of_the_log_posterior(seed):
    rng = np.random.default_rng(seed)
    columns = Columns(MIXED, {})
    points = np.c_[rng.random((20, 3)), rng.integers(3, size=20)]
    points[rng.random(points.shape) < 0.1] = np.nan
    weights = rng.uniform(0.5, 2, 20)
    data = TrainingSet(points, rng.normal(size=20), weights, np.arange(20) % 2, 0, 1)
    means, _ = prior(columns)
    here = means + 0.4 * rng.normal(size=len(means))

    def at(hyperparameters):
        return log_posterior(Kernel(columns, hyperparameters), data)

    differences = [(at(here + step) - at(here - step)) / 2e-5 for step in 1e-5 * np.eye(len(here))]
    gradient = GaussianProcess(Kernel(columns, here), data).gradient()
    assert gradient == pytest.approx(differences, rel=2e-3, abs=2e-3)


def mixed_trials():
    def objective(share, rate, steps, kind):
        return cliff(steps / 30, share / 4) - 0.01 * math.log(rate) ** 2 + 0.03 * (kind == "b")

    model, tried = tuned(objective, MIXED, {}, seed=3, generations=20)
    return str([*tried, model.optimum])


def test_another_processor_proposes_the_same_trials():
    """OpenBLAS and NumPy are made to use the code for an older one, whose sums round otherwise."""
    older = {"OPENBLAS_CORETYPE": "Nehalem", "NPY_DISABLE_CPU_FEATURES": "X86_V3 X86_V4"}
    program = f"import runpy; print(runpy.run_path({str(Path(__file__))!r})['mixed_trials']())"
    elsewhere = subprocess.check_output([sys.executable, "-c", program], env=os.environ | older)
    assert elsewhere.decode().strip() == mixed_trials()
