"""Pretend that I get to pick my three favourite cards."""
import numpy as np
from collections import Counter
from typing import Optional

NIGIRI = {"egg": 1, "salmon": 2, "squid": 3}


def gain(seat, card):
    return seat.after(card).score - seat.score + (int(card[4:]) / 2 if "maki" in card else 0)


def best_nigiri(cards) -> Optional[str]:
    options = [c for c in cards if c in NIGIRI]
    if options:
        return max(options, key=NIGIRI.get)


def evaluate(game, me):
    cards = me.cards
    total, picks = 0, 0
    while cards and picks < 3:
        best = max(cards, key=lambda c: gain(me, c))
        cards.remove(best)
        total += gain(me, best) * 0.5**picks
        picks += 1
    nigiri = best_nigiri(cards)
    if nigiri and me.table.wasabi:
        total += 2 * NIGIRI[nigiri]
    counts = Counter(me.cards)
    if counts:
        card, copies = counts.most_common(1)[0]
        total += copies * (card in ("tempura", "sashimi")) + counts["pudding"]
    return (me.score + total) / 50
