"""A file's keywords: the arguments of its search functions that become tunable parameters.

`Keywords` finds them, and then rewrites the syntax tree. Each keyword's default becomes a
`KeywordReference`, in every function that declares it. So a call that leaves the keyword out gets
the agent's value, and the written default is no longer part of the program.
"""

import ast
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace

from sushisweep.errors import InputError, fold
from sushisweep.heuristics.language.mistakes import Mistakes
from sushisweep.heuristics.language.references import DefinedFunction
from sushisweep.heuristics.language.signatures import (
    SEARCH_FUNCTIONS,
    arguments_of,
    defaults_of,
    positional_names,
    replace_default,
)
from sushisweep.heuristics.language.types import Kind, kind_of
from sushisweep.io import limits

# Gives the value of one of a function's defaults, or None if it has none that a keyword could have.
DefaultEvaluator = Callable[[DefinedFunction, ast.expr], object]


@dataclass(frozen=True)
class Keyword:
    default: bool | int | float | str
    line: int
    argument: str  # its own name, or that of the tuple that it is part of
    is_written_as_int: bool = False  # as in `n=3`: a float parameter that can still be an index


class KeywordReference(ast.expr):
    """In a syntax tree, the agent's value for a keyword."""

    _fields = ("name", "type_name")
    name: str
    type_name: Kind


class Keywords:
    def __init__(self, evaluate_default: DefaultEvaluator, mistakes: Mistakes) -> None:
        self.by_name: dict[str, Keyword] = {}
        self._readers: dict[str, set[DefinedFunction]] = {}  # directly, or through a call
        self.notes: list[tuple[int, str]] = []  # each with its line
        self._tuples: dict[str, list[str]] = {}  # the keywords in each argument that is a tuple
        self._evaluate_default = evaluate_default
        self._mistakes = mistakes

    def declare(self, search_functions: Iterable[DefinedFunction]) -> None:
        for function in search_functions:
            defaults = defaults_of(function.node.args)
            for argument in _tunable_arguments(function):
                if argument.arg in defaults:
                    with self._mistakes.caught(argument.lineno):
                        default = self._evaluate_default(function, defaults[argument.arg])
                        self._add(argument.arg, dict(_keywords_of(argument, default)))

    def _add(self, argument: str, keywords: dict[str, Keyword]) -> None:
        is_new = not self._parts_of(argument)
        for name, keyword in keywords.items():
            spelling = next((known for known in self.by_name if fold(known) == fold(name)), name)
            known = self.by_name.setdefault(spelling, keyword)
            if spelling != name or known.default != keyword.default:
                raise _conflict(spelling)
        if is_new and keywords and argument not in keywords:
            self._tuples[argument] = list(keywords)

    def bind(
        self, functions: Iterable[DefinedFunction], search_functions: Collection[DefinedFunction]
    ) -> None:
        """Replaces the defaults. They are all evaluated first, as one may call another function."""
        replacements = []
        for function in functions:
            required = _tunable_arguments(function) if function in search_functions else []
            defaults = defaults_of(function.node.args)
            for argument in arguments_of(function.node.args):
                name, default = argument.arg, defaults.get(argument.arg)
                with self._mistakes.caught(argument.lineno):
                    if self._is_keyword(function, argument, default, argument in required):
                        if _mentions(function, name):
                            for part in self._parts_of(name):
                                self._readers.setdefault(part, set()).update(
                                    function.with_callers()
                                )
                        if default is not None:
                            replacements.append((function.node.args, default, name))
        for signature, default, name in replacements:
            replace_default(signature, default, ast.copy_location(self.reference(name), default))

    def read_by(self, function: DefinedFunction) -> set[str]:
        """Any function may read a keyword that one of the file's constants is computed from."""
        return {
            name
            for name, readers in self._readers.items()
            if function in readers or any(reader.is_called_at_top_level for reader in readers)
        }

    def _is_keyword(
        self,
        function: DefinedFunction,
        argument: ast.arg,
        default: ast.expr | None,
        is_set_by_search: bool,
    ) -> bool:
        name = argument.arg
        if not self._parts_of(name):
            if is_set_by_search and default is None:
                raise InputError(f"`{name}` needs a default; write `{name}=1.0`")
            return False
        if default is None:
            return is_set_by_search
        value = self._evaluate_default(function, default)
        if value == self._default_of(name):
            self._allow_as_index(name, value)
            return True
        if is_set_by_search:
            raise _conflict(name)
        if line := _first_use_of_default(function, name):
            note = (
                f"this call of `{function.name}` does not use the tuned `{name}`, because line "
                f"{argument.lineno} gives `{name}` another default; to tune it there too, pass "
                f"`{name}={name}` or make the defaults equal"
            )
            self.notes.append((line, note))
        return False

    def _allow_as_index(self, name: str, default: object) -> None:
        """If any function writes `n=3`, Python lets that function use `n` as an index."""
        values = default if isinstance(default, tuple) else (default,)
        for part, value in zip(self._parts_of(name), values, strict=True):
            if isinstance(value, int):
                self.by_name[part] = replace(self.by_name[part], is_written_as_int=True)

    def _parts_of(self, argument: str) -> list[str]:
        """The keywords that an argument of this name holds: one, those of a tuple, or none."""
        if argument in self._tuples:
            return self._tuples[argument]
        return [argument] if argument in self.by_name else []

    def _default_of(self, argument: str) -> object:
        if argument not in self._tuples:
            return self.by_name[argument].default
        return tuple(self.by_name[name].default for name in self._parts_of(argument))

    def reference(self, argument: str) -> ast.expr:
        """The expression for the agent's value of an argument."""
        references: list[ast.expr] = []
        for name in self._parts_of(argument):
            reference = KeywordReference()
            reference.name = name
            reference.type_name = kind_of(type(self.by_name[name].default))
            references.append(reference)
        return (
            references[0]
            if argument in self._parts_of(argument)
            else ast.Tuple(references, ast.Load())
        )


