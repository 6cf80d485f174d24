"""The description of an agent's search: what it uses, its identity, and the notes made from it."""

import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sushisweep
from sushisweep import Agent, InputError, load_agent
from sushisweep.agents import budgets
from sushisweep.agents.cost_model import OWN_SEARCH_PRICES, search_prices
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.unused import is_used, unused, unused_notes

CASES = Path(__file__).parents[1] / "data" / "cases"
EVALUATE = "def evaluate(game, me, maki=0.5):\n    return me.score + maki * me.table.maki\n"
SELECT = "def select(child, node):\n    return child.value\n"
CARD_VALUE = "def card_value(game, me, card, squid=3.0):\n    return squid * (card == 'squid')\n"
TAKEN = "def evaluate(game, me):\n    return me.taken.pudding / 5\n"
AMAF = "def rollout_weight(game, me, card):\n    return 2 ** me.amaf_value[card]\n"
FREE = [
    parameter
    for name, parameter in PARAMETERS.items()
    if not parameter.is_text
    and name not in (*budgets.KEYS, "lower_bound", "upper_bound")
    and not parameter.members
]


def any_value(dice, parameter):
    if parameter.choices:
        return dice.choice([choice for choice in parameter.choices if choice != "select"])
    if parameter.is_number:
        return dice.choice([parameter.low, parameter.default, min(parameter.high, 2)])
    return dice.choice([True, False] if parameter.valid == "true, false" else [[], ["egg > any"]])


@settings(max_examples=60)
@given(st.integers(0, 2**32), st.sampled_from(["", EVALUATE, CARD_VALUE]))
def test_the_identity_changes_with_every_used_parameter_and_with_no_other(seed, source):
    dice = random.Random(seed)
    values = {parameter.name: any_value(dice, parameter) for parameter in FREE}
    agent = Agent(values | {"heuristic_source": source, "rollouts_per_leaf": 1})
    for parameter in dice.sample(FREE, 25):
        try:
            changed = agent.replace({parameter.name: any_value(dice, parameter)})
        except InputError as refusal:
            assert "rollouts_per_leaf needs one leaf" in str(refusal)
            continue
        is_same = changed == agent or not is_used(agent, parameter.name)
        assert (changed.identity == agent.identity) == is_same, parameter.name
        if parameter.name not in ("opponent_rollout_type", "rollout_policy"):  # they have synonyms
            assert (changed.description == agent.description) == is_same, parameter.name


def test_the_identity_has_a_files_code_and_keywords_but_not_its_comments():
    def identity(source, **changes):
        return Agent({"heuristic_source": source, **changes}).identity

    assert identity(EVALUATE) == identity(f"# why\n{EVALUATE}", heuristic="other.py")
    assert (
        identity(EVALUATE) != identity(EVALUATE, maki=2) == identity(EVALUATE.replace("0.5", "2"))
    )
    assert identity(EVALUATE) != identity(EVALUATE.replace("+", "-"))


@pytest.mark.parametrize(
    ("values", "name", "reason"),
    [
        ({"heuristic_source": SELECT}, "k", "your file defines select()"),
        ({"heuristic_source": EVALUATE}, "evaluation", "your file defines evaluate()"),
        ({"heuristic_source": EVALUATE, "evaluation": "paper"}, "bounds", "your file defines eval"),
        ({"heuristic_source": AMAF}, "own_randomness", "your file defines rollout_weight()"),
        ({"heuristic_source": EVALUATE + CARD_VALUE}, "squid", "only rollout_policy"),
        ({"heuristic_source": EVALUATE, "search": "none"}, "heuristic", 'search is "none"'),
        ({"search": "tag_mcts"}, "mast_decay", 'rollout_type is "random"'),
        ({"opponent_model": "max_n"}, "first_play_urgency", 'search is "mcts"'),
        ({"search": "rhea"}, "rave_k", 'search is "rhea"'),
        ({"search": "tag_mcts"}, "k", 'search is "tag_mcts" and tree_policy is "ucb"'),
        ({"rollout_until": "round"}, "rollout_length", 'rollout_until is "round"'),
        ({"evaluation": "paper", "bounds": False}, "upper_bound", "bounds is false"),
    ],
)
def test_an_unused_setting_is_named_with_its_reason(values, name, reason):
    [note] = unused_notes(Agent(values), [name])
    assert note.startswith(f"{name} is not used, because {reason}")


def test_several_rollouts_are_refused_where_a_playout_has_several_leaves():
    with pytest.raises(InputError, match="each seat leaves its tree at a different time"):
        Agent({"search": "tag_mcts", "opponent_tree": "multi_tree", "rollouts_per_leaf": 2})


def test_a_setting_that_only_a_fact_of_the_file_needs_is_used():
    alone = {"search": "tag_mcts", "opponent_tree": "self_only"}
    assert is_used(Agent(alone | {"heuristic_source": AMAF}), "paranoid")
    assert not is_used(Agent(alone), "paranoid")


@pytest.mark.parametrize(
    "sweep",
    [
        '[agent]\nheuristic = "mine.py"\n[[experiments]]\nname = "mine"\n'
        '[[experiments]]\nname = "stock"\nagent = { evaluation = "default" }',
        '[agent]\nheuristic = "mine.py"\nevaluation = "default"\n[[experiments]]\nname = "mine"',
        'opponents = [{ heuristic = "mine.py", evaluation = "default", iterations = 2 }]\n'
        '[[experiments]]\nname = "basic"',
    ],
)
def test_a_default_that_the_file_overrides_is_named_wherever_it_is_written(cli, sweep):
    Path("mine.py").write_text(EVALUATE)
    Path("sweep.toml").write_text(sweep)
    notes = cli("run sweep.toml --games 1 --set iterations=2").err
    assert "evaluation is not used, because your file defines evaluate()." in notes


