import json
import os
import subprocess
import sys

from sushisweep.arena.signature import signature

# Change it only when play is meant to change; run folders made before then cannot be resumed.
PINNED = "1fb615f12db4ab"


def python(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def test_play_has_not_changed():
    assert signature() == PINNED


def test_plain_vectors_play_the_same_games():
    code = "from sushisweep.arena.signature import signature; print(signature())"
    assert python("-c", code, NUMBA_CPU_NAME="generic").strip() == PINNED


def test_threads_that_start_together_read_no_freed_memory():
    # With this threshold the C library unmaps freed tables at once, so a stale read crashes.
    def wins(threads):
        match = ("-m", "sushisweep", "match", "basic", "--games", "64", "--json")
        result = json.loads(python(*match, "--threads", threads, MALLOC_TRIM_THRESHOLD_="65536"))
        return result["wins"], result["mean_score"]

    assert wins("3") == wins("1")
