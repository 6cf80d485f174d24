"""The environments as Gymnasium's own wrappers, vectorisers and checker use them."""

import copy
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cloudpickle
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers
from hypothesis import given, settings
from hypothesis import strategies as st

import sushisweep
from sushisweep import Agent, InputError, Policy
from sushisweep.arena.observations import FIELDS

ID = "sushisweep/SushiGo-v0"
TURNS = 27  # of a game of three
LEAD = Path(__file__).parents[2] / "docs" / "examples" / "lead.py"
WEAK = Agent({"iterations": 4}, "weak")
# These two carry something from one decision to the next: plans, and beliefs about the others.
REMEMBERING = {"base": "rhea", "iterations": 2, "shift_left": True}
ADAPTING = {"base": "grandmaster", "iterations": 8}


def last_legal(masks):
    """It uses chopsticks whenever it can."""
    return masks.shape[-1] - 1 - masks[..., ::-1].argmax(axis=-1)


def play(env, steps):
    return [env.step(last_legal(env.unwrapped.action_masks())) for _ in range(steps)]


def turns_played(observations):
    return (9 * observations[:, FIELDS["round"]] + observations[:, FIELDS["turn"]])[:, 0].tolist()


def only(*rows, games=4):
    return {"reset_mask": np.isin(np.arange(games), rows)}


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_passes():
    check_env(gymnasium.make(ID, against=WEAK))


@pytest.mark.parametrize("imports", ["sushisweep, gymnasium", "gymnasium, sushisweep"])
def test_it_is_registered_in_either_order_of_imports(imports):
    code = f"import sys, {imports}; gymnasium.spec({ID!r}); print(sys.meta_path)"
    finders = subprocess.check_output([sys.executable, "-Werror", "-c", code], text=True)
    assert "sushisweep._" not in finders


def test_the_library_needs_no_gymnasium():
    code = "import sys; sys.modules['gymnasium'] = None; import sushisweep; sushisweep.InputError"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_what_make_returns_has_fields_and_masks_and_checks_the_order_of_calls():
    env = gymnasium.make(ID, against="random")
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    observation, info = env.reset(seed=1)
    assert observation[env.fields["players"]] == 3
    assert env.action_masks().tolist() == info["action_mask"].tolist() == [True] * 9 + [False] * 101
    *_, terminated, _, info = play(env, TURNS)[-1]
    assert terminated and set(info) == {"score", "margin", "action_mask"}
    with pytest.raises(InputError, match="has ended"):
        env.step(0)


def test_a_negative_score_is_inside_the_observation_space():
    env = sushisweep.make_env(4000, "random", players=5, autoreset_mode="Disabled")
    env.reset(seed=0)
    env.action_space.seed(0)
    for _ in range(21):
        observations, *_ = env.step(env.action_space.sample())
    assert observations.min() < 0
    assert observations in env.observation_space


@pytest.mark.parametrize("vectorization", ["vector_entry_point", "sync", "async"])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_every_autoreset_mode_behaves_as_in_gymnasiums_vectorisers(vectorization, mode):
    options = {"autoreset_mode": mode}
    if vectorization != "vector_entry_point":
        options = {"vector_kwargs": options}
    env = gymnasium.make_vec(ID, 2, vectorization, against="random", **options)
    env.action_space.seed(0)
    _, info = env.reset(seed=1)

    def step():
        return env.step(env.action_space.sample(mask=tuple(info["action_mask"])))

    *_, info = step()
    observations, info = env.reset(options=only(1, games=2))
    assert turns_played(observations) == [1, 0]
    # Gymnasium's vectorisers give no mask for game 0 here. Its first card is always legal.
    info["action_mask"][0, 0] = True
    for _ in range(TURNS - 1):
        observations, _, terminated, _, info = step()
    assert terminated.tolist() == [True, False]

    result = info
    if mode == AutoresetMode.SAME_STEP:
        assert turns_played(observations) == [0, TURNS - 1]
        assert info["_final_obs"].tolist() == [True, False] and info["final_obs"][1] is None
        result, observations = info["final_info"], info["final_obs"]
    assert result["_score"].tolist() == [True, False]
    scores = observations[0][FIELDS["scores"]]
    assert (result["score"][0], result["margin"][0]) == (scores[0], scores[0] - scores[1:3].max())

    if mode == AutoresetMode.NEXT_STEP:
        observations, rewards, terminated, _, _ = step()
        assert turns_played(observations) == [0, TURNS]
        assert terminated.tolist() == [False, True] and rewards[0] == 0
    if mode == AutoresetMode.DISABLED:
        observations, _ = env.reset(options={"reset_mask": terminated})
        assert turns_played(observations) == [0, TURNS - 1]
    env.close()


