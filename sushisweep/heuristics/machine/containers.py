"""Lists and dictionaries whose entries may be there in some games only."""

import functools
from collections.abc import Callable, Iterable

from sushisweep.errors import InputError
from sushisweep.heuristics.machine.graph import Node
from sushisweep.heuristics.machine.values import (
    ChangeLog,
    Container,
    Entry,
    Flow,
    Number,
    Text,
    Value,
    now,
)
from sushisweep.io import limits

Items = list[tuple[Node, Value]]  # where each is there, and what it is


class Containers(Flow):
    def listed(self, values: Iterable[Value]) -> Container:
        return Container(self.live, [Entry((), value) for value in values])

    def of_items(self, items: Items) -> Container:
        guards = ((there,) * (not there.is_constant) for there, _ in items)
        return Container(self.live, [*map(Entry, guards, (value for _, value in items))])

    def on_each(self, value: Value, work: Callable[..., Value]) -> Value:
        """On whichever container or thing this is."""
        if (options := self.options(value))[1:]:
            return self.across((truth, functools.partial(work, one)) for truth, one in options)
        return work(options[0][1])

    def note_read(self, container: Container, reads_values: bool = True) -> None:
        """A view whose items are being computed now depends on this container."""
        self.check_up_to_date(container)
        self._depend_on(container, container.length_log)
        if reads_values:
            self._depend_on(container, container.value_log)
        for view in self.views_in_progress:
            if container is not view.items:
                for log in container.dependencies:
                    view.items.dependencies[log] = view.started_at

    def _note_change(self, container: Container, log: ChangeLog) -> None:
        log.changes.append((now(), self.live))
        self._depend_on(container, log)  # Python would make this change later

    def _depend_on(self, container: Container, log: ChangeLog) -> None:
        for view in self.views_in_progress:
            if container.created_at < view.started_at and container is not view.items:
                view.items.dependencies[log] = view.started_at

    def check_up_to_date(self, view: Container) -> None:
        for log, since in view.dependencies.items():
            for time, path in reversed(log.changes):
                if time < since:
                    break
                if not any(self.given(test).is_(0) for test in path):
                    raise InputError(
                        "what this view or generator reads has changed since it was made; "
                        "put `list(...)` around it, or make it after the change"
                    )

    def there(self, entry: Entry) -> Node:
        return self.graph.all_of(map(self.given, entry.guard)) if entry.guard else self.graph.one

    def items(self, value: Value, part: str = "value") -> Items:
        """Reading them spends a generator."""
        merged: Items = []
        for truth, one in self.options(value):
            if self.given(truth).is_(0):
                continue
            assert isinstance(one, Container)
            self.note_read(one, reads_values=part == "value")
            if one.spent is not None:
                if one.is_constant:
                    raise InputError(
                        "a generator at the top of the file would be empty after the first call; "
                        "put `list(...)` around it"
                    )
                self.check(truth & one.spent, "a generator is read again; write a list, in [ ]")
                one.spent |= truth & self.beyond(self.live, one.born)
            own = [(self.there(entry), getattr(entry, part)) for entry in one.entries]
            for place, (there, item) in enumerate(pair for pair in own if not pair[0].is_(0)):
                there &= self.given(truth)
                if place < len(merged):
                    merged[place] = (
                        there | merged[place][0],
                        self.merge(truth, item, merged[place][1]),
                    )
                else:
                    merged.append((there, item))
        return merged

    def length(self, items: Items) -> Node:
        return sum((there for there, _ in items), self.graph.zero)

    def int_of(self, value: Value, use: str) -> Node:
        assert isinstance(value, Number)
        fix = "write `int(...)` around it, or `: int` after a keyword's name"
        self.check(~value.is_int, f"{use} must be a whole number; {fix}")
        return value.node

    def _place(self, items: Items, key: Value) -> Node:
        place, length = self.int_of(key, "an index"), self.length(items)
        place = (place < 0).where(place + length, place)
        self.check((place < 0) | (place >= length), "an index out of range")
        return place

    def _matches(self, items: Items, place: Node) -> list[Node]:
        """For each entry, where it has that place."""
        before, matches = self.graph.zero, []
        for there, _ in items:
            matches.append(there & place.equals(before))
            before += there
        return matches

    def item_at(self, owner: Container, key: Value) -> Value:
        self.note_read(owner)
        if isinstance(key, Number) and key.node.is_constant and key.is_int.is_(1):
            first = owner.entries[: max(int(key.node.low) + 1, 0)]
            if len(first) == key.node.low + 1 > 0 and not any(entry.guard for entry in first):
                return first[-1].value
        items = self.items(owner)
        place = self._place(items, key)
        numbers = [one for there, one in items if isinstance(one, Number) and there.is_constant]
        if len(numbers) == len(items) and all(
            one.node.is_constant and one.is_int.is_constant for one in numbers
        ):
            return Number(*(place.look_up([one[part].low for one in numbers]) for part in (0, 1)))
        return self._whichever(self._matches(items, place), [item for _, item in items])

    def _whichever(self, matches: list[Node], values: list[Value]) -> Value:
        cases = [case for case in zip(matches, values, strict=True) if not case[0].is_(0)]
        self.check(self.graph.node(not cases), "an index out of range")
        return self.first_of(cases)

    def _keyed(self, owner: Container, key: Value) -> list[tuple[Node, Entry]]:
        """The entries that may have this key."""
        entries, code = owner.entries, self.code(key)
        self.note_read(owner, reads_values=False)
        if owner.places is not None and code.is_constant:
            entries = [owner.places[code]] if code in owner.places else []
        found = ((self.there(entry) & self.same(key, entry.key), entry) for entry in entries)
        return [pair for pair in found if not pair[0].is_(0)]

    def has(self, owner: Container, key: Value) -> Node:
        return self.graph.any_of(match for match, _ in self._keyed(owner, key))

    def value_at(self, owner: Container, key: Value, default: Value = None) -> Value:
        self.note_read(owner)
        cases = [(match, entry.value) for match, entry in self._keyed(owner, key)]
        if default is None and not (found := self.has(owner, key)).is_(1):
            known = ", ".join(self.shown(entry.key) for entry in owner.entries[:12])
            self.check(
                ~found,
                f"the key {self.shown(key)} is not in the dictionary, which has {known or 'none'}",
            )
        return self.first_of(cases + [(self.graph.one, default)] * (default is not None))

    def shown(self, key: Value) -> str:
        spelling = isinstance(key, Text) and self.spelling(key)
        return repr(spelling) if isinstance(spelling, str) else f"{self.code(key).low:g}"

    def _changing(self, owner: Container) -> tuple[Node, ...]:
        """Where a change takes place."""
        if owner.is_constant:
            raise InputError(
                "a constant of the file cannot change; change a copy, from `list(...)`"
            )
        if len(owner.entries) >= limits.HEURISTIC_NODES:
            raise InputError(f"this list passes the limit of {limits.HEURISTIC_NODES:,} items")
        return tuple(one for one in self.live if one not in owner.born)

    def append(self, owner: Container, value: Value) -> None:
        owner.entries.append(Entry(self._changing(owner), value))
        self._note_change(owner, owner.length_log)

    def _overwrite(
        self, guard: tuple[Node, ...], found: Iterable[tuple[Node, Entry]], value: Value
    ) -> None:
        for match, entry in found:
            entry.value = self.merge(match & self.beyond(guard, entry.guard), value, entry.value)

    def set_item(self, owner: Container, key: Value, value: Value) -> None:
        items = [(self.there(entry), entry.value) for entry in owner.entries]
        matches = self._matches(items, self._place(items, key))
        self._overwrite(self._changing(owner), zip(matches, owner.entries, strict=True), value)
        self._note_change(owner, owner.value_log)

    def set_value(self, owner: Container, key: Value, value: Value) -> None:
        guard, found, code = self._changing(owner), self._keyed(owner, key), self.code(key)
        self._overwrite(guard, found, value)
        self._note_change(owner, owner.value_log)
        is_new = ~self.graph.any_of(match for match, _ in found)
        if not is_new.is_(0):
            entry = Entry(guard + (is_new,) * (not is_new.is_constant), value, key)
            owner.entries.append(entry)
            self._note_change(owner, owner.length_log)
            if owner.places is not None and code.is_constant and code not in owner.places:
                owner.places[code] = entry
            else:
                owner.places = None
