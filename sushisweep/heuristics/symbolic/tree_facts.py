"""The attributes of a node of the search's tree and of a playout, as graph nodes."""

from dataclasses import dataclass

from sushisweep.cards import CARDS
from sushisweep.heuristics.language.types import FIELDS
from sushisweep.heuristics.symbolic.game_facts import GameFacts
from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.inputs import LARGEST_RESULT, GameSetup, Inputs
from sushisweep.heuristics.symbolic.state import State
from sushisweep.heuristics.symbolic.values import GameObject, Value
from sushisweep.io import limits

MOST_CHOICES = 2 * CARDS  # each card, with and without chopsticks
MOST_VISITS = limits.ITERATIONS + 2
_MOST_PICKS = 127
_NODE_COUNT_LIMITS = {
    "visits": MOST_VISITS,
    "legal_visits": MOST_VISITS,
    "pair_visits": MOST_VISITS,
    "iteration": MOST_VISITS,
    "depth": _MOST_PICKS,
    "choices": MOST_CHOICES,
    "mine": 1,
}


@dataclass(frozen=True)
class TreeTraits:
    """What is known about a search's tree. Each trait that is off saves some work."""

    has_untried: bool = False  # a child may have no visits when it is scored
    pairs_vary: bool = False  # a choice with chopsticks is not legal at every visit
    kinds_vary: bool = False  # nor is any other choice, as each is a kind of card
    is_paranoid: bool = True  # an opponent's value is the negative of the searching seat's
    most_visits: int = MOST_VISITS


class TreeFacts:
    def __init__(
        self,
        state: State,
        inputs: Inputs,
        setup: GameSetup,
        traits: TreeTraits,
        game_facts: GameFacts,
    ) -> None:
        self._state = state
        self._inputs = inputs
        self._game_facts = game_facts
        self._players = setup.players
        self.traits = traits
        self.is_at_node = False  # the routine that is being built sets this

    def attribute(self, owner: GameObject, name: str) -> Value:
        if name in ("game", "me"):
            mover = self._inputs.integer(("frame", "visit", "mover"), 0, self._players - 1)
            return GameObject("game" if name == "game" else "seat", mover)
        if name == "laid":
            return owner._replace(kind=name)
        node = self.of_node(name) if owner.kind == "node" else self._of_playout(owner, name)
        is_float = FIELDS["node"].get(name) is float or FIELDS["playout"].get(name) is float
        return self._state.float_value(node) if is_float else self._state.int_value(node)

    def of_node(self, name: str) -> Node:
        place = "frame", "visit" if name == "depth" else "node", name
        if name == "progress":
            return self._game_facts.progress()
        if name in _NODE_COUNT_LIMITS:
            highest = min(_NODE_COUNT_LIMITS[name], self.traits.most_visits)
            return self._inputs.integer(place, 0, highest)
        return self._inputs.floating(place, -LARGEST_RESULT, LARGEST_RESULT)

    def _of_playout(self, playout: GameObject, name: str) -> Node:
        if name == "iteration":
            return self._inputs.integer(("game", "playout", name), 0, self.traits.most_visits)
        if name in ("reward", "my_reward"):
            return self._inputs.floating(
                ("frame", "playout", name), -LARGEST_RESULT, LARGEST_RESULT
            )
        if playout.kind == "playout":
            holder = "frame", "playout"
        elif self.is_at_node:  # the game's own counts are from the start of the turn
            holder = "frame", "visit"
        else:
            holder = "game", "playout"
        return self._inputs.integer((*holder, name), 0, _MOST_PICKS)
