"""The parts of Python's library that a heuristic file can use."""

import math

from sushisweep.heuristics.language.texts import TEXT_METHODS


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


BUILT_INS = _names(
    """abs all any bool dict divmod enumerate filter float getattr int iter len list map max min
    next pow print range reversed round set sorted str sum tuple zip"""
)
MODULES = {
    "math": _names(
        """acos acosh asin asinh atan atan2 atanh cbrt ceil comb copysign cos cosh degrees dist e
        erf erfc exp exp2 expm1 fabs factorial floor fmod fsum gamma gcd hypot inf isclose isfinite
        isinf isnan isqrt lcm ldexp lgamma log log10 log1p log2 modf nan perm pi pow prod radians
        remainder sin sinh sqrt tan tanh tau trunc"""
    ),
    "random": _names(
        """betavariate choice expovariate gammavariate gauss normalvariate randint random triangular
        uniform"""
    ),
    "statistics": _names("fmean mean median pstdev pvariance stdev variance"),
    "collections": _names("Counter defaultdict"),
}
CONSTANTS = {f"math.{name}": getattr(math, name) for name in _names("e inf nan pi tau")}
# These both change their owner and give a value, so they can stand in the middle of an expression.
MUTATING_WITH_RESULT = ("pop", "setdefault")
MUTATING_METHODS = (
    *_names("add append clear discard extend insert remove reverse sort update"),
    *MUTATING_WITH_RESULT,
)
VIEW_METHODS = ("items", "keys", "values")
METHODS = (
    *MUTATING_METHODS,
    *VIEW_METHODS,
    *TEXT_METHODS,
    *_names("after copy difference get intersection issubset join most_common total union"),
)
