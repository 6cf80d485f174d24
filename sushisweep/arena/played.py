"""Games that the engine has played, as arrays with a row for each game and then for each seat."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sushisweep.agents.agent import Agent
from sushisweep.agents.policy import Policy
from sushisweep.cards import CARD_NAMES, CARDS, NO_CARD, ROUNDS, WASABI, dealt_size

if TYPE_CHECKING:
    from sushisweep.engine.session import Engine

Counts = NDArray[np.int64]

SETS = ("tempura", "sashimi", "wasabi")
STYLE_SIZE = 2 * ROUNDS * CARDS + 2 * len(SETS)


@dataclass(frozen=True)
class Played:
    numbers: Counts
    seating: Counts  # which agent has each seat
    points: Counts  # by round and source
    ahead: Counts  # the opponents that finished before the seat
    level: Counts  # and those level with it
    effort: Counts  # iterations, depth, nodes and branches
    trace: Counts  # a hash of every pick
    seconds: float  # of processor time
    # These are None unless the games were watched.
    dealt: Any = None  # copies of each card, by round
    picks: Any = None  # by round and turn, a card and then a second or NO_CARD
    style: Any = None  # see `style_of`
    seeds: Any = None  # each game's own
    explained: Any = None  # on request: by turn and game, the first agent's move

    @property
    def scores(self) -> Counts:
        return np.asarray(self.points.sum(axis=(2, 3)))

    @property
    def won(self) -> NDArray[np.bool_]:
        return np.asarray((self.ahead == 0) & (self.level == 0))

    def record(self, game: int) -> dict[str, Any]:
        """In the format of recorded games."""
        totals, rounds = self.points[game].sum(axis=2).cumsum(axis=1).T.tolist(), []
        for index in range(ROUNDS):
            hands = self.dealt[game, :, index].tolist()
            turns = self.picks[game, :, index].swapaxes(0, 1).tolist()
            rounds.append({
                "hands": [*map(_names_by_count, hands)],
                "turns": [[*map(_names, turn)] for turn in turns],
                "scores": totals[index],
            })  # fmt: skip
            if self.explained:
                moves = self.explained[index * len(turns) : (index + 1) * len(turns)]
                rounds[-1]["advice"] = [asdict(by_game[game]) for by_game in moves]
        winners = np.flatnonzero(self.ahead[game] == 0).tolist()
        return {
            "seed": f"{self.seeds[game]:x}",
            "players": len(totals[0]),
            "rounds": rounds,
            "winners": winners,
        }


def _names(cards: list[int]) -> list[str]:
    return [CARD_NAMES[card] for card in cards if card != NO_CARD]


def _names_by_count(copies: list[int]) -> list[str]:
    return [name for name, count in zip(CARD_NAMES, copies, strict=True) for _ in range(count)]


def play_games(
    agents: Sequence[Agent],
    seating: Counts,
    numbers: Counts,
    rules: str,
    seed: int,
    watched: bool = False,
    stop: NDArray[np.int8] | None = None,
    explains: bool = False,
) -> Played:
    """If `stop[0]` is set meanwhile, the result means nothing."""
    from sushisweep.arena.explaining import explained_turn
    from sushisweep.arena.stepped import Stepped
    from sushisweep.engine.session import Engine, Job, run_job

    run_job.load()
    began, explained = time.thread_time(), []
    if explains or any(isinstance(agent, Policy) for agent in agents):
        games = Stepped(agents, seating, numbers, rules, seed, stop)
        while not games.is_over:
            if explains:
                explained.append(explained_turn(games))
            else:
                games.decide()
            games.advance()
        engine = games.engine
    else:
        engine = Engine(rules, seating.shape[1], agents, len(numbers), stop)
        engine.seat_agents(seed, numbers, seating)
        engine.run(Job.PLAY)
    played = played_by(engine, seating, numbers, watched)
    return replace(played, seconds=time.thread_time() - began, explained=explained)


def played_by(engine: "Engine", seating: Counts, numbers: Counts, watched: bool) -> Played:
    players = engine.players
    by_seat = engine.by_seat
    effort = by_seat(lambda one: np.stack([one.iterations, one.depth, one.nodes, one.branches], -2))
    details = {}
    if watched:
        turns = slice(dealt_size(players))
        picks = by_seat(lambda one: one.picks)[:, :, :, turns]
        offered = by_seat(lambda one: one.offered)[:, :, :, turns]
        tables = by_seat(
            lambda one: np.stack(
                [one.tables.all.tempura, one.tables.all.sashimi, one.tables.all.wasabi], -2
            )
        )
        details = {"dealt": by_seat(lambda one: one.dealt), "picks": picks}
        details["seeds"] = engine.by_game(lambda block: block.seed)
        details["style"] = style_of(offered, picks, tables)
    return Played(
        numbers=numbers,
        seating=seating,
        points=by_seat(lambda one: one.points).astype(np.int64),
        ahead=by_seat(lambda one: one.ahead).astype(np.int64),
        level=by_seat(lambda one: one.level).astype(np.int64),
        effort=effort,
        trace=engine.by_game(lambda block: block.trace).astype(np.int64),
        seconds=0,
        **details,
    )


def style_of(offered: NDArray[Any], picks: NDArray[Any], tables: NDArray[Any]) -> NDArray[np.int8]:
    """Turns offered and taken, by round and card; then SETS begun, and left unfinished.

    A round's last turn offers no choice, and is left out.
    """
    cards = np.arange(CARDS)
    was_offered = (offered[..., :-1, None] >> cards & 1).sum(axis=3)
    was_taken = (picks[..., :-1, :, None] == cards).any(axis=4).sum(axis=3)
    tempura, sashimi, free_wasabi = np.moveaxis(tables.astype(np.int64), -1, 0)
    begun = [-(-tempura // 2), -(-sashimi // 3), (picks == WASABI).sum(axis=(3, 4))]
    unfinished = [tempura % 2, sashimi % 3 > 0, free_wasabi]
    by_card = [counts.reshape(*counts.shape[:2], -1) for counts in (was_offered, was_taken)]
    sets = np.stack([*begun, *unfinished], -1).sum(axis=2)
    return np.concatenate([*by_card, sets], axis=-1).astype(np.int8)
