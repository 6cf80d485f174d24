"""Lowers a whole file: its top level, its functions and their statements."""

import ast
import functools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from sushisweep.errors import InputError
from sushisweep.heuristics.language.ir import (
    IN_PLACE,
    Expr,
    Function,
    Program,
    constant,
    expressions_in,
    global_name,
    is_global,
    is_nothing,
    variable,
)
from sushisweep.heuristics.language.lowering import loops, messages, prelude
from sushisweep.heuristics.language.lowering.builder import (
    Definition,
    LibraryName,
    assigned_names,
    check_can_change,
)
from sushisweep.heuristics.language.lowering.effects import has_side_effects
from sushisweep.heuristics.language.lowering.expressions import (
    ExpressionLowering,
    arithmetic,
    check_member,
    unsupported_syntax,
)
from sushisweep.heuristics.language.lowering.library import MODULES
from sushisweep.heuristics.language.mistakes import Mistakes, unsupported
from sushisweep.heuristics.language.references import is_skipped_on_import
from sushisweep.heuristics.language.signatures import (
    PREDICATE_FUNCTIONS,
    SEARCH_FUNCTIONS,
    argument_names,
    defaults_of,
)
from sushisweep.heuristics.language.types import Kind, Type
from sushisweep.io import limits

_ARGUMENT_KINDS: dict[str, Kind] = {
    "game": "game",
    "me": "seat",
    "card": "str",
    "child": "child",
    "node": "node",
    "playout": "playout",
}


def lower(
    tree: ast.Module,
    search_functions: Iterable[str],
    keyword_for: Callable[[str], ast.expr],
    mistakes: Mistakes,
    own_fields: tuple[str, ...] = (),
) -> Program:
    """`keyword_for` serves a search function's argument that gets its default from another one."""
    lowering = _StatementLowering(has_side_effects(tree), own_fields=own_fields)
    functions = lowering.module(tree)
    entries = {}
    for name in search_functions:
        definition, passed = functions[name], SEARCH_FUNCTIONS[name]
        arguments = [Expr("argument", (), own, type=Type(_ARGUMENT_KINDS[own])) for own in passed]
        for parameter in argument_names(definition.signature)[len(passed) :]:
            default = definition.defaults.get(parameter)
            arguments.append(default or lowering.value(keyword_for(parameter)))
        if len(arguments) == len(definition.function.parameters):  # or else it has a mistake
            entries[name] = Expr("call", tuple(arguments), definition.function)
            if name in PREDICATE_FUNCTIONS:
                entries[name] = Expr("bool", (entries[name],), line=definition.function.line)
    mistakes.add_all(lowering.mistakes)
    return Program(lowering.block, entries, own_fields)


@functools.cache
def prelude_functions() -> dict[str, Function]:
    lowering = _StatementLowering(has_side_effects=False, is_prelude=True)
    lowering.names.update({module: LibraryName(module) for module in MODULES})
    lowering.names.update({name: LibraryName(f"#{name}") for name in prelude.PRIMITIVES})
    definitions = lowering.module(ast.parse(prelude.SOURCE))
    return {name: definition.function for name, definition in definitions.items()}


