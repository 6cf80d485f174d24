"""Which points to play next.

While the trials are few for the number of parameters, most points are random neighbours of the
answer. A few neighbours are always played, at distances of every size and whatever the model says,
since it cannot suspect a peak that is narrower than anything it has seen.

For the other points, candidates are drawn from all over the space, from around the good trials and
from around the answer. Those with the highest upper confidence bounds are kept. Functions are drawn
from the posterior, and the candidate at which one of them peaks is a contender. Each point is then
of one of three kinds:

- A contender itself. This is Thompson sampling.
- The candidate whose result would say most about how the contenders compare with the answer. That
  is often on a slope, where a result shows more than on the peak. It resembles the knowledge
  gradient (Frazier et al., 2009), and costs far less.
- After a stall, the candidate that would be best if the model were far too sure of itself.

Each choice lowers the covariance as if its result were in, so a generation's trials differ.
"""

import numpy as np
from scipy.linalg import cholesky

from sushisweep.tuning.sampler.candidates import anywhere, around, local_share, part_of
from sushisweep.tuning.sampler.gaussian_process import GaussianProcess
from sushisweep.tuning.sampler.points import Pinned, pin
from sushisweep.tuning.sampler.regression import Indices, Numbers

_SCREENED = 3  # so many neighbours are drawn for each that is played
_NEIGHBOUR_SIZE = 0.42
_UNSCREENED_SHARE = 0.15
_UNSCREENED_SIZES = (0.03, 0.4)  # the least and the greatest

_CANDIDATES = 200  # so many from anywhere, so many from nearby, and so many are kept
_SIZES = (0.1, 0.25, 0.6)  # of the moves to nearby points
_AROUND_ANSWER = 0.3  # the share of the nearby ones
_GOOD_TRIALS = 0.25  # the share of all trials
_OPTIMISM = 2.5  # the upper confidence bound, in standard deviations
_DRAWN_FUNCTIONS = 24
_THOMPSON_SHARE = 0.3
_STALLED_SHARE = 0.2
_STALLED_OPTIMISM = 5
_JITTER = 1e-6  # a variance, which keeps a covariance matrix positive definite


def next_points(
    process: GaussianProcess,
    answer: Numbers,
    pinned: Pinned,
    is_stalled: bool,
    count: int,
    rng: np.random.Generator,
) -> Numbers:
    kernel = process.kernel
    screened = part_of(count, local_share(kernel.columns, len(process.best_played(pinned))), rng)
    unscreened = part_of(count - screened, _UNSCREENED_SHARE, rng)
    least, greatest = np.log(_UNSCREENED_SIZES)
    sizes = np.exp(rng.uniform(least, greatest, unscreened))
    parts = [pin(around(kernel, np.tile(answer, (unscreened, 1)), sizes, rng), pinned)]
    if screened:
        parts.append(_screened_neighbours(process, answer, pinned, screened, rng))
    if others := count - screened - unscreened:
        parts.append(_informative(process, answer, pinned, is_stalled, others, rng))
    return np.vstack(parts)


def _screened_neighbours(
    process: GaussianProcess, answer: Numbers, pinned: Pinned, count: int, rng: np.random.Generator
) -> Numbers:
    """Random points near the answer, without those that the model expects to be poor."""
    centres = np.tile(answer, (_SCREENED * count, 1))
    points = pin(around(process.kernel, centres, _NEIGHBOUR_SIZE, rng), pinned)
    means, _ = process.predict(points)
    return np.asarray(points[np.argsort(-means.round(9), kind="stable")[:count]])


def _informative(
    process: GaussianProcess,
    answer: Numbers,
    pinned: Pinned,
    is_stalled: bool,
    count: int,
    rng: np.random.Generator,
) -> Numbers:
    candidates = _candidates(process, answer, pinned, max(_CANDIDATES, 2 * count), rng)
    points = np.vstack([answer, candidates])
    means, covariance = process.predict_jointly(points)
    factor = cholesky(covariance + _JITTER * np.eye(len(points)), lower=True, check_finite=False)
    draws = rng.standard_normal((len(points), max(_DRAWN_FUNCTIONS, count)))
    contenders = (means[:, None] + factor @ draws).argmax(axis=0)
    noise = process.kernel.noise**2 + _JITTER

    chosen: list[int] = []
    for contender, kind in zip(contenders, rng.random(count), strict=False):
        if kind < _THOMPSON_SHARE and contender not in chosen:
            merits = (np.arange(len(points)) == contender).astype(float)
        elif is_stalled and kind > 1 - _STALLED_SHARE:
            merits = means + _STALLED_OPTIMISM * np.sqrt(covariance.diagonal().clip(0))
        else:
            merits = _information(covariance, contenders, noise)
        merits[chosen] = -np.inf
        index = int(merits.round(9).argmax())
        chosen.append(index)
        row = covariance[index]
        covariance = covariance - np.outer(row, row / (row[index] + noise))
    return np.asarray(points[chosen])


def _candidates(
    process: GaussianProcess, answer: Numbers, pinned: Pinned, count: int, rng: np.random.Generator
) -> Numbers:
    kernel = process.kernel
    played = process.best_played(pinned)
    good = np.vstack([answer, played[: max(6, round(_GOOD_TRIALS * len(played)))]])
    centres = kernel.columns.filled(rng.choice(good, count), answer)
    centres[: round(_AROUND_ANSWER * count)] = answer
    nearby = around(kernel, centres, rng.choice(_SIZES, count), rng)
    points = pin(np.vstack([anywhere(kernel, answer, count, rng), nearby]), pinned)
    means, deviations = process.predict(points)
    bounds = (means + _OPTIMISM * deviations).round(9)
    return np.asarray(points[np.argsort(-bounds, kind="stable")[:count]])


def _information(covariance: Numbers, contenders: Indices, noise: float) -> Numbers:
    """For each point: how far its result would lower the deviations of the contenders' leads.

    A lead is over the answer, which is point 0.
    """
    with_leads = covariance[contenders] - covariance[0]  # by contender and point
    variances = with_leads[np.arange(len(contenders)), contenders] - with_leads[:, 0]
    reductions = with_leads**2 / np.sqrt(variances.clip(_JITTER))[:, None]
    return np.asarray(reductions.mean(axis=0) / (covariance.diagonal() + noise))
