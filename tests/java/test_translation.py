"""A heuristic file's Java compiles, and gives the values that Python and the engine give."""

from pathlib import Path

import pytest
from engine_bridge import engine_values, games_at_many_turns, shaken_constants
from in_cpython import python_value
from in_java import Export, compile_exports, evaluation_request, needs_java, run_requests
from language_samples import DRAFTS, SAMPLES, program_of
from random_programs import random_program

from sushisweep import Agent
from sushisweep.agents.parameters import PARAMETERS

pytestmark = needs_java

CASES = Path(__file__).parents[1] / "data" / "cases"
ORDINARY = (
    "lead",
    "threat",
    "python/everyday",
    "python/mixed-table",
    "python/softmax",
    "python/whole-keyword",
)
AWKWARD = """
import math
from math import sqrt as root
SIZES, new = {card: len(NAMES) for NAMES in [(1, 2)] for card in ("egg", "squid")}, 2

def copy(x):
    return x.tempura

def evaluate(game, me, double=1.5, größe: int = 2):
    if game.round > 1:
        List = copy(me.hand)
    else:
        List = copy(me.table) > 0
    best = -math.inf
    for rival in me.rivals:
        best = max(best, sum(seat.score > best for seat in game.seats))
    rival = rival.score + max((s.score for s in [rival]), key=lambda score: -score)
    for _ in range(größe):
        for part in (me.hand, me.table):
            rival += part.wasabi
    return List + best + rival * double + root(SIZES["egg"]) / new + 1 / 2
    return 0
"""
HEURISTICS = [
    *(
        Agent(shaken_constants(seed) | {"evaluation": name})
        for seed, name in enumerate([*PARAMETERS["evaluation"].choices, "paper", "paper"])
    ),
    *(Agent({"heuristic": CASES / f"{name}.py"}) for name in ORDINARY),
    Agent({"heuristic_source": AWKWARD, "double": 0.25}),
]
PROGRAMS = [Agent({"heuristic_source": random_program(seed, seed % 2)}) for seed in range(8)]
PROGRAMS += [
    Agent({"heuristic_source": source})
    for source in (*map(program_of, SAMPLES.values()), *DRAFTS.values())
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("java")


@pytest.fixture(scope="module")
def exports(folder):
    agents = enumerate([*HEURISTICS, *PROGRAMS])
    made = {agent: Export(agent, folder, f"p{number}") for number, agent in agents}
    compile_exports(folder)
    return made


def java_values(folder, exports, cases):
    """Each case is an agent and a game, which is valued for seat 1."""
    heuristics = ((exports[agent].settings["heuristic"], game) for agent, game in cases)
    return run_requests(folder, [evaluation_request(entry, game, 1) for entry, game in heuristics])


@pytest.mark.parametrize(("players", "rules"), [(2, "tag-2026"), (3, "tag-2025"), (5, "tag-2026")])
def test_an_exported_heuristic_gives_the_engines_values(folder, exports, players, rules):
    games = games_at_many_turns(rules, players, 1) + games_at_many_turns(rules, players, 2)
    expected = [value for agent in HEURISTICS for value in engine_values(agent, games, 1)]
    values = java_values(folder, exports, [(agent, game) for agent in HEURISTICS for game in games])
    assert values == pytest.approx(expected, rel=1e-12, abs=1e-14)


def test_a_translated_program_gives_pythons_own_values(folder, exports):
    cases = [
        (agent, game)
        for seed, agent in enumerate(PROGRAMS)
        for game in games_at_many_turns("tag-2026", 2 + seed % 4, seed)
    ]
    for (agent, game), value in zip(cases, java_values(folder, exports, cases), strict=True):
        source = agent["heuristic_source"]
        expected = float(python_value(source, agent, game, 1))
        is_exact = "sum(same)" in source
        assert value == pytest.approx(expected, rel=0 if is_exact else 1e-12, abs=0), source


def test_a_marker_could_read_it(exports):
    texts = [export.text for export in exports.values()]
    assert max(len(line) for text in texts for line in text.split("\n")) <= 100
    lead = exports[Agent({"heuristic": CASES / "lead.py"})].text
    assert "int fewest = " in lead and "floorMod" not in lead and "class Hand" not in lead
    assert any("while (n > 0) {" in text for text in texts)
    assert any("b += clamp(" in text and "; // why" in text for text in texts)
