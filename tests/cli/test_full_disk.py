"""A full disk ends any command with status 1 and one line, and the same command works later.

A limit on the size of files makes writes fail as they do on a full disk.
"""

import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import pytest

resource = pytest.importorskip("resource", reason="Windows cannot limit a file's size")

ROOT = Path(__file__).parents[2]
GAMES = ROOT / "tests" / "data" / "games" / "official.jsonl"
QUICK = "--against random --set iterations=4 --games 8 --quiet"
SWEEP = """
opponents = ["random"]
agent = { iterations = 4 }
space = { k = { low = 0.1, high = 2 } }
study = { trials = 3, games = 8, confirm_games = 8, curve_games = 0 }
"""


@contextmanager
def files_limited_to(size):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        # Before 3.12.8, Python would keep a .pyc file that was cut short.
        with mock.patch.object(sys, "dont_write_bytecode", True):
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


@pytest.fixture(scope="module", autouse=True)
def caches_are_written():
    """The engine's and Matplotlib's own caches are not what is tested in this process."""
    import matplotlib.font_manager  # noqa: F401

    import sushisweep

    sushisweep.match("random", against="random", games=1)


@pytest.mark.parametrize(
    ("command", "sizes"),
    [
        ("init out/sweep.toml --heuristic", [0, 100]),
        ("export basic --out out/agent.toml", [100]),
        ("export paper --format java --out out", [0, 12_000]),
        (f"match basic {QUICK} --record out/games.jsonl --games-out out/games.csv", [0, 2_000]),
        ("show games.jsonl --out out/games.html", [0]),
        # The folder, the new ledger, and the ledger or a figure are the first that do not fit.
        ("run sweep.toml --quiet --out out", [0, 1_000, 13_000]),
        (f"curve basic k --values 1,2 {QUICK} --out out", [0, 1_000]),
        ("tournament random basic --games 6 --quiet --out out", [0, 1_000]),
    ],
    ids=lambda value: value.split()[0] if isinstance(value, str) else "",
)
def test_a_full_disk_gets_one_line_that_names_the_file(cli, command, sizes):
    Path("sweep.toml").write_text(SWEEP)
    Path("games.jsonl").write_bytes(GAMES.read_bytes().splitlines()[0])
    for size in sizes:
        with files_limited_to(size):
            outcome = cli(command)
        [line] = outcome.err.splitlines()
        assert outcome.status == 1 and line.startswith("sushisweep: error: out"), line
        assert not list(Path("out").rglob("*.partial*"))
    again = cli(command)
    assert again.status == 0, again.err


@pytest.mark.parametrize("command", ["--version", "export basic", "params"])
def test_standard_output_on_a_full_disk_gets_one_line(tmp_path, command):
    environment = os.environ | {"PYTHONUNBUFFERED": "", "PYTHONDONTWRITEBYTECODE": "1"}
    words = [sys.executable, "-m", "sushisweep", *command.split()]
    with (tmp_path / "output").open("w") as file, files_limited_to(0):
        process = subprocess.run(
            words, stdout=file, stderr=subprocess.PIPE, text=True, cwd=ROOT, env=environment
        )
    [line] = process.stderr.splitlines()
    assert process.returncode == 1 and line.startswith("sushisweep: error: ")
