import os
import subprocess
import sys

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.unused import is_used
from sushisweep.arena.signature import PROBES, SIGNATURE, signature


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


def test_plain_vectors_play_the_same_games():
    code = "from sushisweep.arena.signature import signature; print(signature())"
    assert python("-c", code, NUMBA_CPU_NAME="generic").strip() == SIGNATURE
