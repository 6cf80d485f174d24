"""Calls. A built-in function becomes an operation, a loop, or a call of the prelude."""

import ast
import inspect
import math
from collections.abc import Callable

from sushisweep.errors import InputError
from sushisweep.heuristics.language.form import Expr, constant, variable
from sushisweep.heuristics.language.kinds import FIELDS
from sushisweep.heuristics.language.loops import METHODS, Loops
from sushisweep.heuristics.language.mistakes import not_among
from sushisweep.heuristics.language.signatures import arguments_of
from sushisweep.heuristics.language.writer import Definition

BUILT_INS = (
    "abs", "all", "any", "bool", "divmod", "enumerate", "float", "getattr", "int", "len", "list",
    "max", "min", "pow", "print", "range", "reversed", "round", "set", "sorted", "sum", "tuple",
    "zip",
)  # fmt: skip
MODULES: dict[str, dict[str, float | None]] = {
    "math": dict.fromkeys(("ceil", "comb", "exp", "floor", "log", "sqrt", "tanh"))
    | {"e": math.e, "inf": math.inf, "pi": math.pi},
    "random": dict.fromkeys(("gauss", "random", "uniform")),
}
# The operations that need no more than their arguments' values, with the number of those.
_PLAIN = {
    "abs": 1, "int": 1, "len": 1, "math.ceil": 1, "math.comb": 2, "math.exp": 1, "math.floor": 1,
    "math.sqrt": 1, "math.tanh": 1, "random.random": 0, "append": 2, "after": 2,
}  # fmt: skip
Node = ast.expr


