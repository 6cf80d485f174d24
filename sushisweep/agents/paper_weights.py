"""When each weight of the paper's evaluation, heuristics/shipped/paper.py, is used."""

from sushisweep.agents.conditions import Condition, ParameterReader


def read_paper_weights(
    parameters: ParameterReader, is_paper: Condition, values_final_states: Condition
) -> None:
    read, read_all = parameters.read, parameters.read_all
    read_all("opponent_score_weight", "opponent_pudding_weight", "score_scale", when=is_paper)
    read("end_value", is_paper & values_final_states)
    read_all("lower_bound", "upper_bound", when=read("bounds", is_paper).is_one_of(True))

    their_tables = read("opponent_played_weight", is_paper).is_above(0)
    their_hands = read("opponent_hand_weight", is_paper).is_above(0)
    tables = read("played_weight", is_paper).is_above(0) | their_tables
    hands = read("hand_weight", is_paper).is_above(0) | their_hands
    tables = tables.worded(needs="a weight on played cards")
    hands = hands.worded(needs="a weight on hands")
    adjusts = read("weight_adjustments", tables | hands).is_one_of(True)

    read_all(
        "recount_sets",
        "single_tempura",
        "single_sashimi",
        "double_sashimi",
        "pudding_points",
        "free_wasabi",
        when=tables,
    )
    read_all("maki_first", "maki_second", "maki_other", when=tables & adjusts)
    read_all("opponent_played_base", "opponent_played_step", when=their_tables)

    read_all(
        "hand_tempura",
        "hand_sashimi",
        "hand_dumpling",
        "combo_played",
        "combo_hand",
        "chopsticks_late",
        when=hands,
    )
    read_all("chopsticks_early", "chopsticks_hand_size", when=hands & adjusts)
    read_all("opponent_hand_base", "opponent_hand_step", "opponent_hand_cap", when=their_hands)

    by_round = read("round_weighting", tables | hands).is_one_of(True)
    rows_of_table_one = {
        "sets": by_round,
        "maki": by_round & tables,
        "pudding": read("late_pudding", tables).is_one_of(True),
        "wasabi": by_round,
        "chopsticks": by_round & hands,
    }
    for cards, is_used in rows_of_table_one.items():
        read_all(*(f"{cards}_round_{number}" for number in (1, 2, 3)), when=is_used)
