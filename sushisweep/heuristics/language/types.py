"""The types of the IR, and the constraints between them.

Where a value is assigned, passed or returned, its type *flows* into the type of its destination.

- Numbers widen along bool < int < float, and only in the direction of the flow.
- Containers are unified: the two types become one, by union-find, as in Hindley-Milner type
  inference. So a list that two variables share has one type, and never needs converting.
- None has the kind null. A type that it flows into keeps its own kind, and becomes *optional*.

Types only ever widen or merge, so repeating all the flows reaches a fixed point.
"""

from typing import Literal, cast, get_args

from sushisweep import types as public
from sushisweep.errors import InputError

NumberKind = Literal["bool", "int", "float"]
SequenceKind = Literal[
    "list",
    "tuple",
    "set",
    "generator",
    "sequence",  # a list or a tuple, so it cannot be changed
    "card_view",  # the keys, values or items of a hand or table
]
# The classes of sushisweep/types.py. "counts" may be a hand, a table or points.
ObjectKind = Literal[
    "game",
    "seat",
    "child",
    "node",
    "playout",
    "playoutsofar",
    "table",
    "hand",
    "points",
    "cardvalues",
    "counts",
]
Kind = NumberKind | SequenceKind | ObjectKind | Literal["dict", "str", "null", "none", "unknown"]

NUMBERS: tuple[Kind, ...] = get_args(NumberKind)  # from the narrowest to the widest
SEQUENCES: tuple[Kind, ...] = get_args(SequenceKind)
WITH_IDENTITY: tuple[Kind, ...] = ("seat", "child")  # these can be compared, and be keys
INDEXABLE: tuple[Kind, ...] = ("list", "tuple", "sequence")
CARD_COUNTS: tuple[Kind, ...] = ("table", "hand", "counts")
COUNTS: tuple[Kind, ...] = (*CARD_COUNTS, "points")
BY_NAME: tuple[Kind, ...] = (*COUNTS, "cardvalues")  # read as `hand[card]`

INT_LIMIT = 2**31  # the type int is Java's. A whole number that may not fit gets the type float.

_CLASSES: dict[Kind, type] = {
    "game": public.Game,
    "seat": public.Seat,
    "child": public.Child,
    "node": public.Node,
    "playout": public.Playout,
    "playoutsofar": public.PlayoutSoFar,
    "table": public.Table,
    "hand": public.Hand,
    "points": public.Points,
    "cardvalues": public.CardValues,
}
# The attributes of each kind of object, with their annotations.
FIELDS = {kind: declaration.__annotations__ for kind, declaration in _CLASSES.items()}
TABLE_ALIASES = {"dumpling": "dumplings", "pudding": "puddings"}  # so that `table[card]` works

_IN_MESSAGES: dict[Kind, str] = {
    "bool": "number",
    "int": "number",
    "float": "number",
    "str": "text",
    "null": "None",
    "none": "call that returns nothing",
    "dict": "dictionary",
    "sequence": "list",
    "card_view": "view of a hand or table",
    "counts": "hand or table",
    "cardvalues": "table of values by card",
    "points": "table of points",
    "playoutsofar": "game's playout",
}


def kind_of(python_type: type) -> Kind:
    """Of bool, int, float or str, or of a class in sushisweep/types.py."""
    return cast(Kind, python_type.__name__.lower())


