"""Random heuristic files that are valid, from a grammar of typed expressions."""

import random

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
MIXED = {"cards": {"egg": 2}, "scale": 0.7, "order": ("squid", "egg")}
ROWS = [[1, 2.5], [0.25], [3, 1, 2]]
SQUARES = {n: n * n for n in range(5)}

def note(items, item):
    items.append(item)
    return len(items)

BY_STAGE = {(1, True): 4, (2, False): -2, (3, True): 1}

def half(n):
    if n % 2 == 0:
        return n // 2

def halvings(n, cap=None):
    steps = 0
    while n > 0 and (cap is None or steps < cap):
        n, steps = n // 2, steps + 1
    return steps

def leader(seats):
    return max(seats, key=lambda seat: seat.score)
"""
_FIELDS = [
    "score",
    "hand_size",
    "hand_known",
    "won",
    "lost",
    "hand.maki2",
    "hand.tempura",
    "hand.squid",
    "points.maki",
    "points['nigiri']",
    "is_searching",
    *(
        f"table.{name}"
        for name in ("tempura", "sashimi", "maki", "nigiri", "wasabi", "puddings", "egg")
    ),
]
# The grammar. W is an int, R an exactly rounded float, X any float, T a bool, S a seat, C a card,
# O an int or None, L a list of ints, M a list of floats, and N a new name.
_FORMS = {
    "W": [
        "({W} + {W})",
        "({W} - {W})",
        "clamp({W} * {W})",
        "({W} // (abs({W}) + 1))",
        "(-{W} % 3)",
        "({W} % -4)",
        "clamp(clamp({W}, high=6) ** 2)",
        "({W} if {T} else {W})",
        "({W} or {W})",
        "({W} and {W})",
        "min({W}, {W}, 7)",
        "STEPS[{W} % 9]",
        "STEPS[-1 - game.round]",
        "({T} + 1)",
        "divmod({W}, 3)[1]",
        "math.comb({S}.hand_size, {S}.table.maki % 4)",
        "sum({N}.score + {W} for {N} in {S}.rivals if {N}.table.maki > {W})",
        "round({W} / 2)",
        "max([{N} * 2 for {N} in range({S}.hand_size) if {N} != {W}], default=-1)",
        "int({W} / 4)",
        "len([{N} for {N} in game.seats if {N}.hand_known])",
        "sorted([{W}, {W}, 2])[1]",
        "sum(worth * getattr({S}.hand, {N}) for {N}, worth in WORTH.items())",
        "sum(getattr({S}.table, {N}) // size for {N}, size in PAIRS)",
        "len({L})",
        "sum({L})",
        "sum(at * {N}.table.puddings for at, {N} in enumerate(game.seats, 1))",
        "{L}.count({W})",
        "{{0: 5, 2: 7}}.get({W}, 1)",
        "(12 // {S}.hand_size if game.turn < 3 else 0)",
        "sum(x * y for x, y in zip(STEPS, {L}))",
        "math.floor({W} / 8)",
        "{S}.hand[{C}]",
        "WORTH.get({C}, {W})",
        "game.unseen[{C}]",
        "len(set({L}))",
        "note(xs, {W})",
        "sorted(game.seats, key=lambda {N}: ({N}.table.puddings, -{N}.score)).index({S})",
        "(list({L}) + [{W}])[0]",
        "MIXED['cards'].get({C}, 0)",
        "seen.get({C}, 0)",
        "sum(seen.values())",
        "clamp(math.ceil({R}))",
        "game.dumpling_points[{S}.table.dumplings]",
        "SQUARES[{W} % 5]",
        "sum({{{N}.score: {N}.table.maki for {N} in game.seats}}.values())",
        "nearby({W})",
        "(({W} * 100_000 * 100_000 + {W}) % 7)",
        "sum({S}.points.values())",
        "{S}.table[{C}]",
        "{S}.table.get({C}, 9)",
        "({O} or {W})",
        "(-1 if maybe is None else maybe)",
        "halvings(clamp({W}), {O})",
        "next(({N} for {N} in {L} if {N} > {W}), {W})",
        "max({W}, *{L}, 0)",
        "clamp(*({W}, -5))",
        "BY_STAGE.get((game.round, {T}), {W})",
        "len({C}.replace('a', '')[1:])",
        "int(str({W} % 3) + '1')",
        "{S}.cards.count({C})",
        "seen.pop({C}, {W})",
        "math.gcd({W} % 9, 6)",
    ],
    "R": [
        "({W} * weight)",
        "({R} + {R})",
        "({R} / (1.5 + abs({R})))",
        "math.sqrt(abs({W}) + 0.5)",
        "max({R}, {R})",
        "({R} if {T} else {W})",
        "float({W})",
        "round({R}, 1)",
        "({R} % 0.3)",
        "({R} // -0.7)",
        "({W} / 10)",
        "sum({M})",
        "max({M}, default=0.5)",
        "MIXED['scale']",
        "steps[game.round - 1]",
        "round({W} * 0.05, count - 2)",
        "(0.5 ** ({W} % 5))",
        "sum(sorted({M}, reverse={T})[:2])",
        "min({R}, {W})",
    ],
    "X": [
        "{R}",
        "math.exp(-abs({X}))",
        "math.log(2 + abs({X}))",
        "math.tanh({X})",
        "{S}.base_value",
        "((1 + abs({W})) ** 0.7)",
        "(abs({X}) + abs({X}))",
        "((0.5 + abs({X})) ** weight)",
        "math.erf({X})",
        "math.log2(2 + abs({X}))",
        "math.hypot({X}, {W})",
        "math.atan({X})",
    ],
    "O": ["half({W})", "({W} if {T} else None)", "seen.get({C})", "max({L}, default=None)"],
    "T": [
        "({W} < {W})",
        "({W} == {W})",
        "(0 <= {W} <= {W})",
        "(not {T})",
        "({T} and {T})",
        "({T} or {T})",
        "({S} == me)",
        "({W} in (1, 2, 5))",
        "bool({W})",
        "({S} not in me.rivals)",
        "any({N}.table.wasabi for {N} in {S}.rivals)",
        "all([{T}, {T}])",
        "({W} != {W})",
        "({R} >= {R})",
        "({C} == {C})",
        "({C} < {C})",
        "({C} in WORTH)",
        "(not {L})",
        "({W} in {L})",
        "({C} in {S}.hand)",
        "({C} not in {S}.table.keys())",
        "(style == 'bold')",
        "({R} == {W})",
        "({C} in seen)",
        "bool({C} if {T} else '')",
        "({O} is None)",
        "({O} == {O})",
        "({O} not in {L})",
        "{C}.startswith(('s', 'maki'))",
        "('a' in {C})",
        "({L} < {L})",
    ],
    "S": [
        "{S}.passes_to",
        "{S}.receives_from",
        "leader({S}.rivals)",
        "game.seats[{W} % 2]",
        "{S}.after({C})",
    ],
    "C": [
        "({C} if {T} else {C})",
        "max(WORTH, key=lambda {N}: {S}.hand[{N}])",
        "MIXED['order'][{T}]",
        "min(WORTH, key=WORTH.get)",
        "next(iter({S}.cards), 'egg')",
    ],
    "L": [
        "[{N}.score for {N} in game.seats if {T}]",
        "sorted({L})",
        "[{W}, {W}]",
        "{L}[1:]",
        "({L} if {T} else {L})",
        "list(reversed({L}))",
        "({L} + {L})",
        "list(range({W} % 3))",
        "[*{L}, {W}]",
    ],
    "M": ["[{N} * weight for {N} in {L}]", "ROWS[game.round - 1]", "[{R}, {W}]"],
}
# Each raises in some games.
_RISKS = [
    "a = 7 // {W}",
    "c = {R} / {W}",
    "a = {L}[{W} % 4]",
    "a = WORTH[{C}]",
    "c = math.sqrt({W})",
    "a = max({L})",
    "a = {L}.index({W})",
    "assert {T}",
    "a = STEPS[{W} % 2 if {T} else 1.0]",
    "a, b = {L}",
    "a = math.log({W}) > 0",
    "a = math.exp({W} * 40) > 0",
    "a = {O} + 1",
    "a = next({N} for {N} in {L} if {N} > 2)",
    "a = BY_STAGE[game.round, {T}]",
    "a = int({C}[-1])",
    "a = list({L}).pop({W} % 3)",
    "a = clamp(*{L}, high=9)",
    "del seen[{C}]",
]


class _Writer:
    def __init__(self, seed, is_risky):
        self.dice = random.Random(seed)
        self.names = 0
        self.is_risky = is_risky
        self.leaves = {
            "W": ["2", "0", "a", "b", "count", "game.round", "game.turn", "game.players"],
            "R": ["0.3", "weight", "c"],
            "T": ["game.over", "flag"],
            "O": ["maybe"],
            "S": ["me"],
            "X": ["c"],
            "C": ["'squid'", "'tempura'", "'dumpling'", "'wasabi'", "best"],
            "L": ["list(xs)"],
            "M": ["[0.5]"],
        }

    def expression(self, kind, depth=3):
        if depth <= 0 or self.dice.random() < (0.6 if kind == "S" else 0.2):
            if kind == "W" and self.dice.random() < 0.6:
                return f"{self.expression('S', depth)}.{self.dice.choice(_FIELDS)}"
            return self.dice.choice(self.leaves[kind])
        return self.filled(self.dice.choice(_FORMS[kind]), depth)

    def filled(self, form, depth=3):
        self.names += 1
        writer, name = self, f"item{self.names}"

        class Parts(dict):
            def __missing__(self, key):
                return name if key == "N" else writer.expression(key, depth - 1)

        return form.format_map(Parts())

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
            elif_lines = [f"elif {say('W', 1)}:", *self.block(depth - 1, in_loop)]
            else_lines = ["else:", *self.block(depth - 1, in_loop)]
            if roll < 0.1:
                lines += elif_lines
            if roll < 0.17:
                lines += else_lines
            return lines
        if depth and roll < 0.45:
            seat, is_range = f"seat{depth}", roll < 0.33
            kind, items = ("W", "range(game.round)") if is_range else ("S", f"{say('S')}.rivals")
            self.leaves[kind].append(seat)
            lines = [f"for {seat} in {items}:", *self.block(depth - 1, True)]
            self.leaves[kind].pop()
            return lines
        if depth == 1 and roll < 0.5:
            head = [f"left = {say('W', 1)} % 3", "while left > 0:", "    left -= 1"]
            return [*head, *self.block(depth - 1, True)]
        if roll > 0.88:
            ways = [f"return {say('W')}"]
            if in_loop:
                ways += ["break", "continue"]
            return [f"if {say('T', 2)}:", f"    {self.dice.choice(ways)}"]
        forms = [
            "a = clamp({W})",
            "b += clamp({W})  # why",
            "c -= {R}",
            "a, b = b, clamp({W})",
            "best = {C}",
            "xs.append(clamp({W}))",
            "same += [a]",
            "seen[{C}] = clamp({W})",
            "xs[-1] += 1",
            "xs.sort()",
            "maybe = {O}",
            "xs.insert(clamp({W}), 3)",
            "xs.append(xs.pop(0))",
            "xs.reverse()",
        ]
        if self.is_risky:
            forms += _RISKS
        return [self.filled(self.dice.choice(forms))]


def random_program(seed, is_exact, is_risky=False):
    writer = _Writer(seed, is_risky)
    lines = [
        "def evaluate(game, me, weight=0.37, count: int = 3, flag=True,",
        "             steps=(1, 0.5, 2), style='bold'):",
        "    a, b, c, best, seen = 1, me.score, 0.5, 'egg', {}",
        "    xs = same = [me.table.maki]",
        "    maybe = None",
        "    def nearby(x):",
        "        return clamp(x + count - b)",
        *writer.block(2),
        *writer.block(2),
        writer.filled(
            "    return a + b + c + sum(same) + {W} + {R}" if is_exact else "    return {X}", 4
        ),
    ]
    return PREAMBLE + "\n".join(lines) + "\n"


# Each fact moves some decision, so the twin's visits differ if the engine gets one wrong.
EVERY_FUNCTION = """
import random

