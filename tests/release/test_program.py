"""A program that follows the latest release's manual still finds all that it looks for."""

import json
from pathlib import Path

import program
import pytest

PROMISED = json.loads((Path(__file__).parent / "program.json").read_text(encoding="utf-8"))
# See CHANGELOG.md: an export writes only the agent's own budget.
WITHDRAWN = {"budget_calls", "budget_ms"}


def assert_kept(now, then, place):
    """A later release may add keys, and give a value where there was none."""
    if isinstance(then, dict):
        for key in then.keys() - (WITHDRAWN if "export" in place else set()):
            assert key in now, f"{place}.{key} is gone"
            assert_kept(now[key], then[key], f"{place}.{key}")
    elif isinstance(then, list):
        for index, part in enumerate(then):
            assert_kept(now[index], part, f"{place}[{index}]")
    else:
        assert then in (now, "NoneType"), place


@pytest.fixture(scope="module")
def findings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("program"))
        return program.findings()


@pytest.mark.parametrize("name", PROMISED)
def test_the_program_finds_what_it_did(findings, name):
    assert_kept(findings[name], PROMISED[name], name)
