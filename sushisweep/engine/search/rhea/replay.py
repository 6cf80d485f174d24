"""RHEA's generations, and the fitness of a plan. Every lane replays one plan at a time."""

import numpy as np

from sushisweep.agents.description import Rhea
from sushisweep.cards import CARDS, ROUNDS
from sushisweep.engine.calls import evaluate
from sushisweep.engine.game.rules import end_round, may_use_chopsticks, reveal
from sushisweep.engine.game.state import copy_game, hand_of, hand_size
from sushisweep.engine.search.decision import spend
from sushisweep.engine.search.determinisation import deal_next_round
from sushisweep.engine.search.policies.uniform import (
    propose_at_random,
    put_first_down,
    put_second_down,
)
from sushisweep.engine.search.rhea.evolution import (
    NO_GENE,
    NOT_SECOND,
    PAIRED,
    PLANS,
    Evolution,
    at_rank,
    breed,
    legal_gene,
    make_room_for_elites,
    mutate,
    sort_ranks,
)
from sushisweep.engine.search.workspace import Search
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES
from sushisweep.engine.simd.random_stream import set_key
from sushisweep.engine.simd.vectors import Lanes, Mask, any_of, each, int8s, where
from sushisweep.io.limits import HORIZON


@kernel
def evolve(search: Search) -> tuple[Lanes, Mask]:
    """The first pick of the fittest plan: its position, and whether a second card will follow."""
    evolution, settings = search.evolution, search.player.rhea
    budget = search.player.plan.budget
    size = settings.population_size
    elites = min(settings.elite_count, settings.population_size)
    end = elites + size + settings.child_count
    running = asked = search.decision.asked != 0
    _first_population(search)
    for _ in range(budget.most_iterations):
        if budget.allowance:
            running &= search.answer.spent < budget.allowance
        if search.caller.fault.has_happened or not any_of(running):
            break
        for lane in each(running):
            make_room_for_elites(evolution.populations[lane], elites, size, end)
            for rank in range(elites + size, end):
                breed(evolution.populations[lane], settings, elites, rank)
        for rank in range(elites, end):
            for lane in each(running):
                population = evolution.populations[lane]
                start = mutate(
                    evolution, population, at_rank(population, rank), settings.mutation_count
                )
                evolution.member[lane] = population.ranked[rank]
                evolution.start[lane] = start
            _replay(search, running)
            spend(search.answer, budget, search.playout.picks, int8s(0), running)
        for lane in each(running):
            sort_ranks(evolution.populations[lane], elites, end)
        search.answer.effort.iterations += running
    for lane in each(asked):
        sort_ranks(evolution.populations[lane], 0, size)
        evolution.chosen[lane] = at_rank(evolution.populations[lane], 0).genes[0]
        if settings.shift_left:
            _remember(evolution, lane, search.decision.participant[lane], size)
    position = evolution.chosen % PAIRED
    if search.decision.is_second_pick:
        position -= position > _first_position(search)
    return position, evolution.chosen >= PAIRED


@inline
def _remember(evolution: Evolution, lane: int, participant: int, size: int) -> None:
    kept = evolution.remembered[participant]
    kept.count = size
    for rank in range(size):
        kept.plans[rank].genes = at_rank(evolution.populations[lane], rank).genes


@kernel
def _first_position(search: Search) -> Lanes:
    """Where the card stands that the searcher has already picked."""
    game = search.determinisation.game
    position = int8s(0)
    for seat in each(search.decision.seats):
        hand = hand_of(game, search.rules, seat)
        for card in range(CARDS):
            position += where(
                (search.decision.seat == seat) & (game.seats[seat].first > card), hand[card], 0
            )
    return position


@kernel
def _first_population(search: Search) -> None:
    evolution, settings, decision = search.evolution, search.player.rhea, search.decision
    budget = search.player.plan.budget
    horizon = min(settings.horizon, HORIZON)
    making = decision.asked != 0
    evolution.used = LANES
    evolution.replays = 0
    for lane in each(making):
        population = evolution.populations[lane]
        population.seed = decision.seeds[lane]
        population.draws = 0
        evolution.states[lane].depth = 0
        for rank in range(PLANS):
            population.ranked[rank] = rank
        for rank in range(settings.population_size):
            member = population.members[rank]
            member.fitness = -np.inf
            member.genes = NO_GENE
            member.states[0] = lane
            if settings.shift_left and evolution.remembered[decision.participant[lane]].count:
                earlier = evolution.remembered[decision.participant[lane]].plans[rank].genes
                for index in range(horizon):  # as in TAG, the last gene stays too
                    member.genes[index] = earlier[min(index + 1, horizon - 1)]
    for rank in range(settings.population_size):
        evolution.member = rank
        evolution.start = 0
        _replay(search, making)
        is_timed = budget.iteration_cost > 0  # TAG counts only own picks as this population's calls
        spend(
            search.answer,
            budget,
            int8s(search.playout.picks if is_timed else evolution.gene),
            int8s(0),
            making,
        )
        if budget.allowance:
            making &= search.answer.spent < budget.allowance
        if not any_of(making):
            break


