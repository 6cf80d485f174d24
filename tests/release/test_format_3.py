"""Folders that release f95a493 wrote, in `3/runs/` from `3/sweeps/`, less their pictures."""

import shutil
from pathlib import Path

import pandas as pd
import pytest

from sushisweep import load_agent

HERE = Path(__file__).parent / "3"
TOURNAMENT = "tournament random sweeps/weak.toml sweeps/newcomer.toml --players 2,4 --json"


@pytest.fixture(autouse=True)
def copied(cli):
    shutil.copytree(HERE, ".", dirs_exist_ok=True)


def assert_holds(now, then):
    stored = pd.read_csv(then).drop(columns="seconds", errors="ignore")
    pd.testing.assert_frame_equal(pd.read_csv(now)[stored.columns], stored, obj=str(then))


@pytest.mark.parametrize("name", ["study", "tournament", "learned", "ladder"])
def test_a_report_redraws_every_stored_table(cli, name):
    folder = HERE / "runs" / name
    stored = [path.relative_to(HERE) for path in (*folder.glob("*.csv"), *folder.glob("*/*.csv"))]
    for path in stored:
        path.unlink()
    assert cli(f"report runs/{name}").status == 0 and len(stored) > 1
    for path in stored:
        assert_holds(path, HERE / path)


def test_a_finished_study_plays_nothing(cli):
    assert "already finished" in cli("run sweeps/plain.toml --out runs/plain").err


def test_a_study_of_ucb1_tuned_keeps_its_results_beside_a_new_revision(cli):
    outcome = cli("run sweeps/study.toml --out runs/study")
    assert outcome.status == 0 and "Revision 3: the engine has changed" in outcome.err
    assert_holds("runs/study/revisions/2/tables/result.csv", HERE / "runs/study/tables/result.csv")
    assert load_agent("runs/study/revisions/2") == load_agent(HERE / "runs/study/best.toml")


def test_a_killed_study_keeps_its_trials(cli):
    resumed = cli("run sweeps/killed.toml --out runs/killed")
    assert resumed.status == 0 and "Resuming" in resumed.err
    trials = pd.read_csv("runs/killed/trials.csv")
    trials.head(12).to_csv("kept.csv")  # the later ones are today's sampler's
    assert_holds("kept.csv", HERE / "killed-trials.csv")
    assert len(trials) == 16


def test_a_tournament_with_a_newcomer_keeps_its_games(cli):
    before = cli("report runs/tournament --json").json["agents"]
    ledger = Path("runs/tournament/ledger.db")
    size = ledger.stat().st_size
    assert cli(f"{TOURNAMENT} --games 24 --out runs/tournament").json["agents"] == before
    assert ledger.stat().st_size == size
    assert cli("report runs/tournament --json").json["agents"] == before


def test_games_of_learned_rollouts_are_not_built_on(cli):
    outcome = cli("tournament random sweeps/learned.toml --games 12 --out runs/learned")
    assert outcome.status == 2 and "plays differently" in outcome.err
