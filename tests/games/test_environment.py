"""What an environment or a policy observes, and policies as agents."""

import json
from itertools import chain
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from naive_game import after_turn

import sushisweep
from sushisweep import Agent, InputError, Policy
from sushisweep.arena.observations import FIELDS
from sushisweep.cards import CARD_NAMES, RULE_SETS

WEAK = Agent({"iterations": 4}, "weak")


def last_legal(_, masks):
    """It uses chopsticks whenever it can."""
    return masks.shape[1] - 1 - masks[:, ::-1].argmax(axis=1)


def greedy(observations, _):
    worth = np.array([3, 2, 2.5, 1, 2, 3, 2, 3, 4, 2, 1, 3])  # by card
    return (observations[:, FIELDS["cards"]].reshape(-1, 10, 12) @ worth).argmax(axis=1)


def counts(cards):
    return [cards.count(name) for name in CARD_NAMES]


def check_view_of_seat_0(observation, mask, hands, tables, turn, earlier_cards):
    players = len(hands)
    fields = {name: observation[part] for name, part in FIELDS.items()}
    # After n passes, seat 0's hand is with seat -n.
    known_hands = [hands[-passes] if passes < min(turn + 1, players) else [] for passes in range(5)]
    assert fields["hands"].reshape(5, 12).tolist() == [counts(hand) for hand in known_hands]
    assert fields["known"].tolist() == [bool(hand) for hand in known_hands]
    seen = counts([*earlier_cards, *chain(*tables, *known_hands)])
    assert list(fields["unseen"] + seen) == list(RULE_SETS["official"].deck)
    assert (fields["players"], fields["turn"]) == (players, turn)
    tempura = fields["tables"].reshape(5, 8)[:players, 0]
    assert list(tempura) == [tables[-passes].count("tempura") for passes in range(players)]

    hand = sorted(hands[0], key=CARD_NAMES.index)
    _, cards = fields["cards"].reshape(10, 12).nonzero()
    assert [CARD_NAMES[card] for card in cards] == hand
    pairs = len(hand) * (len(hand) - 1) if "chopsticks" in tables[0] else 0
    assert mask.sum() == len(hand) + pairs


@settings(max_examples=8)
@given(st.integers(2, 5), st.integers(0, 999))
def test_a_policy_sees_what_its_seat_knows_and_no_more(tmp_path_factory, players, seed):
    calls = []

    def spy(observations, masks):
        calls.append((observations[0], masks[0]))
        return last_legal(observations, masks)

    path = tmp_path_factory.mktemp("seen") / "games.jsonl"
    policy = Policy(spy, "spy")
    sushisweep.match(policy, against="random", players=players, games=1, seed=seed, record=path)
    earlier_cards = []
    for round_index, recorded in enumerate(json.loads(path.read_text())["rounds"]):
        hands = recorded["hands"]
        tables = [[] for _ in range(players)]
        for turn, laid in enumerate(recorded["turns"]):
            observation, mask = calls.pop(0)
            assert observation[FIELDS["round"]] == round_index
            check_view_of_seat_0(observation, mask, hands, tables, turn, earlier_cards)
            from_last_place = sorted(hands[0], key=CARD_NAMES.index, reverse=True)
            assert laid[0] == from_last_place[: 2 if "chopsticks" in tables[0] else 1]
            hands, tables = after_turn(hands, tables, laid)
        earlier_cards += chain(*tables)


class Step(NamedTuple):
    observations: np.ndarray
    rewards: np.ndarray
    terminated: np.ndarray
    truncated: np.ndarray
    info: dict


def two_games_each(threads):
    env = sushisweep.make_env(200, [WEAK, Policy(greedy, "greedy")], threads=threads)
    observations, _ = env.reset(seed=3)
    steps = []
    for _ in range(2 * 27):
        assert observations in env.observation_space
        steps.append(Step(*env.step(last_legal(observations, env.action_masks()))))
        observations = steps[-1].observations
    env.close()
    return steps


