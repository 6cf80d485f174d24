"""What a heuristic's expressions stand for while it is unrolled for a number of players."""

import functools
from dataclasses import dataclass
from typing import Any

from sushisweep.cards import CARD_NAMES, ROUNDS, dealt_size
from sushisweep.errors import InputError
from sushisweep.heuristics.graph import Graph, Node, Number
from sushisweep.heuristics.maths import Check
from sushisweep.heuristics.program import Op
from sushisweep.heuristics.syntax import FIELDS, not_among


@dataclass(frozen=True)
class Thing:
    """The game, a seat, its table or its hand, or a piece of text."""

    kind: str
    number: Number = 0  # of the seat, or of the text


@dataclass(frozen=True)
class Items:
    """A list. After a comprehension's `if`, an item is there only in some games."""

    entries: tuple[tuple[Number, Any], ...]


@dataclass(frozen=True)
class Lookup:
    """A dictionary."""

    entries: tuple[tuple[Any, Any], ...]


Value = Number | Thing | Items | Lookup

_MOST_ON_TABLE = {"maki": 30, "nigiri": 50, "wasabi": 6, "chopsticks": 4, "puddings": 10}
_SEAT_NUMBERS = {
    "score": (Op.SCORE, -6, 1_500),
    "hand_size": (Op.HAND_SIZE, 0, 10),
    "hand_known": (Op.HAND_KNOWN, 0, 1),
    "won": (Op.WON, 0, 1),
    "lost": (Op.LOST, 0, 1),
    "base_value": (Op.BASE_VALUE, -1e9, 1e9),
}
_SHORT_TABLE = 6  # longer tables of constants are looked up, and not searched


def listed(values: Any) -> Items:
    return Items(tuple((1, value) for value in values))


def kind_of(value: Value) -> str:
    kinds = {Items: "list", Lookup: "dictionary"}
    return value.kind if isinstance(value, Thing) else kinds.get(type(value), "number")


