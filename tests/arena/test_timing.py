"""A speed that we print counts play alone. The clock here is a count of events."""

import itertools
from types import SimpleNamespace

import pytest

import sushisweep
from sushisweep.arena import arena, bench
from sushisweep.engine import routines


@pytest.fixture
def slow_compiler(monkeypatch):
    """Each look at the clock takes a second, and so does each compilation."""
    ticks, compiled = itertools.count(), routines.compiled

    def compile_slowly(*arguments):
        next(ticks)
        return compiled(*arguments)

    routines._versions.cache_clear()
    monkeypatch.setattr(routines, "compiled", compile_slowly)
    monkeypatch.setattr(arena, "time", SimpleNamespace(perf_counter=ticks.__next__))


def test_a_match_does_not_count_compiling(slow_compiler):
    assert sushisweep.match("paper", against=["tag_mcts"], games=3).seconds == 1


def test_bench_does_not_count_compiling(slow_compiler, monkeypatch):
    monkeypatch.setattr(bench, "signature", str)
    rows = bench.bench(threads=1, games=2)["workloads"]
    assert {row["games_per_second"] for row in rows} == {2}
