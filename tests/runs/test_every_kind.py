"""Studies, tournaments, ladders and curves have one kind of folder."""

import json
import sqlite3
from pathlib import Path

import pytest

from sushisweep.arena.arena import Arena

SWEEP = {
    "seed": 2,
    "opponents": ["random"],
    "agent": {"iterations": 2},
    "space": {"k": {"low": 0.1, "high": 2}},
    "study": {"trials": 3, "games": 8, "curve_games": 0},
}
COMMANDS = {
    "study": "run sweep.json",
    "tournament": "tournament random weak.toml --games {}",
    "ladder": "ladder weak.toml --iterations 2,4,8 --against random --games {}",
    "curve": "curve weak.toml k --values 1,2,3 --against random --games {}",
}


@pytest.fixture
def played(monkeypatch):
    """The games of each batch. A batch that is listed as None stands for Ctrl-C."""
    games, next_finished = [], Arena.next_finished

    def counted(arena):
        if games[-1:] == [None]:
            games.pop()
            key, tally = next_finished(arena)
            games.extend([tally.games, "last"])
            return key, tally
        if games[-1:] == ["last"]:
            games.pop()
            raise KeyboardInterrupt
        key, tally = next_finished(arena)
        games.append(tally.games)
        return key, tally

    monkeypatch.setattr(Arena, "next_finished", counted)
    monkeypatch.setattr("sushisweep.comparing.tournament.plan._PART", 30)
    return games


@pytest.fixture
def command(cli):
    Path("weak.toml").write_text("iterations = 2")

    def run(kind, games, out):
        Path("sweep.json").write_text(
            json.dumps(SWEEP | {"study": SWEEP["study"] | {"confirm_games": games}})
        )
        return cli(f"{COMMANDS[kind].format(games)} --out {out} --threads 1 --json")

    return run


def figures(outcome):
    return (
        outcome.json | {"seconds": 0, "revisions": 0}
        if isinstance(outcome.json, dict)
        else outcome.json
    )


@pytest.mark.parametrize("kind", COMMANDS)
def test_it_resumes_extends_and_is_redrawn(cli, command, played, kind):
    unbroken, whole = figures(command(kind, 120, "unbroken")), sum(played)
    played[:] = [None]
    assert command(kind, 60, "out").status == 130
    assert "unfinished" in "".join(cli("report out")[1:])
    assert command(kind, 60, "out").status == 0
    assert figures(command(kind, 120, "out")) == unbroken
    # A study stores its trials in order, so it plays one that was cut off again.
    assert sum(played) - whole in {0, SWEEP["study"]["games"] * (kind == "study")}
    played.clear()
    Path("out/report.html").unlink()
    assert figures(cli("report out --json")) == unbroken and not played
    assert "<img" in Path("out/report.html").read_text() and Path("out/run.json").exists()


def test_a_folder_holds_one_kind(command):
    assert command("ladder", 3, "out").status == 0
    for kind in ("study", "tournament", "curve"):
        assert f"holds a ladder, not a {kind}" in command(kind, 3, "out").err


def test_another_ladder_plays_only_its_new_rungs_and_keeps_the_first(cli, command, played):
    first = command("ladder", 30, "out").json
    played.clear()
    longer = COMMANDS["ladder"].format(30).replace("2,4,8", "2,4,8,16")
    assert cli(f"{longer} --out out --json").json[:3] == first and sum(played) == 30
    assert Path("out/ladder.earlier-1.csv").exists()
    assert command("ladder", 10, "out").json == command("ladder", 10, "other").json


def test_databases_are_opened_by_path(command, monkeypatch):
    """SQLite refuses the address of a network share."""
    opened, connect = [], sqlite3.connect

    def by_path(path, **options):
        opened.append((Path(path).name, options.get("uri", False)))
        return connect(path, **options)

    monkeypatch.setattr(sqlite3, "connect", by_path)
    assert command("study", 3, "out").status == 0
    assert opened and all("ledger.db" in name for name, _ in opened)
    assert not any(is_address for _, is_address in opened)