def test_games_end_together_begin_anew_and_repeat_on_any_threads():
    steps = two_games_each(threads=1)
    assert [step.terminated.sum() for step in steps] == ([0] * 26 + [200]) * 2
    assert not any(step.truncated.any() or step.rewards[~step.terminated].any() for step in steps)

    last = steps[26]
    margins = last.info["final_info"]["margin"]
    assert last.rewards.any()
    assert last.rewards[margins > 0].all() and not last.rewards[margins < 0].any()
    assert last.info["final_obs"][0][FIELDS["scores"]].any()
    assert not last.observations[:, FIELDS["scores"]].any()  # these are of the next games
    assert not np.array_equal(last.observations, steps[53].observations)

    for step, threaded in zip(steps, two_games_each(threads=3), strict=True):
        assert np.array_equal(step.observations, threaded.observations)
        assert np.array_equal(step.rewards, threaded.rewards)


def test_the_environment_and_a_match_agree_on_a_policys_win_rate():
    env = sushisweep.make_env(3000, "random")
    observations, _ = env.reset(seed=1)
    for _ in range(27):
        observations, rewards, *_ = env.step(greedy(observations, None))
    rate = sushisweep.match(Policy(greedy, "greedy"), against="random", games=3000).win_rate
    assert rewards.mean() == pytest.approx(rate, abs=0.04) and rate > 0.5


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        ([0, 9], "game 1: action 9 is illegal"),
        ([-1, 0], "game 0: action -1"),
        ([0.5, 0], "whole"),
        ([0], "2 whole"),
    ],
)
def test_an_illegal_action_is_named_and_the_games_go_on(actions, cause):
    env = sushisweep.make_env(2, "random")
    env.reset(seed=0)
    with pytest.raises(InputError, match=cause):
        env.step(actions)
    assert env.step([0, 8])[0][0, FIELDS["turn"]] == 1
    with pytest.raises(InputError, match=r"mine: game 0: action 99"):
        sushisweep.match(Policy(lambda _, masks: [99] * len(masks), "mine"), games=1)


def test_a_stored_result_keeps_only_a_policys_name_and_notices_its_training(tmp_path, monkeypatch):
    monkeypatch.setattr("sushisweep.report.study.write_files", lambda *_: None)
    monkeypatch.setattr("sushisweep.report.write.write_files", lambda *_: None)
    policy, retrained = Policy(greedy, "net"), Policy(last_legal, "net")
    field = sushisweep.tournament([policy, "random", WEAK], tmp_path / "field", games=120)
    assert field.agents.name[0] == "net"
    assert "greedy" not in (tmp_path / "field/run.json").read_text()
    assert sushisweep.write_report(tmp_path / "field").agents.equals(field.agents)
    assert sushisweep.tournament([policy, "random", WEAK], tmp_path / "field", games=120)
    with pytest.raises(InputError, match="a policy that plays differently"):
        sushisweep.tournament([retrained, "random", WEAK], tmp_path / "field", games=120)
    study = {"budget": 128, "confirm_games": 9, "curve_games": 0}
    sweep = {"agent": WEAK, "space": {"k": {"low": 0.1, "high": 2}}, "study": study}
    for opponent in (policy, policy, retrained):
        rows = sushisweep.run(sweep, tmp_path / "study", against=opponent).summary["revisions"]
    assert [(row["against"], row["reused_games"]) for row in rows] == [("2 net", 0)] * 2


@pytest.mark.parametrize(
    "use",
    [
        sushisweep.export,
        lambda policy: sushisweep.export(policy, "java", out="java"),
        lambda policy: sushisweep.curve(policy, "k"),
        lambda policy: sushisweep.ladder(policy),
        lambda policy: sushisweep.advise(policy, {}),
        lambda policy: sushisweep.run({"agent": policy, "space": {"k": {"choices": [1]}}}, "run"),
        lambda policy: sushisweep.match(policy, record="games", explain=True),
        lambda policy: sushisweep.match(policy, against=Policy(last_legal, "net")),
    ],
)
def test_where_a_policy_cannot_work_it_is_refused(use, cli):
    with pytest.raises(InputError, match=r"net is a Policy|two different policies"):
        use(Policy(greedy, "net"))
