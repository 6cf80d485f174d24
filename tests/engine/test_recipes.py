"""The recipes of "Your own search"."""

import re
from pathlib import Path

import pytest

import sushisweep
from sushisweep import InputError, load_agent
from sushisweep.tuning.sweep_file import load_sweep

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "search.md").read_text(encoding="utf-8")
FILES = sorted((ROOT / "docs" / "examples" / "search").glob("*.py"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_recipe_is_on_the_page_and_changes_play(file):
    assert file.read_text(encoding="utf-8").rsplit("\n\n\n")[-1] in PAGE
    agent = load_sweep(ROOT / "sweeps" / "recipes" / f"{file.stem}.toml").agent
    own, plain = (
        sushisweep.match(one.replace({"iterations": 40}), against="random", games=64)
        for one in (agent, load_agent("basic"))
    )
    assert own.win_rate > 0.45 and own.points != plain.points


@pytest.mark.parametrize("name", ["progressive_widening", "puct", "fpu", "use_mast", "thompson"])
def test_asking_for_a_parameter_points_to_its_recipe(name):
    with pytest.raises(InputError, match=r"docs/search\.md#") as caught:
        load_agent("basic", {name: 1})
    anchor = re.search(r"#([\w-]+)", str(caught.value))[1]
    assert f"## {anchor}\n" in PAGE.lower().replace(" ", "-").replace("#-", "# ")
