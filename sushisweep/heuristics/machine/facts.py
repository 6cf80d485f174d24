"""What a file reads of a game, from the engine's rows. A fact that no file reads costs nothing."""

import functools
from collections.abc import Callable
from dataclasses import dataclass

from sushisweep import cards
from sushisweep.cards import CARD_NAMES, CARDS, POINT_SOURCES, ROUNDS, RULE_SETS, dealt_size
from sushisweep.heuristics.language.kinds import FIELDS, TABLE_ALIASES
from sushisweep.heuristics.language.mistakes import not_among
from sushisweep.heuristics.machine.containers import Containers
from sushisweep.heuristics.machine.graph import SHORT_TABLE, Node, Op, Varies
from sushisweep.heuristics.machine.values import Guard, Text, Thing, Value
from sushisweep.io import limits

Place = tuple[str | int, ...]  # a path through the engine's structs, such as ("game", "turn")
ANY = -1  # in a place, for an index that is the same in all lanes
Reader = Callable[[Place], float]

NAMES = {
    "table": tuple(FIELDS["table"]), "points": POINT_SOURCES,
    **dict.fromkeys(("hand", "unseen", "taken", "amaf_value", "amaf_visits"), CARD_NAMES),
}  # fmt: skip
LARGEST_RESULT = 1e12  # sums of them must stay far from the search's own sentinels
LARGEST_TOTAL = 1e18
_MOST_CARDS = dealt_size(cards.MIN_PLAYERS)  # in a hand or on a table
_SUBJECTS = 32  # more than a node has choices
_MOST_POINTS = 1_500
_MOST_ON_TABLE = {"maki": 3 * _MOST_CARDS, "nigiri": 50, "wasabi": 6, "chopsticks": 4}
# What laying each card adds to a row of the table. Nigiri and wasabi depend on the table too.
_ADDS = {
    "dumplings": {"dumpling": 1}, "puddings": {"pudding": 1},
    "maki": {"maki1": 1, "maki2": 2, "maki3": 3}, "nigiri": {"egg": 1, "salmon": 2, "squid": 3},
}  # fmt: skip


@dataclass(frozen=True)
class Table:
    players: int
    rules: str


