"""The recipes of "Your own search"."""

import re
from pathlib import Path

import pytest
from engine_numbers import engine_and_twin
from search_options import positions, recipe

from sushisweep import InputError, advise, load_agent

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs" / "search.md").read_text(encoding="utf-8")
FILES = sorted((ROOT / "docs" / "examples" / "search").glob("*.py"))


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_recipe_is_on_the_page_and_plays_as_python_runs_it(file):
    assert f"(examples/search/{file.name})" in PAGE
    agent = recipe(file.stem).replace({"iterations": 30})
    for game, seat, first in positions():
        engine, twin = engine_and_twin(agent, game, seat, first)
        assert engine == twin, (game.players, game.turn, first)


def test_the_code_on_the_page_comes_from_the_recipes():
    shown = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    recipes = "".join(file.read_text(encoding="utf-8") for file in FILES)
    assert shown and [code for code in shown if code not in recipes] == []


@pytest.mark.parametrize("name", ["progressive_widening", "puct", "fpu", "use_mast", "thompson"])
def test_asking_for_a_parameter_points_to_its_recipe(name):
    with pytest.raises(InputError, match=r"docs/search\.md#") as caught:
        load_agent("basic", {name: 1})
    anchor = re.search(r"#([\w-]+)", str(caught.value))[1]
    assert f"## {anchor}\n" in PAGE.lower().replace(" ", "-").replace("#-", "# ")


def test_pucts_first_playout_goes_to_the_highest_prior():
    source = (ROOT / "docs" / "examples" / "search" / "puct.py").read_text(encoding="utf-8")
    agent = load_agent({"heuristic_source": source, "expansion": "select", "iterations": 1})
    position = {"seat": 0, "round": 1, "scores": [0, 0], "puddings": [0, 0], "tables": [[], []]}
    position["hands"] = [["squid", *["egg", "maki1", "pudding"] * 3], None]
    assert all(advise(agent, position, seed=seed).cards == ["squid"] for seed in range(10))
