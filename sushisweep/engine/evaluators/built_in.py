"""The built-in evaluations: what the last revealed state is worth to a seat."""

import numpy as np

from sushisweep.cards import ROUNDS
from sushisweep.engine.evaluators.paper import (
    Prospect,
    hand_value,
    own_components,
    played_value,
    size_up,
)
from sushisweep.engine.evaluators.win_chance import win_chance
from sushisweep.engine.game.rules import move_to_table
from sushisweep.engine.game.scoring import outcome, score_of, seats_ahead, table_points
from sushisweep.engine.game.state import Game, Rules, passes_until_each_sees
from sushisweep.engine.settings import (
    DEFAULT,
    END_OUTCOME,
    LEADER,
    ORDINAL,
    PAPER,
    PURE_SCORE,
    SCORE,
    WIN_CHANCE,
    WIN_ONLY,
    WIN_PLUS,
    Settings,
)
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, field, lanes
from sushisweep.engine.simd.vectors import (
    Lanes,
    any_of,
    floats,
    int8s,
    int16s,
    maximum,
    minimum,
    where,
)

_TAG_SCALE = 50.0
_WIN_FACTOR, _LOSS_FACTOR = 1.5, 0.5
_LEAST_HOPE, _MOST_HOPE = 0.05, 0.95  # of `win_plus`


class Appraisal(Struct):
    """Whose knowledge an evaluation goes by, and room for its work."""

    viewer = lanes(np.int8)  # the searching seat
    prospect = field(Prospect)
    trial_prospect = field(Prospect)


@kernel
def _best_rival_score(game: Game, rules: Rules, seat: int) -> Lanes:
    best = int16s(-100)
    for other in range(rules.players):
        if other != seat:
            best = maximum(best, score_of(game.seats[other], rules))
    return best


@kernel
def _opponent_terms(work: Appraisal, game: Game, rules: Rules, s: Settings, seat: int) -> Lanes:
    """Equations 2 and 3, and the terms of experiments 7 and 16, as points to take off."""
    played, hands, known_hands, most_puddings = floats(0.0), floats(0.0), int8s(0), int8s(0)
    for other in range(rules.players):
        if other == seat:
            continue
        most_puddings = maximum(most_puddings, game.seats[other].table.puddings)
        if s.opponent_played_weight > 0 or s.opponent_hand_weight > 0:
            size_up(work.prospect, game, rules, other)
            is_known = game.lane_turn >= passes_until_each_sees(rules, work.viewer, other)
            played += played_value(work.prospect, rules, s)
            hands += where(is_known, hand_value(work.prospect, rules, s), 0.0)
            known_hands += is_known
    played *= s.opponent_played_base + floats(game.lane_round) * s.opponent_played_step
    extra = minimum(floats(known_hands) * s.opponent_hand_step, s.opponent_hand_cap)
    hands *= s.opponent_hand_base + extra
    points = played * s.opponent_played_weight + hands * s.opponent_hand_weight
    if s.opponent_score_weight > 0:
        points += floats(_best_rival_score(game, rules, seat)) * s.opponent_score_weight
    deficit = most_puddings - game.seats[seat].table.puddings
    return points + floats(deficit) * s.opponent_pudding_weight


@kernel
def _paper_value(work: Appraisal, game: Game, rules: Rules, s: Settings, seat: int) -> Lanes:
    """Equation 1. Once the game is over, nothing but the score is left to count."""
    size_up(work.prospect, game, rules, seat)
    components = own_components(work.prospect, rules, s) - _opponent_terms(
        work, game, rules, s, seat
    )
    score = floats(score_of(game.seats[seat], rules))
    value = (score + where(game.lane_round < ROUNDS, components, 0.0)) / s.score_scale
    return minimum(maximum(value, s.lower_bound), s.upper_bound) if s.bounds else value


@kernel
def built_in_value(work: Appraisal, game: Game, rules: Rules, s: Settings, seat: int) -> Lanes:
    kind = s.evaluation
    if kind == WIN_CHANCE:
        return win_chance(game, rules, s, seat)
    if kind == ORDINAL:
        return floats(rules.players - 1 - seats_ahead(game, rules, seat))
    over = game.lane_round == ROUNDS
    won = lost = over
    if any_of(over):
        won, lost = outcome(game, rules, seat)
        won, lost = won & over, lost & over
    if kind == PAPER:
        value = _paper_value(work, game, rules, s, seat)
        return where(over, floats(won) - lost, value) if s.end_value == END_OUTCOME else value
    score = floats(score_of(game.seats[seat], rules))
    if kind == DEFAULT:
        return where(over, floats(won) - lost, score / _TAG_SCALE)
    if kind == SCORE:
        return score * where(won, _WIN_FACTOR, where(lost, _LOSS_FACTOR, 1.0))
    if kind == LEADER:
        lead = score - floats(_best_rival_score(game, rules, seat))
        return lead * where(won | lost, _WIN_FACTOR, 1.0)
    if kind == PURE_SCORE:
        return score
    result = where(won, 1.0, where(lost, 0.0, 0.5))
    if kind == WIN_PLUS:
        hope = minimum(maximum(score / _TAG_SCALE / s.win_plus_scale, _LEAST_HOPE), _MOST_HOPE)
        return where(over, result, hope)
    return result


@kernel
def own_worth(prospect: Prospect, rules: Rules, settings: Settings) -> Lanes:
    """The part of a seat's evaluation that laying a card changes, in points."""
    points = floats(table_points(prospect.table, rules))
    if settings.evaluation == PAPER:
        points += own_components(prospect, rules, settings)
    return points


@kernel
def worth_after(
    work: Appraisal, prospect: Prospect, rules: Rules, s: Settings, card: Lanes
) -> Lanes:
    """`own_worth` with a card moved from the hand to the table."""
    work.trial_prospect = prospect
    after = work.trial_prospect
    move_to_table(after.hand, after.table, card)
    after.hand_size -= 1
    return own_worth(after, rules, s)


@inline
def value_of_a_point(settings: Settings) -> float:
    kind = settings.evaluation
    if kind == PAPER:
        return 1.0 / settings.score_scale
    if kind in (SCORE, LEADER, PURE_SCORE):
        return 1.0
    return 0.0 if kind == WIN_ONLY else 1.0 / _TAG_SCALE
