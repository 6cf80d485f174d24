"""What each card is worth, in points: those it scores at once, and hopes that fade with time."""

NIGIRI = {"egg": 1, "salmon": 2, "squid": 3}
MAKI = {"maki1": 1, "maki2": 2, "maki3": 3}


def copies(game, card):
    return sum(seat.hand[card] for seat in game.seats)


def plenty(game, me, others, needed):
    """From 0 to 1: how likely a seat is to get `needed` more of the `others` in circulation."""
    enough = needed * game.players
    within_reach = min(max(others - needed + 1, 0), enough) if me.hand_size > needed else 0
    return within_reach * (1 / enough)


def time_left(game, me):
    """1 on a round's first turn, and 0 on the last that chopsticks could still serve."""
    return max(me.hand_size - 2, 0) / (10 - game.players)


def card_value(
    game,
    me,
    card,
    value_first_tempura=2.5,  # a tempura that starts a pair, with plenty to come
    value_first_sashimi=3.0,  # a sashimi that starts a set, with plenty to come
    value_second_sashimi=5.0,  # the second sashimi of a set, with plenty to come
    value_dumpling=1.5,  # added to a dumpling's points, with plenty to come
    value_maki=1.0,  # one maki icon
    value_maki_settled=0.5,  # factor on that when far ahead or far behind
    value_wasabi=4.0,  # a wasabi, with plenty of nigiri to come
    value_wasabi_kept=2.0,  # taken off a nigiri that would use a wasabi up early
    value_chopsticks=2.0,  # chopsticks at the start of a round
    value_pudding=2.0,  # a pudding
    value_pudding_settled=0.5,  # factor on that when far ahead or far behind
    opponent_foresight=1.0,  # factor on what opponents see beyond immediate points
):
    table = me.table
    sight = 1 if me.is_searching else opponent_foresight
    if card == "tempura":
        hope = plenty(game, me, copies(game, card) - 1, 1) * value_first_tempura
        return 5 if table.tempura % 2 else hope * sight
    if card == "sashimi":
        first = plenty(game, me, copies(game, card) - 1, 2) * value_first_sashimi
        second = plenty(game, me, copies(game, card) - 1, 1) * value_second_sashimi
        return 10 if table.sashimi % 3 == 2 else (second if table.sashimi % 3 else first) * sight
    if card == "dumpling":
        hope = plenty(game, me, copies(game, card) - 1, 1) * value_dumpling
        return me.after(card).score - me.score + hope * sight
    if card == "wasabi":
        hope = plenty(game, me, 2 * copies(game, "squid") + copies(game, "salmon"), 1)
        return hope * (value_wasabi / 2 if table.wasabi else value_wasabi) * sight
    if card in NIGIRI:
        waiting = plenty(game, me, copies(game, "squid"), 1) * value_wasabi_kept * sight
        return 3 * NIGIRI[card] - waiting * (3 - NIGIRI[card]) if table.wasabi else NIGIRI[card]
    if card in MAKI:
        is_settled = abs(table.maki - max(rival.table.maki for rival in me.rivals)) > 3
        return (value_maki * value_maki_settled if is_settled else value_maki) * sight * MAKI[card]
    if card == "pudding":
        others = [rival.table.puddings for rival in me.rivals]
        is_open = min(others) - 1 <= table.puddings <= max(others) + 1
        return (value_pudding if is_open else value_pudding * value_pudding_settled) * sight
    return 0 if table.chopsticks else value_chopsticks * time_left(game, me) * sight


def second_card_bar(
    game,
    me,
    value_chopsticks_kept=3.0,  # what a second card must beat at the start of a round
):
    return value_chopsticks_kept * time_left(game, me)
