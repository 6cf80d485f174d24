"""What the state at the end of a playout is worth to the searcher."""

from sushisweep.cards import ROUNDS
from sushisweep.engine.game.rules import move_to_table
from sushisweep.engine.game.scoring import outcome, score_of, table_points
from sushisweep.engine.game.state import passes_until_seen
from sushisweep.engine.kernels import inline, kernel
from sushisweep.engine.search.heuristic import hand_value, own_components, played_value, size_up
from sushisweep.engine.search.settings import (
    DEFAULT,
    END_OUTCOME,
    LEADER,
    PAPER,
    SCORE,
    WIN_CHANCE,
    WIN_ONLY,
)
from sushisweep.engine.search.win_chance import win_chance
from sushisweep.engine.search.workspace import Prospect, Search
from sushisweep.engine.vectors import Lanes, any_of, floats, int8s, int16s, maximum, minimum, where

_TAG_SCALE = 50.0
_WIN_FACTOR, _LOSS_FACTOR = 1.5, 0.5


@kernel
def _best_rival_score(search: Search) -> Lanes:
    best = int16s(-100)
    for other in range(search.rules.players):
        if other != search.seat:
            best = maximum(best, score_of(search.game.seats[other], search.rules))
    return best


@kernel
def _opponent_terms(search: Search) -> Lanes:
    """Equations 2 and 3, and the terms of experiments 7 and 16, as points to take off."""
    game, rules, s = search.game, search.rules, search.player.settings
    played, hands, known_hands, most_puddings = floats(0.0), floats(0.0), int8s(0), int8s(0)
    for other in range(rules.players):
        if other == search.seat:
            continue
        most_puddings = maximum(most_puddings, game.seats[other].table.puddings)
        if s.opponent_played_weight > 0 or s.opponent_hand_weight > 0:
            size_up(search.prospect, game, rules, other)
            is_known = game.lane_turn >= passes_until_seen(rules, search.seat, other)
            played += played_value(search.prospect, rules, s)
            hands += where(is_known, hand_value(search.prospect, rules, s), 0.0)
            known_hands += is_known
    played *= s.opponent_played_base + floats(game.lane_round) * s.opponent_played_step
    extra = minimum(floats(known_hands) * s.opponent_hand_step, s.opponent_hand_cap)
    hands *= s.opponent_hand_base + extra
    points = played * s.opponent_played_weight + hands * s.opponent_hand_weight
    if s.opponent_score_weight > 0:
        points += floats(_best_rival_score(search)) * s.opponent_score_weight
    deficit = most_puddings - game.seats[search.seat].table.puddings
    return points + floats(deficit) * s.opponent_pudding_weight


@kernel
def _paper_value(search: Search, score: Lanes) -> Lanes:
    """Equation 1. Once the game is over, nothing but the score is left to count."""
    game, s = search.game, search.player.settings
    size_up(search.prospect, game, search.rules, search.seat)
    components = own_components(search.prospect, search.rules, s) - _opponent_terms(search)
    value = (score + where(game.lane_round < ROUNDS, components, 0.0)) / s.score_scale
    return minimum(maximum(value, s.lower_bound), s.upper_bound) if s.bounds else value


@kernel
def evaluate(search: Search) -> Lanes:
    game, rules, settings = search.game, search.rules, search.player.settings
    kind = settings.evaluation
    if kind == WIN_CHANCE:
        return win_chance(search)
    over = game.lane_round == ROUNDS
    won = lost = over
    if any_of(over):
        won, lost = outcome(game, rules, search.seat)
        won, lost = won & over, lost & over
    if kind == WIN_ONLY:
        return where(won, 1.0, where(lost, 0.0, 0.5))
    score = floats(score_of(game.seats[search.seat], rules))
    if kind == SCORE:
        return score * where(won, _WIN_FACTOR, where(lost, _LOSS_FACTOR, 1.0))
    if kind == LEADER:
        return (score - floats(_best_rival_score(search))) * where(won | lost, _WIN_FACTOR, 1.0)
    value = score / _TAG_SCALE if kind == DEFAULT else _paper_value(search, score)
    if kind == DEFAULT or settings.end_value == END_OUTCOME:
        return where(over, floats(won) - lost, value)
    return value


@kernel
def own_worth(search: Search, prospect: Prospect) -> Lanes:
    """The part of a seat's evaluation that laying a card changes, in points."""
    points = floats(table_points(prospect.table, search.rules))
    if search.player.settings.evaluation == PAPER:
        points += own_components(prospect, search.rules, search.player.settings)
    return points


@kernel
def worth_after(search: Search, prospect: Prospect, card: Lanes) -> Lanes:
    """`own_worth` with a card moved from the hand to the table."""
    search.trial_prospect = prospect
    after = search.trial_prospect
    move_to_table(after.hand, after.table, card)
    after.hand_size -= 1
    return own_worth(search, after)


@inline
def value_of_a_point(search: Search) -> float:
    kind = search.player.settings.evaluation
    if kind == PAPER:
        return 1.0 / search.player.settings.score_scale
    if kind in (SCORE, LEADER):
        return 1.0
    return 0.0 if kind == WIN_ONLY else 1.0 / _TAG_SCALE
