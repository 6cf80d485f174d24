"""Our sampler in studies whose trials fail, are pruned, or have ranges that change."""

import math
import pickle

import numpy as np
import optuna
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from optuna.distributions import FloatDistribution
from optuna.pruners import HyperbandPruner, MedianPruner, NopPruner
from optuna.testing import pytest_samplers
from optuna.trial import FixedTrial, TrialState

import sushisweep

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


class TestAsOptunasOwnSamplers(
    pytest_samplers.BasicSamplerTestCase,
    pytest_samplers.RelativeSamplerTestCase,
    pytest_samplers.SingleOnlySamplerTestCase,
):
    @pytest.fixture
    def sampler(self):
        return lambda: sushisweep.Sampler(seed=1)


def tuned(objective, trials=120, noise=0.02, n_jobs=1, start=None, **options):
    """The study and the sampler's answer. The objective may raise MemoryError."""

    def noisy(trial):
        return objective(trial) + np.random.default_rng(trial.number).normal(0, noise)

    study = optuna.create_study(
        sampler=sushisweep.Sampler(1, start=start), study_name="tuned", **options
    )
    study.optimize(noisy, trials, n_jobs=n_jobs, catch=MemoryError)
    return study, study.sampler.answer(study)


def distance(trial, **best):
    """Squared, from the best values of parameters that range from 0 to 1."""
    return sum((trial.suggest_float(name, 0, 1) - value) ** 2 for name, value in best.items())


def share_completed(trials):
    return np.mean(
        [trial.state == TrialState.COMPLETE and math.isfinite(trial.value) for trial in trials]
    )


def run_out_of_memory(trial):
    raise MemoryError


def prune(trial):
    raise optuna.TrialPruned


def prune_after_nan(trial):
    trial.report(math.nan, 0)
    raise optuna.TrialPruned


def prune_after_a_good_report(trial):
    trial.report(distance(trial, x=1), 0)
    raise optuna.TrialPruned


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    "fail",
    [
        lambda trial: math.nan,
        lambda trial: math.inf,
        run_out_of_memory,
        prune,
        prune_after_nan,
    ],
)
def test_the_answer_lies_just_outside_the_region_where_trials_fail(fail, sign):
    def loss(trial):
        value = distance(trial, x=1)
        return sign * (fail(trial) if trial.params["x"] > 0.6 else value)

    study, answer = tuned(loss, direction="minimize" if sign > 0 else "maximize")
    assert 0.54 < answer.params["x"] <= 0.6
    assert sign * answer.value == pytest.approx(0.18, abs=0.04)
    assert share_completed(study.trials[-50:]) > 0.7


def test_a_trial_that_is_pruned_in_spite_of_a_good_report_counts_as_failed():
    def loss(trial):
        value = distance(trial, x=1)
        if trial.params["x"] > 0.6:
            prune_after_a_good_report(trial)
        trial.report(value, 0)
        return value

    study, answer = tuned(loss)
    assert 0.54 < answer.params["x"] <= 0.6
    assert share_completed(study.trials[-50:]) > 0.7


def beyond_a_diagonal(trial):
    value = distance(trial, x=0.9, y=0.7) - 0.18
    return math.nan if trial.params["x"] + trial.params["y"] > 1 else value


def with_the_first_option(trial):
    option = trial.suggest_categorical("option", ["a", "b", "c"])
    if option == "a":
        raise MemoryError
    return distance(trial, x=0.3) + 0.2 * (option == "b")


def all_around_the_start(trial):
    value = distance(trial, x=0.9, y=0.1)
    return value if trial.params["x"] > 0.75 and trial.params["y"] < 0.25 else math.nan


@pytest.mark.parametrize("loss", [beyond_a_diagonal, with_the_first_option, all_around_the_start])
def test_it_avoids_failures_of_any_shape(loss):
    study, answer = tuned(loss, 180)
    assert loss(FixedTrial(answer.params)) < 0.08
    assert share_completed(study.trials[-60:]) > 0.5


