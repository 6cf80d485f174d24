"""Fits the learned pick model to recorded games, and writes the engine's learned.json.

The first five policies imitate presets. The searcher's own starts as champion's, and then imitates
a search that uses it, several times over. About 5 minutes on two cores.
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

import sushisweep
from sushisweep.arena.played import play_games
from sushisweep.cards import CARDS, NO_CARD, ROUNDS, dealt_size
from sushisweep.engine.search.policies.tables import (
    FEATURES,
    LEVELS,
    STAGE_OF_SIZE,
    STAGES,
    STEPS_PER_NAT,
    learned_policies,
    noise_table,
)
from sushisweep.engine.session import Engine, Job
from sushisweep.engine.simd.layout import LANES

FILE = Path(sushisweep.__file__).parent / "engine" / "search" / "policies" / "learned.json"
PRESETS = ("random", "basic", "paper", "tag_mcts", "champion")
LEARNER = {
    "base": "champion",
    "rollout_policy": "learned",
    "adaptation": 1.0,
    "own_temperature": 0.5,
    "root_prior": 0.3,
}
TABLE_SIZES = (3, 2, 3, 4, 3, 5)
BATCH = 12 * LANES
RIDGE = 3.0
Rows = dict[str, NDArray]


def recorded_picks(agents: list[sushisweep.Agent], batch: int, seed: int) -> Rows:
    """A row for each pick of a batch of games at random tables."""
    players = TABLE_SIZES[batch % len(TABLE_SIZES)]
    seating = np.random.default_rng([seed, batch]).integers(len(agents), size=(BATCH, players))
    played = play_games(agents, seating, batch * BATCH + np.arange(BATCH), "official", seed, True)
    rows = []
    size = dealt_size(players)
    for games in np.arange(BATCH).reshape(-1, LANES):
        engine = Engine("official", players, games=LANES)
        game = engine.blocks[0].game
        for index, turn in np.ndindex(ROUNDS, size):
            if turn == 0:
                game.hands[:players] = played.dealt[games, :, index].transpose(1, 2, 0)
            for seat in range(players):
                down = game.seats[seat]
                down.first, down.second = first, second = played.picks[games, seat, index, turn].T
                engine.run(Job.DESCRIBE, seat)
                rows += [
                    {
                        "agent": seating[games, seat],
                        "stage": np.full(LANES, STAGE_OF_SIZE[size - turn]),
                        "levels": engine.search.learned.features.levels.transpose(2, 0, 1).copy(),
                        "hand": game.hands[(seat + turn) % players].T.copy(),
                        "may_pair": down.table.chopsticks > 0,
                        "first": first,
                        "paired": second != NO_CARD,
                    }
                ] * (turn < size - 1)
            engine.run(Job.REVEAL)
            if turn == size - 1:
                engine.run(Job.END_ROUND)
    return joined(rows)


def joined(parts: list[Rows]) -> Rows:
    return {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}


def among(rows: Rows, kept: NDArray) -> Rows:
    return {key: column[kept] for key, column in rows.items()}


def fit_scores(rows: Rows) -> tuple[NDArray, float]:
    """A conditional logit on the single picks, and its mean loss."""
    rows = among(rows, ~rows["paired"])
    pick, card = np.nonzero(rows["hand"])
    columns = (card[:, None] * FEATURES + np.arange(FEATURES)) * LEVELS + rows["levels"][pick, card]
    design = sparse.csr_array(
        (np.ones(columns.size), columns.ravel(), np.arange(0, columns.size + 1, FEATURES)),
        shape=(len(pick), CARDS * FEATURES * LEVELS),
    )
    taken = card == rows["first"][pick]
    scale = 1 / np.sqrt(0.15 * design.sum(axis=0) + RIDGE)

    def loss(scaled: NDArray) -> tuple[float, NDArray]:
        weights = scaled * scale
        odds = np.exp(design @ weights)
        chances = odds / np.bincount(pick, odds)[pick]
        slope = design.T @ (chances - taken) + RIDGE * weights
        return RIDGE * weights @ weights / 2 - np.log(chances[taken]).sum(), slope * scale

    fit = optimize.minimize(loss, 0 * scale, jac=True, method="L-BFGS-B", options={"maxiter": 80})
    weights = (fit.x * scale).reshape(CARDS, FEATURES, LEVELS)
    return np.round(weights * STEPS_PER_NAT).astype(int), fit.fun / len(rows["first"])


def fit_pair_bar(rows: Rows, scores: NDArray) -> int:
    """The bar at which the model uses its chopsticks as often as the agent did."""
    rows = among(rows, rows["may_pair"])
    noisy = scores[np.arange(CARDS)[:, None], np.arange(FEATURES), rows["levels"]].sum(axis=2)
    noisy += np.random.default_rng(0).choice(noise_table(1.0), noisy.shape)
    first = np.where(rows["hand"] > 0, noisy, -999).argmax(axis=1)
    left = rows["hand"] - (np.arange(CARDS) == first[:, None])
    second = np.where(left > 0, noisy, -999).max(axis=1)
    return round(np.quantile(second, 1 - rows["paired"].mean()))


def fit_policy(name: str, rows: Rows) -> dict[str, list]:
    stages = [among(rows, rows["stage"] == stage) for stage in range(STAGES)]
    with ThreadPoolExecutor() as pool:
        scores, losses = zip(*pool.map(fit_scores, stages), strict=True)
    print(f"{name}: {len(rows['first']):,} picks, log loss {np.round(losses, 3)}", flush=True)
    bars = list(map(fit_pair_bar, stages, scores))
    return {"pair_bar": bars, "scores": np.array(scores).tolist()}


def record(agents: list, batches: int, seed: int) -> Rows:
    loaded = [sushisweep.load_agent(agent) for agent in agents]
    with ThreadPoolExecutor(2) as pool:
        return joined(
            list(pool.map(lambda batch: recorded_picks(loaded, batch, seed), range(batches)))
        )


def store(policies: dict[str, dict]) -> None:
    text = json.dumps(policies, separators=(",", ":"))
    FILE.write_text(text.replace("]],", "]],\n") + "\n", encoding="utf-8", newline="\n")
    learned_policies.cache_clear()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batches", type=int, default=48, help=f"of {BATCH} games, for each fit")
    parser.add_argument("--generations", type=int, default=3)
    options = parser.parse_args()
    rows = record(list(PRESETS), options.batches, seed=1)
    policies = {
        name: fit_policy(name, among(rows, rows["agent"] == index))
        for index, name in enumerate(PRESETS)
    }
    store(policies | {"own": policies["champion"]})
    for generation in range(options.generations):
        field = [LEARNER, LEARNER, LEARNER, "champion", "tag_mcts", "basic"]
        rows = record(field, options.batches // 2, seed=2 + generation)
        store(policies | {"own": fit_policy("own", among(rows, rows["agent"] < 3))})


if __name__ == "__main__":
    main()
