"""Replaying a position's history, so that an agent knows what it would know in a match."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from sushisweep.cards import CHOPSTICKS, PUDDING, dealt_size
from sushisweep.engine.session import Job
from sushisweep.errors import InputError, located
from sushisweep.games.positions import PastTurn, Position
from sushisweep.games.records import card_names, check_deck, table_after
from sushisweep.games.referee import Referee


def replay_history(position: Position, referee: Referee) -> Position:
    """Let the agent watch every earlier turn, and check that they lead to the position.

    Returns the position with the hands and discards that follow from its history filled in.
    """
    turns_per_round = dealt_size(position.players)
    for round_index in range(position.round + 1):
        start = round_index * turns_per_round
        turns = position.history[start : start + turns_per_round]
        referee.give_hands(_deduce_deal(position, turns))
        for turn_index, turn in enumerate(turns):
            with located(f"history of round {round_index + 1}, turn {turn_index + 1}"):
                _expect("the hand", _listed(turn.hand), _listed(referee.hand(position.seat)))
                referee.pick(turn.laid)
            # Some hands may be incomplete, but an agent draws no conclusion until it has seen all.
            referee.engine.run(Job.WATCH, position.seat)
            referee.reveal()
        if round_index < position.round:
            referee.end_round()
    return _check_and_complete(position, referee)


def _deduce_deal(position: Position, turns: Sequence[PastTurn]) -> list[list[int]]:
    """A round's deal: each hand as the seat first saw it, plus the cards taken from it earlier.

    A hand that has not reached the seat yet gets only the cards that were taken from it.
    """
    players = position.players
    hands_held = [*(turn.hand for turn in turns), position.hand]
    deal = []
    for first_holder in range(players):
        arrival_turn = (first_holder - position.seat) % players
        hand = list(hands_held[arrival_turn]) if arrival_turn < len(hands_held) else []
        for turn_index in reversed(range(min(arrival_turn, len(turns)))):
            holder = (first_holder - turn_index) % players
            laid = turns[turn_index].laid[holder]
            if len(laid) > 1 and CHOPSTICKS in hand:  # used chopsticks went into the hand
                hand.remove(CHOPSTICKS)
            hand += laid
        deal.append(hand)
    return deal


def _check_and_complete(position: Position, referee: Referee) -> Position:
    seats = range(position.players)
    round_start = position.round * dealt_size(position.players)
    earlier_rounds = [turn.laid for turn in position.history[:round_start]]
    this_round = [turn.laid for turn in position.history[round_start:]]
    earlier_cards = [table_after(earlier_rounds, seat) for seat in seats]
    hands = tuple(referee.hand(seat) if position.has_seen(seat) else () for seat in seats)

    _expect("scores", position.scores, referee.scores)
    _expect("puddings", position.puddings, [cards.count(PUDDING) for cards in earlier_cards])
    for seat in seats:
        table = table_after(this_round, seat)
        # Which of two chopsticks was handed back is arbitrary, so their places are not compared.
        if _chopsticks_last(position.tables[seat]) != _chopsticks_last(table):
            _expect(f"the table of seat {seat}", _listed(position.tables[seat]), _listed(table))
        if position.hands[seat]:
            _expect(f"the hand of seat {seat}", _listed(position.hands[seat]), _listed(hands[seat]))

    discarded = tuple(sorted(card for cards in earlier_cards for card in cards if card != PUDDING))
    unexplained = Counter(position.discarded) - Counter(discarded)
    if unexplained:
        raise InputError(
            f"'discarded' has cards that history does not: {_listed(unexplained.elements())}; "
            "correct it, or leave it out"
        )
    completed = replace(position, hands=hands, discarded=discarded)
    check_deck(completed.seen_cards(), position.rules)
    return completed


def _chopsticks_last(table: Sequence[int]) -> list[int]:
    return sorted(table, key=lambda card: card == CHOPSTICKS)


def _listed(cards: Iterable[int]) -> str:
    return f"[{', '.join(card_names(cards))}]"


def _expect(what: str, given: object, deduced: object) -> None:
    if given != deduced:
        raise InputError(
            f"{what}: {given} is given, but the history leads to {deduced}; correct one of them"
        )
