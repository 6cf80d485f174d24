"""Folders that release 663b127 wrote, in `2/runs/` from `2/sweeps/`, less their pictures."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

import sushisweep

HERE = Path(__file__).parent / "2"
# Corrected since: a tournament's figures by seat, and an ablation that set back the wrong budget.
CORRECTED = {
    "tournament": ["win_rate", "win_rate_low", "win_rate_high", "draws"],
    "experiments": ["iterations"],
    # And these are worked out from the stored games by today's methods.
    "study": ["fitted", "fitted_low", "fitted_high", "near_best", "p_best", "effect", "p_value"],
}


@pytest.fixture(autouse=True)
def copied(cli):
    shutil.copytree(HERE, ".", dirs_exist_ok=True)


def assert_holds(now, then, name=""):
    stored = pd.read_csv(then).drop(columns=CORRECTED.get(name, []), errors="ignore")
    found = pd.read_csv(now)[stored.columns]
    if then.name == "importance.csv":
        found = found.set_index("parameter").loc[stored.parameter].reset_index()
    pd.testing.assert_frame_equal(found, stored, obj=str(then))


@pytest.mark.parametrize("name", ["study", "experiments", "tournament"])
def test_a_report_redraws_every_stored_table(cli, name):
    stored = sorted(path.relative_to(HERE) for path in (HERE / "runs" / name).rglob("*.csv"))
    for path in stored:
        path.unlink()
    assert cli(f"report runs/{name}").status == 0 and len(stored) > 5
    for path in stored:
        assert_holds(path, HERE / path, name)


@pytest.mark.parametrize("name", ["study", "experiments"])
def test_a_stored_winner_is_the_same_agent(name):
    assert (
        sushisweep.load_agent(f"runs/{name}/best.toml") == sushisweep.read_run(f"runs/{name}").best
    )


def test_a_killed_study_keeps_its_games_and_goes_on_as_a_new_revision(cli):
    assert cli("report runs/killed --json").json["finished"] is False
    assert_holds("runs/killed/trials.csv", HERE / "killed-trials.csv")
    before, now = cli("run sweeps/killed.toml --json --out runs/killed").json["revisions"]
    assert before["search_games"] > 0 == now["reused_games"] and now["win_rate"]
    assert_holds("runs/killed/revisions/1/trials.csv", HERE / "killed-trials.csv")


def test_a_tournament_gains_an_entrant(cli):
    before = cli("report runs/tournament --json").json
    command = "tournament random sweeps/weak.toml first=random --players 2,4 --json"
    games = json.loads(Path("runs/tournament/tournament.json").read_text())["tournament"]["games"]
    after = cli(f"{command} --games {games} --out runs/tournament")
    assert "keeps its games" in after.err and after.json["games"] > before["games"]


def test_a_tournament_is_extended(cli):
    command = "tournament random sweeps/weak.toml --players 2,4 --games 90 --json"
    assert cli(f"{command} --out runs/tournament").json["agents"] == cli(command).json["agents"]


@pytest.mark.parametrize(
    ("command", "table"),
    [
        ("ladder basic --iterations 2 --out runs/ladder", "runs/ladder/ladder"),
        ("curve sweeps/weak.toml k --values 3 --out runs/curve", "runs/curve/curves"),
    ],
)
def test_a_ladder_or_curve_that_had_no_ledger_is_kept_beside_a_new_one(cli, command, table):
    assert cli(f"{command} --games 3 --against random").status == 0
    assert Path(f"{table}.earlier-1.csv").read_bytes() == (HERE / f"{table}.csv").read_bytes()
