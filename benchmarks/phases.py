"""The share of time in each kernel, sampled by Linux's `perf`.

Usage: python benchmarks/phases.py [WORKLOAD]

A kernel with `@inline` counts as part of its caller. To see one alone, change that to `@kernel`.

To compile for AVX2 only, set NUMBA_CPU_NAME=haswell and NUMBA_CPU_FEATURES=+avx2,+bmi2,+fma. For
any x86-64, set NUMBA_CPU_NAME=generic. `paired.py` shows whether a change of the engine is faster.
"""

import bisect
import collections
import os
import re
import signal
import subprocess
import sys
import tempfile
import time

from sushisweep.arena.batch import Batch
from sushisweep.arena.bench import workloads
from sushisweep.arena.matchup import lineup
from sushisweep.engine.session import run_job


def kernel_addresses() -> list[tuple[int, str]]:
    (compiled,) = run_job.load().overloads.values()
    found = []
    for function in compiled.library.get_defined_functions():
        name = function.name.removeprefix("_ZN")
        parts = []
        while length := re.match(r"\d+", name):
            end = length.end() + int(length[0])
            parts.append(name[length.end() : end])
            name = name[end:]
        found.append(
            (compiled.library.get_pointer_to_function(function.name), ".".join(parts[-2:]))
        )
    return sorted(found)


def main(workload: str = "basic") -> None:
    agent, players = workloads()[workload]
    with tempfile.TemporaryDirectory() as cache:
        os.environ["SUSHISWEEP_CACHE"] = cache  # cached code has lost its kernels' names
        kernels = kernel_addresses()
    batch = Batch(agent, lineup([agent], players), "official", 1, range(768))
    with tempfile.TemporaryDirectory() as folder:
        data = f"{folder}/perf.data"
        record = ["perf", "record", "-q", "-e", "cpu-clock", "-o", data, "-p", str(os.getpid())]
        with subprocess.Popen(record) as perf:
            time.sleep(1)
            for _ in range(4):
                batch.play()
            perf.send_signal(signal.SIGINT)
        samples = subprocess.check_output(["perf", "script", "-F", "ip", "-i", data]).split()
    shares: collections.Counter[str] = collections.Counter()
    for sample in samples:
        place = int(sample, 16)
        start, name = kernels[bisect.bisect(kernels, (place, "~")) - 1]
        shares[name if 0 <= place - start < 100_000 else "outside the kernels"] += 1
    for name, count in shares.most_common(20):
        print(f"{count / len(samples):6.1%}  {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
