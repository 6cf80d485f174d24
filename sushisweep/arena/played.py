"""Playing a batch of games, and reading their results out of the engine as arrays."""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from sushisweep.agents.agent import Agent
from sushisweep.agents.policy import Policy
from sushisweep.cards import (
    CARD_NAMES,
    CARDS,
    NO_CARD,
    ROUNDS,
    SASHIMI_SET,
    TEMPURA_SET,
    WASABI,
    dealt_size,
)

if TYPE_CHECKING:
    from sushisweep.engine.play import Participant
    from sushisweep.engine.session import Engine

Counts = NDArray[np.int64]

SETS = ("tempura", "sashimi", "wasabi")  # cards that score only together with others
STYLE_SIZE = 2 * ROUNDS * CARDS + 2 * len(SETS)  # see `style_of`


@dataclass(frozen=True)
class Played:
    """The results of some games. The comments give each array's shape."""

    numbers: Counts  # (games,): each game's number in its match
    seating: Counts  # (games, seats): the index of the agent in each seat
    points: Counts  # (games, seats, rounds, sources of points)
    ahead: Counts  # (games, seats): how many opponents finished ahead of the seat
    level: Counts  # (games, seats): how many tied with it
    effort: Counts  # (games, seats, 4): its searches' iterations, depth, nodes and branches
    trace: Counts  # (games,): a hash of every pick
    seconds: float  # processor time
    # These are None unless the games were watched.
    dealt: Any = None  # (games, seats, rounds, cards): the copies of each card that were dealt
    picks: Any = None  # (games, seats, rounds, turns, 2): the second card may be NO_CARD
    style: Any = None  # (games, seats, STYLE_SIZE)
    seeds: Any = None  # (games,)
    # If explanations were asked for: the first agent's moves, by turn and then by game.
    explained: Any = None

    @property
    def scores(self) -> Counts:
        return np.asarray(self.points.sum(axis=(2, 3)))

    @property
    def won(self) -> NDArray[np.bool_]:
        """Whether each seat came first alone."""
        return np.asarray((self.ahead == 0) & (self.level == 0))

    def record(self, game: int) -> dict[str, Any]:
        """One watched game, in the format of recorded games (docs/games.md)."""
        return {
            "seed": f"{self.seeds[game]:x}",
            "players": self.seating.shape[1],
            "rounds": [self._round_record(game, index) for index in range(ROUNDS)],
            "winners": np.flatnonzero(self.ahead[game] == 0).tolist(),
        }

    def _round_record(self, game: int, index: int) -> dict[str, Any]:
        turns = self.picks[game, :, index].swapaxes(0, 1).tolist()
        record = {
            "hands": [_hand_names(copies) for copies in self.dealt[game, :, index].tolist()],
            "turns": [[_pick_names(cards) for cards in turn] for turn in turns],
            "scores": self.points[game, :, : index + 1].sum(axis=(1, 2)).tolist(),
        }
        if self.explained:
            moves = self.explained[index * len(turns) : (index + 1) * len(turns)]
            record["advice"] = [asdict(by_game[game]) for by_game in moves]
        return record


def _pick_names(cards: list[int]) -> list[str]:
    return [CARD_NAMES[card] for card in cards if card != NO_CARD]


def _hand_names(copies: list[int]) -> list[str]:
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
    """Play the games to their end. `watched` also keeps their deals and picks.

    Another thread can end them early by setting `stop[0]`. The result is then meaningless.
    """
    # These import Numba, which a process that only reads results does not need.
    from sushisweep.arena.explaining import explained_turn
    from sushisweep.arena.stepped import Stepped
    from sushisweep.engine.session import Engine, Job, run_job

    run_job.load()  # before the clock starts, since it may have to compile
    began = time.thread_time()
    explained = []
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
    played = read_results(engine, seating, numbers, watched)
    return replace(played, seconds=time.thread_time() - began, explained=explained)


def read_results(engine: "Engine", seating: Counts, numbers: Counts, watched: bool) -> Played:
    """The results of the games that an engine has finished."""
    played = Played(
        numbers=numbers,
        seating=seating,
        points=engine.by_seat(lambda seat: seat.points).astype(np.int64),
        ahead=engine.by_seat(lambda seat: seat.ahead).astype(np.int64),
        level=engine.by_seat(lambda seat: seat.level).astype(np.int64),
        effort=engine.by_seat(_search_effort),
        trace=engine.by_game(lambda block: block.trace).astype(np.int64),
        seconds=0,
    )
    if not watched:
        return played
    turns = dealt_size(engine.players)
    picks = engine.by_seat(lambda seat: seat.picks)[:, :, :, :turns]
    offered = engine.by_seat(lambda seat: seat.offered)[:, :, :, :turns]
    return replace(
        played,
        dealt=engine.by_seat(lambda seat: seat.dealt),
        picks=picks,
        style=style_of(offered, picks, engine.by_seat(_set_cards_on_table)),
        seeds=engine.by_game(lambda block: block.seed),
    )


def _search_effort(seat: "Participant") -> NDArray[Any]:
    return np.stack([seat.iterations, seat.depth, seat.nodes, seat.branches], axis=-2)


def _set_cards_on_table(seat: "Participant") -> NDArray[Any]:
    tables = seat.tables.all
    return np.stack([tables.tempura, tables.sashimi, tables.wasabi], axis=-2)


def style_of(offered: NDArray[Any], picks: NDArray[Any], tables: NDArray[Any]) -> NDArray[np.int8]:
    """Counts that describe how each seat picks, as an array of (games, seats, STYLE_SIZE).

    They come in four parts:
    1. for each round and card, the turns in which the card was in hand;
    2. for each round and card, the turns in which it was taken;
    3. for each of SETS, how many were begun in the game;
    4. for each of SETS, how many were left unfinished.
    A round's last turn offers no choice, so the first two parts leave it out.

    `offered` is (games, seats, rounds, turns), with a bit for each card in hand. `tables` is
    (games, seats, rounds, SETS), with the tempura, sashimi and unused wasabi at a round's end.
    """
    games, seats = picks.shape[:2]
    cards = np.arange(CARDS)
    turns_offered = ((offered[..., :-1, None] >> cards) & 1).sum(axis=3)
    turns_taken = (picks[..., :-1, :, None] == cards).any(axis=4).sum(axis=3)

    tempura, sashimi, unused_wasabi = np.moveaxis(tables.astype(np.int64), -1, 0)
    has_spare_tempura = tempura % TEMPURA_SET > 0
    has_spare_sashimi = sashimi % SASHIMI_SET > 0
    begun = [
        tempura // TEMPURA_SET + has_spare_tempura,
        sashimi // SASHIMI_SET + has_spare_sashimi,
        (picks == WASABI).sum(axis=(3, 4)),
    ]
    unfinished = [has_spare_tempura, has_spare_sashimi, unused_wasabi]

    parts = [
        turns_offered.reshape(games, seats, -1),
        turns_taken.reshape(games, seats, -1),
        np.stack(begun, axis=-1).sum(axis=2),
        np.stack(unfinished, axis=-1).sum(axis=2),
    ]
    return np.concatenate(parts, axis=-1).astype(np.int8)
