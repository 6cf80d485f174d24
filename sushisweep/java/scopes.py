"""Where Java declares each variable of a function, since it has block scopes and Python has not."""

from collections.abc import Iterator

from sushisweep.heuristics.language.ir import Expr, Statement, expressions_in, falls_through

Key = tuple[str, object]


def key_of(variable: Expr) -> Key:
    """Assignments that no reading joins are of different variables."""
    return variable.detail, variable.type.root


class Scopes:
    def __init__(self, body: list[Statement], outer: set[Key]) -> None:
        self._mentions = {one: self._keys(one) for statement in body for one in statement.walk()}
        self.declared_by: dict[Statement, Key] = {}  # an assignment or a loop
        self.before: dict[Statement, list[tuple[Expr, bool]]] = {}  # and whether it needs a value
        variables = {key_of(one): one for one in expressions_in(body) if one.op == "variable"}
        for key, variable in variables.items():
            if key not in outer and not self._place(body, key, variable):
                self.before.setdefault(next(self._users(body, key)), []).append((variable, True))

    def _keys(self, statement: Statement) -> set[Key]:
        return {key_of(one) for one in expressions_in([statement]) if one.op == "variable"}

    def _users(self, block: list[Statement], key: Key) -> Iterator[Statement]:
        return (one for one in block if key in self._mentions[one])

    def _place(self, block: list[Statement], key: Key, variable: Expr) -> bool:
        """In this block or deeper, unless it may be read before it is set."""
        first, *others = self._users(block, key)
        is_target = first.target is not None and key_of(first.target) == key
        if _reads(first, key):
            return False
        if is_target and (first.op == "assign" or not others):
            self.declared_by[first] = key
            return True
        sides = [side for side in (first.body, first.otherwise) if any(self._users(side, key))]
        if not others and not is_target and len(sides) == 1:
            return self._place(sides[0], key, variable)
        if is_set := self._sets([first], key):
            self.before.setdefault(first, []).append((variable, False))
        return is_set

    def _sets(self, block: list[Statement], key: Key) -> bool:
        """For certain, and before any reading."""
        if not (first := next(self._users(block, key), None)):
            return not falls_through(block)
        if _reads(first, key):
            return False
        return first.op == "assign" or (
            first.op == "if" and self._sets(first.body, key) and self._sets(first.otherwise, key)
        )


def _reads(statement: Statement, key: Key) -> bool:
    return any(one.op == "variable" and key_of(one) == key for one in statement.value.walk())
