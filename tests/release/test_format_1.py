"""Folders that release f6f5292 wrote, in `1/runs/` from `1/sweeps/`, less their pictures.

`runs.json` has what they hold. Only the correction of a wrong result may change a value in it.
"""

import json
import shutil
from pathlib import Path

import program
import pytest

import sushisweep

HERE = Path(__file__).parent / "1"
STORED = json.loads((HERE / "runs.json").read_text(encoding="utf-8"))
# See CHANGELOG.md: these are worked out from the stored games by today's methods.
REFITTED = {"importance": {"effect", "p_value"}, "summary": {"warnings"}}


def assert_holds(now, then, place=""):
    if isinstance(then, dict):
        for key in then.keys() - REFITTED.get(place.rpartition(".")[2].partition("[")[0], set()):
            assert_holds(now[key], then[key], f"{place}.{key}")
    elif isinstance(then, list):
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place}[{index}]")
    else:
        assert now == (pytest.approx(then, rel=1e-9) if isinstance(then, float) else then), place


@pytest.mark.parametrize("name", STORED)
def test_a_stored_run_opens_whole_and_is_never_mixed_with_another_engines_games(name, tmp_path):
    folder, stored = shutil.copytree(HERE / "runs" / name, tmp_path / name), STORED[name]
    assert_holds(program.described(sushisweep.write_report(folder)), stored)
    rows = sushisweep.run(HERE / "sweeps" / f"{name}.toml", folder).summary["revisions"]
    assert [row["reused_games"] for row in rows] == [0, 0] and "engine" in rows[1]["change"]
    assert_holds(program.described(sushisweep.read_run(folder, revision=1)), stored)
