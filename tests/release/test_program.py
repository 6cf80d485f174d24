"""A program that follows the latest release's manual still finds all that it looks for."""

import json
import re
from pathlib import Path

import program
import pytest

PROMISED = json.loads((Path(__file__).parent / "program.json").read_text(encoding="utf-8"))
# Each has its upgrade step in CHANGELOG.md.
WITHDRAWN = re.compile(r"export.*\.(budget_calls|budget_ms)$|\.(playoff\[0\]|best\.trial)$")


def assert_kept(now, then, place):
    """A later release may add keys, and give a value where there was none."""
    if isinstance(then, dict):
        parts = {f"{place}.{key}": key for key in then}
    elif isinstance(then, list):
        parts = {f"{place}[{index}]": index for index in range(len(then))}
    else:
        assert then in (now, "NoneType"), place
        return
    for part, key in parts.items():
        if not WITHDRAWN.search(part):
            assert key in (now if isinstance(now, dict) else range(len(now))), f"{part} is gone"
            assert_kept(now[key], then[key], part)


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("program"))
        return program.findings()


@pytest.mark.parametrize("name", PROMISED)
def test_the_program_finds_what_it_did(findings, name):
    assert_kept(findings[name], PROMISED[name], name)
