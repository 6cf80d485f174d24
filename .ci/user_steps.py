"""What a user does, with the installed command, in an empty folder: user_steps.py STEP

It is for Windows, and `.ci/run-windows` runs it under Wine.
"""

import contextlib
import json
import subprocess
import sys
import tempfile
import time
import tomllib
from pathlib import Path

import pandas as pd
import tomli_w

from sushisweep.arena.signature import SIGNATURE

COMMAND = Path(sys.executable).with_name("sushisweep")
RUN = "run sweep.toml --quiet"
# Ctrl-C goes to every process of a console. So this joins the run's console, and presses it there.
PRESS_CTRL_C = """
import ctypes, sys
windows = ctypes.windll.kernel32
windows.FreeConsole()
assert windows.AttachConsole(int(sys.argv[1]))
windows.SetConsoleCtrlHandler(None, True)
assert windows.GenerateConsoleCtrlEvent(0, 0)
"""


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
    sweep["study"] |= {"budget": 8000, "confirm_games": 512, "curve_games": 32}
    path.write_text(tomli_w.dumps(sweep), encoding="utf-8")


def readme():
    """The README's four commands, with fewer games."""
    start_small_sweep()
    sushisweep(RUN)
    sushisweep("tournament runs/sweep/best.toml basic tag_mcts rhea --out runs/field --games 60")
    sushisweep("export runs/sweep --format java --out handin")
    for pattern in ("runs/sweep/report.html", "runs/field/report.html", "handin/**/*.java"):
        assert list(Path().glob(pattern)), f"there is no {pattern}"


def press_ctrl_c(process):
    subprocess.run([sys.executable, "-c", PRESS_CTRL_C, str(process.pid)], check=True)


def run_until_stopped(folder, stop):
    """Start or resume the run, call `stop` once it has stored more trials, and give its status."""

    def journal_lines():
        journal = Path(folder, "study.log")
        return journal.read_bytes().count(b"\n") if journal.exists() else 0

    enough = journal_lines() + 8
    command = [COMMAND, *RUN.split(), "--out", folder]
    print(f"> sushisweep {RUN} --out {folder}, until {stop.__name__}", flush=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": sys.stdout, "stderr": sys.stderr}
    with subprocess.Popen(command, creationflags=subprocess.CREATE_NO_WINDOW, **pipes) as run:
        while journal_lines() < enough:
            assert run.poll() is None, "the run ended before it could be stopped"
            time.sleep(0.02)
        stop(run)
    assert "unfinished" in sushisweep(f"report {folder}")
    return run.returncode


def results_of(folder):
    """Run to the end, and give all that must not depend on a break."""
    results = {"verdict": json.loads(sushisweep(f"{RUN} --out {folder} --json"))["verdict"]}
    results["best.toml"] = Path(folder, "best.toml").read_bytes()
    for name in ("trials.csv", "curves.csv"):
        table = pd.read_csv(Path(folder, name))
        results[name] = table.drop(columns="seconds", errors="ignore").to_csv()
    return results


def resume():
    """A run that is killed, and then interrupted, ends with the results of an unbroken one."""
    start_small_sweep()
    run_until_stopped("killed", subprocess.Popen.kill)
    assert run_until_stopped("killed", press_ctrl_c) == 130
    resumed, unbroken = results_of("killed"), results_of("unbroken")
    for name in unbroken:
        assert resumed[name] == unbroken[name], f"{name} differs"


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
