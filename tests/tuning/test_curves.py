"""Sensitivity curves on games whose true win rate is known. benchmarks/curves.py has the rates."""

import numpy as np
import pytest
from scipy.special import ndtri
from simulated import Simulated, play, true_win_rate, tuning

from sushisweep.arena.tally import Tally, wilson
from sushisweep.comparing.fitting import Curve
from sushisweep.tuning.curves import importance

X = np.linspace(0, 1, 17)
TRUTHS = {
    "smooth": 0.8 - 0.5 * (X - 0.4) ** 2,
    "sharp peak": 0.6 + 0.2 * np.exp(-abs(X - 0.44) / 0.07),
    "step": np.where(X > 0.6, 0.75, 0.6),
}


def curve_of(rates, games, rng, bonuses=0, name="x"):
    """A bonus widens the margin of the games that are won."""
    margins = np.rint(0.5 + 9 * (ndtri(rates) + rng.standard_normal((games, len(rates)))))
    margins += bonuses * (margins > 0)
    tallies = [
        Tally(games, (point > 0).sum(), margin=point.sum(), margin_squares=point @ point)
        for point in margins.T
    ]
    return Curve(name, np.linspace(0, 1, len(rates)).tolist(), tallies)


def bands(curves):
    """The lower and the upper ends, each by curve and point."""
    tables = [curve.rows() for curve in curves]
    low = np.array([[row["fitted_low"] for row in rows] for rows in tables])
    high = np.array([[row["fitted_high"] for row in rows] for rows in tables])
    return low, high


@pytest.mark.parametrize("truth", TRUTHS)
def test_a_band_is_narrow_and_covers_the_truth(truth):
    rates = TRUTHS[truth]
    rng = np.random.default_rng(3)
    low, high = bands(curve_of(rates, 512, rng) for _ in range(25))
    raw = [np.ptp(wilson(512 * rate, 512)[1:3]) for rate in rates]
    assert np.mean((low <= rates) & (rates <= high)) >= 0.93
    assert np.mean((high - low) / raw) < 0.5


def test_a_value_significantly_worse_than_any_other_is_not_near_the_peak():
    # The peak is a point with so few games that it is not significantly better than any other.
    points = {"worse": (20_000, 0.5), "better": (20_000, 0.53), "lucky": (20, 0.75)}
    tallies = [Tally(games, round(games * rate)) for games, rate in points.values()]
    rows = Curve("x", [*points], tallies).rows()
    assert max(rows, key=lambda row: row["fitted"])["value"] == "lucky"
    assert [row["near_best"] for row in rows] == [False, True, True]


@pytest.mark.parametrize("truth", TRUTHS)
def test_the_true_peak_is_among_the_values_near_the_peak(truth):
    rates = TRUTHS[truth]
    rng = np.random.default_rng(5)
    found = [curve_of(rates, 256, rng).rows()[rates.argmax()]["near_best"] for _ in range(20)]
    assert sum(found) >= 19


def test_a_margin_that_moves_without_the_wins_does_not_mislead():
    rng = np.random.default_rng(4)
    curves = [curve_of(np.full(17, 0.8), 512, rng, np.rint(4 * X)) for _ in range(10)]
    low, high = bands(curves)
    assert np.mean((low <= 0.8) & (high >= 0.8)) > 0.85
    assert sum(importance([curve])[0].important for curve in curves) <= 1


@pytest.mark.parametrize(("games", "rate"), [(16, 0.9), (1024, 0.5)])
def test_flat_curves_are_as_often_significant_as_their_p_values_say(games, rate):
    rng = np.random.default_rng(1)
    p_values = [curve_of(np.full(5, rate), games, rng).p_flat for _ in range(80)]
    assert np.mean(np.array(p_values) < 0.05) <= 0.075


def test_games_go_where_a_curve_is_uncertain_and_a_small_effect_is_found(tmp_path):
    def strength(agent):
        return 11 - 8 * (agent["played_weight"] - 1) ** 2 - 1.5 * np.exp(-agent["rave_k"] / 30)

    space = {"played_weight": {"low": 0, "high": 2}, "rave_k": {"low": 0, "high": 300}}
    space["hand_weight"] = {"low": 0, "high": 2}
    table = tuning(space, budget=20_000, confirm_games=6000, curve_games=384)
    records = [
        play(table | {"seed": seed}, tmp_path / str(seed), Simulated(strength)) for seed in range(4)
    ]
    expected = ["played_weight", "rave_k"]
    successful = [record for record in records if record.summary["important"] == expected]
    assert len(successful) >= 3
    record = successful[0]
    best = record.best
    games = record.curves.set_index(["parameter", "value"]).games
    assert (
        true_win_rate(strength, best) - true_win_rate(strength, best.replace({"rave_k": 0})) < 0.04
    )
    assert games["rave_k", 0] > 2 * games["rave_k"].median()
    own = [(name, best[name]) for name in space]
    assert min(games[own]) >= 6000 and games.drop(own).mean() <= 384
    assert 0 < record.importance.set_index("parameter").span_high["hand_weight"] < 0.05