def _conflict(name: str) -> InputError:
    return InputError(
        f"`{name}` is already a keyword; give this one the same spelling and default, or "
        "another name"
    )


def _tunable_arguments(search_function: DefinedFunction) -> list[ast.arg]:
    """Those after the ones that the search passes."""
    return arguments_of(search_function.node.args)[len(SEARCH_FUNCTIONS[search_function.name]) :]


def _keywords_of(argument: ast.arg, default: object) -> Iterator[tuple[str, Keyword]]:
    """A number, a bool or a text is one keyword, and a tuple of numbers is several.

    Any other default is a constant.
    """
    if isinstance(default, str):
        yield argument.arg, Keyword(default, argument.lineno, argument.arg)
    elif isinstance(default, int | float):
        yield argument.arg, _number_keyword(argument.arg, argument, default)
    elif isinstance(default, tuple) and all(isinstance(item, int | float) for item in default):
        for index, item in enumerate(default):
            name = f"{argument.arg}_{index}"
            yield name, _number_keyword(name, argument, item)


def _number_keyword(name: str, argument: ast.arg, default: float) -> Keyword:
    if isinstance(default, bool):
        return Keyword(default, argument.lineno, argument.arg)
    if not abs(default) <= limits.KEYWORD:
        raise InputError(
            f"the keyword `{name}` must be from {-limits.KEYWORD:,} to {limits.KEYWORD:,}; "
            "for a larger number, use a constant"
        )
    annotation = ast.unparse(argument.annotation) if argument.annotation else ""
    annotated_type = annotation.strip("'").removeprefix("tuple[").partition(",")[0]
    convert = {"int": int, "bool": bool}.get(annotated_type, float)
    if convert is int and int(default) != default:
        raise InputError(f"`{name}` is an int, so give it a whole number")
    return Keyword(convert(default), argument.lineno, argument.arg, isinstance(default, int))


def _mentions(function: DefinedFunction, name: str) -> bool:
    return any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(function.node))


def _first_use_of_default(function: DefinedFunction, argument: str) -> int | None:
    """The line of the first call that does not pass this argument."""
    positional = positional_names(function.node.args)
    lines = []
    for use in function.uses:
        passed = positional[:1]  # as a `key`
        if use.call:
            passed = positional[: len(use.call.args)]
            passed += [keyword.arg for keyword in use.call.keywords if keyword.arg]
        if use.is_run and argument not in passed:
            lines.append(use.name.lineno)
    return min(lines, default=None)
