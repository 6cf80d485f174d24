"""Lowers calls of the functions of `math`, `random`, `statistics` and `collections`."""

import ast
from typing import get_args

from sushisweep.errors import InputError
from sushisweep.heuristics.language.ir import IN_SET, Exponential, Expr, Op, constant
from sushisweep.heuristics.language.lowering import loops
from sushisweep.heuristics.language.lowering.builder import Builder, call_prelude
from sushisweep.heuristics.language.lowering.built_ins import Lowering, Node, binary, filled, unary

# The prelude's functions of one number, of two numbers, and of an iterable.
_OF_ONE = """acos acosh asin asinh atan atanh cbrt cosh degrees erf erfc exp2 fabs factorial gamma
    isfinite isinf isnan isqrt lgamma modf radians sinh tan"""
_OF_TWO = "copysign dist fmod ldexp remainder"
_OF_ITERABLE = {
    "math.fsum": "fsum",
    "statistics.fmean": "mean",
    "statistics.mean": "mean",
    "statistics.median": "median",
    "statistics.pstdev": "pstdev",
    "statistics.pvariance": "pvariance",
    "statistics.stdev": "stdev",
    "statistics.variance": "variance",
}
_OPERATIONS: tuple[Op, ...] = ("ceil", "floor", "sin", "cos", *get_args(Exponential))
_FACTORIES = ("float", "int", "list")


def _of_one(name: str) -> Lowering:
    def lower(builder: Builder, x: Node, /) -> Expr:
        return call_prelude(name, builder.value(x))

    return lower


def _of_two(name: str) -> Lowering:
    def lower(builder: Builder, x: Node, y: Node, /) -> Expr:
        return call_prelude(name, *builder.values([x, y]))

    return lower


def _of_many(name: str) -> Lowering:
    def lower(builder: Builder, /, *numbers: Node) -> Expr:
        return call_prelude(name, builder.value(ast.Tuple(list(numbers))))

    return lower


def _of_iterable(name: str) -> Lowering:
    def lower(builder: Builder, numbers: Node, /) -> Expr:
        return call_prelude(name, loops.as_sequence(builder, numbers, needs_order=False))

    return lower


# math


def _pow(builder: Builder, x: Node, y: Node, /) -> Expr:
    base, exponent = builder.values([x, y])
    return Expr("**", (Expr("*", (constant(1.0), base)), exponent))


def _perm(builder: Builder, n: Node, k: Node | None = None, /) -> Expr:
    if k is None:
        return call_prelude("factorial", builder.value(n))
    return call_prelude("perm", *builder.values([n, k]))


def _prod(builder: Builder, iterable: Node, /, *, start: Node | None = None) -> Expr:
    numbers = builder.evaluated_now(loops.as_sequence(builder, iterable, needs_order=False))
    return call_prelude("prod", numbers, builder.value(start or ast.Constant(1)))


def _isclose(
    builder: Builder,
    /,
    a: Node,
    b: Node,
    *,
    rel_tol: Node | None = None,
    abs_tol: Node | None = None,
) -> Expr:
    tolerances = rel_tol or ast.Constant(1e-9), abs_tol or ast.Constant(0.0)
    return call_prelude("isclose", *builder.values([a, b, *tolerances]))


def _log(builder: Builder, x: Node, base: Node | None = None, /) -> Expr:
    if base is None:
        return Expr("log", (builder.value(x),))
    return Expr("/", tuple(Expr("log", (value,)) for value in builder.values([x, base])))


# random


def _random(builder: Builder, /) -> Expr:
    return Expr("random")


def _uniform(builder: Builder, /, a: Node, b: Node) -> Expr:
    return call_prelude("uniform", *builder.values([a, b]))


def _gauss(builder: Builder, /, mu: Node | None = None, sigma: Node | None = None) -> Expr:
    mean, deviation = builder.values([mu or ast.Constant(0.0), sigma or ast.Constant(1.0)])
    return Expr("+", (mean, Expr("*", (deviation, Expr("gauss")))))


def _expovariate(builder: Builder, /, lambd: Node) -> Expr:
    return call_prelude("expovariate", builder.value(lambd))


def _triangular(
    builder: Builder, /, low: Node | None = None, high: Node | None = None, mode: Node | None = None
) -> Expr:
    given = low or ast.Constant(0.0), high or ast.Constant(1.0), mode or ast.Constant(None)
    return call_prelude("triangular", *builder.values(given))


def _betavariate(builder: Builder, /, alpha: Node, beta: Node) -> Expr:
    return Expr("betavariate", tuple(builder.values([alpha, beta])))


def _gammavariate(builder: Builder, /, alpha: Node, beta: Node) -> Expr:
    return call_prelude("gammavariate", *builder.values([alpha, beta]))


def _randint(builder: Builder, /, a: Node, b: Node) -> Expr:
    ends = (Expr("require_int", (end,), "each end of randint()") for end in builder.values([a, b]))
    return call_prelude("randint", *ends)


def _choice(builder: Builder, /, seq: Node) -> Expr:
    return call_prelude("choice", Expr("require_sequence", (builder.value(seq),), "choice()"))


# collections


def _counter(builder: Builder, source: Node | None = None, /) -> Expr:
    return filled(builder, Expr("dict", (), "Counter"), [source] if source else [])


def _defaultdict(builder: Builder, factory: Node, source: Node | None = None, /) -> Expr:
    name = builder.library_name(factory)
    if name not in _FACTORIES:
        raise InputError(
            "a defaultdict takes `int`, `float` or `list`; or write `get(key, default)`"
        )
    return filled(builder, Expr("dict", (), name), [source] if source else [])


# The prelude's own primitives


def _add_to_set(builder: Builder, items: Node, item: Node, /) -> Expr:
    return Expr("append", tuple(builder.values([items, item])), IN_SET)


def _delete_from_set(builder: Builder, items: Node, place: Node, /) -> Expr:
    return Expr("delete", tuple(builder.values([items, place])), IN_SET)


def _in_any_order(builder: Builder, items: Node, /) -> Expr:
    return loops.as_sequence(builder, items, needs_order=False)


def _whole(builder: Builder, number: Node, /) -> Expr:
    return Expr("require_int", (builder.value(number),), "this argument")


LOWERINGS: dict[str, Lowering] = {
    **{f"math.{op}": unary(op) for op in _OPERATIONS},
    **{f"math.{name}": _of_one(name) for name in _OF_ONE.split()},
    **{f"math.{name}": _of_two(name) for name in _OF_TWO.split()},
    **{f"math.{name}": _of_many(name) for name in ("gcd", "hypot", "lcm")},
    **{name: _of_iterable(in_prelude) for name, in_prelude in _OF_ITERABLE.items()},
    "math.atan2": binary("atan2"),
    "math.comb": binary("comb"),
    "math.isclose": _isclose,
    "math.log": _log,
    "math.perm": _perm,
    "math.pow": _pow,
    "math.prod": _prod,
    "math.trunc": unary("int"),
    "random.betavariate": _betavariate,
    "random.choice": _choice,
    "random.expovariate": _expovariate,
    "random.gammavariate": _gammavariate,
    "random.gauss": _gauss,
    "random.normalvariate": _gauss,
    "random.randint": _randint,
    "random.random": _random,
    "random.triangular": _triangular,
    "random.uniform": _uniform,
    "collections.Counter": _counter,
    "collections.defaultdict": _defaultdict,
    "#add_to_set": _add_to_set,
    "#delete_from_set": _delete_from_set,
    "#in_any_order": _in_any_order,
    "#not_null": unary("not_null"),
    "#standard_gamma": unary("gammavariate"),
    "#whole": _whole,
}
