"""A batch: games that one core plays in one call."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sushisweep.agents.agent import Agent
from sushisweep.arena.matchup import Lineup, Matchup
from sushisweep.arena.played import Played, play_games
from sushisweep.arena.tally import CLOSE, OPPONENT_SHARES, SIGNATURE_RANGE, Tally
from sushisweep.engine.simd.layout import LANES

MOST_BLOCKS = 12  # enough to gather the rare second searches; more only lengthens the last wait


@dataclass(frozen=True, eq=False)
class Batch:
    agent: Agent
    lineup: Lineup
    rules: str
    seed: int
    numbers: range  # in game i the agent has seat i mod players
    watch: str = ""  # see Matchup

    @property
    def size(self) -> int:
        return len(self.numbers)

    @property
    def agents(self) -> list[Agent]:
        """Equal agents share their searches' lanes, so each is listed once."""
        return list(dict.fromkeys([self.agent, *self.lineup.opponents]))

    def play(self, stop: NDArray[np.int8] | None = None) -> Tally:
        """What a thread or a worker runs."""
        agents, lineup, players = self.agents, self.lineup, self.lineup.players
        numbers = np.arange(self.numbers.start, self.numbers.stop, self.numbers.step)
        tables = np.array(
            [[0, *map(agents.index, lineup.order_of(game))] for game in range(lineup.period)]
        )
        if explains := self.watch == "explained":  # its searches must hold its own seat alone
            agents = [self.agent, *agents]
            tables[:, 1:] = tables[:, 1:] + 1
        after_own = (np.arange(players) - numbers[:, None]) % players
        seating = tables[numbers[:, None] % lineup.period, after_own]
        played = play_games(
            agents, seating, numbers, self.rules, self.seed, bool(self.watch), stop, explains
        )
        return tally_of(played, after_own == 0, keep=self.watch in ("games", "explained"))


def tally_of(played: Played, is_own: NDArray[np.bool_], keep: bool = False) -> Tally:
    """`is_own` marks one seat of each game."""
    scores = played.scores
    games = len(is_own)
    own = scores[is_own]
    others = scores[~is_own].reshape(games, -1)
    ahead = played.ahead[is_own]
    level = played.level[is_own]
    margins = own - others.max(axis=1)
    half_ranks = 2 + 2 * ahead + level
    close = margins.clip(-CLOSE, CLOSE)
    own_iterations, depth, nodes, branches = played.effort[is_own].sum(axis=0).tolist()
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
        opponent_score_shares=int(others.sum()) * OPPONENT_SHARES // others.shape[1],
        point_totals=tuple(played.points[is_own].sum(axis=(0, 1)).tolist()),
        style=() if played.style is None else tuple(played.style[is_own].sum(axis=0).tolist()),
        iterations=int(played.effort[..., 0].sum()),
        own_iterations=own_iterations,
        depth=depth,
        nodes=nodes,
        branches=branches,
        signature=int(played.trace.sum()) % SIGNATURE_RANGE,
        seconds=played.seconds,
        played=(played,) if keep else (),
    )


def batch_size(games_left: int, cores: int) -> int:
    """Batches shrink towards the end, so that all cores finish together."""
    return LANES * min(MOST_BLOCKS, max(1, games_left // ((2 * cores - 1) * LANES)))


def _explainable(agent: Agent, lineup: Lineup) -> int:
    """The games whose decisions fit one search, so that all its trees can be read afterwards."""
    from sushisweep.engine.memory import needs_of

    needs = needs_of((seated.description for seated in (agent, *lineup.opponents)), lineup.players)
    return max(1, needs.lanes // agent.description.final_choice.voters)


def split(matchup: Matchup, cores: int) -> Iterator[Batch]:
    lineup = matchup.lineup
    step = lineup.period if matchup.one_seating else 1
    numbers = range(matchup.first, matchup.first + matchup.games * step, step)
    while numbers:
        size = MOST_BLOCKS * LANES if matchup.one_seating else batch_size(len(numbers), cores)
        if matchup.watch == "explained":
            size = _explainable(matchup.agent, lineup)
        yield Batch(
            matchup.agent, lineup, matchup.rules, matchup.seed, numbers[:size], matchup.watch
        )
        numbers = numbers[size:]
