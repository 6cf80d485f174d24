"""A lead over the rivals, in points that are scored or likely. Its defaults are a first guess."""


def evaluate(
    game,
    me,
    tempura=2.0,  # for a lone one
    sashimi=(2.0, 4.0),  # for one and for two
    dumpling=0.5,  # for each that a later one builds on
    wasabi=2.0,
    chopsticks=1.0,
    maki=0.5,  # for an icon
    pudding=1.0,
    fading=False,  # unfinished sets lose worth as the hand empties
    fade_from=4.0,  # cards in hand
    fade_floor=0.5,
    races=False,  # maki and puddings count by the lead over the rivals
    maki_prize=3.0,
    maki_width=2.0,
    pudding_prize=3.0,
    pudding_width=2.0,
    envy=0.3,  # of the best rival
    spite=0.0,  # of the mean rival
    span=50.0,
):
    def squashed(lead, width):
        return lead / (width + abs(lead))

    def outlook(seat):
        table, rivals = seat.table, seat.rivals
        hopes = tempura * (table.tempura % 2) + (0, sashimi[0], sashimi[1])[table.sashimi % 3]
        hopes += dumpling * min(table.dumplings, 4) + wasabi * table.wasabi
        hopes += chopsticks * table.chopsticks
        if fading:
            hopes *= fade_floor + (1 - fade_floor) * min(1, seat.hand_size / fade_from)
        if not races:
            return seat.score + hopes + maki * table.maki + pudding * table.puddings
        icons = table.maki - max(rival.table.maki for rival in rivals)
        cups = table.puddings - sum(rival.table.puddings for rival in rivals) / len(rivals)
        prizes = maki_prize * squashed(icons, maki_width)
        return seat.score + hopes + prizes + pudding_prize * squashed(cups, pudding_width)

    def worth(seat):
        return seat.score if game.over else outlook(seat)

    theirs = [worth(rival) for rival in me.rivals]
    return (worth(me) - envy * max(theirs) - spite * sum(theirs) / len(theirs)) / span
