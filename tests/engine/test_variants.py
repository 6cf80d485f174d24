"""A variant needs its declaration, its kernel, its twin and its Java. These tests name what lacks.

They check the lists from which other tests take their agents. Those tests then check the code:
test_play.py that a variant changes play, test_search.py that the twin agrees with the engine, and
tests/java/test_search.py that the Java agrees with the twin.
"""

import dataclasses

import pytest
from naive_search import IMPLEMENTED_AT_ANY_VALUE, IMPLEMENTED_CHOICES
from search_options import OPTIONS

from sushisweep import Agent
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.tag.java_support import JAVA_SEARCH
from sushisweep.agents.variants import Variant
from sushisweep.arena.signature import PROBES

# The options of the tree search: a parameter with each of its choices, or with None if it has none.
SEARCH_OPTIONS = [
    (name, choice)
    for name, parameter in PARAMETERS.items()
    if not parameter.file and not parameter.is_text and parameter.group != "RHEA"
    for choice in parameter.choices or [None]
    if choice != parameter.default
]
# These are no part of a tree search, or are checked by the tests that are named.
CHECKED_ELSEWHERE = {
    "search",  # test_search.py has RHEA's twin
    "evaluation",  # test_evaluation.py, and tests/java/test_translation.py
    "iterations",
    "budget_calls",
    "budget_ms",  # tests/agents/test_budgets.py
    "tag_speed",
    "without",  # tests/agents/test_without.py
}
LEARNED = {
    ("rollout_policy", "learned"),
    ("adaptation", None),
    ("own_temperature", None),
    ("own_pair_bar", None),
    ("opponent_temperature", None),
    ("root_prior", None),
}
WITHOUT_TWIN = LEARNED
# An agent with one of these is exported with the bridge to Python.
WITHOUT_JAVA = LEARNED | {
    ("root_policy", "halving"),
    ("action_graph", "exact"),
    ("action_graph", "dominance"),
    ("action_graph", "heuristic"),
    ("graph_widening", None),
    ("preferences", None),
}
OWN_OPTIONS = [option for option in SEARCH_OPTIONS if option[0] not in CHECKED_ELSEWHERE]


def variants_in(part):
    if isinstance(part, Variant):
        yield repr(part)
    elif dataclasses.is_dataclass(part):
        for member in dataclasses.fields(part):
            yield from variants_in(getattr(part, member.name))


def has_option(agent, name, choice):
    changed = agent.description.usage.changed
    return name in changed and choice in (None, changed[name])


def test_every_variant_is_played_in_the_signature():
    declared = {repr(member) for kind in Variant.__subclasses__() for member in kind}
    played = {name for changes in PROBES for name in variants_in(Agent(changes).description)}
    assert declared - played == set(), (
        "once test_signature.py passes, add an agent with each to PROBES in arena/signature.py"
    )


@pytest.mark.parametrize(("name", "choice"), OWN_OPTIONS)
def test_an_option_has_its_twin(name, choice):
    is_implemented = name in IMPLEMENTED_AT_ANY_VALUE or choice in IMPLEMENTED_CHOICES.get(name, ())
    assert is_implemented != ((name, choice) in WITHOUT_TWIN), (
        "teach it to tests/helpers/naive_search.py, and list it at the top of that file"
    )
    compared = (Agent(base | change) for base, change in OPTIONS.values())
    assert not is_implemented or any(has_option(agent, name, choice) for agent in compared), (
        "add it to OPTIONS in tests/helpers/search_options.py"
    )


@pytest.mark.parametrize(("name", "choice"), OWN_OPTIONS)
def test_an_option_has_its_java(name, choice):
    is_implemented = name in JAVA_SEARCH and choice in (None, *JAVA_SEARCH[name])
    assert is_implemented != ((name, choice) in WITHOUT_JAVA), (
        "write it in java/templates/search/ and list it in JAVA_SEARCH in "
        "agents/tag/java_support.py, or else list it in WITHOUT_JAVA here"
    )
