"""A batch: games with one seating, which one core plays in one call."""

import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sushisweep.agent import Agent
from sushisweep.arena.matchup import Lineup, Matchup, derive_seed
from sushisweep.arena.tally import CLOSE, OPPONENT_SHARES, SIGNATURE_RANGE, Tally
from sushisweep.engine.layout import LANES

MOST_BLOCKS = 8  # enough to gather the rare second searches; more only lengthens the last wait


@dataclass(frozen=True, eq=False)
class Batch:
    agent: Agent
    lineup: Lineup
    rules: str
    seed: int
    numbers: range  # in game i the agent has seat i mod players


def split(matchup: Matchup, cores: int) -> Iterator[Batch]:
    """Batches shrink towards the end, so that all cores finish together."""
    if matchup.one_seating:
        (lineup,) = matchup.lineups
        numbers = range(matchup.first, matchup.games * lineup.period, lineup.period)
        yield Batch(matchup.agent, lineup, matchup.rules, matchup.seed, numbers)
        return
    count, left = len(matchup.lineups), matchup.games
    for place, lineup in enumerate(matchup.lineups):
        start, stop = (-(-(game - place) // count) for game in _ends(matchup))
        seed = derive_seed(matchup.seed, "lineup", place) if place else matchup.seed
        for offset in range(lineup.period):
            numbers = range(start + offset, stop, lineup.period)
            while numbers:
                size = LANES * min(MOST_BLOCKS, max(1, left // ((2 * cores - 1) * LANES)))
                taken, numbers = numbers[:size], numbers[size:]
                left -= len(taken)
                yield Batch(matchup.agent, lineup, matchup.rules, seed, taken)


def _ends(matchup: Matchup) -> tuple[int, int]:
    return matchup.first, matchup.first + matchup.games


def play_batch(batch: Batch, stop: NDArray[np.int8] | None = None) -> Tally:
    """What a thread or a worker runs. If `stop[0]` is set meanwhile, the result means nothing."""
    from sushisweep.engine.session import Engine, Job, run_job

    run_job.load()
    began = time.thread_time()
    players, games = batch.lineup.players, len(batch.numbers)
    seat = batch.numbers[0] % players
    order = (batch.agent, *batch.lineup.order_of(batch.numbers[0]))
    seating = [order[(other - seat) % players] for other in range(players)]
    engine = Engine(batch.rules, players, seating, games, stop)
    numbers = batch.numbers
    engine.blocks["number"].flat[:games] = np.arange(numbers.start, numbers.stop, numbers.step)
    engine.session["seed"], engine.session["measured_seat"] = batch.seed, seat
    engine.run(Job.PLAY)

    def by_game(rows: NDArray[np.integer]) -> NDArray[np.int64]:
        return np.moveaxis(rows, 0, -2).reshape(*rows.shape[1:-1], -1)[..., :games].astype(np.int64)

    blocks, efforts = engine.blocks, engine.session["efforts"]
    scores = by_game(blocks["game"]["seats"]["banked"])[:players]
    own, others = scores[seat], np.delete(scores, seat, axis=0)
    ahead, level = by_game(blocks["ahead"]), by_game(blocks["level"])
    margins, half_ranks = own - others.max(axis=0), 2 + 2 * ahead + level
    close = margins.clip(-CLOSE, CLOSE)
    return Tally(
        games=games,
        wins=int(((ahead == 0) & (level == 0)).sum()),
        draws=int(((ahead == 0) & (level > 0)).sum()),
        score=int(own.sum()),
        score_squares=int(own @ own),
        margin=int(margins.sum()),
        margin_squares=int(margins @ margins),
        close_margin=int(close.sum()),
        close_margin_squares=int(close @ close),
        half_ranks=int(half_ranks.sum()),
        half_rank_squares=int(half_ranks @ half_ranks),
        opponent_score_shares=int(others.sum()) * OPPONENT_SHARES // len(others),
        point_totals=tuple(by_game(blocks["points"]).sum(axis=1).tolist()),
        iterations=int(efforts["iterations"].sum()),
        own_iterations=int(efforts["iterations"][seat]),
        depth=int(efforts["depth"][seat]),
        nodes=int(efforts["nodes"][seat]),
        branches=int(efforts["branches"][seat]),
        signature=int(by_game(blocks["trace"]).sum()) % SIGNATURE_RANGE,
        seconds=time.thread_time() - began,
    )
