import os
import subprocess
import sys

import pytest

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.unused import is_used
from sushisweep.arena.signature import PROBES, SIGNATURE, signature
from sushisweep.engine.routines import host


def python(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def test_play_has_not_changed():
    assert signature() == SIGNATURE


def test_the_signature_has_every_choice_of_every_parameter():
    agents = [Agent(changes) for changes in PROBES]
    for name, parameter in PARAMETERS.items():
        played = {agent[name] for agent in agents if is_used(agent, name)}
        assert played >= set(parameter.choices) and played, name


AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+bmi2,+fma"}
has_wider_vectors = pytest.mark.skipif(
    "avx512f" not in host().processor.features, reason="AVX2 is the default here, or is missing"
)


@pytest.mark.parametrize(
    "processor",
    [{"NUMBA_CPU_NAME": "generic"}, pytest.param(AVX2, marks=has_wider_vectors)],
    ids=["plain", "AVX2"],
)
def test_narrower_vectors_play_the_same_games(processor):
    code = "from sushisweep.arena.signature import signature; print(signature())"
    assert python("-c", code, **processor).strip() == SIGNATURE
