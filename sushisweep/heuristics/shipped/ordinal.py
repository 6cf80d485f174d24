"""TAG's OrdinalPosition: the rivals that are not ahead. Puddings break ties."""


def evaluate(game, me):
    standing = me.score, me.table.puddings
    return sum((rival.score, rival.table.puddings) <= standing for rival in me.rivals)


def card_value(game, me, card):
    """The points that it scores at once, as this evaluation hardly moves with one card."""
    return (me.after(card).score - me.score) / 50
