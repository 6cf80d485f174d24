import math
import re
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sushisweep.agents.agent import preset
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.errors import InputError
from sushisweep.io import limits
from sushisweep.tuning.space import Dimension
from sushisweep.tuning.starter_files import starter_text
from sushisweep.tuning.sweep_file import load_sweep

ROOT = Path(__file__).parents[2]
K = {"space": {"k": {"low": 0.1, "high": 2}}}
TWO = {"experiments": [{"name": "a"}, {"name": "b"}]}


def test_the_starter_is_the_demo():
    assert starter_text() == (ROOT / "sweeps" / "quick.toml").read_text()
    assert load_sweep(tomllib.loads(starter_text())).agent == preset("paper")


def test_the_documented_examples_load():
    page = "".join((ROOT / "docs" / name).read_text() for name in ("sweeps.md", "conditions.md"))
    space, experiments, _, conditions, lineups = map(
        tomllib.loads, re.findall(r"```toml\n(.*?)```", page, re.S)
    )
    assert [lineup.players for lineup in load_sweep(space | lineups).lineups] == [2, 4]
    assert len(load_sweep(conditions).conditions) == 6
    assert load_sweep(experiments).contrasts[0].weights == {"as published": 1, "no hands": -1}


def test_a_file_as_people_save_it(tmp_path):
    (tmp_path / "rival.toml").write_text("K = 0.2")
    text = 'Opponents = "rival.toml"\r\n[SPACE]\r\nraveK = {Low = "0", HIGH = 9}\r\n'
    (tmp_path / "s.toml").write_text(text + "[study]\r\nconfirm-games = 200.0", encoding="utf-16")
    clean = {"space": {"rave_k": {"low": 0, "high": 9}}, "study": {"confirm_games": 200}}
    assert load_sweep(tmp_path / "s.toml") == load_sweep(clean | {"opponents": [{"k": 0.2}]})


def test_two_spellings_of_a_key_may_spell_one_value_differently():
    twice = {"K": 2, "k": "2.0", "Selection": "UCB1_TUNED", "selection": "ucb1_tuned"}
    once = {"k": 2, "selection": "ucb1_tuned"}
    assert load_sweep(K | {"agent": twice}) == load_sweep(K | {"agent": once})
    with pytest.raises(InputError, match="different values"):
        load_sweep(K | {"agent": {"K": 2, "k": "3"}})


def test_flags_override_the_file_everywhere():
    table = {
        "seed": 5,
        "opponents": ["basic", "basic"],
        "experiments": [{"name": "a", "agent": {"k": 2}, "opponents": ["paper"], "players": 2}],
    }
    flags = {"seed": 0, "rules": "TAG-2025", "players": 5, "games": 7, "set": {"K": "0.5"}}
    sweep = load_sweep(table, flags | {"against": ["random"]})
    assert (sweep.seed, sweep.rules, sweep.study.games) == (0, "tag-2025", 7)
    assert sweep.agent["k"] == sweep.experiments[0].agent["k"] == 0.5
    assert sweep.lineups_of(0)[0].opponents == (preset("random"),) * 4
    assert load_sweep(table, {"players": 4, "seed": None}).lineups[0].players == 4


def test_a_bad_flag_is_not_blamed_on_the_file():
    with pytest.raises(InputError, match=r"^players must be"):
        load_sweep(ROOT / "sweeps" / "quick.toml", {"players": 9})


