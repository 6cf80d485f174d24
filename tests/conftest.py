import io
import json
import sys
from typing import NamedTuple

import pytest
from hypothesis import settings

from sushisweep.cli.main import run_command

# No deadline, as a first example may have to compile the engine.
settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


class Outcome(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, in an empty folder. A str is split into words."""
    monkeypatch.chdir(tmp_path)

    def run(command, *more, stdin=b""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        status = run_command([*command.split(), *map(str, more)])
        return Outcome(status, *capsys.readouterr())

    return run