def counts(playout):
    return playout.iteration % 3 + 2 * playout.tree_picks + 5 * playout.rollout_picks

def evaluate(game, me):
    return (me.score + counts(game.playout) % 7) / 64

def card_value(game, me, card):
    return (len(card) + me.hand[card] + counts(game.playout)) % 5 / 8

def rollout_weight(game, me, card):
    return 1 + (len(card) + counts(game.playout)) % 3

def stop_rollout(game, me):
    if (me.score + game.turn + counts(game.playout)) % 4 == 0 or random.random() < 0.1:
        return me.is_searching

def fingerprint(child):
    exact = child.visits + child.legal_visits + child.amaf_visits + 8 * child.prior
    exact += len(child.card) + 3 * child.with_chopsticks + child.marks
    return exact + (child.value + child.my_value / 3 + child.variance + child.amaf_value) / 7

def place(node):
    mover = node.me.score + node.me.hand.squid + node.me.is_searching + node.game.turn
    return node.visits + node.depth + node.choices + mover + counts(node.game.playout)

def allow(child, node):
    ahead = sum(other.visits > child.visits for other in node.children if other is not child)
    mark = int(fingerprint(child)) + ahead + place(node) + node.children.index(child)
    return mark % 5 > 0 and random.random() < 0.95

def backup(node, playout):
    node.chosen.count += 1
    node.chosen.long = max(node.chosen.long, playout.reward - playout.my_reward / 3 + node.value)
    for number, child in enumerate(node.children):
        if child == node.chosen:
            child.marks = (child.marks + place(node) + counts(playout)) % 11
            continue
        child.marks = (int(fingerprint(child)) + number + playout.laid[child.card]) % 11
    node.children[-1].score = random.random() + node.high + sum(playout.laid.values())

