"""The rollout's picks. A policy proposes every seat's, and the tree overrules those inside it."""

from sushisweep.agents.variants import Choices, RolloutPolicy
from sushisweep.engine.calls import call_for_seat
from sushisweep.engine.game.rules import BEYOND, end_turn, pick_and_lay
from sushisweep.engine.game.state import hand_of, hand_size
from sushisweep.engine.player import grows_tree
from sushisweep.engine.search.policies.features import compute_shared_features
from sushisweep.engine.search.policies.greedy import (
    propose_greedily,
    propose_second_greedily,
)
from sushisweep.engine.search.policies.learned import propose_as_learned, propose_second_as_learned
from sushisweep.engine.search.policies.mast import propose_by_mast
from sushisweep.engine.search.policies.uniform import (
    propose_at_random,
    put_first_down,
    put_second_down,
)
from sushisweep.engine.search.policies.weighted import propose_by_weight
from sushisweep.engine.search.progress import start_playout
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.vectors import Mask, any_of, each, where
from sushisweep.heuristics.purposes import Purpose


@kernel
def propose_picks(search: Search, seats: int, playing: Mask) -> None:
    """What a set of seats would pick this turn if there were no tree."""
    playout = search.playout
    player = search.player
    rules = search.rules
    decision = search.decision
    game, stream, caller = playout.game, playout.stream, search.caller
    policy = player.rollout.policy if hand_size(game, rules) > 1 else RolloutPolicy.UNIFORM.value
    is_in_tree = (
        playout.is_at_root != 0
        and grows_tree(player)
        and hand_size(game, rules) - decision.is_second_pick > 1
    )
    if policy == RolloutPolicy.LEARNED:
        compute_shared_features(search.learned.features, game, rules)
    for seat in each(seats):
        proposal = playout.proposals[seat]
        is_own = decision.seat == seat
        propose_at_random(proposal, stream, game, rules, seat)
        # The tree always makes the root's pick, so only a second card would need the policy.
        open_lanes = playing & ~(is_own & (proposal.may_pair == 0) & is_in_tree)
        if policy == RolloutPolicy.GREEDY and any_of(open_lanes):
            propose_greedily(
                proposal, search.greedy, caller, player, stream, game, rules, seat, open_lanes
            )
        elif policy == RolloutPolicy.WEIGHTED and any_of(open_lanes):
            call_for_seat(
                caller, player, Purpose.WEIGHTED_PICK.value, game, stream, seat, open_lanes
            )
            propose_by_weight(playout, search.roulette, caller, rules, seat, 0, open_lanes)
        elif policy == RolloutPolicy.LEARNED:
            propose_as_learned(proposal, search.learned, player, stream, game, rules, seat, is_own)
        elif policy == RolloutPolicy.MAST:
            deal_stream = search.determinisation.stream
            propose_by_mast(search.mast, player.mast, playout, deal_stream, decision, rules, seat)
        if playout.is_at_root and decision.is_second_pick:
            proposal.picks[0].card = where(is_own, game.seats[seat].first, proposal.picks[0].card)
            proposal.wants_second |= is_own


@kernel
def put_picks_down(search: Search, seats: int, playing: Mask) -> None:
    playout, rules, game = search.playout, search.rules, search.playout.game
    for seat in each(seats):
        proposal = playout.proposals[seat]
        policy = search.player.rollout.policy
        put_first_down(proposal, game, rules, seat)
        if any_of(proposal.wants_second != 0):
            if policy == RolloutPolicy.GREEDY:
                propose_second_greedily(proposal, search.greedy, playout.stream, game, seat)
            elif policy == RolloutPolicy.LEARNED:
                propose_second_as_learned(proposal, search.learned, game, rules, seat)
            elif policy == RolloutPolicy.WEIGHTED:
                picking = playing & (proposal.wants_second != 0) & (proposal.second_from_tree == 0)
                propose_by_weight(playout, search.roulette, search.caller, rules, seat, 1, picking)
            put_second_down(proposal, game, rules, seat)


@inline
def propose_at_root(search: Search) -> None:
    """For the searcher alone, in the position that it is asked about."""
    decision, asked = search.decision, search.decision.asked != 0
    start_playout(
        search.playout, search.determinisation.game, decision, search.player, search.rules, asked
    )
    propose_picks(search, decision.seats, asked)


@inline
def are_all_positions(search: Search) -> bool:
    """No pick of this turn names a card."""
    player = search.player
    is_resumed = search.playout.is_at_root and search.decision.is_second_pick
    policy = player.rollout.policy
    return (
        (policy == RolloutPolicy.UNIFORM or policy == RolloutPolicy.MAST)
        and player.expansion.choices == Choices.POSITIONS
        and not is_resumed
    )


@kernel
def reveal_positions(search: Search, playing: Mask) -> None:
    """`put_picks_down` and `reveal` at once, which is quicker."""
    game, rules = search.playout.game, search.rules
    for seat in range(rules.players):
        proposal = search.playout.proposals[seat]
        first = proposal.picks[0].position
        second = proposal.picks[1].position
        second_at = where(
            playing & (proposal.wants_second != 0), second + (second >= first), BEYOND
        )
        pick_and_lay(
            game.seats[seat], hand_of(game, rules, seat), where(playing, first, BEYOND), second_at
        )
    end_turn(game, rules, playing)
