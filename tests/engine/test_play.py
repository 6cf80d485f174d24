"""Whole games: what must change them, what must not, and how they compare with TAG's."""

import functools
import math

import pytest
from naive_game import NaiveGame

import sushisweep
from sushisweep.agents.agent import PRESETS, Agent, preset
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.unused import is_used
from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.batch import Batch
from sushisweep.arena.matchup import Matchup, lineup
from sushisweep.arena.tally import Tally
from sushisweep.errors import InputError

RANDOM, BASIC = preset("random"), preset("basic")
PAPER = preset("paper").replace({"iterations": 30, "k": 0.2})
# Between them, these switch on every feature.
FEATURES_ON = [
    PAPER,
    PAPER.replace({"upper_bound": 0.6, "action_graph": "heuristic", "rollout_policy": "heuristic"}),
    PAPER.replace({"evaluation": "win_chance", "rollout_policy": "guided", "adaptation": 0.2}),
    preset("grandmaster").replace({"iterations": 30}),
    preset("tag_mcts").replace({"iterations": 30, "rollout_length": 4, "evaluation": "win_plus"}),
    preset("tag_mcts").replace({"iterations": 30, "rollout_length": 9, "rollout_type": "mast"}),
    preset("rhea").replace({"iterations": 3}),
    PAPER.replace({"budget_ms": 3}),
]
FILE_KEYS = (
    "heuristic",
    "heuristic_source",
    "expansion",
    "without",
)  # the tests of files have them
# Its default plays as one of its other choices. The twin's tests have those.
NUMBERS = [name for name in PARAMETERS if name not in (*FILE_KEYS, "opponent_rollout_type")]


# These keep something for a lane, or use several.
LANE_BOUND = [
    PAPER.replace({"voters": 3}),
    preset("rhea").replace({"shift_left": True, "population_size": 3}),
    preset("tag_mcts").replace({"opponent_tree": "multi_tree"}),
    preset("tag_mcts").replace({"rollout_type": "mast", "mast_decay": 0.5, "rollout_length": 6}),
    Agent({"opponent_model": "decoupled", "rollouts_per_leaf": 2}),
]


def batch(agent, numbers, players=3, against=RANDOM):
    return Batch(agent, lineup([against], players), "official", 1, numbers).play()


@functools.cache
def picks_of(agent):
    return batch(agent, range(0, 96, 3)).signature


def changes_play(agent, name, value):
    try:
        changed = agent.replace({name: value})
    except InputError:
        return False
    return is_used(agent, name) and picks_of(changed) != picks_of(agent)


@pytest.mark.parametrize("name", NUMBERS)
def test_every_parameter_changes_play(name):
    parameter = PARAMETERS[name]
    default = parameter.default
    if parameter.choices:
        active = [agent for agent in FEATURES_ON if is_used(agent, name)]
        variants = [[agent.replace({name: c}) for c in parameter.choices] for agent in active]
        assert any(len(set(map(picks_of, agents))) == len(agents) for agents in variants)
        return
    if parameter.is_number:
        tries = default / 10, default + 1, default + 5, parameter.low
        others = [type(default)(value) for value in tries]
    else:
        others = [not default] if isinstance(default, bool) else [["pudding > any"]]
    assert any(changes_play(agent, name, value) for agent in FEATURES_ON for value in others)


@pytest.mark.parametrize("players", [2, 3, 4, 5])
@pytest.mark.parametrize(
    "agent", [*map(preset, PRESETS), *FEATURES_ON[1:3], *LANE_BOUND], ids=lambda a: a.name
)
def test_a_game_is_the_same_in_any_lane_and_batch(agent, players):
    agent, numbers = agent.replace({"iterations": 12}), range(1, 71)
    parts = [batch(agent, part, players) for part in (numbers[:1], numbers[1:38], numbers[38:])]
    assert sum(parts, Tally()) == batch(agent, numbers, players)