class Facts(Containers):
    def __init__(self, table: Table, reader: Reader | None = None) -> None:
        """With a reader, facts are those of one game, and everything is worked out at once."""
        super().__init__()
        self.players, self._rules, self._reader = table.players, RULE_SETS[table.rules], reader
        self.is_in_step = False  # all lanes stand at one turn
        self.may_be_over = True
        self.asked: Guard = ()  # where the function is called at all
        self.base_value: Callable[[Thing], Value] = lambda _: None
        self._count = functools.cache(self._count_of)
        self.start_drawing(self.graph.zero)

    def read(
        self, place: Place, low: float, high: float, varies: int = Varies.LANE, *index: Node
    ) -> Node:
        """It is a whole number if `low` is an int."""
        if self._reader:
            return self.graph.node(self._reader(place))
        return self.graph.input(place, low, high, isinstance(low, int), varies, *index)

    def start_drawing(self, subject: Node) -> None:
        """Each card or child has random numbers of its own."""
        self._subject, self._draws = subject, self.graph.zero

    def draw(self) -> Node:
        number, luck = (
            self._draws * _SUBJECTS + self._subject,
            self.read(("scene", "luck"), -(2**31), 2**31),
        )
        self._draws += self.graph.all_of(one for one in self.live if one not in self.asked)
        return self.graph.make(Op.RANDOM, luck, number)

    def _clock(self, name: str, high: int) -> Node:
        if self.is_in_step:
            return self.read(("game", name), 0, high, Varies.TURN)
        return self.read(("game", f"lane_{name}"), 0, high)

    @property
    def _round(self) -> Node:
        return self._clock("round", ROUNDS - 1 + self.may_be_over)

    @property
    def _turn(self) -> Node:
        return self._clock("turn", dealt_size(self.players) - 1)

    @property
    def _over(self) -> Node:
        return self._round.equals(ROUNDS)

    def _by(self, index: Node, row: Callable[[int], Node]) -> Node:
        choices = range(int(index.low), int(index.high) + 1)
        result = row(choices[-1])
        for choice in choices[-2::-1]:
            result = index.equals(choice).where(row(choice), result)
        return result

    def _row(
        self, index: Node, place: Place, high: float, low: float = 0, varies: int = Varies.LANE
    ) -> Node:
        """Of the seat or hand that `index` has in place of ANY."""
        if index.level == 0 and not index.is_constant:
            return self.read(place, low, high, varies, index)
        return self._by(
            index,
            lambda one: self.read(tuple(one if x == ANY else x for x in place), low, high, varies),
        )

    def _of_seat(self, seat: Node, rows: str, path: Place, high: int, low: int = 0) -> Node:
        return self._row(seat, ("game", rows, ANY, *path), high, low)

    def _amaf(self, thing: Thing, card: int) -> Node:
        varies = Varies.PLAYOUT if self.is_in_step else Varies.LANE
        low, high = (
            (0, limits.ITERATIONS)
            if thing.kind == "amaf_visits"
            else (-LARGEST_RESULT, LARGEST_RESULT)
        )
        return self._row(thing.seat, ("scene", thing.kind, ANY, card), high, low, varies)

    def _wrapped(self, seat: Node) -> Node:
        """Round the table, from a number that is not negative."""
        turns = self.graph.make(Op.QUOTIENT, seat, self.graph.node(self.players))
        return (seat - turns * self.players).within(0, self.players - 1)

    def _is_known(self, seat: Node) -> Node:
        passes = self.read(("scene", "viewer"), 0, self.players - 1) - seat
        return self._over | (self._turn >= (passes < 0).where(passes + self.players, passes))

    def field(self, thing: Thing, name: str) -> Value:
        if thing.kind == "amaf_value":
            return self.real(self._amaf(thing, CARD_NAMES.index(name)))
        if thing.kind in NAMES:
            return self.whole(self._count(thing, name))
        if name in NAMES:
            return thing._replace(kind=name)
        found = self._of_game(thing, name) if thing.kind == "game" else self._of_a_seat(thing, name)
        return self.whole(found) if isinstance(found, Node) else found

    def named(self, thing: Thing, name: Text, default: Value = None) -> Value:
        """`thing[name]`."""
        names = NAMES[thing.kind]
        matches = [(name.node.equals(self.text(one).node), one) for one in names]
        if thing.kind == "table":
            for alias, field in TABLE_ALIASES.items():
                matches.append((name.node.equals(self.text(alias).node), field))
        if default is None and not (found := self.graph.any_of(match for match, _ in matches)).is_(
            1
        ):
            self.check(
                ~found, not_among(f"a {thing.kind} has no", self.spelling(name) or "", names)
            )
        cases = [(match, self.field(thing, one)) for match, one in matches if not match.is_(0)]
        return self.first_of(cases + [(self.graph.one, default)] * (default is not None))

    def after(self, seat: Thing, card: Text) -> Thing:
        if not (is_wrong := card.node >= CARDS).is_(0):
            self.check(
                is_wrong, not_among("there is no card", self.spelling(card) or "", CARD_NAMES)
            )
        return seat._replace(
            laid=(*seat.laid, (seat.seat, card.node, self.given(self.holds(seat, card.node))))
        )

    def holds(self, seat: Thing, card: Node) -> Node:
        hand = seat._replace(kind="hand")
        return (
            self._by(card.within(0, CARDS - 1), lambda kind: self._count(hand, CARD_NAMES[kind]))
            > 0
        )

    def _of_game(self, game: Thing, name: str) -> Node | Value:
        match name:
            case "round":
                return (self._round + 1).minimum(ROUNDS)
            case "turn":
                return self._over.where(dealt_size(self.players), self._turn)
            case "players":
                return self.graph.node(self.players)
            case "over":
                return self._over
            case "dumpling_points":
                return self.listed(map(self.whole, self._dumpling_points))
        seats = map(self.graph.node, range(self.players))
        return self.listed(Thing("seat", seat, game.laid) for seat in seats)

    def _of_a_seat(self, thing: Thing, name: str) -> Node | Value:
        seat = thing.seat
        match name:
            case "score":
                return self._score(thing)
            case "hand_size":
                left = self._over.where(0, dealt_size(self.players) - self._turn)
                return left - sum(seat.equals(holder) & held for holder, _, held in thing.laid)
            case "hand_known":
                return self._is_known(seat)
            case "is_searching":
                return seat.equals(self.read(("scene", "viewer"), 0, self.players - 1))
            case "won" | "lost":
                return self._over & self._row(seat, ("scene", name, ANY), 1)
            case "base_value":
                return self.base_value(thing)
            case "rivals":
                others = ((seat <= place) + place for place in range(self.players - 1))
                return self.listed(thing._replace(seat=other) for other in others)
        step = 1 if name == "receives_from" else self.players - 1
        return thing._replace(seat=self._wrapped(seat + step))

    @property
    def _dumpling_points(self) -> list[int]:
        steps = self._rules.dumpling_steps + self._rules.dumpling_steps[-1:] * SHORT_TABLE
        return [sum(steps[:count]) for count in range(SHORT_TABLE)]

    def _round_points(self, thing: Thing, source: str) -> Node:
        """Those that count as soon as the cards are laid."""
        table = thing._replace(kind="table")
        if source == "dumpling":
            return self._count(table, "dumplings").look_up(self._dumpling_points)
        if source in cards.SETS:
            size, points = cards.SETS[source]
            return (
                self.graph.make(Op.QUOTIENT, self._count(table, source), self.graph.node(size))
                * points
            )
        return self._count(table, source) if source == "nigiri" else self.graph.zero

    def _score(self, thing: Thing) -> Node:
        bare = thing._replace(laid=())
        before, after = (
            [self._round_points(one, source) for source in POINT_SOURCES] for one in (bare, thing)
        )
        banked = self._of_seat(thing.seat, "seats", ("banked",), _MOST_POINTS, -_MOST_POINTS)
        return banked + sum(before) + sum(new - old for new, old in zip(after, before, strict=True))

    def _count_of(self, thing: Thing, name: str) -> Node:
        seat, card = thing.seat, CARD_NAMES.index(name) if name in CARD_NAMES else 0
        match thing.kind:
            case "points":
                earlier = ("points", POINT_SOURCES.index(name))
                return self._of_seat(
                    seat, "records", earlier, _MOST_POINTS, -_MOST_POINTS
                ) + self._round_points(thing, name)
            case "amaf_visits":
                return self._amaf(thing, card)
            case "taken":
                return self._of_seat(seat, "records", ("taken", card), ROUNDS * _MOST_CARDS)
            case "unseen":
                return self._unseen(card)
        if thing.laid:
            return self._with_card(thing, name)
        if thing.kind == "hand":
            held = self._wrapped(seat + self._turn)
            return self._row(held, ("game", "hands", ANY, card), _MOST_CARDS)
        if name in _ADDS["maki"] | _ADDS["nigiri"]:
            return self._of_seat(seat, "records", ("table", card), _MOST_CARDS)
        return self._of_seat(seat, "seats", ("table", name), _MOST_ON_TABLE.get(name, _MOST_CARDS))

    def _with_card(self, thing: Thing, name: str) -> Node:
        before, (holder, card, is_held) = thing._replace(laid=thing.laid[:-1]), thing.laid[-1]
        is_own = thing.seat.equals(holder)

        def adds(row: str) -> Node:
            return is_own.where(
                card.look_up([_ADDS.get(row, {row: 1}).get(one, 0) for one in CARD_NAMES]), 0
            )

        count = self._count(before, name)
        if thing.kind == "hand":
            return (count - (adds(name) & is_held)).within(0, _MOST_CARDS)
        if name not in ("nigiri", "wasabi"):
            return count + adds(name)
        on_wasabi = (adds("nigiri") > 0) & (self._count(before, "wasabi") > 0)
        if name == "wasabi":
            return (count + adds(name) - on_wasabi).within(0, count.high + 1)
        return count + on_wasabi.where(adds(name) * cards.WASABI_FACTOR, adds(name))

    def _unseen(self, card: int) -> Node:
        copies = self._rules.deck[card]
        left = copies - self.read(("game", "shown", card), 0, copies)
        for seat in map(self.graph.node, range(self.players)):
            left -= self._is_known(seat).where(
                self._count(Thing("hand", seat), CARD_NAMES[card]), 0
            )
        return left.within(0, copies)
