"""Putting a position into the engine, so that an agent can search or evaluate it."""

import hashlib
import logging
import sys
from contextlib import suppress
from dataclasses import replace

from sushisweep.agents.agent import Agent
from sushisweep.agents.policy import refuse_policy
from sushisweep.cards import NO_CARD, PUDDING, RULE_SETS
from sushisweep.engine.faults import execute_in_lane
from sushisweep.engine.routines import spec_of
from sushisweep.engine.session import Engine, Job
from sushisweep.engine.simd.layout import Many, Struct
from sushisweep.errors import known_name
from sushisweep.games.history import replay_history
from sushisweep.games.positions import Position, read_position
from sushisweep.games.records import Cards
from sushisweep.games.referee import LANE, Referee, count_cards
from sushisweep.heuristics.purposes import Purpose
from sushisweep.heuristics.symbolic.routines import SourceError

log = logging.getLogger("sushisweep")


class SeatedAgent:
    """An agent in one position. It knows just what it would know there in a match."""

    def __init__(self, agent: Agent, record: object, rules: str, seed: int) -> None:
        refuse_policy(agent, "explain a move or evaluate a position")
        position = read_position(record, known_name(rules, RULE_SETS, "rule set"))
        self._agent = agent
        self._seed = seed
        self.voters = agent.description.final_choice.voters
        self.engine = Engine(position.rules, position.players, [agent])
        decision = self.engine.search.decision
        decision.seat = position.seat
        decision.seats = 1 << position.seat
        decision.asked[: self.voters] = 1  # each voter searches in a lane of its own

        referee = Referee(self.engine)
        if position.history:
            self.position = replay_history(position, referee)
        else:
            self.position = self._guess_forgotten_hands(position)
            _lay_tables(position, referee)
        referee.give_hands(self.position.hands)
        referee.seats.first = NO_CARD
        referee.seats.second = NO_CARD
        self._show_game_to_search(referee)

    def _show_game_to_search(self, referee: Referee) -> None:
        search = self.engine.search
        known = search.decision.known
        known.game = referee.game
        known.game.skips_records = not search.player.plan.reads_records
        known.beliefs = referee.block.participants[self.position.seat].beliefs
        if self.voters > 1:
            _copy_to_all_lanes(known.game)
            _copy_to_all_lanes(known.beliefs)
        # Unused lanes are determinised too, so they also need cards to deal from.
        known.unseen = count_cards(self.position.unseen_cards())[:, None]

    def ask(self, first: int = NO_CARD) -> tuple[int, bool]:
        """The agent's card, and whether it wants a second. To get the second, pass the first."""
        decision = self.engine.search.decision
        decision.is_second_pick = first != NO_CARD
        decision.known.game.seats[self.position.seat].first = first
        decision.seeds[LANE] = self._random_number(self.position, "pick", first)
        for voter in range(1, self.voters):
            decision.seeds[voter] = self._random_number(self.position, "pick", first, voter)
        self.engine.run(Job.DECIDE)
        answer = self.engine.search.answer
        return int(answer.card[LANE]), bool(answer.wants_second[LANE])

    def evaluate(self) -> float:
        """The agent's evaluation of the position. Unseen hands are guessed, as in a search."""
        search = self.engine.search
        position = self.position
        search.playout.game = search.decision.known.game
        pile = list(position.unseen_cards())
        for holder in range(position.players):
            if not position.hands[holder]:
                hand = search.playout.game.hands[(holder + position.turn) % position.players]
                hand[:, LANE] = count_cards(self._draw_hand(position, holder, pile))
        search.decision.seeds[LANE] = self._random_number(position, "evaluate")
        try:
            self.engine.run(Job.EVALUATE, position.seat)
        finally:  # the file's output helps most when it has failed
            if self._agent.file and "print" in self._agent.file.source:
                self._run_print_calls()
        return float(search.caller.frame.value[LANE])

    def _run_print_calls(self) -> None:
        """Machine code cannot print, so interpret the file's `evaluate` once more."""

        def show(line: str) -> None:
            print(line, file=sys.stderr)  # standard output is for the JSON answers

        search = self.engine.search
        spec = spec_of(self._agent.description, Purpose.VALUE, self.engine.table)
        with suppress(SourceError):  # the engine has already reported it
            execute_in_lane(self._agent, spec, search.playout.game, search.caller.frame, LANE, show)

    def _random_number(self, position: Position, *labels: object) -> int:
        """32 random bits. They depend on the position, so one seed can serve many positions."""
        place = (position.round, position.seat, position.hand, position.scores)
        key = repr((self._seed, place, labels)).encode()
        return int.from_bytes(hashlib.blake2b(key, digest_size=4).digest(), "big")

    def _draw_hand(self, position: Position, holder: int, pile: list[int]) -> Cards:
        """Take a random hand for this holder out of the pile."""
        hand = []
        for index in range(len(position.hand)):
            hand.append(pile.pop(self._random_number(position, holder, index) % len(pile)))
        return tuple(sorted(hand))

    def _guess_forgotten_hands(self, position: Position) -> Position:
        """Fill in hands that the seat has held but the position omits. A search relies on them."""
        for holder in range(position.players):
            if position.has_seen(holder) and not position.hands[holder]:
                log.warning(
                    "Seat %d has seen the hand of seat %d, but the position gives it as null, so "
                    "it is guessed. List its cards for better advice.",
                    position.seat,
                    holder,
                )
                hands = list(position.hands)
                hands[holder] = self._draw_hand(position, holder, list(position.unseen_cards()))
                position = replace(position, hands=tuple(hands))
        return position


def _copy_to_all_lanes(struct: Struct) -> None:
    for name in struct.fields():
        part = getattr(struct, name)
        if isinstance(part, Many):
            _copy_to_all_lanes(part.all)
        elif isinstance(part, Struct):
            _copy_to_all_lanes(part)
        elif part.ndim > 0:
            part[...] = part[..., LANE, None]


def _lay_tables(position: Position, referee: Referee) -> None:
    """Set up a position that has no history."""
    game = referee.game
    players = position.players
    game.round = position.round
    game.lane_round = position.round
    referee.seats.banked[:players, LANE] = position.scores
    referee.seats.table.puddings[:players, LANE] = position.puddings
    game.records.all.taken[:players, PUDDING, LANE] = position.puddings
    game.shown[:, LANE] = count_cards(position.discarded)
    game.shown[PUDDING, LANE] += sum(position.puddings)
    # Play the tables' cards one at a time, so that the rules decide which nigiri are on wasabi.
    for cards in zip(*position.tables, strict=True):
        turn = tuple((card,) for card in cards)
        referee.give_hands(turn)
        referee.pick(turn)
        referee.reveal()
