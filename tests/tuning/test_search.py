"""The search's loop, with each kind of sampler, on games whose true win rate is known."""

import collections
import json

import optuna
import pytest
from simulated import Simulated, hill, journal, play, results, true_win_rate, tuning

import sushisweep
from sushisweep.arena.arena import Arena, Threads
from sushisweep.errors import InputError
from sushisweep.tuning.record import read_run
from sushisweep.tuning.run import run_study
from sushisweep.tuning.sweep_file import load_sweep


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    backend = Simulated()
    table = tuning(trials=40, games=1024, curve_games=1500)
    return play(table, tmp_path_factory.mktemp("tuned"), backend), backend


def test_a_study_climbs_the_hill_and_says_so(tuned):
    record, _ = tuned
    assert true_win_rate(hill, record.best) > true_win_rate(hill, record.start) + 0.15
    assert record.summary["difference"]["better"]
    assert "is significantly better" in record.summary["verdict"]
    assert record.summary["best"]["games"] == 1000
    assert json.loads(json.dumps(record.summary, allow_nan=False)) == record.summary


def test_without_a_budget_our_sampler_spends_trials_times_games(tuned):
    trials = tuned[0].trials
    assert 40 * 1024 - 64 < trials.games.sum() <= 40 * 1024 and set(trials.games) == {64, 128}
    assert all(value == float(f"{value:.4g}") for value in trials.k)


def test_each_candidate_is_a_trial_with_its_own_values_and_result(tuned):
    record, _ = tuned
    table = record.trials
    values = table[record.sweep.varied].to_dict("records")
    study = journal(record.folder)
    assert study.direction == optuna.study.StudyDirection.MAXIMIZE
    assert [trial.params for trial in study.trials] == values
    assert [trial.value for trial in study.trials] == list(table.win_rate)


@pytest.mark.parametrize("sampler", ["tpe", "random"])
def test_optunas_samplers_play_in_the_same_loop(tmp_path, sampler):
    table = tuning(sampler=sampler, trials=16)
    with pytest.raises(KeyboardInterrupt):
        play(table, tmp_path / "broken", Simulated(cores=3, stop_after=49))
    record = play(table, tmp_path / "whole")
    assert results(play(table, tmp_path / "broken")) == results(record)
    assert list(record.trials.loc[0, ["k", "hand_weight", "games"]]) == [0.7, 1, 256]
    assert record.trials.win_rate.max() == record.trials.win_rate[record.summary["best"]["trial"]]


def test_retired_keys_get_one_note(caplog):
    assert load_sweep(tuning(racing=False, Finalists=2, playoff_games=9)) == load_sweep(tuning())
    [note] = caplog.messages
    assert note.startswith("[study]: racing, Finalists, playoff_games can go")


def test_no_game_is_played_twice(tuned):
    record, backend = tuned
    games = {(batch.seed, number) for batch in backend.played for number in batch.numbers}
    assert len(games) == backend.games == record.summary["games"]


def test_curves_vary_one_parameter_around_the_best(tuned):
    record, _ = tuned
    for point in record.curves.itertuples():
        truth = true_win_rate(hill, record.best.replace({point.parameter: point.value}))
        assert point.win_rate == pytest.approx(truth, abs=0.05)
    assert record.best["k"] in set(record.curves.value)
    assert record.summary["important"] == ["k", "hand_weight"]
    assert set(record.heat_map.x_parameter) == {"k"}
    assert len(record.heat_map) == 25
    assert record.ablation.set_index("parameter").gain_low["k"] > 0


@pytest.mark.parametrize("signal", ["margin", "objective"])
def test_a_lower_rank_is_better(tmp_path, signal):
    record = play(tuning(objective="mean_rank", signal=signal, trials=24), tmp_path)
    assert record.summary["difference"]["high"] < 0
    assert record.summary["difference"]["better"]


def test_results_depend_on_the_seed_alone(tmp_path):
    table = tuning()
    reordered = tuning(dict(reversed(table["space"].items())))
    single = play(table, tmp_path / "single")
    many = play(reordered, tmp_path / "many", Simulated(cores=16))
    assert single.summary["best"] == many.summary["best"]
    assert single.trials[["k", "games", "wins"]].equals(many.trials[["k", "games", "wins"]])
    assert results(play(table | {"seed": 2}, tmp_path / "other")) != results(single)


def test_a_grid_plays_each_point_once(tmp_path):
    space = {"k": {"choices": [0.1, 0.7]}, "rollout_length": {"low": 0, "high": 20, "step": 10}}
    trials = play(tuning(space, sampler="grid"), tmp_path).trials
    points = sorted(zip(trials.k, trials.rollout_length, strict=True))
    assert points == [(k, length) for k in (0.1, 0.7) for length in (0, 10, 20)]
    assert set(trials.games) == {256}


