"""A stored game is reused only by an agent that would play it again."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import sushisweep
from sushisweep import Agent, InputError, Policy
from sushisweep.arena.fingerprint import play_fingerprint
from sushisweep.runs.migration import may_have_wrong_games
from sushisweep.tuning.sweep_file import load_sweep

FIELDS = sushisweep.make_env(1, against="random", threads=1).fields


def first_card(observations, masks):
    return masks.argmax(axis=1)


def last_card_at(players):
    def policy(observations, masks):
        last = masks[:, :10].sum(axis=1) - 1
        return np.where(observations[:, FIELDS["players"]][:, 0] == players, last, 0)

    return policy


@pytest.mark.parametrize("players", [2, 3, 4])
def test_a_policy_that_differs_at_any_table_size_is_noticed(tmp_path, players):
    def play(function):
        entrants = [Policy(function, "net"), "random"]
        return sushisweep.tournament(entrants, tmp_path, players="2-4", games=4, threads=1)

    assert play(first_card).agents.equals(play(first_card).agents)
    with pytest.raises(InputError, match="plays differently"):
        play(last_card_at(players))


def test_a_study_notices_an_opponent_that_differs_at_its_smaller_table(tmp_path):
    def run(function):
        opponents = [Policy(function, "net")]
        sweep = {"agent": {"search": "none"}, "study": {"games": 8}, "opponents": opponents}
        sweep["experiments"] = [{"name": "duel", "players": 2}, {"name": "three"}]
        return sushisweep.run(sweep, tmp_path, threads=1).summary["revisions"]

    assert len(run(first_card)) == len(run(first_card)) < len(run(last_card_at(2)))


def test_a_newcomer_that_is_edited_and_edited_back_gets_its_own_games(tmp_path):
    def play(*newcomers):
        entrants = ["random", {"search": "first", "name": "first"}, *newcomers]
        agents = sushisweep.tournament(entrants, tmp_path, players=2, games=20, threads=1).agents
        return agents.set_index("name").mean_score.to_dict()

    play()
    weak, strong = ({"name": "new", "iterations": iterations} for iterations in (1, 30))
    assert play(weak) == play(weak | {"hand_weight": 2}) != play(strong) != play(weak)


def test_a_fingerprint_follows_its_agents_play_and_nothing_else():
    def fingerprint(*agents, players=3):
        return play_fingerprint([(agent, players) for agent in agents], "official")

    basic, other = Agent(), Agent({"rave_k": 30})
    assert fingerprint(basic) != fingerprint(basic, other) == fingerprint(other, basic, other)
    assert fingerprint(Agent({"hand_weight": 3})) == fingerprint(basic)
    assert fingerprint(basic, players=2) != fingerprint(basic)


def test_a_workers_code_is_judged_by_all_that_can_be_imported(tmp_path):
    copy = tmp_path / "sushisweep"
    shutil.copytree(Path(sushisweep.__file__).parent, copy)
    script = """
from pathlib import Path
from sushisweep.arena.cluster import fingerprint

def after_adding_to(name):
    path = Path("sushisweep", name)
    path.parent.mkdir(exist_ok=True)
    with path.open("a") as file:
        file.write("\\n")
    return fingerprint.__wrapped__()

first = fingerprint()
for stray in ("agents/.DS_Store", "agents/._agent.py", "arena/batch.py~", ".checkpoints/api.py"):
    assert after_adding_to(stray) == first, stray
edited = ["heuristics/shipped/ucb.py", "engine/search/policies/learned.json", "agents/presets.toml"]
edited += [f"heuristics/{part}/__init__.py" for part in ("machine", "language")]
assert len({first, *map(after_adding_to, edited)}) == len(edited) + 1
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_an_unused_setting_or_keyword_keeps_a_tournaments_games(tmp_path, caplog):
    source = "def card_value(game, me, card, w=1.0): return w\ndef evaluate(game, me): return 0.0"

    def play(**unused):
        mine = Agent({"iterations": 3, "heuristic_source": source, **unused})
        return sushisweep.tournament([mine, "random"], tmp_path, players=2, games=4).agents

    first = play()
    with caplog.at_level("INFO", "sushisweep"):
        assert play(w=2, horizon=5).equals(first)
    assert "Resuming" in caplog.text


def test_a_sweeps_fingerprint_has_the_parameters_that_act_only_together():
    space = {
        "search": {"choices": ["mcts", "tag_mcts", "rhea"]},
        "rollout_unit": {"choices": ["pick", "turn"]},
        "k": {"low": 0.1, "high": 2},
    }
    sweep = load_sweep({"space": space})
    agents = [agent for agent, _ in sweep.seated_in_combination()]
    assert [agent.description.rollout.unit.name for agent in agents] == ["PICK", "TURN"]
    assert may_have_wrong_games({"format_version": 3}, agents)
    assert not may_have_wrong_games({"format_version": 3}, sweep.agents())
