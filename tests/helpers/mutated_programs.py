"""Heuristic files that nobody would write: ordinary ones with random edits to their syntax."""

import ast
import random

PREAMBLE = """
import math
WORTH = {"squid": 3, "egg": 1}
STEPS = [3, 1, 2]
def note(items, item=1):
    items.append(item)
    return item
def bump(items):
    alias = items
    alias[0] += 1
    return alias[0]
"""
STATEMENTS = """
a = b + me.score
b += a * w
a, b = b, a
xs.append(a)
xs += [b]
xs.extend(ys)
xs[0] = b
xs[-1] -= a
ys = xs
ys = list(xs)
xs.sort(key=lambda x: -x)
d[card] = a
d["egg"] += 1
e = d
view = d.values()
view = reversed(xs)
view = (x + a for x in xs)
view = (note(ys, x) for x in xs if x > b)
pairs = zip(xs, ys)
pairs = enumerate(xs, 1)
a += sum(view)
b += sum(x * y for x, y in pairs)
card = max(WORTH, key=lambda c: me.hand[c])
for x in xs: a += x; bump(xs)
for x in view: b += x
for i, x in enumerate(xs): ys[0] += i * x
for x, y in zip(xs, reversed(ys)): a += x - y
for k, n in d.items(): b += n * (k in me.hand)
for k in range(game.round): xs = xs + [k]
if a > 9: xs = ys
if game.turn % 2: return a
f = lambda x, w=0.5: x * w + a
def g(x): return x + b + len(xs)
a = f(b) + g(a)
b = bump(xs) - xs[0] + sum(bump(ys) for _ in xs)
a = max(xs, default=note(xs)) + min(a, b)
b = (a, b) < (b, xs[0])
a = sum(xs[1:], bump(xs)) or len(set(ys))
print(a, f"{b:.1f}")
a += xs.pop() - len(xs)
xs.insert(a, b)
ys.remove(ys[-1])
if a % 2: del xs[0]
b = d.pop(card, 3) + d.setdefault("squid", a)
while len(xs) > 2: b += xs.pop(0)
a = next((x for x in xs if x > a), None) or d.get(card) or 1
b = max(0, *xs) + note(*(ys, 2))
card = card[:-1] + "g" if card.startswith("e") else card
""".strip().splitlines()
ODD_STATEMENTS = """
del a
global a
import os
from math import *
from . import x
class C: pass
while a: break
while a < 0: a += 1
with a as b: pass
assert a, b
raise
return
a: int
a: float = 1
xs[0]: int = 2
[a, b] = xs[:2]
a, *ys = xs
() = ()
a = b = xs[0] = 2
xs[:] = ys
me.score = 1
a **= 2
a //= 2
xs *= 2
async def h(): await a
def h(*a, **b): pass
def g(x, /, *, y=1): return x
def f(x, x): pass
continue
for a, a in pairs: pass
for xs[0] in ys: pass
for _ in (): pass
type = 3
note = 2
pass
""".strip().splitlines()
ODD_EXPRESSIONS = """
None; ...; 1j; b"x"; ""; "egg"; True; 0; -1; 1e308; 10**18; 2**-1; math.inf; math; math.nan; me
game; me.hand; me.table; me.points; me.rivals; me.hand.keys(); me.amaf_value; (); []; {}; {1}; [[]]
xs; ys; d; a; b; w; card; view; note; len; WORTH; STEPS; lambda: 0; (yield); (a := 1); f"{a}"; ~a
a @ b; a is b; not xs; xs[::2]; xs[::-1]; xs[a:]; xs[1, 2]; d[()]; [*xs]; {**d}; note(*xs)
note(**d); range(3); range(); range(9, 0, -2); zip(); zip(xs); sum([]); max([]); max(); list()
tuple(); set(); dict(); round(a, -1); float("inf"); float("nan"); int(); bool(); divmod(a, 2)
getattr(me, "score"); getattr(me.hand, card); d.get(card); d.keys(); d.items(); xs.keys()
xs.append(1); xs.extend(x for x in ys); xs.sort(); print(); sorted(d); me.after(card); a < b < 9
{x: x for x in xs}; [x for x in xs for y in ys]; a in xs; card in d; (a, card); [xs]; xs * 2
me.cards; xs.pop(); xs.copy(); card.split(); str(a); iter(xs); next(view); a is None; {(1, 2): 3}
"""
ODD_EXPRESSIONS = [
    text.strip() for line in ODD_EXPRESSIONS.strip().splitlines() for text in line.split(";")
]
START = """
def evaluate(game, me, w=0.5):
    a, b, card = 1, me.table.maki, "egg"
    xs, ys, d = [3, b, 2], [5, 4], {"egg": 2}
    view, pairs = [1], [(1, 2)]
"""
END = "    return a + b + sum(xs) + 2 * sum(ys) + sum(d.values())\n"


def mutated_program(seed):
    dice = random.Random(seed)
    statements = dice.choices(STATEMENTS, k=dice.randint(2, 7))
    if dice.random() < 0.25:
        statements.insert(dice.randrange(len(statements)), dice.choice(ODD_STATEMENTS))
    body = "".join(f"    {statement}\n" for statement in statements)
    tree = ast.parse(PREAMBLE + START + body + END)
    for _ in range(dice.choice([0, 0, 1, 1, 2])):
        _replace_an_expression(tree if dice.random() < 0.2 else tree.body[-1], dice)
    return ast.unparse(tree) + "\n"


def _replace_an_expression(root, dice):
    def is_value(node):
        if isinstance(node, ast.Slice | ast.Starred):
            return False
        return isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)

    inside_f_strings = {
        part
        for node in ast.walk(root)
        if isinstance(node, ast.JoinedStr)
        for child in node.values
        for part in ast.walk(child)
    }
    values = [node for node in ast.walk(root) if is_value(node) and node not in inside_f_strings]
    old = dice.choice(values)
    text = dice.choice(ODD_EXPRESSIONS) if dice.random() < 0.7 else ast.unparse(dice.choice(values))

    class Replacer(ast.NodeTransformer):
        def visit(self, node):
            return ast.parse(text).body[0].value if node is old else self.generic_visit(node)

    Replacer().visit(root)
