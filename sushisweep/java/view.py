"""What SushiView must have: the facts that an export reads, and whatever those are made from."""

import re
from collections.abc import Iterable

from sushisweep import cards
from sushisweep.heuristics.language.types import FIELDS, TABLE_ALIASES

_LINKED = ("seat.game", "seat.index")
# The facts that each one is worked out from. Later entries come later here.
_MADE_FROM = {
    "seat.after": (
        *_LINKED,
        "seat.table",
        "seat.score",
        "game.dumpling_points",
        *(f"table.{field}" for field in ("tempura", "sashimi", "dumplings", "nigiri")),
    ),
    "seat.base_value": ("seat.game",),
    "seat.cards": ("seat.hand", "hand.get"),
    "seat.points": ("seat.score", "points.names", "points.get"),
    "seat.rivals": _LINKED,
    "seat.passes_to": _LINKED,
    "seat.receives_from": _LINKED,
    "table.nigiri": ("table.wasabi",),
    **{f"playoutsofar.{count}": (f"playout.{count}",) for count in FIELDS["playoutsofar"]},
}
_WITH_GAME = ("evaluate", "card_value", "rollout_weight", "stop_rollout", "node.game", "node.me")
_WITH_CHILD = ("select", "final", "allow", "node.children", "node.chosen")
_WITH_NODE = ("select", "final", "allow", "widen", "backup")
_WITH_HAND = ("seat.hand", "game.unseen", "seat.taken", "seat.amaf_visits", "playout.laid")
_WITH_VIEWER = ("seat.hand_known", "seat.is_searching")
_FROM_STATE = ("score", "hand_size", "hand_known", "won", "lost", "hand", "points")


class View:
    def __init__(self, facts: Iterable[str]) -> None:
        """`facts` also has the names of the heuristic's functions that the search calls."""
        self.reads = reads = set(facts)
        for fact, sources in _MADE_FROM.items():
            reads.update(sources if fact in reads else ())
        self.after = "seat.after" in reads
        if self.after and self._has("seat.hand", "seat.hand_size"):
            reads.update(("seat.hand", "hand.get"))
        self._called: set[str] = set()

        self.game = self._has(*_WITH_GAME)
        self.viewer = self._has(*_WITH_VIEWER, "game.unseen")
        self.neighbours = self._has("seat.rivals", "seat.passes_to", "seat.receives_from")
        self.hand = self._has(*_WITH_HAND)
        self.counts = "counts.get" in reads
        self.node = self._has(*_WITH_NODE)
        self.child = self._has(*_WITH_CHILD)
        self.playout = self._has("game.playout", "backup")

    def _has(self, *facts: str) -> bool:
        return not self.reads.isdisjoint(facts)

    def by_name(self, kind: str) -> set[str]:
        """The methods of a hand, a table or the like that take a name."""
        kinds = (kind,) if kind == "cardvalues" else (kind, "counts")
        methods = {
            method
            for method in ("get", "names", "getOrDefault")
            if self._has(*(f"{own}.{method}" for own in kinds))
        }
        return methods | {"get", "names"} if "getOrDefault" in methods else methods

    @property
    def table_fields(self) -> list[str]:
        if "seat.table" not in self.reads:
            return []
        has_all = bool(self.by_name("table"))
        return [field for field in FIELDS["table"] if has_all or f"table.{field}" in self.reads]

    @property
    def table_cases(self) -> dict[str, list[str]]:
        """For each card that changes some of those fields, the statements that do so."""
        fields = self.table_fields
        cases = {}
        for card in cards.CARD_NAMES:
            count = TABLE_ALIASES.get(card, card)
            changes = [f"{count}++"] if count in fields else []
            if card in cards.MAKI_ICONS and "maki" in fields:
                changes.append(f"maki += {cards.MAKI_ICONS[card]}")
            if card in cards.NIGIRI_POINTS and "nigiri" in fields:
                changes.append(f"layNigiri({cards.NIGIRI_POINTS[card]})")
            elif card in cards.NIGIRI_POINTS and "wasabi" in fields:
                changes.append("wasabi = Math.max(wasabi - 1, 0)")
            if changes:
                cases[card] = changes
        return cases

    @property
    def seat_arguments(self) -> list[tuple[str, str]]:
        """Of its constructor: each parameter, and what a game passes for it."""
        reads_state = bool(self.table_fields) or self._has(*(f"seat.{f}" for f in _FROM_STATE))
        is_needed = {
            ("Game game", "this"): "seat.game" in self.reads,
            ("int index", "index"): reads_state or self._has("seat.index", *_WITH_VIEWER),
            ("SGGameState state", "state"): reads_state,
            ("int viewer", "viewer"): self._has(*_WITH_VIEWER),
        }
        return [argument for argument in is_needed if is_needed[argument]]

    # Its static members, which the other classes use too.

    def note_uses_in(self, source: str) -> None:
        self._called.update(re.findall(r"\bSushiView\.(\w+)", source))

    @property
    def members(self) -> set[str]:
        is_needed = {
            "CARDS": "seat.cards" in self.reads,
            "turnOf": "game.turn" in self.reads,
            "handOf": self._has("seat.hand", "game.unseen"),
            "tableOf": bool(self.table_fields),
            "nameOf": "seat.points" in self.reads,  # from a type, and not from a card
        }
        members = self._called | {member for member in is_needed if is_needed[member]}
        return members | {"turnsPerRound"} if "turnOf" in members else members
