"""TAG's form of MAST, the move-average sampling technique (Finnsson and Bjornsson 2008).

Each seat has a table of actions. As in TAG, an action is a position in the hand, with or without
chopsticks, whatever card lies there. Its value Q is the mean of that seat's own evaluation over
all the times that it was taken. A rollout draws an action with a chance in proportion to

    exp(Q / temperature)

Our hands are sorted, so a position would tell the kind of card, which it does not in TAG. Each hand
is therefore rotated by a random offset. A hand that the searcher has seen keeps its offset for the
whole decision, and any other gets a new one with each determinisation.
"""

import numpy as np

from sushisweep.agents.description import Mast
from sushisweep.agents.variants import MastPicks
from sushisweep.cards import HAND_PLUS_PLAYERS, MAX_PLAYERS, MIN_PLAYERS
from sushisweep.engine.game.counters import POLICY_DRAW, counter, hand_order
from sushisweep.engine.game.state import Rules, hand_size, passes_until_each_sees
from sushisweep.engine.search.decision import Decision
from sushisweep.engine.search.progress import Playout
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import Struct, field, lanes, pointer
from sushisweep.engine.simd.random_stream import (
    RANDOM_RANGE,
    RandomStream,
    below,
    random_bits,
    set_key,
)
from sushisweep.engine.simd.vectors import (
    Lanes,
    Mask,
    Rows,
    any_of,
    each,
    floats,
    int8s,
    int32s,
    maximum,
    minimum,
    where,
)

POSITIONS = HAND_PLUS_PLAYERS - MIN_PLAYERS  # added to a position, if a second card will follow
ACTIONS = 2 * POSITIONS
_SQUARINGS = 6
_LARGEST_EXPONENT = 40.0  # a weight below exp(-40) is never drawn


class KeptTable(Struct):
    """One participant's, from its last decision."""

    visits = field(np.float32, MAX_PLAYERS, ACTIONS)
    totals = field(np.float32, MAX_PLAYERS, ACTIONS)


class MastTable(Struct):
    visits = lanes(np.float32, MAX_PLAYERS, ACTIONS)
    totals = lanes(np.float32, MAX_PLAYERS, ACTIONS)
    values = lanes(np.float32, MAX_PLAYERS, ACTIONS)
    taken = lanes(np.int8, MAX_PLAYERS, ACTIONS)  # how often, in this playout
    order_bits = lanes(np.uint16, MAX_PLAYERS)  # from which this turn's offsets follow
    running_sums = lanes(np.float32, ACTIONS)
    decision_stream = field(RandomStream)
    kept = pointer(KeptTable)  # by the decision's participant


@inline
def _update_value(table: MastTable, settings: Mast, seat: int, action: int) -> None:
    visits = table.visits[seat][action]
    mean = table.totals[seat][action] / maximum(visits, 1.0)
    table.values[seat][action] = where(visits > 0.0, mean, settings.default_value)
    table.taken[seat][action] = 0


@kernel
def start_mast(table: MastTable, settings: Mast, decision: Decision, players: int) -> None:
    """With decay, an action keeps its mean, and that share of its visits, rounded down."""
    set_key(table.decision_stream, decision.seeds, -1)
    for seat in range(players):
        for action in range(ACTIONS):
            table.visits[seat][action] = 0.0
            table.totals[seat][action] = 0.0
            for lane in each((decision.asked != 0) & (settings.decay > 0)):
                kept = table.kept[decision.participant[lane]]
                before = max(kept.visits[seat][action], np.float32(1))
                visits = np.float32(np.int32(kept.visits[seat][action] * settings.decay))
                table.visits[seat][action][lane] = visits
                table.totals[seat][action][lane] = kept.totals[seat][action] * visits / before
            _update_value(table, settings, seat, action)


@kernel
def keep_mast(table: MastTable, decision: Decision, voters: int, players: int) -> None:
    """The first voter's table is kept for the next decision."""
    for lane in each(decision.asked != 0):
        if lane % voters == 0:
            kept = table.kept[decision.participant[lane]]
            for seat in range(players):
                for action in range(ACTIONS):
                    kept.visits[seat][action] = table.visits[seat][action][lane]
                    kept.totals[seat][action] = table.totals[seat][action][lane]


@inline
def _exp_of_minus(x: Lanes) -> Lanes:
    """By a Taylor series for x / 64, squared six times. It is the same on every processor."""
    small = minimum(x, _LARGEST_EXPONENT) / (1 << _SQUARINGS)
    power = ((small / 3.0 + 1.0) * small / 2.0 + 1.0) * small + 1.0
    for _ in range(_SQUARINGS):
        power *= power
    return 1.0 / power


