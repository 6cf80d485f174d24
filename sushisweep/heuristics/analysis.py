"""Questions about a file that take symbolic execution to answer, but no machine code."""

import ast
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from sushisweep.cards import MAX_PLAYERS, MIN_PLAYERS
from sushisweep.errors import InputError
from sushisweep.heuristics.language.inference.program import infer_types
from sushisweep.heuristics.language.ir import global_name
from sushisweep.heuristics.language.lowering.statements import lower
from sushisweep.heuristics.language.mistakes import Mistakes
from sushisweep.heuristics.purposes import FUNCTIONS
from sushisweep.heuristics.symbolic.executor import Executor
from sushisweep.heuristics.symbolic.inputs import GameSetup
from sushisweep.heuristics.symbolic.operations import Operations
from sushisweep.heuristics.symbolic.routines import (
    Routine,
    RoutineSpec,
    TypedFile,
    build_with_loops_pinned,
)
from sushisweep.heuristics.symbolic.tree_facts import TreeTraits

_USUAL_PLAYERS = 3
_USUAL_RULES = "official"
_ANY_TREE = TreeTraits(has_untried=True, pairs_vary=True)
# Where a function serves several purposes, the last one runs the most of the file.
_PURPOSE_OF = {function: purpose for purpose, function in FUNCTIONS.items()}


def evaluate_constant(expression: ast.expr, after: list[ast.stmt]) -> object:
    """Its value after these statements of the top level, or None if that cannot be computed."""
    name = "#result"  # no file can write it
    assignment = ast.copy_location(
        ast.Assign([ast.Name(name, ast.Store())], expression), expression
    )
    # A function above may use a name that comes later, so mistakes of lowering prove nothing.
    untyped = lower(ast.Module([*after, assignment], []), [], ast.Name, Mistakes())
    mistakes = Mistakes()
    program = infer_types(untyped, {}, mistakes)
    result = program.constants[-1].target if program.constants else None
    if mistakes or result is None or result.detail != global_name(name):
        return None
    operations = Operations(GameSetup(_USUAL_PLAYERS, _USUAL_RULES), TreeTraits())
    executor = Executor(program, operations, keywords={})
    try:
        executor.run_top_level()
        return executor.python_value(executor.read_variable(result.detail), result.type)
    except (InputError, RecursionError):
        return None


class Analysis:
    def __init__(self, file: TypedFile, base: TypedFile) -> None:
        self._file = file
        self._base = base
        self._search_functions = list(file.program.entries)  # this raises the front end's mistakes

    def routines(
        self, players: int, values: Mapping[str, Any], pinned: Collection[str] = ()
    ) -> list[Routine]:
        """One for each search function. A keyword that `values` lacks has its default."""
        by_place = {
            ("keywords", name): values.get(name, keyword.default)
            for name, keyword in self._file.keywords.items()
        }
        pins = tuple((place, value) for place, value in by_place.items() if place[1] in pinned)
        setup = GameSetup(players, _USUAL_RULES)
        functions = self._search_functions
        purposes = [_PURPOSE_OF[name] for name in functions if name in _PURPOSE_OF]
        if "second_card_bar" in functions and "evaluate" in functions:
            purposes.append(_PURPOSE_OF["card_value"])  # which ranks cards by `evaluate` if need be
        specs = [
            RoutineSpec(purpose, self._file, self._base, setup, _ANY_TREE, pins)
            for purpose in dict.fromkeys(purposes)
        ]
        return [build_with_loops_pinned(spec, by_place)[1] for spec in specs]

    def routines_by_player_count(self, values: Mapping[str, Any]) -> Iterator[list[Routine]]:
        """For each number of players that the file suits, starting with the usual one.

        A file may suit only some, as with `me.rivals[2]`. If it suits none, that is raised.
        """
        others = [n for n in range(MIN_PLAYERS, MAX_PLAYERS + 1) if n != _USUAL_PLAYERS]
        errors = []
        for players in (_USUAL_PLAYERS, *others):
            try:
                yield self.routines(players, values)
            except InputError as error:
                errors.append(error)
                # It is too large even for the fewest players, so trying more would only take time.
                if players == MIN_PLAYERS and len(errors) > 1 and "limit of" in str(error):
                    raise errors[0] from None
        if len(errors) == 1 + len(others):
            raise errors[0]

    def texts_compared_with(self, keyword: str) -> list[str]:
        routines = next(self.routines_by_player_count({}))
        place = "keywords", keyword
        return [text for routine in routines for text in routine.compared_texts.get(place, ())]

    def keywords_switched_off(self, players: int, switch: str, value: bool | str) -> set[str]:
        """With the switch compiled in as a constant, dead code elimination removes them."""

        def keywords_read(pinned: Collection[str]) -> set[str]:
            routines = self.routines(players, {switch: value}, pinned)
            places = (place for routine in routines for place in routine.inputs)
            return {str(place[1]) for place in places if place[0] == "keywords"}

        return keywords_read(pinned=[]) - keywords_read(pinned=[switch]) - {switch}
