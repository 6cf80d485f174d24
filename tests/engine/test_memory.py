import gc
import json
import os
import subprocess
import sys
import weakref

import numpy as np
import pytest

from sushisweep.engine.simd.layout import Struct, allocate, field, pointer


class Inner(Struct):
    numbers = pointer(np.int32)


class Outer(Struct):
    inner = field(Inner)
    several = field(Inner, 2)
    elsewhere = pointer(Inner)


def holding(numbers):
    inners = allocate(Inner, 2)
    inners[0].numbers = numbers
    return inners


WAYS_TO_POINT = {
    "a field": lambda outer, numbers: setattr(outer.inner, "numbers", numbers),
    "an item's field": lambda outer, numbers: setattr(outer.several[1], "numbers", numbers),
    "every item's field": lambda outer, numbers: setattr(outer.several.all, "numbers", numbers),
    "a copied struct": lambda outer, numbers: setattr(outer, "inner", holding(numbers)[0]),
    "a copied item": lambda outer, numbers: outer.several.__setitem__(0, holding(numbers)[0]),
    "copied items": lambda outer, numbers: setattr(outer, "several", holding(numbers)),
    "two pointers": lambda outer, numbers: setattr(outer, "elsewhere", holding(numbers)),
}


@pytest.mark.parametrize("way", WAYS_TO_POINT)
def test_a_pointer_keeps_its_target_alive_for_as_long_as_its_struct(way):
    outer, numbers = allocate(Outer)[0], np.arange(4, dtype=np.int32)
    target = weakref.ref(numbers)
    WAYS_TO_POINT[way](outer, numbers)
    del numbers
    gc.collect()
    assert target() is not None
    del outer
    gc.collect()
    assert target() is None


def test_a_pointer_refuses_a_bare_address():
    with pytest.raises(AttributeError):
        allocate(Inner)[0].numbers = 4096


# All threads start each agent together, so that they race to fill every cache.
_EVERY_AGENT_ON_THREADS = """
import json, sys, threading
from concurrent.futures import ThreadPoolExecutor
from sushisweep.agents.agent import PRESETS, Agent, preset
from sushisweep.arena.batch import Batch
from sushisweep.arena.matchup import Lineup
from sushisweep.arena.signature import PROBES

threads = int(sys.argv[1])
sys.setswitchinterval(1e-3)
together = threading.Barrier(threads)
opponents = Lineup((preset("random"),) * 2)
agents = [preset(name).replace({"iterations": 12}) for name in PRESETS]
agents += [Agent({"iterations": 12} | changes) for changes in PROBES]

def play(agent, game):
    together.wait()
    tally = Batch(agent, opponents, "official", 1, range(game, game + 1)).play()
    return tally.signature, tally.iterations

with ThreadPoolExecutor(threads) as pool:
    print(json.dumps([list(pool.map(play, [agent] * 8, range(8))) for agent in agents]))
"""


def test_every_preset_and_option_plays_alike_on_one_thread_and_on_eight():
    def games(threads):
        # The C library then overwrites freed memory, so a stale pointer changes the games.
        environment = os.environ | {"MALLOC_PERTURB_": "165"}
        command = [sys.executable, "-c", _EVERY_AGENT_ON_THREADS, str(threads)]
        return json.loads(subprocess.check_output(command, env=environment))

    assert games(8) == games(1)
