"""An estimate of the chance of winning, from the leads in points and puddings."""

import math


def odds(x):
    """Close to exp(x), and quicker."""
    power = (1 + min(abs(x), 40) / 32) ** 32
    return 1 / power if x < 0 else power


def evaluate(
    game,
    me,
    lead_scale=5.0,  # points of lead that multiply the odds by e, with a round to play
    final_lead_scale=1.0,  # the same once the game is over
    pudding_scale=1.0,  # the same for puddings and the odds of having most
    pudding_stake=6.0,  # points expected for most puddings, and against fewest
):
    rounds_left = 4 - game.round - game.turn / (12 - game.players)
    per_pudding = 1 / (pudding_scale * math.sqrt(max(rounds_left, 0.1)))
    per_point = 1 / max(lead_scale * math.sqrt(rounds_left), final_lead_scale)

    def outlook(seat):
        """Its score, with the pudding points that it can expect."""
        own = seat.table.puddings
        if game.over:  # enough to order equal scores
            return seat.score + 0.25 * max(min(own - me.table.puddings, 1), -1)
        against_most = against_fewest = 1
        for rival in seat.rivals:
            more = (rival.table.puddings - own) * per_pudding
            against_most += odds(more)
            against_fewest += odds(-more)
        fewest = 1 / against_fewest if game.players > 2 else 0
        return seat.score + pudding_stake * (1 / against_most - fewest)

    mine = outlook(me)
    return 1 / (1 + sum(odds((outlook(rival) - mine) * per_point) for rival in me.rivals))


def card_value(game, me, card):
    """The points that it scores at once, as this evaluation hardly moves with one card."""
    return (me.after(card).score - me.score) / 50
