"""Racing against plain TPE, at equal numbers of games.

    python benchmarks/racing.py [--seeds 8] [--threads N] [--out results/racing]

Each method searches the same ten parameters. At a third of the budget and at all of it, its
leading trial is measured on fresh games. No method gets a play-off, so only the search differs.
"""

import argparse
import itertools
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from pandas import DataFrame
from scipy import stats

from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.matchup import Matchup, derive_seed
from sushisweep.formats.files import write_atomically
from sushisweep.formats.sweep_file import load_sweep
from sushisweep.study.ledger import Ledger
from sushisweep.study.sampling import quiet_optuna
from sushisweep.study.search import Search
from sushisweep.study.standings import leaders

ITERATIONS = 25
SPACE = {
    "k": {"low": 0.01, "high": 3, "log": True},
    "rave_k": {"low": 0, "high": 500},
    "bias_weight": {"low": 0, "high": 5},
    "rollout_length": {"low": 0, "high": 15},
    "played_weight": {"low": 0, "high": 3},
    "hand_weight": {"low": 0, "high": 3},
    "opponent_played_weight": {"low": 0, "high": 10},
    "opponent_hand_weight": {"low": 0, "high": 10},
    "pudding_points": {"low": 0, "high": 5},
    "free_wasabi": {"low": 0, "high": 6},
}
METHODS = {
    "plain, 128 games": {"racing": False, "games": 128},
    "plain, 256 games": {"racing": False, "games": 256},
    "plain, 512 games": {"racing": False, "games": 512},
    "racing on the margin, 256 games": {"games": 256, "signal": "margin"},
    "racing on the margin, 512 games": {"games": 512, "signal": "margin"},
    "racing on the win rate, 256 games": {"games": 256, "signal": "objective"},
}


def search(arena, sweep, budget):
    """Trials that cover the budget. Extending a study changes none of its earlier trials."""
    with tempfile.TemporaryDirectory() as folder, quiet_optuna():
        Ledger.create(Path(folder))
        ledger = Ledger(Path(folder))
        while (left := budget - ledger.total.games) > 0:
            trials = len(ledger.trials) + max(sweep.study.parallel, left // sweep.study.games)
            longer = replace(sweep, study=replace(sweep.study, trials=trials))
            Search(longer, ledger, arena, meanwhile=lambda: None).play()
        return [trial for _, trial in sorted(ledger.trials.items())]


def measure(arena, method, seed, budget, confirm_games):
    sweep = load_sweep(
        {
            "seed": seed,
            "opponents": [{"iterations": ITERATIONS}],
            "agent": {"base": "paper", "iterations": ITERATIONS},
            "space": SPACE,
            "study": METHODS[method],
        }
    )
    trials = search(arena, sweep, budget)
    spent = list(itertools.accumulate(trial.tally.games for trial in trials))
    for allowed in (budget // 3, budget):
        afforded = sum(games <= allowed for games in spent)
        leader = leaders(sweep, dict(enumerate(trials[:afforded])))[0]
        agent = sweep.agent.replace(leader.values)
        stream = derive_seed(seed, "racing benchmark", method, allowed)
        [fresh] = arena.play([Matchup(agent, sweep.lineups, sweep.rules, stream, confirm_games)])
        yield {
            "method": method,
            "budget": allowed,
            "seed": seed,
            "trials": afforded,
            "games": spent[afforded - 1],
            "claimed_win_rate": leader.tally.win_rate,
            "confirmed_win_rate": fresh.win_rate,
        }


def summarised(runs):
    """Means over the seeds, with Student's 95% interval for the confirmed win rate."""
    groups = runs.drop(columns="seed").groupby(["budget", "method"])
    table, confirmed = groups.mean(), groups["confirmed_win_rate"]
    reach = confirmed.sem() * stats.t.ppf(0.975, confirmed.count() - 1)
    mean = confirmed.mean()
    return table.assign(low=mean - reach, high=mean + reach).round(4).reset_index()


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=8)
    parser.add_argument("--budget", type=int, default=30_720, help="games for one search")
    parser.add_argument("--confirm-games", type=int, default=3_072)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--out", type=Path, default=Path("results/racing"))
    options = parser.parse_args(arguments)
    if options.budget < 3 * 512 or min(options.seeds, options.confirm_games) < 1:
        parser.error("give a budget of at least 1536, and at least one seed and confirming game")
    rows = []
    with Arena(Threads(options.threads)) as arena:
        for seed, method in itertools.product(range(1, options.seeds + 1), METHODS):
            print(f"seed {seed}: {method}", file=sys.stderr)
            rows += measure(arena, method, seed, options.budget, options.confirm_games)
    runs = DataFrame(rows)
    summary = summarised(runs)
    write_atomically(options.out / "runs.csv", runs.round(4).to_csv(index=False))
    write_atomically(options.out / "summary.csv", summary.to_csv(index=False))
    print(summary.to_string(index=False))


if __name__ == "__main__":
    main()
