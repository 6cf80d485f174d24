"""Every kind of loop and comprehension, as plain `for` statements over a list or a range."""

import ast
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from sushisweep.errors import InputError
from sushisweep.heuristics.language.form import Expr, View, constant, variable
from sushisweep.heuristics.language.writer import Definition, Writer, assigned_names

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
CHANGING = ("append", "extend", "sort")
METHODS = (*CHANGING, "after", "count", "get", "index", "items", "keys", "values")
_LAZY = ("range", "enumerate", "zip", "keys", "values", "items")


class Loops(Writer):
    def built_in_name(self, node: ast.expr) -> str:
        """Of the function or method that this calls, unless the file defines it."""
        match node:
            case ast.Call(func=ast.Name(id=name)) if str(self.names.get(name)).startswith("@"):
                return str(self.names[name])[1:]
            case ast.Call(func=ast.Attribute(value=ast.Name(id=owner), attr=name)) if (
                self.names.get(owner) in ("@math", "@random")
            ):
                return f"{str(self.names[owner])[1:]}.{name}"
            case ast.Call(func=ast.Attribute(attr=name)) if name in METHODS:
                return name
        return ""

    @contextmanager
    def each(self, items: ast.expr, name: str = "item", in_order: bool = True) -> Iterator[Expr]:
        """Writes a loop, and gives its item to the body. A set has no order."""
        kind = self.built_in_name(items)
        with ExitStack() as loops:
            if kind in _LAZY and isinstance(items, ast.Call):
                arguments = {one.arg or "**": one.value for one in items.keywords}
                owner = [items.func.value] if isinstance(items.func, ast.Attribute) else []
                loop = getattr(self, f"_each_of_{'dict' if owner else kind}")
                try:
                    opened = loop(
                        *([kind] if owner else []), name, *owner, *items.args, **arguments
                    )
                except TypeError:
                    raise InputError(f"{kind}() does not take these arguments") from None
                yield loops.enter_context(opened)
                return
            is_comprehension = isinstance(items, ast.GeneratorExp)
            source = self.listed(items, lazily=True) if is_comprehension else self.value(items)
            item = self.temporary(name)
            with self.inside("for", Expr("items", (source,), in_order), item):
                yield item

    @contextmanager
    def _each_of_range(self, name: str, first: ast.expr, /, *rest: ast.expr) -> Iterator[Expr]:
        ends, item = self.values([first, *rest]), self.temporary(name)
        ends = [constant(0), *ends] if len(ends) == 1 else ends
        step = ends.pop().detail if len(ends) > 2 and ends[-1].op == "constant" else 1
        if len(ends) > 2 or not isinstance(step, int) or not step:
            raise InputError("the step of a range must be a fixed whole number other than 0")
        with self.inside("for", Expr("range", (ends[0], self.held(ends[1], "end")), step), item):
            yield item

    @contextmanager
    def _each_of_enumerate(
        self, name: str, iterable: ast.expr, start: ast.expr | None = None
    ) -> Iterator[Expr]:
        first = Expr("whole", (self.value(start),)) if start else constant(0)
        counter = self.temporary("counter", first)
        with self.each(iterable, name) as item:
            place = self.temporary("place", counter)
            self.write("assign", Expr("+", (counter, constant(1))), counter)
            yield Expr("list", (place, item), "tuple")

    @contextmanager
    def _each_of_zip(
        self, _: str, first: ast.expr, /, *rest: ast.expr, strict: ast.expr | None = None
    ) -> Iterator[Expr]:
        lists = [self.held(self.listed(one, lazily=True), "items") for one in (first, *rest)]
        lengths, place = tuple(Expr("len", (one,)) for one in lists), self.temporary("place")
        shortest = Expr("min", lengths)
        if strict:
            differ = Expr("<", (shortest, Expr("max", lengths)))
            with self.inside("if", Expr("and", (self.test(strict), differ))):
                self.write("raise", constant("the lists of a strict zip() differ in length"))
        places = Expr("range", (constant(0), self.held(shortest, "end")), 1)
        with self.inside("for", places, place) as loop:
            loop.zipped = tuple(lists)
            yield Expr("list", tuple(Expr("index", (one, place)) for one in lists), "tuple")

    @contextmanager
    def _each_of_dict(self, kind: str, name: str, owner: ast.expr) -> Iterator[Expr]:
        table = self.held(self.value(owner), "table")
        key = self.temporary(name if kind == "keys" else "key")
        with self.inside("for", Expr("keys", (table,)), key):
            value = Expr("index", (table, key))
            yield {"keys": key, "values": value, "items": Expr("list", (key, value), "tuple")}[kind]

    def bind(self, target: ast.expr, item: Expr) -> None:
        """Where it can, the loop itself sets the target, in place of a temporary."""
        if (
            isinstance(target, ast.Tuple)
            and item.op == "list"
            and len(target.elts) == len(item.args)
        ):
            keys = {id(one) for part in item.args if part.op == "index" for one in part.args}
            names = assigned_names([target])
            is_safe = len({*names}) == len(names) and not any(
                one.op == "variable" and one.detail in map(self.names.get, names)
                for one in item.walk()
            )
            if is_safe or (not keys and len({*names}) == len(names)):
                for part, value in zip(target.elts, item.args, strict=True):
                    self.bind(part, value)
                return
        if (
            isinstance(target, ast.Name)
            and item.op == "variable"
            and item.detail in self.temporaries
        ):
            item.detail = self.names[target.id]
        else:
            self.assign(target, item)

    def comprehend(
        self, node: Comprehension, body: Callable[[], object], until: Expr | None = None
    ) -> None:
        """Writes its loops around the body. They all end once `until` holds."""
        first, *later = node.generators
        if any(clause.is_async for clause in node.generators):
            raise InputError("the language lacks `async`; remove the word")
        with ExitStack() as loops:
            item = loops.enter_context(self.each(first.iter))
            loops.enter_context(self.scope(assigned_names(one.target for one in node.generators)))
            for clause in (first, *later):
                if clause is not first:
                    if until:
                        loops.callback(self._break_if, until)
                    item = loops.enter_context(self.each(clause.iter))
                self.bind(clause.target, item)
                for test in clause.ifs:
                    loops.enter_context(self.inside("if", self.test(test)))
            body()

    def _break_if(self, test: Expr) -> None:
        with self.inside("if", test):
            self.write("break")

    def consume(
        self, items: ast.expr, use: Callable[[Expr], object], in_order: bool = True
    ) -> None:
        if isinstance(items, ast.GeneratorExp | ast.ListComp):
            self.comprehend(items, lambda: use(self.value(items.elt)))
        else:
            with self.each(items, in_order=in_order) as item:
                use(item)

    def listed(self, items: ast.expr, in_order: bool = True, lazily: bool = False) -> Expr:
        """As something that can be indexed, and read twice. It may be the list itself."""
        if isinstance(items, ast.GeneratorExp | ast.ListComp) or self.built_in_name(items) in _LAZY:
            result = self.temporary("items", Expr("list", (), "list"))
            self.consume(items, lambda item: self.write("do", Expr("append", (result, item))))
            if lazily and not isinstance(items, ast.ListComp) and self.statements[-1:]:
                self.statements[-1].view = View(result, self._late_bound(items))
            return result
        return Expr("listed", (self.value(items),), in_order)

    def _late_bound(self, items: ast.expr) -> tuple[str, ...]:
        """A generator expression evaluates only its first iterable at once."""
        if not isinstance(items, ast.GeneratorExp):
            return ()
        first, *later = items.generators
        own = assigned_names(clause.target for clause in items.generators)
        variables: list[str] = []
        for part in (items.elt, *first.ifs, *later):
            for node in ast.walk(part):
                if isinstance(node, ast.Name) and node.id not in own:
                    known = self.names.get(node.id, "")
                    variables += known.captured if isinstance(known, Definition) else [known]
        return tuple(variables)

    def comprehension(self, node: Comprehension) -> Expr:
        if isinstance(node, ast.DictComp):
            table = self.temporary("table", Expr("dict"))
            pair = node.key, node.value
            self.comprehend(
                node, lambda: self.write("do", Expr("store", (table, *self.values(pair))))
            )
            return table
        if isinstance(node, ast.GeneratorExp):
            return Expr("copy", (self.listed(node, lazily=True),), "generator")
        items = self.listed(ast.ListComp(node.elt, node.generators))
        return self.as_set(items) if isinstance(node, ast.SetComp) else items

    def as_set(self, items: Expr) -> Expr:
        return Expr("copy", (self.call("distinct", items),), "set")

    def renamed(self, value: Expr, name: ast.expr, start: int) -> bool:
        """Lets the statements from `start` on build a temporary in the variable that gets it."""
        if not isinstance(name, ast.Name) or value.op != "variable":
            return False
        known, written = variable(str(self.names[name.id])), self.statements[start:]
        parts = [
            part
            for outer in written
            for one in outer.walk()
            for part in (*one.value.walk(), one.target)
            if part and part.op == "variable"
        ]
        is_own = value.detail in self.temporaries and any(part is value for part in parts)
        if not is_own or any(part.detail == known.detail for part in parts):
            return False
        value.detail = known.detail
        return True
