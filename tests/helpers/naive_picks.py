"""The game as a search sees it: one pick at a time, and the cards revealed once all are down."""

import copy
from collections import Counter
from typing import NamedTuple

from naive_game import DECK

KINDS = list(DECK)


class Pick(NamedTuple):
    position: int  # in the hand
    card: str
    wants_second: bool = False  # it uses chopsticks, so the same seat picks again

    @property
    def kind(self):
        return KINDS.index(self.card)


class PickState:
    """A NaiveGame, with the picks of this turn that lie face down."""

    def __init__(self, game, mover, first=None):
        """With `first`, the mover has made that pick and owes its second."""
        self.game = game
        self.mover = mover
        self.last_mover = mover
        self.face_down = [[] for _ in range(game.players)]
        self.played = []  # every pick since the search began, with its seat
        self.revealed = Counter()  # of those, by seat and kind of card, the copies laid
        self.iteration = 0
        self.rollout_picks = 0
        self.picks_at_reveal = 0, 0
        if first:
            self.face_down[mover].append(first)

    @property
    def is_second(self):
        return bool(self.face_down[self.mover])

    @property
    def picks_so_far(self):
        """Those of the tree, and those of the rollout."""
        return len(self.played) - self.rollout_picks, self.rollout_picks

    def copy(self):
        """To be read later."""
        copied = copy.copy(self)
        copied.game = self.game.copy()
        copied.face_down = [*map(list, self.face_down)]
        copied.played = list(self.played)
        copied.revealed = self.revealed.copy()
        return copied

    @property
    def opens_round(self):
        return self.game.turn == 0 and not any(self.face_down)

    def cards_on_offer(self):
        """By position. A hand is sorted, and a first pick has left it."""
        cards = sorted(self.game.hands[self.mover], key=KINDS.index)
        if self.is_second:
            cards.remove(self.face_down[self.mover][0].card)
        return dict(enumerate(cards))

    def legal_picks(self):
        singles = [Pick(position, card) for position, card in self.cards_on_offer().items()]
        has_chopsticks = "chopsticks" in self.game.tables[self.mover]
        if has_chopsticks and len(singles) > 1 and not self.is_second:
            return singles + [pick._replace(wants_second=True) for pick in singles]
        return singles

    def play(self, pick):
        """Seats pick in order. The last of a turn opens the next, and seat 0 opens a round."""
        self.played.append((self.mover, pick))
        self.face_down[self.mover].append(pick)
        self.last_mover = self.mover
        if pick.wants_second:
            return
        if not all(self.face_down):
            self.mover = (self.mover + 1) % self.game.players
            return
        self.reveal()
        self.picks_at_reveal = self.picks_so_far
        for seat, picks in enumerate(self.face_down):
            self.revealed.update((seat, pick.card) for pick in picks)
            picks.clear()
        if self.game.turn == 0:
            self.mover = 0

    def reveal(self):
        self.game.play([[pick.card for pick in picks] for picks in self.face_down])
