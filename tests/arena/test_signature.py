import os
import subprocess
import sys

from sushisweep.agents.activity import unmet_need
from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.arena.signature import PROBES, SIGNATURE, play_fingerprint, signature


def python(*arguments, **environment):
    command = [sys.executable, *arguments]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def test_play_has_not_changed():
    assert signature() == SIGNATURE


def test_the_signature_has_every_choice_of_every_parameter():
    agents = [Agent(changes) for changes in PROBES]
    for name, parameter in PARAMETERS.items():
        played = {agent[name] for agent in agents if not unmet_need(agent, name)}
        assert played >= set(parameter.choices) and played, name


def test_plain_vectors_play_the_same_games():
    code = "from sushisweep.arena.signature import signature; print(signature())"
    assert python("-c", code, NUMBA_CPU_NAME="generic").strip() == SIGNATURE


def test_a_fingerprint_follows_its_agents_play_and_nothing_else():
    basic, other = Agent(), Agent({"rave_k": 30})
    prints = [play_fingerprint(agents, "official") for agents in ([basic], [basic, other])]
    assert prints[0] != prints[1] == play_fingerprint([other, basic, other], "official")
    assert play_fingerprint([Agent({"hand_weight": 3})], "official") == prints[0]
