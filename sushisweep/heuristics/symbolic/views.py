"""Refuses a view or generator that is read after its source has changed.

Python computes the items of `d.values()`, `zip(a, b)` or a generator expression as they are read.
The IR computes them where the view is made. The results differ only if something that the items
depend on changes in between.

So every change is logged with its time. While a view's items are computed, each container that is
read or changed becomes one of the view's dependencies. Whenever the view is read, none of them
may have changed since it was made. This follows the objects and not their names, so it also sees a
change through an alias, in a helper, or in a later pass of a loop.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from sushisweep.errors import InputError
from sushisweep.heuristics.language.ir import is_global
from sushisweep.heuristics.symbolic.state import State
from sushisweep.heuristics.symbolic.values import ChangeLog, Container, now


class _UnfinishedView(NamedTuple):
    items: Container
    started_at: int


class ViewChecker:
    def __init__(self, state: State) -> None:
        self._state = state
        self._unfinished: list[_UnfinishedView] = []
        self._variable_logs: dict[str, ChangeLog] = {}  # only of those that a generator reads

    @contextmanager
    def computing(self, items: Container, late_bound: Iterable[str]) -> Iterator[None]:
        """For the loop that computes a view's items. `late_bound` names variables that it reads."""
        started_at = now()
        for name in late_bound:
            items.dependencies[self._variable_logs.setdefault(name, ChangeLog())] = started_at
        self._unfinished.append(_UnfinishedView(items, started_at))
        try:
            yield
        finally:
            self._unfinished.pop()
        self.check_up_to_date(items)  # Python would make the loop's own changes later, or never

    @contextmanager
    def calling(self, caller_variables: Iterable[str]) -> Iterator[None]:
        """The next call of a function has new local variables, though their names are the same."""
        logged_before = set(self._variable_logs)
        yield
        for name in self._variable_logs.keys() - logged_before:
            if not is_global(name) and name not in caller_variables:
                del self._variable_logs[name]

    def note_read(self, container: Container, reads_values: bool = True) -> None:
        self.check_up_to_date(container)
        for view in self._unfinished:
            if container is not view.items:
                view.items.dependencies |= dict.fromkeys(container.dependencies, view.started_at)
        self._add_dependency(container, container.length_log)
        if reads_values:
            self._add_dependency(container, container.value_log)

    def note_change(self, container: Container, log: ChangeLog) -> None:
        log.changes.append((now(), self._state.path))
        self._add_dependency(container, log)

    def note_assignment(self, name: str) -> None:
        if name in self._variable_logs:
            self._variable_logs[name].changes.append((now(), self._state.path))

    def _add_dependency(self, container: Container, log: ChangeLog) -> None:
        """A container that a view's own loop has made is no dependency of the view."""
        for view in self._unfinished:
            if container.created_at < view.started_at and container is not view.items:
                view.items.dependencies[log] = view.started_at

    def check_up_to_date(self, view: Container) -> None:
        for log, since in view.dependencies.items():
            if self.has_changed(log, since):
                raise InputError(
                    "the source of this view or generator changes before it is read; "
                    "put `list(...)` around it, or make it after the change"
                )

    def has_changed(self, log: ChangeLog, since: int) -> bool:
        """Whether it may have, in a game on the current path."""
        for time, path in reversed(log.changes):
            if time < since:
                break
            if not any(self._state.simplify(test).is_always(0) for test in path):
                return True
        return False
