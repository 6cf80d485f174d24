"""An agent's move in a position or in a turn of a recorded game, with the statistics behind it."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.agents.edges import describe_edge
from sushisweep.agents.policy import refuse_policy
from sushisweep.arena.explaining import Explained, explain_search, explained_turn
from sushisweep.arena.stepped import OUTSIDE
from sushisweep.cards import ROUNDS, dealt_size
from sushisweep.errors import InputError
from sushisweep.games.move_graph import position_graph
from sushisweep.games.positions import Position, read_position
from sushisweep.games.records import RecordedGame, RecordedRound, card_names
from sushisweep.games.referee import LANE
from sushisweep.games.replay import replay_moves
from sushisweep.games.seated_game import SeatedGame
from sushisweep.games.seating import SeatedAgent
from sushisweep.io import values


@dataclass(frozen=True)
class Advice(Explained):
    pruned: list[list[str]]  # whole moves that the action graph kept from the search
    ignored_edges: list[str]  # edges that would have closed a cycle in this position

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def advise_position(
    agent: Agent, position: object, rules: str = "official", seed: int = 0
) -> Advice:
    """Run the search that the agent would run in a match. An impossible position is refused."""
    seated = SeatedAgent(agent, position, rules, seed)
    first_card, wants_second = seated.ask()
    move = explain_search(seated.engine, LANE)
    if wants_second:
        seated.ask(first_card)
        move = explain_search(seated.engine, LANE, first_pick=move)
    return _with_action_graph(agent, seated.position, move)


def advise_in_game(
    agent: Agent, game: RecordedGame, rules: str, seed: int | None, place: Sequence[object]
) -> tuple[Advice, dict[str, Any]]:
    """The advice and the position at `place`: a round (from 1), a turn and a seat (from 0)."""
    round_number, turn, seat = place
    if seat is None:
        seat = game.seat
    if None in (round_number, turn, seat):
        raise InputError("advice inside a recorded game needs its round, turn and seat; name them")
    replay_moves(game, rules)  # refuses an impossible game
    round_number = values.whole_number(round_number, "round", 1, ROUNDS)
    turn = values.whole_number(turn, "turn", 0, dealt_size(game.players) - 1)
    seat = values.whole_number(seat, "seat", 0, game.players - 1)
    if seed is None:
        seed = game.seed or 0
    *finished, current = game.rounds[:round_number]
    so_far = [*finished, RecordedRound(current.hands, current.turns[:turn], scores=None)]
    return advise_after(agent, so_far, seat, rules, seed)


def advise_after(
    agent: Agent, rounds: Sequence[RecordedRound], seat: int, rules: str, seed: int
) -> tuple[Advice, dict[str, Any]]:
    """The advice and the position after these rounds, the last of which is unfinished.

    The agent watches the game from its start, so it has the knowledge and the random numbers that
    it would have had in that seat.
    """
    refuse_policy(agent, "explain a move")
    seating = [OUTSIDE] * len(rounds[0].hands)
    seating[seat] = 0
    game = SeatedGame([agent], seating, rules, 0)
    game.referee.block.seed[LANE] = seed
    for recorded in rounds:
        game.deal(recorded.hands)
        for turn in recorded.turns:
            if agent.description.rhea.shift_left:  # RHEA starts from its earlier plans
                game.stepped.decide()
            game.play(turn)
    [move] = explained_turn(game.stepped)
    position = game.position(seat)
    return _with_action_graph(agent, read_position(position, rules), move), position


def _with_action_graph(agent: Agent, position: Position, move: Explained) -> Advice:
    graph = position_graph(agent, position)
    pruned = [card_names(cards) for layer in graph.layers()[1:] for cards in layer]
    # Widening may have let some of those back into the search.
    searched = [move.cards]
    for candidate in move.candidates + move.second_candidates:
        if candidate.visits and not candidate.wants_second:
            searched.append(candidate.cards)
    return Advice(
        **vars(move),
        pruned=[cards for cards in pruned if cards not in searched],
        ignored_edges=list(dict.fromkeys(map(describe_edge, graph.ignored))),
    )
