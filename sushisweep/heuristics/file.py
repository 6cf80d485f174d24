"""A heuristic file: its functions, its keywords and its typed form."""

import ast
import functools
import io
import tokenize
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib import resources
from typing import TYPE_CHECKING, Any

from sushisweep.errors import InputError, fold
from sushisweep.heuristics.language.mistakes import Mistakes
from sushisweep.heuristics.language.signatures import arguments_of, defaults_of
from sushisweep.io import limits

if TYPE_CHECKING:
    from sushisweep.heuristics.language.typed import Program

# The functions that the search uses, with what it passes to each.
ENTRIES = {
    "evaluate": ("game", "me"),
    "card_value": ("game", "me", "card"),
    "second_card_bar": ("game", "me"),
    "rollout_weight": ("game", "me", "card"),
    "select": ("child", "node"),
    "widen": ("node",),
    "final": ("child", "node"),
}


@dataclass(frozen=True)
class Keyword:
    default: bool | int | float | str
    line: int
    argument: str  # its own name, or that of its tuple
    is_written_whole: bool = False  # as in `n=3`, which is a real number all the same


class HeuristicFile:
    """Its keywords are read at once, and the rest when first needed, so any stored file opens."""

    def __init__(self, name: str, source: str) -> None:
        self.name, self.source, self.mistakes = name, source, Mistakes()
        self.tree, self._is_checked = self._parsed(), False
        written = (node for node in self.tree.body if isinstance(node, ast.FunctionDef))
        self.functions = {node.name: node for node in written if self._is_entry(node)}
        if not self.functions:
            self.mistakes.add(
                1, "there is no `evaluate`, `select` or the like; write `def evaluate(game, me):`"
            )
        self.keywords: dict[str, Keyword] = {}
        for function in self.functions.values():
            self._read_keywords(function)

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

    def _is_entry(self, function: ast.FunctionDef) -> bool:
        """A helper of the evaluation may be named `final` too. Its arguments tell it apart."""
        name, arguments = function.name, [one.arg for one in arguments_of(function.args)]
        return name in ENTRIES and (
            name in ("evaluate", "card_value")
            or tuple(arguments[: len(ENTRIES[name])]) == ENTRIES[name]
            or not any(isinstance(one, ast.Name) and one.id == name for one in ast.walk(self.tree))
        )

    def _read_keywords(self, function: ast.FunctionDef) -> None:
        arguments, defaults = arguments_of(function.args), defaults_of(function.args)
        leading = ENTRIES[function.name]
        if len(arguments) < len(leading):
            self.mistakes.add(
                function.lineno, f"write `def {function.name}({', '.join(leading)}, ...):`"
            )
        for argument in arguments[len(leading) :]:
            name = argument.arg
            with self.mistakes.noted(argument.lineno):
                if name in defaults:
                    for own, keyword in _keywords_of(argument, self._value_of(defaults[name])):
                        self._add(own, keyword)
                elif all(one.argument != name for one in self.keywords.values()):
                    raise InputError(f"`{name}` needs a default; write `{name}=1.0`")

    def _value_of(self, default: ast.expr) -> object:
        with suppress(ValueError, TypeError):
            return ast.literal_eval(default)
        from sushisweep.heuristics.checking import constant_value

        return constant_value(self.tree, default)

    def _add(self, name: str, keyword: Keyword) -> None:
        twin = next((one for one in self.keywords if fold(one) == fold(name)), name)
        known = self.keywords.setdefault(twin, keyword).default
        if twin != name or known != keyword.default:
            raise InputError(
                f"`{twin}` is already a keyword; give this one the same spelling and default, or "
                "another name"
            )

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
        program = typed(simplified, entries, self.mistakes, large)
        self.mistakes.refuse(self.name)
        return program

    @functools.cached_property
    def _simplified(self) -> Any:
        from sushisweep.heuristics.checking import simplified_with_entries

        return simplified_with_entries(self)

    @functools.cached_property
    def meaning(self) -> str:
        """Equal for files that differ only in comments, spacing and their keywords' defaults."""
        tree = ast.parse(self.source)
        tuned = {one.argument for one in self.keywords.values()}
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.FunctionDef) and ast.get_docstring(node):
                del node.body[0]
        for node in tree.body:
            if isinstance(node, ast.FunctionDef) and node.name in self.functions:
                given, node.args.kw_defaults = defaults_of(node.args).items(), []
                node.args.defaults = [value for name, value in given if name not in tuned]
        return ast.dump(tree)

    @functools.cached_property
    def attributes(self) -> set[str]:
        return {node.attr for node in ast.walk(self.tree) if isinstance(node, ast.Attribute)}

    def keywords_read_by(self, function: str) -> set[str]:
        written = self.functions[function]
        taken = {one.arg for one in arguments_of(written.args)}
        read = {
            node.id
            for part in written.body
            for node in ast.walk(part)
            if isinstance(node, ast.Name)
        }
        return {name for name, one in self.keywords.items() if one.argument in taken & read}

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


def _keywords_of(argument: ast.arg, default: object) -> Iterator[tuple[str, Keyword]]:
    """Any other default is a constant."""
    annotation = ast.unparse(argument.annotation) if argument.annotation else ""
    is_tuple = isinstance(default, tuple) and all(isinstance(one, int | float) for one in default)
    items = enumerate(default) if isinstance(default, tuple) and is_tuple else [(None, default)]
    for place, value in items:
        name = argument.arg if place is None else f"{argument.arg}_{place}"
        if isinstance(value, str | bool):
            yield name, Keyword(value, argument.lineno, argument.arg)
        elif isinstance(value, int | float):
            if not abs(value) <= limits.KEYWORD:
                if is_tuple:
                    raise InputError(f"`{name}` is beyond {limits.KEYWORD:,}; make it a constant")
                raise InputError(f"`{name}` must be from {-limits.KEYWORD:,} to {limits.KEYWORD:,}")
            kind = annotation.strip("'").removeprefix("tuple[").partition(",")[0]
            make = {"int": int, "bool": bool}.get(kind, float)
            if make is int and int(value) != value:
                raise InputError(f"`{name}` is an int, so give it a whole number")
            yield name, Keyword(make(value), argument.lineno, argument.arg, isinstance(value, int))


SHIPPED = resources.files(__package__) / "shipped"


def shipped_names() -> list[str]:
    return sorted(
        one.name.removesuffix(".py") for one in SHIPPED.iterdir() if one.name.endswith(".py")
    )


@functools.cache
def shipped_file(name: str) -> HeuristicFile:
    return HeuristicFile(f"{name}.py", (SHIPPED / f"{name}.py").read_text(encoding="utf-8"))
