"""Seating an agent at a position: the engine's view of it, as a match would build it."""

import hashlib
import logging
import sys
from contextlib import suppress
from dataclasses import replace

from sushisweep.agents.agent import Agent
from sushisweep.agents.policy import refuse_policy
from sushisweep.cards import NO_CARD, PUDDING, RULE_SETS
from sushisweep.engine.faults import work_through
from sushisweep.engine.routines import recipe_of
from sushisweep.engine.session import Engine, Job
from sushisweep.engine.simd.layout import Many, Struct
from sushisweep.errors import known_name
from sushisweep.games.history import replay_history
from sushisweep.games.positions import Position, read_position
from sushisweep.games.referee import LANE, Referee, count_cards
from sushisweep.heuristics.machine.routines import Mistake
from sushisweep.heuristics.purposes import Purpose

log = logging.getLogger("sushisweep")


class SeatedAgent:
    """An agent in front of one position, ready to be asked for its picks."""

    def __init__(self, agent: Agent, record: object, rules: str, seed: int) -> None:
        refuse_policy(agent, "explain a move or value a position")
        position = read_position(record, known_name(rules, RULE_SETS, "rule set"))
        self._agent, self._seed = agent, seed
        self.engine = Engine(position.rules, position.players, [agent])
        decision, referee = self.engine.search.decision, Referee(self.engine)
        self.voters = agent.description.final_choice.voters
        decision.seat, decision.seats = position.seat, 1 << position.seat
        decision.asked[: self.voters] = 1
        if position.history:
            self.position = replay_history(position, referee)
        else:
            self.position = self._guess_forgotten_hands(position)
            _lay_tables(position, referee)
        referee.give_hands(self.position.hands)
        referee.seats.first = referee.seats.second = NO_CARD
        decision.known.game = referee.game
        decision.known.game.skips_records = not self.engine.search.player.plan.reads_records
        decision.known.beliefs = referee.block.participants[position.seat].beliefs
        if self.voters > 1:
            _spread(decision.known.game)
            _spread(decision.known.beliefs)
        # Idle lanes deal too, so they get the same cards to deal from.
        decision.known.unseen = count_cards(self.position.unseen_cards())[:, None]

    def ask(self, first: int = NO_CARD) -> tuple[int, bool]:
        """A card, and whether a second will follow. Pass the first to be told the second."""
        decision, answer = self.engine.search.decision, self.engine.search.answer
        decision.is_second_pick = first != NO_CARD
        decision.known.game.seats[self.position.seat].first = first
        decision.seeds[LANE] = self._random(self.position, "pick", first)
        for voter in range(1, self.voters):
            decision.seeds[voter] = self._random(self.position, "pick", first, voter)
        self.engine.run(Job.DECIDE)
        return int(answer.card[LANE]), bool(answer.wants_second[LANE])

    def evaluate(self) -> float:
        """The agent's evaluation of the position. Unseen hands are guessed, as in a search."""
        search, position = self.engine.search, self.position
        search.playout.game = search.decision.known.game
        pile = list(position.unseen_cards())
        for holder in range(position.players):
            if not position.hands[holder]:
                draws = [
                    self._random(position, holder, drawn) for drawn in range(len(position.hand))
                ]
                held = search.playout.game.hands[(holder + position.turn) % position.players]
                held[:, LANE] = count_cards(pile.pop(draw % len(pile)) for draw in draws)
        search.decision.seeds[LANE] = self._random(position, "evaluate")
        try:
            self.engine.run(Job.EVALUATE, position.seat)
        finally:  # what it prints before a fault helps most
            if self._agent.file and "print" in self._agent.file.source:
                self._print()
        return float(search.evaluator.scene.value[LANE])

    def _print(self) -> None:
        """To standard error, which leaves the answers readable by a program."""
        search, recipe = (
            self.engine.search,
            recipe_of(self._agent.description, Purpose.VALUE, self.engine.table),
        )
        with suppress(Mistake):  # the engine has found it
            game, scene = search.playout.game, search.evaluator.scene
            work_through(
                self._agent, recipe, game, scene, LANE, lambda line: print(line, file=sys.stderr)
            )

    def _random(self, position: Position, *labels: object) -> int:
        """32 bits that follow the position too: one seed must not repeat its luck in every game."""
        place = (position.round, position.seat, position.hand, position.scores)
        key = repr((self._seed, place, labels)).encode()
        return int.from_bytes(hashlib.blake2b(key, digest_size=4).digest(), "big")

    def _guess_forgotten_hands(self, position: Position) -> Position:
        """The search takes a hand that has passed through the seat as known, so it needs one."""
        for holder in range(position.players):
            if position.has_seen(holder) and not position.hands[holder]:
                log.warning(
                    "Seat %d has seen the hand of seat %d, which is null, so it is guessed. "
                    "List it for better advice.", position.seat, holder,
                )  # fmt: skip
                pile, hands = list(position.unseen_cards()), list(position.hands)
                draws = [
                    self._random(position, holder, drawn) for drawn in range(len(position.hand))
                ]
                hands[holder] = tuple(sorted(pile.pop(draw % len(pile)) for draw in draws))
                position = replace(position, hands=tuple(hands))
        return position


def _spread(struct: Struct) -> None:
    """Copy the lane in use to all the others."""
    for name in struct.fields():
        part = getattr(struct, name)
        if isinstance(part, Struct | Many):
            _spread(part.all if isinstance(part, Many) else part)
        elif part.ndim:
            part[...] = part[..., LANE, None]


def _lay_tables(position: Position, referee: Referee) -> None:
    """Lay the cards one by one, so that the rules decide which nigiri sit on wasabi."""
    referee.game.round = referee.game.lane_round = position.round
    referee.seats.banked[: position.players, LANE] = position.scores
    referee.seats.table.puddings[: position.players, LANE] = position.puddings
    referee.game.records.all.taken[: position.players, PUDDING, LANE] = position.puddings
    referee.game.shown[:, LANE] = count_cards(
        [*position.discarded, *[PUDDING] * sum(position.puddings)]
    )
    for cards in zip(*position.tables, strict=True):
        turn = tuple((card,) for card in cards)
        referee.give_hands(turn)
        referee.pick(turn)
        referee.reveal()
