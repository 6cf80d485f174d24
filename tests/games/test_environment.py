"""The Gymnasium environments, and policies that were trained in them."""

import json
from itertools import chain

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
    worth = np.array([2, 1, 1.5, 0, 1, 2, 1, 2, 3, 1, 0, 2]) + 1
    return (observations[:, FIELDS["cards"]].reshape(-1, 10, 12) @ worth).argmax(axis=1)


def counts(cards):
    return [cards.count(name) for name in CARD_NAMES]


@settings(max_examples=8)
@given(st.integers(2, 5), st.integers(0, 999))
def test_a_policy_sees_what_its_seat_knows_and_no_more(tmp_path_factory, players, seed):
    calls, path = [], tmp_path_factory.mktemp("seen") / "games.jsonl"
    policy = Policy(lambda *arrays: calls.append(arrays) or last_legal(*arrays), "spy")
    sushisweep.match(policy, against="random", players=players, games=1, seed=seed, record=path)
    shown = []
    for number, recorded in enumerate(json.loads(path.read_text())["rounds"]):
        hands, tables = recorded["hands"], [[] for _ in range(players)]
        for turn, laid in enumerate(recorded["turns"]):
            (seen,), (mask,) = calls.pop(0)
            known = [
                hands[-passes] if passes <= min(turn, players - 1) else [] for passes in range(5)
            ]
            assert list(seen[FIELDS["hands"]]) == [
                count for hand in known for count in counts(hand)
            ]
            assert list(seen[FIELDS["known"]]) == [bool(hand) for hand in known]
            gone = counts([*shown, *chain(*tables, *known)])
            assert list(seen[FIELDS["unseen"]] + gone) == list(RULE_SETS["official"].deck)
            assert [seen[FIELDS[name]][0] for name in ("players", "round", "turn")] == [
                players,
                number,
                turn,
            ]
            tempura = seen[FIELDS["tables"]].reshape(5, 8)[:players, 0]
            assert list(tempura) == [tables[-passes].count("tempura") for passes in range(players)]
            hand = sorted(hands[0], key=CARD_NAMES.index)
            places = seen[FIELDS["cards"]].reshape(10, 12)
            assert [CARD_NAMES[card] for card in places.nonzero()[1]] == hand
            has_pairs = "chopsticks" in tables[0] and len(hand) > 1
            assert mask.sum() == len(hand) ** (1 + has_pairs)
            assert laid[0] == hand[::-1][: 1 + has_pairs]
            hands, tables = after_turn(hands, tables, laid)
        shown += chain(*tables)


def episodes(threads, count=2):
    env = sushisweep.make_env(200, [WEAK, Policy(greedy, "greedy")], threads=threads)
    (seen, info), steps = env.reset(seed=3), []
    for _ in range(27 * count):
        assert seen in env.observation_space
        seen, rewards, is_over, is_cut, info = env.step(last_legal(seen, info["action_mask"]))
        steps.append((seen, rewards, is_over, is_cut, info))
    env.close()
    return steps


def test_games_end_together_begin_anew_and_repeat_on_any_threads():
    steps = episodes(1)
    assert [step[2].sum() for step in steps] == ([0] * 26 + [200]) * 2
    assert not any(step[3].any() or step[1][~step[2]].any() for step in steps)
    seen, rewards, _, _, info = steps[26]
    margins = info["final_info"]["margin"]
    assert rewards[margins > 0].all() and not rewards[margins < 0].any() and rewards.any()
    assert not seen[:, FIELDS["scores"]].any() and info["final_obs"][0][FIELDS["scores"]].any()
    assert not np.array_equal(seen, steps[53][0])
    for one, other in zip(steps, episodes(3), strict=True):
        assert np.array_equal(one[0], other[0]) and np.array_equal(one[1], other[1])


def test_the_environment_and_a_match_agree_on_a_policys_win_rate():
    env = sushisweep.make_env(3000, "random")
    seen, _ = env.reset(seed=1)
    for _ in range(27):
        seen, rewards, *_ = env.step(greedy(seen, None))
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
        sushisweep.match(Policy(lambda seen, _: [99] * len(seen), "mine"), games=1)


def test_a_stored_result_keeps_only_a_policys_name_and_notices_its_training(tmp_path, monkeypatch):
    monkeypatch.setattr("sushisweep.report.study.write_files", lambda *_: None)
    monkeypatch.setattr("sushisweep.report.write.write_files", lambda *_: None)
    policy, retrained = Policy(greedy, "net"), Policy(last_legal, "net")
    field = sushisweep.tournament([policy, "random", WEAK], tmp_path / "field", games=120)
    assert (
        field.agents.name[0] == "net" and "greedy" not in (tmp_path / "field/run.json").read_text()
    )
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
