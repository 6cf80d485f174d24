"""The prelude: built-in functions that are written in the language of heuristic files.

They are compiled with the file that calls them, so no back end needs its own `max` or `erf`. Their
docstrings appear in exported Java. `PRIMITIVES` names the operations that only they can call.
"""

from sushisweep.heuristics.language.lowering.prelude import containers, numbers

SOURCE = containers.SOURCE + numbers.SOURCE
PRIMITIVES = (
    "add_to_set",
    "delete_from_set",
    "in_any_order",
    "not_null",
    "standard_gamma",
    "whole",
)
