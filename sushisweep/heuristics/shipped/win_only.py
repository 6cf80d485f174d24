"""TAG's WinOnlyHeuristic."""


def evaluate(game, me):
    return 1 if me.won else 0 if me.lost else 0.5


def card_value(game, me, card):
    """The points that it scores at once, as this evaluation hardly moves with one card."""
    return (me.after(card).score - me.score) / 50
