"""The types of operations. Where Python's meaning depends on them, it is settled here."""

import functools
from collections.abc import Collection
from dataclasses import replace

from sushisweep import types
from sushisweep.errors import InputError
from sushisweep.heuristics.language.form import Expr, Function, constant
from sushisweep.heuristics.language.kinds import (
    BY_NAME,
    CARD_COUNTS,
    FIELDS,
    NUMBERS,
    SEQUENCES,
    TABLE_ALIASES,
    Inference,
    Type,
    common_kind,
)
from sushisweep.heuristics.language.mistakes import Mistakes, PastLimit, not_among
from sushisweep.heuristics.language.module import prelude_functions

KINDS = {bool: "truth", int: "whole", float: "real", str: "text", type(None): "nothing"}
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
# Operations on numbers, with the kind that they give; None for that of their widest operand.
_ARITHMETIC: dict[str, str | None] = (
    dict.fromkeys(("+", "-", "*", "//", "%", "negative", "abs", "min", "max", "**", "round"))
    | dict.fromkeys(("/", "float", "sqrt", "exp", "log", "tanh", "random", "gauss"), "real")
    | dict.fromkeys(("int", "floor", "ceil", "comb", "whole"), "whole")
)
_LISTS = ("list", "tuple", "sequence")


class Operations(Inference):
    """A method that ends in `_` types the operation of that name, whose operands are typed."""

    def __init__(self, large: Collection[object]) -> None:
        super().__init__()
        self.mistakes, self.line, self._large = Mistakes(), 0, large
        self.path: object = None  # the site of the call under way
        self.callers: tuple[Function, ...] = ()

    def invoke(self, function: Function, arguments: list[Expr], site: object) -> Expr:
        raise NotImplementedError

    def value(self, given: Expr) -> Expr:
        outer, self.line = self.line, given.line or self.line
        operands, site = tuple(map(self.value, given.args)), (self.path, given)
        made = Expr(given.op, operands, given.detail, given.line, given.type, site)
        try:
            waits = any(one.type.kind == "unknown" for one in operands) and given.op not in _PATIENT
            if waits or given.op == "unknown":
                made = Expr("unknown")
            elif given.op in ("is", "is not"):
                made = self._identity(made)
            elif given.op in _ARITHMETIC or given.op in COMPARISONS:
                made = self._arithmetic(made) if given.op in _ARITHMETIC else self._comparison(made)
            else:
                made = getattr(self, f"{given.op}_")(made)
        except PastLimit:
            raise
        except InputError as error:
            self.mistakes.add(self.line, error)
            made = Expr("unknown")
        if site in self._large and made.type.kind == "whole" and made.op != "variable":
            made.type = Type("real")
        self.line = outer
        return made

    def used(self, value: Expr) -> Type:
        if value.type.kind == "nothing":
            raise InputError("this gives no value; a function needs a `return` for that")
        return value.type

    def number(self, value: Expr) -> str:
        if (kind := self.used(value).kind) not in (*NUMBERS, "unknown"):
            fix = f", such as its `.{next(iter(FIELDS[kind]))}`" if kind in FIELDS else ""
            raise InputError(f"this needs a number{fix}, and not a {value.type}")
        return kind

    def _prelude(self, name: str, site: object, *arguments: Expr) -> Expr:
        return self.invoke(prelude_functions()[name].function, [*arguments], (site, name))

    def _arithmetic(self, given: Expr) -> Expr:
        if given.op in ("+", "*") and any(one.type.kind in _LISTS for one in given.args):
            return self._of_lists(given)
        kinds = [*map(self.number, given.args), "whole"]
        kind = _ARITHMETIC[given.op] or max(kinds, key=NUMBERS.index)
        if given.op == "round":
            kind = max(kinds[0], "whole", key=NUMBERS.index) if given.args[1:] else "whole"
        elif given.op == "**" and (given.args[1].op != "constant" or given.args[1].detail < 0):
            kind = "real"  # Python's is whole only where the exponent is not negative
        return _of(kind, given)

    def _of_lists(self, given: Expr) -> Expr:
        items, other = given.args if given.args[0].type.kind in _LISTS else given.args[::-1]
        if given.detail == "in place" and items.type.kind != "tuple":
            if given.op == "+" and items.op == "variable" and items.type.kind == "list":
                return self.extend_(replace(given, args=(items, other)))
            if not self._is_fact(items):
                raise InputError("Python would change this list in place; write `a = a + b`")
        if given.op == "*":
            self.number(other)
        elif other.type.kind not in _LISTS or {items.type.kind, other.type.kind} == {
            "list",
            "tuple",
        }:
            raise InputError(f"a {items.type} and a {other.type} cannot be added")
        made = self._prelude("joined" if given.op == "+" else "repeated", given.site, items, other)
        return self.like_(replace(given, args=(made, items)))

    def extend_(self, given: Expr) -> Expr:
        items, more = given.args
        may_be_same_list = more.type.kind in ("list", "sequence")
        more = self.listed_(replace(given, args=(more,), detail=True))
        return self._prelude(
            "extend" if may_be_same_list else "append_all", given.site, items, more
        )

    def _identity(self, given: Expr) -> Expr:
        """In Python, `1 is True` is false, and so is `[1] is [1]`."""
        operator = "==" if given.op == "is" else "!="
        if {one.type.kind for one in given.args} not in ({"truth"}, {"seat"}, {"text"}):
            raise InputError(f"`{given.op}` does not compare values; write `{operator}`")
        return self._comparison(replace(given, op=operator))

    def _is_fact(self, items: Expr) -> bool:
        return items.type.kind == "sequence" and items.type.item.kind == "seat"

    def _comparison(self, given: Expr) -> Expr:
        left, right = given.args
        kinds = {self.used(left).kind, self.used(right).kind}
        if left.type.slots and right.type.slots and kinds in ({"tuple"}, {"list"}):
            return self._place_by_place(given)
        is_alike = len(kinds) == 1 and (
            kinds == {"text"} or (kinds == {"seat"} and given.op in ("==", "!="))
        )
        if not is_alike and not kinds <= {*NUMBERS}:
            raise InputError(
                f"a {left.type} cannot be compared with a {right.type} by `{given.op}`; compare "
                "numbers, such as two seats' scores"
            )
        return _of("truth", given)

    def _place_by_place(self, given: Expr) -> Expr:
        """Of tuples, the first place that differs decides."""
        lengths = {len(one.type.slots or ()) for one in given.args}
        is_plain = all(part.op != "call" for part in given.walk())
        if len(lengths) > 1 or not is_plain:
            raise InputError("compare tuples of the same length, and give each a variable")

        def at(place: int, op: str) -> Expr:
            key = self.constant_(constant(place))
            sides = tuple(self.index_(Expr("index", (one, key))) for one in given.args)
            is_known = all(side.type.kind != "unknown" for side in sides)
            return self._comparison(Expr(op, sides)) if is_known else Expr("unknown")

        *earlier, last = range(lengths.pop())
        return functools.reduce(
            lambda later, place: _of(
                "truth", Expr("choose", (at(place, "=="), later, at(place, given.op)))
            ),
            reversed(earlier),
            at(last, given.op),
        )

    def constant_(self, given: Expr) -> Expr:
        is_large = isinstance(given.detail, int) and abs(given.detail) >= 2**31
        return _of("real" if is_large else KINDS[type(given.detail)], given)

    def keyword_(self, given: Expr) -> Expr:
        return given

    given_ = keyword_  # what the search passes to a function

    def truth_(self, given: Expr) -> Expr:
        if given.args[0].type.kind in (*CARD_COUNTS, "card_view"):
            raise InputError(
                "a hand or table has a count for every card, so it is never empty; test "
                "`me.hand_size > 0`, or `any(me.table.values())`"
            )
        return given.args[0] if self.used(given.args[0]).kind == "truth" else _of("truth", given)

    def not_(self, given: Expr) -> Expr:
        return _of("truth", given)

    and_ = or_ = not_

    def choose_(self, given: Expr) -> Expr:
        result = self.at(given.site)
        for side in given.args[1:]:
            self.flow(self.used(side), result)
        test, yes, no = given.args
        if (result.kind == "truth" and test.op == "variable") or test.op == "field":
            for op, same, other in (("and", no, yes), ("or", yes, no)):
                if result.kind == "truth" and same.site == test.site:
                    return _of("truth", Expr(op, (test, other)))
        return replace(given, type=result)

    def call_(self, given: Expr) -> Expr:
        return replace(self.invoke(given.detail, [*given.args], given.site), line=given.line)

    def prelude_(self, given: Expr) -> Expr:
        return replace(self._prelude(given.detail, given.site, *given.args), line=given.line)

    def print_(self, given: Expr) -> Expr:
        return _of("nothing", given)

    def format_(self, given: Expr) -> Expr:
        return _of("text", given)

    def after_(self, given: Expr) -> Expr:
        if [one.type.kind for one in given.args] != ["seat", "text"]:
            raise InputError('`after` takes a seat and a card, as in `me.after("squid")`')
        return _of("seat", given)

    def field_(self, given: Expr) -> Expr:
        owner, name = self.used(given.args[0]), given.detail
        if owner.kind == "counts" and name not in FIELDS["hand"] | FIELDS["table"]:
            raise InputError(not_among(f"a {owner} has no", name, FIELDS["hand"] | FIELDS["table"]))
        if owner.kind == "counts":
            return _of(
                "whole",
                replace(given, op="index", args=(*given.args, self.constant_(constant(name)))),
            )
        if owner.kind not in FIELDS:
            raise InputError(f"a {owner} has no `.{name}`; take it from a seat or the game")
        if name not in FIELDS[owner.kind]:
            raise InputError(not_among(f"a {owner} has no", name, FIELDS[owner.kind]))
        declared = FIELDS[owner.kind][name]
        if item := {"seats": "seat", "rivals": "seat", "dumpling_points": "whole"}.get(name):
            made = self.at(given.site, "sequence" if item == "seat" else "tuple")
            self.flow(Type(item), made.item)
            return replace(given, type=made)
        return _of(
            KINDS.get(declared) or getattr(declared, "__name__", types.Seat.__name__).lower(), given
        )

    def list_(self, given: Expr) -> Expr:
        return self._container(given, given.detail, [*range(len(given.args))], given.args)

    def dict_(self, given: Expr) -> Expr:
        keys = [one.detail for one in given.args[::2] if one.op == "constant"]
        is_fixed = 2 * len({*keys}) == len(given.args)
        made = self._container(given, "dict", keys if is_fixed else [], given.args[1::2])
        for key in given.args[::2]:
            self._as_key(key, made.type)
            self.flow(key.type, made.type.key)
        return made

    def _container(
        self, given: Expr, kind: str, keys: list[object], parts: tuple[Expr, ...]
    ) -> Expr:
        made = self.at(given.site, kind, keys or None)
        for place, part in enumerate(parts):
            self.flow(self.used(part), made.slots[keys[place]] if made.slots else made.item)
        kinds = {part.type.kind for part in parts}
        if kinds <= {*NUMBERS} or kinds in ({"text"}, {"seat"}):
            self.items_of(made)
        return replace(given, type=made)

    def _as_key(self, key: Expr, table: Type) -> None:
        if key.type.kind not in (*NUMBERS, "text", "seat", "unknown"):
            raise InputError(f"a key is a number, a text or a seat, and not a {key.type}")
        self.flow(Type(key.type.kind), table.key)

    def copy_(self, given: Expr) -> Expr:
        kind = "tuple" if given.detail == "view" else given.detail
        return self._copy_as(kind, given)

    def _copy_as(self, kind: str, given: Expr) -> Expr:
        made = self.at((given.site, kind), kind)
        self.unite(made.item, self.items_of(given.args[0].type))
        return replace(given, type=made)

    def view_(self, given: Expr) -> Expr:
        items, owner = given.args
        kind = "card_view" if owner.type.kind in CARD_COUNTS else "tuple"
        return self._copy_as(kind, replace(given, op="copy", args=(items,), detail="view"))

    def like_(self, given: Expr) -> Expr:
        """A new list, as the kind of sequence that it was made from."""
        made, original = given.args
        if original.type.kind == "list" or made.type.kind == "unknown":
            return made
        return self.copy_(replace(given, op="copy", args=(made,), detail=original.type.kind))

    def keys_(self, given: Expr) -> Expr:
        owner, made = given.args[0].type, self.at((given.site, "keys"), "tuple")
        if owner.kind == "dict":
            self.unite(made.item, owner.key)
        elif owner.kind in BY_NAME:
            self.flow(Type("text"), made.item)
        else:
            raise InputError(f"a {owner} has no keys; use a dictionary")
        return replace(given, op="keys", type=made)

    def items_(self, given: Expr) -> Expr:
        """What a loop reads. `detail` says whether the order matters."""
        source = given.args[0]
        if source.type.kind in CARD_COUNTS:
            name = "me.table" if source.type.kind == "table" else "me.hand"
            raise InputError(
                f"a loop over a {source.type} could mean each kind of card or each copy; write "
                f"`for card, copies in {name}.items()` or `{name}.keys()`, which also give the "
                "cards with 0 copies"
            )
        if source.type.kind in ("dict", *BY_NAME):
            return self.keys_(given)
        if self.used(source).kind not in SEQUENCES:
            raise InputError(
                f"a {source.type} has no items to count or loop over; "
                "use a list, such as `game.seats` or `me.rivals`"
            )
        item = self.items_of(source.type)
        if (
            source.type.kind == "set"
            and given.detail
            and item.kind not in ("text", "seat", "unknown")
        ):
            raise InputError("a set has no fixed order; write `sorted(...)` around it")
        return source

    def listed_(self, given: Expr) -> Expr:
        items = self.items_(given)
        is_list = items.type.kind in _LISTS and items.op != "keys"
        return (
            items
            if is_list
            else self.copy_(replace(given, op="copy", args=(items,), detail="view"))
        )

    def sequence_(self, given: Expr) -> Expr:
        if given.args[0].type.kind not in _LISTS:
            raise InputError(f"{given.detail} works on a list, and not on a {given.args[0].type}")
        return given.args[0]

    def unpack_(self, given: Expr) -> Expr:
        source = given.args[0]
        if not source.type.slots or source.type.kind not in _LISTS:
            source = self.listed_(given)
        elif len(source.type.slots) != given.detail:
            raise InputError(f"{len(source.type.slots)} values do not fit {given.detail} names")
        return replace(given, args=(source,), type=source.type)

    def range_(self, given: Expr) -> Expr:
        made = self.at(given.site, "tuple")
        self.flow(Type("whole"), made.item)
        for end in given.args:
            self.number(end)
        return replace(given, type=made)

    def len_(self, given: Expr) -> Expr:
        if given.args[0].type.kind == "generator":
            raise InputError("a generator has no length; write a list, in [ ]")
        if given.args[0].type.kind in (*CARD_COUNTS, "card_view"):
            raise InputError(
                "the length of a hand or table could mean its cards or its kinds of card; write "
                "`me.hand_size`, `sum(me.hand.values())` or `sum(n > 0 for n in me.hand.values())`"
            )
        is_fixed = given.args[0].type.is_container
        return _of("whole", replace(given, args=given.args if is_fixed else (self.items_(given),)))

    def index_(self, given: Expr) -> Expr:
        (source, key), owner = given.args, given.args[0].type
        if owner.kind in BY_NAME:
            self._check_name(owner, key)
            if key.op == "constant" and owner.kind != "counts":
                aliases = TABLE_ALIASES if owner.kind == "table" else {}
                name = aliases.get(key.detail, key.detail)
                return self.field_(replace(given, op="field", args=(source,), detail=name))
            return _of("real" if owner.kind == "cardvalues" else "whole", given)
        if given.detail == "getattr":
            raise InputError(f"getattr works on a hand or a table, and not on a {owner}")
        place = self._place(owner, key)
        slot = (owner.slots or {}).get(place) if key.op == "constant" else None
        return replace(given, type=slot or self.items_of(owner))

    def _check_name(self, owner: Type, key: Expr) -> None:
        if key.type.kind != "text":
            raise InputError(
                f'a {owner} is read by name, such as "tempura", and not by a {key.type}'
            )

    def _place(self, owner: Type, key: Expr) -> object:
        if owner.kind == "dict":
            self._as_key(key, owner)
            return key.detail
        if owner.kind not in _LISTS:
            raise InputError(f"a {owner} cannot be indexed; use a list or a dictionary")
        self.number(key)
        is_from_end = key.op == "constant" and key.detail < 0
        return key.detail + len(owner.slots or ()) if is_from_end else key.detail

    def get_(self, given: Expr) -> Expr:
        owner, default = given.args[0].type, given.args[2]
        if owner.kind in BY_NAME:
            self._check_name(owner, given.args[1])
            self.number(default)
            held = Type("real" if owner.kind == "cardvalues" else "whole")
            return _of(common_kind(held, default.type), given)
        if owner.kind != "dict":
            raise InputError(f"a {owner} has no `get`; use a dictionary")
        found = self.index_(replace(given, args=given.args[:2]))
        return replace(given, type=self.flow(self.used(default), found.type))

    def has_(self, given: Expr) -> Expr:
        owner, wanted = given.args
        if owner.type.kind in CARD_COUNTS:
            zero = self.constant_(constant(0))
            count = self.get_(replace(given, op="get", args=(owner, wanted, zero), detail=None))
            return _of("truth", replace(given, op=">", args=(count, zero), detail=None))
        if owner.type.kind == "card_view" and wanted.type.kind == "text":
            raise InputError(
                "these keys have every card, even with 0 copies; write `card in me.hand`"
            )
        if owner.type.kind == "cardvalues":
            raise InputError("every card has an AMAF value; write `card in me.amaf_visits`")
        if given.detail == "keys":
            self.keys_(given)
        if owner.type.kind != "dict":
            items = self.listed_(replace(given, args=(owner,), detail=False))
            return self._prelude("contains", given.site, items, wanted)
        self._as_key(wanted, owner.type)
        return _of("truth", given)

    def store_(self, given: Expr) -> Expr:
        owner, value = given.args[0].type, given.args[-1]
        if owner.kind == "unknown":
            return Expr("unknown")
        if owner.kind != "list" and (owner.kind != "dict" or given.op == "append"):
            raise InputError(
                f"this {owner} cannot change; make a list of your own with `list(...)`"
            )
        if given.op == "store":
            self._place(owner, given.args[1])
        if owner.kind == "dict":
            self.flow(given.args[1].type, owner.key)
        self.flow(self.used(value), self.loosen(owner))
        return _of("nothing", given)

    append_ = store_


# These make sense before all their operands' types are known, and may help to find them.
_PATIENT = ("call", "choose", "list", "dict", "store", "append", "print", "and", "or", "not")


def _of(kind: str, given: Expr) -> Expr:
    given.type = Type(kind)
    return given