def test_every_kind_of_dimension_with_a_start_outside_the_space(tmp_path):
    space = {
        "rave_k": {"low": 1, "high": 100, "log": True},
        "iterations": {"low": 10, "high": 50, "log": True},
        "k": {"low": 0.1, "high": 0.4, "step": 0.1},
        "bounds": {"choices": [True, False]},
        "action_graph": {"choices": ["heuristic"]},
        "preferences": {"choices": [[], ["squid > egg", "maki3 > egg"]]},
    }
    record = play(tuning(space, trials=16, curve_games=1, confirm_games=1), tmp_path)
    assert set(record.trials.k) <= {0.1, 0.2, 0.3, 0.4}
    assert set(record.trials.preferences) == {"", "squid > egg; maki3 > egg"}
    assert json.dumps(record.summary, allow_nan=False)


def test_an_optimum_at_the_edge_gets_a_warning(tmp_path):
    space = {"k": {"choices": [0.2, 0.7, 2]}, "hand_weight": {"choices": [0, 2, 4]}}
    record = play(tuning(space, sampler="grid", games=1024), tmp_path)
    assert record.summary["convergence"]["widen"] == {"k": "low"}


@pytest.mark.parametrize(("low", "widen"), [(0, {}), (0.1, {"k": "low"})])
def test_a_range_is_only_to_be_widened_where_it_can_be(tmp_path, low, widen):
    table = tuning({"k": {"low": low, "high": 3}}, budget=5000)
    record = play(table, tmp_path, Simulated(lambda agent: -10 * agent["k"]))
    assert (record.best["k"], record.summary["convergence"]["widen"]) == (low, widen)


def test_a_start_that_wins_is_not_called_an_improvement(tmp_path):
    record = play(tuning({"k": {"choices": [0.7, 100]}}, sampler="grid"), tmp_path)
    assert record.best == record.start
    assert record.summary["verdict"].startswith("The search found no better agent")
    assert not record.summary["difference"]["better"]


def test_games_are_shared_between_the_lineups(tmp_path):
    backend = Simulated()
    lineups = [{"players": 2}, {"opponents": ["random", "paper", "basic"]}]
    play(tuning(top={"lineups": lineups}, trials=2), tmp_path, backend)
    games = collections.Counter()
    for batch in backend.played:
        games[batch.lineup.players] += len(batch.numbers)
    assert games == {2: backend.games / 2, 4: backend.games / 2}


def test_progress_goes_to_standard_error(tmp_path, capsys):
    with pytest.raises(KeyboardInterrupt):
        play(tuning(trials=4), tmp_path, Simulated(stop_after=14), progress=True)
    assert "estimated best win rate 0." in capsys.readouterr().err
    play(tuning(trials=4), tmp_path, progress=True)
    out, err = capsys.readouterr()
    assert not out
    assert all(part in err for part in ("100%", "games/s", "confirmed win rate 0.", "left"))


@pytest.mark.parametrize(
    ("parameter", "given", "expected"),
    [
        ("K", ["1.1", 0.5, 0.5], [0.5, 1.1]),
        ("k", None, [0, 0.0875, 0.175, 0.2625, 0.35, 0.525, 0.7, 0.875, 1.05, 1.4, 1.75, 2.1, 2.8]),
        ("iterations", None, [25, 50, 75, 100, 150, 200, 250, 300, 400, 500, 600, 800]),
        ("selection", None, ["ucb1", "ucb1_tuned"]),
        ("bounds", None, [False, True]),
    ],
)
def test_a_curve_on_its_own(parameter, given, expected):
    curve = sushisweep.curve("paper", parameter, given, against="random", games=50)
    assert list(curve.value) == expected
    assert set(curve.games) == {50}


def test_a_refused_curve_leaves_no_folder(tmp_path):
    with pytest.raises(InputError, match=r"^values: lower_bound .* is above upper_bound"):
        sushisweep.curve("paper", "lower_bound", [0, 5], out=tmp_path / "curve")
    assert not (tmp_path / "curve").exists()


def test_the_real_engine_gives_the_same_study_on_any_threads(tmp_path):
    seats = {"opponents": ["random"], "agent": {"base": "paper", "iterations": 10}}
    sweep = load_sweep(tuning(None, seats, trials=6, games=128, parallel=2, confirm_games=64))
    for threads in (1, 3):
        with Arena(Threads(threads)) as arena:
            run_study(sweep, tmp_path / str(threads), None, arena)
    record = read_run(tmp_path / "1")
    assert results(record) == results(read_run(tmp_path / "3"))
    assert record.points.best.sum() == pytest.approx(record.summary["best"]["mean_score"])
