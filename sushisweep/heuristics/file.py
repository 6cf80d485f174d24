"""A heuristic file: its keywords, and its program for each number of players."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from sushisweep.cards import CARD_NAMES, MAX_PLAYERS, MIN_PLAYERS
from sushisweep.errors import InputError, fold, located
from sushisweep.heuristics.assembly import Assembly, Output, assemble
from sushisweep.heuristics.functions import Unbounded
from sushisweep.heuristics.program import Op, Sizes
from sushisweep.heuristics.syntax import arguments_of, defaults_of, mistake, read_module
from sushisweep.heuristics.unroll import Unroller
from sushisweep.heuristics.values import Thing, Value
from sushisweep.io import limits
from sushisweep.io.values import number, whole_number

ENTRIES = {"evaluate": ("game", "me"), "card_value": ("game", "me", "card")}
Keyword = bool | int | float  # its default, which has its type


@dataclass(frozen=True)
class Translated:
    assembly: Assembly
    faults: list[tuple[int, str, int]]  # the line, the cause and the seat `me`
    sizes: Sizes


class HeuristicFile:
    def __init__(self, name: str, source: str, taken: frozenset[str]) -> None:
        """`taken` are the names, folded, that no keyword may have."""
        self.name, self.source = name, source
        self._pins_whole_keywords = False
        self._translations: dict[object, Translated] = {}
        with self._named():
            if len(source) > limits.HEURISTIC_BYTES:
                raise InputError(
                    f"it is longer than the limit of {limits.HEURISTIC_BYTES:,} characters"
                )
            self.module = read_module(source)
            self.has_card_value = "card_value" in self.module.functions
            self.keywords = defaults = self._read_keywords(taken)
        try:
            self.translated(MAX_PLAYERS, defaults)
        except Unbounded:
            self._pins_whole_keywords = True
        assemblies = []
        for players in range(MAX_PLAYERS, MIN_PLAYERS - 1, -1):
            try:
                assemblies.append(self.translated(players, defaults).assembly)
            except InputError:  # it may be meant for some numbers of players only
                if players == MIN_PLAYERS and not assemblies:
                    self.translated(3, defaults)
        ops = {row[0] for assembly in assemblies for row in assembly.rows}
        self.reads_base_value = Op.BASE_VALUE in ops
        self.reads_hands = bool(ops & {Op.HAND, Op.HAND_SIZE})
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

    def _read_keywords(self, taken: frozenset[str]) -> dict[str, Keyword]:
        unroller = Unroller(self.module, 3)
        keywords: dict[str, Keyword] = {}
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
                        _add_keyword(keywords, argument, default, taken)
        return keywords

    def _pinned(self, values: Mapping[str, Any]) -> dict[str, Any]:
        """Keywords that set a loop's length cannot wait until the game."""
        is_pinned = self._pins_whole_keywords
        return {n: v for n, v in values.items() if is_pinned and type(self.keywords[n]) is int}

    def translated(self, players: int, values: Mapping[str, Any]) -> Translated:
        pinned = self._pinned(values)
        key = players, *pinned.items()
        if key not in self._translations:
            with self._named():
                self._translations[key] = self._translate(players, pinned)
        return self._translations[key]

    def _translate(self, players: int, pinned: Mapping[str, float]) -> Translated:
        unroller = Unroller(self.module, players)
        v, faults, routines, sizes = unroller.v, [], [], []
        keywords: dict[str, Value] = dict(pinned)
        for name, default in self.keywords.items():
            ends, whole = keyword_range(default), not isinstance(default, float)
            keywords.setdefault(name, v.node(Op.CONSTANT, (), ends, whole, (name,)))
        for entry in filter(self.module.functions.get, ENTRIES):
            function, steps, lists = self.module.functions[entry], unroller.steps, unroller.lists
            later = [one.arg for one in arguments_of(function)[len(ENTRIES[entry]) :]]
            named = {name: keywords[name] for name in later if name in keywords}
            for seat in range(players):
                outputs: list[Output] = []
                unroller.checks, leading = {}, [Thing("game"), Thing("seat", seat)]
                for place, card in enumerate(CARD_NAMES if entry == "card_value" else [""]):
                    v.card = v.text(card) if card else None
                    # Only a card in the hand is ever asked about.
                    held = v.is_true(v.field(Thing("hand", seat), card)) if card else True
                    with unroller.only(held), unroller.at(function):
                        value = unroller.call(function, [*leading, *filter(None, [v.card])], named)
                    outputs.append((Op.RESULT, v.number(value), place))
                checks: list[Output] = []
                for truth, (line, cause) in unroller.checks.items():
                    faults.append((line, cause, seat))
                    checks.append((Op.CHECK, truth, len(faults)))
                routines.append(checks + outputs)
            calls = players * len(outputs)
            sizes.append(((unroller.steps - steps) / calls, (unroller.lists - lists) / calls))
        assembly = assemble(routines)
        bases = sum(assembly.rows[row][0] == Op.BASE_VALUE for row in assembly.routines[0])
        return Translated(assembly, faults, Sizes(sizes[0], sizes[1] if sizes[1:] else None, bases))


def keyword_range(default: Keyword) -> tuple[int, int]:
    return (0, 1) if isinstance(default, bool) else (-limits.KEYWORD, limits.KEYWORD)


def _add_keyword(
    keywords: dict[str, Keyword], argument: ast.arg, default: Keyword, taken: frozenset[str]
) -> None:
    name = argument.arg
    if fold(name) in taken:
        raise InputError(f"the keyword `{name}` clashes with a built-in name; call it `my_{name}`")
    annotation = ast.unparse(argument.annotation).strip("'") if argument.annotation else ""
    if isinstance(default, bool) or annotation == "bool":
        default = bool(default)
    else:
        default = (whole_number if annotation == "int" else number)(
            default, name, *keyword_range(0)
        )
    twin = next((one for one in keywords if fold(one) == fold(name)), name)
    if twin != name or keywords.setdefault(name, default) != default:
        raise InputError(
            f"`{twin}` is already a keyword; give this one the same spelling and default, or "
            "another name"
        )
