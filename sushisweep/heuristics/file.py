"""A heuristic file: its functions, its keywords and its typed form."""

import ast
import functools
import io
import tokenize
from collections.abc import Collection
from contextlib import suppress
from importlib import resources
from typing import TYPE_CHECKING, Any

from sushisweep.errors import InputError
from sushisweep.heuristics.language.canonical import canonical_text
from sushisweep.heuristics.language.keywords import Keywords
from sushisweep.heuristics.language.mistakes import Mistakes
from sushisweep.heuristics.language.references import CallGraph, DefinedFunction
from sushisweep.heuristics.language.signatures import SEARCH_FUNCTIONS, argument_names
from sushisweep.io import limits

if TYPE_CHECKING:
    from sushisweep.heuristics.language.typed import Program


class HeuristicFile:
    """Its keywords are read at once, and the rest when first needed, so any stored file opens."""

    def __init__(self, name: str, source: str) -> None:
        self.name, self.source, self.mistakes = name, source, Mistakes()
        self.tree = self._parsed()
        self._is_checked = False
        calls = CallGraph(self.tree)
        self.functions = self._search_functions(calls)
        entries = [calls.function_at(node) for node in self.functions.values()]
        keywords = Keywords(self._value_of, self.mistakes)
        keywords.declare(entries)
        keywords.bind(calls.functions, entries)
        self.keywords = keywords.by_name
        self.reference_to = keywords.reference
        self._keywords_read = {entry.name: keywords.read_by(entry) for entry in entries}
        calls.check_bindings(self.mistakes)
        notes = sorted([*keywords.notes, *calls.check_unused(self.functions, self.mistakes)])
        self.notes = [f"{name}: line {line}: {note}." for line, note in notes]

    def _parsed(self) -> ast.Module:
        try:
            if len(self.source) <= limits.HEURISTIC_BYTES:
                return ast.parse(self.source)
            cause = f"it is longer than the limit of {limits.HEURISTIC_BYTES:,} characters"
        except SyntaxError as error:
            cause = f"line {error.lineno or 1}: not valid Python ({error.msg})"
        except (RecursionError, MemoryError, ValueError):
            cause = "line 1: an expression is nested too deeply; split it up"
        raise InputError(f"{self.name}: {cause}")

    def _search_functions(self, calls: CallGraph) -> dict[str, ast.FunctionDef]:
        """A helper may be named `final` too. Its arguments tell it apart, and that it is called."""
        defined = {node.name: node for node in self.tree.body if isinstance(node, ast.FunctionDef)}
        found = {}
        for name, node in defined.items():
            if name not in SEARCH_FUNCTIONS:
                continue
            expected = list(SEARCH_FUNCTIONS[name])
            leading = argument_names(node.args)[: len(expected)]
            is_helper = leading != expected and calls.function_at(node).is_called
            if is_helper and name not in ("evaluate", "card_value"):
                continue
            found[name] = node
            is_reordered = leading != expected and set(leading) == set(expected)
            if len(leading) < len(expected) or is_reordered:
                self.mistakes.add(node.lineno, f"write `def {name}({', '.join(expected)}, ...):`")
        if not found:
            self.mistakes.add(
                1, "there is no `evaluate`, `select` or the like; write `def evaluate(game, me):`"
            )
        return found

    def _value_of(self, function: DefinedFunction, default: ast.expr) -> object:
        """As in Python, it follows from the statements above the function."""
        with suppress(ValueError, TypeError, OverflowError, RecursionError):
            return ast.literal_eval(default)
        from sushisweep.heuristics.checking import constant_value

        above = []
        if function.is_top_level_def and function.node in self.tree.body:
            above = self.tree.body[: self.tree.body.index(function.node)]
        return constant_value(above, default)

    @functools.cached_property
    def program(self) -> "Program":
        return self.typed()

    def check(self) -> None:
        """Raise its mistakes, with those that only unrolling finds."""
        if not self._is_checked:
            from sushisweep.heuristics.checking import routines_at_any_table

            assert self.program
            self._is_checked = next(routines_at_any_table(self)) is not None

    def typed(self, large: Collection[object] = ()) -> "Program":
        """All the file's mistakes are raised together."""
        from sushisweep.heuristics.language.typed import typed

        simplified, entries = self._simplified
        defaults = {name: keyword.default for name, keyword in self.keywords.items()}
        program = typed(simplified, entries, self.mistakes, large, defaults)
        self.mistakes.refuse(self.name)
        return program

    @functools.cached_property
    def _simplified(self) -> Any:
        from sushisweep.heuristics.checking import simplified_with_entries

        return simplified_with_entries(self)

    @functools.cached_property
    def meaning(self) -> str:
        """The tree that is compiled, as text. Comments and keywords' defaults are not in it."""
        return canonical_text(self.tree)

    @functools.cached_property
    def attributes(self) -> set[str]:
        return {node.attr for node in ast.walk(self.tree) if isinstance(node, ast.Attribute)}

    def keywords_read_by(self, function: str) -> set[str]:
        """Itself, or through the functions that it calls."""
        return self._keywords_read[function] & self.keywords.keys()

    def meaning_of(self, name: str) -> str:
        """The comment after a keyword that has a line of its own."""
        line = self.keywords[name].line
        arguments = {one.argument for one in self.keywords.values() if one.line == line}
        return self.comments.get(line, "") if len(arguments) == 1 else ""

    @functools.cached_property
    def comments(self) -> dict[int, str]:
        """By line."""
        tokens = tokenize.generate_tokens(io.StringIO(self.source, None).readline)
        return {
            one.start[0]: one.string[1:].strip() for one in tokens if one.type == tokenize.COMMENT
        }


SHIPPED = resources.files(__package__) / "shipped"


def shipped_names() -> list[str]:
    return sorted(
        one.name.removesuffix(".py") for one in SHIPPED.iterdir() if one.name.endswith(".py")
    )


@functools.cache
def shipped_file(name: str) -> HeuristicFile:
    return HeuristicFile(f"{name}.py", (SHIPPED / f"{name}.py").read_text(encoding="utf-8"))