def test_accidents_do_not_mislead_it():
    def loss(trial):
        value = distance(trial, x=0.2, y=0.8, z=0.3)
        return math.nan if np.random.default_rng([trial.number, 1]).random() < 0.4 else value

    _, answer = tuned(loss, 180)
    assert distance(FixedTrial(answer.params), x=0.2, y=0.8, z=0.3) < 0.003


def test_while_every_trial_fails_it_looks_everywhere_and_has_no_answer():
    study, answer = tuned(lambda trial: math.nan * distance(trial, x=0), 60, start={"x": 0})
    assert answer == ({}, None, {})
    assert sum(trial.params["x"] > 0.6 for trial in study.trials) > 12


def test_a_trial_of_no_weight_is_ignored():
    def loss(trial):
        value = distance(trial, x=0.3)
        if trial.number % 3 == 0:
            trial.set_user_attr("weight", 0)
            return -100 * value
        return value

    assert tuned(loss, 60)[1].params["x"] == pytest.approx(0.3, abs=0.05)


def bowl(trial):
    return 10 * distance(trial, x=0.8, y=0.3) + 0.3 * trial.suggest_categorical("c", [1, 0])


@pytest.mark.parametrize(
    ("pruner", "learning_curve"),
    [(MedianPruner(), 0), (MedianPruner(), 3), (HyperbandPruner(1, 9), 3)],
)
def test_it_learns_from_the_reports_of_pruned_trials(pruner, learning_curve):
    def loss(trial):
        draws = np.random.default_rng(trial.number).normal(bowl(trial), 0.8, 9)
        for step in range(9):
            trial.report(draws[: step + 1].mean() + learning_curve / (step + 1), step)
            if trial.should_prune():
                raise optuna.TrialPruned
        return draws.mean()

    study, answer = tuned(loss, noise=0, pruner=pruner)
    assert share_completed(study.trials) < 0.7
    assert bowl(FixedTrial(answer.params)) < 0.1
    assert answer.value == pytest.approx(0, abs=0.4)


def test_it_tunes_an_objective_that_prunes_every_trial():
    def loss(trial):
        trial.report(distance(trial, x=0.8), 0)
        raise optuna.TrialPruned

    _, answer = tuned(loss, 60, pruner=NopPruner())
    assert answer.params["x"] == pytest.approx(0.8, abs=0.05)


def high_depends(trial):
    a = trial.suggest_int("a", 1, 20)
    return ((a - 6) ** 2 + (trial.suggest_int("b", 1, a) - 10) ** 2 - 8) / 100


def low_depends(trial):
    a = trial.suggest_float("a", 0.01, 1, log=True)
    return (a - 0.6) ** 2 + (trial.suggest_float("b", a, 2, log=True) - 0.2) ** 2 - 0.08


def step_depends(trial):
    step = trial.suggest_categorical("step", [2, 3, 5])
    return (trial.suggest_int("n", 0, 60, step=step) - 21) ** 2 / 900 + 0.1 * (step != 3)


def shares_of_a_whole(trial):
    left = 1.0
    loss = -0.03
    for name, best in {"a": 0.3, "b": 0.6, "c": 0.4}.items():
        share = trial.suggest_float(name, 0, left)
        left -= share
        loss += (share - best) ** 2
    return loss


@pytest.mark.filterwarnings("error")  # FixedTrial warns of a value outside its range
@pytest.mark.parametrize("loss", [high_depends, low_depends, step_depends, shares_of_a_whole])
def test_the_answer_keeps_to_ranges_that_depend_on_other_parameters(loss):
    _, answer = tuned(loss, 150)
    assert loss(FixedTrial(answer.params)) < 0.015


