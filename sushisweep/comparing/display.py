"""Results that show their tables and figures in a notebook."""

from collections.abc import Callable
from typing import Any, Self


class Displayed:
    """A base class for such results. This layer cannot draw, so `report` supplies the page."""

    _page: Callable[[], str] | None = None

    def displayed_as(self, page: Callable[[], str]) -> Self:
        object.__setattr__(self, "_page", page)  # subclasses may be frozen
        return self

    def __getstate__(self) -> object:
        """The page is a closure, which cannot be pickled."""
        state: Any = super().__getstate__()
        return {name: value for name, value in state.items() if name != "_page"}

    def _repr_html_(self) -> str | None:
        return self._page() if self._page else None
