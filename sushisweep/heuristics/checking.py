"""Questions about a file that take the whole compiler to answer."""

import ast
import functools
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sushisweep.cards import MAX_PLAYERS, MIN_PLAYERS
from sushisweep.errors import InputError
from sushisweep.heuristics.file import HeuristicFile, shipped_file
from sushisweep.heuristics.language.form import Expr
from sushisweep.heuristics.language.kinds import Type
from sushisweep.heuristics.language.mistakes import Mistakes
from sushisweep.heuristics.language.module import Module, simplified, simplified_expression
from sushisweep.heuristics.language.signatures import SEARCH_FUNCTIONS, argument_names
from sushisweep.heuristics.language.typed import typed
from sushisweep.heuristics.machine.facts import Facts, Table
from sushisweep.heuristics.machine.operations import Unbounded
from sushisweep.heuristics.machine.routines import Recipe, Routine, Tree, unrolled
from sushisweep.heuristics.machine.unroll import Unroller, Work
from sushisweep.heuristics.purposes import FUNCTIONS

_GIVEN = {"game": "game", "me": "seat", "card": "text", "child": "child", "node": "node"}
_USUAL = Table(3, "official")
_PURPOSES = {function: purpose for purpose, function in FUNCTIONS.items()}
_ANY_TREE = Tree(has_untried=True, pairs_vary=True)


def simplified_with_entries(file: HeuristicFile) -> tuple[Module, dict[str, Expr]]:
    """With a call of each function that the search uses, as the search makes it."""
    module, entries = simplified(file.tree), {}
    file.mistakes.found |= module.mistakes.found
    for name in file.functions:
        definition, leading = module.functions[name], SEARCH_FUNCTIONS[name]
        arguments = [Expr("given", (), one, type=Type(_GIVEN[one])) for one in leading]
        for argument in argument_names(definition.written)[len(leading) :]:
            default = definition.defaults.get(argument)
            arguments.append(default or simplified_expression(file.reference_to(argument)))
        if len(arguments) == len(definition.function.parameters):
            entries[name] = Expr("call", tuple(arguments), definition.function)
    return module, entries


def constant_value(above: list[ast.stmt], written: ast.expr) -> object:
    """Of a default. None if it cannot be computed; compiling the file then says why."""
    last = ast.copy_location(ast.Assign([ast.Name("#", ast.Store())], written), written)
    module, mistakes = simplified(ast.Module([*above, last], [])), Mistakes()
    program = typed(module, {}, mistakes)
    target = program.constants[-1].target if program.constants else None
    if mistakes.found or not target or target.detail != ".#":
        return None
    unroller = Unroller(program, Facts(_USUAL), {}, Work())
    try:
        return unroller.plain(unroller.load()[target.detail][1], target.type)
    except (InputError, RecursionError):
        return None


def with_loops_pinned(recipe: Recipe, values: Mapping[Any, Any]) -> tuple[Recipe, Routine]:
    """A keyword that sets the length of a loop cannot wait until the game."""
    while True:
        try:
            return recipe, unrolled(recipe)
        except Unbounded as error:
            keywords = recipe.file.keywords
            places = [
                place
                for place in error.keywords
                if place[0] == "keywords" and keywords[place[1]].is_written_as_int
            ]
            if not places:
                raise
            recipe = replace(
                recipe, pinned=(*recipe.pinned, *((one, values[one]) for one in places))
            )


def routines_of(
    file: HeuristicFile,
    players: int,
    values: Mapping[str, Any] | None = None,
    pinned: Collection[str] = (),
) -> Iterator[Routine]:
    """One for each function, to be looked at and not compiled."""
    defaults = {name: one.default for name, one in file.keywords.items()} | dict(values or {})
    by_place = {("keywords", name): value for name, value in defaults.items()}
    for purpose in dict.fromkeys(
        _PURPOSES[name] for name in file.program.entries if name in _PURPOSES
    ):
        recipe = Recipe(
            purpose, file, shipped_file("default"), replace(_USUAL, players=players), _ANY_TREE
        )
        fixed = tuple((("keywords", name), defaults[name]) for name in pinned)
        yield with_loops_pinned(replace(recipe, pinned=fixed), by_place)[1]


@functools.lru_cache(maxsize=1024)
def switched_off(file: HeuristicFile, players: int, switch: str, value: bool | str) -> set[str]:
    """The keywords that have an effect, but none while this one has this value."""

    def read(*pinned: str) -> set[str]:
        routines = routines_of(file, players, {switch: value}, pinned)
        places = (place for one in routines for place in one.inputs)
        return {str(place[1]) for place in places if place[0] == "keywords"}

    with suppress(InputError):  # it is reported when such an agent plays
        return read() - read(switch) - {switch}
    return set()


def routines_at_any_table(
    file: HeuristicFile, values: Mapping[str, Any] | None = None
) -> Iterator[list[Routine]]:
    """A file may be meant for some numbers of players only, but must suit one."""
    refusals = []
    for players in (_USUAL.players, MIN_PLAYERS, *range(_USUAL.players + 1, MAX_PLAYERS + 1)):
        try:
            yield list(routines_of(file, players, values))
        except InputError as error:
            refusals.append(error)
            if "limit of" in str(error) and len(refusals) == players - MIN_PLAYERS:
                raise
    if len(refusals) > MAX_PLAYERS - MIN_PLAYERS:
        raise refusals[0]


def choices_of(file: HeuristicFile, name: str) -> tuple[str, ...]:
    """Of a text keyword: its default, and the texts that the file compares it with."""
    found = (one.compared.get(("keywords", name), ()) for one in next(routines_at_any_table(file)))
    return tuple(
        dict.fromkeys([str(file.keywords[name].default), *(text for own in found for text in own)])
    )
