"""Installs into .venv and runs a task, on any system: python tasks.py demo|test|lint|install|pin"""

import os
import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / os.environ.get("VENV", ".venv")
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PINS = ROOT / "constraints.txt"
INTEL_MAC = "Darwin", "x86_64"
WITHOUT_WHEELS = [INTEL_MAC, ("Windows", "ARM64")]
# The extras that each task needs, and the commands that it runs.
TASKS = {
    "install": ("", []),
    "demo": ("", ["sushisweep run sweeps/quick.toml"]),
    "test": ("[dev]", ["pytest"]),
    "lint": ("[dev]", ["ruff check .", "ruff format --check .", "lint-imports", "mypy --strict"]),
    "pin": ("[dev]", []),
}
# For `test --quick`. The file lists the tests that cover most for their time.
QUICK_CHECKS = ["ruff check .", "ruff format --check .", "pytest @tests/quick.txt"]


def pins_have_wheels(version, system, machine):
    """Elsewhere pip chooses the versions, within the bounds of pyproject.toml."""
    return version < (3, 15) and (system, machine) not in WITHOUT_WHEELS


def run(program, *words):
    if status := subprocess.call([PYTHON.with_name(program), *words], cwd=ROOT):
        sys.exit(status)


def install(extras):
    stamp = VENV / f".installed{extras}"
    wanted = (ROOT / "pyproject.toml").read_bytes() + PINS.read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    if not list(PYTHON.parent.glob("pip*")):
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    is_pinned = pins_have_wheels(sys.version_info, platform.system(), platform.machine())
    options = ["--quiet", "--disable-pip-version-check", "--prefer-binary"]
    print(f"Installing into {VENV}", file=sys.stderr)
    pins = ["-c", PINS] if is_pinned else []
    run(PYTHON.name, "-m", "pip", "install", *options, *pins, "-e", f".{extras}")
    stamp.write_bytes(wanted)


def pin():
    """Record the versions now in the environment, after an upgrade has passed the tests."""
    freeze = [PYTHON, "-m", "pip", "freeze", "--exclude-editable", "--exclude", "sushisweep"]
    heading = b"# The tested versions, as written by `python tasks.py pin`.\n"
    PINS.write_bytes(heading + subprocess.check_output(freeze))


def main(task="", *more):
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("sushisweep needs Python 3.11 or newer.")
    if sys.version_info >= (3, 14) and (platform.system(), platform.machine()) == INTEL_MAC:
        sys.exit("On an Intel Mac, Numba needs Python 3.11 to 3.13.")
    if task not in TASKS:
        sys.exit(__doc__)
    extras, commands = TASKS[task]
    if (task, *more) == ("test", "--quick"):
        commands, more = QUICK_CHECKS, ()
    install(extras)
    for command in commands:
        run(*command.split(), *more)
    if task == "pin":
        pin()


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
