"""The machine code of heuristic files, for other computers than this one."""

import re

import pytest
from random_programs import EVERY_FACT

import sushisweep
from sushisweep import Agent
from sushisweep.engine import routines
from sushisweep.heuristics.machine.facts import Table
from sushisweep.heuristics.machine.linking import Target

MATHS = """
def card_value(game, me, card, x=0.3):
    y = me.after(card).score % 9 * x + 0.5
    whole = round(y) + int(y) + math.floor(y) + math.ceil(y)
    whole += math.comb(abs(me.score), 2) + me.score // 3
    return math.exp(y) + math.log(y) + math.tanh(y) + y**x + y % x + y // x + round(y, 1) + whole

def final(child, node):
    return random.gauss(child.value, 1)
"""
AGENTS = [
    Agent({"heuristic_source": EVERY_FACT + MATHS, "expansion": "best_first"}),
    Agent({"evaluation": "win_chance", "rollout_policy": "heuristic", "rave_k": 9}),
]
TARGETS = [
    Target("arm64-apple-darwin", "apple-m1", "+neon"),
    Target("aarch64-unknown-linux-gnu", "generic", "+neon"),
    Target("x86_64-pc-windows-msvc-elf", "haswell", "+sse4.1,+avx,+avx2"),
    Target("x86_64-unknown-linux-gnu", "x86-64", ""),
]


@pytest.mark.parametrize("target", TARGETS, ids=lambda target: target.triple)
def test_it_compiles_and_calls_no_outside_function(target):
    for agent in AGENTS:
        for purpose in agent.purposes:
            recipe = routines.recipe_of(agent, purpose, Table(3, "official"))
            routine = routines.with_loops_pinned(recipe, routines.keywords_of(agent, recipe))[1]
            code = routines.compiled(routine, target).assembly()
            called = re.findall(r"^\s+(?:callq?|blr?|jmpq?|b)\s+(\S+)", code, re.MULTILINE)
            assert "routine" in code
            assert {*called} <= {*re.findall(r"^(\S+):", code, re.MULTILINE)}


def test_no_candidate_compiles(monkeypatch):
    agent = AGENTS[0].replace({"iterations": 4})
    sushisweep.match(agent, against="random", games=3)
    monkeypatch.setattr(routines, "compiled", None)
    assert sushisweep.match(agent.replace({"x": 0.7}), against="random", games=3).games == 3
