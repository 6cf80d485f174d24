"""What the command line does differently on Windows. `.ci/run-windows` tries it there."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sushisweep.cli import main

only_on_windows = pytest.mark.skipif(sys.platform != "win32", reason="it is about Windows itself")


@pytest.mark.parametrize(
    ("word", "words"),
    [
        ("*.toml", ["a1.toml", "a[1].toml", "b.toml"]),
        ("?.toml", ["b.toml"]),
        ("a[1].toml", ["a[1].toml"]),
        ("a[1].*", ["a[1].toml"]),
        ("*.json", ["*.json"]),
        ("~draft.toml", ["~draft.toml"]),
        ("name=$HOME %PATH% 2*3", ["name=$HOME %PATH% 2*3"]),
    ],
)
def test_patterns_are_expanded_and_other_words_stay(tmp_path, monkeypatch, word, words):
    monkeypatch.chdir(tmp_path)
    for name in ("b.toml", "a[1].toml", "a1.toml"):
        Path(name).touch()
    assert main.expanded(["tournament", word]) == ["tournament", *words]


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / "mine.toml").touch()
    paths = [*map(Path, main.expanded(["~", "~/new", "~/*.toml"]))]
    assert paths == [tmp_path, tmp_path / "new", tmp_path / "mine.toml"]


@only_on_windows
def test_the_command_expands_its_arguments(tmp_path):
    (tmp_path / "mine.toml").write_text("k = 0.125")
    words = [sys.executable, "-m", "sushisweep", "export", "~\\m*.toml"]
    environment = os.environ | {"USERPROFILE": str(tmp_path)}
    assert "k = 0.125" in subprocess.check_output(words, env=environment, text=True)


@only_on_windows
@pytest.mark.parametrize("command", ["init what?.toml", "init what?/sweep.toml"])
def test_a_name_that_windows_forbids_is_bad_input(cli, command):
    outcome = cli(command)
    assert outcome.status == 2 and "choose another path" in outcome.err


@pytest.mark.parametrize(
    ("platform", "file", "status"),
    [("win32", None, 141), ("win32", "what?.toml", 1), ("linux", None, 1)],
)
def test_an_invalid_argument_means_a_closed_pipe_on_windows(
    cli, monkeypatch, platform, file, status
):
    def fail(_):
        raise OSError(errno.EINVAL, "Invalid argument", file)

    monkeypatch.setattr(main.commands, "invoke", fail)
    monkeypatch.setattr(sys, "platform", platform)
    outcome = cli("params")
    assert outcome.status == status and bool(outcome.err) == (status == 1)
