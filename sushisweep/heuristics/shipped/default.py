"""TAG's default heuristic for Sushi Go!: the score so far, and at the end the outcome."""


def evaluate(game, me):
    if game.over:
        return 1 if me.won else -1 if me.lost else 0
    return me.score / 50


def card_value(game, me, card):
    """The points that it scores at once."""
    return (me.after(card).score - me.score) / 50
