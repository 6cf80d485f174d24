"""Follows docs/tutorial.md from top to bottom, as its reader would.

A block with a `title` is a file to write, and an `sh` block has commands. A `text` block is what
the commands above it print. When that changes, this rewrites the page's output and its picture:

    python tests/test_tutorial.py
"""

import contextlib
import io
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from sushisweep.cli.main import run_command

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "docs" / "tutorial.md"
PICTURE = ROOT / "docs" / "images" / "tutorial-curves.png"
PICTURE_SOURCE = "runs/sweep/figures/sensitivity.png"
BLOCK = re.compile(r'```(?P<kind>\w+)(?: title="(?P<file>.+?)")?\n(?P<text>.*?)```', re.DOTALL)


def run(command):
    """What the command prints on standard output."""
    # Without quotes or redirection, PowerShell and a POSIX shell read it alike.
    assert re.fullmatch(r"[\w ./=*-]+", command), command
    program, *arguments = command.split()
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        if program == "sushisweep":
            assert run_command(arguments) == 0, command
        elif program == "javac":
            if shutil.which("javac"):
                # On Windows javac expands the wildcard, and elsewhere the shell does.
                subprocess.run(command, shell=True, check=True)
        else:
            {"mkdir": os.mkdir, "cd": os.chdir}[program](*arguments)
    return printed.getvalue().replace(os.sep, "/")


def follow(page, checkout):
    """The page with today's output, and the picture that was drawn."""
    shutil.copytree(ROOT / "tests/java/stand_in", checkout / "tests/java/stand_in")
    printed = ""

    def follow_block(block):
        nonlocal printed
        if block["file"]:
            Path(block["file"]).write_text(block["text"], encoding="utf-8")
        elif block["kind"] == "sh":
            printed = "".join(map(run, block["text"].splitlines()))
        else:
            assert block["kind"] == "text", block[0]
            return f"```text\n{printed}```"
        return block[0]

    with contextlib.chdir(checkout):
        return BLOCK.sub(follow_block, page), Path(PICTURE_SOURCE).read_bytes()


def without_timings(page):
    return re.sub(r"[\d.,]+ (s|games/s)\b", "TIME", page)


def test_the_tutorial_prints_what_its_page_shows(tmp_path):
    page = PAGE.read_text(encoding="utf-8")
    followed, _ = follow(page, tmp_path)
    assert without_timings(followed) == without_timings(page)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        followed, picture = follow(PAGE.read_text(encoding="utf-8"), Path(folder))
    PAGE.write_text(followed, encoding="utf-8", newline="\n")
    PICTURE.write_bytes(picture)
    print("Rewrote the tutorial's output. Check that its text still describes it.")
