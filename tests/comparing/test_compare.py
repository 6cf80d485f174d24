import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sushisweep.agents.agent import Agent, preset
from sushisweep.agents.agent_file import load_agent
from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.matchup import lineup
from sushisweep.arena.tally import Tally
from sushisweep.comparing.comparison import CAP, compare_agents
from sushisweep.comparing.setting import Setting
from sushisweep.errors import InputError

LINEUP = lineup([preset("random")], 3)
FIRST, SECOND = Agent(name="one"), Agent(name="other")


class Coins:
    """An arena in which each agent wins at a known rate."""

    def __init__(self, *rates):
        self.rates, self.matchups = dict(zip(("one", "other"), rates, strict=True)), []

    def play(self, matchups):
        self.matchups += matchups
        return [Tally(games=each.games, wins=self._wins(each)) for each in matchups]

    def _wins(self, matchup):
        dice = np.random.default_rng([matchup.seed, matchup.first])
        return int(dice.binomial(matchup.games, self.rates[matchup.agent.name]))


def compare(coins, seed=0, **options):
    return compare_agents(coins, FIRST, SECOND, Setting(LINEUP, "official", seed), **options)


@pytest.mark.parametrize(
    ("first", "second"), [(0.5, 0.5), (0.34, 0.33), (0.33, 0.35), (0.6, 0.5), (0.98, 0.98)]
)
def test_the_interval_and_the_verdict_survive_early_stopping(first, second):
    results = [compare(Coins(first, second), seed) for seed in range(1000)]
    truth = round(first - second, 6)
    is_true = {"first": truth > 0, "second": truth < 0, "equivalent": abs(truth) < 0.01}
    assert np.mean([r.difference_low <= truth <= r.difference_high for r in results]) >= 0.95
    assert np.mean([is_true.get(r.verdict, False) for r in results]) >= 0.95
    assert all(r.verdict != "undecided" for r in results)


def test_a_fixed_number_of_games_has_an_ordinary_95_percent_interval():
    results = [compare(Coins(0.45, 0.4), seed, games=1000) for seed in range(2000)]
    assert {r.games for r in results} == {1000}
    assert 0.935 < np.mean([r.difference_low <= 0.05 <= r.difference_high for r in results]) < 0.965


def test_a_wide_gap_or_margin_stops_early():
    assert compare(Coins(0.7, 0.4)).games < 1000
    assert compare(Coins(0.5, 0.5), margin=0.1).games < compare(Coins(0.5, 0.5)).games < CAP


@given(st.integers(1, 10**6), st.integers(0, 99))
def test_no_game_is_played_twice_or_past_the_cap(cap, seed):
    coins = Coins(0.5, 0.5)
    result = compare(coins, seed, margin=0, max_games=cap)
    played = {}
    for matchup in coins.matchups:
        assert matchup.first == played.get(matchup.seed, 0)
        played[matchup.seed] = matchup.first + matchup.games
    assert list(played.values()) == [result.games] * 2
    assert result.games == cap if result.verdict == "undecided" else result.games <= cap


@pytest.mark.parametrize(
    "bad", [{"margin": -1}, {"margin": "nan"}, {"max_games": 0}, {"games": 1.5}]
)
def test_bad_settings_are_refused_before_any_game(bad):
    coins = Coins(0.5, 0.5)
    with pytest.raises(InputError, match=next(iter(bad))):
        compare(coins, **bad)
    assert not coins.matchups


def test_real_games_find_that_searching_beats_chance():
    searcher = Agent({"iterations": 20})
    with Arena(Threads(1)) as arena:
        result = compare_agents(arena, preset("random"), searcher, Setting(LINEUP, "official", 1))
    assert result.verdict == "second"
    assert result.to_dict()["difference_high"] < 0
    assert "The second agent, basic(iterations=20), is stronger." in str(result)


@pytest.mark.parametrize("label", ["<b>x</b>", "a/b\\c", "k=0.5", "\"$5\" & 'more'", "寿司"])
def test_a_label_is_any_text(label, tmp_path):
    (tmp_path / "k=1.toml").write_text("k = 1")
    for agent in ("random", tmp_path / "k=1.toml"):
        assert load_agent(f"{label}={agent}").name == label
