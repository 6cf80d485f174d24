"""An agent's move for a position or a turn of a recorded game, with the statistics behind it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.agents.edges import describe_edge
from sushisweep.agents.policy import refuse_policy
from sushisweep.arena.explaining import Explained, explained_turn, with_latest_search
from sushisweep.arena.stepped import OUTSIDE
from sushisweep.cards import ROUNDS, dealt_size
from sushisweep.errors import InputError
from sushisweep.games.move_graph import position_graph
from sushisweep.games.positions import Position, read_position
from sushisweep.games.records import RecordedGame, RecordedRound, card_names
from sushisweep.games.referee import LANE
from sushisweep.games.replay import replay_read
from sushisweep.games.seated_game import SeatedGame
from sushisweep.games.seating import SeatedAgent
from sushisweep.io import values


@dataclass(frozen=True)
class Advice(Explained):
    pruned: list[list[str]]  # whole moves that the action graph kept from the search
    ignored_edges: list[str]  # would have closed a cycle in this position

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def advise_position(
    agent: Agent, position: object, rules: str = "official", seed: int = 0
) -> Advice:
    """Run the search that the agent would run in a match. An impossible position is refused."""
    seated = SeatedAgent(agent, position, rules, seed)
    first, wants_second = seated.ask()
    move = with_latest_search(None, seated.engine, LANE, seated.voters)
    if wants_second:
        seated.ask(first)
        move = with_latest_search(move, seated.engine, LANE, seated.voters)
    return _advice(agent, seated.position, move)


def advise_in_game(
    agent: Agent, game: RecordedGame, rules: str, seed: int | None, place: Sequence[object]
) -> tuple[Advice, dict[str, Any]]:
    """`place` is a round from 1, a turn and a seat. Also returns the position there."""
    round_, turn, seat = place
    seat = game.seat if seat is None else seat
    if None in (round_, turn, seat):
        raise InputError("advice inside a recorded game needs its round, turn and seat; name them")
    replay_read(game, rules)  # it refuses an impossible game
    *earlier, last = game.rounds[: values.whole_number(round_, "round", 1, ROUNDS)]
    turns = last.turns[: values.whole_number(turn, "turn", 0, dealt_size(game.players) - 1)]
    rounds, own = [*earlier, RecordedRound(last.hands, turns, None)], game.seed or 0
    seat = values.whole_number(seat, "seat", 0, game.players - 1)
    return advise_after(agent, rounds, seat, rules, own if seed is None else seed)


def advise_after(
    agent: Agent, rounds: Sequence[RecordedRound], seat: int, rules: str, seed: int
) -> tuple[Advice, dict[str, Any]]:
    """The agent sits through the game so far, so it knows and draws all as it would have then."""
    refuse_policy(agent, "explain a move")
    seating = [0 if one == seat else OUTSIDE for one in range(len(rounds[0].hands))]
    game = SeatedGame([agent], seating, rules, 0)
    game.referee.block.seed[LANE] = seed
    for recorded in rounds:
        game.deal(recorded.hands)
        for turn in recorded.turns:
            if agent.built_in["shift_left"]:  # it remembers its plans
                game.stepped.decide()
            game.play(turn)
    (move,), position = explained_turn(game.stepped), game.position(seat)
    return _advice(agent, read_position(position, rules), move), position


def _advice(agent: Agent, position: Position, move: Explained) -> Advice:
    graph = position_graph(agent, position)
    # Widening lets pruned moves back in.
    visited = [
        c for c in move.candidates + move.second_candidates if c.visits and not c.wants_second
    ]
    searched = [move.cards, *(candidate.cards for candidate in visited)]
    pruned = [card_names(later) for layer in graph.layers()[1:] for later in layer]
    return Advice(
        **vars(move),
        pruned=[cards for cards in pruned if cards not in searched],
        ignored_edges=list(dict.fromkeys(map(describe_edge, graph.ignored))),
    )
