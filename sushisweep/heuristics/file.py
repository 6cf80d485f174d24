"""`HeuristicFile`: a file's functions and keywords, and the way into the compiler."""

import ast
import functools
import io
import tokenize
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from importlib import resources
from typing import TYPE_CHECKING, Any

from sushisweep.errors import InputError
from sushisweep.heuristics.language.canonical import canonical_text
from sushisweep.heuristics.language.keywords import Keywords
from sushisweep.heuristics.language.mistakes import NESTED_TOO_DEEPLY, Mistakes
from sushisweep.heuristics.language.own_fields import find_own_fields
from sushisweep.heuristics.language.references import CallGraph, DefinedFunction
from sushisweep.io import limits

if TYPE_CHECKING:
    from sushisweep.heuristics.analysis import Analysis
    from sushisweep.heuristics.language.ir import Program
    from sushisweep.heuristics.symbolic.routines import Routine

_SHIPPED = resources.files(__package__) / "shipped"
_PRINT_NOTE = (
    "`print` writes only under `sushisweep evaluate`, and only in an evaluation; to see values "
    "in a search, put them in the message of a failing `assert`"
)


class HeuristicFile:
    """Any valid Python opens, so that a stored agent always does. `check` raises the mistakes.

    Attributes:
        tree: The syntax tree that is compiled. Each keyword's default has become the keyword.
        functions: The search functions that the file defines, such as `evaluate`.
        called_by_itself: Those of them that the file also calls.
        keywords: Its tunable parameters.
        own_fields: The names of the fields that its `backup` gives to children.
        notes: Sentences for the user, about parts of the file that have no effect.
    """

    def __init__(self, name: str, source: str) -> None:
        self.name = name
        self.source = source
        self.tree = _parse(name, source)
        self.mistakes = Mistakes()
        calls = CallGraph(self.tree)
        calls.check_bindings(self.mistakes)
        self.functions = calls.search_functions(self.mistakes)
        self.called_by_itself = [name for name, own in self.functions.items() if own.is_called]
        self.own_fields = find_own_fields(calls.functions, self.functions, self.mistakes)
        self._keywords = Keywords(self._evaluate_default, self.mistakes)
        self._keywords.declare(self.functions.values())
        self._keywords.bind(calls.functions, self.functions.values())
        self.keywords = self._keywords.by_name
        notes = [*self._keywords.notes, *calls.check_unused(self.functions, self.mistakes)]
        if calls.print_lines:
            notes.append((min(calls.print_lines), _PRINT_NOTE))
        self.notes = [f"{name}: line {line}: {note}." for line, note in sorted(notes)]
        self._is_checked = False
        self._switched_off: dict[tuple[int, str, bool | str], set[str]] = {}

    # What needs only the syntax tree

    @functools.cached_property
    def meaning(self) -> str:
        """The tree as text. Two files with the same meaning and keywords play the same games."""
        return canonical_text(self.tree)

    @functools.cached_property
    def attributes(self) -> set[str]:
        """The names that follow a dot, such as `score`."""
        return {node.attr for node in ast.walk(self.tree) if isinstance(node, ast.Attribute)}

    def keywords_read_by(self, search_function: str) -> set[str]:
        """By itself, or by the functions that it calls."""
        return self._keywords.read_by(self.functions[search_function]) & self.keywords.keys()

    def meaning_of(self, keyword: str) -> str:
        """The comment after a keyword, if the keyword has a line of its own."""
        line = self.keywords[keyword].line
        arguments = {other.argument for other in self.keywords.values() if other.line == line}
        return self.comments.get(line, "") if len(arguments) == 1 else ""

    @functools.cached_property
    def comments(self) -> dict[int, str]:
        """By line."""
        tokens = tokenize.generate_tokens(io.StringIO(self.source, None).readline)
        comments = (token for token in tokens if token.type == tokenize.COMMENT)
        return {comment.start[0]: comment.string[1:].strip() for comment in comments}

    # What needs the front end

    @functools.cached_property
    def program(self) -> "Program":
        return self.typed()

    def typed(self, large_ints: Collection[object] = ()) -> "Program":
        """The typed IR. `large_ints` has the sites of whole numbers that need the type float."""
        from sushisweep.heuristics.language.inference.program import infer_types

        defaults = {name: keyword.default for name, keyword in self.keywords.items()}
        program = infer_types(self._untyped, defaults, self.mistakes, large_ints)
        self.mistakes.raise_if_any(self.name)
        return program

    def own_fields_read_by(self, search_function: str) -> list[str]:
        """It takes types to tell `child.score` from `me.score`."""
        from sushisweep.heuristics.language.ir import reachable_from

        parts = reachable_from(self.program.entries[search_function])
        fields = (part for part in parts if part.op == "field")
        read = {field.detail for field in fields if field.args[0].type.kind == "child"}
        return [name for name in self.own_fields if name in read]

    @functools.cached_property
    def _untyped(self) -> "Program":
        from sushisweep.heuristics.language.lowering.statements import lower

        return lower(
            self.tree, self.functions, self._keywords.reference, self.mistakes, self.own_fields
        )

    def _evaluate_default(self, function: DefinedFunction, default: ast.expr) -> object:
        """None if it cannot be computed. Compiling the whole file then says why."""
        with suppress(ValueError, TypeError, OverflowError, RecursionError):
            return ast.literal_eval(default)
        from sushisweep.heuristics.analysis import evaluate_constant

        # As in Python, only the statements above the function count.
        above = []
        if isinstance(function.node, ast.FunctionDef) and function.is_top_level_def:
            above = self.tree.body[: self.tree.body.index(function.node)]
        return evaluate_constant(default, above)

    # What needs symbolic execution

    def check(self) -> None:
        """Raises an InputError with all the file's mistakes, if it has any."""
        if not self._is_checked:
            next(self.routines_by_player_count())
            self._is_checked = True

    def routines_by_player_count(
        self, keywords: Mapping[str, Any] | None = None
    ) -> Iterator[list["Routine"]]:
        """The graphs of its search functions, for each number of players that the file suits."""
        return self._analysis().routines_by_player_count(keywords or {})

    def choices_of(self, text_keyword: str) -> tuple[str, ...]:
        """Its default, and the texts that the file compares it with."""
        default = str(self.keywords[text_keyword].default)
        return tuple(dict.fromkeys([default, *self._analysis().texts_compared_with(text_keyword)]))

    def keywords_switched_off(self, players: int, switch: str, value: bool | str) -> set[str]:
        """The keywords that can have an effect, but have none while `switch` has this value."""
        key = players, switch, value
        if key not in self._switched_off:
            self._switched_off[key] = set()
            with suppress(InputError):  # it is reported when such an agent plays
                self._switched_off[key] = self._analysis().keywords_switched_off(*key)
        return self._switched_off[key]

    def _analysis(self) -> "Analysis":
        from sushisweep.heuristics.analysis import Analysis

        return Analysis(self, base=shipped_file("default"))


def _parse(name: str, source: str) -> ast.Module:
    if len(source) > limits.HEURISTIC_BYTES:
        raise InputError(f"{name}: it passes the limit of {limits.HEURISTIC_BYTES:,} characters")
    try:
        return ast.parse(source)
    except SyntaxError as error:
        raise InputError(
            f"{name}: line {error.lineno or 1}: not valid Python ({error.msg})"
        ) from None
    except ValueError as error:
        raise InputError(f"{name}: not valid Python ({error})") from None
    except (RecursionError, MemoryError):
        raise InputError(f"{name}: {NESTED_TOO_DEEPLY}") from None


def shipped_names() -> list[str]:
    names = (path.name for path in _SHIPPED.iterdir())
    return sorted(name.removesuffix(".py") for name in names if name.endswith(".py"))


@functools.cache
def shipped_file(name: str) -> HeuristicFile:
    return HeuristicFile(f"{name}.py", (_SHIPPED / f"{name}.py").read_text(encoding="utf-8"))