def test_without_autoreset_a_finished_game_must_be_reset():
    env = sushisweep.make_env(2, "random", autoreset_mode="disabled")
    env.reset(seed=0)
    play(env, TURNS)
    env.reset(options=only(0, games=2))
    with pytest.raises(InputError, match="game 1 has ended"):
        env.step([0, 0])
    with pytest.raises(InputError, match="unknown autoreset_mode 'never'"):
        sushisweep.make_env(2, autoreset_mode="never")


@settings(max_examples=5)
@given(st.dictionaries(st.integers(0, TURNS - 2), st.sets(st.integers(0, 69)), max_size=4))
def test_a_partial_reset_leaves_the_other_games_as_they_would_have_been(resets):
    undisturbed = sushisweep.make_env(70, [WEAK, REMEMBERING], threads=1)
    undisturbed.reset(seed=2)
    env = sushisweep.make_env(70, [WEAK, REMEMBERING], threads=3)
    env.reset(seed=2)
    is_untouched, turns = np.ones(70, bool), np.zeros(70, int)
    for step, (expected, *_) in enumerate(play(undisturbed, TURNS - 1)):
        options = only(*resets.get(step, ()), games=70)
        env.reset(options=options)
        is_untouched[options["reset_mask"]] = False
        turns[options["reset_mask"]] = 0
        ((observations, *_),) = play(env, 1)
        turns += 1
        assert turns_played(observations) == turns.tolist()
        assert np.array_equal(observations[is_untouched], expected[is_untouched])


def test_games_out_of_step_repeat_on_any_threads():
    runs = []
    for threads in (1, 3):
        env = sushisweep.make_env(130, [WEAK, ADAPTING], threads=threads)
        env.reset(seed=5)
        play(env, 3)
        env.reset(options=only(*range(1, 130, 2), 128, games=130))
        runs.append(play(env, TURNS + 2))
    assert [step[2].sum() for step in runs[0] if step[2].any()] == [64, 66]
    for first, second in zip(*runs, strict=True):
        assert data_equivalence(first[:4], second[:4], exact=True)


def test_an_opponent_is_not_asked_about_a_game_that_was_reset():
    rows = []

    def spy(observations, masks):
        rows.extend(turns_played(observations))
        return masks.argmax(axis=1)

    env = sushisweep.make_env(4, [Policy(spy, "spy"), "random"], threads=1)
    env.reset(seed=0)
    play(env, 1)
    env.reset(options=only(2))
    rows.clear()
    play(env, 1)
    assert sorted(rows) == [0, 1, 1, 1]


def test_a_bad_reset_is_refused_or_named(caplog):
    env = sushisweep.make_env(4, "random")
    with pytest.raises(InputError, match="without a reset_mask first"):
        env.reset(options=only(0))
    for mask in ([0, 1, 2, 3], [True]):
        with pytest.raises(InputError, match="one boolean for each of the 4 games"):
            env.reset(options={"reset_mask": mask})
    env.reset(options={"reset_masks": [True] * 4})
    assert "'reset_masks' is ignored" in caplog.text


