"""The parts of Python's library that a heuristic file can use."""

import math

BUILT_INS = (
    "abs",
    "all",
    "any",
    "bool",
    "divmod",
    "enumerate",
    "float",
    "getattr",
    "int",
    "len",
    "list",
    "max",
    "min",
    "pow",
    "print",
    "range",
    "reversed",
    "round",
    "set",
    "sorted",
    "sum",
    "tuple",
    "zip",
)
MODULES = {
    "math": ("ceil", "comb", "e", "exp", "floor", "inf", "log", "pi", "sqrt", "tanh"),
    "random": ("betavariate", "choice", "gammavariate", "gauss", "randint", "random", "uniform"),
}
CONSTANTS = {"math.e": math.e, "math.inf": math.inf, "math.pi": math.pi}
MUTATING_METHODS = ("append", "extend", "sort")
VIEW_METHODS = ("items", "keys", "values")
METHODS = (*MUTATING_METHODS, *VIEW_METHODS, "after", "count", "get", "index")
# These may be imported from, for the sake of editors. What they give can only be an annotation.
ANNOTATION_MODULES = ("__future__", "typing", "collections.abc", "sushisweep.types")
