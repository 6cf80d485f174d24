"""What a study says about its time."""

import logging
from types import SimpleNamespace

import pytest

from sushisweep.tuning import progress


@pytest.mark.parametrize(
    ("games", "duration"), [(4_000, "20 seconds"), (60_000, "5 minutes"), (2_200_000, "3 hours")]
)
def test_the_estimate_waits_for_every_core_and_is_said_once(games, duration, monkeypatch, caplog):
    clock = SimpleNamespace(perf_counter=lambda: 0)
    monkeypatch.setattr(progress, "time", clock)
    estimate = progress.Estimate(games, cores=4)
    with caplog.at_level(logging.INFO, "sushisweep"):
        for now in (2, 2, 2, 2, 4, 4, 4, 4):  # four cores play 200 games a second in all
            clock.perf_counter = lambda now=now: now
            estimate.count(100)
    assert caplog.messages == [f"At this speed, the study will take about {duration}."]
