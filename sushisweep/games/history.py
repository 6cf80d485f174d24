"""Replaying a position's history, so that an agent knows what it would know in a match."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from sushisweep.cards import CHOPSTICKS, PUDDING, dealt_size
from sushisweep.engine.session import Job
from sushisweep.errors import InputError, located
from sushisweep.games.positions import PastTurn, Position
from sushisweep.games.records import Cards, card_names, check_deck, table_after
from sushisweep.games.referee import Referee


def relive(position: Position, referee: Referee) -> Position:
    """Let the seated agent watch every earlier turn. Returns the position with what they reveal."""
    size = dealt_size(position.players)
    for index in range(position.round + 1):
        turns = position.history[index * size : (index + 1) * size]
        referee.give_hands(_deduce_deal(position, turns))
        for turn, past in enumerate(turns):
            with located(f"history of round {index + 1}, turn {turn + 1}"):
                _expect("the hand", _names(past.hand), _names(referee.hand(position.seat)))
                referee.pick(past.laid)
            referee.engine.run(Job.WATCH, position.seat)  # it waits until all hands are seen
            referee.reveal()
        if index < position.round:
            referee.end_round()
    return _completed(position, referee)


def _deduce_deal(position: Position, turns: Sequence[PastTurn]) -> list[list[int]]:
    """Each hand as first seen, with the cards taken from it put back. Unseen cards are left out."""
    players, deal = position.players, []
    held = [*(past.hand for past in turns), position.hand]
    for first_holder in range(players):
        arrives = (first_holder - position.seat) % players
        hand = list(held[arrives]) if arrives < len(held) else []
        for turn in reversed(range(min(arrives, len(turns)))):
            laid = turns[turn].laid[(first_holder - turn) % players]
            if len(laid) > 1 and CHOPSTICKS in hand:
                hand.remove(CHOPSTICKS)
            hand += laid
        deal.append(hand)
    return deal


def _table(turns: Sequence[PastTurn], seat: int) -> list[int]:
    return table_after((past.laid for past in turns), seat)


def _completed(position: Position, referee: Referee) -> Position:
    """Check the position against its history, and add the hands and discards that it left out."""
    start, seats = position.round * dealt_size(position.players), range(position.players)
    earlier = [_table(position.history[:start], seat) for seat in seats]
    hands = tuple(referee.hand(seat) if position.has_seen(seat) else () for seat in seats)
    _expect("scores", position.scores, referee.scores)
    _expect("puddings", position.puddings, [cards.count(PUDDING) for cards in earlier])
    for seat in seats:
        given, table = position.tables[seat], _table(position.history[start:], seat)
        # Which of two chopsticks went back is anyone's choice, and their place changes nothing.
        if _chopsticks_last(given) != _chopsticks_last(table):
            _expect(f"the table of seat {seat}", _names(given), _names(table))
        if position.hands[seat]:
            _expect(f"the hand of seat {seat}", _names(position.hands[seat]), _names(hands[seat]))
    discarded = tuple(sorted(card for cards in earlier for card in cards if card != PUDDING))
    if extra := Counter(position.discarded) - Counter(discarded):
        raise InputError(
            f"'discarded' has cards that history does not: {_names(tuple(extra.elements()))}; "
            "correct it, or leave it out"
        )
    completed = replace(position, hands=hands, discarded=discarded)
    check_deck(completed.seen_cards(), position.rules)
    return completed


def _chopsticks_last(table: Sequence[int]) -> Cards:
    return tuple(sorted(table, key=lambda card: card == CHOPSTICKS))


def _names(cards: Sequence[int]) -> str:
    return f"[{', '.join(card_names(cards))}]"


def _expect(what: str, given: object, deduced: object) -> None:
    if given != deduced:
        raise InputError(f"{what}: {given} is given, but the history leads to {deduced}; fix one")
