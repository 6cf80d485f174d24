from collections import defaultdict

SETS = dict(tempura=(2, 5), sashimi=(3, 10))
PHASES = {(1, True): 1.0, (1, False): 0.8, (2, True): 0.9, (3, False): 0.2}


def partial(have, size, points, weight=0.5):
    return weight * points * (have % size) / size


def family(card):
    match card:
        case "egg" | "salmon" | "squid":
            return "nigiri"
        case _ if card.startswith("maki"):
            return card.rstrip("123")
        case _:
            return card


def evaluate(game, me):
    by_family = defaultdict(int)
    seen = set()
    for seat in game.seats[:2]:
        for card in seat.cards:
            by_family[family(card)] += 1
    for card in me.cards:
        seen.add(family(card))
    value = me.score + len(seen) * 0.1 + by_family["maki"] * 0.05
    for name, rule in SETS.items():
        if by_family[name] > 0:
            value += partial(me.table[name], *rule)
    icons = sum(n * me.hand[f"maki{n}"] for n in (1, 2, 3))
    weight = PHASES.get((game.round, game.turn < 4))
    return (value + icons * (weight or 0.5)) / 40
