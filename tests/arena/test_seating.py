"""Who sits where, and what each is called."""

import itertools
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sushisweep
from sushisweep.agents.agent import Agent, preset
from sushisweep.agents.naming import told_apart
from sushisweep.arena.batch import split
from sushisweep.arena.matchup import Matchup, lineup
from sushisweep.arena.tally import Tally
from sushisweep.tuning.sweep_file import load_sweep

QUICK = Agent({"iterations": 30})


def test_the_order_of_opponents_matters_only_when_it_is_fixed():
    def wins(against, **options):
        return sushisweep.match(QUICK, against=against, games=1800, **options).wins

    orders = [QUICK, "random"], ["random", QUICK]
    low, high = sorted(wins(order, fixed_order=True) for order in orders)
    assert high - low > 150
    assert low + 50 < wins(orders[0]) == wins(orders[1]) < high - 50


@given(st.lists(st.sampled_from([0.1, 0.2, 0.3, 0.4]), min_size=1, max_size=4), st.integers(1, 3))
def test_every_order_meets_every_seat_equally_often(ks, periods):
    seats = lineup([Agent({"k": k}) for k in ks], len(ks) + 1)
    played = Counter()
    for batch in split(Matchup(QUICK, seats, "official", 0, periods * seats.period), 2):
        played.update((game % seats.players, seats.order_of(game)) for game in batch.numbers)
    assert {tuple(agent["k"] for agent in order) for _, order in played} == set(
        itertools.permutations(ks)
    )
    assert set(played.values()) == {periods} and len(played) == seats.period


def test_a_changed_agent_shows_its_change(cli):
    assert cli("match basic --set k=0.1 --games 1 --json").json["agent"] == "basic(k=0.1)"
    assert Agent({"k": 2}).name == "basic(k=2)"
    assert preset("paper").replace({"k": 1}).replace({"k": 0.7}).name == "paper"


def test_two_tuned_opponents_are_told_apart(tmp_path):
    for folder, k in (("one", 0.1), ("two", 0.2)):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "best.toml").write_text(f"k = {k}\niterations = 1")
    files = [str(tmp_path / folder / "best.toml") for folder in ("one", "two")]
    assert sushisweep.match("random", against=files, games=1).opponents == ("one/best", "two/best")
    sweep = load_sweep(
        {"lineups": [{"opponents": f} for f in files], "experiments": [{"name": "a"}]}
    )
    assert [seats.name for seats in sweep.lineups] == ["2 one/best", "2 two/best"]


@given(
    st.lists(st.tuples(st.sampled_from(["a", "a #2", "basic"]), st.sampled_from([1, 1 + 1e-9, 2])))
)
def test_different_agents_never_share_a_name(described):
    agents = [Agent({"k": k}, name) for name, k in described]
    named = told_apart(agents)
    assert named == agents
    assert len({(agent.name, agent["k"]) for agent in named}) == len(
        {agent.name for agent in named}
    )
    assert [agent.name for agent in told_apart(agents[::-1])] == [agent.name for agent in named][
        ::-1
    ]


def test_the_mean_of_few_games_has_students_interval():
    estimate = Tally(games=3, score=120, score_squares=38**2 + 40**2 + 42**2).estimate("mean_score")
    assert estimate.high == pytest.approx(40 + 4.3027 * 2 / 3**0.5, abs=1e-3)
