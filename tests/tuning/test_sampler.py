"""Our sampler: on games whose true win rate is known, and in studies of a user's own."""

import math
import pickle
from dataclasses import replace

import numpy as np
import optuna
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from simulated import Simulated, flat, hill, journal, play, results, true_win_rate

import sushisweep
from sushisweep.agents.parameters import PARAMETERS

K = {"low": 0.01, "high": 3, "log": True}
WEIGHT = {"low": 0, "high": 4}
WITHOUT_EFFECT = {name: WEIGHT for name in PARAMETERS if "_round_" in name}


def budgeted(budget, space=None, **study):
    study = {"budget": budget, "confirm_games": 1000, "curve_games": 0, **study}
    return {
        "agent": {"base": "paper"},
        "space": space or {"k": K, "hand_weight": WEIGHT},
        "study": study,
    }


def ridge(agent):
    played = agent["played_weight"]
    hand = agent["hand_weight"]
    return 6 - 4 * (played - hand) ** 2 - 0.4 * (played + hand - 6) ** 2


def choice_moves_k(agent):
    best, bonus = (0.05, 3) if agent["selection"] == "ucb1_tuned" else (0.5, 0)
    return 3 + bonus - math.log(agent["k"] / best) ** 2 / 2


def start_is_best(agent):
    return 5 - math.log(agent["k"] / 0.7) ** 2 - 2 * (agent["hand_weight"] - 1) ** 2


def narrow_peak(agent):
    """Beyond a K of 5, nothing says where to look."""
    return 6 * math.exp(-(math.log((agent["k"] + 1e-3) / 0.3) ** 2) / 3)


def stepped(agent):
    return 6 - (agent["rollout_length"] - 22) ** 2 / 40 - (agent["hand_weight"] - 2.5) ** 2


