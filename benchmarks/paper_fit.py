"""Settles the paper's unknowns on its experiments 1, 2, 3 and 23 alone.

Usage: python benchmarks/paper_fit.py > results/paper-fit.csv
"""

import csv
import itertools
import sys

from sushisweep.agents.agent import Agent, preset
from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.matchup import Matchup, derive_seed, lineup

GAMES, PAPER_GAMES = 1152, 1000
PUBLISHED = {1: (0.34, 45.51), 2: (0.40, 47.07), 3: (0.51, 48.41), 23: (0.52, 47.85)}


def experiments(rollout: int, recount: bool, end_value: str) -> dict[int, Agent]:
    switches = ("weight_adjustments", "bounds", "late_pudding")
    plain = preset("paper").replace(
        dict.fromkeys((*switches, "round_weighting"), False)
        | {"k": 1.4, "opponent_played_weight": 0, "opponent_hand_weight": 0}
        | {"rollout_length": rollout, "recount_sets": recount, "end_value": end_value}
    )
    light_model = {"opponent_hand_weight": 1, "opponent_hand_base": 0.3, "opponent_hand_step": 0}
    return {
        1: preset("basic").replace({"k": 1.4, "rollout_length": rollout}),
        2: plain.replace({"hand_weight": 0}),
        3: plain,
        23: plain.replace(dict.fromkeys(switches, True) | light_model | {"k": 0.7}),
    }


def main() -> None:
    table = csv.writer(sys.stdout, lineterminator="\n")
    measures = [f"{name}_{number}" for number in PUBLISHED for name in ("win_rate", "mean_score")]
    table.writerow(["rollout_length", "recount_sets", "end_value", *measures, "chi_square"])
    with Arena(Threads()) as arena:
        for reading in itertools.product((10, 15, 20, 30), (True, False), ("outcome", "score")):
            opponents = lineup([preset("basic").replace({"rollout_length": reading[0]})], 3)
            tallies = arena.play(
                [
                    Matchup(agent, opponents, "tag-2025", derive_seed(1, "fit", number), GAMES)
                    for number, agent in experiments(*reading).items()
                ]
            )
            values = []
            misfit = 0.0
            for tally, published in zip(tallies, PUBLISHED.values(), strict=True):
                for measure, theirs in zip(("win_rate", "mean_score"), published, strict=True):
                    ours = tally.estimate(measure)
                    values.append(round(ours.value, 3))
                    misfit += (ours.value - theirs) ** 2 / ours.error**2 / (1 + GAMES / PAPER_GAMES)
            table.writerow([*reading, *values, round(misfit, 1)])


if __name__ == "__main__":
    main()
