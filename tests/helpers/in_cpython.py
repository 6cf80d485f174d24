"""A heuristic file run by Python itself, on a NaiveGame."""

import builtins
import collections.abc
import copy
import ctypes
import functools
import inspect
import math
import operator
import random
import statistics
import traceback

import naive_evaluation
from engine_bridge import table_summary
from naive_game import DECK, DECKS, dumpling_points
from naive_nodes import Amaf

SOURCES = ("tempura", "sashimi", "dumpling", "nigiri", "maki", "pudding")
SUMMARY_OF_TABLE = (
    "tempura",
    "sashimi",
    "dumplings",
    "maki",
    "nigiri",
    "wasabi",
    "chopsticks",
    "puddings",
)
KINDS_ON_TABLE = ("egg", "salmon", "squid", "maki1", "maki2", "maki3")


class Named(dict):
    __getattr__ = dict.__getitem__


class Counts(Named):
    """A hand or a table."""

    def __missing__(self, name):
        if name not in ("dumpling", "pudding"):
            raise KeyError(name)
        return self[f"{name}s"]

    def get(self, name, default=None):
        return self[name] if name in (*self, "dumpling", "pudding") else default

    def __contains__(self, name):
        return self.get(name, 0) > 0

    def keys(self):
        return Keys(self)


class Keys(collections.abc.KeysView):
    def __reversed__(self):
        return reversed(list(self))


def by_card(cards):
    return Counts({card: cards.count(card) for card in DECK})


PlayoutSoFar = collections.namedtuple("PlayoutSoFar", "iteration tree_picks rollout_picks")


class Game:
    def __init__(self, agent, game, viewer, real=None, amaf=None, playout=(0, 0, 0)):
        self.agent = agent
        self.state = game
        self.viewer = viewer
        self.real = real or game
        self.amaf = amaf or {}
        self.playout = PlayoutSoFar(*playout)
        self.round = min(game.round + 1, 3)
        self.root_round = self.real.round + 1
        self.root_turn = self.real.turn
        self.players = game.players
        self.over = game.over
        self.turn = game.size if game.over else game.turn
        self.seats = [Seat(self, seat) for seat in range(game.players)]

    @property
    def dumpling_points(self):
        return tuple(dumpling_points(count, self.state.rules) for count in range(16))

    @functools.cached_property
    def unseen(self):
        game = self.state
        known = [card for seat in self.seats if seat.hand_known for card in game.hands[seat.index]]
        seen = getattr(game, "seen", game.shown + known)
        return Counts({card: DECKS[game.rules][card] - seen.count(card) for card in DECK})


class Seat:
    def __init__(self, view, index):
        game = view.state
        self.view = view
        self.index = index
        self.hand_size = len(game.hands[index])
        self.hand_known = game.over or game.has_seen(view.viewer, index)
        self.won = game.over and game.winners == [index]
        self.lost = game.over and index not in game.winners
        self.is_searching = index == view.viewer

    score = functools.cached_property(lambda self: self.view.state.scores[self.index])
    table = property(lambda self: self._table())
    hand = property(lambda self: by_card(self.view.state.hands[self.index]))
    cards = property(lambda self: [card for card, n in self.hand.items() for _ in range(n)])
    taken = property(lambda self: by_card(self.view.real.taken(self.index)))
    points = property(
        lambda self: Named(zip(SOURCES, self.view.state.points(self.index), strict=True))
    )
    rivals = property(lambda self: [seat for seat in self.view.seats if seat != self])
    passes_to = property(lambda self: self.view.seats[self.index - 1])
    receives_from = property(lambda self: self.view.seats[(self.index + 1) % self.view.players])

    def _table(self):
        game = self.view.state
        summary = table_summary(game, self.index)
        return Counts(
            {name: summary[name] for name in SUMMARY_OF_TABLE}
            | {card: game.tables[self.index].count(card) for card in KINDS_ON_TABLE}
        )

    @property
    def base_value(self):
        return naive_evaluation.evaluate(
            self.view.agent.built_in, self.view.state, self.index, self.view.viewer
        )

    @property
    def amaf_visits(self):
        return Counts({card: self._amaf(card).visits for card in DECK})

    @property
    def amaf_value(self):
        return Named({card: float(self._amaf(card).mean) for card in DECK})

    def _amaf(self, card):
        return self.view.amaf.get((self.index, card), Amaf())

    def after(self, card):
        view, game = self.view, copy.copy(self.view.state)
        game.seen = [
            card for card in DECK for _ in range(DECKS[game.rules][card] - view.unseen[card])
        ]
        game.hands, game.tables = [*map(list, game.hands)], [*map(list, game.tables)]
        game.tables[self.index].append(card)
        if card in game.hands[self.index]:
            game.hands[self.index].remove(card)
        return Game(view.agent, game, view.viewer, view.real, view.amaf, view.playout).seats[
            self.index
        ]

    def __eq__(self, other):
        return self.index == other.index

    def __hash__(self):
        return self.index


