"""The machine code of heuristic files, for other computers than this one."""

import dataclasses
import functools
import gc
import re
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest
from random_programs import EVERY_FACT

import sushisweep
from sushisweep import Agent
from sushisweep.engine import routines
from sushisweep.heuristics.machine.linking import Target
from sushisweep.heuristics.symbolic.inputs import GameSetup
from sushisweep.heuristics.symbolic.routines import build_with_loops_pinned

MATHS = """
def card_value(game, me, card, x=0.3):
    y = me.after(card).score % 9 * x + 0.5
    whole = round(y) + int(y) + math.floor(y) + math.ceil(y)
    whole += math.comb(abs(me.score), 2) + me.score // 3
    return math.exp(y) + math.log(y) + math.tanh(y) + y**x + y % x + y // x + round(y, 1) + whole

def final(child, node):
    return random.gauss(child.value, 1) + random.betavariate(child.visits, 0.5)
"""
AGENTS = [
    Agent({"heuristic_source": EVERY_FACT + MATHS, "expansion": "best_first"}),
    Agent({"evaluation": "win_chance", "rollout_policy": "heuristic", "rave_k": 9}),
]
AVX2 = "+sse4.1,+avx,+avx2"
AVX512 = f"{AVX2},+avx512f,+avx512bw,+avx512dq,+avx512vl"
# Each triple is what LLVM reports for a Python process there, and so what `routines.host` passes.
WINDOWS_X86, WINDOWS_ARM = "x86_64-pc-windows-msvc", "aarch64-pc-windows-msvc"
WIDEST_WINDOWS = [
    Target(WINDOWS_X86, "haswell", AVX2),
    Target(WINDOWS_X86, "skylake-avx512", AVX512),
    Target(WINDOWS_ARM, "generic", "+neon"),
]
TARGETS = [
    *WIDEST_WINDOWS,
    Target(WINDOWS_X86, "x86-64", ""),
    Target(WINDOWS_X86, "nehalem", "+sse4.1,+sse4.2"),
    Target("x86_64-apple-darwin23.6.0", "haswell", AVX2),
    Target("x86_64-apple-darwin23.6.0", "skylake-avx512", AVX512),
    Target("arm64-apple-darwin24.1.0", "apple-m1", ""),
    Target("aarch64-unknown-linux-gnu", "generic", "+neon"),
    Target("x86_64-unknown-linux-gnu", "x86-64", ""),
]
# Its 260 values are all needed twice, so they fill more than two pages of the stack.
LARGE_FRAME = """
def evaluate(game, me):
    terms = [(me.score + 0.5) / (game.round + i + 1.5) for i in range(260)]
    total = sum(terms)
    return sum([abs(term - total) for term in terms])
"""
CALL_AS_WINDOWS_DOES = """
define void @routine(ptr %game, ptr %frame, ptr %data) nounwind {
  call win64cc void @on_windows(ptr %game, ptr %frame, ptr %data)
  ret void
}
"""


def name_of(target):
    return f"{target.triple}-{target.cpu}"


@functools.cache
def routines_of(agent):
    specs = [
        routines.spec_of(agent.description, use, GameSetup(3, "official"))
        for use in agent.description.routines
    ]
    return [
        build_with_loops_pinned(spec, routines.keywords_of(agent.description, spec.purpose))[1]
        for spec in specs
    ]


def outside_calls(assembly):
    called = re.findall(r"^\s+(?:callq?|blr?|jmpq?|b)\s+(\S+)", assembly, re.MULTILINE)
    return {*called} - {*re.findall(r"^(\S+):", assembly, re.MULTILINE)}


@pytest.mark.parametrize("target", TARGETS, ids=name_of)
def test_it_links_and_calls_no_outside_function(target):
    for agent in AGENTS:
        for routine in routines_of(agent):
            code = routines.compiled(routine, target)
            assembly = code.assembly()
            assert "routine" in assembly
            assert not outside_calls(assembly)
            assert code.link()


def test_avx2_rounds_with_one_instruction_though_only_it_is_listed():
    target = Target("x86_64-unknown-linux-gnu", "haswell", "+avx2")
    source = "import math\ndef evaluate(game, me, x=0.3):\n    return math.floor(me.score * x)"
    [routine] = routines_of(Agent({"heuristic_source": source}))
    assert "vroundpd" in routines.compiled(routine, target).assembly()


@pytest.mark.parametrize("target", WIDEST_WINDOWS, ids=name_of)
def test_a_large_frame_touches_each_page_of_a_windows_stack(target):
    [routine] = routines_of(Agent({"heuristic_source": LARGE_FRAME}))
    code = routines.compiled(routine, target)
    assembly = code.assembly()
    if target.processor.is_arm:
        assert re.search(r"sub\s+sp, sp, #1, lsl #12\s+(cmp.*\s+)?str\s+xzr, \[sp\]", assembly)
        assert not re.search(r"\b[wx]18\b", assembly)
    else:
        assert re.search(r"subq\s+\$4096, %rsp\s+movq\s+\$0, \(%rsp\)", assembly)
    assert not outside_calls(assembly)
    assert code.link()


@pytest.mark.skipif(
    routines.host().processor.is_arm or sys.platform == "win32",
    reason="it calls x86 code for Windows from another system",
)
def test_the_code_for_windows_plays_the_same_games(monkeypatch):
    def play(comment):  # another text makes another routine
        sources = (f"{source}\n# {comment}" for source in (EVERY_FACT + MATHS, LARGE_FRAME))
        agents = [Agent({"heuristic_source": source, "iterations": 8}) for source in sources]
        results = [sushisweep.match(agent, against="random", games=8, seed=1) for agent in agents]
        return [(result.win_rate, result.mean_score, result.points) for result in results]

    def for_windows(routine, target):
        code = compiled(routine, dataclasses.replace(target, triple=WINDOWS_X86))
        code.text = code.text.replace("@routine", "@on_windows") + CALL_AS_WINDOWS_DOES
        adapted.append(code)
        return code

    compiled, adapted = routines.compiled, []
    expected = play("for this system")
    monkeypatch.setattr(routines, "compiled", for_windows)
    assert play("for Windows") == expected
    assert adapted


def test_routines_are_linked_and_freed_on_several_threads():
    [routine] = routines_of(Agent({"heuristic_source": "def evaluate(game, me): return me.score"}))

    def link_in_a_cycle(_):
        code = routines.compiled(routine, routines.host())
        code.cycle = code  # only the garbage collector can free it
        return code.link(), weakref.ref(code)

    with ThreadPoolExecutor(4) as pool:
        linked = list(pool.map(link_in_a_cycle, range(16)))
    gc.collect()
    assert all(address and code() is None for address, code in linked)


def test_no_candidate_compiles(monkeypatch):
    agent = AGENTS[0].replace({"iterations": 4})
    sushisweep.match(agent, against="random", games=3)
    monkeypatch.setattr(routines, "compiled", None)
    assert sushisweep.match(agent.replace({"x": 0.7}), against="random", games=3).games == 3