@pytest.mark.parametrize("convert", [tuple, np.asarray, lambda masks: tuple(masks.astype(np.int8))])
def test_masked_samples_are_legal_and_include_pairs(convert):
    env = sushisweep.make_env(8, "random")
    env.action_space.seed(0)
    _, info = env.reset(seed=1)
    largest = 0
    for _ in range(TURNS):
        masks = info["action_mask"]
        assert masks[0, env.single_action_space.sample(mask=masks[0])]
        actions = env.action_space.sample(mask=convert(masks))
        largest = max(largest, actions.max())
        *_, info = env.step(actions)
    assert largest >= 10


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "wrap",
    [
        wrappers.NormalizeObservation,
        wrappers.FlattenObservation,
        lambda env: wrappers.TransformObservation(env, np.abs),
        lambda env: wrappers.ReshapeObservation(env, (5, 49)),
        lambda env: wrappers.RescaleObservation(env, np.float32(-1), np.float32(1)),
        lambda env: wrappers.DtypeObservation(env, np.int16),
        lambda env: wrappers.TransformAction(env, np.zeros_like),
        lambda env: wrappers.TransformReward(env, np.negative),
        lambda env: wrappers.ClipReward(env, 0, 0.5),
        wrappers.NormalizeReward,
        wrappers.RecordEpisodeStatistics,
        wrappers.DictInfoToList,
    ],
)
def test_each_vector_wrapper_plays_through_two_games(wrap):
    env = wrap(sushisweep.make_env(3, "random", autoreset_mode="NextStep"))
    env.reset(seed=1)
    steps = play(env, 2 * TURNS + 1)
    assert [index for index, step in enumerate(steps) if step[2].all()] == [TURNS - 1, 2 * TURNS]
    assert all(step[0].shape == env.observation_space.shape for step in steps)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_episode_statistics_follow_each_game_after_a_partial_reset(mode):
    env = sushisweep.make_env(4, "random", autoreset_mode=mode)
    env = wrappers.DictInfoToList(wrappers.RecordEpisodeStatistics(env))
    env.reset(seed=1)
    play(env, 2)
    env.reset(options=only(0, 3))
    _, rewards, _, _, infos = play(env, TURNS - 2)[-1]
    assert ["episode" in info for info in infos] == [False, True, True, False]
    assert ["score" in info.get("final_info", info) for info in infos] == [False, True, True, False]
    assert (infos[1]["episode"]["l"], infos[1]["episode"]["r"]) == (TURNS, rewards[1])


def first_legal_policy(_, masks):
    return masks.argmax(axis=1)


def env_in_mid_game(against):
    env = sushisweep.make_env(66, against, threads=2)
    env.reset(seed=4)
    play(env, 4)
    env.reset(options=only(1, 65, games=66))
    play(env, 7)
    return env


def observations_and_rewards(steps):
    return [(observations.tolist(), rewards.tolist()) for observations, rewards, *_ in steps]


@pytest.mark.parametrize(
    "against",
    [
        "random",
        [REMEMBERING, ADAPTING],
        [{"base": "tag_mcts", "iterations": 4}, {"base": "champion", "iterations": 8}],
        [
            Policy(first_legal_policy, "first"),
            {"iterations": 4, "heuristic": str(LEAD)},
        ],
    ],
)
def test_a_copy_plays_on_as_the_original_does(against):
    env = env_in_mid_game(against)
    copies = [copy.deepcopy(env), pickle.loads(pickle.dumps(env))]
    expected = observations_and_rewards(play(env, 20))  # into the next games
    env.close()
    assert all(observations_and_rewards(play(twin, 20)) == expected for twin in copies)


def test_a_pickled_environment_plays_on_in_a_new_process():
    env = env_in_mid_game([REMEMBERING, Policy(lambda _, masks: masks.argmax(axis=1), "lambda")])
    code = (
        "import pickle, sys; env = pickle.load(sys.stdin.buffer); "
        "pickle.dump([env.step([0] * 66) for _ in range(20)], sys.stdout.buffer)"
    )
    output = subprocess.check_output([sys.executable, "-c", code], input=cloudpickle.dumps(env))
    assert observations_and_rewards(pickle.loads(output)) == observations_and_rewards(
        [env.step([0] * 66) for _ in range(20)]
    )


@pytest.mark.parametrize("steps", [None, 0, 5, TURNS])
def test_a_single_game_can_be_copied_at_any_time(steps):
    env = gymnasium.make(ID, against=WEAK)
    if steps is not None:
        env.reset(seed=1)
        play(env, steps)
    twin = cloudpickle.loads(cloudpickle.dumps(env.action_masks)).__self__
    if steps in (None, TURNS):
        seed = 2 if steps is None else None
        assert data_equivalence(env.reset(seed=seed), twin.reset(seed=seed), exact=True)
    assert data_equivalence(tuple(play(env, 3)), tuple(play(twin, 3)), exact=True)


def test_environments_made_on_one_thread_can_play_on_others_at_once():
    envs = [sushisweep.make_env(64, {"iterations": 30}, threads=1) for _ in range(3)]
    for env in envs:
        env.reset(seed=1)
    expected = observations_and_rewards(play(envs.pop(), 9))
    with ThreadPoolExecutor(2) as pool:
        assert all(
            observations_and_rewards(steps) == expected for steps in pool.map(play, envs, [9, 9])
        )
