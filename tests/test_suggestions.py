"""A "did you mean" appears only where the guess is likely right."""

import pytest

from sushisweep import types
from sushisweep.agents.agent import PRESETS
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.cards import CARD_NAMES
from sushisweep.errors import likely_name

SEAT = list(types.Seat.__annotations__)


@pytest.mark.parametrize(
    ("names", "guesses"),
    [
        (PARAMETERS, {"rolloutLenth": "rollout_length", "voter": "voters", "kk": "k"}),
        (PARAMETERS, {"normalize_rewards": "normalise_rewards", "rollout_len": "rollout_length"}),
        (PRESETS, {"papr": "paper", "champ": "champion", "rhae": "rhea"}),
        (SEAT, {"rival": "rivals", "size_hand": "hand_size", "Score": "score"}),
        (CARD_NAMES, {"sqiud": "squid", "dumplings": "dumpling", "makki2": "maki2"}),
    ],
)
def test_a_slip_gets_the_name_that_was_meant(names, guesses):
    assert {typed: likely_name(typed, names) for typed in guesses} == guesses


@pytest.mark.parametrize(
    ("names", "typed"),
    [
        (PARAMETERS, "c rollout min_depth maki_round_4 value_squid hand_maki temperature budget"),
        (PRESETS, "mcts master greedy base"),
        (SEAT, "hand_value opponents played win rank amaf"),
        (CARD_NAMES, "maki maki4 nigiri sushi"),
    ],
)
def test_an_unrelated_or_ambiguous_name_gets_no_guess(names, typed):
    assert [name for name in typed.split() if likely_name(name, names)] == []


def test_commands_and_options_follow_the_same_rule(cli):
    assert "Did you mean '--games'?" in cli("match basic --gmaes 3").err
    assert "Did you mean" not in cli("match basic --speed-up 3").err
