"""The twin's tree, and the `node` and `child` that a file's functions are given for it."""

import functools
from collections import Counter, defaultdict
from typing import NamedTuple


class Amaf(NamedTuple):
    """Of the playouts in which a seat laid a card. RAVE reads the total, and a file the mean."""

    visits: int = 0
    total: float = 0
    mean: float = 0

    def plus(self, reward):
        visits = self.visits + 1
        mean = self.mean + (reward - self.mean) / type(reward)(visits)
        return Amaf(visits, self.total + reward, mean)


class Node:
    """The statistics of a choice, for the seat that made it, and the choices that follow it."""

    def __init__(self, zero, mover=None, card=None, prior=0, parent=None):
        self.parent = parent
        self.mover = mover
        self.card = card
        self.prior = prior
        self.visits = 0
        self.total = zero
        self.squares = zero
        self.searchers_total = zero
        self.children = {}
        self.childrens_total = zero
        self.choices_made = 0  # here, by the playouts that went on in the tree
        self.times_legal = Counter()  # of each choice, among those
        self.own_fields = defaultdict(dict)  # by choice, tried or not

    @property
    def visits_as_parent(self):
        """Unless it is a root, a node was first visited as a leaf."""
        return self.choices_made + (self.mover is not None)


class JointNode:
    """A turn of decoupled UCT: a Node for each seat, and a child for each joint move."""

    def __init__(self, zero, players):
        self.seats = [Node(zero) for _ in range(players)]
        self.children = {}


class NodeFacts:
    """The `node` of a file's functions, for one call or for those on all its children."""

    def __init__(self, search, node, state, depth, offered):
        self._search = search
        self._node = node
        self._state = state
        self._offered = offered
        real_game = search.start.game
        self.visits = node.visits_as_parent
        self.depth = depth
        self.choices = len(offered)
        self.mine = state.mover == search.seat
        self.iteration = search.iterations
        sign = 1 if self.mine or search.values_all_seats else -1
        seen = [sign * float(value) for value in search.values_seen] or [0.0]
        self.low = min(seen)
        self.high = max(seen)
        turns = real_game.round * real_game.size + real_game.turn
        self.progress = turns / (3 * real_game.size - 1)
        childrens_visits = sum(child.visits for child in node.children.values())
        self.value = search.mean(node.childrens_total, childrens_visits)

    @functools.cached_property
    def by_choice(self):
        search, node = self._search, self._node
        facts = {}
        for choice, pick in sorted(self._offered.items()):
            child = node.children.get(choice)
            if child is None:
                is_seen = search.shows_untried_children
                prior = search.prior(self._state, pick) if is_seen else 0
                child = Node(search.zero, self._state.mover, pick.card, search.numbers.real(prior))
            facts[choice] = ChildFacts(search, node, choice, pick, child)
        return facts

    @property
    def children(self):
        return list(self.by_choice.values())

    @functools.cached_property
    def game(self):
        return self._search.files.view(self._state, self._state.picks_so_far)

    @property
    def me(self):
        return self.game.seats[self._state.mover]


class ChildFacts:
    """The `child` of a file's functions. Any other attribute is one of the file's own fields."""

    def __init__(self, search, node, choice, pick, child):
        per_visit = 1 / max(child.visits, 1)
        value = float(child.total) * per_visit
        amaf = search.amaf.get((child.mover, child.card), Amaf())
        vars(self).update(
            visits=child.visits,
            value=value,
            variance=max(float(child.squares) * per_visit - value * value, 0),
            my_value=float(child.searchers_total) * per_visit,
            prior=float(child.prior),
            amaf_visits=amaf.visits,
            amaf_value=float(amaf.mean),
            legal_visits=max(node.times_legal[choice], 1),
            card=pick.card,
            with_chopsticks=pick.wants_second,
            _amaf=amaf,
            _own_fields=node.own_fields[choice],
        )

    def __getattr__(self, name):
        return self._own_fields.get(name, 0)

    def __setattr__(self, name, value):
        self._own_fields[name] = value