@kernel
def _own_pick(
    evolution: Evolution, settings: Rhea, size: int, paired_with: Lanes, due: Mask
) -> Mask:
    """Describe the state reached, then choose a gene. Returns the lanes whose plans go on."""
    horizon = min(settings.horizon, HORIZON)
    states = evolution.states
    evolution.chosen = where(due, paired_with, evolution.chosen)
    for lane in each(due):
        population = evolution.populations[lane]
        depth = evolution.depth[lane]
        if depth < evolution.retraced[lane]:
            reached = states[evolution.chain[lane][depth + 1]]
            evolution.chosen[lane] = reached.gene
            evolution.random_key[lane] = reached.random_key
            continue
        state = states[evolution.state[lane]]
        index = evolution.gene[lane]
        state.value = evolution.value[lane]
        state.size = size
        state.paired_with = evolution.chosen[lane]
        state.may_pair = evolution.may_pair[lane]
        evolution.is_open[lane] = 0
        evolution.chosen[lane] = NO_GENE
        if index < horizon and size:
            member = population.members[evolution.member[lane]]
            after = states[evolution.used]
            member.genes[index] = gene = legal_gene(population, state, member.genes[index])
            after.parent = evolution.state[lane]
            after.gene = gene
            after.depth = depth + 1
            after.random_key = evolution.random_key[lane] = (
                evolution.replays * (HORIZON + 1) + index
            )
            member.states[index + 1] = evolution.state[lane] = evolution.used
            evolution.used += 1
            evolution.gene[lane], evolution.chosen[lane] = index + 1, gene
            evolution.is_open[lane] = 1
    evolution.depth += due
    return due & (evolution.chosen != NO_GENE)


@kernel
def _value_states(search: Search, playing: Mask) -> None:
    evolution, game, decision = search.evolution, search.playout.game, search.decision
    evolution.value = evaluate(
        search.caller,
        search.player,
        game,
        search.rules,
        search.playout.stream,
        int8s(decision.seat),
        playing,
    )
    for seat in each(decision.seats):
        is_own = decision.seat == seat
        evolution.may_pair = where(
            is_own, int8s(may_use_chopsticks(game, search.rules, seat)), evolution.may_pair
        )


@kernel
def _play_turn(search: Search, is_root: bool, playing: Mask) -> Mask:
    """Opponents before the searcher use the key of its last pick, and the others this one's."""
    evolution, playout = search.evolution, search.playout
    decision, rules = search.decision, search.rules
    game, settings, size = playout.game, search.player.rhea, hand_size(playout.game, rules)
    _value_states(search, playing)
    earlier_key = evolution.random_key + 0
    was_counted = playing & (evolution.depth > evolution.retraced)
    if is_root and decision.is_second_pick:
        first = _first_position(search) + PAIRED
    else:
        playing = _own_pick(evolution, settings, size, int8s(NOT_SECOND), playing)
        first = int8s(evolution.chosen)
    pairing = playing & (first >= PAIRED)
    position = first % PAIRED
    counted = playing & (evolution.depth > evolution.retraced)
    playout.picks += counted
    if any_of(pairing):
        evolution.may_pair = 0
        playing &= ~pairing | _own_pick(evolution, settings, size, position, pairing)
        counted = playing & (evolution.depth > evolution.retraced)
        playout.picks += counted & pairing
    own_place = (
        decision.seat - playout.mover + where(decision.seat < playout.mover, rules.players, 0)
    )
    for seat in range(rules.players):
        proposal = playout.proposals[seat]
        is_own = decision.seat == seat
        is_before = seat - playout.mover + where(playout.mover > seat, rules.players, 0) < own_place
        set_key(playout.stream, decision.seeds, where(is_before, earlier_key, evolution.random_key))
        propose_at_random(proposal, playout.stream, game, rules, seat)
        playout.picks += where(
            ~is_own & where(is_before, was_counted, counted), proposal.wants_second + 1, 0
        )
        second = evolution.chosen - (evolution.chosen > position)
        proposal.picks[0].position = where(is_own, position, proposal.picks[0].position)
        proposal.picks[1].position = where(is_own, second, proposal.picks[1].position)
        proposal.wants_second = where(is_own, int8s(pairing), proposal.wants_second)
        put_first_down(proposal, game, rules, seat, playing)
        put_second_down(proposal, game, rules, seat, playing & (proposal.wants_second != 0))
    reveal(game, rules, playing)
    playout.mover = where(playout.mover == 0, rules.players - 1, playout.mover - 1)
    return playing


@kernel
def _replay(search: Search, running: Mask) -> None:
    """Retrace each lane's way to the cached state before gene `start`, and play on from there."""
    evolution, playout, rules = search.evolution, search.playout, search.rules
    game, states, settings = playout.game, evolution.states, search.player.rhea
    for lane in each(running):
        member = evolution.populations[lane].members[evolution.member[lane]]
        link = evolution.state[lane] = member.states[evolution.start[lane]]
        evolution.retraced[lane] = states[link].depth
        for depth in range(states[link].depth, 0, -1):
            evolution.chain[lane][depth] = link
            link = states[link].parent
    copy_game(game, search.determinisation.game, rules)
    evolution.gene = evolution.start
    evolution.depth = 0
    evolution.is_open = 0
    playout.mover = search.decision.seat
    playout.picks = 0
    evolution.replays += 1
    playing = running
    is_root = True
    while game.round < ROUNDS and any_of(playing):
        playing = _play_turn(search, is_root, playing)
        is_root = False
        if hand_size(game, rules) == 0:
            end_round(game, rules, playing)
            playout.mover = 0
            if game.round < ROUNDS:
                deal_next_round(search.determinisation, game, rules, playing)
    ended = running & (evolution.is_open != 0)
    if any_of(ended):
        _value_states(search, ended)
        _own_pick(evolution, settings, 0, int8s(NOT_SECOND), ended)
    for lane in each(running):
        member = evolution.populations[lane].members[evolution.member[lane]]
        member.length = evolution.gene[lane] - evolution.start[lane]
        fitness = np.float32(0)
        weight = np.float32(1)
        before = np.float32(0)
        for index in range(evolution.gene[lane]):
            value = states[member.states[index + 1]].value
            fitness += weight * (value - before)
            weight = weight * settings.discount
            before = value
        member.fitness = fitness
