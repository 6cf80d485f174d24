"""The typed form's functions and constants, as the members of a Java class."""

import ast
import bisect
import json
import re
from collections.abc import Mapping
from typing import Any

from sushisweep.heuristics.file import HeuristicFile
from sushisweep.heuristics.language.ir import (
    Expr,
    Function,
    Statement,
    expressions_in,
    written_name,
)
from sushisweep.java import support
from sushisweep.java.code import Binds, Code, call, item_type, java_type
from sushisweep.java.expressions import Expressions
from sushisweep.java.layout import INDENT, WIDTH, comment, wrapped
from sushisweep.java.names import free_name
from sushisweep.java.scopes import Key, Scopes, key_of

_NOTHING_YET = {"boolean": "false", "int": "0", "double": "0"}
_UPDATES = ("+", "-", "*", "/")


class Translation(Expressions):
    def __init__(self, file: HeuristicFile, values: Mapping[str, Any]) -> None:
        ranges = [one.ranges for table in file.routines_by_player_count(values) for one in table]
        super().__init__({site for one in ranges for site in one.signed})
        self._program = program = file.typed({site for one in ranges for site in one.large})
        self._lines, self._comments = file.source.splitlines(), _comments_by_statement(file)
        self.fields: dict[str, str] = {}  # of the keywords
        for name in file.keywords:
            self.fields[name] = free_name(name, self.fields.values())
        self._methods: dict[
            tuple[str, str], tuple[int, str, bool]
        ] = {}  # its line, name and whether static
        self._names: dict[Key, str] = {}
        self._is_static, self._said = True, set[int]()
        self.draws = False  # random numbers
        self._outer: dict[Key, str] = {}
        self.constants = self._constants(program.constants)
        self.calls = {
            name: self.value(one).to("double").text for name, one in program.entries.items()
        }

    @property
    def methods(self) -> list[str]:
        """In the file's order, and then what stands in for Python's own functions."""
        ordered = sorted(self._methods.items(), key=lambda pair: (not pair[1][0], pair[1][0]))
        own = [text.replace(_NAME, name, 1) for (_, text), (_, name, _) in ordered]
        added = (support.METHODS[name].strip().split("\n") for name in self.support)
        return own + ["\n".join(INDENT + line for line in lines) for lines in added]

    def _constants(self, statements: list[Statement]) -> list[str]:
        """Those with `#` hold defaults, which only a call may need."""
        calls = [*self._program.entries.values()]
        for one in calls:
            inner = expressions_in(one.detail.body) if one.op == "call" else ()
            calls += [*one.args, *(part for part in inner if part.op in ("call", "variable"))]
        read = {one.detail for one in calls if one.op == "variable"}
        statements = [
            one for one in statements
            if not (one.target and re.match(r"\..*#",
            one.target.detail)) or one.target.detail in read
        ]  # fmt: skip
        fields = {
            key_of(one): one
            for one in expressions_in(statements)
            if one.op == "variable" and one.detail[0] == "."
        }
        for key in fields:
            self._outer[key] = free_name(
                written_name(key[0]), [*self._outer.values(), *self.fields.values()]
            )
        self._names, self._scopes = dict(self._outer), Scopes(statements, {*fields})
        if len(fields) == len(statements) and all(
            one.op == "assign" and one.target and one.target.detail[0] == "." for one in statements
        ):
            return [
                line
                for one in statements
                if one.target
                for line in self._with_comments(
                    one,
                    INDENT,
                    self._assignment(one, f"private static final {java_type(one.target.type)} "),
                    True,
                )
            ]
        declared = [
            f"{INDENT}private static {java_type(one.type)} {self._names[key]};"
            for key, one in fields.items()
        ]
        return [
            *declared,
            f"{INDENT}static {{",
            *self._block(statements, 2 * INDENT),
            f"{INDENT}}}",
        ]

    def keyword_(self, expr: Expr, type: str) -> Code:
        self._is_static = False
        return Code(self.fields[expr.detail], type)

    def random_(self, expr: Expr, type: str) -> Code:
        self._is_static, self.draws = False, True
        return call("random.nextDouble" if expr.op == "random" else "random.nextGaussian", type)

    gauss_ = random_

    def variable_(self, expr: Expr, type: str) -> Code:
        return Code(self._names[key_of(expr)], type)

    def field_(self, expr: Expr, type: str, owner: Code) -> Code:
        self._is_static &= expr.detail != "base_value"
        return super().field_(expr, type, owner)

    def call_(self, expr: Expr, type: str) -> Code:
        function: Function = expr.detail
        pairs = zip(expr.args, function.parameters, strict=True)
        arguments = [self.value(one).to(java_type(own.type)) for one, own in pairs]
        outer = self._names, self._scopes, self._is_static, self._said
        key = function.name, self._method(function)
        if key not in self._methods:
            name = (
                function.name
                if function.line
                else re.sub("_(.)", lambda found: found[1].upper(), function.name)
            )
            taken = [
                *support.METHODS,
                "score",
                "weight",
                "width",
                *(one for _, one, _ in self._methods.values()),
            ]
            self._methods[key] = function.line, free_name(name, taken), self._is_static
        self._names, self._scopes, self._is_static, self._said = outer
        self._is_static &= self._methods[key][2]
        return call(self._methods[key][1], java_type(function.result), *arguments)

    def _method(self, function: Function) -> str:
        used = [*expressions_in(function.body)]
        self._names = {
            key: name
            for key, name in self._outer.items()
            if any(one.detail == key[0] for one in used)
        }
        self._names |= {
            (one.detail, None): self.fields[one.detail] for one in used if one.op == "keyword"
        }
        parameters = ", ".join(
            f"{java_type(one.type)} {self._declare(one)}" for one in function.parameters
        )
        self._scopes, self._result = (
            Scopes(function.body, {*self._names}),
            java_type(function.result),
        )
        self._is_static, self._said, result = True, set(), java_type(function.result)
        body = self._block(function.body, 2 * INDENT, result)
        about = [*self._comments.get(function.line, ()), *filter(None, [function.docstring])]
        head = f"private {'static ' * self._is_static}{result} {_NAME}({parameters}) {{"
        lines = [
            *(line for text in about for line in comment(text, INDENT)),
            *wrapped(head, INDENT),
            *body,
        ]
        return "\n".join([*lines, f"{INDENT}}}"])

    def _declare(self, variable: Expr) -> str:
        name = written_name(variable.detail)
        self._names[key_of(variable)] = free_name(
            "unused" if name == "_" else name, self._names.values()
        )
        return self._names[key_of(variable)]

    def _block(self, statements: list[Statement], indent: str, result: str = "void") -> list[str]:
        outer, lines = dict(self._names), list[str]()
        for statement in statements:
            is_first = bool(statement.line) and statement.line not in self._said
            if is_first and lines and not self._lines[self._start_of(statement.line) - 2].strip():
                lines.append("")
            above = self._with_comments(statement, indent, "", False)
            for variable, needs_value in self._scopes.before.get(statement, ()):
                type = java_type(variable.type)
                value = f" = {_NOTHING_YET.get(type, 'null')}" * needs_value
                above.append(f"{indent}{type} {self._declare(variable)}{value};")
            own = self._statement(statement, indent, result)
            is_alone = (
                len(own) == len(above) == 1
                and sum(one.line == statement.line for one in statements) == 1
            )
            if (
                is_alone
                and self._is_trailing(statement.line)
                and "//" in above[0]
                and len(joined := f"{own[0]} {above[0].strip()}") <= WIDTH
            ):
                above, own = [], [joined]
            lines += above + own
        self._names = outer
        return lines

    def _start_of(self, line: int) -> int:
        while line > 1 and self._lines[line - 2].lstrip().startswith("#"):
            line -= 1
        return line

    def _is_trailing(self, line: int) -> bool:
        return self._start_of(line) == line

    def _with_comments(
        self, statement: Statement, indent: str, code: str, wraps: bool
    ) -> list[str]:
        texts = self._comments.get(statement.line, ()) if statement.line not in self._said else ()
        self._said.add(statement.line)
        return [line for text in texts for line in comment(text, indent)] + (
            wrapped(code, indent) if wraps else []
        )

    def _statement(self, statement: Statement, indent: str, result: str) -> list[str]:
        value = statement.value
        match statement.op:
            case "if":
                return self._branch(statement, indent, result)
            case "for":
                return self._loop(statement, indent, result)
            case "print":
                return []
            case "assign":
                code = self._assignment(statement)
            case "return":
                code = (
                    "return;"
                    if result == "void"
                    else f"return {self.value(value).to(result).text};"
                )
            case "raise":
                code = f"throw new IllegalStateException({json.dumps(value.detail)});"
            case _:
                code = f"{self.value(value).text if statement.op == 'do' else statement.op};"
        return wrapped(code, indent)

    def _assignment(self, statement: Statement, declaration: str = "") -> str:
        assert statement.target
        target, value, type = statement.target, statement.value, java_type(statement.target.type)
        is_update = (
            value.op in _UPDATES
            and value.args[0].op == "variable"
            and key_of(value.args[0]) == key_of(target)
        )
        if is_update and type == java_type(value.type):
            change = self.value(value.args[1]).to(type).text
            update = "++" if (value.op, change) == ("+", "1") else f" {value.op}= {change}"
            return f"{self._names[key_of(target)]}{update};"
        text = re.sub(r"^(new \w+)<[^()]*>\(\)$", r"\1<>()", self.value(value).to(type).text)
        if statement in self._scopes.declared_by:
            declaration = f"{type} " if self._is_new(target) else ""
        return f"{declaration}{self._names[key_of(target)]} = {text};"

    def _is_new(self, variable: Expr) -> bool:
        """An earlier variable of its name and type can serve again, as it does in Python."""
        for (name, kind), known in self._names.items():
            if name == variable.detail and kind and java_type(kind) == java_type(variable.type):  # type: ignore[arg-type]
                self._names[key_of(variable)] = known
                return False
        return bool(self._declare(variable))

    def _branch(self, statement: Statement, indent: str, result: str, start: str = "") -> list[str]:
        lines = wrapped(f"{start}if ({self.value(statement.value).text}) {{", indent)
        lines += self._block(statement.body, indent + INDENT, result)
        match statement.otherwise:
            case [Statement(op="if") as other] if (
                other not in self._scopes.before and other.line not in self._comments
            ):
                return lines + self._branch(other, indent, result, "} else ")
            case [_, *_]:
                lines += [
                    f"{indent}}} else {{",
                    *self._block(statement.otherwise, indent + INDENT, result),
                ]
        return [*lines, f"{indent}}}"]

    def _loop(self, loop: Statement, indent: str, result: str) -> list[str]:
        assert loop.target
        items, target, outer = loop.value, loop.target, dict(self._names)
        type, own = "int" if items.op == "range" else item_type(items.type), java_type(target.type)
        sources = [self.value(one) for one in (items.args if items.op == "range" else [items])]
        is_changed = any(
            one is not loop and one.target and key_of(one.target) == key_of(target)
            for one in loop.walk()
        )
        is_own = loop in self._scopes.declared_by
        name = self._declare(target) if is_own else self._names[key_of(target)]
        item, first = name, []
        if not is_own or is_changed or type != own:
            item = self._names["", loop] = free_name(f"next_{name}", self._names.values())
            first = [
                f"{indent}{INDENT}{f'{own} ' * is_own}{name} = {Code(item, type).to(own).text};"
            ]
        head = f"{type} {item} : {sources[0].text}"
        if items.op == "range":
            start, stop, step = sources[0].to("int").text, sources[1].to("int"), items.detail
            change = {1: "++", -1: "--"}.get(step, f" += {step}")
            test = f"{item} {'<' if step > 0 else '>'} {stop.within(Binds.SUM)}"
            head = f"int {item} = {start}; {test}; {item}{change}"
        lines = [
            *wrapped(f"for ({head}) {{", indent),
            *first,
            *self._block(loop.body, indent + INDENT, result),
        ]
        self._names = outer
        return [*lines, f"{indent}}}"]


_NAME = "\0" * 12  # stands for a method's name, until it is known whether the method is new


def _comments_by_statement(file: HeuristicFile) -> dict[int, list[str]]:
    """By the first line of the statement that they stand in, or before. Keywords keep their own."""
    spans = []
    for node in ast.walk(file.tree):
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if (
            isinstance(node, ast.stmt)
            and not is_text
            and not isinstance(node, ast.Pass | ast.Import | ast.ImportFrom)
        ):
            head = getattr(node, "test", None) or getattr(node, "iter", node)
            spans.append(
                (
                    node.lineno if isinstance(node, ast.FunctionDef) else head.end_lineno or 0,
                    node.lineno,
                )
            )
    spans.sort()
    of_keywords = {one.line for name, one in file.keywords.items() if file.meaning_of(name)}
    found: dict[int, list[str]] = {}
    for line, text in file.comments.items():
        if line not in of_keywords and (place := bisect.bisect_left(spans, (line, 0))) < len(spans):
            found.setdefault(spans[place][1], []).append(text)
    return found