@pytest.mark.parametrize(
    ("strength", "space", "peak"),
    [
        (hill, {"k": K, "hand_weight": WEIGHT} | WITHOUT_EFFECT, 8),
        (ridge, {"played_weight": WEIGHT, "hand_weight": WEIGHT}, 6),
        (choice_moves_k, {"k": K, "selection": {"choices": ["ucb1", "ucb1_tuned"]}}, 6),
        (start_is_best, {"k": K, "hand_weight": WEIGHT}, 5),
        (narrow_peak, {"k": {"low": 0, "high": 10_000}, "hand_weight": WEIGHT}, 6),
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
def test_neither_an_interruption_nor_the_cores_change_the_results(tmp_path, batches):
    table = budgeted(4096, curve_games=16)
    with pytest.raises(KeyboardInterrupt):
        play(table, tmp_path / "broken", Simulated(cores=5, stop_after=batches))
    resumed = play(table, tmp_path / "broken", Simulated(cores=2))
    assert results(resumed) == results(play(table, tmp_path / "whole"))


def test_a_larger_budget_continues_the_study(tmp_path):
    first = play(budgeted(2048), tmp_path)
    backend = Simulated()
    later = play(budgeted(6400), tmp_path, backend)
    assert later.trials.head(len(first.trials)).equals(first.trials)
    assert backend.games <= 6400 - 2048 + 2000
    assert len(journal(tmp_path).trials) == 100


def test_nothing_is_claimed_where_nothing_matters(tmp_path):
    claims = 0
    for seed in range(6):
        table = budgeted(2560, curve_games=64) | {"seed": seed}
        summary = play(table, tmp_path / str(seed), Simulated(flat)).summary
        claims += bool(summary["important"]) + summary["difference"]["better"]
    assert claims <= 1


def test_the_summary_says_which_range_to_widen(tmp_path):
    def rising(agent):
        return 4 * agent["hand_weight"] - math.log(agent["k"] / 0.3) ** 2

    space = {"k": K, "hand_weight": {"low": 0, "high": 1.5}}
    summary = play(budgeted(20_000, space), tmp_path, Simulated(rising)).summary
    assert summary["convergence"]["widen"] == {"hand_weight": "high"}
    assert summary["best"]["changes"]["hand_weight"] == 1.5


@pytest.mark.filterwarnings("ignore::optuna.exceptions.ExperimentalWarning")
def test_a_users_own_sampler_proposes_the_candidates(tmp_path):
    sampler = optuna.samplers.PartialFixedSampler({"k": 0.25}, optuna.samplers.RandomSampler(1))
    record = play(budgeted(1024, sampler="own", games=64), tmp_path, sampler=sampler)
    assert set(record.trials["k"]) == {0.25} and record.trials["hand_weight"].nunique() == 16


class Gambling(Simulated):
    """With `end_value = "score"` it wins fewer games, but by far more points."""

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


def switch_needs_its_weights(agent):
    """On, it loses a point with its weights as they start, and gains two with them tuned."""
    missed = sum((agent[f"sets_round_{number}"] - 3) ** 2 for number in (1, 2, 3))
    return 3 + agent["round_weighting"] * (2 - missed / 4)


def test_a_switch_is_sampled_until_its_weights_are_tuned(tmp_path):
    space = {f"sets_round_{number}": WEIGHT for number in (1, 2, 3)}
    space["round_weighting"] = {"choices": [False, True]}
    record = play(budgeted(20_000, space), tmp_path, Simulated(switch_needs_its_weights))
    assert switch_needs_its_weights(record.best) > 4.6
    for trial in journal(tmp_path).trials:
        assert len(trial.user_attrs["inactive"]) == (0 if trial.params["round_weighting"] else 3)


def test_a_files_own_switch_makes_its_keywords_inactive(tmp_path):
    source = "def evaluate(game, me, on=False, a=1.0, b=1.0):\n"
    source += "    return me.score * (a if on else 1) + b * me.table.maki\n"
    table = budgeted(640, {"on": {"choices": [False, True]}, "a": WEIGHT, "b": WEIGHT})
    play(table | {"agent": {"heuristic_source": source}}, tmp_path, Simulated(flat))
    trials = journal(tmp_path).trials
    found = {(trial.params["on"], *trial.user_attrs["inactive"]) for trial in trials}
    assert found == {(False, "a"), (True,)}


def loss(trial):
    """Least at a rate of 3e-5, 83 steps, no schedule and a share of 1."""
    rate = trial.suggest_float("rate", 1e-6, 1, log=True)
    steps = trial.suggest_int("steps", 1, 100)
    share = trial.suggest_float("share", 0, 1)
    wrong = trial.suggest_categorical("schedule", ["linear", "cosine", None]) is not None
    if wrong:
        trial.suggest_float("warm-up", 0, 1)
    trial.suggest_int("fixed", 3, 3)
    return math.log10(rate / 3e-5) ** 2 + abs(steps - 83) / 10 + 2 * wrong + 3 * (1 - share)


def noisy(trial):
    if trial.number % 50 == 49:
        return math.inf if trial.number < 60 else math.nan
    return loss(trial) + np.random.default_rng(trial.number).normal()


@pytest.mark.parametrize("direction", ["minimize", "maximize"])
def test_it_tunes_any_noisy_objective(direction):
    sampler = sushisweep.Sampler(seed=1)
    sign = 1 if direction == "minimize" else -1
    study = optuna.create_study(sampler=sampler, direction=direction)
    study.optimize(lambda trial: sign * noisy(trial), 300)
    answer = sampler.answer(study)
    truth = loss(optuna.trial.FixedTrial(answer.params))
    assert truth < 0.4 and answer.params["share"] == 1
    assert sign * answer.value == pytest.approx(truth, abs=0.6)


def test_a_new_sampler_goes_on_from_the_trials_without_repeating_them():
    def studied(*parts):
        study = optuna.create_study()
        for trials in parts:
            study.sampler = pickle.loads(pickle.dumps(sushisweep.Sampler(seed=2)))
            study.optimize(noisy, trials)
        return [trial.params for trial in study.trials]

    assert studied(18, 12) == studied(30)
    assert len({params["rate"] for params in studied(8, 7)}) == 15


def test_it_takes_threads_and_refuses_several_objectives():
    study = optuna.create_study(sampler=sushisweep.Sampler())
    study.optimize(loss, 40, n_jobs=3)
    assert len({str(trial.params) for trial in study.trials}) >= 35  # the answer may be repeated
    study = optuna.create_study(sampler=sushisweep.Sampler(), directions=["minimize"] * 2)
    with pytest.raises(sushisweep.InputError, match="one objective"):
        study.optimize(lambda trial: (loss(trial), 1), 20)


@settings(max_examples=15)
@given(
    st.lists(st.sampled_from([0.0, 1.0, -1e12, 1e-200]), min_size=1, max_size=3), st.integers(0, 9)
)
def test_no_results_lead_it_out_of_its_ranges(values, seed):
    sampler = sushisweep.Sampler(seed)
    study = optuna.create_study(sampler=sampler)
    study.optimize(lambda trial: 0 * loss(trial) + values[trial.number % len(values)], 26)
    assert 1e-6 <= sampler.answer(study).params["rate"] <= 1


def test_one_sampler_serves_one_study_after_another():
    sampler = sushisweep.Sampler(1)
    for best in (2, -3):
        study = optuna.create_study(sampler=sampler, study_name="same")
        study.optimize(lambda trial, best=best: (trial.suggest_float("x", -5, 5) - best) ** 2, 80)
        assert sampler.answer(study).params["x"] == pytest.approx(best, abs=0.3)


def switch_moves_the_peak(agent):
    """Off, it is better by two points, but only in a narrow place that is poor while it is on."""
    weight = agent["played_weight"]
    if agent["recount_sets"]:
        return 4 - 2 * (weight - 1.6) ** 2
    return 6 - 16 * min((weight - 0.6) ** 2, 1)


def test_a_switch_that_needs_other_values_gets_a_search_of_its_own(tmp_path):
    space = {"played_weight": {"low": 0, "high": 3}, "recount_sets": {"choices": [True, False]}}
    table = budgeted(20_000, space | {"k": K, "hand_weight": WEIGHT})
    for seed in range(3):
        record = play(
            table | {"seed": seed}, tmp_path / str(seed), Simulated(switch_moves_the_peak)
        )
        assert switch_moves_the_peak(record.best) > 5.5