class _StatementLowering(ExpressionLowering):
    _is_in_function = False
    # For each loop around the current statement, the variable that says that its `else` will run.
    _loops: tuple[Expr | None, ...] = ()

    # The top level

    def module(self, tree: ast.Module) -> dict[str, Definition]:
        """Emits the top level, and returns the functions."""
        # If a name is defined twice, the later `def` counts.
        nodes = {node.name: node for node in tree.body if isinstance(node, ast.FunctionDef)}
        functions = {
            name: Definition(Function(name, []), node.args) for name, node in nodes.items()
        }
        self.names.update({name: global_name(name) for name in assigned_names(tree.body)})
        self.names.update(functions)
        for statement in tree.body:
            with self.at(statement):
                if not isinstance(statement, ast.FunctionDef):
                    self._top_level_statement(statement)
                elif statement is nodes[statement.name]:
                    self._evaluate_defaults(functions[statement.name])
        # The bodies come last, as they may use any name of the top level.
        for name, node in nodes.items():
            with self.at(node):
                self._function(functions[name], node)
        return functions

    def _top_level_statement(self, node: ast.stmt) -> None:
        match node:
            case ast.If() if is_skipped_on_import(node):
                for statement in node.orelse:
                    with self.at(statement):
                        self._top_level_statement(statement)
            case _:
                self._statements([node], allows_functions=True)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        """Any module may be imported. Using one that is not supported is the mistake."""
        if isinstance(node, ast.Import):
            for alias in node.names:
                module = alias.name if alias.asname else alias.name.partition(".")[0]
                self.names[alias.asname or module] = LibraryName(module)
            return
        if node.level or not node.module:
            raise unsupported("another file of yours", "copy what you need into this one")
        module = node.module
        for alias in node.names:
            if alias.name == "*":
                if module not in MODULES:
                    raise unsupported(f"`*` from `{module}`", "remove this line")
                for name in MODULES[module]:
                    if isinstance(self.names.get(name), LibraryName | None):  # the file's own win
                        self.names[name] = LibraryName(f"{module}.{name}")
                continue
            if module in MODULES:
                check_member(module, alias.name)
            self.names[alias.asname or alias.name] = LibraryName(f"{module}.{alias.name}")

    def _evaluate_defaults(self, definition: Definition) -> None:
        """Python evaluates a default once, where the function is defined."""
        for name, node in defaults_of(definition.signature).items():
            default = self.value(node)
            if not _is_literal(default):
                stored = variable(self.unique_name(global_name(name)))
                self.emit("assign", default, stored)
                default = stored
            definition.defaults[name] = default

    # Functions

    def _function(self, definition: Definition, node: ast.FunctionDef) -> None:
        function, parameters = definition.function, argument_names(node.args)
        self._check_header(node)
        variadic = [argument.arg for argument in (node.args.vararg, node.args.kwarg) if argument]
        outer_variables = {name for name in self.names.values() if isinstance(name, str)}
        outer_state = self._is_in_function, self._loops
        self._is_in_function = True
        self._loops = ()
        local_names = [*parameters, *variadic, *assigned_names(node.body)]
        with self.scope(local_names), self.new_block() as function.body:
            function.parameters = [variable(str(self.names[name])) for name in parameters]
            self._statements(node.body, allows_functions=True)
        self._is_in_function, self._loops = outer_state
        used = {part.detail for part in expressions_in(function.body) if part.op == "variable"}
        definition.captured = sorted(name for name in used & outer_variables if not is_global(name))
        function.parameters += map(variable, definition.captured)
        function.line = self.line
        function.docstring = ast.get_docstring(node) or ""

    def _check_header(self, node: ast.FunctionDef) -> None:
        for decorator in node.decorator_list:
            self.mistakes.add(decorator.lineno, unsupported("a decorator", "remove this line"))
        if node.args.vararg or node.args.kwarg:
            self.mistakes.add(self.line, unsupported("*args or **kwargs", "name each argument"))
        parameters = argument_names(node.args)
        if len(set(parameters)) < len(parameters):
            self.mistakes.add(self.line, "two arguments have the same name; rename one")

    def _nested_function(self, node: ast.FunctionDef) -> None:
        definition = Definition(Function(node.name, []), node.args)
        for name, default in defaults_of(node.args).items():
            definition.defaults[name] = self.value(default)
            if not _is_literal(definition.defaults[name]):
                message = (
                    f"in a lambda or a nested function, write the default of `{name}` as a number"
                )
                self.mistakes.add(self.line, message)
        self.names[node.name] = definition
        self._function(definition, node)

    # Statements

    def _statements(self, nodes: list[ast.stmt], allows_functions: bool = False) -> None:
        for node in nodes:
            with self.at(node):
                match node:
                    case ast.Import() | ast.ImportFrom() if allows_functions:
                        self._import(node)
                    case ast.FunctionDef() if allows_functions:
                        self._nested_function(node)
                    case ast.Assign([ast.Name(name)], ast.Lambda(args, body)) if allows_functions:
                        returns = ast.copy_location(ast.Return(body), body)
                        self._nested_function(ast.FunctionDef(name, args, [returns], []))
                    case _:
                        self._statement(node)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets, value):
                self._assignment(targets, value)
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assignment([target], value)
            case ast.AugAssign():
                self._augmented_assignment(node)
            case ast.Return():
                if not self._is_in_function:
                    raise InputError("`return` works only inside a function")
                result = self.value(node.value) if node.value else None
                self.emit("return", None if result and result.op == "null" else result)
            case ast.If():
                with self.emit_if(self.condition(node.test)) as branch:
                    self._statements(node.body)
                with self.new_block() as branch.otherwise:
                    self._statements(node.orelse)
            case ast.For():
                self._for(node)
            case ast.While():
                self._while(node)
            case ast.Break() | ast.Continue():
                self._jump(node)
            case ast.Match():
                self._match(self.node_for(self.value(node.subject), "subject"), node.cases)
            case ast.Delete(targets):
                for item in targets:
                    if not isinstance(item, ast.Subscript) or isinstance(item.slice, ast.Slice):
                        raise unsupported_syntax(node)
                    check_can_change(item.value)
                    self.emit("do", Expr("delete", tuple(self.values([item.value, item.slice]))))
            case ast.Assert():
                with self.emit_if(Expr("not", (self.condition(node.test),))):
                    self.emit("raise", messages.of_assert(self, node))
            case ast.Raise():
                self.emit("raise", messages.of_raise(self, node))
            case ast.Pass() | ast.AnnAssign() | ast.Expr(ast.Constant()):
                pass
            case ast.Expr():
                effect = self.value(node.value)
                if not is_nothing(effect):
                    self.emit("print" if effect.op == "print" else "do", effect)
            case ast.Try(body=body) | ast.With(body=body):
                with self.emit_if(Expr("error")):  # to find the mistakes inside it too
                    self._statements(body)
                raise unsupported_syntax(node)
            case _:
                raise unsupported_syntax(node)

    def _assignment(self, targets: list[ast.expr], node: ast.expr) -> None:
        first_statement = len(self.block)
        value = self.value(node)
        if len(targets) == 1 and self.coalesce(value, targets[0], since=first_statement):
            return
        if len(targets) > 1 and value.op != "constant":
            value = self.temporary("value", value)
        for target in targets:
            self.assign(target, value)

    def _augmented_assignment(self, node: ast.AugAssign) -> None:
        target = node.target
        if isinstance(target, ast.Subscript) and not isinstance(target.slice, ast.Slice):
            check_can_change(target.value)
            container, key = map(self.evaluated_once, self.values([target.value, target.slice]))
            operands = self.values([node.value], before=[Expr("index", (container, key))])
            self.emit("do", Expr("store", (container, key, _in_place(node.op, *operands))))
        elif isinstance(target, ast.Attribute):
            owner = self.value(target.value)
            if any(part.op not in ("variable", "field") for part in owner.walk()):
                owner = self.temporary("owner", owner)
            operands = self.values([node.value], before=[Expr("field", (owner,), target.attr)])
            self.emit("do", Expr("set_field", (owner, _in_place(node.op, *operands)), target.attr))
        else:
            self.assign(target, _in_place(node.op, *self.values([target, node.value])))

    def _for(self, node: ast.For) -> None:
        bindings = [self.names[name] for name in assigned_names([node])]
        self.assigned_in_loop = {name for name in bindings if isinstance(name, str)}
        with self._loop_with_else(node), loops.loop_over(self, node.iter) as item:
            loops.bind_item(self, node.target, item)
            self._statements(node.body)

    def _while(self, node: ast.While) -> None:
        """Loops are unrolled, so it becomes a `for` with a fixed number of steps."""
        limit, step = limits.HEURISTIC_WHILE, self.temporary("step")
        steps = Expr("range", (constant(0), constant(limit + 1)), 1)
        message = f"this `while` passes the limit of {limit} steps; use `for`"
        with self._loop_with_else(node), self.emit_for(step, steps) as loop:
            loop.is_while = True
            if ast.unparse(node.test) != "True":
                with self.emit_if(Expr("not", (self.condition(node.test),))):
                    self.emit("break")
            with self.emit_if(Expr("==", (step, constant(limit)))):
                self.emit("raise", constant(message))
            self._statements(node.body)

    @contextmanager
    def _loop_with_else(self, node: ast.For | ast.While) -> Iterator[None]:
        """The loop itself is emitted inside."""
        is_unbroken = self.temporary("unbroken", constant(True)) if node.orelse else None
        outer_loops = self._loops
        self._loops = (*outer_loops, is_unbroken)
        try:
            yield
        finally:
            self._loops = outer_loops
        if is_unbroken:
            with self.emit_if(is_unbroken):
                self._statements(node.orelse)

    def _jump(self, node: ast.Break | ast.Continue) -> None:
        if not self._loops:
            raise InputError("`break` and `continue` work only inside a loop")
        if isinstance(node, ast.Break) and self._loops[-1]:
            self.emit("assign", constant(False), self._loops[-1])
        self.emit("break" if isinstance(node, ast.Break) else "continue")

    def _match(self, subject: ast.expr, cases: list[ast.match_case]) -> None:
        """As a chain of `if` and `elif`."""
        first, *later = cases
        with self.at(first.pattern):
            tests = [test for test in (_test_for(subject, first.pattern), first.guard) if test]
            if not tests:
                self._statements(first.body)
                return
            test = ast.BoolOp(ast.And(), tests) if len(tests) > 1 else tests[0]
            with self.emit_if(self.condition(test)) as branch:
                self._statements(first.body)
            if later:
                with self.new_block() as branch.otherwise:
                    self._match(subject, later)


def _test_for(subject: ast.expr, pattern: ast.pattern) -> ast.expr | None:
    """None for `_`, which matches anything."""
    match pattern:
        case ast.MatchValue(value):
            return ast.Compare(subject, [ast.Eq()], [value])
        case ast.MatchSingleton(value):
            return ast.Compare(subject, [ast.Is()], [ast.Constant(value)])
        case ast.MatchOr(patterns):
            tests = [_test_for(subject, part) or ast.Constant(True) for part in patterns]
            return ast.BoolOp(ast.Or(), tests)
        case ast.MatchAs(None, None):
            return None
    raise unsupported("this pattern in a `match`", "match a value, or write `if` and `elif`")


def _in_place(operator: ast.operator, left: Expr, right: Expr) -> Expr:
    result = arithmetic(operator, left, right)
    result.detail = IN_PLACE
    return result


def _is_literal(value: Expr) -> bool:
    """Whether it can be evaluated at any time and any number of times."""
    return all(
        part.op in ("constant", "null", "keyword") or (part.op == "list" and part.detail == "tuple")
        for part in value.walk()
    )
