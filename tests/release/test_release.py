"""What release f6f5292 promised: its programs keep working, and its folders open and resume.

That release wrote `1/runs/` from `1/sweeps/`, and both JSON files, less its pictures.
Only the correction of a wrong result may change a value in them.
"""

import json
import shutil
from pathlib import Path

import program
import pytest

import sushisweep

HERE = Path(__file__).parent
PROGRAM = json.loads((HERE / "program.json").read_text(encoding="utf-8"))
RUNS = json.loads((HERE / "1" / "runs.json").read_text(encoding="utf-8"))


def assert_kept(now, then, place=""):
    """A later release may add keys, and nothing else."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, f"{place}.{key} is gone"
            assert_kept(now[key], value, f"{place}.{key}")
    elif isinstance(then, list):
        assert len(now) == len(then), place
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_kept(*pair, f"{place}[{index}]")
    else:
        assert now == (pytest.approx(then, rel=1e-9) if isinstance(then, float) else then), place


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("program"))
        return program.findings()


@pytest.mark.parametrize("name", PROGRAM)
def test_the_releases_program_finds_the_same(findings, name):
    assert_kept(findings[name], PROGRAM[name])


@pytest.mark.parametrize("name", ["study", "experiments", "killed"])
def test_a_stored_run_opens_and_ends_like_an_unbroken_one(name, tmp_path):
    folder = shutil.copytree(HERE / "1" / "runs" / name, tmp_path / name)
    assert_kept(program.described(sushisweep.read_run(folder)), RUNS[name]["stored"])
    resumed = sushisweep.run(HERE / "1" / "sweeps" / f"{name}.toml", folder)
    assert_kept(program.described(resumed), RUNS[name]["unbroken"])
    assert sushisweep.load_agent(folder / "best.toml") == resumed.best
