"""A heuristic file: its keywords, its programs for the engine, and the wording of its faults."""

import ast
import functools
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sushisweep import limits
from sushisweep.budgets import Sizes
from sushisweep.cards import CARD_NAMES, MAX_PLAYERS, MIN_PLAYERS, ROUNDS
from sushisweep.engine.layout import allocate
from sushisweep.engine.program import Code, Instruction, Op
from sushisweep.errors import Fault, InputError, fold, located
from sushisweep.heuristics.assembly import Assembly, Output, assemble
from sushisweep.heuristics.functions import Unbounded
from sushisweep.heuristics.syntax import FIELDS, arguments_of, defaults_of, mistake, read_module
from sushisweep.heuristics.unroll import Unroller
from sushisweep.heuristics.values import Thing, Value
from sushisweep.parameters import PARAMETERS, Parameter

if TYPE_CHECKING:
    from sushisweep.engine.game.state import Game

ENTRIES = {"evaluate": ("game", "me"), "card_value": ("game", "me", "card")}
# Names that a keyword would share with something else in a file or a table.
_TAKEN = {
    *(fold(name) for name, parameter in PARAMETERS.items() if not parameter.yields),
    "base", "name", "class", "agent", "space", "study", "experiments", "seed", "rules", "players",
    "opponents", "fixedorder", "trial", "state", "games", "wins", "draws", "seconds", "generation",
    *(measure + end for measure in ("winrate", "meanscore", "meanmargin", "meanrank")
      for end in ("", "low", "high")),
}  # fmt: skip


@dataclass(frozen=True)
class _Translation:
    assembly: Assembly
    faults: list[tuple[int, str, int]]  # the line, the cause and the seat `me`
    sizes: Sizes


