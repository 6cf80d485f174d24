"""Exported Java, compiled and run against the stand-in for TAG in tests/java/stand_in."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

import sushisweep
from sushisweep.cards import RULE_SETS

STAND_IN = Path(__file__).parents[1] / "java" / "stand_in"
QUICK_START = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]  # for a JVM that runs for seconds
HANG_SECONDS = 900  # so that an endless loop fails

needs_java = pytest.mark.skipif(not shutil.which("javac"), reason="no JDK is installed")


class Export:
    def __init__(self, agent, parent, name, class_name=None):
        self.agent = agent
        self.folder = parent / name
        package = f"team.{name}"
        sushisweep.export(agent, "java", out=self.folder, package=package, class_name=class_name)
        self.settings = json.loads((self.folder / "player.json").read_text(encoding="utf-8"))
        self.readme = (self.folder / "README.md").read_text(encoding="utf-8")
        self.sources = sorted(self.folder.rglob("*.java"))
        self.texts = {path.stem: path.read_text(encoding="ascii") for path in self.sources}
        self.text = "".join(self.texts.values())


def compile_exports(folder):
    """All of them, in one call of javac, which must not warn."""
    sources = [*STAND_IN.rglob("*.java"), *folder.rglob("*.java")]
    listing = folder / "sources"
    listing.write_text("\n".join(f'"{path.as_posix()}"' for path in sources))
    options = [f"-J{option}" for option in QUICK_START]
    command = ["javac", *options, "-Xlint:all", "-Werror", "-proc:none", "-encoding", "ASCII"]
    command += ["-d", folder, f"@{listing}"]
    compiled = subprocess.run(command, capture_output=True, text=True)
    assert compiled.returncode == 0, compiled.stderr[:3000]


def run_requests(folder, requests):
    """All of them, in one JVM. The answer to a request that raised is the error's text."""
    text = "".join("\t".join(map(str, words)) + "\n" for words in requests)
    command = ["java", *QUICK_START, "-cp", folder, "Harness"]
    run = subprocess.run(command, input=text.encode(), capture_output=True, timeout=HANG_SECONDS)
    lines = run.stdout.decode(errors="replace").splitlines()
    assert len(lines) == len(requests), run.stderr
    return [line if line.startswith("error") else json.loads(line) for line in lines]


def request(name, rules, settings, *words):
    return [name, *RULE_SETS[rules].dumpling_steps[:5], *settings_as_words(settings), *words]


def settings_as_words(settings):
    words = [settings["class"], len(settings) - 1]
    for key, value in settings.items():
        if isinstance(value, dict):
            words += [key, "dict", *settings_as_words(value)]
        elif key != "class":
            words += [key, type(value).__name__, value]
    return words


def counted(cards):
    return [len(cards), *cards]


def evaluation_request(heuristic, game, seat):
    """`heuristic` is that entry of a player file."""
    words = [game.players, game.round, *counted(game.pile)]
    for holder in range(game.players):
        newest_first = game.tables[holder][::-1] + ["pudding"] * game.old_puddings[holder]
        words += game.banked_by_source[holder]
        words += counted(game.hands[holder]) + counted(newest_first)
    return request("evaluate", game.rules, heuristic, *words, seat)
