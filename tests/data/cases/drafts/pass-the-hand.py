"""Everyone takes the best card of my hand. What comes back to me?"""
import math, random

ORDER = "squid wasabi maki3 sashimi salmon tempura".split()
ORDER += "dumpling pudding maki2 egg maki1 chopsticks".split()


def evaluate(game, me):
    hand = sorted(me.cards, key=ORDER.index)
    mine = []
    turn = 0
    while len(hand) > 0:
        card = hand.pop(0)
        if turn % game.players == 0:
            mine.append(card)
        turn += 1
    best = (0, "none")
    for card in mine:
        best = max(best, (me.after(card).score - me.score, card))
    for rival in me.rivals:
        if rival.score > me.score:
            break
    else:
        return 1 + best[0] / 10
    mine.reverse()
    worst = next(iter(mine), None)
    return math.log10(10 + best[0]) - (worst == "chopsticks") + len(mine[::2])
