"""One agent's win rate, with its interval."""

from collections import deque
from dataclasses import asdict, dataclass, replace
from typing import Any

from sushisweep.arena.arena import Arena
from sushisweep.arena.batch import split
from sushisweep.arena.matchup import Matchup
from sushisweep.arena.stream import in_order
from sushisweep.arena.tally import Tally
from sushisweep.games.game_log import GameLog


@dataclass(frozen=True)
class MatchResult:
    """Intervals are 95%. A win is first place alone; a shared first place is a draw."""

    agent: str
    opponents: tuple[str, ...]
    rules: str
    seed: int
    games: int
    wins: int
    draws: int
    win_rate: float
    win_rate_low: float
    win_rate_high: float
    mean_score: float
    mean_score_low: float
    mean_score_high: float
    opponent_mean_score: float
    mean_margin: float  # over the best opponent
    mean_rank: float
    points: dict[str, float]  # the mean score, by source
    iterations: int  # of all seats
    seconds: float  # wall time of play

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def __str__(self) -> str:
        return (
            f"{self.agent} against {', '.join(self.opponents)} "
            f"({self.rules} rules, seed {self.seed})\n"
            f"win rate    {self.win_rate:.4f} "
            f"(95%: {self.win_rate_low:.4f} to {self.win_rate_high:.4f})\n"
            f"games       {self.games:,} ({self.wins:,} won, {self.draws:,} drawn)\n"
            f"mean score  {self.mean_score:.2f} (opponents: {self.opponent_mean_score:.2f})\n"
            f"time        {self.seconds:.2f} s ({self.games / self.seconds:,.0f} games/s)"
        )


def play_match(arena: Arena, matchup: Matchup, log: GameLog | None = None) -> MatchResult:
    clock = arena.start_clock(matchup)
    tally = _play_and_log(arena, matchup, log) if log else arena.play([matchup])[0]
    seconds = clock()
    win_rate = tally.estimate("win_rate")
    score = tally.estimate("mean_score")
    return MatchResult(
        agent=matchup.agent.name,
        opponents=tuple(opponent.name for opponent in matchup.lineup.opponents),
        rules=matchup.rules,
        seed=matchup.seed,
        games=tally.games,
        wins=tally.wins,
        draws=tally.draws,
        win_rate=win_rate.value,
        win_rate_low=win_rate.low,
        win_rate_high=win_rate.high,
        mean_score=score.value,
        mean_score_low=score.low,
        mean_score_high=score.high,
        opponent_mean_score=tally.opponent_mean_score,
        mean_margin=tally.mean_margin,
        mean_rank=tally.mean_rank,
        points=tally.points,
        iterations=tally.iterations,
        seconds=seconds,
    )


def _play_and_log(arena: Arena, matchup: Matchup, log: GameLog) -> Tally:
    """The log gets the games in order, one batch at a time."""
    lineup = matchup.lineup
    watched = replace(matchup, watch=matchup.watch or "games")
    batches = split(watched, max(1, arena.backend.cores))
    total = Tally()
    for tally in in_order(arena, ((len(batch.numbers), batch) for batch in batches)):
        [played] = tally.played
        own_seats = (played.numbers % lineup.players).tolist()
        names_by_game = []
        for game, own_seat in zip(played.numbers.tolist(), own_seats, strict=True):
            names = deque(agent.name for agent in (matchup.agent, *lineup.order_of(game)))
            names.rotate(own_seat)
            names_by_game.append(list(names))
        log.write(played, names_by_game, own_seats)
        total += replace(tally, played=())
    return total
