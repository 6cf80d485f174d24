"""Results that show their tables and figures in a notebook."""

from collections.abc import Callable
from typing import Any, Self


class Displayed:
    """Drawing belongs to the layer above, so the API hands it in."""

    _page: Callable[[], str] | None = None

    def displayed_as(self, page: Callable[[], str]) -> Self:
        object.__setattr__(self, "_page", page)
        return self

    def __getstate__(self) -> object:
        state: Any = super().__getstate__()
        return {name: value for name, value in state.items() if name != "_page"}

    def _repr_html_(self) -> str | None:
        return self._page() if self._page else None
