"""Which functions of which heuristic files an export needs, and the class that holds each."""

import ast
import functools
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from sushisweep.agents.description import Description, Heuristic
from sushisweep.agents.left_out import file_without
from sushisweep.agents.parameters import PARAMETERS, Value
from sushisweep.agents.tag import tag_export
from sushisweep.agents.tag.java_support import FACTS_KEPT_BY_SEARCH
from sushisweep.agents.tag.tag_classes import FILE_KEY, WITHOUT_KEY
from sushisweep.errors import InputError
from sushisweep.heuristics.file import HeuristicFile, shipped_file
from sushisweep.heuristics.language.signatures import SEARCH_FUNCTIONS
from sushisweep.heuristics.purposes import FUNCTIONS, Purpose
from sushisweep.java.methods import Translation
from sushisweep.java.settings import Setting, key_of

_MOST_KEYWORDS = 2_000  # one Java method declares them all, and a method has at most 64 KB
_RANKINGS = {Purpose.PRIOR: "priors", Purpose.PRIORS: "priors", Purpose.FAVOURITES: "greedy"}


class Ranking(NamedTuple):
    """The method that rates cards: a `card_value`, or else an `evaluate` whose rise counts."""

    method: str
    is_card_value: bool
    draws: bool  # random numbers


@dataclass
class HeuristicClass:
    suffix: str  # of its name
    receiver: str  # how the search reaches it
    file: HeuristicFile
    translation: Translation
    settings: list[Setting]
    origin: dict[str, str]  # the keys of the player file that say what it was made from

    @property
    def about(self) -> str:
        docstring = ast.get_docstring(self.file.tree) or ""
        return f"Translated from {self.file.name}.\n{docstring}".strip()

    @property
    def search_facts(self) -> list[str]:
        """Those that its `evaluate` reads, and that only our own search keeps."""
        return sorted(FACTS_KEPT_BY_SEARCH & self.translation.fields_read_by("evaluate"))

    def method(self, function: str) -> str:
        return f"{self.receiver}.{self.translation.entries[function]}"

    def entry(self, prefix: str) -> dict[str, Any]:
        """In a player file. `prefix` is the class's whole name, less its suffix."""
        values = {setting.key: setting.value for setting in self.settings}
        return {"class": prefix + self.suffix, **self.origin, **values}


class HeuristicClasses:
    """
    Attributes:
        main: The user's file, or without one the built-in evaluation.
        base: The built-in evaluation beside a user's file, unless TAG's default serves.
        cards: The card values of `rollout_policy = "guided"`.
    """

    def __init__(self, description: Description, left_out: tuple[str, ...]) -> None:
        self._description = description
        self._needed: dict[Heuristic, set[str]] = defaultdict(set)
        for purpose, heuristic in description.routines.items():
            self._needed[heuristic] |= _functions_for(purpose, heuristic)
        built_in, own = description.evaluation.base, description.own_file
        self.base = self.cards = None
        self._by_heuristic: dict[Heuristic, HeuristicClass] = {}

        evaluation = {"evaluation": built_in.file.name.removesuffix(".py")}
        if own:
            origin = {FILE_KEY: own.file.name}
            origin |= {WITHOUT_KEY: "; ".join(left_out)} if left_out else {}
            self.main = self._tunable("Heuristic", "params.heuristic", own, origin)
            if self._needs_base():
                self._needed[built_in].add("evaluate")
                self.base = self._tunable("Base", "params.heuristic.base", built_in, evaluation)
        else:
            self.main = self._tunable("Heuristic", "params.heuristic", built_in, evaluation)
        guided = description.rollout.heuristic
        if guided and guided.file is shipped_file("guided"):
            translation = _translated(self._part_of(guided), guided.keywords, in_params=True)
            self.cards = HeuristicClass("Cards", "params.cards", guided.file, translation, [], {})
            self._by_heuristic[guided] = self.cards

    def _needs_base(self) -> bool:
        description = self._description
        return (
            "evaluation" in description.usage.changed
            or "seat.base_value" in self.main.translation.facts
            or bool(self._needed[description.evaluation.base] - {"evaluate"})
        )

    def _part_of(self, heuristic: Heuristic) -> HeuristicFile:
        needed = self._needed[heuristic]
        if needed == heuristic.file.functions.keys():
            return heuristic.file
        return file_without(heuristic.file, tuple(sorted(SEARCH_FUNCTIONS.keys() - needed)))

    def _tunable(
        self, suffix: str, receiver: str, heuristic: Heuristic, origin: dict[str, str]
    ) -> HeuristicClass:
        file, values = heuristic.file, dict(heuristic.keywords)
        if len(values) > _MOST_KEYWORDS:
            raise InputError(
                f"{file.name} has {len(values):,} keywords, and a Java class can "
                f"declare only {_MOST_KEYWORDS:,}; make a long tuple a constant of the file"
            )
        translation = _translated(self._part_of(heuristic), heuristic.keywords)
        usage = self._description.usage
        is_used = usage.parameters if heuristic.is_shipped else usage.keywords
        settings = [
            Setting(
                tag_export.free_key(keyword),
                translation.fields[keyword],
                value,
                (PARAMETERS if heuristic.is_shipped else file.keywords)[keyword].default,
                file.meaning_of(keyword),
            )
            for keyword, value in values.items()
            if keyword in translation.keywords_read or is_used[keyword].holds
        ]
        made = HeuristicClass(suffix, receiver, file, translation, settings, origin)
        self._by_heuristic[heuristic] = made
        return made

    @property
    def facts(self) -> set[str]:
        """What their Java reads, and the functions that they offer."""
        return {fact for own in self._by_heuristic.values() for fact in own.translation.facts}

    @property
    def calls(self) -> dict[str, str | Ranking]:
        """The method that the search calls for each function, and for each ranking of cards."""
        calls: dict[str, str | Ranking] = {"second_card_bar": ""}
        for purpose, heuristic in self._description.routines.items():
            if heuristic not in self._by_heuristic:  # TAG's default, or a built-in formula
                continue
            holder = self._by_heuristic[heuristic]
            functions = _functions_for(purpose, heuristic)
            for function in functions:
                if purpose in _RANKINGS and function != "second_card_bar":
                    calls[_RANKINGS[purpose]] = Ranking(
                        holder.method(function),
                        is_card_value=function == "card_value",
                        draws=holder.translation.draws_in(function),
                    )
                else:
                    calls[function] = holder.method(function)
        return calls

    def entry(self, prefix: str) -> dict[str, Any]:
        """`heuristic` in a player file."""
        return self.main.entry(prefix) | ({"base": self.base.entry(prefix)} if self.base else {})


@functools.lru_cache(maxsize=32)  # its range analysis is most of an export's time
def _translated(
    file: HeuristicFile, keywords: tuple[tuple[str, Value], ...], in_params: bool = False
) -> Translation:
    """With `in_params`, the keywords are fields of the player's parameters."""
    fields = {name: f"params.{key_of(name)}" for name, _ in keywords} if in_params else None
    return Translation(file, dict(keywords), fields)


def _functions_for(purpose: Purpose, heuristic: Heuristic) -> set[str]:
    defined = heuristic.file.functions.keys()
    if purpose not in _RANKINGS:
        return {FUNCTIONS[purpose]}
    ranking = {"card_value" if "card_value" in defined else "evaluate"}
    return ranking | (defined & {"second_card_bar"} if purpose == Purpose.FAVOURITES else set())