class Type:
    """A type variable: a node of the union-find forest. Its properties are those of its root.

    A container that is written out, such as `("squid", 3)`, has `slots`: a type for each index or
    key. It loses them if its shape can change, and all its items then have the type `item`.
    """

    __slots__ = ("_is_optional", "_kind", "_missing", "_parent", "_parts", "_slots")

    def __init__(self, kind: Kind = "unknown", slots: dict[object, "Type"] | None = None) -> None:
        self._kind = kind
        self._slots = slots
        self._is_optional = kind == "null"
        self._missing: str | None = None
        self._parts: dict[str, Type] = {}  # "item" and "key"
        self._parent: Type | None = None

    @property
    def root(self) -> "Type":
        root = self
        while root._parent:
            root = root._parent
        return root

    @property
    def kind(self) -> Kind:
        return self.root._kind

    @property
    def is_optional(self) -> bool:
        return self.root._is_optional

    @property
    def missing(self) -> str | None:
        """What a dictionary does for a missing key: "Counter", or a defaultdict's factory."""
        return self.root._missing

    @missing.setter
    def missing(self, missing: str | None) -> None:
        self.root._missing = missing

    @property
    def slots(self) -> dict[object, "Type"] | None:
        return self.root._slots

    @property
    def item(self) -> "Type":
        """Of a sequence's items or a dictionary's values. See `Constraints.item_type`."""
        return self.root._parts.setdefault("item", Type())

    @property
    def key(self) -> "Type":
        return self.root._parts.setdefault("key", Type())

    @property
    def is_container(self) -> bool:
        return self.kind in SEQUENCES or self.kind == "dict"

    def depth(self, known: dict["Type", int]) -> int:
        """How deeply containers are nested in it. One that holds itself raises RecursionError."""
        root = self.root
        if root not in known:
            inner = [*root._parts.values(), *(root._slots or {}).values()]
            known[root] = 1 + max((part.depth(known) for part in inner), default=0)
        return known[root]

    def __str__(self) -> str:
        return _IN_MESSAGES.get(self.kind, self.kind)


def widest(*numbers: Kind) -> Kind:
    return max(numbers, key=NUMBERS.index)


def common_kind(first: Type, second: Type) -> Kind:
    """The narrowest kind that holds both."""
    if first.kind in (second.kind, "unknown"):
        return second.kind
    if second.kind in ("unknown", "null"):
        return first.kind
    if first.kind == "null":
        return second.kind
    kinds = {first.kind, second.kind}
    if kinds.issubset(NUMBERS):
        return widest(*kinds)
    if kinds.issubset(COUNTS):
        return "counts"
    if kinds.issubset((*INDEXABLE, "card_view")):
        return "sequence"
    raise InputError(f"this is a {first} in one case and a {second} in another; make them alike")


class Constraints:
    """The type variables of one program."""

    def __init__(self) -> None:
        self.by_site: dict[object, Type] = {}
        self.has_changed = False
        self.text_flows: list[tuple[Type, Type]] = []  # each from a source to a destination

    def type_at(self, site: object, kind: Kind = "unknown", keys: tuple[object, ...] = ()) -> Type:
        """The type variable of one place in the program. It is the same in every pass."""
        if site not in self.by_site:
            self.by_site[site] = Type(kind, {key: Type() for key in keys} or None)
            self.has_changed = True
        return self.by_site[site]

    def flow(self, source: Type, destination: Type) -> Type:
        """Makes the destination able to hold the source, and returns it."""
        if source.is_container:
            self.unify(destination, source)
        elif (kind := common_kind(destination, source)) != destination.kind:
            destination.root._kind = kind
            self.has_changed = True
        if source.is_optional and not destination.is_optional:
            destination.root._is_optional = self.has_changed = True
        if source.kind == "str":
            self.text_flows.append((source, destination))
        return destination

    def unify(self, first: Type, second: Type) -> None:
        root, child = first.root, second.root
        if root is child:
            return
        if root.kind == "unknown" or (root.kind == "null" and child.kind != "unknown"):
            root, child = child, root
        kind = common_kind(root, child)
        if child.kind == "dict" and root.missing != child.missing:
            raise InputError("these dictionaries treat a missing key differently; make them alike")
        if child.is_container and (root.slots or {}).keys() != (child.slots or {}).keys():
            self.drop_slots(root)
            self.drop_slots(child)
        pairs = [(root._parts.setdefault(name, part), part) for name, part in child._parts.items()]
        if root.slots and child.slots:
            pairs += [(slot, child.slots[key]) for key, slot in root.slots.items()]
        child._parent = root
        root._kind = kind
        root._is_optional |= child._is_optional
        self.has_changed = True
        try:
            for pair in pairs:
                self.unify(*pair)
        except InputError:
            child._parent = None  # so that the next pass finds the same mistake
            raise

    def item_type(self, container: Type) -> Type:
        """For a use that may reach any item, such as a loop. All must then have one type."""
        for slot in (container.slots or {}).values():
            self.unify(container.item, slot)
        return container.item

    def drop_slots(self, container: Type) -> Type:
        """For a container whose shape can change. Returns the type of its items."""
        item = self.item_type(container)
        if container.slots is not None:
            container.root._slots = None
            self.has_changed = True
        return item
