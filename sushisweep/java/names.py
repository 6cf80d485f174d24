"""Java names for a heuristic file's names, which may already mean something in Java."""

import itertools
import unicodedata
from collections.abc import Container, Iterable

from sushisweep.heuristics.language.types import FIELDS
from sushisweep.java import imports, support


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


KEYWORDS = _words(
    """abstract assert boolean break byte case catch char class const continue default do double
    else enum extends false final finally float for goto if implements import instanceof int
    interface long native new null package private protected public return short static strictfp
    super switch synchronized this throw throws transient true try void volatile while yield _"""
)
# A variable would hide the class of its name, as in `Math.max`.
_CLASSES = _words("Character Double Integer Math Object String java") | {
    *imports.CLASSES,
    *imports.VIEW_CLASSES,
}

NOT_FOR_VARIABLES = KEYWORDS | _CLASSES | {"base", "random"}
NOT_FOR_FIELDS = NOT_FOR_VARIABLES | _words(
    "card child game me node playout"
)  # see `_entry` in methods.py
NOT_FOR_METHODS = (
    KEYWORDS
    | _CLASSES
    | support.METHODS.keys()
    # Our templates' methods.
    | _words("computeConstants valueOf")
    # Those of Object, and of TAG's classes that a heuristic extends.
    | _words(
        """clone equals finalize getClass hashCode notify notifyAll toString wait
        _copy _equals _reset addStaticParameter addTunableParameter allParametersAndValuesEqual copy
        createFromFile evaluateState instanceFromJSON instanceToJSON instantiate loadFromJSON
        loadFromJSONFile maxValue minValue randomize reset shallowCopy"""
    )
)


def free_name(name: str, reserved: Container[str], taken: Container[str]) -> str:
    """A reserved name gets an underscore, and one that is taken gets a number."""
    name = "".join(character if _is_allowed(character) else "_" for character in name)
    if name in reserved:
        name += "_"
    numbered = (f"{name}{number}" for number in itertools.count(2))
    return next(own for own in itertools.chain([name], numbered) if own not in taken)


def own_field_names(names: Iterable[str]) -> dict[str, str]:
    """For the fields that a file adds to the class Child."""
    java_names: dict[str, str] = {}
    for name in names:
        java_names[name] = free_name(name, KEYWORDS, {*FIELDS["child"], *java_names.values()})
    return java_names


def method_name(name: str, taken: Container[str]) -> str:
    """TAG's parameters have many getters and setters, so no name of that form is safe."""
    is_accessor = name.startswith(("get", "set")) and name[3:4].isupper()
    return free_name(f"{name}_" if is_accessor else name, NOT_FOR_METHODS, taken)


def _is_allowed(character: str) -> bool:
    """Python allows a few symbols that Java does not, and may know a later Unicode."""
    return character.isascii() or unicodedata.ucd_3_2_0.category(character).startswith("L")
