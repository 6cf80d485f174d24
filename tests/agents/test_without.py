"""The parameter `without`, which leaves some of a file's functions out."""

import itertools
from pathlib import Path

import pytest

import sushisweep
from sushisweep import Agent, InputError, load_agent
from sushisweep.agents.unused import is_used, unused_notes
from sushisweep.tuning.space import read_space

FUNCTIONS = {
    "evaluate": "def evaluate(game, me, maki=0.5):\n    return me.score + maki * me.table.maki\n",
    "card_value": "def card_value(game, me, card):\n    return card == 'pudding'\n",
    "select": "def select(child, node):\n    return child.value + 5 / child.visits\n",
    "widen": "def widen(node, width=2.0):\n    return width\n",
    "final": "def final(child, node):\n    return child.value\n",
}
WHOLE = Agent(
    {"heuristic_source": "".join(FUNCTIONS.values()), "expansion": "best_first", "iterations": 12}
)


def outcome(agent):
    result = sushisweep.match(agent, against="random", games=24, threads=1)
    return result.points, result.mean_margin


@pytest.mark.parametrize(
    "left_out", [*itertools.combinations(FUNCTIONS, 1), ("widen", "final"), tuple(FUNCTIONS)]
)
def test_it_plays_as_the_file_from_which_they_are_deleted(left_out):
    source = "".join(code for name, code in FUNCTIONS.items() if name not in left_out)
    agent = WHOLE.replace({"without": left_out})
    assert outcome(agent) == outcome(WHOLE.replace({"heuristic_source": source})) != outcome(WHOLE)
    assert agent.identity != WHOLE.identity


def test_the_file_can_still_call_a_function_that_is_left_out():
    weight = (
        "def rollout_weight(game, me, card):\n    return 1.05 ** evaluate(game, me.after(card))\n"
    )
    source = FUNCTIONS["evaluate"] + weight
    agent = Agent({"heuristic_source": source, "without": "evaluate", "iterations": 12, "maki": 40})
    renamed = source.replace("evaluate", "helper").replace("0.5", "40")
    assert is_used(agent, "maki")
    assert outcome(agent) == outcome(Agent({"heuristic_source": renamed, "iterations": 12}))


def test_the_order_and_spelling_of_the_list_do_not_matter(cli):
    Path("mine.py").write_text(WHOLE["heuristic_source"])
    typed = cli("export basic --json --set heuristic=mine.py --set without=widen,final").json
    for without in (["final", "widen"], "final; widen", "Widen, final, widen"):
        assert Agent(typed) == load_agent({"heuristic": "mine.py", "without": without})


def test_it_decides_which_settings_are_used():
    assert unused_notes(WHOLE.replace({"without": "widen"}), ["width"]) == [
        "width is not used, because without names widen()."
    ]
    assert not is_used(WHOLE, "k") and is_used(WHOLE.replace({"without": "select"}), "k")
    in_sweep = {"without": [(), ("select", "widen")]}
    assert is_used(WHOLE, "k", in_sweep) and is_used(WHOLE, "width", in_sweep)


@pytest.mark.parametrize(
    ("agent", "without", "cause"),
    [
        (WHOLE, "rollout_weight", "does not define. It defines: evaluate, card_value, select"),
        (WHOLE, "widne", "did you mean 'widen'"),
        (Agent(), "final", "has no heuristic file"),
        (WHOLE.replace({"expansion": "select"}), "select", "needs a heuristic file whose select"),
    ],
)
def test_a_function_that_cannot_be_left_out_is_named(agent, without, cause):
    with pytest.raises(InputError, match=cause):
        agent.replace({"without": without})


def test_a_sweeps_choice_to_leave_nothing_out_reads_as_none():
    [dimension] = read_space({"without": {"choices": [[], "widen", ["final", "widen"]]}}, WHOLE)
    assert dimension.text == "none, widen, final; widen"


def test_an_agent_without_its_search_functions_is_exported_for_tags_own_search(tmp_path):
    agent = WHOLE.replace({"without": "select, widen, final", "expansion": "random"})
    sushisweep.export(agent, "java", out=tmp_path)
    assert not any(tmp_path.rglob("TunedTreeNode.java"))
    assert load_agent(tmp_path / "player.json") == agent


def test_backup_is_left_out_only_with_the_functions_that_read_its_fields():
    source = (
        "def backup(node, playout):\n    node.chosen.score += playout.reward\n"
        "def mean(child):\n    return child.score / child.visits\n"
        "def select(child, node):\n    return mean(child)\n"
        "def final(child, node):\n    return child.score\n"
        "def evaluate(game, me):\n    return me.score\n"
    )
    agent = Agent({"heuristic_source": source})
    with pytest.raises(
        InputError, match=r"select\(\) reads .*`score`.*without=backup,select,final"
    ):
        agent.replace({"without": "backup"})
    with pytest.raises(InputError, match=r"but final\(\) reads .*without=backup,select,final"):
        agent.replace({"without": "backup,select"})
    assert not agent.replace({"without": "backup,select,final"}).has("backup")
