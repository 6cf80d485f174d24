"""Short uses of each part of the language, by topic. `|` separates the lines of one."""

import textwrap
from pathlib import Path

# Whole files, as people first write them.
DRAFTS = {
    path.name: path.read_text()
    for path in sorted((Path(__file__).parents[1] / "data" / "cases" / "drafts").glob("*.py"))
}

_PREAMBLE = """
import math, statistics
from collections import Counter, defaultdict
WORTH = {"squid": 3, "egg": 1, "maki2": 2.5, "tempura": 4}
GRID = {(1, "a"): 2, (2, "a"): 3, (2, "b"): 5, (3, "b"): 7}

def digest(numbers):
    return sum((at + 1) * number for at, number in enumerate(numbers))

def spelling(text):
    return digest(" abcdefghijklmnopqrstuvwxyz0123456789-_".find(letter) for letter in text)

def half(n):
    if n % 2 == 0:
        return n // 2

def scaled(x, y=2, scale=None):
    if scale is None:
        return x - y
    return (x - y) * scale

def inputs(game, me):
    card = max(WORTH, key=me.hand.get) if me.score % 2 else (me.cards + ["maki3"])[0]
    return me.score % 7, card, [seat.score % 5 for seat in game.seats if seat.table.maki != 2]
"""
# Each may read a whole number `n`, a name `card`, and a list `xs` that may be empty.
SAMPLES = {
    "None": [
        "best = None|for x in xs:| if best is None or x > best:|  best = x|return best or -1",
        "h = half(n)|return 9 if h == None else h + 0.5",
        "return (half(n) == 1) + 2 * (half(n) != half(n + 2)) + 4 * (not half(n))",
        "x = 0.5 if n > 4 else half(n)|y = half(n) if n else n > 0|return (x or 7) + (y or 9)",
        "return scaled(n) + scaled(n, scale=0.5) + scaled(n, 1, half(n))",
        "seat = next((r for r in me.rivals if r.score > me.score), None)"
        "|return (seat.score if seat else 0) + (seat is me.passes_to) + (seat is not None)",
        "pick = card if n > 2 else None"
        "|return WORTH.get(pick, 6) + me.hand.get(pick, 2) + (pick in WORTH) + (pick in ('egg',))",
        "slots = [None] * 3|slots[n % 3] = n"
        "|return slots.count(None) + digest(s or 0 for s in slots)",
        "pair = (None, -1)|for x in xs:| if x > pair[1]:|  pair = (card, x)"
        "|return pair[1] + (pair[0] is None) + (pair == (None, -1))",
        "ys = None|if n > 2:| ys = [1]| ys += xs|return len(ys) if ys else -1",
        "d = {'a': None, 'b': 2}|d['a' if n else 'b'] = n"
        "|return sum(v is None for v in d.values())",
        "return (WORTH.get(card) or 0) + (max(xs, default=None) is None) + len([None])",
        "t = None|for x in xs:| if t is None:|  t = 0| t += x / 2|return t if t is not None else 9",
        "flag = n > 3 if xs else None|return (flag is True) + 2 * (flag is False) + bool(flag)",
    ],
    "while": [
        "t = 0|while n > 0:| n -= 2| t += n|return t",
        "while True:| n += 3| if n % 5 == 0:|  return n",
        "t = 0|while xs:| t = 2 * t + xs.pop()|return t",
        "i = 0|while i < len(xs):| i += 1| if xs[i - 1] == 1:|  continue| if xs[i - 1] > 2:"
        "|  break|else:| i = -i|return i",
        "for x in xs:| for y in xs:|  if y > x:|   break| else:|  return x|return -1",
        "x, steps = n + 0.5, 0|while x > 0.01:| x /= 3| steps += 1|return steps",
    ],
    "next and star": [
        "return next((x * y for x in xs for y in xs if x > y), -1)"
        " + next(x for x in xs + [9] if x)",
        "return next(iter(xs), 8) + next(filter(None, xs), 0) + next(reversed(xs), 3)",
        "return max(1, *xs) + min(*xs, 3, n) + digest([*xs, n, *range(2)]) + len({*xs, 1})",
        "pair = (n, 0.5)|return scaled(*pair) + scaled(*[n, 1, 3]) + scaled(1, *xs[:2])",
        "return sum(range(*sorted((n, 3)))) + divmod(*(n, 3))[1] + math.hypot(*xs)",
        "names, ns = zip(*[(card, n), ('egg', 2)])|return digest(ns) + names.count('egg')",
        "return digest(sum(column) for column in zip(*[xs + [1], [2, 3], [n, 4, 5], [1, 1]]))",
        "a, *middle, b = [n, *xs, 5]|return a - b + digest(middle)",
        "d = {**WORTH, card: 9}|return digest(d.values()) + sum(map(abs, xs))",
    ],
    "keys": [
        "return GRID.get((game.round, 'a' if n > 2 else 'b'), 0) + ((n, 'a') in GRID)",
        "d = {}|for x in xs:| d[x % 2, n > 3] = d.get((x % 2, n > 3), 0) + x"
        "|return digest(a + b + v for (a, b), v in d.items())",
        "return {(): 1, (0,): 2, (1, 2): 3}.get(tuple(xs[1:]), 4)"
        " + {(half(n), 1): 5}.get((None, 1), 6)",
        "return ((n, 1) in {(1, 1), (2, 1)}) + 2 * (xs == sorted(xs)) + 4 * (xs < [2, 1])",
        "return max((n, card), (3, 'maki'))[0] + ((half(2 * n), 1) > (2, 1))",
    ],
    "lists": [
        "ys = xs + [n, 1]|ys.remove(n)|ys.insert(n - 3, 8)|ys.reverse()|return digest(ys)",
        "ys = [1, 2, 3] + xs|return ys.pop(n % 3) - ys.pop() * 2 + ys.pop(-2) + digest(ys)",
        "ys = xs.copy()|if n > 3:| xs.clear()|xs.append(2)|return digest(xs) - digest(ys[::2])",
        "ys = [4, 5, 6]|if n % 2:| del ys[0]|ys.append(n)|if n % 3:| del ys[-2]|return digest(ys)",
        "ys = [4, 5, n]|for y in ys:| if y == n:|  ys.remove(y)|  break|return digest(ys)",
    ],
    "dictionaries and sets": [
        "d = dict(WORTH)|x = d.pop(card, -1)|d.setdefault('egg', 7)|d.update({card: n})"
        "|return x + digest(d.values()) + (d.pop('squid', None) or 0)",
        "d = dict(zip(xs, range(9)))|e = d.copy()|if n > 3:| d.clear()|return len(d) + digest(e)",
        "c = Counter(xs)|c[n] += 2|c.update([1])|return c[9] + c.total() + c.most_common(1)[0][0]",
        "d = defaultdict(list)|for x in xs:| d[x % 2].append(x)|return digest(d[1]) + len(d)",
        "s = set()|for x in xs:| s.add(x)|s.discard(n)|t = s.union([1])|t.remove(1)"
        "|return len(s) + sum(t) + len(s - {2}) + len(s.intersection((0, 1))) + (s == t)",
        "d = dict.fromkeys(WORTH, 0)|d['egg'] += n"
        "|return sum(d.values()) + len(set(xs) & {1, 2}) + ((n > 1) & (n < 4))",
    ],
    "texts": [
        "return card.startswith('maki') + 2 * card.endswith(('a', 'g')) + 4 * ('ki' in card)",
        "return (int(card[-1]) if card[-1].isdigit() else float('0.5')) + card.isalpha()",
        "return spelling(card[1:-1]) + spelling(card[:n]) + len(card) + card.count('a')",
        "return spelling(card.upper().lower().replace('a', '-') + str(n)) + card.find('i')",
        "return spelling(card.strip('sam') + card.lstrip('e')) + len(' a '.rstrip())",
        "return spelling(card.removeprefix('maki').removesuffix('a')) + (card.capitalize() < 'S')",
        "return digest(map(len, card.split('a'))) + len(' a  b'.split()) + int(' -12 ')",
        "return me.hand[f'maki{game.round}'] + spelling('_'.join([card[0], 'x', f'{n}']))",
        "return spelling(card[::-1]) + card.title().rfind('S') + card.islower() + card.isupper()",
        "match card:| case 'egg' if n:|  return 1| case 'squid':|  return 2|return 3",
    ],
    "hands": [
        "return digest(map(len, me.cards)) + len(me.passes_to.after(card).cards)",
        "cards = [c for c, k in me.hand.items() if c != card for _ in range(k)]|cards.sort()"
        "|return digest(map(len, cards)) + cards.count('tempura')",
        "pairs = [(WORTH.get(c, 0), c) for c, k in me.hand.items() for _ in range(k)]"
        "|return digest(len(c) for _, c in sorted(pairs)[-3:])",
        "both = [c for s in (me, me.passes_to) for c, k in s.hand.items() for _ in range(k)]"
        "|return digest(map(len, both))",
        "twice = [k for c, k in me.hand.items() for _ in range(k) for _ in (0, 1)]"
        "|return digest(twice) + len(set(me.cards))",
    ],
    "math": [
        "return math.factorial(n) + math.perm(n, 2) + math.isqrt(me.score + 9) + math.prod(xs)",
        "return math.gcd(n, 12) + math.lcm(n, 4) + math.trunc(n / -2) + math.pow(n, 2)",
        "return int(math.log2(2**n)) + int(math.log10(10**n)) + math.cbrt(n**3)",
        "return math.isclose(n * 0.1, 0.3) + math.isnan(math.nan) + math.isinf(n) + math.tau",
        "return math.fsum([0.1] * n) + math.dist((n, 1), (2, 5)) + math.modf(n / 4)[0]",
        "return math.sin(n) + math.cos(n) + math.atan2(n - 3, -1) + math.expm1(n) + math.log1p(n)",
        "return math.erf(n / 2) + math.gamma(n + 1) + math.remainder(n, 4) + math.ldexp(1.5, n)",
        "ys = xs + [n, 2]"
        "|return statistics.median(ys) + statistics.stdev(ys) + statistics.fmean(ys)",
    ],
}


def program_of(samples):
    """One file, whose value is a weighted sum of theirs."""
    functions = [
        f"def sample{number}(game, me):\n    n, card, xs = inputs(game, me)\n"
        + textwrap.indent(sample.replace("|", "\n"), "    ")
        for number, sample in enumerate(samples)
    ]
    calls = ", ".join(f"sample{number}(game, me)" for number in range(len(samples)))
    return "\n".join([_PREAMBLE, *functions, f"def evaluate(game, me): return digest([{calls}])\n"])
