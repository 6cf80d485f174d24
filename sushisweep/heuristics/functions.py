"""The built-in functions that a heuristic file may call."""

import functools
import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sushisweep.errors import InputError
from sushisweep.heuristics import maths
from sushisweep.heuristics.graph import Node, Number, span
from sushisweep.heuristics.syntax import FIELDS, not_among
from sushisweep.heuristics.values import Items, Lookup, Thing, Value, Values, kind_of, listed
from sushisweep.io import limits

Key = Callable[[Number, Value], Value]  # of where an item is there, and the item


class Unbounded(InputError):
    """A loop's length depends on a keyword."""


@dataclass
class Functions:
    """A method that ends in `_` is the function of that name. `check` raises a fault in a game."""

    v: Values
    check: maths.Check

    def call(self, name: str, arguments: list[Any], named: dict[str, Any]) -> Value:
        function: Callable[..., Value] = getattr(self, f"{name}_")
        try:
            inspect.signature(function).bind(*arguments, **named)
        except TypeError as error:
            raise InputError(f"{name}() does not take these arguments: {error}") from None
        return function(*arguments, **named)

    def abs_(self, x: Value) -> Value:
        return self.v.absolute(self.v.number(x))

    def bool_(self, x: Value) -> Value:
        return self.v.is_true(x)

    def int_(self, x: Value) -> Value:
        return maths.truncate(self.v, self.v.number(x))

    def float_(self, x: Value) -> Value:
        infinities = {self.v.text("inf"): math.inf, self.v.text("-inf"): -math.inf}
        return infinities[x] if x in infinities and isinstance(x, Thing) else self.v.number(x)

    def round_(self, x: Value, ndigits: Value = 0) -> Value:
        scale = maths.power(self.v, self.check, 10, self.v.number(ndigits))
        return self.v.divide(maths.nearest(self.v, self.v.multiply(self.v.number(x), scale)), scale)

    def floor_(self, x: Value) -> Value:
        return self.v.floor(self.v.number(x))

    def ceil_(self, x: Value) -> Value:
        return maths.ceiling(self.v, self.v.number(x))

    def sqrt_(self, x: Value) -> Value:
        return maths.sqrt(self.v, self.check, self.v.number(x))

    def exp_(self, x: Value) -> Value:
        return maths.exp(self.v, self.check, self.v.number(x))

    def tanh_(self, x: Value) -> Value:
        return maths.tanh(self.v, self.check, self.v.number(x))

    def log_(self, x: Value, base: Value = math.e) -> Value:
        logs = (maths.log(self.v, self.check, self.v.number(one)) for one in (x, base))
        return maths.divide(self.v, self.check, *logs)

    def len_(self, items: Value) -> Value:
        return self.v.length(items)

    def list_(self, items: Value) -> Value:
        return Items(self.v.items(items))

    tuple_ = list_

    def sum_(self, items: Value, start: Value = 0) -> Value:
        terms = (self.v.select(there, self.v.number(one), 0) for there, one in self.v.items(items))
        return functools.reduce(self.v.add, terms, self.v.number(start))

    def any_(self, items: Value) -> Value:
        hits = (self.v.both(there, self.v.is_true(one)) for there, one in self.v.items(items))
        return self.v.any_of(hits)

    def all_(self, items: Value) -> Value:
        entries = self.v.items(items)
        misses = Items(
            tuple((there, self.v.opposite(self.v.is_true(one))) for there, one in entries)
        )
        return self.v.opposite(self.v.number(self.any_(misses)))

    def max_(self, *given: Value, key: Key | None = None, default: Value | None = None) -> Value:
        return self._extreme("max", given, key, default)

    def min_(self, *given: Value, key: Key | None = None, default: Value | None = None) -> Value:
        return self._extreme("min", given, key, default)

    def _extreme(
        self, name: str, given: tuple[Value, ...], key: Key | None, default: Value | None
    ) -> Value:
        v, entries = self.v, self.v.items(given[0] if len(given) == 1 else listed(given))
        if key is not None and not callable(key):
            raise InputError("write the key as a lambda, such as `key=lambda seat: seat.score`")
        found: Number = 0
        best_rank: Number = 0
        best: Value = entries[0][1] if entries else 0
        for there, one in entries:
            rank = v.number(key(there, one) if key else one)
            if key:
                is_better = v.less(best_rank, rank) if name == "max" else v.less(rank, best_rank)
                takes = v.both(there, v.either(v.opposite(found), is_better))
                best, best_rank = v.merge(takes, one, best), v.select(takes, rank, best_rank)
            else:
                extreme = (v.maximum if name == "max" else v.minimum)(best_rank, rank)
                best = best_rank = v.select(there, v.select(found, extreme, rank), best_rank)
            found = v.either(found, there)
        if default is None:
            self.check(v.opposite(found), f"{name}() of nothing; add `default=0`")
        return best if default is None else v.merge(found, best, default)

    def sorted_(self, items: Value, *, reverse: Value = False) -> Value:
        numbers = [self.v.number(one) for one in self.v.whole_list(items)]
        for end in range(1, len(numbers)):
            for at in range(end, 0, -1):
                pair = numbers[at - 1 : at + 1]
                numbers[at - 1 : at + 1] = self.v.minimum(*pair), self.v.maximum(*pair)
        return self.v.merge(self.v.is_true(reverse), listed(numbers[::-1]), listed(numbers))

    def enumerate_(self, items: Value, start: Value = 0) -> Value:
        entries, place = [], self.v.number(start)
        for there, one in self.v.items(items):
            entries.append((there, listed((place, one))))
            place = self.v.add(place, there)
        return Items(tuple(entries))

    def zip_(self, *lists: Value, strict: Value = False) -> Value:
        return listed(map(listed, zip(*map(self.v.whole_list, lists), strict=False)))

    def range_(self, first: Value, last: Value | None = None, step: Value = 1) -> Value:
        v = self.v
        start, stop = (0, v.number(first)) if last is None else (v.number(first), v.number(last))
        if not isinstance(step, int | float) or not step or step != int(step):
            raise InputError("the step of a range must be a fixed whole number other than 0")
        for end in (start, stop):
            self.check(
                v.less(v.floor(end), end) if v.floor(end) is not end else 0,
                "a range of numbers that are not whole",
            )
        longest = max(reach / step for reach in span(v.subtract(stop, start)))
        if not longest <= limits.HEURISTIC_LOOP:
            raise Unbounded(
                f"this range may pass the limit of {limits.HEURISTIC_LOOP:,} steps; cap its "
                "end with `min`"
            )
        places = [v.add(start, index * step) for index in range(math.ceil(longest))]
        entries = [(v.less(at, stop) if step > 0 else v.less(stop, at), at) for at in places]
        return Items(tuple(entry for entry in entries if isinstance(entry[0], Node) or entry[0]))

    def getattr_(self, owner: Value, name: Value) -> Value:
        if not isinstance(owner, Thing) or owner.kind not in ("hand", "table"):
            raise InputError(f"getattr works on a hand or a table, and not on a {kind_of(owner)}")
        if (spelt := self.v.spelling(name)) in FIELDS[owner.kind]:
            return self.v.field(owner, spelt)
        if spelt is not None:
            self.check(True, not_among(f"a {owner.kind} has no", spelt, FIELDS[owner.kind]))
            return 0
        fields = tuple((self.v.text(one), self.v.field(owner, one)) for one in FIELDS[owner.kind])
        return self.v.look_up(self.check, Lookup(fields), name)

    def get_(self, table: Lookup, key: Value, default: Value) -> Value:
        return self.v.look_up(self.check, table, key, default)

    def keys_(self, table: Lookup) -> Value:
        return self.list_(table)

    def values_(self, table: Lookup) -> Value:
        return listed(value for _, value in table.entries)

    def items_(self, table: Lookup) -> Value:
        return listed(map(listed, table.entries))