def select(child, node):
    best = max(node.children, key=lambda other: other.marks)
    own = child.marks / 9 + child.long + child.score / 5 + (child is best) / 4
    own += (len(child.card) + child.with_chopsticks + place(node)) % 3 / 5
    return own + 3 / (1 + child.count) + fingerprint(best) % 2 * child.value

def widen(node):
    return 2 + sum(child.marks > 5 for child in node.children) + node.me.table.maki % 2

def final(child, node):
    return child.marks + child.long + len(child.card) / 3 + node.game.playout.iteration % 2
"""
# It reads all that a search can tell it.
EVERY_FACT = """
import math
import random

def evaluate(game, me):
    cards = me.table.egg - me.table.maki2 + game.unseen.squid + me.passes_to.taken["tempura"]
    cards += me.amaf_visits.squid % 2 + (game.round - game.root_round) * game.root_turn
    return (me.score + me.points.maki + cards) / 50 + random.uniform(0, 0.1)

def select(child, node):
    own = child.my_value + child.variance + child.prior + child.amaf_value
    own += child.amaf_visits % 3 / 9
    place = node.depth + node.choices + node.mine + node.iteration + node.progress
    place += node.game.root_round + 2 * node.game.root_turn
    spread = node.high - 0.5 * node.low + node.value + 0.1
    noise = random.random() if child.visits % 2 else 0
    own += spread * (1 + place % 3) / (1 + child.visits)
    return own + child.legal_visits % 2 + noise * random.random()

def widen(node):
    return 2 + math.sqrt(node.visits) / 2 + random.random()

def rollout_weight(game, me, card):
    if (game.turn + game.root_turn) % 4 == 3:
        return 0
    known = math.exp(me.amaf_value[card]) + me.taken[card] * me.is_searching
    return known + game.unseen[card] * random.random()
"""
