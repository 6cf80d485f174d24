"""The action graph's edges: how they are written, and the built-in ones.

`a > b` says that a move with card b need not be searched while the same move with card a is
legal. `a+b > b+a` says the same of the two orders of a chopsticks pair. `if` adds conditions.
"""

import functools
import itertools
import re
from dataclasses import dataclass

from sushisweep.agents.variants import ActionGraph
from sushisweep.cards import CARD_NAMES, CARDS, EGG, SALMON, SQUID, WASABI
from sushisweep.errors import InputError, known_name, located, shown

# What the moving seat knows. A condition is one of these, or `not` one of these.
FACTS = {
    "free_wasabi": "the seat has a free wasabi",
    "spare_wasabi": "the seat has two or more",
    "hand_returns": "this hand will come back to the seat",
    "wasabi_may_come": "a hand holds a wasabi, or one is still unseen",
    "tempura_dead": "the seat cannot finish another pair of tempura",
    "sashimi_dead": "the seat cannot finish another set of sashimi",
    "last_picks": "the hand has two cards or fewer",
    "last_round": "this is the third round",
}
FACT_BITS = {name: 1 << bit for bit, name in enumerate(FACTS)}


@dataclass(frozen=True)
class Edge:
    """Between two cards, or from the pair (better, worse) to the pair (worse, better)."""

    better: int
    worse: int
    is_order: bool
    needs: int  # facts that must hold
    forbids: int  # facts that must not
    rule: str  # as it was written

    def holds(self, facts: int) -> bool:
        return facts & self.needs == self.needs and not facts & self.forbids

    def __str__(self) -> str:
        a = CARD_NAMES[self.better]
        b = CARD_NAMES[self.worse]
        return f"{a}+{b} > {b}+{a}" if self.is_order else f"{a} > {b}"


def parse_rule(rule: str) -> list[Edge]:
    with located(f"preference {shown(rule)}"):
        moves, *conditions = re.split(r"\s+(?:if|and)\s+", rule.strip(), flags=re.IGNORECASE)
        sides = [side.split("+") for side in moves.split(">")]
        if len(sides) != 2:
            raise InputError("write it like 'squid > egg' or 'wasabi+egg > egg+wasabi'")
        needs, forbids = _parse_conditions(conditions)
        better, worse = ([_cards(name) for name in side] for side in sides)
        is_order = len(better) == 2
        if len(better) > 2 or (worse != better[::-1] if is_order else len(worse) != 1):
            raise InputError("an edge joins two cards, or the two orders of one pair")
        pairs = itertools.product(better[0], better[1] if is_order else worse[0])
        edges = [Edge(a, b, is_order, needs, forbids, rule) for a, b in pairs if a != b]
        if not edges:
            raise InputError("both sides are the same move")
        return edges


def _cards(name: str) -> list[int]:
    name = known_name(name.strip(), (*CARD_NAMES, "any"), "card")
    return list(range(CARDS)) if name == "any" else [CARD_NAMES.index(name)]


def _parse_conditions(conditions: list[str]) -> tuple[int, int]:
    needs = forbids = 0
    for condition in conditions:
        name, negations = re.subn(r"^not\s+", "", condition, flags=re.IGNORECASE)
        bit = FACT_BITS[known_name(name, FACTS, "condition")]
        needs, forbids = (needs, forbids | bit) if negations else (needs | bit, forbids)
    if needs & forbids:
        raise InputError("its conditions contradict each other")
    return needs, forbids


def _exact_rules() -> list[str]:
    """One order of every pair, except where only search can tell which order is better."""
    rules = ["wasabi+squid > squid+wasabi"]
    for low, high in itertools.combinations(range(CARDS), 2):
        a = CARD_NAMES[high]
        b = CARD_NAMES[low]
        if high == WASABI and low in (EGG, SALMON):
            rules.append(f"{a}+{b} > {b}+{a} if free_wasabi")
        elif (high, low) != (WASABI, SQUID):
            rules.append(f"{a}+{b} > {b}+{a}")  # of two nigiri, this lays the higher first
    return rules


DOMINANCE_RULES = [
    f"{better} > {worse} if {condition}"
    for better, worse in itertools.combinations(("squid", "salmon", "egg"), 2)
    for condition in ("free_wasabi", "not hand_returns", "not wasabi_may_come")
]
HEURISTIC_RULES = [
    "wasabi+salmon > salmon+wasabi",
    "wasabi+egg > egg+wasabi",
    "maki3 > maki2",
    "maki3 > maki1",
    "maki2 > maki1",
    "any > chopsticks if last_picks",
    "any > sashimi if sashimi_dead",
    "any > tempura if tempura_dead",
]


@functools.lru_cache(maxsize=64)
def edges_of(level: ActionGraph, preferences: tuple[str, ...] = ()) -> tuple[Edge, ...]:
    """A level's edges, highest priority first. A user's own come before the built-in guesses."""
    by_level = [[], _exact_rules(), DOMINANCE_RULES, [*preferences, *HEURISTIC_RULES]]
    rules = itertools.chain(*by_level[: level + 1])
    return tuple(edge for rule in rules for edge in parse_rule(rule))


def describe_edge(edge: Edge) -> str:
    return str(edge) if str(edge) == edge.rule else f"{edge} (from '{edge.rule}')"
