"""A heuristic's names in Java, which has words of its own."""

import itertools
from collections.abc import Collection

KEYWORDS = frozenset(
    """abstract assert boolean break byte case catch char class const continue default do double
    else enum extends false final finally float for goto if implements import instanceof int
    interface long native new null package private protected public return short static strictfp
    super switch synchronized this throw throws transient true try void volatile while yield
    _""".split()  # noqa: SIM905
)
# Classes that the translation names, and members of the class that holds it.
_IN_USE = frozenset(
    """ArrayList Boolean CardValues Child Counts Double Game Hand Integer List Map Math Node Object
    Points Random Seat String Table base cardValue clone copy equals evaluateState finalScore
    finalize getClass hashCode instantiate maxValue minValue notify notifyAll random randomize reset
    secondCardBar setParameterValue toString valueOf wait _copy _equals _reset""".split()  # noqa: SIM905
)


def free_name(name: str, taken: Collection[str]) -> str:
    name += "_" * (name in KEYWORDS or name in _IN_USE)
    numbered = (f"{name}{number}" for number in itertools.count(2))
    return next(one for one in itertools.chain([name], numbered) if one not in taken)
