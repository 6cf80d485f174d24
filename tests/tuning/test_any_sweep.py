"""Any sweep that is accepted runs to its report, and says what in it has no effect."""

import json
import re
from pathlib import Path

import jsonschema
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from simulated import play, tuning

from sushisweep import write_report
from sushisweep.errors import InputError
from sushisweep.io.text import read_table
from sushisweep.report.study_text import summary_text
from sushisweep.tuning.sweep_file import load_sweep, sweep_table
from sushisweep.tuning.sweep_schema import json_schema

ROOT = Path(__file__).parents[2]
FEW = st.integers(1, 3)
ENDS = st.lists(
    st.sampled_from([0, 5e-324, 1e-300, 1e-9, 1, 1 + 1e-9, 3]), min_size=2, max_size=2, unique=True
).map(sorted)
RANGES = st.builds(
    lambda ends, form: {"low": ends[0], "high": ends[1]} | form(ends[1] - ends[0]),
    ENDS,
    st.sampled_from([lambda _: {}, lambda _: {"log": True}, lambda width: {"step": width / 3}]),
)
SPACES = st.fixed_dictionaries(
    {"k": RANGES | st.just({"choices": [5e-324]})},
    optional={
        "rollout_length": st.just({"low": 0, "high": 1}),
        "bounds": st.just({"choices": [True, False]}),
    },
)
SEATS = st.sampled_from([{}, {"players": 2}, {"opponents": ["random", "paper", "basic"]}])
NAMES = st.text("a\u03b1$\\\ud800", min_size=1, max_size=2)
EXPERIMENTS = st.lists(
    st.builds(lambda name, seats, k: {"name": name, "agent": {"k": k}, **seats}, NAMES, SEATS, FEW),
    min_size=1,
    max_size=3,
)
STUDIES = st.fixed_dictionaries(
    dict.fromkeys(("trials", "games", "confirm_games"), FEW)
    | {"curve_games": st.integers(0, 2), "sampler": st.sampled_from(["sushisweep", "tpe", "grid"])}
    | {"objective": st.sampled_from(["win_rate", "mean_score", "mean_rank"])}
)
KEYS = st.sampled_from(
    [{"rave_k": [0, 9]}, {"rules": ["tag-2025"]}, {"selection": ["ucb1", "ucb1_tuned"]}]
)
SWEEPS = st.fixed_dictionaries(
    {"study": STUDIES, "space": SPACES, "lineups": st.lists(SEATS, max_size=2)},
    optional={"conditions": KEYS},
) | st.fixed_dictionaries(
    {"study": STUDIES, "experiments": EXPERIMENTS}, optional={"conditions": KEYS}
)


@settings(max_examples=10)
@given(SWEEPS)
@example({"experiments": [{"name": "a", "players": 2}, {"name": "b", "agent": {"k": 0.1}}]})
@example(tuning({"k": {"low": 1e-300, "high": 3, "log": True}}, trials=12, curve_games=1))
@example(
    tuning(
        {"k": {"choices": [1]}, "bounds": {"choices": [True, False]}},
        {"conditions": {"players": [2, 3, 4], "information_set": [True, False]}},
        budget=5,
        confirm_games=2,
        curve_games=13,
        specialists=True,
    )
)
def test_an_accepted_sweep_runs_to_its_report(tmp_path_factory, table):
    try:
        sweep = load_sweep(table)
    except InputError:
        return
    record = write_report(play(table, tmp_path_factory.mktemp("any")).folder)
    assert record.finished and record.sweep == sweep == load_sweep(sweep_table(sweep))
    assert not re.search(r"\bnan\b", summary_text(record) + repr(record))
    assert len(repr(record)) < 800


def test_a_step_of_a_third_tries_its_four_values(tmp_path):
    record = play(tuning({"k": {"low": 0, "high": 1, "step": 1 / 3}}, trials=30), tmp_path)
    assert sorted(set(record.trials.k[1:])) == pytest.approx([0, 1 / 3, 2 / 3, 1])


def test_a_parameter_that_nothing_reads_is_named_before_play_and_in_the_report(cli):
    table = tuning({"hand_weight": {"low": 0, "high": 3}}, trials=2, games=2, confirm_games=2)
    Path("idle.json").write_text(json.dumps(table | {"agent": {"iterations": 2}}))
    warning = 'hand_weight is not used, because evaluation is "default".'
    outcome = cli("run idle.json --json --quiet")
    assert warning in outcome.err and outcome.json["warnings"] == [warning]
    assert warning in cli("match basic --set hand_weight=1 --games 1").err
    assert warning in cli("curve basic hand_weight --games 1 --values 1").err


def test_a_parameter_that_some_choices_read_is_fine():
    space = {"hand_weight": {"low": 0, "high": 3}, "hand_tempura": {"low": 0, "high": 1}}
    space["evaluation"] = {"choices": ["default", "paper"]}
    assert load_sweep({"space": space, "agent": {"hand_weight": 0}}).inactive_notes() == []


def test_the_published_schema_is_todays_and_tells_good_sweeps_from_bad():
    assert read_table(ROOT / "docs" / "sweep.schema.json") == json_schema()
    validator = jsonschema.Draft202012Validator(json_schema())
    for path in ROOT.glob("sweeps/*.toml"):
        validator.validate(read_table(path))
    for bad in ({"study": {"trials": 0}}, {"agent": {"k": "x"}}, {"space": {"k": {"lo": 1}}}):
        assert not validator.is_valid(bad)
