"""The attributes of the game and its seats, as graph nodes over the engine's memory.

sushisweep/types.py declares them. Only those that a file reads become nodes, so the rest cost
nothing. The engine stores counts of cards and the points of earlier rounds, and this module
derives the current score from them. It must do so on the graph, because `seat.after(card)` asks
about tables that the engine never holds.
"""

import functools
from collections.abc import Callable

from sushisweep import cards
from sushisweep.cards import CARD_NAMES, CARDS, POINT_SOURCES, ROUNDS, RULE_SETS, dealt_size
from sushisweep.heuristics.language.mistakes import not_among
from sushisweep.heuristics.language.types import FIELDS, TABLE_ALIASES
from sushisweep.heuristics.symbolic.containers import Containers
from sushisweep.heuristics.symbolic.graph import SHORT_TABLE, Node, Varies
from sushisweep.heuristics.symbolic.inputs import (
    ANY,
    LARGEST_RESULT,
    GameSetup,
    Inputs,
    Place,
    switch,
)
from sushisweep.heuristics.symbolic.intervals import Interval
from sushisweep.heuristics.symbolic.state import State
from sushisweep.heuristics.symbolic.values import Container, GameObject, LaidCard, Text, Value
from sushisweep.io import limits

# The keys of each attribute that is read by name.
KEYS: dict[str, tuple[str, ...]] = {
    "table": tuple(FIELDS["table"]),
    "points": POINT_SOURCES,
    "hand": CARD_NAMES,
    "unseen": CARD_NAMES,
    "taken": CARD_NAMES,
    "laid": CARD_NAMES,
    "amaf_value": CARD_NAMES,
    "amaf_visits": CARD_NAMES,
}
# What laying a card adds to a count of the table. Any other count has its card's name, and gets 1.
_ADDED_TO_TABLE = {
    "dumplings": {"dumpling": 1},
    "puddings": {"pudding": 1},
    "maki": cards.MAKI_ICONS,
    "nigiri": cards.NIGIRI_POINTS,
}
# Upper bounds, for the interval analysis.
_MOST_CARDS = dealt_size(cards.MIN_PLAYERS)  # in a hand or on a table
_MOST_POINTS = 1_500
_MOST_ON_TABLE = {
    "maki": max(cards.MAKI_ICONS.values()) * _MOST_CARDS,
    "nigiri": 50,
    "wasabi": max(rules.deck[cards.WASABI] for rules in RULE_SETS.values()),
    "chopsticks": max(rules.deck[cards.CHOPSTICKS] for rules in RULE_SETS.values()),
}


