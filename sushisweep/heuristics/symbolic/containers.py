"""Symbolic lists and dictionaries.

A container has a fixed number of entries, but each may be present in only some games. So the
length of `[r for r in me.rivals if r.hand_known]` is a sum of predicates, and indexing it selects
among all its entries.
"""

import functools
import itertools
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from sushisweep.errors import InputError
from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.hand_lists import HandLists
from sushisweep.heuristics.symbolic.state import State
from sushisweep.heuristics.symbolic.values import (
    Container,
    Entry,
    Nullable,
    Number,
    Path,
    Text,
    Value,
    containers_in,
)
from sushisweep.heuristics.symbolic.views import ViewChecker
from sushisweep.io import limits

_MOST_KEYS_SHOWN = 12
NOT_WHOLE = "must be a whole number"


class Item(NamedTuple):
    is_present: Node
    value: Value


class Containers:
    def __init__(self, state: State) -> None:
        self._state = state
        self._graph = state.graph
        self.views = ViewChecker(state)
        self.hand_lists = HandLists(state)

    def new_list(self, values: Iterable[Value], is_tuple: bool = False) -> Container:
        entries = [Entry((), value) for value in values]
        return Container(self._state.path, entries, is_tuple=is_tuple)

    def from_items(self, items: Iterable[Item]) -> Container:
        entries = [
            Entry(() if is_present.is_constant else (is_present,), value)
            for is_present, value in items
        ]
        return Container(self._state.path, entries)

    def new_dict(self) -> Container:
        return Container(self._state.path, by_constant_key={})

    def for_each_option(self, value: Value, operation: Callable[[Any], Value]) -> Value:
        """Applies an operation to whichever container or game object the value refers to."""
        options = self._state.options(value)
        if len(options) == 1:
            return operation(options[0][1])
        cases = [(guard, functools.partial(operation, option)) for guard, option in options]
        return self._state.evaluate_cases(cases)

    # Reading

    def items(self, value: Value, keys: bool = False) -> list[Item]:
        """The items, or a dictionary's keys. Those of a guarded union are merged by position."""
        state = self._state
        merged: list[Item] = []
        for guard, container in state.options(value):
            if state.simplify(guard).is_always(0):
                continue
            assert isinstance(container, Container)
            self.views.note_read(container, reads_values=not keys)
            self._exhaust_if_generator(container, guard)
            for position, (is_present, entry) in enumerate(self._possible_entries(container)):
                item = Item(is_present & state.simplify(guard), entry.key if keys else entry.value)
                if position == len(merged):
                    merged.append(item)
                else:
                    other = merged[position]
                    merged[position] = Item(
                        item.is_present | other.is_present,
                        state.select(guard, item.value, other.value),
                    )
        return merged

    def _possible_entries(self, container: Container) -> list[tuple[Node, Entry]]:
        """Those that some game on this path may have, each with the predicate that it does."""
        self.hand_lists.shorten(container)
        entries = [(self._is_present(entry), entry) for entry in container.entries]
        return [pair for pair in entries if not pair[0].is_always(0)]

    def _is_present(self, entry: Entry) -> Node:
        if any(set(path).issubset(self._state.path) for path in entry.removed_on):
            return self._graph.false
        return self._graph.all_of(map(self._state.simplify, entry.guard))

    def _exhaust_if_generator(self, container: Container, guard: Node) -> None:
        if container.is_exhausted is None:
            return
        if container.is_frozen:
            raise InputError(
                "a generator among the file's constants would be empty after the first call; "
                "put `list(...)` around it"
            )
        message = "a generator is read again, but would be empty; put `list(...)` around it"
        self._state.check(guard & container.is_exhausted, message)
        is_read = self._state.conjunction(self._state.path, known=container.created_on)
        container.is_exhausted |= guard & is_read

    def length(self, items: list[Item]) -> Node:
        return sum((item.is_present for item in items), self._graph.zero)

    def require_int(self, value: Value, what: str) -> Node:
        assert isinstance(value, Number)
        fix = "put `int(...)` around it, or `: int` after a keyword's name"
        self._state.check(~value.is_int, f"{what} {NOT_WHOLE}; {fix}")
        return value.node

    # Lists

    def list_item(self, container: Container, index: Value) -> Value:
        self.views.note_read(container)
        if isinstance(index, Number) and index.node.is_constant and index.is_int.is_always(1):
            # A shortcut that keeps a loop over a long list from taking quadratic time.
            up_to_index = container.entries[: max(int(index.node.low) + 1, 0)]
            is_inside = 0 <= index.node.low < len(container.entries)
            if is_inside and not any(entry.guard for entry in up_to_index):
                return up_to_index[-1].value
        items = self.items(container)
        position = self._checked_position(items, index)
        numbers = [item.value for item in items if isinstance(item.value, Number)]
        if len(numbers) == len(items) and all(map(_is_constant_number, items)):
            return Number(
                position.look_up([number.node.low for number in numbers]),
                position.look_up([number.is_int.low for number in numbers]),
            )
        matches = zip(self._is_at(items, position), items, strict=True)
        cases = [(match, item.value) for match, item in matches if not match.is_always(0)]
        self._state.check(self._graph.node(not cases), "an index is out of range")
        return self._state.select_first(cases)

    def _checked_position(self, items: list[Item], index: Value) -> Node:
        position = self.require_int(index, "an index")
        length = self.length(items)
        position = (position < 0).select(position + length, position)
        self._state.check((position < 0) | (position >= length), "an index is out of range")
        return position

    def _is_at(self, items: list[Item], position: Node) -> list[Node]:
        """For each item, the predicate that it has this position among those that are present."""
        present_before = self._graph.zero
        predicates = []
        for item in items:
            predicates.append(item.is_present & position.equals(present_before))
            present_before += item.is_present
        return predicates

    def append(self, container: Container, value: Value) -> None:
        container.entries.append(Entry(self._guard_of_change(container), value))
        self.views.note_change(container, container.length_log)

    def set_list_item(self, container: Container, index: Value, value: Value) -> None:
        self._overwrite(container, self._entries_at(container, index), value)

    def _entries_at(self, container: Container, index: Value) -> list[tuple[Node, Entry]]:
        """The possible entries, each with the predicate that it has this index."""
        possible = self._possible_entries(container)
        items = [Item(is_present, entry.value) for is_present, entry in possible]
        matches = self._is_at(items, self._checked_position(items, index))
        return [(match, entry) for match, (_, entry) in zip(matches, possible, strict=True)]

    def delete_list_item(self, container: Container, index: Value) -> None:
        """The later entries move up, and the last one goes.

        So the list is one entry shorter on this path, and a loop that empties it is seen to end.
        """
        path = self._guard_of_change(container)
        is_changed = self._graph.all_of(path)
        matches = self._entries_at(container, index)
        moves_up = self._graph.false
        for (match, entry), (_, later) in itertools.pairwise(matches):
            moves_up |= match & is_changed
            if not moves_up.is_always(0):
                was_present = self._graph.all_of(entry.guard)
                is_present = moves_up.select(self._is_present(later), was_present)
                entry.guard = () if is_present.is_always(1) else (is_present,)
                entry.value = self._state.select(moves_up, later.value, entry.value)
                entry.removed_on = ()
        _, last = matches[-1]
        last.removed_on += (path,)
        self._remove(container, last, is_changed)

    def _remove(self, container: Container, entry: Entry, where: Node) -> None:
        if where.is_always(1):
            container.entries = [other for other in container.entries if other is not entry]
        else:
            entry.guard += (~where,)
        self.views.note_change(container, container.length_log)

    def _guard_of_change(self, container: Container) -> Path:
        """Of the games in which the container exists, those in which it is changed now."""
        if container.is_frozen:
            raise InputError(
                "a constant of the file cannot be changed; copy it with `list(...)` or `dict(...)`"
            )
        if len(container.entries) >= limits.HEURISTIC_NODES:
            raise InputError(f"this list passes the limit of {limits.HEURISTIC_NODES:,} items")
        return tuple(test for test in self._state.path if test not in container.created_on)

    def _overwrite(
        self, container: Container, matches: Iterable[tuple[Node, Entry]], value: Value
    ) -> None:
        guard = self._guard_of_change(container)
        for match, entry in matches:
            is_changed = match & self._state.conjunction(guard, known=entry.guard)
            entry.value = self._state.select(is_changed, value, entry.value)
        self.views.note_change(container, container.value_log)

    # Dictionaries

    def _matching_entries(self, container: Container, key: Value) -> list[tuple[Node, Entry]]:
        """The entries that may have this key, each with the predicate that it does."""
        self.views.note_read(container, reads_values=False)
        entries, constant_key = container.entries, self._constant_key(key)
        if container.by_constant_key is not None and constant_key is not None:
            found = container.by_constant_key.get(constant_key)
            entries = [found] if found else []
        matches = [
            (self._is_present(entry) & self._equal(key, entry.key), entry) for entry in entries
        ]
        return [(match, entry) for match, entry in matches if not match.is_always(0)]

    def _constant_key(self, key: Value) -> object:
        """Something hashable for a key that is the same in every game, and otherwise None."""
        if isinstance(key, Container) and not any(entry.guard for entry in key.entries):
            parts = tuple(self._constant_key(entry.value) for entry in key.entries)
            return None if any(part is None for part in parts) else parts
        if isinstance(key, Nullable) or containers_in(key):
            return None
        node = self._state.node_of(key)
        return node if node.is_constant else None

    def _equal(self, a: Value, b: Value) -> Node:
        """Of two keys, or of their items."""
        if isinstance(a, Nullable) or isinstance(b, Nullable):
            a, b = self._state.nullable(a), self._state.nullable(b)
            are_both_null = a.is_null & b.is_null
            if a.value is None or b.value is None:
                return are_both_null
            return are_both_null | (~a.is_null & ~b.is_null & self._equal(a.value, b.value))
        if not containers_in(a):
            return self._state.equal(a, b)
        left, right = self.items(a), self.items(b)
        are_equal = self.length(left).equals(self.length(right))
        position = self._graph.zero
        for item in left:
            for is_there, other in zip(self._is_at(right, position), right, strict=True):
                if not is_there.is_always(0):
                    are_equal &= ~(item.is_present & is_there) | self._equal(
                        item.value, other.value
                    )
            position += item.is_present
        return are_equal

    def has_key(self, container: Container, key: Value) -> Node:
        return self._graph.any_of(match for match, _ in self._matching_entries(container, key))

    def dict_value(self, container: Container, key: Value, default: Value = None) -> Value:
        self.views.note_read(container)
        matches = self._matching_entries(container, key)
        cases = [(match, entry.value) for match, entry in matches]
        if default is not None:
            return self._state.select_first([*cases, (self._graph.true, default)])
        self._check_found(container, key, matches)
        return self._state.select_first(cases)

    def _check_found(
        self, container: Container, key: Value, matches: list[tuple[Node, Entry]]
    ) -> None:
        is_found = self._graph.any_of(match for match, _ in matches)
        if not is_found.is_always(1):
            keys = [self._shown(entry.key) for entry in container.entries[:_MOST_KEYS_SHOWN]]
            contents = f"has {', '.join(keys)}" if keys else "is empty"
            message = f"the key {self._shown(key)} is not in the dictionary, which {contents}"
            self._state.check(~is_found, message)

    def _shown(self, key: Value) -> str:
        """A user sees it only after a fault, when every value is a constant."""
        if isinstance(key, Nullable):
            return "None"
        if containers := containers_in(key):
            return f"({', '.join(self._shown(entry.value) for entry in containers[0].entries)})"
        if isinstance(key, Text) and key.node.is_constant:
            return repr(self._state.constant_text(key))
        return f"{self._state.node_of(key).low:g}"

    def set_dict_value(self, container: Container, key: Value, value: Value) -> None:
        matches = self._matching_entries(container, key)
        self._overwrite(container, matches, value)
        is_new = ~self._graph.any_of(match for match, _ in matches)
        if is_new.is_always(0):
            return
        guard = self._guard_of_change(container)
        entry = Entry(guard if is_new.is_constant else (*guard, is_new), value, key)
        container.entries.append(entry)
        self.views.note_change(container, container.length_log)
        constant_key, by_key = self._constant_key(key), container.by_constant_key
        if by_key is not None and constant_key is not None and constant_key not in by_key:
            by_key[constant_key] = entry
        else:
            container.by_constant_key = None

    def delete_key(self, container: Container, key: Value) -> None:
        is_changed = self._graph.all_of(self._guard_of_change(container))
        matches = self._matching_entries(container, key)
        self._check_found(container, key, matches)
        container.by_constant_key = None
        for match, entry in matches:
            self._remove(container, entry, match & is_changed)


def _is_constant_number(item: Item) -> bool:
    is_present, value = item
    return isinstance(value, Number) and all(node.is_constant for node in (is_present, *value))
