"""The tuner for a budget, and its curves, on games whose true win rate is known."""

import math
from dataclasses import replace

import numpy as np
import optuna
import pytest
from simulated import Simulated, flat, hill, play, results, true_win_rate

from sushisweep.agents.parameters import PARAMETERS
from sushisweep.arena.tally import Tally, wilson
from sushisweep.comparing.fitting import fit_curve

K = {"low": 0.01, "high": 3, "log": True}
WEIGHT = {"low": 0, "high": 4}
IDLE = {name: WEIGHT for name in PARAMETERS if "_round_" in name}


def budgeted(budget, space=None, **study):
    study = {"budget": budget, "confirm_games": 1000, "curve_games": 0, **study}
    return {
        "agent": {"base": "paper"},
        "space": space or {"k": K, "hand_weight": WEIGHT},
        "study": study,
    }


def ridge(agent):
    played, hand = agent["played_weight"], agent["hand_weight"]
    return 6 - 4 * (played - hand) ** 2 - 0.4 * (played + hand - 6) ** 2


def choice_moves_k(agent):
    best, bonus = (0.05, 3) if agent["selection"] == "ucb1_tuned" else (0.5, 0)
    return 3 + bonus - math.log(agent["k"] / best) ** 2 / 2


def start_is_best(agent):
    return 5 - math.log(agent["k"] / 0.7) ** 2 - 2 * (agent["hand_weight"] - 1) ** 2


def stepped(agent):
    return 6 - (agent["rollout_length"] - 22) ** 2 / 40 - (agent["hand_weight"] - 2.5) ** 2


@pytest.mark.parametrize(
    ("strength", "space", "peak"),
    [
        (hill, {"k": K, "hand_weight": WEIGHT} | IDLE, 8),
        (ridge, {"played_weight": WEIGHT, "hand_weight": WEIGHT}, 6),
        (choice_moves_k, {"k": K, "selection": {"choices": ["ucb1", "ucb1_tuned"]}}, 6),
        (start_is_best, {"k": K, "hand_weight": WEIGHT}, 5),
        (
            stepped,
            {"rollout_length": {"low": 0, "high": 30}, "hand_weight": WEIGHT | {"step": 0.5}},
            6,
        ),
    ],
)
def test_the_answer_is_near_the_peak_within_the_budget(tmp_path, strength, space, peak):
    record = play(budgeted(20_000, space), tmp_path, Simulated(strength))
    assert true_win_rate(strength, record.best) > true_win_rate(lambda _: peak, None) - 0.025
    assert 19_000 < record.summary["search_games"] == record.trials["games"].sum() <= 20_000


@pytest.mark.parametrize("batches", [1, 17, 63, 70])
def test_a_break_and_the_cores_change_nothing(tmp_path, batches):
    table = budgeted(4096, curve_games=16)
    with pytest.raises(KeyboardInterrupt):
        play(table, tmp_path / "broken", Simulated(cores=5, stop_after=batches))
    resumed = play(table, tmp_path / "broken", Simulated(cores=2))
    assert results(resumed) == results(play(table, tmp_path / "whole"))


def test_a_larger_budget_continues_the_study(tmp_path):
    first, backend = play(budgeted(2048), tmp_path), Simulated()
    later = play(budgeted(6400), tmp_path, backend)
    assert later.trials.head(len(first.trials)).equals(first.trials)
    assert backend.games <= 6400 - 2048 + 2000
    storage = f"sqlite:///{tmp_path / 'study.db'}"
    assert len(optuna.load_study(study_name=None, storage=storage).trials) > 8


def test_nothing_is_claimed_where_nothing_matters(tmp_path):
    claims = 0
    for seed in range(12):
        table = budgeted(2560, curve_games=64) | {"seed": seed}
        summary = play(table, tmp_path / str(seed), Simulated(flat)).summary
        claims += bool(summary["important"]) + summary["difference"]["better"]
    assert claims <= 2


def test_the_summary_says_which_range_to_widen(tmp_path):
    def rising(agent):
        return 4 * agent["hand_weight"] - math.log(agent["k"] / 0.3) ** 2

    space = {"k": K, "hand_weight": {"low": 0, "high": 1.5}}
    summary = play(budgeted(20_000, space), tmp_path, Simulated(rising)).summary
    assert summary["convergence"]["widen"] == {"hand_weight": "high"}


def test_a_users_own_sampler_proposes_the_candidates(tmp_path):
    sampler = optuna.samplers.PartialFixedSampler({"k": 0.25}, optuna.samplers.RandomSampler(1))
    record = play(budgeted(1024, sampler="own"), tmp_path, sampler=sampler)
    assert set(record.trials["k"]) == {0.25} and record.trials["hand_weight"].nunique() == 16


X = np.linspace(0, 1, 17)
TRUTHS = {
    "smooth": 0.8 - 0.5 * (X - 0.4) ** 2,
    "sharp peak": 0.6 + 0.2 * np.exp(-abs(X - 0.44) / 0.07),
    "step": np.where(X > 0.6, 0.75, 0.6),
}


@pytest.mark.parametrize("truth", TRUTHS)
def test_a_curves_band_is_narrow_and_covers_the_truth(truth):
    rates, dice, covered, widths = TRUTHS[truth], np.random.default_rng(3), [], []
    for wins in dice.binomial(512, rates, (25, len(X))).tolist():
        fits = fit_curve(X.tolist(), [Tally(games=512, wins=count) for count in wins])
        for fit, rate, count in zip(fits, rates, wins, strict=True):
            raw = wilson(count, 512)
            covered.append(fit["fitted_low"] <= rate <= fit["fitted_high"])
            widths.append((fit["fitted_high"] - fit["fitted_low"]) / (raw.high - raw.low))
    assert np.mean(covered) > 0.89 and np.mean(widths) < 0.65


class Gambling(Simulated):
    """With `end_value = "score"` wins are by far more points, and fewer."""

    def wait(self):
        batch, tally = super().wait()
        bonus = 6 * tally.wins * (batch.agent["end_value"] == "score")
        squares = tally.close_margin_squares + 4 * bonus
        return batch, replace(
            tally, close_margin=tally.close_margin + bonus, close_margin_squares=squares
        )


def test_a_wider_margin_does_not_outweigh_lost_games(tmp_path):
    backend = Gambling(lambda agent: 4 - 2 * (agent["end_value"] == "score"))
    space = {"k": K, "end_value": {"choices": ["outcome", "score"]}}
    assert play(budgeted(40_000, space), tmp_path, backend).best["end_value"] == "outcome"