class Values(Graph):
    def __init__(self, players: int) -> None:
        super().__init__()
        self.players, self.texts = players, list(CARD_NAMES)
        self.card: Thing | None = None  # the argument of `card_value`

    def text(self, text: str) -> Thing:
        if text not in self.texts:
            self.texts.append(text)
        return Thing("text", self.texts.index(text))

    def spelling(self, value: Value) -> str | None:
        """Of a text that is the same in every game."""
        if isinstance(value, Thing) and value.kind == "text" and not isinstance(value.number, Node):
            return self.texts[int(value.number)]
        return None

    def number(self, value: Value) -> Number:
        if isinstance(value, Thing | Items | Lookup):
            fields = FIELDS.get(kind_of(value), ())
            fix = f", such as its `.{fields[0]}`" if fields else ""
            raise InputError(f"this needs a number{fix}, and not a {kind_of(value)}")
        return value

    def is_true(self, value: Value) -> Number:
        if isinstance(value, Items):
            return self.any_of((there for there, _ in value.entries))
        if isinstance(value, Lookup):
            return bool(value.entries)
        return True if isinstance(value, Thing) else self.truth(value)

    def merge(self, truth: Number, yes: Value, no: Value) -> Value:
        """`yes` in the games where the truth holds, and `no` in the others."""
        if not isinstance(truth, Node) or yes is no:
            return yes if truth else no
        if isinstance(yes, Thing) and isinstance(no, Thing) and yes.kind == no.kind:
            return Thing(yes.kind, self.select(truth, yes.number, no.number))
        if isinstance(yes, Items) and isinstance(no, Items):
            pairs = zip(yes.entries, no.entries, strict=False)
            shared = [
                (self.select(truth, a[0], b[0]), self.merge(truth, a[1], b[1])) for a, b in pairs
            ]
            for side, holds in ((yes, truth), (no, self.opposite(truth))):
                shared += [
                    (self.both(there, holds), one) for there, one in side.entries[len(shared) :]
                ]
            return Items(tuple(shared))
        if (
            isinstance(yes, Lookup)
            and isinstance(no, Lookup)
            and dict(yes.entries).keys() == dict(no.entries).keys()
        ):
            others = dict(no.entries)
            return Lookup(
                tuple((key, self.merge(truth, one, others[key])) for key, one in yes.entries)
            )
        if {kind_of(yes), kind_of(no)} != {"number"}:
            raise InputError(
                f"this is a {kind_of(yes)} in one case and a different {kind_of(no)} in "
                "another; make them alike"
            )
        return self.select(truth, self.number(yes), self.number(no))

    def same(self, a: Value, b: Value) -> Number:
        if isinstance(a, Thing) and isinstance(b, Thing) and a.kind == b.kind:
            for one, other in ((a, b), (b, a)):
                name = self.spelling(other)
                if one is self.card and name not in (None, *CARD_NAMES):  # it would never match
                    raise InputError(not_among("there is no card", str(name), CARD_NAMES))
            return self.equal(a.number, b.number)
        if {kind_of(a), kind_of(b)} != {"number"}:
            raise InputError(
                f"a {kind_of(a)} cannot be compared with a {kind_of(b)}; compare numbers, "
                "seats or cards"
            )
        return self.equal(self.number(a), self.number(b))

    def items(self, value: Value) -> tuple[tuple[Number, Any], ...]:
        if isinstance(value, Lookup):
            return listed(key for key, _ in value.entries).entries
        if not isinstance(value, Items):
            raise InputError(
                f"a {kind_of(value)} has no items to count or loop over; "
                "use a list, such as `game.seats` or `me.rivals`"
            )
        return value.entries

    def whole_list(self, value: Value) -> list[Any]:
        if any(isinstance(there, Node) for there, _ in self.items(value)):
            raise InputError("this needs a list of fixed length; remove the comprehension's `if`")
        return [one for _, one in self.items(value)]

    def length(self, value: Value) -> Number:
        return functools.reduce(self.add, [0.0, *(there for there, _ in self.items(value))])

    def first_of(self, cases: list[tuple[Number, Value]], otherwise: Value | None = None) -> Value:
        """The value of the first case that holds. Without `otherwise`, one must."""
        cases = [case for case in cases if isinstance(case[0], Node) or case[0]]
        result = otherwise if otherwise is not None else cases.pop()[1] if cases else 0
        for truth, value in reversed(cases):
            result = self.merge(truth, value, result)
        return result

    def look_up(
        self, check: Check, table: Lookup, key: Value, otherwise: Value | None = None
    ) -> Value:
        cases = [(self.same(key, known), value) for known, value in reversed(table.entries)]
        if otherwise is None:
            found = self.any_of((truth for truth, _ in cases))
            name = self.spelling(key)
            missing = f"the key '{name}' is" if name else "the key is"
            keys = ", ".join(
                self.spelling(one) or f"{one:g}"
                for one, _ in table.entries[:12]
                if self.spelling(one) or isinstance(one, int | float)
            )
            check(
                self.opposite(found),
                f"{missing} not in the dictionary, which has {keys or 'others'}",
            )
        return self.first_of(cases, otherwise)

    def index(self, check: Check, container: Value, key: Value) -> Value:
        if isinstance(container, Lookup):
            return self.look_up(check, container, key)
        if isinstance(container, Thing) and container.kind in ("hand", "table"):
            raise InputError(
                f"write `getattr({container.kind}, name)`, or `{container.kind}.tempura`"
            )
        entries, place, length = self.items(container), self.number(key), self.length(container)
        check(
            self.less(self.floor(place), place) if self.floor(place) is not place else 0,
            "an index that is not whole",
        )
        place = self.select(self.less(place, 0), self.add(place, length), place)
        check(
            self.either(self.less(place, 0), self.at_most(length, place)), "an index out of range"
        )
        constants = tuple(
            one for there, one in entries if there == 1 and isinstance(one, int | float)
        )
        if isinstance(place, Node) and len(constants) == len(entries) > _SHORT_TABLE:
            whole = all(float(one).is_integer() for one in constants)
            return self.node(Op.LOOK_UP, (place,), constants, whole, constants)
        cases: list[tuple[Number, Value]] = []
        before: Number = 0
        for there, one in entries:
            cases.append((self.both(there, self.equal(place, before)), one))
            before = self.add(before, there)
        return self.first_of(cases)

    def field(self, owner: Thing, name: str) -> Value:
        if owner.kind == "game":
            return self._of_game(name)
        seats = range(self.players)
        return self.first_of(
            [(self.equal(owner.number, s), self._of_seat(owner.kind, s, name)) for s in seats]
        )

    def _of_game(self, name: str) -> Value:
        if name in ("players", "seats"):
            seats = listed(Thing("seat", seat) for seat in range(self.players))
            return seats if name == "seats" else self.players
        op, *ends = {
            "round": (Op.ROUND, 1, ROUNDS),
            "over": (Op.OVER, 0, 1),
            "turn": (Op.TURN, 0, dealt_size(self.players)),
        }[name]
        return self.node(Op(op), (), tuple(ends), True)

    def _of_seat(self, kind: str, seat: int, name: str) -> Value:
        if kind != "seat":
            op, most = (Op.HAND, 10) if kind == "hand" else (Op.TABLE, _MOST_ON_TABLE.get(name, 10))
            return self.node(op, (), (0, most), True, (seat, FIELDS[kind].index(name)))
        if name in _SEAT_NUMBERS:
            op, low, high = _SEAT_NUMBERS[name]
            return self.node(op, (), (low, high), op != Op.BASE_VALUE, (seat,))
        if name == "rivals":
            return listed(Thing("seat", other) for other in range(self.players) if other != seat)
        if name in ("table", "hand"):
            return Thing(name, seat)
        return Thing("seat", (seat + (1 if name == "receives_from" else -1)) % self.players)