def test_an_experiment_builds_on_the_agent_unless_it_has_a_base():
    own = [{"name": "a", "agent": {"k": 2}}, {"name": "b", "agent": {"Base": "paper"}}]
    sweep = load_sweep({"agent": {"iterations": 9}, "experiments": own})
    assert [experiment.agent["iterations"] for experiment in sweep.experiments] == [9, 200]
    assert sweep.varied == ["iterations", "k", "evaluation"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({}, "nothing to run"),
        (K | TWO, "not both"),
        (K | {"sead": 1}, "did you mean 'seed'"),
        (K | {"games": 9}, "'games' is in the wrong place; move it under [study]"),
        (K | {"study": {"Players": 2}}, "[study]: 'Players' is in the wrong place"),
        (K | {"agent": {"rules": "official"}}, "[agent]: 'rules' is in the wrong place"),
        (K | {"seed": -1}, "seed must be from"),
        (K | {"opponents": ["nowhere.toml"]}, "opponents: nowhere.toml: no such file"),
        (K | {"opponents": ["basic", "paper"], "players": 5}, "do not fit"),
        (K | {"lineups": {"players": 2}}, "double brackets"),
        (K | {"lineups": [{}, {"players": 6}]}, "[[lineups]] number 2: players"),
        (K | {"study": {"trials": limits.TRIALS + 1}}, "[study]: trials must be from 1 to"),
        (K | {"study": {"games": 1.5}}, "whole number"),
        (K | {"study": {"sampler": "gp"}}, "tpe, random, grid"),
        (K | {"contrasts": [{"name": "c"}]}, "compares [[experiments]]"),
        ({"space": {"kk": {}}}, "did you mean 'k'"),
        ({"space": {"k": 0.5}}, "move it to [agent]"),
        ({"space": {"k": [0, 1]}}, "range or choices"),
        ({"space": {"k": {"low": 1}}}, "[space]: k: 'high' is missing"),
        ({"space": {"k": {"low": 2, "high": 1}}}, "swap them"),
        ({"space": {"k": {"low": 1, "high": 1}}}, "equal"),
        ({"space": {"k": {"low": math.nan, "high": 1}}}, "low: k must be from"),
        ({"space": {"k": {"low": 0, "high": 1, "log": True}}}, "above 0"),
        ({"space": {"k": {"low": 0, "high": 1, "step": 0.3}}}, "miss 1.0"),
        ({"space": {"k": {"low": 0, "high": 1, "step": 0}}}, "raise it"),
        ({"space": {"k": {"low": 0, "choices": [1]}}}, "both choices and a range"),
        ({"space": {"k": {"choices": []}}}, "1 to 200 entries"),
        ({"space": {"selection": {"low": 0, "high": 1}}}, "not a number"),
        ({"space": {"preferences": {"choices": [["squid > eg"]]}}}, "did you mean 'egg'"),
        ({"space": {"lower_bound": {"low": 0, "high": 4}}}, "above upper_bound"),
        (
            {"space": {key: {"low": -1, "high": 1} for key in ("lower_bound", "upper_bound")}},
            "above upper_bound",
        ),
        ({"experiments": [{"name": "a"}] * 2}, "two experiments are named 'a'"),
        ({"experiments": [{"name": "a", "published": {"win_rate": 52}}]}, "published: win_rate"),
        (TWO | {"contrasts": [{"name": "c", "plus": ["a"], "minus": ["z"]}]}, "experiment 'z'"),
        (TWO | {"contrasts": [{"name": "c", "plus": ["a"], "minus": ["a"]}]}, "twice"),
        (TWO | {"contrasts": [{"name": "c", "weights": {"a": 1, "b": 1}}]}, "add up to 0"),
    ],
)
def test_bad_sweeps_are_refused(table, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load_sweep(table)


WORDS = st.sampled_from(
    [
        "k",
        "low",
        "high",
        "log",
        "step",
        "choices",
        "name",
        "agent",
        "plus",
        "minus",
        "weights",
        "games",
    ]
)
JUNK = st.recursive(
    st.one_of(st.none(), st.booleans(), st.floats(), st.integers(-2, 5), WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
KEYS = st.sampled_from(["space", "study", "lineups", "experiments", "contrasts", "agent", "name"])


@given(st.sampled_from([K, TWO]), KEYS, JUNK)
def test_any_table_is_a_sweep_or_an_input_error(table, key, junk):
    try:
        sweep = load_sweep(table | {key: junk})
    except InputError as error:
        assert str(error)
    else:
        assert bool(sweep.space) != bool(sweep.experiments)


@given(st.floats(0.001, 100), st.floats(1e-6, 100), st.floats(0, 1), st.booleans())
def test_rounding_stays_in_range_and_keeps_it_searchable(low, width, share, log):
    dimension = Dimension(PARAMETERS["k"], low, low + width, log)
    value = low + share * width
    assert dimension.contains(dimension.rounded(value))
    assert abs(dimension.rounded(value) - value) <= width / 100
    assert len(dimension.evenly_spaced(5)) == 5
