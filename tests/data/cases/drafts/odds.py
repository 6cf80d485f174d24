import math
import itertools


def hypergeometric(good, total, draws, wanted):
    ways = math.comb(good, wanted) * math.comb(max(total - good, 0), max(draws - wanted, 0))
    return ways / max(math.comb(total, draws), 1)


def turns_until(p):
    """How many turns until it is more likely than not?"""
    miss, turns = 1.0, 0
    while miss > 0.5:
        miss *= 1 - p
        turns += 1
    return turns


def evaluate(game, me):
    unseen = dict(game.unseen)
    del unseen["chopsticks"]
    unseen.pop("wasabi")
    total = sum(unseen.values())
    shares = {card: n / total for card, n in unseen.items() if n}
    entropy = -sum(p * math.log2(p) for p in shares.values())
    need = 3 - me.table.sashimi % 3
    poisson = math.exp(-1.5) * 1.5**need / math.factorial(need)
    scores = list(map(lambda seat: seat.score, filter(lambda s: s is not me, game.seats)))
    gap = math.copysign(math.sqrt(abs(me.score - max(scores))), me.score - max(scores))
    wait = turns_until(max(shares.get("sashimi", 0), 0.05))
    return entropy + poisson + gap + wait + hypergeometric(game.unseen.sashimi, total, 3, 1)
