"""A heuristic file's functions and constants, as the members of a Java class.

The IR has a copy of a function for each call. Copies with the same Java share a method.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from sushisweep.errors import InputError
from sushisweep.heuristics.file import HeuristicFile
from sushisweep.heuristics.language.ir import (
    CHANGES,
    DRAWS,
    Expr,
    Function,
    Statement,
    expressions_in,
    is_global,
    reachable_from,
    reachable_in,
    written_name,
)
from sushisweep.heuristics.language.signatures import PREDICATE_FUNCTIONS, SEARCH_FUNCTIONS
from sushisweep.java import support
from sushisweep.java.code import java_type
from sushisweep.java.comments import Comments
from sushisweep.java.expressions import ClassContext, Expressions
from sushisweep.java.layout import INDENT, comment, wrapped
from sushisweep.java.names import (
    NOT_FOR_FIELDS,
    NOT_FOR_VARIABLES,
    free_name,
    method_name,
    own_field_names,
)
from sushisweep.java.scopes import Variable, variable_of, variables_in
from sushisweep.java.splitting import (
    LARGEST_BLOCK,
    Part,
    Parts,
    Piece,
    size_of,
    with_short_expressions,
)
from sushisweep.java.statements import MethodBody

_MOST_PARAMETERS = 254  # of a Java method, where a double counts twice
_ARGUMENT_TYPES = {
    "game": "Game",
    "me": "Seat",
    "card": "String",
    "child": "Child",
    "node": "Node",
    "playout": "Playout",
}


class _Method(NamedTuple):
    """All of a method but its Java name."""

    python_name: str
    line: int  # 0 for one that stands in for a built-in function of Python
    comments: tuple[str, ...]
    modifiers: str
    parameters: str
    body: tuple[str, ...]

    def text(self, name: str) -> str:
        header = wrapped(f"{self.modifiers} {name}({self.parameters}) {{", INDENT)
        return "\n".join([*self.comments, *header, *self.body, f"{INDENT}}}"])


class Translation:
    """
    Attributes:
        entries: For each function that the search calls, the name of its public method.
        fields: The Java for each keyword. Unless it is given, that is a field of this class.
        facts: Those functions, and what the Java reads, such as "seat.score".
    """

    def __init__(
        self,
        file: HeuristicFile,
        keyword_values: Mapping[str, Any],
        fields: dict[str, str] | None = None,
    ) -> None:
        self._file_name = file.name
        self._comments = Comments(file)
        # Range analysis finds where Java's int or its plain operators would not do.
        tables = file.routines_by_player_count(keyword_values)
        ranges = [routine.ranges for routines in tables for routine in routines]
        signed_sites = {site for own in ranges for site in own.signed}
        program = file.typed({site for own in ranges for site in own.large})
        self._entries = program.entries
        reachable = [node for entry in self._entries.values() for node in reachable_from(entry)]
        self.draws = any(node.op in DRAWS for node in reachable)

        self._field_names: set[str] = set()
        self.fields = fields or {keyword: self._new_field(keyword) for keyword in file.keywords}
        own_fields = own_field_names(file.own_fields)
        statements = _without_unread(program.constants, reachable)
        top_level = list(reachable_in(statements))
        only_looks_up = not any(map(_needs_full_map, (*top_level, *reachable)))
        self._context = ClassContext(
            signed_sites, self.fields, own_fields, self._method_for, only_looks_up
        )
        self.facts = self._context.facts
        self.facts.update(self._entries)
        self._methods: dict[_Method, str] = {}
        self._public = {
            entry.detail
            for name, entry in self._entries.items()
            if name not in file.called_by_itself and _has_signature_of(name, entry)
        }

        self.keywords_read = {
            node.detail for node in (*top_level, *reachable) if node.op == "keyword"
        }
        self.constants_follow_keywords = any(node.op == "keyword" for node in top_level)
        self._constant_names = {
            variable: self._new_field(written_name(variable.name))
            for variable in variables_in(expressions_in(statements))
            if variable.is_constant
        }
        self.constants = self._constants(with_short_expressions(statements))
        self.entries = {name: self._entry(name, call) for name, call in self._entries.items()}

    @property
    def methods(self) -> list[str]:
        """The file's in their order, and then those that stand in for Python's own."""
        ordered = sorted(self._methods, key=lambda method: (method.line == 0, method.line))
        texts = [method.text(self._methods[method]) for method in ordered]
        for name in self._context.support:
            lines = support.METHODS[name].strip().split("\n")
            texts.append("\n".join(INDENT + line for line in lines))
        return texts

    def fields_read_by(self, function: str) -> set[str]:
        """Those of the game and its seats, directly or through a call."""
        if function not in self._entries:
            return set()
        nodes = reachable_from(self._entries[function])
        return {node.detail for node in nodes if node.op == "field"}

    def draws_in(self, function: str) -> bool:
        return any(node.op in DRAWS for node in reachable_from(self._entries[function]))

    def _new_field(self, name: str) -> str:
        name = free_name(name, NOT_FOR_FIELDS, self._field_names)
        self._field_names.add(name)
        return name

    # Constants

    def _constants(self, statements: list[Statement]) -> list[str]:
        """Final fields where each has one assignment, and otherwise code that computes them."""
        targets = [own.target for own in statements if own.op == "assign" and own.target]
        is_plain = [variable_of(target) for target in targets] == list(self._constant_names)
        is_short = size_of(statements) <= LARGEST_BLOCK
        has_no_other_code = len(targets) == len(statements)
        if is_plain and is_short and has_no_other_code and not self.constants_follow_keywords:
            return self._final_fields(statements)

        modifiers = "private" if self.constants_follow_keywords else "private static"
        names = dict(self._constant_names)
        parts = Parts(None)
        statements = parts.split(statements)
        if parts.bodies:
            for variable in variables_in([*expressions_in(statements), *parts.expressions()]):
                if variable not in names:
                    names[variable] = self._new_field(written_name(variable.name))
        lines = [f"{INDENT}{modifiers} {java_type(own.type)} {names[own]};" for own in names]
        if self.constants_follow_keywords:
            lines += ["", f"{INDENT}/** These depend on the parameters. */"]
            header = "private void computeConstants()"
        else:
            header = "static"
        lines += self._braced(header, statements, names, INDENT)
        for name, body in parts.bodies.items():
            lines += self._braced(f"{modifiers} void {name}()", body, names, INDENT)
        return [*lines, ""]

    def _final_fields(self, assignments: list[Statement]) -> list[str]:
        body = MethodBody(self._context, self._comments, assignments, self._constant_names)
        lines = []
        last_line = 0
        for assignment, variable in zip(assignments, self._constant_names, strict=True):
            if assignment.line != last_line:
                for text in self._comments.of_statement(assignment.line):
                    lines += comment(text, INDENT)
            last_line = assignment.line
            field = f"{java_type(variable.type)} {self._constant_names[variable]}"
            value = body.assigned_value(assignment)
            lines += wrapped(f"private static final {field} = {value};", INDENT)
        return lines

    # Functions

    def _entry(self, name: str, call: Expr) -> str:
        """The function's own method if the search can call that, or else one that calls it."""
        if call.op == "call" and call.detail in self._public:
            return self._method_for(call.detail)
        [short] = with_short_expressions([Statement("return", 0, call)])
        code = Expressions(self._context, self._constant_names).value(short.value)
        result_type = _result_types(name)[0]
        statement = code.text
        if result_type != "void":
            statement = f"return {code.assignable_to(result_type).text}"
        method = _Method(
            name,
            0,
            (f"{INDENT}/** `{name}`, as the search calls it. */",),
            f"public {result_type}",
            ", ".join(f"{_ARGUMENT_TYPES[own]} {own}" for own in SEARCH_FUNCTIONS[name]),
            tuple(wrapped(f"{statement};", 2 * INDENT)),
        )
        self._methods[method] = method_name(f"call_{name}", set(self._methods.values()))
        return self._methods[method]

    def _method_for(self, function: Function) -> str:
        if isinstance(function, Part):
            return function.name
        method = self._translated(function)
        if method not in self._methods:
            name = function.name
            if not function.line:
                name = re.sub("_(.)", lambda letter: letter[1].upper(), name)
            self._methods[method] = method_name(name, set(self._methods.values()))
        return self._methods[method]

    def _translated(self, function: Function) -> _Method:
        result_type = java_type(function.result)
        parameters = [variable_of(parameter) for parameter in function.parameters]
        types = [java_type(parameter.type) for parameter in parameters]
        if len(types) + types.count("double") > _MOST_PARAMETERS:
            raise InputError(
                f"{self._file_name}: line {function.line}: `{function.name}` has more arguments "
                "than a Java method can take; pass some of them together, as a tuple"
            )
        parts = Parts(None if result_type == "void" else function.result)
        is_short = isinstance(function, Piece)
        statements = parts.split(
            function.body if is_short else with_short_expressions(function.body)
        )
        nodes = [*expressions_in(statements), *parts.expressions()]
        if parts.bodies:
            names = self._names(nodes, [*parameters, *variables_in(nodes)])
            body = self._body_in_parts(statements, parts, names, parameters, result_type)
        else:
            names = self._names(nodes, parameters)
            body = self._lines(statements, names, 2 * INDENT, result_type)

        comments = []
        for text in [*self._comments.of_statement(function.line), function.docstring]:
            comments += comment(text, INDENT) if text else []
        modifiers = "private" if self._needs_instance(function) else "private static"
        if function in self._public:
            modifiers = "public"
        declarations = [f"{java_type(own.type)} {names[own]}" for own in parameters]
        return _Method(
            function.name,
            function.line,
            tuple(comments),
            f"{modifiers} {result_type}",
            ", ".join(declarations),
            tuple(body),
        )

    def _names(self, nodes: list[Expr], variables: Iterable[Variable]) -> dict[Variable, str]:
        """For these variables, and for the constants that the nodes read. None hides a field."""
        names = {own: self._constant_names[own] for own in variables_in(nodes) if own.is_constant}
        taken = set(names.values())
        taken.update(self.fields[node.detail] for node in nodes if node.op == "keyword")
        for variable in variables:
            if variable not in names:
                name = written_name(variable.name)
                name = free_name("unused" if name == "_" else name, NOT_FOR_VARIABLES, taken)
                names[variable] = name
                taken.add(name)
        return names

    def _needs_instance(self, function: Function) -> bool:
        for node in reachable_in(function.body):
            if node.op in ("keyword", *DRAWS):
                return True
            if node.op == "field" and node.detail == "base_value":
                return True
            is_constant = node.op == "variable" and variable_of(node).is_constant
            if is_constant and self.constants_follow_keywords:
                return True
        return False

    def _body_in_parts(
        self,
        statements: list[Statement],
        parts: Parts,
        names: dict[Variable, str],
        parameters: list[Variable],
        result_type: str,
    ) -> list[str]:
        """A local class, whose fields are the function's variables. See splitting.py."""
        outer = 2 * INDENT
        inner = 3 * INDENT
        lines = [f"{outer}// This is too long for one Java method.", f"{outer}class Call {{"]
        for variable, name in names.items():
            if not variable.is_constant:
                lines.append(f"{inner}{java_type(variable.type)} {name};")
        lines += self._braced(f"{result_type} run$()", statements, names, inner, result_type)
        for name, body in parts.bodies.items():
            lines += self._braced(f"void {name}()", body, names, inner)
        lines += [f"{outer}}}", f"{outer}Call call$ = new Call();"]
        lines += [f"{outer}call$.{names[own]} = {names[own]};" for own in parameters]
        lines.append(f"{outer}{'' if result_type == 'void' else 'return '}call$.run$();")
        return lines

    def _braced(
        self,
        header: str,
        statements: list[Statement],
        names: dict[Variable, str],
        indent: str,
        result_type: str = "void",
    ) -> list[str]:
        lines = self._lines(statements, names, indent + INDENT, result_type)
        return [f"{indent}{header} {{", *lines, f"{indent}}}"]

    def _lines(
        self, statements: list[Statement], names: dict[Variable, str], indent: str, result_type: str
    ) -> list[str]:
        if size_of(statements) > 4 * LARGEST_BLOCK:  # splitting could not shorten it
            longest = max(statements, key=lambda statement: size_of([statement]))
            raise InputError(
                f"{self._file_name}: line {longest.line}: this reads too many different variables "
                "for a Java method; keep their values in a list"
            )
        body = MethodBody(self._context, self._comments, statements, names, result_type)
        return body.lines(indent)


