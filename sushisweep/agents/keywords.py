"""A heuristic file's keywords, as parameters of its agent."""

import functools
import logging
from collections.abc import Mapping
from typing import Any

from sushisweep.agents.parameters import PARAMETERS, Parameter
from sushisweep.errors import fold
from sushisweep.heuristics.file import HeuristicFile, keyword_range

log = logging.getLogger("sushisweep")

# Names that a keyword would share with something else in a file or a table.
_TAKEN = frozenset({
    *map(fold, PARAMETERS),
    "base", "name", "class", "agent", "space", "study", "experiments", "seed", "rules", "players",
    "opponents", "fixedorder", "trial", "state", "games", "wins", "draws", "seconds", "generation",
    *(measure + end for measure in ("winrate", "meanscore", "meanmargin", "meanrank")
      for end in ("", "low", "high")),
})  # fmt: skip


@functools.lru_cache(maxsize=256)
def heuristic_file(name: str, source: str) -> HeuristicFile:
    return HeuristicFile(name, source, _TAKEN)


@functools.lru_cache(maxsize=256)
def keyword_parameters(file: HeuristicFile | None) -> dict[str, Parameter]:
    if file is None:
        return {}
    return {
        name: Parameter(name, default, f"a keyword of {file.name}", "", *keyword_range(default))
        for name, default in file.keywords.items()
    }


def carried_over(
    values: Mapping[str, Any],
    earlier: HeuristicFile | None,
    file: HeuristicFile | None,
    overruled: set[str],
) -> dict[str, Any]:
    """A new file's keywords. Those that were tuned keep their values, or are named as unused."""
    keywords: dict[str, Any] = dict(file.keywords if file else {})
    by_fold = {fold(name): name for name in keywords}
    for old, default in (earlier.keywords if earlier else {}).items():
        name, value = by_fold.get(fold(old)), values[old]
        if fold(old) in overruled:
            continue
        if name and value != default:
            keywords[name] = keyword_parameters(file)[name].read(value)
        elif value != default or (name and keywords[name] != value):
            why = "was not tuned, and has a new default in" if name else "is no keyword of"
            where = file.name if file else "a built-in evaluation"
            log.warning("%s = %g is not used: it %s %s.", old, value, why, where)
    return keywords