class GameFacts:
    def __init__(
        self, state: State, containers: Containers, inputs: Inputs, setup: GameSetup
    ) -> None:
        self._state = state
        self._graph = state.graph
        self._containers = containers
        self._inputs = inputs
        self._players = setup.players
        self._rules = RULE_SETS[setup.rules]
        self._count = functools.cache(self._uncached_count)
        # The routine that is being built sets these.
        self.lanes_share_turn = False
        self.may_be_over = True
        self.base_value: Callable[[GameObject], Value] = lambda seat: None

    def attribute(self, owner: GameObject, name: str) -> Value:
        if owner.kind == "amaf_value":
            return self._state.float_value(self._amaf(owner, CARD_NAMES.index(name)))
        if owner.kind in KEYS:
            count = self._count(owner, name)
            if owner.kind == "hand":
                self._containers.hand_lists.note_count(count, owner, dealt_size(self._players))
            return self._state.int_value(count)
        if name in KEYS:
            return owner._replace(kind=name)
        value = self._of_game(owner, name) if owner.kind == "game" else self._of_seat(owner, name)
        return self._state.int_value(value) if isinstance(value, Node) else value

    def look_up(self, owner: GameObject, key: Text, default: Value = None) -> Value:
        """`owner[key]`, or with a default `owner.get(key, default)`."""
        state = self._state
        names = {name: name for name in KEYS[owner.kind]}
        if owner.kind == "table":
            names |= TABLE_ALIASES
        matches = [(key.node.equals(state.text_value(text).node), names[text]) for text in names]
        if default is None:
            is_found = self._graph.any_of(match for match, _ in matches)
            self._check_name(~is_found, f"`{owner.kind}` has no", key, KEYS[owner.kind])
        cases = [
            (match, self.attribute(owner, name))
            for match, name in matches
            if not match.is_always(0)
        ]
        if default is not None:
            cases.append((self._graph.true, default))
        return state.select_first(cases)

    def _check_name(
        self, is_wrong: Node, complaint: str, name: Text, known: tuple[str, ...]
    ) -> None:
        if not is_wrong.is_always(0):
            message = not_among(complaint, self._state.constant_text(name) or "", known)
            self._state.check(is_wrong, message)

    def after(self, seat: GameObject, card: Text) -> GameObject:
        self._check_name(card.node >= CARDS, "there is no card", card, CARD_NAMES)
        is_from_hand = self._state.decide(self.holds(seat, card.node))
        return seat._replace(laid=(*seat.laid, LaidCard(seat.seat, card.node, is_from_hand)))

    def holds(self, seat: GameObject, card: Node) -> Node:
        hand = seat._replace(kind="hand")
        card = card.minimum(CARDS - 1)  # a text that is no card has had its fault
        return switch(card, lambda value: self._count(hand, CARD_NAMES[value])) > 0

    # The game and a seat

    def _of_game(self, game: GameObject, name: str) -> Node | Value:
        match name:
            case "round":
                return (self._round() + 1).minimum(ROUNDS)
            case "turn":
                return self._is_over().select(dealt_size(self._players), self._turn())
            case "root_round":
                return self._root_round() + 1
            case "root_turn":
                return self._root_turn()
            case "players":
                return self._graph.node(self._players)
            case "over":
                return self._is_over()
            case "playout":
                return GameObject("playoutsofar", self._graph.zero)
            case "dumpling_points":
                return self._containers.new_list(map(self._state.int_value, self._dumpling_points))
            case "seats":
                seats = map(self._graph.node, range(self._players))
                return self._containers.new_list(GameObject("seat", s, game.laid) for s in seats)
        raise AssertionError(name)

    def _of_seat(self, owner: GameObject, name: str) -> Node | Value:
        seat = owner.seat
        match name:
            case "score":
                return self._score(owner)
            case "hand_size":
                left = self._is_over().select(0, dealt_size(self._players) - self._turn())
                return left - sum(seat.equals(laid.seat) & laid.is_from_hand for laid in owner.laid)
            case "cards":
                return self._cards(owner._replace(kind="hand"))
            case "hand_known":
                return self._is_hand_known(seat)
            case "is_searching":
                return seat.equals(self._searching_seat())
            case "won" | "lost":
                return self._is_over() & self._stored(("frame", name, ANY), seat, 1)
            case "base_value":
                return self.base_value(owner)
            case "rivals":
                rivals = [(seat <= index) + index for index in range(self._players - 1)]
                return self._containers.new_list(owner._replace(seat=rival) for rival in rivals)
            case "receives_from":
                return owner._replace(seat=self._modulo_players(seat + 1))
            case "passes_to":
                return owner._replace(seat=self._modulo_players(seat + (self._players - 1)))
        raise AssertionError(name)

    def _cards(self, hand: GameObject) -> Container:
        runs = [(self._count(hand, card), self._state.text_value(card)) for card in CARD_NAMES]
        entries = self._containers.hand_lists.repeated(runs, dealt_size(self._players))
        return Container(self._state.path, entries)

    def _clock(self, name: str, highest: int) -> Node:
        if self.lanes_share_turn:
            return self._inputs.integer(("game", name), 0, highest, Varies.TURN)
        return self._inputs.integer(("game", f"lane_{name}"), 0, highest)

    def _round(self) -> Node:
        """From 0. It is ROUNDS once the game is over."""
        return self._clock("round", ROUNDS if self.may_be_over else ROUNDS - 1)

    def _turn(self) -> Node:
        return self._clock("turn", dealt_size(self._players) - 1)

    def _root_round(self) -> Node:
        """From 0. Nobody decides in a game that is over."""
        return self._inputs.integer(("frame", "root_round"), 0, ROUNDS - 1, Varies.TURN)

    def _root_turn(self) -> Node:
        last = dealt_size(self._players) - 1
        return self._inputs.integer(("frame", "root_turn"), 0, last, Varies.TURN)

    def progress(self) -> Node:
        """Of the real game: 0 at its first turn, and 1 at its last."""
        turns = dealt_size(self._players)
        return (self._root_round() * turns + self._root_turn()) / (ROUNDS * turns - 1)

    def _is_over(self) -> Node:
        return self._round().equals(ROUNDS)

    def _searching_seat(self) -> Node:
        return self._inputs.integer(("frame", "viewer"), 0, self._players - 1)

    def _modulo_players(self, seat: Node) -> Node:
        laps = seat.quotient(self._players)
        return (seat - laps * self._players).assume_range(0, self._players - 1)

    def _is_hand_known(self, seat: Node) -> Node:
        """The searching seat has seen a hand once that hand has been passed on to this seat."""
        distance = self._searching_seat() - seat
        is_over, turn = self._is_over(), self._turn()
        return is_over | (turn >= (distance < 0).select(distance + self._players, distance))

    def _stored(self, place: Place, index: Node, high: float, low: float = 0) -> Node:
        return self._inputs.indexed(place, index, Interval(float(low), float(high), True))

    # Scores

    @functools.cached_property
    def _dumpling_points(self) -> list[int]:
        steps = self._rules.dumpling_steps + self._rules.dumpling_steps[-1:] * SHORT_TABLE
        return [sum(steps[:count]) for count in range(SHORT_TABLE)]

    def _round_points(self, owner: GameObject, source: str) -> Node:
        """Those that count as soon as the cards are laid, so not for maki or puddings."""
        table = owner._replace(kind="table")
        if source == "dumpling":
            return self._count(table, "dumplings").look_up(self._dumpling_points)
        if source in cards.SETS:
            size, points = cards.SETS[source]
            return self._count(table, source).quotient(size) * points
        return self._count(table, source) if source == "nigiri" else self._graph.zero

    def _score(self, owner: GameObject) -> Node:
        """It is the real score plus a gain, so that `me.after(card).score - me.score` cancels."""
        real = owner._replace(laid=())
        before = [self._round_points(real, source) for source in POINT_SOURCES]
        after = [self._round_points(owner, source) for source in POINT_SOURCES]
        place = "game", "seats", ANY, "banked"
        banked = self._stored(place, owner.seat, _MOST_POINTS, -_MOST_POINTS)
        return banked + sum(before) + sum(new - old for new, old in zip(after, before, strict=True))

    # Counts

    def _uncached_count(self, owner: GameObject, name: str) -> Node:
        seat = owner.seat
        match owner.kind:
            case "hand" | "table" if owner.laid:
                return self._count_after_last_card(owner, name)
            case "hand":  # the engine leaves hands where they were dealt, and moves the seats
                dealt_to = self._modulo_players(seat + self._turn())
                place: Place = "game", "hands", ANY, CARD_NAMES.index(name)
                return self._stored(place, dealt_to, _MOST_CARDS)
            case "table" if name in cards.MAKI_ICONS | cards.NIGIRI_POINTS:
                place = "game", "records", ANY, "table", CARD_NAMES.index(name)
                return self._stored(place, seat, _MOST_CARDS)
            case "table":
                place = "game", "seats", ANY, "table", name
                return self._stored(place, seat, _MOST_ON_TABLE.get(name, _MOST_CARDS))
            case "points":
                place = "game", "records", ANY, "points", POINT_SOURCES.index(name)
                banked = self._stored(place, seat, _MOST_POINTS, -_MOST_POINTS)
                return banked + self._round_points(owner, name)
            case "taken":
                place = "game", "records", ANY, "taken", CARD_NAMES.index(name)
                return self._stored(place, seat, ROUNDS * _MOST_CARDS)
            case "laid":
                place = "frame", "playout", "laid", CARD_NAMES.index(name)
                return self._inputs.integer(place, 0, 2 * ROUNDS * _MOST_CARDS)
            case "unseen":
                return self._unseen(CARD_NAMES.index(name))
            case "amaf_visits":
                return self._amaf(owner, CARD_NAMES.index(name))
        raise AssertionError(owner.kind)

    def _count_after_last_card(self, owner: GameObject, name: str) -> Node:
        *earlier, laid = owner.laid
        before = owner._replace(laid=tuple(earlier))
        is_own_card = owner.seat.equals(laid.seat)

        def added_to(count_name: str) -> Node:
            by_card = _ADDED_TO_TABLE.get(count_name, {count_name: 1})
            added = laid.card.look_up([by_card.get(card, 0) for card in CARD_NAMES])
            return is_own_card.select(added, 0)

        count = self._count(before, name)
        if owner.kind == "hand":
            return (count - (added_to(name) & laid.is_from_hand)).assume_range(0, _MOST_CARDS)
        if name not in ("nigiri", "wasabi"):
            return count + added_to(name)
        uses_wasabi = (added_to("nigiri") > 0) & (self._count(before, "wasabi") > 0)
        if name == "wasabi":
            return (count + added_to(name) - uses_wasabi).assume_range(0, count.high + 1)
        return count + uses_wasabi.select(added_to(name) * cards.WASABI_FACTOR, added_to(name))

    def _unseen(self, card: int) -> Node:
        copies = self._rules.deck[card]
        unseen = copies - self._inputs.integer(("game", "shown", card), 0, copies)
        for seat in map(self._graph.node, range(self._players)):
            is_known = self._is_hand_known(seat)
            unseen -= is_known.select(self._count(GameObject("hand", seat), CARD_NAMES[card]), 0)
        return unseen.assume_range(0, copies)

    def _amaf(self, owner: GameObject, card: int) -> Node:
        if owner.kind == "amaf_visits":
            bounds = Interval(0.0, float(limits.ITERATIONS), is_integer=True)
        else:
            bounds = Interval(-LARGEST_RESULT, LARGEST_RESULT)
        varies = Varies.PLAYOUT if self.lanes_share_turn else Varies.LANE
        return self._inputs.indexed(("frame", owner.kind, ANY, card), owner.seat, bounds, varies)
