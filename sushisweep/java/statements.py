"""The IR's statements, as the lines of one Java method."""

import re
from collections import Counter

from sushisweep.heuristics.language.ir import (
    CHANGES,
    Statement,
    expressions_in,
    reachable_from,
    written_message,
    written_name,
)
from sushisweep.java.code import Code, Precedence, item_type, java_type, literal, negation
from sushisweep.java.comments import Comments
from sushisweep.java.expressions import ARITHMETIC, ClassContext, Expressions
from sushisweep.java.layout import INDENT, WIDTH, comment, wrapped
from sushisweep.java.names import NOT_FOR_VARIABLES, free_name
from sushisweep.java.scopes import Scopes, Variable, variable_of, variables_in

_FIRST_VALUES = {"boolean": "false", "int": "0", "double": "0"}


class MethodBody(Expressions):
    def __init__(
        self,
        context: ClassContext,
        comments: Comments,
        statements: list[Statement],
        names: dict[Variable, str],
        result_type: str = "void",
    ) -> None:
        """`names` has the variables that are declared outside, as fields or as parameters."""
        super().__init__(context, dict(names))
        self._comments = comments
        self._statements = statements
        self._result_type = result_type
        self._scopes = Scopes(statements, names)
        self._lines_begun: set[int] = set()  # one line of Python may become several statements
        self._endless: set[Statement] = set()  # loops that only a `return` ends
        self._keyword_fields = {
            context.keyword_fields[expr.detail]
            for expr in expressions_in(statements)
            if expr.op == "keyword"
        }

    def lines(self, indent: str) -> list[str]:
        return self._block(self._statements, indent)

    def _free_name(self, name: str) -> str:
        return free_name(name, NOT_FOR_VARIABLES, {*self.names.values(), *self._keyword_fields})

    def _declare(self, variable: Variable) -> str:
        name = written_name(variable.name)
        self.names[variable] = self._free_name("unused" if name == "_" else name)
        return self.names[variable]

    def _block(self, statements: list[Statement], indent: str) -> list[str]:
        outer_names = dict(self.names)
        statements_of_line = Counter(statement.line for statement in statements)
        lines: list[str] = []
        for statement in statements:
            line = statement.line
            comments = []
            if line and line not in self._lines_begun:
                self._lines_begun.add(line)
                if lines and self._comments.has_blank_line_above(line):
                    lines.append("")
                for text in self._comments.of_statement(line):
                    comments += comment(text, indent)
            code = self._declarations(statement, indent) + self._statement(statement, indent)
            if len(comments) == len(code) == statements_of_line[line] == 1:
                joined = f"{code[0]} {comments[0].strip()}"
                if len(joined) <= WIDTH and not self._comments.has_comment_above(line):
                    lines.append(joined)
                    continue
            lines += comments + code
            if statement in self._endless:
                break
        self.names = outer_names
        return lines

    def _declarations(self, statement: Statement, indent: str) -> list[str]:
        lines = []
        for variable, needs_value in self._scopes.before.get(statement, ()):
            type = java_type(variable.type)
            value = f" = {_FIRST_VALUES.get(type, 'null')}" if needs_value else ""
            lines.append(f"{indent}{type} {self._declare(variable)}{value};")
        return lines

    def _statement(self, statement: Statement, indent: str) -> list[str]:
        match statement.op:
            case "if":
                return self._if(statement, indent)
            case "for" if _limit_check(statement):
                return self._while(statement, indent)
            case "for":
                return self._for(statement, indent)
            case "print":
                return self._print(statement, indent)
            case "assign":
                code = self._assignment(statement)
            case "do":
                code = self.value(statement.value).text
            case "return" if self._result_type != "void":
                code = f"return {self.value(statement.value).assignable_to(self._result_type).text}"
            case "raise":
                message = literal(written_message(statement.value))
                code = f"throw new IllegalStateException({message.text})"
            case _:
                code = statement.op
        return wrapped(f"{code};", indent)

    def _print(self, statement: Statement, indent: str) -> list[str]:
        """Nothing is printed, but a value that changes a container is still worked out."""
        lines = []
        for formatted in statement.value.args:
            [printed] = formatted.args
            if any(node.op in CHANGES for node in reachable_from(printed)):
                code = self.value(printed)
                if code.type != "void":
                    code = self.support_call("discard", "void", code)
                lines += wrapped(f"{code.text};", indent)
        return lines

    def assigned_value(self, statement: Statement) -> str:
        assert statement.target
        text = self.value(statement.value).assignable_to(java_type(statement.target.type)).text
        return re.sub(r"^(new \w+)<[^()]*>\(\)$", r"\1<>()", text)  # the variable has the type

    def _assignment(self, statement: Statement) -> str:
        assert statement.target
        target = variable_of(statement.target)
        type = java_type(target.type)
        value = statement.value
        if value.op in ARITHMETIC and type == java_type(value.type):
            old, change = value.args
            if old.op == "variable" and variable_of(old) == target:
                amount = self.value(change).assignable_to(type).text
                if value.op == "+" and amount == "1":
                    return f"{self.names[target]}++"
                return f"{self.names[target]} {value.op}= {amount}"
        text = self.assigned_value(statement)
        if statement in self._scopes.declaring and not self._reuse_declaration(target):
            return f"{type} {self._declare(target)} = {text}"
        return f"{self.names[target]} = {text}"

    def _reuse_declaration(self, variable: Variable) -> bool:
        """An earlier variable with its name and type can serve again, as it does in Python."""
        for earlier, name in self.names.items():
            if earlier.name == variable.name and java_type(earlier.type) == java_type(
                variable.type
            ):
                self.names[variable] = name
                return True
        return False

    def _if(self, statement: Statement, indent: str) -> list[str]:
        lines = []
        opening = "if"
        while True:
            lines += wrapped(f"{opening} ({self.value(statement.value).text}) {{", indent)
            lines += self._block(statement.body, indent + INDENT)
            if not self._is_elif(statement.otherwise):
                break
            [statement] = statement.otherwise
            opening = "} else if"
        if statement.otherwise:
            lines.append(f"{indent}}} else {{")
            lines += self._block(statement.otherwise, indent + INDENT)
        return [*lines, f"{indent}}}"]

    def _is_elif(self, block: list[Statement]) -> bool:
        """Whether it is a single `if`, with no declaration or comment to go before it."""
        if len(block) != 1 or block[0].op != "if":
            return False
        [branch] = block
        return branch not in self._scopes.before and not self._comments.of_statement(branch.line)

    def _while(self, loop: Statement, indent: str) -> list[str]:
        """The IR counts a `while`'s steps, so that the engine can unroll it. Java need not."""
        body = [statement for statement in loop.body if statement is not _limit_check(loop)]
        test = "true"
        if body and _only_breaks(body[0]):
            stops = body[0].value
            is_negated = stops.op == "not"
            text = (self.value(stops.args[0]) if is_negated else negation(self.value(stops))).text
            variables = {name for own, name in self.names.items() if not own.is_constant}
            # To Java, a constant test would make the body or what follows unreachable.
            if variables & set(re.findall(r"\w+", text)):
                test, body = text, body[1:]
        if test == "true" and not _may_break(body):
            if loop not in self._statements:  # what follows its block might be unreachable
                return self._for(loop, indent)
            self._endless.add(loop)
        lines = wrapped(f"while ({test}) {{", indent)
        return [*lines, *self._block(body, indent + INDENT), f"{indent}}}"]

    def _for(self, loop: Statement, indent: str) -> list[str]:
        assert loop.target
        outer_names = dict(self.names)
        target = variable_of(loop.target)
        target_type = java_type(target.type)
        items = loop.value
        is_range = items.op == "range"
        operands = [self.value(expr) for expr in (items.args if is_range else [items])]
        type = item_type(items.type)

        is_declared_here = loop in self._scopes.declaring
        name = self._declare(target) if is_declared_here else self.names[target]
        is_reassigned = any(
            inner is not loop and inner.target and inner.target.detail == target.name
            for inner in loop.walk()
        )
        item = name
        first_lines = []
        if not is_declared_here or is_reassigned or type != target_type:
            # Java's own loop variable would end with the loop, or steer it.
            item = self._free_name(f"next_{name}")
            self.names[Variable(item, items.type)] = item
            declaration = f"{target_type} " if is_declared_here else ""
            value = Code(item, type).assignable_to(target_type).text
            first_lines.append(f"{indent}{INDENT}{declaration}{name} = {value};")

        if is_range:
            header = _counting(Code(item, type), operands[0], operands[1], items.detail)
        else:
            header = f"{type} {item} : {operands[0].text}"
        lines = wrapped(f"for ({header}) {{", indent) + first_lines
        lines += self._block(loop.body, indent + INDENT)
        self.names = outer_names
        return [*lines, f"{indent}}}"]


def _limit_check(loop: Statement) -> Statement | None:
    """Of a loop that stands for a `while`: the `if` that raises an error after too many steps."""
    if not loop.is_while or not loop.target:
        return None
    step = variable_of(loop.target)
    checks = (own for own in loop.body if step in variables_in(own.value.walk()))
    return next(checks, None)


def _only_breaks(statement: Statement) -> bool:
    is_break = [own.op for own in statement.body] == ["break"]
    return statement.op == "if" and is_break and not statement.otherwise


def _may_break(block: list[Statement]) -> bool:
    return any(
        own.op == "break" or (own.op == "if" and _may_break([*own.body, *own.otherwise]))
        for own in block
    )


def _counting(counter: Code, start: Code, stop: Code, step: int) -> str:
    first = start.assignable_to(counter.type).text
    end = stop.assignable_to(counter.type).as_operand(Precedence.SUM)
    amount = literal(step if abs(step) < 2**31 else float(step)).text
    change = {1: "++", -1: "--"}.get(step, f" += {amount}")
    name = counter.text
    return (
        f"{counter.type} {name} = {first}; {name} {'<' if step > 0 else '>'} {end}; {name}{change}"
    )
