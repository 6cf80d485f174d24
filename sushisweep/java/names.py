"""A heuristic's names in Java, which has words of its own, block scopes and final captures."""

import ast
import itertools
from collections.abc import Collection, Iterable

KEYWORDS = frozenset(
    """abstract assert boolean break byte case catch char class const continue default do double
    else enum extends false final finally float for goto if implements import instanceof int
    interface long native new null package private protected public return short static strictfp
    super switch synchronized this throw throws transient true try void volatile while yield
    _""".split()  # noqa: SIM905
)
# Classes that the translation names, and methods of the class that holds it.
_IN_USE = frozenset(
    """Cards Double Game Hand List Map Math Object Py Seat String Table
    clone copy equals evaluateState finalize getClass hashCode instantiate maxValue minValue notify
    notifyAll randomize reset rise setParameterValue toString valueOf wait
    _copy _equals _reset""".split()  # noqa: SIM905
)


def free_name(name: str, taken: Collection[str]) -> str:
    name += "_" * (name in KEYWORDS or name in _IN_USE)
    numbered = (f"{name}{number}" for number in itertools.count(2))
    return next(one for one in itertools.chain([name], numbered) if one not in taken)


class Lifetimes:
    """Which variables of a function change, and which are read outside the block that sets them."""

    def __init__(self, arguments: Iterable[str], body: list[ast.stmt]) -> None:
        self.changing: set[str] = set()
        self._assigned: set[str] = set()
        self._read_outside: set[str] = set()
        self._block(body, set(arguments))
        self.hoisted = self._assigned & self._read_outside
        self.changing |= self.hoisted

    def _block(self, statements: list[ast.stmt], outer: set[str]) -> None:
        known = set(outer)
        for statement in statements:
            match statement:
                case ast.If():
                    self._read(statement.test, known)
                    self._block(statement.body, known)
                    self._block(statement.orelse, known)
                case ast.For():
                    self._read(statement.iter, known)
                    inner = set(known)
                    self._assign(statement.target, inner)
                    self._block(statement.body, inner)
                case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                    self._read(value, known)
                    for target in getattr(statement, "targets", None) or [statement.target]:  # type: ignore[union-attr]
                        self._assign(target, known)
                case ast.AugAssign():
                    self._read(statement, known)
                    self._assign(statement.target, known)
                case ast.Return():
                    self._read(statement, known)

    def _assign(self, target: ast.expr, known: set[str]) -> None:
        for name in _names(target):
            self.changing |= {name} & known
            known.add(name)
            self._assigned.add(name)

    def _read(self, node: ast.AST, known: set[str]) -> None:
        loops = getattr(node, "generators", [])
        bound = [name for loop in loops for name in _names(loop.target)]
        bound += [one.arg for one in node.args.args] if isinstance(node, ast.Lambda) else []
        if loops:
            self._read(loops[0].iter, known)
        if isinstance(node, ast.Name) and node.id not in known:
            self._read_outside.add(node.id)
        for child in ast.iter_child_nodes(node):
            self._read(child, known.union(bound))


def _names(target: ast.expr) -> list[str]:
    return [node.id for node in ast.walk(target) if isinstance(node, ast.Name)]