def test_a_function_that_nothing_calls_is_named(cli):
    Path("mine.py").write_text(f"{EVALUATE}def spare(seat):\n    return 1\n")
    assert "spare" in cli("export basic --set heuristic=mine.py").err


def test_an_exported_agent_gets_no_note_for_what_it_merely_lists(cli):
    Path("mine.py").write_text(EVALUATE)
    assert cli("export basic --set heuristic=mine.py --out all.toml").status == 0
    assert not cli("export all.toml").err
    Path("own.toml").write_text('heuristic = "mine.py"\nevaluation = "default"')
    assert "evaluation is not used" in cli("export own.toml").err


@pytest.mark.parametrize(
    "values",
    [
        {},
        {"heuristic_source": TAKEN},
        {"heuristic_source": TAKEN, "search": "tag_mcts"},
        {"search": "tag_mcts"},
        {"search": "tag_mcts", "voters": 2},
        {"search": "tag_mcts", "rollout_policy": "heuristic"},
        {"k": 0, "k_end_factor": 2},
        {"rave_k": 5},
    ],
)
def test_milliseconds_pay_for_the_search_that_is_exported(tmp_path, values):
    agent = Agent(values | {"budget_ms": 5})
    sushisweep.export(agent, "java", out=tmp_path)
    has_own_search = any(tmp_path.rglob("TunedTreeNode.java"))
    assert (search_prices(agent.description) == OWN_SEARCH_PRICES) == has_own_search


def with_offset(offset, **changes):
    source = f"def evaluate(game, me, shift=0.0):\n    return {offset} + me.score / 50\n"
    return Agent({"heuristic_source": source, "iterations": 20} | changes)


@pytest.mark.parametrize(
    "agent",
    [
        with_offset("10**6"),
        with_offset("-(10**5)", search="tag_mcts"),
        with_offset("10**7", search="rhea", iterations=2),
        with_offset("10**6 * game.round"),
        with_offset("shift", shift=50_000),
        with_offset("200", iterations=100_000),
    ],
)
def test_values_too_large_for_the_trees_precision_are_refused(agent):
    position = {"seat": 0, "round": 1, "scores": [0, 0], "puddings": [0, 0], "tables": [[], []]}
    position["hands"] = [["egg", "squid"] * 5, None]
    with pytest.raises(InputError, match="Remove the large constant"):
        sushisweep.advise(agent, position)
    with pytest.raises(InputError, match="Remove the large constant"):
        sushisweep.match("random", against=agent, games=1)


@pytest.mark.parametrize("offset", ["100", "10**6 * me.won", "10**6 * me.score"])
def test_large_values_that_keep_their_differences_play(offset):
    assert sushisweep.match(with_offset(offset), against="random", games=64).win_rate > 0.45


def test_a_player_class_of_ones_own_gets_a_note_that_tag_gave_it_no_settings(caplog):
    table = {"K": 0.7, "budgetType": "BUDGET_ITERATIONS", "budget": 20}
    file = {"heuristic": CASES / "lead.py"}
    assert load_agent(table | {"class": "ours.MyParams"}, file)["k"] == 0.7 and not caplog.text
    load_agent(table | {"class": "ours.MyMCTSPlayer"}, file)
    assert "TAG gives such a class no settings" in caplog.text


@pytest.mark.parametrize("command", ["tournament", "match"])
def test_the_settings_of_tags_tuner_are_no_tournament_and_no_player(cli, command):
    Path("tune.json").write_text('{"game": "SushiGo", "searchSpace": "mine.json", "matchups": 2}')
    outcome = cli(f"{command} tune.json")
    assert outcome.status == 2 and "init --from mine.json" in outcome.err


@pytest.mark.parametrize(
    ("values", "name", "reason"),
    [
        (
            {"rollout_length": 0, "rollout_policy": "guided"},
            "rollout_policy",
            "rollout_length is 0",
        ),
        (
            {
                "rollout_length": 0,
                "heuristic_source": "def rollout_weight(game, me, card): return 1",
            },
            "heuristic",
            "rollout_length is 0",
        ),
        (
            {
                "root_policy": "halving",
                "max_depth": 1,
                "heuristic_source": "def select(child, node): return child.value",
            },
            "heuristic",
            "max_depth is 1",
        ),
    ],
)
def test_what_a_search_without_rollouts_or_selection_leaves_unused_is_named(values, name, reason):
    assert reason in unused(Agent(values), [name])[name]


def test_a_variable_named_like_a_function_does_not_count_as_a_call():
    source = "def final(child, node): return 1\ndef evaluate(game, me):\n final = 2\n return final"
    with pytest.raises(InputError, match="never calls"):
        Agent({"search": "rhea", "heuristic_source": source})


def test_a_copy_shares_the_description_until_it_is_changed():
    agent = Agent({"k": 0.5})
    assert agent.named("mine").description is agent.description
    assert agent.replace({"k": 2}).identity == Agent({"k": 2}).identity != agent.identity
