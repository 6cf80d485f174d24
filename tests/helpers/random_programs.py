"""Random heuristic files, and what Python itself makes of them."""

import random
from types import SimpleNamespace

import naive_evaluation
from engine_bridge import table_summary
from naive_game import DECK

PREAMBLE = """
import math
STEPS = (3, -1, 4, 1, 5, 9, 2, 6, 5)
WORTH = {"squid": 3, "egg": 1, "maki2": 2}
PAIRS = (("tempura", 2), ("sashimi", 3))

def clamp(x, low=-40, high: int = 40):
    "A docstring, with */ and \\\\u in it."
    if x < low:
        return low
    return high if x > high else x

def leader(seats):
    return max(seats, key=lambda seat: seat.score)
"""
_FIELDS = [
    "score", "hand_size", "hand_known", "won", "lost", "hand.maki2", "hand.tempura", "hand.squid",
    *(f"table.{name}" for name in ("tempura", "sashimi", "maki", "nigiri", "wasabi", "puddings")),
]  # fmt: skip
# W is a whole number, R a real one, T a truth, S a seat and N a new name.
_FORMS = {
    "W": [
        "({W} + {W})", "({W} - {W})", "clamp({W} * {W})", "({W} // (abs({W}) + 1))", "(-{W} % 3)",
        "({W} % -4)", "clamp(clamp({W}, high=6) ** 2)", "({W} if {T} else {W})", "({W} or {W})",
        "({W} and {W})", "min({W}, {W}, 7)", "STEPS[{W} % 9]", "STEPS[-1 - game.round]",
        "({T} + 1)",
        "sum({N}.score + {W} for {N} in {S}.rivals if {N}.table.maki > {W})", "round({W} / 2)",
        "max([{N} * 2 for {N} in range({S}.hand_size) if {N} != {W}], default=-1)", "int({W} / 4)",
        "len([{N} for {N} in game.seats if {N}.hand_known])", "sorted([{W}, {W}, 2])[1]",
        "sum(worth * getattr({S}.hand, {N}) for {N}, worth in WORTH.items())",
        "sum(getattr({S}.table, {N}) // size for {N}, size in PAIRS)",
        "sum(at * {N}.table.puddings for at, {N} in enumerate(game.seats, 1))",
        "{{0: 5, 2: 7}}.get({W}, 1)", "(12 // {S}.hand_size if game.turn < 3 else 0)",
        "sum(x * y for x, y in zip(STEPS, ({W}, {W})))", "math.floor({W} / 8)",
    ],
    "R": [
        "({W} * weight)", "({R} + {R})", "({R} / (1.5 + abs({R})))", "math.sqrt(abs({W}) + 0.5)",
        "math.exp(-abs({R}))", "math.log(2 + abs({R}))", "math.tanh({R})", "max({R}, {R})",
        "((1 + abs({W})) ** 0.7)", "({R} if {T} else {W})", "float({W})", "{S}.base_value",
    ],
    "T": [
        "({W} < {W})", "({W} == {W})", "(0 <= {W} <= {W})", "(not {T})", "({T} and {T})",
        "({T} or {T})", "({S} == me)", "({W} in (1, 2, 5))", "bool({W})", "({S} not in me.rivals)",
        "any({N}.table.wasabi for {N} in {S}.rivals)", "all([{T}, {T}])", "({W} != {W})",
    ],
    "S": ["{S}.passes_to", "{S}.receives_from", "leader({S}.rivals)", "game.seats[{W} % 2]"],
}  # fmt: skip


class _Writer:
    def __init__(self, seed):
        self.dice, self.names = random.Random(seed), 0
        self.leaves = {
            "W": ["2", "0", "a", "b", "count", "game.round", "game.turn", "game.players"],
            "R": ["0.3", "weight", "c"], "T": ["game.over", "flag"], "S": ["me"],
        }  # fmt: skip

    def expression(self, kind, depth=3):
        if depth <= 0 or self.dice.random() < (0.6 if kind == "S" else 0.2):
            if kind == "W" and self.dice.random() < 0.6:
                return f"{self.expression('S', depth)}.{self.dice.choice(_FIELDS)}"
            return self.dice.choice(self.leaves[kind])
        self.names += 1
        writer, name = self, f"item{self.names}"

        class Parts(dict):
            def __missing__(self, key):
                return name if key == "N" else writer.expression(key, depth - 1)

        return self.dice.choice(_FORMS[kind]).format_map(Parts())

    def block(self, depth, in_loop=False):
        return [
            f"    {line}"
            for _ in range(self.dice.randint(1, 3))
            for line in self.statement(depth, in_loop)
        ]

    def statement(self, depth, in_loop):
        say, roll = self.expression, self.dice.random()
        if depth and roll < 0.25:
            lines = [f"if {say('T')}:", *self.block(depth - 1, in_loop)]
            lines += [f"elif {say('W', 1)}:", *self.block(depth - 1, in_loop)] * (roll < 0.1)
            return lines + ["else:", *self.block(depth - 1, in_loop)] * (roll < 0.17)
        if depth and roll < 0.45:
            seat, is_range = f"seat{depth}", roll < 0.33
            kind, items = ("W", "range(game.round)") if is_range else ("S", f"{say('S')}.rivals")
            self.leaves[kind].append(seat)
            lines = [f"for {seat} in {items}:", *self.block(depth - 1, True)]
            self.leaves[kind].pop()
            return lines
        if roll > 0.88:
            ways = [f"return {say('W')}", *["break", "continue"] * in_loop]
            return [f"if {say('T', 2)}:", f"    {self.dice.choice(ways)}"]
        kinds = [("a = clamp({})", "W"), ("b += clamp({})  # why", "W"), ("c -= {}", "R")]
        form, kind = self.dice.choice([*kinds, ("a, b = b, clamp({})", "W")])
        return [form.format(say(kind))]


def random_program(seed, is_whole):
    writer = _Writer(seed)
    lines = [
        "def evaluate(game, me, weight=0.37, count: int = 3, flag=True):",
        "    a, b, c = 1, me.score, 0.5",
        *writer.block(2),
        *writer.block(2),
        f"    return a + b + {writer.expression('W')}" if is_whole else "    return a + c",
    ]
    return PREAMBLE + "\n".join(lines) + "\n"


def python_value(source, agent, game, viewer):
    seats = [SimpleNamespace(index=seat) for seat in range(game.players)]
    for index, seat in enumerate(seats):
        vars(seat).update(
            score=game.scores[index],
            table=SimpleNamespace(**table_summary(game, index)),
            hand=SimpleNamespace(**{card: game.hands[index].count(card) for card in DECK}),
            hand_size=len(game.hands[index]),
            hand_known=game.over or game.has_seen(viewer, index),
            won=game.over and game.winners == [index],
            lost=game.over and index not in game.winners,
            rivals=seats[:index] + seats[index + 1 :],
            passes_to=seats[index - 1],
            receives_from=seats[(index + 1) % game.players],
            base_value=naive_evaluation.evaluate(agent, game, index),
        )
    turn, names = game.size if game.over else game.turn, {}
    whole = {"round": min(game.round + 1, 3), "turn": turn, "players": game.players}
    exec(source, names)
    return names["evaluate"](SimpleNamespace(**whole, over=game.over, seats=seats), seats[viewer])
