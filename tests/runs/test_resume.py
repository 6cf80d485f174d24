import json
import logging
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from shutil import copytree

import pytest
from simulated import Simulated, journal, play, results, tuning

from sushisweep.errors import InputError
from sushisweep.runs.folder import claimed
from sushisweep.tuning.record import read_run

TESTS = Path(__file__).parents[1]
TABLE = tuning(curve_games=100)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    backend = Simulated()
    return play(TABLE, tmp_path_factory.mktemp("unbroken") / "é #%20{x}", backend), backend


@pytest.fixture
def folder(unbroken, tmp_path):
    return copytree(unbroken[0].folder, tmp_path / "run")


def mirrored(folder):
    return [(trial.state.name.lower(), trial.params["k"]) for trial in journal(folder).trials]


def edit_manifest(folder, edit):
    data = json.loads((folder / "run.json").read_text())
    edit(data)
    (folder / "run.json").write_text(json.dumps(data))


def test_a_run_broken_again_and_again_ends_like_an_unbroken_one(unbroken, tmp_path):
    verdicts = set()
    for attempt in range(100):
        try:
            record = play(
                TABLE, tmp_path, Simulated(cores=1 + attempt % 2, stop_after=attempt * 13)
            )
            break
        except KeyboardInterrupt:
            verdicts.add(read_run(tmp_path).summary["verdict"])
    assert len(verdicts) >= 3
    assert all(verdict.startswith("This study is unfinished") for verdict in verdicts)
    assert results(record) == results(unbroken[0])
    assert mirrored(tmp_path) == list(zip(record.trials.state, record.trials.k, strict=True))


def in_a_process(folder, preparation):
    script = f"""
import sys; sys.path[:0] = {[str(TESTS / "helpers"), str(TESTS.parent)]!r}
import os, simulated, sushisweep.errors
strength = simulated.hill
{preparation}
try:
    simulated.play({TABLE!r}, {str(folder)!r}, backend := simulated.Simulated(strength))
except sushisweep.errors.SushisweepError as error:
    print(type(error).__name__, error)
"""
    return subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)


KILL_ITSELF = """
def strength(agent):
    return simulated.hill(agent) if len(backend.played) < 20 else os.kill(os.getpid(), 9)
"""
# A limit on the size of files makes writes fail as they do on a full disk.
FILL_THE_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))"
IS_WINDOWS = sys.platform == "win32"
NEEDS_SIZE_LIMIT = pytest.mark.skipif(IS_WINDOWS, reason="Windows cannot limit a file's size")


@pytest.mark.parametrize(
    ("accident", "status", "said"),
    [
        (KILL_ITSELF, 9 if IS_WINDOWS else -9, ""),
        pytest.param(FILL_THE_DISK, 0, "SushisweepError", marks=NEEDS_SIZE_LIMIT),
    ],
    ids=["killed", "full disk"],
)
def test_a_run_resumes_after_an_accident(unbroken, tmp_path, accident, status, said):
    process = in_a_process(tmp_path, accident)
    assert (process.returncode, process.stdout.partition(" ")[0]) == (status, said), process.stderr
    assert not read_run(tmp_path).finished
    assert results(play(TABLE, tmp_path)) == results(unbroken[0])


def test_a_finished_study_plays_nothing_more(folder):
    backend = Simulated()
    assert play(TABLE, folder, backend).finished
    assert not backend.played


def test_a_folder_in_use_is_refused(folder):
    with claimed(folder, "sweep", []), pytest.raises(InputError, match="in use by another run"):
        play(TABLE, folder)


def test_somebody_elses_files_are_not_overwritten(tmp_path):
    (tmp_path / "best.toml").write_text("k = 2")
    with pytest.raises(InputError, match=r"holds best\.toml, which sushisweep did not"):
        play(TABLE, tmp_path)
    with pytest.raises(InputError, match="holds no run"):
        read_run(tmp_path)


def test_a_folder_from_before_a_parameter_existed_resumes(unbroken, folder):
    def forget(data):
        for agent in (data["sweep"]["agent"], *data["sweep"]["lineups"][0]["opponents"]):
            del agent["adaptation"]

    edit_manifest(folder, forget)
    assert results(play(TABLE, folder)) == results(unbroken[0])


def flip_a_result(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE entries SET data = replace(data, 'true', 'false')")


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("ledger.db", Path.unlink),
        ("ledger.db", lambda path: path.write_bytes(b"")),
        ("ledger.db", lambda path: path.write_bytes(path.read_bytes()[:9000])),
        ("ledger.db", lambda path: path.write_bytes(b"not a database" * 99)),
        ("ledger.db", flip_a_result),
        ("run.json", Path.unlink),
        ("run.json", lambda path: path.write_text("{")),
        ("run.json", lambda path: path.write_text("[]")),
        ("run.json", lambda path: path.write_text('{"format_version": 1}')),
    ],
)
def test_damage_is_named(folder, name, damage):
    damage(folder / name)
    for use in (read_run, lambda folder: play(TABLE, folder)):
        with pytest.raises(InputError, match=f"{name} is damaged"):
            use(folder)


@pytest.mark.parametrize("name", ["run.json", "summary.json"])
def test_a_newer_format_is_named(folder, name):
    (folder / name).write_text('{"format_version": 99}')
    with pytest.raises(InputError, match="upgrade sushisweep"):
        read_run(folder)


def test_a_damaged_journal_is_rebuilt_and_kept(folder, caplog):
    before = mirrored(folder)
    (folder / "study.log").write_bytes(b"scribble\n" * 999)
    with caplog.at_level(logging.WARNING, "sushisweep"):
        play(TABLE, folder)
    assert "study.log is damaged" in caplog.text and (folder / "study.earlier-1.log").exists()
    assert mirrored(folder) == before


def test_a_torn_journal_is_mended_and_a_users_note_stays(folder, caplog):
    before, lines = mirrored(folder), (folder / "study.log").read_bytes().splitlines(True)
    (folder / "study.log").write_bytes(b"".join(lines[:9]))
    journal(folder).set_user_attr("note", "mine")
    with (folder / "study.log").open("ab") as file:
        file.write(lines[9][:50])
    play(TABLE, folder)
    assert mirrored(folder) == before and journal(folder).user_attrs["note"] == "mine"
    assert "damaged" not in caplog.text
