"""TAG's WinPlusHeuristic: the outcome, and until then a hope that grows with the score."""


def evaluate(
    game,
    me,
    win_plus_scale=1.0,  # divides the score / 50 of `win_plus`
):
    if game.over:
        return 1 if me.won else 0 if me.lost else 0.5
    return min(max(me.score / 50 / win_plus_scale, 0.05), 0.95)


def card_value(game, me, card):
    """The points that it scores at once, as this evaluation hardly moves with one card."""
    return (me.after(card).score - me.score) / 50