def match(agent, against, rules, games, threads=2):
    with Arena(Threads(threads)) as arena:
        return arena.play([Matchup(agent, lineup([against], 3), rules, 3, games)])[0]


def test_threads_do_not_change_results():
    one, three = (match(PAPER, PAPER, "official", 401, threads) for threads in (1, 3))
    assert one == three
    assert one.games == 401


def test_every_iteration_is_run():
    """A seat searches on 8 of a round's 9 turns, and again for most second cards."""
    tallies = [batch(BASIC.replace({"iterations": n}), range(0, 192, 3)) for n in (1, 37)]
    for iterations, tally in zip((1, 37), tallies, strict=True):
        searches, rest = divmod(tally.iterations, iterations)
        assert rest == 0
        assert 24 * 64 < searches < 28 * 64
    # The count could be kept without the work; a step into the tree cannot.
    flat = batch(BASIC.replace({"iterations": 37, "max_depth": 1}), range(0, 192, 3))
    assert flat.depth == flat.iterations > 24 * 64 * 37


SHALLOW = Agent({"rollout_length": 0, "max_depth": 30, "evaluation": "score"})


@pytest.mark.parametrize(
    ("rules", "agent", "against", "games", "tag_wins", "tag_score"),
    [  # measured with TAG at commit c4d7687, each with its standard error
        ("tag-2026", RANDOM, RANDOM, 20_000, (0.329, 0.003), (34.41, 0.05)),
        ("tag-2025", RANDOM, RANDOM, 20_000, (0.330, 0.003), (36.58, 0.05)),
        ("tag-2025", Agent({"k": 1.4}), BASIC, 768, (0.324, 0.022), (43.19, 0.40)),
        ("tag-2026", BASIC, RANDOM, 1152, (0.922, 0.009), (45.83, 0.20)),
        ("tag-2026", SHALLOW, RANDOM, 1152, (0.501, 0.017), (37.21, 0.19)),
        ("tag-2026", preset("tag_mcts"), BASIC, 768, (0.773, 0.030), (46.31, 0.43)),
        ("tag-2026", preset("rhea"), RANDOM, 768, (0.870, 0.021), (47.89, 0.46)),
    ],
)
def test_results_agree_with_tag(rules, agent, against, games, tag_wins, tag_score):
    tally = match(agent, against, rules, games)
    # Two accidents of TAG's search are not copied, and account for this much.
    allowances = (0, 0) if agent is RANDOM else (0.03, 0.7)
    measures = zip(("win_rate", "mean_score"), (tag_wins, tag_score), allowances, strict=True)
    for measure, (expected, error), allowance in measures:
        ours = tally.estimate(measure)
        assert abs(ours.value - expected) < allowance + 2 * math.hypot(error, ours.error)


def test_k_changes_the_result_against_basic():
    """Any agent wins a third of its games against itself, so that row alone proves little."""
    assert match(Agent({"k": 100}), BASIC, "tag-2025", 768).estimate().high < 0.3


@pytest.mark.parametrize("search", ["mcts", "tag_mcts"])
@pytest.mark.parametrize("budget", [{"budget_calls": 1500}, {"budget_ms": 8}])
def test_a_budget_pays_for_long_rollouts(search, budget):
    agents = (Agent({"search": search, "rollout_length": n} | budget) for n in (0, 10, 60))
    none, usual, long = (batch(agent, range(30)).own_iterations for agent in agents)
    assert none > 1.1 * usual and usual > 1.2 * long


def test_a_budget_of_calls_stops_on_the_live_count():
    """One pick in the tree and five after it, as long as the game lasts: the 11th passes 60."""
    agent = Agent({"budget_calls": 60, "max_depth": 1, "rollout_length": 5})
    advice = sushisweep.advise(agent, NaiveGame("official", 3, 0).position(0))
    assert sum(candidate.visits for candidate in advice.candidates) == 11


def test_grandmaster_beats_champion():
    tally = match(preset("grandmaster"), preset("champion"), "official", 300)
    assert tally.estimate().low > 0.45
