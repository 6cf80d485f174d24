"""Shortens a list that has an item for each card of a hand.

`[card for card, n in me.hand.items() for _ in range(n)]` has 120 entries, since a hand may hold up
to ten copies of each of twelve cards. But no game has more of them than a hand has cards. So the
list is rewritten with one entry for each place in the hand, and each selects its own value. In
parallel programming this is called stream compaction.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import groupby
from typing import NamedTuple

from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.opcodes import Op
from sushisweep.heuristics.symbolic.state import State
from sushisweep.heuristics.symbolic.values import Container, Entry, Value


class _Copy(NamedTuple):
    """One card of a hand, such as its second tempura."""

    number: int  # from 1
    held: Node  # the hand's count of that card


class HandLists:
    def __init__(self, state: State) -> None:
        self._state = state
        self._hands: dict[Node, tuple[object, int]] = {}  # for each count, its hand and its size

    def note_count(self, count: Node, hand: object, most_cards: int) -> None:
        """All the counts of this hand add up to `most_cards` or less."""
        self._hands.setdefault(count, (hand, most_cards))

    def shorten(self, container: Container) -> None:
        """In place, if that at least halves it."""
        entries = container.entries
        if not self._hands or len(entries) < 2 or entries[0].key is not None:
            return
        longest = self._longest(entries)
        if 2 * longest > len(entries):
            return
        graph = self._state.graph
        runs = []
        for _, equal_entries in groupby(entries, key=lambda entry: _identity(entry.value)):
            run = list(equal_entries)
            copies = sum((graph.all_of(entry.guard) for entry in run), graph.zero)
            runs.append((copies, run[0].value))
        container.entries = self.repeated(runs, longest)

    def repeated(self, runs: Iterable[tuple[Node, Value]], longest: int) -> list[Entry]:
        """Each value, as often as its count says. The counts add up to `longest` or less."""
        length, ends = self._state.graph.zero, []
        for count, value in runs:
            length = (length + count).assume_range(0, longest)
            ends.append((length, value))
        entries = []
        for place in range(longest):
            is_present = length > place
            if not is_present.is_always(0):
                value = self._state.select_first([(end > place, value) for end, value in ends])
                entries.append(Entry(() if is_present.is_constant else (is_present,), value))
        return entries

    def _longest(self, entries: list[Entry]) -> int:
        """An upper bound on the number of entries that are present in one game."""
        longest = 0
        entries_per_copy: dict[tuple[object, int], Counter[_Copy]] = defaultdict(Counter)
        for entry in entries:
            copies = [self._copy_implied_by(test) for test in _conjuncts(entry.guard)]
            copy = max(filter(None, copies), key=lambda copy: copy.number, default=None)
            if copy is None:
                longest += 1
            else:
                entries_per_copy[self._hands[copy.held]][copy] += 1
        for (_, most_cards), counter in entries_per_copy.items():
            longest += sum(number for _, number in counter.most_common(most_cards))
        return longest

    def _copy_implied_by(self, test: Node) -> _Copy | None:
        """The copy that a hand must hold for the test to be true."""
        if test.tabulation is None or test.tabulation.key not in self._hands:
            return None
        count, truths = test.tabulation
        fewest = int(count.low) + next(at for at, truth in enumerate(truths) if truth != 0)
        return _Copy(fewest, count) if fewest > 0 else None


def _conjuncts(guard: Iterable[Node]) -> set[Node]:
    found, pending = set(), list(guard)
    while pending:
        test = pending.pop()
        if test not in found:
            found.add(test)
            pending += test.operands if test.op is Op.AND else ()
    return found


def _identity(value: Value) -> object:
    """Equal for values that are the same in every game."""
    if isinstance(value, Container) and value.is_tuple:
        return [_identity(entry.value) for entry in value.entries]
    return value
