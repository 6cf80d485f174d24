"""A heuristic file's keywords, as parameters of its agent."""

import functools
import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sushisweep.agents import budgets
from sushisweep.agents.parameters import PARAMETERS, Parameter
from sushisweep.errors import InputError, fold
from sushisweep.heuristics.file import HeuristicFile
from sushisweep.io import limits

log = logging.getLogger("sushisweep")

BUILT_IN = "search."  # before a built-in parameter whose name a keyword has
# Names that a keyword would share with something else in a file or a table.
_TAKEN = frozenset(
    {
        *map(fold, budgets.KEYS),
        "search",
        "heuristic",
        "heuristicsource",
        "base",
        "name",
        "class",
        "agent",
        "space",
        "study",
        "experiments",
        "seed",
        "rules",
        "players",
        "opponents",
        "fixedorder",
        "trial",
        "state",
        "games",
        "wins",
        "draws",
        "seconds",
        "generation",
        *(
            measure + end
            for measure in ("winrate", "meanscore", "meanmargin", "meanrank")
            for end in ("", "low", "high")
        ),
    }
)


@functools.lru_cache(maxsize=256)
def heuristic_file(name: str, source: str) -> HeuristicFile:
    file = HeuristicFile(name, source)
    for taken in [name for name in file.keywords if fold(name) in _TAKEN]:
        cause = f"the keyword `{taken}` has a meaning in files and tables; call it `my_{taken}`"
        file.mistakes.add(file.keywords.pop(taken).line, cause)
    return file


@functools.lru_cache(maxsize=256)
def built_in_keys(file: HeuristicFile | None) -> dict[str, str]:
    """The name by which an agent with this file knows each built-in parameter."""
    own = {*map(fold, file.keywords if file else ())}
    return {name: BUILT_IN + name if fold(name) in own else name for name in PARAMETERS}


@functools.lru_cache(maxsize=256)
def parameters_with(file: HeuristicFile | None) -> dict[str, Parameter]:
    keys = built_in_keys(file)
    known = {key: replace(PARAMETERS[name], name=key) for name, key in keys.items()}
    return known | {name: _parameter(file, name) for name in file.keywords} if file else known


def _parameter(file: HeuristicFile, name: str) -> Parameter:
    default = file.keywords[name].default
    meaning = file.meaning_of(name)
    made = Parameter(name, default, meaning or f"a keyword of {file.name}", file=file.name)
    if not isinstance(default, str):
        return replace(made, low=-limits.KEYWORD, high=limits.KEYWORD)
    with suppress(InputError):  # the file's mistakes are reported in their turn
        return replace(made, choices=file.choices_of(name))
    return replace(made, choices=(default,))


def carried_over(
    values: Mapping[str, Any],
    earlier: HeuristicFile | None,
    file: HeuristicFile | None,
    overruled: set[str],
) -> dict[str, Any]:
    """A new file's keywords. Those that were tuned keep their values, or are named as unused."""
    declared = file.keywords if file else {}
    keywords: dict[str, Any] = {name: keyword.default for name, keyword in declared.items()}
    # A copy of a shipped file takes over the weights that were tuned for the original.
    for name in keywords.keys() & PARAMETERS.keys() & values.keys():
        if PARAMETERS[name].file and PARAMETERS[name].default == keywords[name]:
            keywords[name] = values[built_in_keys(earlier)[name]]

    by_fold = {fold(name): name for name in keywords}
    place = file.name if file else "a built-in evaluation"
    for old_name, old_keyword in (earlier.keywords if earlier else {}).items():
        if fold(old_name) in overruled:
            continue
        new_name = by_fold.get(fold(old_name))
        value = values[old_name]
        was_tuned = value != old_keyword.default
        text = value if isinstance(value, str) else f"{value:g}"
        if new_name and was_tuned:
            keywords[new_name] = parameters_with(file)[new_name].read(value)
        elif was_tuned:
            log.warning("%s = %s is not used: it is no keyword of %s.", old_name, text, place)
        elif new_name and keywords[new_name] != value:
            log.warning(
                "%s = %s is not used: it was not tuned, and has a new default in %s.",
                old_name,
                text,
                place,
            )
    return keywords
