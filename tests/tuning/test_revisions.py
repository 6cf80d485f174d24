"""A study follows the edits of its sweep, in the same folder."""

import json
import logging
from shutil import copytree

import optuna
import pytest
from simulated import Simulated, hill, journal, play, results, true_win_rate, tuning

import sushisweep

SOURCE = "def evaluate(game, me, envy=0.5):\n    return me.base_value - envy / 50\n"
SPACE = {"k": {"low": 0.01, "high": 3, "log": True}, "hand_weight": {"low": 0, "high": 1.5}}
AGENT = {"base": "paper", "heuristic_source": SOURCE}
TABLE = tuning(SPACE, {"agent": AGENT}, budget=6400)


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    return play(TABLE, tmp_path_factory.mktemp("first"))


@pytest.fixture
def revised(first, tmp_path, caplog):
    """Runs the edited sweep. Gives its record, its new and reused games, and its backend."""

    def run(change, **options):
        backend = Simulated()
        with caplog.at_level(logging.INFO, "sushisweep"):
            record = play(TABLE | change, tmp_path / "run", backend, **options)
        row = record.summary["revisions"][-1]
        assert f"Revision {row['revision']}: {row['change']}. It " in caplog.text
        assert results(sushisweep.read_run(record.folder, revision=1)) == results(first)
        in_journal = [trial.value for trial in journal(record.folder).trials]
        assert in_journal == list(record.trials.win_rate)
        return record, (row["search_games"], row["reused_games"]), backend

    copytree(first.folder, tmp_path / "run")
    return run


def study(**changes):
    return {"study": TABLE["study"] | changes}


@pytest.mark.parametrize(
    "change",
    [
        {"name": "Another title"},
        {"agent": AGENT | {"heuristic_source": f'"""Mine."""\n\n\n{SOURCE}  # a comment\n'}},
        {"agent": AGENT | {"heuristic_source": SOURCE.replace(" - ", "-"), "heuristic": "v2.py"}},
        {"opponents": [{"name": "theirs"}]},
    ],
)
def test_an_edit_of_names_or_comments_plays_no_game(first, revised, change):
    record, games, backend = revised(change)
    assert not backend.played and games == (0, 6400) and results(record) == results(first)


def test_a_raised_budget_plays_the_difference_and_a_lowered_one_nothing(first, revised):
    record, games, backend = revised(study(budget=8000))
    assert games == (1600, 6400) and backend.games == 1600 + 1000  # the start's games stand too
    assert record.trials[:100].equals(first.trials)
    assert not revised(study(budget=3000))[2].played


def test_more_fresh_games_leave_the_search_alone(first, revised):
    record, games, backend = revised(study(confirm_games=1500))
    assert games == (0, 6400) and backend.games == 2 * 500 and record.best == first.best
    assert record.summary["revisions"][1]["gain"] is None


def test_a_widened_range_keeps_every_game_and_finds_what_was_beyond_it(first, revised):
    record, games, _ = revised({"space": SPACE | {"hand_weight": {"low": 0, "high": 4}}})
    assert games == (6400, 6400) and first.best["hand_weight"] <= 1.5 < record.best["hand_weight"]
    assert (
        "hand_weight was '0 to 1.5' and is now '0 to 4'" in record.summary["revisions"][1]["change"]
    )
    assert len(journal(record.folder / "revisions" / "1").trials) == 100


def test_a_narrowed_range_keeps_the_games_inside_it(first, revised):
    _, games, _ = revised({"space": SPACE | {"hand_weight": {"low": 0, "high": 1.2}}})
    assert games == (6400, 64 * (first.trials.hand_weight <= 1.2).sum()) and games[1] > 0


def test_a_new_parameter_keeps_the_games_at_its_old_value(revised):
    record, games, _ = revised({"space": SPACE | {"envy": {"low": 0, "high": 1}}})
    assert games == (6400, 6400) and set(record.trials.envy[:100]) == {0.5}


@pytest.mark.parametrize(
    ("change", "options", "said", "comparable"),
    [
        ({"agent": AGENT | {"heuristic_source": SOURCE.replace("50", "40")}}, {}, "line 2", True),
        ({"agent": AGENT | {"max_depth": 3}}, {}, "agent.max_depth was 100 and is now 3", True),
        ({"opponents": ["paper"]}, {}, "opponents were 2 basic and are now 2 paper", False),
        ({"rules": "tag-2026"}, {}, "rules was 'official'", False),
        ({}, {"fingerprint": "other"}, "the engine has changed", True),
    ],
)
def test_an_edit_that_changes_play_reuses_no_game_and_starts_from_the_answer(
    first, revised, change, options, said, comparable
):
    record, games, backend = revised(change | study(budget=640), **options)
    before, now = record.summary["revisions"]
    assert games == (640, 0) and backend.games == 640 + 2000 and said in now["change"]
    assert before["comparable"] == comparable == (now["gain"] is not None)
    assert true_win_rate(hill, record.best) > true_win_rate(hill, first.best) - 0.03


def test_an_undone_edit_gets_its_games_back(revised):
    revised({"opponents": ["paper"]} | study(budget=640))
    assert revised(study(budget=640))[1] == (640, 6400)


def test_an_interrupted_revision_ends_with_the_same_results(first, revised, tmp_path):
    change = {"space": SPACE | {"envy": {"low": 0, "high": 1}}} | study(budget=2000)
    folder = copytree(first.folder, tmp_path / "broken")
    with pytest.raises(KeyboardInterrupt):
        play(TABLE | change, folder, Simulated(cores=3, stop_after=20))
    assert results(play(TABLE | change, folder)) == results(revised(change)[0])


def test_a_grid_that_gains_a_value_plays_only_that(tmp_path):
    for values in ([0.1, 1], [0.1, 0.5, 1]):
        record = play(tuning({"k": {"choices": values}}, sampler="grid"), tmp_path)
    assert sorted(record.trials.k) == [0.1, 0.5, 1] and record.trials.k[2] == 0.5


def test_each_earlier_revision_keeps_its_agent_and_report(first, revised):
    folder = revised({"opponents": ["paper"]} | study(budget=640))[0].folder
    sushisweep.write_report(folder)
    earlier = folder / "revisions" / "1"
    assert sushisweep.load_agent(earlier) == first.best
    assert sushisweep.export(earlier) == sushisweep.export(first.best)
    assert json.loads((earlier / "summary.json").read_text())["best"] == first.summary["best"]
    assert (earlier / "figures" / "progress.png").exists()
    assert "Measured against other opponents" in (folder / "report.html").read_text()


def test_a_revision_that_has_not_moved_yet_has_the_last_answer(first, tmp_path):
    folder = copytree(first.folder, tmp_path / "run")
    kept = []
    with pytest.raises(KeyboardInterrupt):
        play(
            TABLE | {"opponents": ["paper"]},
            folder,
            Simulated(stop_after=0),
            keep_earlier=kept.append,
        )
    assert sushisweep.read_run(folder).best == first.best and len(kept[0].revisions) == 2


def test_a_value_that_is_no_longer_tuned_is_named(first, revised, caplog):
    revised({"space": {"k": SPACE["k"]}} | study(budget=640))
    assert f"The last search had found hand_weight = {first.best['hand_weight']}." in caplog.text


def test_another_sampler_of_ones_own_is_a_new_search(tmp_path):
    for sampler in (optuna.samplers.RandomSampler(1), sushisweep.Sampler(1)):
        record = play(tuning(sampler="own", trials=2), tmp_path, sampler=sampler)
    assert "was RandomSampler and is now Sampler" in record.summary["revisions"][1]["change"]
