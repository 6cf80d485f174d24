"""A value that the user gave is used, or named as unused."""

import json
import shutil
import tempfile
import tomllib
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import sushisweep
from sushisweep import Agent, InputError, load_agent
from sushisweep.agents.agent import PRESETS
from sushisweep.agents.unused import is_used

CASES = Path(__file__).parents[1] / "data" / "cases"
AWKWARD = """
def evaluate(game, me, args=1.5, budget: int = 2, max_tree_depth=0.5, is_bold=True):
    return me.base_value * args + budget * me.score * max_tree_depth / 50 + is_bold
"""


@pytest.fixture
def cases(cli):
    shutil.copytree(CASES, ".", dirs_exist_ok=True)
    Path("v2.py").write_text(Path("lead.py").read_text() + "# One more comment.\n")

    def exported(words):
        outcome = cli(f"export {words}")
        assert outcome.status == 0, outcome.err
        return tomllib.loads(outcome.out), outcome.err

    return exported


def test_tuned_weights_go_to_another_file(cases):
    assert cases("tuned.toml --set heuristic=v2.py")[0]["maki"] == 2
    sweep = {
        "agent": "tuned.toml",
        "opponents": ["random"],
        "experiments": [{"name": "v2", "agent": {"heuristic": "v2.py", "iterations": 2}}],
        "study": {"games": 3, "confirm_games": 3, "curve_games": 0},
    }
    assert sushisweep.run(sweep, "out").sweep.experiments[0].agent["maki"] == 2


def test_weights_that_another_file_cannot_take_are_named(cases):
    assert "maki = 2 is not used" in cases("tuned.toml --set heuristic=threat.py")[1]
    Path("v2.py").write_text(Path("lead.py").read_text().replace("envy=1.0", "envy=0.5"))
    agent, notes = cases("tuned.toml --set heuristic=v2.py")
    assert agent["envy"] == 0.5 and "envy = 1 is not used" in notes


def test_weights_nested_in_tags_files_go_to_the_keywords(cases, cli):
    agent, _ = cases("tag/nested-weights.json --set heuristic=lead.py")
    assert (agent["maki"], agent["envy"]) == (2, 0.25)
    assert "maki = 2.0, envy" in cases("tag/nested-weights.json --set heuristic=threat.py")[1]
    assert cli("init --from tag/nested-space.json --set heuristic=lead.py").status == 0
    sweep = tomllib.loads(Path("sweep.toml").read_text())
    assert sweep["space"]["maki"] == {"choices": [0, 1, 2]} and sweep["agent"]["envy"] == 0.25
    assert "k" in sweep["space"]


def test_a_player_file_that_left_its_folder_takes_a_heuristic(cases, cli):
    cli("export tuned.toml --set envy=0.25 --format java --out java")
    shutil.copy("java/player.json", "tag/mine.json")
    assert "--set heuristic" in cli("export tag/mine.json").err
    agent, _ = cases("tag/mine.json --set heuristic=v2.py")
    assert (agent["maki"], agent["envy"]) == (2, 0.25)


def test_an_agent_has_one_budget(cases, cli):
    agent, notes = cases("both-budgets.toml")
    assert agent["budget_ms"] == 2 and not agent.keys() & {"iterations", "budget_calls"}
    assert "iterations = 5000 is not used" in notes
    assert cli("export basic --set iterations=0").status == 2
    both = {"iterations": {"low": 1, "high": 9}, "budget_ms": {"low": 1, "high": 2}}
    with pytest.raises(InputError, match="tune only one"):
        sushisweep.run({"space": both}, "out")


def test_a_rung_is_never_labelled_with_another_budget(cases, cli):
    refused = cli("ladder basic --set budget_ms=40 --iterations 25,50")
    assert refused.status == 2 and "budget_ms = 40" in refused.err and "--iterations" in refused.err
    options = "--iterations 2 --games 3 --against random --json"
    assert "budget_ms = 2 is not used" in cli(f"ladder both-budgets.toml {options}").err
    assert cli(f"ladder basic --set iterations=9 {options}").json[0]["name"] == "basic"


