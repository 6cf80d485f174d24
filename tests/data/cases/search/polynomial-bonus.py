"""A squashed evaluation of sets in progress, with an optimism that fades as a power of the visits."""
import math


def promise(game, seat, hope):
    table, left = seat.table, seat.hand_size
    odds = 1 - (1 - hope) ** left
    sets = 5 * (table.tempura % 2) * odds + 10 * (table.sashimi % 3 == 2) * odds
    most = max(other.table.maki for other in game.seats)
    return seat.score + sets + (6 * table.maki / most if most else 0) + 1.2 * table.puddings


def evaluate(game, me, hope=0.15, scale=12.0):
    theirs = sum(promise(game, rival, hope) for rival in me.rivals) / (game.players - 1)
    return math.tanh((promise(game, me, hope) - theirs) / scale)


def select(child, node, k=0.8, growth=0.25, fading=0.5):
    return child.value + k * node.visits**growth / child.visits**fading
