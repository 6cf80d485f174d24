"""Types, which are inferred by letting values flow until nothing changes.

Numbers widen as they flow. Containers that meet become one type, so that a list which two names
share never needs converting.
"""

from sushisweep import types
from sushisweep.errors import InputError

_OBJECTS = (
    types.Game, types.Seat, types.Table, types.Hand, types.Points, types.CardValues, types.Child,
    types.Node,
)  # fmt: skip
FIELDS = {kind.__name__.lower(): kind.__annotations__ for kind in _OBJECTS}
TABLE_ALIASES = {"dumpling": "dumplings", "pudding": "puddings"}  # so that `table[card]` works
CARD_COUNTS = ("table", "hand", "counts")
NUMBERS = ("truth", "whole", "real")  # each holds the one before
# A "sequence" may be a list or a tuple. A "card_view" is a hand's or table's keys, values or items.
SEQUENCES = ("list", "tuple", "set", "generator", "sequence", "card_view")
COUNTS = ("table", "hand", "points", "counts")  # whole numbers by name; the last may be any of them
BY_NAME = (*COUNTS, "cardvalues")
_WORDS = {
    "truth": "number", "whole": "number", "real": "number", "dict": "dictionary",
    "sequence": "list", "counts": "hand or table", "cardvalues": "table of values by card",
    "points": "table of points", "nothing": "call that returns nothing",
    "card_view": "view of a hand or table",
}  # fmt: skip


class Type:
    """Of a container, `slots` has each place's own type for as long as its shape is fixed."""

    __slots__ = ("_kind", "_parts", "_same", "_slots")

    def __init__(self, kind: str = "unknown", slots: dict[object, "Type"] | None = None) -> None:
        self._kind, self._slots = kind, slots
        self._parts: dict[str, Type] = {}
        self._same: Type | None = None

    @property
    def root(self) -> "Type":
        found = self
        while found._same:
            found = found._same
        return found

    @property
    def kind(self) -> str:
        return self.root._kind

    @property
    def slots(self) -> dict[object, "Type"] | None:
        return self.root._slots

    @property
    def item(self) -> "Type":
        """A list's items, or a dictionary's values. See `Inference.items_of`."""
        return self.root._parts.setdefault("item", Type())

    @property
    def key(self) -> "Type":
        return self.root._parts.setdefault("key", Type())

    @property
    def is_container(self) -> bool:
        return self.kind in SEQUENCES or self.kind == "dict"

    def depth(self, known: dict["Type", int]) -> int:
        if self.root not in known:
            inner = [*self.root._parts.values(), *(self.slots or {}).values()]
            known[self.root] = 1 + max((one.depth(known) for one in inner), default=0)
        return known[self.root]

    def __str__(self) -> str:
        return _WORDS.get(self.kind, self.kind)


def common_kind(one: Type, other: Type) -> str:
    kinds = {one.kind, other.kind} - {"unknown"}
    if len(kinds) < 2:
        return kinds.pop() if kinds else "unknown"
    if kinds <= {*NUMBERS}:
        return max(kinds, key=NUMBERS.index)
    if kinds <= {*COUNTS}:
        return "counts"
    if kinds <= {"list", "tuple", "sequence", "card_view"}:
        return "sequence"
    raise InputError(f"this is a {one} in one case and a {other} in another; make them alike")


class Inference:
    def __init__(self) -> None:
        self.has_changed = False
        self.types: dict[object, Type] = {}
        self.text_flows: list[tuple[Type, Type]] = []

    def at(self, site: object, kind: str = "unknown", slots: list[object] | None = None) -> Type:
        """The type that belongs to one place in the file, in every pass."""
        if site not in self.types:
            own = None if slots is None else {key: Type() for key in slots}
            self.types[site], self.has_changed = Type(kind, own), True
        return self.types[site]

    def flow(self, source: Type, target: Type) -> Type:
        if source.is_container:
            self.unite(target, source)
        else:
            self._widen(target.root, common_kind(target, source))
        if source.kind == "text":
            self.text_flows.append((source, target))
        return target

    def unite(self, one: Type, other: Type) -> None:
        one, other = one.root, other.root
        if one is other:
            return
        if one.kind == "unknown":
            one, other = other, one
        kind = common_kind(one, other)
        if other.is_container and (one.slots or {}).keys() != (other.slots or {}).keys():
            self.loosen(one)
            self.loosen(other)
        pairs = [(one._parts.setdefault(name, part), part) for name, part in other._parts.items()]
        pairs += [
            (slot, other.slots[key]) for key, slot in (one.slots or {}).items() if other.slots
        ]
        other._same, one._kind, self.has_changed = one, kind, True
        try:
            for pair in pairs:
                self.unite(*pair)
        except InputError:  # apart again, so that the next pass finds the same mistake
            other._same = None
            raise

    def items_of(self, container: Type) -> Type:
        """For a use that may reach any place, so that all must have one type."""
        for slot in (container.slots or {}).values():
            self.unite(container.item, slot)
        return container.item

    def loosen(self, container: Type) -> Type:
        """For a container whose shape can change. Returns the type of its items."""
        item = self.items_of(container)
        self.has_changed |= container.slots is not None
        container.root._slots = None
        return item

    def _widen(self, target: Type, kind: str) -> None:
        self.has_changed |= target._kind != kind
        target._kind = kind