def test_a_run_is_played_under_its_own_rules(cli):
    sweep = {
        "opponents": ["random"],
        "agent": {"iterations": 2},
        "space": {"k": {"low": 1, "high": 2}},
        "study": {"budget": 64, "confirm_games": 3, "curve_games": 0},
    }
    best = sushisweep.run(sweep, "x", rules="tag-2026").best
    assert sushisweep.match(best, against="random", games=3).rules == "tag-2026"
    for command in (
        "match x",
        "match x/best.toml",
        "match random --against x",
        "tournament x random",
    ):
        assert cli(f"{command} --games 3 --json").json["rules"] == "tag-2026"
        assert cli(f"{command} --games 3 --json --rules official").json["rules"] == "official"
    assert sushisweep.run(sweep | {"agent": {"base": "x"}}, "y").summary["rules"] == "tag-2026"
    Path("x/best.toml").write_text("k = 9")
    assert "best.toml is not the study's best agent" in cli("export x").err


def values_of(parameter, file):
    if parameter.members:
        return st.lists(st.sampled_from(list(file.functions)), max_size=1) if file else st.just([])
    if parameter.choices:
        return st.sampled_from(parameter.choices)
    if isinstance(parameter.default, bool):
        return st.booleans()
    if isinstance(parameter.default, tuple):
        return st.sampled_from([(), ("pudding > egg", "any > wasabi if last_picks")])
    low, high = max(parameter.low, 0), min(parameter.high, 9)
    if isinstance(parameter.default, int):
        return st.integers(int(low), int(high))
    return st.floats(low, high, allow_subnormal=False)


@st.composite
def agents(draw):
    file = draw(
        st.sampled_from([{}, {"heuristic": CASES / "lead.py"}, {"heuristic_source": AWKWARD}])
    )
    agent = load_agent(draw(st.sampled_from(PRESETS))).replace(file)
    apart = {"iterations", "budget_calls", "budget_ms", "tag_speed", "lower_bound", "upper_bound"}
    free = [name for name in agent if name not in apart and not agent.parameter(name).is_text]
    active = [name for name in free if is_used(agent, name)]
    names = draw(st.lists(st.sampled_from(active), max_size=4, unique=True))
    budget = {
        draw(st.sampled_from(["iterations", "budget_calls", "budget_ms"])): draw(st.integers(1, 50))
    }
    changes = {name: draw(values_of(agent.parameter(name), agent.file)) for name in names}
    assume(changes.get("expansion") != "select")  # which these files cannot serve
    assume(changes.get("opponent_tree") != "multi_tree" or "rollouts_per_leaf" not in changes)
    return agent.replace(changes | budget)


@settings(max_examples=80)
@given(agents(), st.sampled_from(["toml", "json", "tag", "own class", "java"]))
def test_whatever_we_export_we_read_back_as_the_same_agent(agent, format):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "player.json")
        if format == "java":
            sushisweep.export(agent, format, out=folder)
        elif format == "own class":
            sushisweep.export(agent, "tag", tag_class="team.Params", out=path)
            Path(folder, agent["heuristic"] or "none").write_text(agent["heuristic_source"])
        else:
            try:
                sushisweep.export(agent, format, out=path)
            except InputError as refusal:
                assert format == "tag" and "stock TAG lacks" in str(refusal)
                return
        again = load_agent(path)
    assert again.identity == agent.identity
    assert again == agent or format not in ("toml", "json")


def test_a_keyword_never_takes_one_of_tags_keys(tmp_path):
    sushisweep.export(Agent({"heuristic_source": AWKWARD}), "java", out=tmp_path)
    assert "args" not in json.loads((tmp_path / "player.json").read_text())["heuristic"]
