"""The exported Java search makes exactly the same playouts and move as the twin."""

import re

import pytest
from in_java import Export, compile_exports, needs_java, run_requests
from java_numbers import check_against_twin, decision_request, tag_position
from java_text import changes_in, unused_members
from random_programs import EVERY_FACT
from random_searches import random_search
from search_options import OPTIONS, RECIPES, TAG, WHOLE_SEARCHES, combination, recipe

from sushisweep import Agent, load_agent
from sushisweep.agents.tag.java_support import JAVA_SEARCH, JavaPlayer, java_player

pytestmark = needs_java

POSITIONS = [
    tag_position(2, 1, seed=4),
    tag_position(3, 6, seed=2),
    tag_position(4, 12, seed=3, is_second=True),
    tag_position(3, 24, seed=3),
    tag_position(5, 11, seed=4),
]
NO_LAST_CARD = """
def select(child, node):
    assert node.choices > 1
    return child.value + 1 / child.visits
"""
NOISY_PRIORS = """
import random

def card_value(game, me, card):
    return len(card) % 3 + random.random()
"""
ONLY_HELD_CARDS = """
def card_value(game, me, card):
    assert me.hand[card]
    return 1

def rollout_weight(game, me, card):
    assert me.hand[card]
    return 1
"""
NOT_IN_JAVA = {"action_graph": "off", "root_policy": "ucb"}


def with_own_search(agent):
    """An agent that TAG has would be exported without our search. This `widen` changes nothing."""
    if java_player(agent.description) == JavaPlayer.STOCK_SEARCH:
        return agent.replace({"heuristic_source": "def widen(node):\n    return 24\n"})
    return agent


def agents():
    found = {}
    for name, (base, change) in OPTIONS.items():
        found[name] = Agent({"iterations": 30} | base).replace(change)
    for name in RECIPES:
        found[f"recipe {name}"] = recipe(name).replace({"iterations": 24})
    for seed in range(10):
        found[f"combination {seed}"] = combination(seed, **NOT_IN_JAVA)
    for seed in range(10, 34):
        found[f"generated file {seed}"] = random_search(seed, **NOT_IN_JAVA)
    every_fact = Agent({"heuristic_source": EVERY_FACT, "iterations": 20, "rollout_length": 5})
    found["every fact"] = every_fact.replace({"information_set": True})
    found["every fact, tag"] = every_fact.replace(TAG | {"opponent_tree": "multi_tree"})
    found["every fact, decoupled"] = every_fact.replace(
        {"opponent_model": "decoupled", "information_set": True, "rollouts_per_leaf": 2}
    )
    for name, values in WHOLE_SEARCHES.items():
        found[f"whole search, {name}"] = Agent({"iterations": 30} | values)
    found["noisy priors"] = Agent(
        {
            "heuristic_source": NOISY_PRIORS,
            "expansion": "best_first",
            "bias_weight": 1,
            "iterations": 30,
        }
    )
    found["only cards in the hand are rated"] = Agent(
        {"heuristic_source": ONLY_HELD_CARDS, "expansion": "best_first", "iterations": 90}
    )
    found["no select for a last card"] = Agent({"heuristic_source": NO_LAST_CARD, "iterations": 90})
    return {
        name: with_own_search(agent)
        for name, agent in found.items()
        if java_player(agent.description) != JavaPlayer.BRIDGE
    }


AGENTS = agents()


def positions_for(name):
    """Each agent takes three, in turn."""
    first = list(AGENTS).index(name)
    return [POSITIONS[(first + step) % len(POSITIONS)] for step in (0, 1, 3)]


def with_results_recorded(source):
    """The evaluation and the selection formula then tell the recorder what they return."""

    def wrapper(found):
        modifiers, name, parameters = found.groups()
        arguments = ", ".join(parameter.split()[-1] for parameter in parameters.split(","))
        call = f"return recording.Recorder.result({name}Itself({arguments}));"
        return f"{found[0]} {call} }}\n{modifiers} {name}Itself({parameters}) {{"

    header = r"((?:private|public) (?:static )?\w+) (evaluate|select|ucbValue)\(([^)]*)\) \{"
    return re.sub(header, wrapper, source)


@pytest.fixture(scope="module")
def decisions(tmp_path_factory):
    """By agent, its export and the record of its decision in each position."""
    folder = tmp_path_factory.mktemp("java")
    exports = [Export(agent, folder, f"p{number}") for number, agent in enumerate(AGENTS.values())]
    for path in folder.rglob("*.java"):
        path.write_text(with_results_recorded(path.read_text()))
    compile_exports(folder)
    requests = [
        decision_request(export.settings, position, seed)
        for name, export in zip(AGENTS, exports, strict=True)
        for seed, position in enumerate(positions_for(name))
    ]
    answers = iter(run_requests(folder, requests))
    return {
        name: (export, [next(answers) for _ in positions_for(name)])
        for name, export in zip(AGENTS, exports, strict=True)
    }


@pytest.mark.parametrize("name", AGENTS)
def test_the_java_search_agrees_with_the_twin(decisions, name):
    export, answers = decisions[name]
    for position, answer in zip(positions_for(name), answers, strict=True):
        check_against_twin(export.agent, position, answer)


def test_java_keeps_a_share_of_masts_counts_for_the_next_decision(decisions):
    export, _ = decisions["tag, hopeful mast"]
    request = decision_request(export.settings, POSITIONS[1], 1, "decide-twice")
    [[first, second]] = run_requests(export.folder.parent, [request])
    earlier = check_against_twin(export.agent, POSITIONS[1], first)
    check_against_twin(export.agent, POSITIONS[1], second, earlier)
    with pytest.raises(AssertionError, match="Java made"):
        check_against_twin(export.agent, POSITIONS[1], second)


def test_each_player_file_loads_again_as_the_same_agent(decisions):
    for name, (export, _) in decisions.items():
        assert "needs no Python" in export.readme
        assert load_agent(export.folder / "player.json").identity == export.agent.identity, name


def test_no_export_has_a_member_that_nothing_uses(decisions):
    for name, (export, _) in decisions.items():
        assert unused_members(export) == [], name


def test_each_file_names_its_origin_and_fits_a_page(decisions):
    for name, (export, _) in decisions.items():
        assert all(text.startswith("// Generated by sushisweep") for text in export.texts.values())
        assert [line for line in export.text.split("\n") if len(line) > 100] == [], name
        assert export.text.count("// Change:") == len(changes_in(export.readme)), name


def test_every_option_of_the_java_search_is_compared():
    used = [agent.description.usage.changed for agent in AGENTS.values()]
    default = Agent()
    for name, choices in JAVA_SEARCH.items():
        values = {changed[name] for changed in used if name in changed}
        if not default.parameter(name).file:  # a keyword of a shipped file is only data
            assert values and values | {default[name]} >= set(choices), name