@inline
def _action(choice: int, size: int) -> int:
    return choice if choice < size else choice - size + POSITIONS


@kernel
def _draw(
    table: MastTable, settings: Mast, seat: int, size: int, may_pair: Mask, bits: Lanes
) -> Lanes:
    """A position in TAG's order, plus `size` if a second card will follow."""
    values = table.values[seat]
    choices = 2 * size if any_of(may_pair) else size
    top = floats(values[0])
    for choice in range(choices):
        is_legal = may_pair | (choice < size)
        top = where(is_legal, maximum(top, values[_action(choice, size)]), top)
    total = floats(0.0)
    for choice in range(choices):
        weight = _exp_of_minus((top - values[_action(choice, size)]) / settings.temperature)
        total += where(may_pair | (choice < size), weight, 0.0)
        table.running_sums[choice] = total
    mark = (floats(int32s(bits)) + 0.5) / RANDOM_RANGE * total
    drawn = int8s(0)
    for choice in range(choices - 1):
        drawn += table.running_sums[choice] <= mark
    return drawn


@inline
def _rotated(position: Lanes, offset: Lanes, size: int) -> Lanes:
    """For an offset from 0 to `size`."""
    return where(position + offset >= size, position + offset - size, position + offset)


@kernel
def propose_by_mast(
    table: MastTable,
    settings: Mast,
    playout: Playout,
    deal_stream: RandomStream,
    decision: Decision,
    rules: Rules,
    seat: int,
) -> None:
    """In place of the seat's random proposal, in the lanes where it uses MAST."""
    game, proposal = playout.game, playout.proposals[seat]
    known = decision.known.game
    is_seen = _was_seen(decision, rules, seat, game.turn - known.turn) & (game.round == known.round)
    label = hand_order(game.round, game.turn, seat)
    table.order_bits[seat] = where(
        is_seen, random_bits(table.decision_stream, label), random_bits(deal_stream, label)
    )
    is_own = decision.seat == seat
    uses_mast = (is_own & (settings.for_searcher != 0)) | (~is_own & (settings.for_opponents != 0))
    may_pair = proposal.may_pair != 0
    for is_second in range(2 if any_of(may_pair) else 1):
        size = hand_size(game, rules) - is_second
        draw = counter(POLICY_DRAW, game.round, game.turn, seat, is_second)
        bits = random_bits(playout.stream, draw)
        drawn = _draw(table, settings, seat, size, may_pair & (is_second == 0), bits)
        offset = below(table.order_bits[seat], int8s(size))
        position = _rotated(where(drawn >= size, drawn - size, drawn), int8s(size) - offset, size)
        pick = proposal.picks[is_second]
        pick.position = where(uses_mast, position, pick.position)
        if not is_second:
            proposal.wants_second = where(uses_mast, int8s(drawn >= size), proposal.wants_second)


@inline
def _was_seen(decision: Decision, rules: Rules, seat: int, turns_ahead: int) -> Mask:
    """Whether the searcher has seen the hand that this seat will hold, later in the same round."""
    holder = (seat + max(turns_ahead, 0)) % rules.players
    return passes_until_each_sees(rules, decision.seat, holder) <= decision.known.game.turn


@kernel
def note_actions(
    table: MastTable,
    settings: Mast,
    playout: Playout,
    rules: Rules,
    is_second: int,
    in_tree: Mask,
    in_rollout: Mask,
) -> None:
    """Count the picks that the movers have just made."""
    size = hand_size(playout.game, rules) - is_second
    counted = in_tree & (settings.learns_from != MastPicks.ROLLOUT)
    counted |= in_rollout & (settings.learns_from != MastPicks.TREE)
    for seat in each(playout.movers):
        proposal = playout.proposals[seat]
        offset = below(table.order_bits[seat], int8s(size))
        action = _rotated(int8s(proposal.picks[is_second].position), offset, size)
        action += where((proposal.wants_second != 0) & (is_second == 0), POSITIONS, 0)
        moving = counted & (playout.mover == seat)
        for other in range(ACTIONS):
            table.taken[seat][other] += moving & (action == other)


@kernel
def back_up_mast(table: MastTable, settings: Mast, values: Rows, players: int) -> None:
    """`values` has each seat's own evaluation, even in a paranoid search."""
    for seat in range(players):
        for action in range(ACTIONS):
            times = floats(table.taken[seat][action])
            table.visits[seat][action] += times
            table.totals[seat][action] += times * values[seat]
            _update_value(table, settings, seat, action)