class HeuristicFile:
    def __init__(self, name: str, source: str) -> None:
        self.name, self.source = name, source
        self._pins_whole_keywords = False
        self._translations: dict[object, _Translation] = {}
        with self._named():
            if len(source) > limits.HEURISTIC_BYTES:
                raise InputError(
                    f"it is longer than the limit of {limits.HEURISTIC_BYTES:,} characters"
                )
            self.module = read_module(source)
            self.has_card_value = "card_value" in self.module.functions
            self.keywords = self._read_keywords()
        defaults = {name: parameter.default for name, parameter in self.keywords.items()}
        try:
            self._translated(MAX_PLAYERS, defaults)
        except Unbounded:
            self._pins_whole_keywords = True
        assemblies = []
        for players in range(MAX_PLAYERS, MIN_PLAYERS - 1, -1):
            try:
                assemblies.append(self._translated(players, defaults).assembly)
            except InputError:  # it may be meant for some numbers of players only
                if players == MIN_PLAYERS and not assemblies:
                    self._translated(3, defaults)
        ops = {row[0] for assembly in assemblies for row in assembly.rows}
        self.reads_base_value = Op.BASE_VALUE in ops
        self._reads_hands = bool(ops & {Op.HAND, Op.HAND_SIZE})
        pinned = self._pinned(defaults)
        self.unread = set(defaults).difference(pinned, *(one.keywords for one in assemblies))

    @contextmanager
    def _named(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise type(error)(f"{self.name}: {error}") from None
        except RecursionError:
            raise InputError(f"{self.name}: line 1: its calls are nested too deeply") from None

    def _read_keywords(self) -> dict[str, Parameter]:
        unroller = Unroller(self.module, 3)
        keywords: dict[str, Parameter] = {}
        for entry, leading in ENTRIES.items():
            if not (function := self.module.functions.get(entry)):
                continue
            arguments, defaults = arguments_of(function), defaults_of(function)
            if len(arguments) < len(leading):
                raise mistake(function, f"write `def {entry}({', '.join(leading)}, ...):`")
            for argument in arguments[len(leading) :]:
                name = argument.arg
                if name not in defaults and name not in keywords:
                    raise mistake(argument, f"`{name}` needs a default; write `{name}=1.0`")
                default = unroller.default(defaults[name]) if name in defaults else None
                if isinstance(default, int | float):
                    with located(f"line {argument.lineno}"):
                        _add_keyword(keywords, argument, default, self.name)
        return keywords

    def _pinned(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Keywords that set a loop's length cannot wait until the game."""
        is_pinned = self._pins_whole_keywords
        return {
            n: v for n, v in values.items() if is_pinned and type(self.keywords[n].default) is int
        }

    def _translated(self, players: int, values: Mapping[str, Any]) -> _Translation:
        pinned = self._pinned(values)
        key = players, *pinned.items()
        if key not in self._translations:
            with self._named():
                self._translations[key] = self._translate(players, pinned)
        return self._translations[key]

    def _translate(self, players: int, pinned: Mapping[str, float]) -> _Translation:
        unroller = Unroller(self.module, players)
        v, faults, routines, sizes = unroller.v, [], [], []
        keywords: dict[str, Value] = dict(pinned)
        for name, parameter in self.keywords.items():
            ends, whole = (parameter.low, parameter.high), not isinstance(parameter.default, float)
            keywords.setdefault(name, v.node(Op.CONSTANT, (), ends, whole, (name,)))
        for entry in filter(self.module.functions.get, ENTRIES):
            function, steps, lists = self.module.functions[entry], unroller.steps, unroller.lists
            later = [one.arg for one in arguments_of(function)[len(ENTRIES[entry]) :]]
            named = {name: keywords[name] for name in later if name in keywords}
            for seat in range(players):
                outputs: list[Output] = []
                unroller.checks, leading = {}, [Thing("game"), Thing("seat", seat)]
                for number, card in enumerate(CARD_NAMES if entry == "card_value" else [""]):
                    v.card = v.text(card) if card else None
                    # Only a card in the hand is ever asked about.
                    held = v.is_true(v.field(Thing("hand", seat), card)) if card else True
                    with unroller.only(held), unroller.at(function):
                        value = unroller.call(function, [*leading, *filter(None, [v.card])], named)
                    outputs.append((Op.RESULT, v.number(value), number))
                checks: list[Output] = []
                for truth, (line, cause) in unroller.checks.items():
                    faults.append((line, cause, seat))
                    checks.append((Op.CHECK, truth, len(faults)))
                routines.append(checks + outputs)
            calls = players * len(outputs)
            sizes.append(((unroller.steps - steps) / calls, (unroller.lists - lists) / calls))
        assembly = assemble(routines)
        bases = sum(assembly.rows[row][0] == Op.BASE_VALUE for row in assembly.routines[0])
        return _Translation(
            assembly, faults, Sizes(sizes[0], sizes[1] if sizes[1:] else None, bases)
        )

    def sizes(self, players: int, values: Mapping[str, Any]) -> Sizes:
        return self._translated(players, values).sizes

    def code(self, players: int, values: Mapping[str, Any]) -> Code:
        assembly = self._translated(players, values).assembly
        instructions = allocate(Instruction, len(assembly.rows))
        with np.errstate(over="ignore"):  # a constant too large for single precision is infinite
            instructions.records[:] = assembly.rows
        for name, row in assembly.keywords.items():
            instructions[row].value = values[name]
        by_seat = assembly.routines[:players], assembly.routines[players:]
        return Code(instructions, assembly.prelude, *by_seat, self._reads_hands)

    def fault(
        self,
        agent: str,
        number: int,
        players: int,
        values: Mapping[str, Any],
        game: "Game",
        lane: int,
    ) -> InputError:
        line, cause, seat = self._translated(players, values).faults[number - 1]
        turn, seats = int(game.lane_turn[lane]), []
        for index in range(players):
            one, hand = game.seats[index], game.hands[(index + turn) % players, :, lane]
            table = {name: int(getattr(one.table, name)[lane]) for name in FIELDS["table"]}
            held = {
                name: int(copies) for name, copies in zip(CARD_NAMES, hand, strict=True) if copies
            }
            seats.append(
                f"  seat {index}{' (me)' * (index == seat)}: {one.banked[lane]} "
                "points from earlier "
                f"rounds\n    table {json.dumps(table)}\n    hand {json.dumps(held)}"
            )
        number = int(game.lane_round[lane]) + 1
        when = "at the game's end" if number > ROUNDS else f"in round {number}, after {turn} turns"
        keywords = f", with {json.dumps(dict(values))}" if values else ""
        written = self.source.split("\n")[line - 1].strip()
        return Fault(
            f"{self.name}: line {line}: {cause}, in `{written}`\n"
            f"The agent is {agent}. The position, {when}{keywords}:\n" + "\n".join(seats)
        )


def _add_keyword(
    keywords: dict[str, Parameter], argument: ast.arg, default: float, file: str
) -> None:
    name, most = argument.arg, limits.KEYWORD
    if fold(name) in _TAKEN:
        raise InputError(f"the keyword `{name}` clashes with a built-in name; call it `my_{name}`")
    annotation = ast.unparse(argument.annotation).strip("'") if argument.annotation else ""
    kind = (
        bool
        if isinstance(default, bool) or annotation == "bool"
        else int
        if annotation == "int"
        else float
    )
    low, high = (0, 1) if kind is bool else (-most, most)
    parameter = Parameter(name, kind(0), f"a keyword of {file}", low=low, high=high, group=file)
    parameter = replace(
        parameter, default=parameter.read(bool(default) if kind is bool else default)
    )
    twin = next((one for one in keywords.values() if fold(one.name) == fold(name)), parameter)
    if (twin.name, twin.default) != (name, parameter.default):
        raise InputError(
            f"`{twin.name}` is already a keyword; give this one the same spelling and "
            "default, or another name"
        )
    keywords.setdefault(name, parameter)


@functools.lru_cache(maxsize=256)
def heuristic_file(name: str, source: str) -> HeuristicFile:
    return HeuristicFile(name, source)