class Draws:
    """Stands for the module `random`, with the engine's numbers."""

    seed = stream = count = 0

    def start(self, seed, stream):
        self.seed = seed
        self.stream = stream
        self.count = 0

    def random(self):
        counter = self.count * 32 + self.stream
        self.count += 1
        return (hashed(self.seed, counter) >> 1) / 2**31

    def uniform(self, a, b):
        return a + (b - a) * self.random()

    def gauss(self, mu=0.0, sigma=1.0):
        """The quantile, interpolated between 64 tail probabilities in each power of two."""
        centred = self.random() + 2**-32 - 0.5
        tail = 0.5 - abs(centred)
        step = 2.0 ** math.frexp(tail)[1] / 128
        below = tail // step * step
        far, near = (round(-statistics.NormalDist().inv_cdf(p), 7) for p in (below, below + step))
        return mu + sigma * math.copysign(far + (near - far) * (tail - below) / step, centred)

    def box_muller(self):
        radius = math.sqrt(-2 * math.log(self.random() + 2**-32))
        angle = (self.random() - 0.5) * 2 * math.pi
        return radius * math.cos(angle), radius * math.sin(angle)

    def normalvariate(self, mu=0.0, sigma=1.0):
        return self.gauss(mu, sigma)

    def expovariate(self, lambd):
        return random.Random.expovariate(self, lambd)

    def triangular(self, low=0.0, high=1.0, mode=None):
        return random.Random.triangular(self, low, high, mode)

    def randint(self, a, b):
        return range(a, b + 1)[int(self.random() * (b - a + 1))]

    def choice(self, seq):
        return seq[int(self.random() * len(seq))]

    def gammavariate(self, alpha, beta):
        if not beta > 0:
            raise ValueError(beta)
        return self.gammas(alpha)[0] * beta

    def betavariate(self, alpha, beta):
        x, y = self.gammas(alpha, beta)
        return x / (x + y) if x else 0.0

    def gammas(self, *shapes):
        """Marsaglia and Tsang's method. The engine draws for all five attempts in advance."""
        if not all(shape > 0 for shape in shapes):
            raise ValueError(shapes)
        shapes = [1 if ctypes.c_float(shape).value == 1 else shape for shape in shapes]
        attempts = [(self.box_muller(), 1 - self.random()) for _ in range(5)]
        draws = ds = [shape + (shape < 1) - 1 / 3 for shape in shapes]
        for normals, uniform in attempts:
            parts = [
                (d, z, (1 + z / math.sqrt(9 * d)) ** 3) for d, z in zip(ds, normals, strict=False)
            ]
            if all(v > 0 for _, _, v in parts) and math.log(uniform) < sum(
                z * z / 2 + d - d * v + d * math.log(v) for d, z, v in parts
            ):
                draws = [d * v for d, _, v in parts]
                break
        boosts = [(1 - self.random()) ** (1 / shape if shape < 1 else 0) for shape in shapes]
        return [draw * boost for draw, boost in zip(draws, boosts, strict=True)]


DRAWS = Draws()


def hashed(key, number):
    x = (key + number * 0x9E3779B9) % 2**32
    x = (x ^ x >> 16) * 0x7FEB352D % 2**32
    x = (x ^ x >> 15) * 0x846CA68B % 2**32
    return x ^ x >> 16


@functools.cache
def functions_of(source):
    built_ins = vars(builtins) | {
        "sum": lambda items, start=0: functools.reduce(operator.add, items, start),  # as in 3.11
        "__import__": lambda name, *more: DRAWS if name == "random" else __import__(name, *more),
    }
    names = {"__builtins__": built_ins}
    exec(compile(source, "heuristic", "exec"), names)
    return names


@functools.cache
def arguments_of(function):
    return inspect.signature(function).parameters


def call(agent, file, name, *given):
    """With the agent's values for its keywords."""
    function, values = (
        functions_of(file.source)[name],
        agent.keywords if file is agent.file else agent.built_in,
    )
    taken = arguments_of(function)
    keywords = {}
    for key, keyword in file.keywords.items():
        if keyword.argument != key and keyword.argument in taken:  # an item of a tuple
            keywords[keyword.argument] = (*keywords.get(keyword.argument, ()), values[key])
        elif key in taken:
            is_whole = keyword.is_written_as_int and values[key] == int(values[key])
            keywords[key] = int(values[key]) if is_whole else values[key]
    return function(*given, **keywords)


def python_value(source, agent, game, viewer):
    view = Game(agent, game, viewer)
    return functions_of(source)["evaluate"](view, view.seats[viewer])


def line_of(error):
    """The heuristic file's line at which it was raised."""
    frames = traceback.extract_tb(error.__traceback__)
    return [frame.lineno for frame in frames if frame.filename == "heuristic"][-1]
