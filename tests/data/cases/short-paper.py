"""The paper's heuristic as a user would write it, with its constants fixed."""

MAKI_BY_ROUND = (1.0, 1.0, 1.2)
PUDDING_BY_ROUND = (0.6, 0.8, 1.5)
WASABI_BY_ROUND = (1.3, 1.0, 0.9)
CHOPSTICKS_BY_ROUND = (1.4, 1.0, 0.7)


def dumpling_points(count):
    count = min(count, 5)
    return count * (count + 1) / 2


def played_cards(game, seat):
    """Current and potential points on the table."""
    table, stage = seat.table, game.round - 1
    sashimi = table.sashimi % 3
    sets = 2.5 * table.tempura + 10 * (table.sashimi // 3) + sashimi * (sashimi + 3) / 2
    sets += dumpling_points(table.dumplings) + table.nigiri
    ahead = sum(rival.table.maki > table.maki for rival in seat.rivals)
    maki = table.maki * (1.0 if ahead == 0 else 0.8 if ahead == 1 else 0.5)
    wasabi = table.wasabi * (2 * WASABI_BY_ROUND[stage])
    return sets + maki * MAKI_BY_ROUND[stage] + table.puddings * PUDDING_BY_ROUND[stage] + wasabi


def hand_cards(game, seat):
    """Shares of what the cards in the hand would add to the table."""
    table, hand, stage = seat.table, seat.hand, game.round - 1
    sets = 2.5 * ((table.tempura % 2 + hand.tempura) // 2)
    sets += 5 * ((table.sashimi % 3 + hand.sashimi) // 3)
    more = dumpling_points(table.dumplings + hand.dumpling) - dumpling_points(table.dumplings)
    nigiri = 3 if hand.squid else 2 if hand.salmon else min(hand.egg, 1)
    share = 2.1 if table.wasabi else 1.8 if hand.wasabi else 0
    chopsticks = (2.5 if 12 - game.players - game.turn > 5 else 1.5) * CHOPSTICKS_BY_ROUND[stage]
    return (
        sets + 0.6 * more + nigiri * share * WASABI_BY_ROUND[stage] + hand.chopsticks * chopsticks
    )


def evaluate(game, me, played=1.0, held=1.0, rivals_played=1.0, rivals_held=1.0):
    if game.over:
        return 1 if me.won else -1 if me.lost else 0
    points = me.score + played * played_cards(game, me) + held * hand_cards(game, me)
    theirs = sum(played_cards(game, rival) for rival in me.rivals)
    points -= rivals_played * (0.1 + 0.05 * game.round) * theirs
    known = [rival for rival in me.rivals if rival.hand_known]
    theirs = sum(hand_cards(game, rival) for rival in known)
    points -= rivals_held * (0.1 + min(0.025 * len(known), 0.05)) * theirs
    return min(max(points / 50, -0.5), 3.0)
