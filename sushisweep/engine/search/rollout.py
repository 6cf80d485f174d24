"""The rollout's picks. A policy proposes them, and the tree overrules those inside it."""

from sushisweep.agents.variants import Choices, RolloutPolicy
from sushisweep.engine.game.rules import BEYOND, end_turn, pick_and_lay
from sushisweep.engine.game.state import hand_of, hand_size
from sushisweep.engine.search.policies.features import compute_shared_features
from sushisweep.engine.search.policies.greedy import (
    propose_greedily,
    propose_second_greedily,
)
from sushisweep.engine.search.policies.learned import propose_as_learned, propose_second_as_learned
from sushisweep.engine.search.policies.mast import propose_by_mast
from sushisweep.engine.search.policies.uniform import (
    overrule,
    propose_at_random,
    put_first_down,
    put_second_down,
)
from sushisweep.engine.search.policies.weighted import propose_by_weight, propose_second_by_weight
from sushisweep.engine.search.progress import start_playout
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline
from sushisweep.engine.simd.vectors import Mask, any_of, each, int8s, where


@inline
def propose_positions(search: Search, seats: int, playing: Mask) -> None:
    """Begin a turn: what a set of seats would pick, by the policies that choose a position."""
    playout, player, rules, decision = search.playout, search.player, search.rules, search.decision
    game = playout.game
    policy = player.rollout.policy if hand_size(game, rules) > 1 else RolloutPolicy.UNIFORM.value
    playout.in_turn = playing
    playout.unproposed = 0 if _goes_by_position(policy) else seats
    if policy == RolloutPolicy.LEARNED:
        compute_shared_features(search.learned.features, game, rules)
    for seat in each(seats):
        proposal = playout.proposals[seat]
        propose_at_random(proposal, playout.stream, game, rules, seat)
        if policy == RolloutPolicy.MAST:
            deal_stream = search.determinisation.stream
            propose_by_mast(search.mast, player.mast, playout, deal_stream, decision, rules, seat)
        if playout.is_at_root and decision.is_second_pick:
            position, card = int8s(proposal.picks[0].position), int8s(game.seats[seat].first)
            overrule(proposal, 0, decision.seat == seat, position, card, int8s(1))


@inline
def _goes_by_position(policy: int) -> bool:
    return policy == RolloutPolicy.UNIFORM or policy == RolloutPolicy.MAST


@inline
def propose_cards(search: Search, seats: int) -> None:
    """The same by the policies that name a card, once in a turn for each seat.

    These are slow. So call this as late as possible, when the tree has made the most picks.
    """
    for seat in each(seats & search.playout.unproposed):
        _propose_card(search, seat)
    search.playout.unproposed &= ~seats


@inline
def _propose_card(search: Search, seat: int) -> None:
    playout, player, rules, caller = search.playout, search.player, search.rules, search.caller
    game, stream, proposal = playout.game, playout.stream, playout.proposals[seat]
    card, wants_second = int8s(proposal.picks[0].card), int8s(proposal.wants_second)
    from_tree = proposal.first_from_tree != 0
    lacks_second = (wants_second != 0) & (proposal.second_from_tree == 0)
    needed = (playout.in_turn != 0) & (~from_tree | lacks_second)
    if not any_of(needed):
        return
    if player.rollout.policy == RolloutPolicy.GREEDY:
        propose_greedily(proposal, search.greedy, caller, player, stream, game, rules, seat, needed)
    elif player.rollout.policy == RolloutPolicy.WEIGHTED:
        propose_by_weight(playout, search.weighted, caller, player, rules, seat, needed)
    else:
        is_own = search.decision.seat == seat
        propose_as_learned(proposal, search.learned, player, stream, game, rules, seat, is_own)
    proposal.picks[0].card = where(from_tree, card, proposal.picks[0].card)
    proposal.wants_second = where(from_tree, wants_second, proposal.wants_second)


@inline
def put_picks_down(search: Search, seats: int, playing: Mask) -> None:
    """In three loops, so that the processor works on several seats' second cards at once."""
    playout, rules, game = search.playout, search.rules, search.playout.game
    in_turn = playout.in_turn != 0
    for seat in each(seats):
        put_first_down(playout.proposals[seat], game, rules, seat, in_turn)
    for seat in each(seats):
        if any_of(in_turn & (playout.proposals[seat].wants_second != 0)):
            _propose_second(search, seat, playing)
    for seat in each(seats):
        proposal = playout.proposals[seat]
        put_second_down(proposal, game, rules, seat, in_turn & (proposal.wants_second != 0))


@inline
def _propose_second(search: Search, seat: int, playing: Mask) -> None:
    playout, player, rules, caller = search.playout, search.player, search.rules, search.caller
    game, proposal = playout.game, playout.proposals[seat]
    if player.rollout.policy == RolloutPolicy.GREEDY:
        propose_second_greedily(proposal, search.greedy, playout.stream, game, seat)
    elif player.rollout.policy == RolloutPolicy.LEARNED:
        propose_second_as_learned(proposal, search.learned, game, rules, seat)
    elif player.rollout.policy == RolloutPolicy.WEIGHTED:
        needed = playing & (proposal.wants_second != 0) & (proposal.second_from_tree == 0)
        propose_second_by_weight(playout, search.weighted, caller, player, rules, seat, needed)


@inline
def propose_at_root(search: Search) -> None:
    """For the searcher alone, in the position that it is asked about."""
    decision, asked = search.decision, search.decision.asked != 0
    start_playout(
        search.playout, search.determinisation.game, decision, search.player, search.rules, asked
    )
    propose_positions(search, decision.seats, asked)
    propose_cards(search, decision.seats)


@inline
def are_all_positions(search: Search) -> bool:
    """No pick of this turn names a card."""
    player = search.player
    is_resumed = search.playout.is_at_root and search.decision.is_second_pick
    return (
        _goes_by_position(player.rollout.policy)
        and player.expansion.choices == Choices.POSITIONS
        and not is_resumed
    )


@inline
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