@pytest.mark.parametrize("trials", [3, 60])
def test_an_edited_range_replaces_the_old_one(trials):
    study, _ = tuned(lambda trial: distance(trial, x=0.2), 40)
    study.optimize(lambda trial: trial.suggest_float("x", 0.5, 2), trials)
    assert 0.5 <= study.sampler.answer(study).params["x"] < (1.2 if trials < 10 else 0.55)


def test_enqueued_and_added_trials_count_but_one_outside_its_range_is_no_answer():
    study = optuna.create_study(sampler=sushisweep.Sampler(1))
    ranges = {"x": FloatDistribution(0, 1)}
    for x in np.random.default_rng(1).random(36).tolist():
        ending = {"value": x} if x > 0.15 else {"state": TrialState.FAIL}
        study.add_trial(optuna.create_trial(params={"x": x}, distributions=ranges, **ending))
    assert 0.15 < study.sampler.answer(study).params["x"] < 0.45

    study = optuna.create_study(sampler=sushisweep.Sampler(1))
    for a in range(2, 14):
        study.enqueue_trial({"a": a, "b": 10})
    study.optimize(high_depends, 12)
    params = study.sampler.answer(study).params
    assert params["b"] <= params["a"]


def troubled(trial):
    """It has a dependent range, a conditional parameter, pruned trials and failures."""
    value = high_depends(trial)
    if trial.suggest_categorical("extra", [False, True]):
        value += distance(trial, x=0.5)
    if trial.params["a"] > 12:
        raise MemoryError
    trial.report(value, 0)
    if value > 0.3:
        raise optuna.TrialPruned
    return value


def test_a_pickled_sampler_and_a_new_one_go_on_as_the_first_would():
    whole, answer = tuned(troubled, 60, noise=0)
    for renew in (lambda old: pickle.loads(pickle.dumps(old)), lambda old: sushisweep.Sampler(1)):
        study, _ = tuned(troubled, 30, noise=0)
        study.sampler = renew(study.sampler)
        study.optimize(troubled, 30, catch=MemoryError)
        assert [trial.params for trial in study.trials] == [trial.params for trial in whole.trials]
        assert study.sampler.answer(study) == answer


def test_threads_get_values_inside_their_own_ranges():
    study, answer = tuned(troubled, 80, n_jobs=4)
    for params in [answer.params, *(trial.params for trial in study.trials)]:
        assert 1 <= params["b"] <= params["a"]
    assert answer.params["a"] <= 12


@settings(max_examples=25)
@given(
    endings=st.lists(
        st.sampled_from([0.0, 1.0, -1e300, math.inf, -math.inf, math.nan, "prune", "report"]),
        min_size=1,
        max_size=7,
    ),
    trials=st.integers(1, 30),
    has_signal=st.booleans(),
)
def test_whatever_becomes_of_the_trials_the_answer_is_allowed(endings, trials, has_signal):
    def loss(trial):
        value = high_depends(trial) + trial.suggest_int("fixed", 0, 0)
        ending = endings[trial.number % len(endings)]
        if has_signal:
            trial.set_user_attr("signal", 5 - 3 * value)
        if ending == "report":
            trial.report(value, trial.number % 3)
        if isinstance(ending, str):
            raise optuna.TrialPruned
        return ending

    _, answer = tuned(loss, trials, noise=0)
    if any(ending in (0, 1) for ending in endings[:trials]):
        assert answer.params
    if answer.params:
        assert 1 <= answer.params["b"] <= answer.params["a"]
        assert math.isfinite(answer.value)


@pytest.mark.parametrize(
    ("start", "named"),
    [({"typo": 1}, "names 'typo'"), ({"x": 7}, "sets 'x' to 7"), ({"x": 0.5}, None)],
)
def test_a_start_that_cannot_be_used_is_named_once(caplog, start, named):
    tuned(lambda trial: distance(trial, x=0), 14, start=start)
    warnings = [record.getMessage() for record in caplog.records if record.name == "sushisweep"]
    assert [named in warning for warning in warnings] == ([True] if named else [])
