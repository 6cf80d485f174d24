"""Slow twins of the evaluations, on a NaiveGame. `p` is an agent's parameters."""

import math

from naive_game import NIGIRI, dumpling_points, maki_icons, nigiri_and_free_wasabi, table_points


def multiplier(p, cards, game):
    is_on = p["late_pudding" if cards == "pudding" else "round_weighting"]
    return p[f"{cards}_round_{game.round + 1}"] if is_on else 1


def played_cards(p, game, seat):
    table = game.tables[seat]
    sets = 5 * p["single_tempura"] * (table.count("tempura") % 2)
    sets += 10 * [0, p["single_sashimi"], p["double_sashimi"]][table.count("sashimi") % 3]
    sets += table_points(table, game.rules) * p["recount_sets"]
    maki = maki_icons(table)
    if p["weight_adjustments"]:
        ahead = sum(maki_icons(other) > maki for other in game.tables)
        maki *= p[["maki_first", "maki_second", "maki_other"][min(ahead, 2)]]
    parts = {
        "sets": sets,
        "maki": maki,
        "pudding": game.puddings[seat] * p["pudding_points"],
        "wasabi": nigiri_and_free_wasabi(table)[1] * p["free_wasabi"],
    }
    return sum(points * multiplier(p, cards, game) for cards, points in parts.items())


def hand_cards(p, game, seat):
    table, hand = game.tables[seat], game.hands[seat]

    def gain(card, points):
        return points((table + hand).count(card)) - points(table.count(card))

    sets = p["hand_tempura"] * gain("tempura", lambda count: count // 2 * 5)
    sets += p["hand_sashimi"] * gain("sashimi", lambda count: count // 3 * 10)
    sets += p["hand_dumpling"] * gain("dumpling", lambda count: dumpling_points(count, game.rules))
    share = p["combo_hand"] if "wasabi" in hand else 0
    if nigiri_and_free_wasabi(table)[1]:
        share = p["combo_played"]
    is_early = p["weight_adjustments"] and len(hand) > p["chopsticks_hand_size"]
    chopsticks = p["chopsticks_early" if is_early else "chopsticks_late"]
    parts = {
        "sets": sets,
        "wasabi": 3 * max(NIGIRI.get(card, 0) for card in hand) * share,
        "chopsticks": hand.count("chopsticks") * chopsticks,
    }
    return sum(points * multiplier(p, cards, game) for cards, points in parts.items())


def opponent_terms(p, game, seat, viewer):
    rivals = [other for other in range(game.players) if other != seat]
    known = [other for other in rivals if game.has_seen(viewer, other)]
    equation_2 = p["opponent_played_base"] + game.round * p["opponent_played_step"]
    equation_3 = p["opponent_hand_base"]
    equation_3 += min(len(known) * p["opponent_hand_step"], p["opponent_hand_cap"])
    pudding_deficit = max(game.puddings[other] for other in rivals) - game.puddings[seat]
    return (
        p["opponent_played_weight"] * equation_2 * sum(played_cards(p, game, s) for s in rivals)
        + p["opponent_hand_weight"] * equation_3 * sum(hand_cards(p, game, s) for s in known)
        + p["opponent_score_weight"] * max(game.scores[other] for other in rivals)
        + p["opponent_pudding_weight"] * pudding_deficit
    )


def equation_1(p, game, seat, viewer):
    points = game.scores[seat]
    if not game.over:
        points += p["played_weight"] * played_cards(p, game, seat)
        points += p["hand_weight"] * hand_cards(p, game, seat) - opponent_terms(
            p, game, seat, viewer
        )
    value = points / p["score_scale"]
    return min(max(value, p["lower_bound"]), p["upper_bound"]) if p["bounds"] else value


def chance_of_most(amounts, seat, scale):
    """A softmax, with the engine's portable stand-in for exp."""

    def exp(x):
        return (1 + min(abs(x), 40) / 32) ** math.copysign(32, x)

    return 1 / sum(exp((amount - amounts[seat]) / scale) for amount in amounts)


def win_chance(p, game, seat):
    rounds_left = 3 - game.round - game.turn / game.size
    puddings, outlooks = game.puddings, game.scores
    for other in range(game.players):
        if game.over:
            outlooks[other] += 0.25 * max(-1, min(1, puddings[other] - puddings[seat]))
            continue
        scale = p["pudding_scale"] * math.sqrt(max(rounds_left, 0.1))
        fewest = chance_of_most(puddings, other, -scale) if game.players > 2 else 0
        outlooks[other] += p["pudding_stake"] * (chance_of_most(puddings, other, scale) - fewest)
    scale = max(p["lead_scale"] * math.sqrt(rounds_left), p["final_lead_scale"])
    return chance_of_most(outlooks, seat, scale)


def evaluate(p, game, seat, viewer=None):
    scores = game.scores
    score = scores.pop(seat)
    result = 0
    if game.over:
        result = -1 if seat not in game.winners else int(len(game.winners) == 1)
    match p["evaluation"]:
        case "default":
            return result if game.over else score / 50
        case "paper":
            is_outcome = game.over and p["end_value"] == "outcome"
            return (
                result
                if is_outcome
                else equation_1(p, game, seat, seat if viewer is None else viewer)
            )
        case "score":
            return score * (1 + result / 2)
        case "leader":
            return (score - max(scores)) * (1.5 if result else 1)
        case "win_only":
            return (1 + result) / 2
        case "pure_score":
            return score
        case "win_plus":
            hope = min(max(score / 50 / p["win_plus_scale"], 0.05), 0.95)
            return (1 + result) / 2 if game.over else hope
        case "ordinal":
            standings = list(zip(game.scores, game.puddings, strict=True))
            return sum(other <= standings[seat] for other in standings) - 1
        case "win_chance":
            return win_chance(p, game, seat)
    raise NotImplementedError(f"write a twin of {p['evaluation']}")
