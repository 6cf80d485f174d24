"""Choosing among a node's children: UCB1 or UCB1-Tuned, with RAVE and the progressive bias."""

import numpy as np

from sushisweep.engine.kernels import inline
from sushisweep.engine.search.settings import UCB1_TUNED
from sushisweep.engine.search.workspace import Page, Search
from sushisweep.engine.vectors import Lanes, gather, int32s, maximum, minimum, sqrt, where

EMPTY = np.float32(-1e30)  # the total of a slot without a child, which then never wins
_LARGEST_VARIANCE = 0.25


@inline
def is_plain(search: Search) -> bool:
    settings = search.player.settings
    has_extras = settings.selection == UCB1_TUNED or settings.bias_weight > 0
    return not (has_extras or settings.rave_k > 0 or search.offers_vary)


@inline
def plain_scores(page: Page, exploration: float) -> Lanes:
    """UCB1 for a page of children, arranged to need one root and one division."""
    return (page.total + exploration * sqrt(page.visits)) / page.visits


@inline
def full_scores(search: Search, index: int, lane: int, seat: int, parent_visits: int) -> Lanes:
    """The paper's equation 4, each term only when it is switched on."""
    settings, tree = search.player.settings, search.tree
    page, extras = tree.pages[index], tree.extras[index]
    per_visit = 1.0 / page.visits
    value = mean = page.total * per_visit
    root_log = tree.root_logs[parent_visits]
    spread = root_log * sqrt(per_visit)
    if settings.selection == UCB1_TUNED:
        known_mean = where(page.total > EMPTY, mean, 0.0)
        variance = maximum(extras.squares * per_visit - known_mean * known_mean, 0.0)
        spread *= sqrt(minimum(variance + np.sqrt(2.0) * spread, _LARGEST_VARIANCE))
    if settings.rave_k > 0:
        side = 1.0 if seat == search.seat else -1.0
        share = np.sqrt(settings.rave_k / (np.float32(3 * parent_visits) + settings.rave_k))
        rave = gather(search.rave.mean[seat], page.card, lane) * side
        value = where(rave == rave, mean + share * (rave - mean), mean)  # NaN: never laid yet
    score = value + search.k * spread
    if settings.bias_weight > 0:
        score += settings.bias_weight * extras.bias / (page.visits + 1.0)
    is_offered = (tree.offered[lane] >> int32s(page.choice)) & 1 == 1
    return where(is_offered & (page.total > EMPTY), score, EMPTY)
