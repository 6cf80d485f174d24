"""Sweeps that list experiments, with their contrasts and published figures."""

import math
from shutil import copytree

import pytest
from simulated import Simulated, hill, journal, play, results, true_win_rate

from sushisweep.arena.intervals import difference
from sushisweep.arena.tally import Tally
from sushisweep.comparing.inference import weighted_win_rate
from sushisweep.tuning.record import read_run

TABLE = {
    "agent": {"evaluation": "paper"},
    "study": {"games": 4000},
    "experiments": [
        {"name": "plain", "fitted": True, "published": {"win_rate": 0.52, "games": 1000}},
        {"name": "low K", "agent": {"k": 0.1}, "published": {"mean_score": [44, 46], "tier": "A"}},
        {"name": "hands", "agent": {"hand_weight": 2, "iterations": 600}},
        {"name": "both", "agent": {"k": 0.1, "hand_weight": 2}},
        {"name": "duel", "agent": {"k": 0.1, "hand_weight": 2}, "players": 2},
    ],
    "contrasts": [
        {"name": "hands help", "plus": ["hands", "both"], "minus": ["plain", "low K"]},
        {"name": "interaction", "weights": {"both": 1, "hands": -1, "low K": -1, "plain": 1}},
    ],
}


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    return play(TABLE, tmp_path_factory.mktemp("experiments"))


def test_each_experiment_plays_all_its_games(record):
    assert list(record.trials.name) == ["plain", "low K", "hands", "both", "duel"]
    assert list(record.trials.k) == [1, 0.1, 1, 0.1, 0.1]
    assert set(record.trials.games) == {4000}
    assert record.curves.empty


def test_the_leader_is_named_among_those_at_the_same_table_and_nothing_else_is_played(record):
    best = record.summary["best"]
    assert (best["name"], best["confirmed"], best["win_rate"]) == ("both", False, None)
    assert record.summary["games"] == 5 * 4000
    in_journal = [trial.user_attrs["name"] for trial in journal(record.folder).trials]
    assert in_journal == list(record.trials.name)
    assert "different opponents" in record.summary["warnings"][0]


def test_published_figures_stand_beside_ours(record):
    plain = record.experiments.iloc[0]
    low_k = record.experiments.iloc[1]
    interval = [plain.published_win_rate_low, plain.published_win_rate_high]
    assert interval == pytest.approx([0.489, 0.551], abs=5e-4)
    assert (plain.fitted, low_k.fitted, low_k.published_tier) == (True, False, "A")
    assert (low_k.published_mean_score_low, low_k.published_mean_score_high) == (44, 46)
    assert math.isnan(low_k.published_mean_score)


def test_contrasts_give_an_effect_and_a_cost(record):
    truths = [true_win_rate(hill, experiment.agent) for experiment in record.sweep.experiments]
    plain, low_k, hands, both, _ = truths
    helps, interaction = record.contrasts.itertuples()
    assert 0 < helps.low < (hands + both - plain - low_k) / 2 < helps.high
    assert helps.cost_ratio == pytest.approx(2)
    assert interaction.low < both - hands - low_k + plain < interaction.high
    plain, low_k, hands, both, _ = record.trials.win_rate
    assert helps.difference == pytest.approx((hands + both - plain - low_k) / 2)
    assert interaction.difference == pytest.approx(both - hands - low_k + plain)


def test_a_contrast_of_two_is_their_difference():
    a = Tally(games=50, wins=49)
    b = Tally(games=80, wins=30)
    assert weighted_win_rate([(1, a), (-1, b)]) == pytest.approx(difference(a, b)[:3])
    # By hand: Wilson's limits are 0.895 to 0.996, and 0.277 to 0.485.
    assert difference(a, b)[:3] == pytest.approx((0.605, 0.466, 0.704), abs=1e-3)


def test_experiments_resume(record, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        play(TABLE, tmp_path, Simulated(stop_after=20))
    assert results(play(TABLE, tmp_path)) == results(record)


def test_an_edited_list_plays_only_what_is_new(record, tmp_path):
    folder = copytree(record.folder, tmp_path / "run")
    backend = Simulated()
    listed = [{"name": "new", "agent": {"k": 3}}, *TABLE["experiments"], {"name": "plain again"}]
    later = play(TABLE | {"experiments": listed, "study": {"games": 4100}}, folder, backend)
    assert backend.games == 2 * 4100 + 5 * 100
    revision = later.summary["revisions"][1]
    assert (revision["search_games"], revision["reused_games"]) == (8700, 20000)
    assert later.trials.wins[1] != later.trials.wins[6]
    assert results(read_run(folder, revision=1)) == results(record)
