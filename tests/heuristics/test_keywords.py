"""A file's keywords as parameters, from `init` to TAG's files."""

import inspect
import json
import tomllib
from pathlib import Path

import pytest

import sushisweep
from sushisweep import Agent, InputError, load_agent
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.heuristics.file import shipped_file, shipped_names
from sushisweep.tuning.sweep_file import load_sweep

ROOT = Path(__file__).parents[2]
CASES, RECIPES = ROOT / "tests" / "data" / "cases", ROOT / "docs" / "examples" / "search"
POSITION = json.loads((ROOT / "docs" / "examples" / "position.jsonl").read_text())
SOURCE = inspect.cleandoc("""
    def evaluate(game, me, k=2.0, steps=(10, 200), style="bold"):
        return k + steps[0] + steps[1] + (1000 if style == "timid" else 0)
""")


def test_tuples_texts_and_built_in_names():
    agent = Agent({"heuristic_source": SOURCE})
    changed = agent.replace({"k": 3, "search.k": 0.5, "steps_1": 400, "style": "timid"})
    assert sushisweep.evaluate(agent, POSITION) == 212
    assert sushisweep.evaluate(changed, POSITION) == 1413
    assert (agent["search.k"], changed["search.k"]) == (PARAMETERS["k"].default, 0.5)
    with pytest.raises(InputError, match="timid"):
        agent.replace({"style": "reckless"})


def test_init_writes_a_sweep_for_a_file_that_exists(cli):
    Path("mine.py").write_text(SOURCE)
    assert cli("init --heuristic mine.py").status == 0
    space = tomllib.loads(Path("sweep.toml").read_text())["space"]
    assert space.keys() == {"k", "steps_0", "steps_1", "style"}
    assert Path("mine.py").read_text() == SOURCE
    assert "already exists" in cli("init --heuristic mine.py").err


ROLES = inspect.cleandoc("""
    import math, random

    def evaluate(game, me, maki=0.5, envy=-1.0, steep=0.1, spread=50.0, discount=0.95, top=2):
        best = sorted(seat.score for seat in game.seats)[-top:]
        lead = me.score + maki * me.table.maki + envy * sum(best) / spread
        return math.tanh(steep * lead) * discount**game.turn

    def select(child, node, c=0.4, blend=0.7, epsilon=0.1, growth=0.5, patience: int = 6):
        if random.random() < epsilon or child.visits < patience:
            return 9
        return (1 - blend) * child.value + c * (node.visits / child.visits) ** growth
""")


def test_init_suits_each_range_to_its_keyword(cli):
    Path("mine.py").write_text(ROLES)
    assert cli("init --heuristic mine.py --rules tag-2026").status == 0
    assert load_sweep("sweep.toml").rules == "tag-2026"
    assert tomllib.loads(Path("sweep.toml").read_text())["space"] == {
        "maki": {"low": 0, "high": 2},
        "envy": {"low": -4, "high": 0},
        "steep": {"low": 0.025, "high": 0.4, "log": True},
        "spread": {"low": 12.5, "high": 200, "log": True},
        "discount": {"low": 0.8, "high": 1},
        "top": {"choices": [1, 2, 3, 4]},
        "c": {"low": 0.1, "high": 1.6, "log": True},
        "blend": {"low": 0, "high": 1},
        "epsilon": {"low": 0, "high": 1},
        "growth": {"low": 0, "high": 1},
        "patience": {"low": 2, "high": 24, "log": True},
    }


def test_init_keeps_the_base_of_a_power_on_its_side_of_1(cli):
    Path("mine.py").write_text(
        "import math\ndef widen(node, b=1.3, twice: int = 2, c=1.5, fade=0.9, side=2.0, top=2):\n"
        "    n = len(node.children[:top])\n"
        "    return b**n + twice**n + math.pow(c, n) + pow(fade, n) + side**2\n"
    )
    assert cli("init --heuristic mine.py").status == 0
    text = Path("sweep.toml").read_text()
    space = tomllib.loads(text)["space"]
    ends = {name: (own["low"], own["high"]) for name, own in space.items() if "low" in own}
    del ends["k"]
    assert ends == {
        "b": (1.075, 2.2),
        "twice": (2, 5),
        "c": (1.125, 3),
        "fade": (0.6, 1),
        "side": (0.5, 8),
    }
    assert "`top: int`" in text and "twice: int" not in text
    assert "confirm_games" in text
    assert load_sweep("sweep.toml").study.confirm_games == 4096


@pytest.mark.parametrize("is_stored", [False, True])
def test_init_carries_an_agent_files_settings_over(cli, is_stored):
    Path("team").mkdir()
    Path("team/mine.py").write_text(SOURCE)
    Path("team/agent.toml").write_text(
        'base = "tag_mcts"\nheuristic = "mine.py"\nbudget_calls = 900\nk = 8\n"search.k" = 0.3'
    )
    agent = load_agent("team/agent.toml")
    if is_stored:
        assert cli("export team/agent.toml --out stored.toml").status == 0
    assert cli("init --heuristic", "stored.toml" if is_stored else "team/agent.toml").status == 0
    assert load_sweep("sweep.toml").agent == agent
    written = tomllib.loads(Path("sweep.toml").read_text())
    assert ("heuristic_source" in written["agent"]) == is_stored
    assert written["space"]["k"] == {"low": 0, "high": 32}


def test_init_names_what_it_cannot_use(cli):
    Path("plain.toml").write_text("k = 1")
    assert "has no heuristic file" in cli("init --heuristic plain.toml").err
    assert "tag-2026" in cli("init --heuristic --rules tag-2062").err
    assert [path.name for path in Path().iterdir()] == ["plain.toml"]


def test_a_copy_of_paper_has_its_values(cli):
    assert cli("init --heuristic mine.py --from paper").status == 0
    tuned = load_agent("paper", {"played_weight": 2})
    copy = tuned.replace({"evaluation": "score", "heuristic": "mine.py"})
    assert sushisweep.evaluate(copy, POSITION) == sushisweep.evaluate(tuned, POSITION)


@pytest.mark.parametrize("name", shipped_names())
def test_a_shipped_files_defaults_are_the_parameters(name):
    keywords = shipped_file(name).keywords
    assert {key: keyword.default for key, keyword in keywords.items()} == {
        key: PARAMETERS[key].default for key in keywords
    }


def test_a_tag_file_for_the_users_own_class():
    file, changes = CASES / "tag" / "own-search.json", {"heuristic": CASES / "search/widening.py"}
    agent = load_agent(file, changes)
    names = "k", "rollout_length", "iterations", "widening_scale", "widening_power"
    assert [agent[name] for name in names] == [0.8, 30, 300, 2.5, 0.4]
    with pytest.raises(InputError, match=r"wideningScale.*wideningPower.* cannot be carried"):
        load_agent(file, {"heuristic": RECIPES / "ucb1.py"})


def test_an_own_class_with_the_keys_of_full_mcts(tmp_path):
    table = {"class": "ours.Params", "treePolicy": "UCB_Tuned", "information": "Open_Loop"}
    (tmp_path / "own.json").write_text(json.dumps(table))
    agent = load_agent(tmp_path / "own.json", {"heuristic": RECIPES / "mast.py"})
    assert (agent["search"], agent["tree_policy"]) == ("tag_mcts", "ucb_tuned")
