"""What a user does, with the installed command, in an empty folder: user_steps.py STEP

It runs on any system. `.ci/run-windows` runs it under Wine.
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import tomli_w

from sushisweep.arena.signature import SIGNATURE

COMMAND = Path(sys.executable).with_name("sushisweep")
RUN = "run sweep.toml --quiet"
RESULTS = ("best.toml", "trials.csv", "curves.csv")


def sushisweep(words):
    print(f"> sushisweep {words}", flush=True)
    command = [COMMAND, *words.split()]
    output = subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    print(output, flush=True)
    return output


def start_small_sweep():
    sushisweep("init --heuristic")
    path = Path("sweep.toml")
    sweep = tomllib.loads(path.read_text(encoding="utf-8"))
    sweep["agent"]["iterations"] = 20
    sweep["study"] |= {"budget": 4000, "confirm_games": 512, "curve_games": 32}
    path.write_text(tomli_w.dumps(sweep), encoding="utf-8")


def readme():
    """The README's four commands, with fewer games."""
    start_small_sweep()
    sushisweep(RUN)
    sushisweep("tournament runs/sweep/best.toml basic tag_mcts rhea --out runs/field --games 60")
    sushisweep("export runs/sweep --format java --out handin")
    for pattern in ("runs/sweep/report.html", "runs/field/report.html", "handin/**/*.java"):
        assert list(Path().glob(pattern)), f"there is no {pattern}"


def resume():
    """A run that is killed during its search ends with the results of an unbroken one."""
    start_small_sweep()
    journal = Path("killed", "study.log")
    with subprocess.Popen([COMMAND, *RUN.split(), "--out", "killed"]) as run:
        while not (journal.exists() and journal.read_bytes().count(b"\n") > 10):
            assert run.poll() is None, "the run ended before it could be killed"
            time.sleep(0.02)
        run.kill()
    assert "unfinished" in sushisweep("report killed")
    resumed = sushisweep(f"{RUN} --out killed --json")
    unbroken = sushisweep(f"{RUN} --out unbroken --json")
    assert json.loads(resumed)["verdict"] == json.loads(unbroken)["verdict"]
    for name in RESULTS:
        assert Path("killed", name).read_bytes() == Path("unbroken", name).read_bytes(), name


def bench():
    """The tests hold every system to this signature."""
    signature = json.loads(sushisweep("bench --games 64 --json"))["signature"]
    assert signature == SIGNATURE, f"{signature} is not {SIGNATURE}"


if __name__ == "__main__":
    sys.stdout.reconfigure(encoding="utf-8")
    step = {"readme": readme, "resume": resume, "bench": bench}[sys.argv[1]]
    with tempfile.TemporaryDirectory(prefix="my études ") as folder, contextlib.chdir(folder):
        step()
    print(f"{step.__name__}: passed")