def _result_types(search_function: str) -> tuple[str, ...]:
    """Those that the search can take. It converts each to the first."""
    if search_function == "backup":
        return ("void",)
    return ("boolean",) if search_function in PREDICATE_FUNCTIONS else ("double", "int")


def _has_signature_of(search_function: str, call: Expr) -> bool:
    passed = tuple(own.detail if own.op == "argument" else "" for own in call.args)
    return (
        call.op == "call"
        and passed == SEARCH_FUNCTIONS[search_function]
        and java_type(call.detail.result) in _result_types(search_function)
    )


def _needs_full_map(node: Expr) -> bool:
    """Java's `Map.of` has no order, cannot be changed, and refuses to look up null."""
    if not node.args or node.args[0].type.kind != "dict":
        return False
    is_lookup = node.op in ("index", "get", "has")
    return node.op in ("keys", *CHANGES) or (is_lookup and node.args[1].type.is_optional)


def _without_unread(statements: list[Statement], reachable: list[Expr]) -> list[Statement]:
    """A constant, or an argument's default, may serve only a function that is not translated."""
    read = {
        node.detail for node in [*reachable, *reachable_in(statements)] if node.op == "variable"
    }

    def is_needed(statement: Statement) -> bool:
        if statement.op != "assign" or not statement.target:
            return True
        name = statement.target.detail
        has_call = any(node.op == "call" for node in statement.value.walk())
        return not is_global(name) or name in read or has_call

    return [statement for statement in statements if is_needed(statement)]