class Calls(Loops):
    """A method that ends in `_` is the function or method of that name."""

    def called(self, node: ast.Call) -> Expr:
        named = {one.arg or "**": one.value for one in node.keywords}
        if len(named) < len(node.keywords):
            raise InputError("this call names an argument twice; remove one")
        if isinstance(node.func, ast.Name) and isinstance(
            known := self.names.get(node.func.id), Definition
        ):
            return self._own_function(known, node.args, named)
        name, given = self.built_in_name(node), node.args
        if name in METHODS and isinstance(node.func, ast.Attribute):
            given = [node.func.value, *given]
        elif name not in BUILT_INS and not self._is_in_module(name):
            return self._not_callable(node)
        if name in ("range", "keys", "values", "items", "enumerate", "zip"):
            return self._view(name, node)
        short = name.rpartition(".")[2]
        if name in _PLAIN:
            if named or len(given) != _PLAIN[name]:
                raise InputError(f"{short}() does not take these arguments")
            return Expr(short, tuple(self.values(given)))
        function: Callable[..., Expr] = getattr(self, f"{short}_")
        try:
            inspect.signature(function).bind(*given, **named)
        except TypeError as error:
            raise InputError(f"{short}() does not take these arguments: {error}") from None
        return function(*given, **named)

    def _view(self, name: str, node: ast.Call) -> Expr:
        items = self.listed(node, lazily=True)
        if name in ("enumerate", "zip"):
            return Expr("copy", (items,), "generator")
        loop = self.statements[-1]
        if loop.value.op != "keys":
            return Expr("copy", (items,), "tuple")
        return Expr("view", (items, *loop.value.args))

    def _is_in_module(self, name: str) -> bool:
        module, _, member = name.partition(".")
        return MODULES.get(module, {}).get(member, 0) is None

    def _not_callable(self, node: ast.Call) -> Expr:
        self.values(node.args)
        match node.func:
            case ast.Attribute(attr="startswith"):
                raise InputError(
                    'the language lacks `startswith`; write `card in ("maki1", "maki2", "maki3")`'
                )
            case ast.Attribute(attr=name) if not self.built_in_name(node) and not any(
                name in fields for fields in FIELDS.values()
            ):
                self.value(node.func.value)
                raise InputError(not_among("the language has no method", name, METHODS))
        if self.value(node.func).op == "unknown":  # which has been reported
            return Expr("unknown")
        raise InputError(f"`{ast.unparse(node.func)[:60]}` is not a function; remove the brackets")

    def _own_function(self, known: Definition, given: list[Node], named: dict[str, Node]) -> Expr:
        values = self.values([*given, *named.values()])
        if named and self.has_effects:
            values = [self.held(one) for one in values]
        return self._applied(
            known, values[: len(given)], dict(zip(named, values[len(given) :], strict=True))
        )

    def _applied(self, known: Definition, given: list[Expr], named: dict[str, Expr]) -> Expr:
        names = [one.arg for one in arguments_of(known.written)]
        by_place = dict(zip(names, given, strict=False))
        values = known.defaults | by_place | named
        too_many = len(given) > len(names) - len(known.written.kwonlyargs)
        if too_many or by_place.keys() & named or values.keys() != {*names}:
            raise InputError(f"this call does not fit `{known.function.name}({', '.join(names)})`")
        arguments = (*(values[name] for name in names), *map(variable, known.captured))
        return Expr("call", arguments, known.function)

    def _keys(self, items: Expr, key: Node) -> Expr:
        keys, item = self.temporary("keys", Expr("list", (), "list")), self.temporary("item")
        name = ast.Name("item", ast.Load())
        if not isinstance(key, ast.Lambda):  # such as `abs`, or a dictionary's `get`
            name.id = self.unique("item")
            key = ast.Lambda(
                ast.arguments([], [ast.arg(name.id)], None, [], [], None, []),
                ast.Call(key, [name], []),
            )
        if len(names := [one.arg for one in arguments_of(key.args)]) != 1:
            raise InputError("a key takes one argument, as in `lambda seat: seat.score`")
        with self.inside("for", Expr("items", (items,), True), item), self.scope(names):
            item.detail = self.names[names[0]]
            self.write("do", Expr("append", (keys, self.value(key.body))))
        return keys

    def _extreme(
        self, name: str, given: tuple[Node, ...], key: Node | None, default: Node | None
    ) -> Expr:
        if not given or (default and len(given) > 1):
            raise InputError(f"{name}() does not take these arguments")
        if len(given) > 1 and not key:
            return Expr(name, tuple(self.values(given)))
        source = given[0] if len(given) == 1 else ast.Tuple([*given])
        items = self.listed(source, bool(key), lazily=bool(key))
        items = self.held(items, "items") if key or default else items
        function = {"max": "largest", "min": "smallest"}[name]
        otherwise = default and self.held(self.value(default), "fallback")
        found = (
            self.call(f"{function}_by", items, self._keys(items, key))
            if key
            else self.call(function, items)
        )
        return Expr("choose", (Expr("truth", (items,)), found, otherwise)) if otherwise else found

    def max_(self, *given: Node, key: Node | None = None, default: Node | None = None) -> Expr:
        return self._extreme("max", given, key, default)

    def min_(self, *given: Node, key: Node | None = None, default: Node | None = None) -> Expr:
        return self._extreme("min", given, key, default)

    def _in_order(self, items: Expr, key: Node | None, reverse: Node | None) -> Expr:
        falls = self.test(reverse) if reverse else constant(False)
        return self.call("sorted_by", items, self._keys(items, key) if key else items, falls)

    def sorted_(
        self, items: Node, /, *, key: Node | None = None, reverse: Node | None = None
    ) -> Expr:
        return self._in_order(self.held(self.listed(items, bool(key)), "items"), key, reverse)

    def sort_(
        self, owner: Node, /, *, key: Node | None = None, reverse: Node | None = None
    ) -> Expr:
        items = self.held(self.value(owner), "items")
        return self.call("overwrite", items, self._in_order(items, key, reverse))

    def sum_(self, items: Node, /, start: Node | None = None) -> Expr:
        total = self.temporary("total", self.value(start) if start else constant(0))
        self.consume(
            items, lambda item: self.write("assign", Expr("+", (total, item)), total), False
        )
        return total

    def any_(self, items: Node, /) -> Expr:
        return self._search(items, True)

    def all_(self, items: Node, /) -> Expr:
        return self._search(items, False)

    def _search(self, items: Node, wanted: bool) -> Expr:
        """A generator is read only until the answer is known."""
        answer = self.temporary("found" if wanted else "holds", constant(not wanted))

        def end_if(truth: Expr) -> None:
            with self.inside("if", truth if wanted else Expr("not", (truth,))):
                self.write("assign", constant(wanted), answer)
                self.write("break")

        if isinstance(items, ast.GeneratorExp):
            is_known = answer if wanted else Expr("not", (answer,))
            self.comprehend(items, lambda: end_if(self.test(items.elt)), is_known)
        else:
            with self.each(items, in_order=False) as item:
                end_if(Expr("truth", (item,)))
        return answer

    def bool_(self, x: Node, /) -> Expr:
        return self.test(x)

    def float_(self, x: Node, /) -> Expr:
        if isinstance(x, ast.Constant) and str(x.value).lower().lstrip("+-") in ("inf", "infinity"):
            return constant(float(str(x.value)))
        return Expr("float", (self.value(x),))

    def round_(self, number: Node, ndigits: Node | None = None) -> Expr:
        return Expr("round", tuple(self.values(filter(None, (number, ndigits)))))

    def pow_(self, base: Node, exp: Node) -> Expr:
        return Expr("**", tuple(self.values((base, exp))))

    def divmod_(self, a: Node, b: Node, /) -> Expr:
        pair = tuple(map(self.held, self.values((a, b))))
        return Expr("list", (Expr("//", pair), Expr("%", pair)), "tuple")

    def log_(self, x: Node, base: Node | None = None, /) -> Expr:
        logs = tuple(Expr("log", (one,)) for one in self.values(filter(None, (x, base))))
        return Expr("/", logs) if base else logs[0]

    def uniform_(self, a: Node, b: Node) -> Expr:
        return self.call("uniform", *self.values((a, b)))

    def gauss_(self, mu: Node | None = None, sigma: Node | None = None) -> Expr:
        mean, spread = self.values((mu or ast.Constant(0.0), sigma or ast.Constant(1.0)))
        return Expr("+", (mean, Expr("*", (spread, Expr("gauss")))))

    def list_(self, items: Node | None = None, /) -> Expr:
        return Expr("copy", (self.listed(items),), "list") if items else Expr("list", (), "list")

    def tuple_(self, items: Node, /) -> Expr:
        return Expr("copy", (self.listed(items),), "tuple")

    def set_(self, items: Node, /) -> Expr:
        return self.as_set(self.listed(items, in_order=False))

    def reversed_(self, items: Node, /) -> Expr:
        return self.call("in_reverse", self.listed(items, lazily=True))

    def getattr_(self, owner: Node, name: Node, /) -> Expr:
        return Expr("index", tuple(self.values((owner, name))), "getattr")

    def get_(self, owner: Node, key: Node, default: Node | None = None, /) -> Expr:
        """Without a default, a missing key would give None, which no number can use."""
        given = self.values(filter(None, (owner, key, default)))
        return Expr("get" if default else "index", tuple(given))

    def count_(self, owner: Node, item: Node, /) -> Expr:
        return self._method("count", owner, item)

    def index_(self, owner: Node, item: Node, /) -> Expr:
        return self._method("index", owner, item)

    def _method(self, name: str, owner: Node, item: Node) -> Expr:
        items, wanted = self.values((owner, item))
        return self.call(name, Expr("sequence", (items,), name), wanted)

    def extend_(self, owner: Node, more: Node, /) -> Expr:
        items = self.held(self.value(owner), "items")
        if not isinstance(more, ast.GeneratorExp):
            return Expr("extend", (items, self.value(more)))
        # Each item is appended before the next is computed, which may depend on it.
        self.consume(more, lambda item: self.write("do", Expr("append", (items, item))))
        return constant(None)

    def print_(self, *given: Node, sep: Node | None = None) -> Expr:
        between, parts = sep or ast.Constant(" "), []
        for one in given:
            parts += [between, *(one.values if isinstance(one, ast.JoinedStr) else [one])]
        nodes = [one.value if isinstance(one, ast.FormattedValue) else one for one in parts[1:]]
        pairs = zip(self.values(nodes), map(_format_of, parts[1:]), strict=True)
        return Expr("print", tuple(Expr("format", (value,), spec) for value, spec in pairs))


def _format_of(part: ast.expr) -> str:
    match part:
        case ast.FormattedValue(format_spec=ast.JoinedStr(values=[ast.Constant(value=str(spec))])):
            return spec
    return ""
