"""The paper's heuristic: equations 1 to 3 and Table I, as read in docs/findings/paper.md."""


def evaluate(
    game,
    me,
    played_weight=1.0,  # weight of the played-cards evaluation
    hand_weight=1.0,  # weight of the hand evaluation
    opponent_played_weight=1.0,  # factor on equation 2
    opponent_hand_weight=1.0,  # factor on equation 3
    opponent_score_weight=0.0,  # share of the best opponent's score taken off
    opponent_pudding_weight=0.0,  # points per pudding of lead over the best opponent
    weight_adjustments=True,  # weigh maki by rank and chopsticks by hand size
    bounds=True,  # clamp the evaluation
    late_pudding=True,  # use Table I's pudding row
    round_weighting=True,  # use Table I's other rows
    recount_sets=True,  # count finished sets and nigiri again on top of the score
    end_value="outcome",  # at the game's end: +1, 0 or -1, or equation 1 on the score
    score_scale=50.0,  # the divisor
    lower_bound=-0.5,  # the lowest evaluation
    upper_bound=3.0,  # the highest evaluation
    single_tempura=0.5,  # share of 5 points for a lone tempura
    single_sashimi=0.2,  # share of 10 points for one sashimi
    double_sashimi=0.5,  # share of 10 points for two sashimi
    maki_first=1.0,  # points per icon in first place
    maki_second=0.8,  # points per icon in second place
    maki_other=0.5,  # points per icon lower down
    pudding_points=1.0,  # points per pudding
    free_wasabi=2.0,  # points per unused wasabi
    hand_tempura=0.5,  # share of the pairs that the hand could finish
    hand_sashimi=0.5,  # share of the sets that the hand could finish
    hand_dumpling=0.6,  # share of what the hand's dumplings would add
    combo_played=0.7,  # share of the hand's best nigiri on a laid wasabi
    combo_hand=0.6,  # the same on a wasabi in the hand
    chopsticks_early=2.5,  # points for chopsticks in a large hand
    chopsticks_late=1.5,  # points for chopsticks in a small hand
    chopsticks_hand_size: int = 5,  # the most cards in a small hand
    opponent_played_base=0.15,  # weight of opponents' cards in round 1
    opponent_played_step=0.05,  # added for each later round
    opponent_hand_base=0.1,  # weight of opponents' known hands
    opponent_hand_step=0.025,  # added for each known hand
    opponent_hand_cap=0.05,  # the most that is added
    sets_round_1=1.0,  # multiplier on sets in round 1
    sets_round_2=1.0,  # multiplier on sets in round 2
    sets_round_3=1.0,  # multiplier on sets in round 3
    maki_round_1=1.0,  # multiplier on maki in round 1
    maki_round_2=1.0,  # multiplier on maki in round 2
    maki_round_3=1.2,  # multiplier on maki in round 3
    pudding_round_1=0.6,  # multiplier on pudding in round 1
    pudding_round_2=0.8,  # multiplier on pudding in round 2
    pudding_round_3=1.5,  # multiplier on pudding in round 3
    wasabi_round_1=1.3,  # multiplier on wasabi in round 1
    wasabi_round_2=1.0,  # multiplier on wasabi in round 2
    wasabi_round_3=0.9,  # multiplier on wasabi in round 3
    chopsticks_round_1=1.4,  # multiplier on chopsticks in round 1
    chopsticks_round_2=1.0,  # multiplier on chopsticks in round 2
    chopsticks_round_3=0.7,  # multiplier on chopsticks in round 3
):
    def by_round(is_on, row, scale=1):
        """A row of Table I."""
        first, second, third = row if is_on else (1, 1, 1)
        return (first * scale, second * scale, third * scale)[game.round - 1]

    on_sets = by_round(round_weighting, (sets_round_1, sets_round_2, sets_round_3))
    on_maki = by_round(round_weighting, (maki_round_1, maki_round_2, maki_round_3))
    on_wasabi = by_round(round_weighting, (wasabi_round_1, wasabi_round_2, wasabi_round_3))
    row = pudding_round_1, pudding_round_2, pudding_round_3
    a_pudding = by_round(late_pudding, row, pudding_points)
    row = chopsticks_round_1, chopsticks_round_2, chopsticks_round_3
    on_chopsticks = by_round(round_weighting, row)

    def played_cards(seat):
        """Current and potential points on the table."""
        table = seat.table
        sets = 5 * single_tempura if table.tempura % 2 else 0
        sets += (0, 10 * single_sashimi, 10 * double_sashimi)[table.sashimi % 3]
        finished = 5 * (table.tempura // 2) + 10 * (table.sashimi // 3)
        finished += game.dumpling_points[table.dumplings] + table.nigiri
        sets += finished if recount_sets else 0
        first, second, other = (
            (maki_first, maki_second, maki_other) if weight_adjustments else (1, 1, 1)
        )
        ahead = sum(rival.table.maki > table.maki for rival in seat.rivals)
        maki = table.maki * (first if ahead == 0 else second if ahead == 1 else other)
        wasabi = table.wasabi * (free_wasabi * on_wasabi)
        return sets * on_sets + maki * on_maki + table.puddings * a_pudding + wasabi

    def hand_cards(seat):
        """Shares of what the cards in the hand would add to the table."""
        table, hand = seat.table, seat.hand
        sets = 5 * hand_tempura * ((table.tempura % 2 + hand.tempura) // 2)
        sets += 10 * hand_sashimi * ((table.sashimi % 3 + hand.sashimi) // 3)
        with_hand = game.dumpling_points[table.dumplings + hand.dumpling]
        sets += hand_dumpling * (with_hand - game.dumpling_points[table.dumplings])
        nigiri = 3 if hand.squid else 2 if hand.salmon else min(hand.egg, 1)
        share = combo_played if table.wasabi else combo_hand if hand.wasabi else 0
        early = chopsticks_early if weight_adjustments else chopsticks_late
        chopsticks = (
            early if seat.hand_size > chopsticks_hand_size else chopsticks_late
        ) * on_chopsticks
        return sets * on_sets + 3 * nigiri * share * on_wasabi + hand.chopsticks * chopsticks

    points = me.score
    if not game.over:
        points += played_weight * played_cards(me) + hand_weight * hand_cards(me)
        # Equation 2.
        weight = opponent_played_base + (game.round - 1) * opponent_played_step
        points -= opponent_played_weight * weight * sum(played_cards(seat) for seat in me.rivals)
        # Equation 3.
        known = [rival for rival in me.rivals if rival.hand_known]
        weight = opponent_hand_base + min(len(known) * opponent_hand_step, opponent_hand_cap)
        points -= opponent_hand_weight * weight * sum(hand_cards(rival) for rival in known)
        # Experiments 7 and 16.
        points -= opponent_score_weight * max(rival.score for rival in me.rivals)
        most_puddings = max(rival.table.puddings for rival in me.rivals)
        points -= opponent_pudding_weight * (most_puddings - me.table.puddings)
    elif {"outcome": True, "score": False}[end_value]:
        return 1 if me.won else -1 if me.lost else 0
    value = points * (1 / score_scale)  # equation 1
    return min(max(value, lower_bound), upper_bound) if bounds else value
