"""RHEA's populations, and TAG's ways to select, cross and mutate them, one lane at a time.

A plan is a list of own picks, each with the state before it. TAG caches those states and crosses
them with the genes. Here a state is a link in a chain of picks and keys, which replays it exactly.
"""

import numpy as np

from sushisweep.agents.description import Rhea
from sushisweep.agents.variants import Crossover, ParentSelection
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES, Struct, field, lanes, pointer
from sushisweep.engine.simd.random_stream import random_below
from sushisweep.io.limits import HORIZON, POPULATION

PAIRED = 16  # added to a gene's position when a second card is to follow
NO_GENE = -1
NOT_SECOND = -1
PLANS = 3 * POPULATION  # elites, parents and children


class State(Struct):
    """The game when the searcher is next to pick."""

    parent = field(np.int32)  # the state that `gene` was played in
    random_key = field(np.int32)  # of the opponents' random picks from there to here
    value = field(np.float32)
    gene = field(np.int8)
    depth = field(np.int8)  # own picks since the root
    size = field(np.int8)  # of the hand
    paired_with = field(np.int8)  # before a second pick, the first's position
    may_pair = field(np.int8)


class Genes(Struct):
    genes = field(np.int8, HORIZON + 1)


class Individual(Struct):
    fitness = field(np.float32)
    length = field(np.int32)  # the genes last replayed; a copy keeps only these
    genes = field(np.int8, HORIZON + 1)
    states = field(np.int32, HORIZON + 1)


class Population(Struct):
    """One lane's. Ranks from 0 are the elites' copies, then come the parents, then the children."""

    seed = field(np.int64)
    draws = field(np.int64)
    ranked = field(np.int32, PLANS)
    members = field(Individual, PLANS)


class Remembered(Struct):
    """One seat's population between its decisions, for `shift_left`."""

    count = field(np.int32)
    plans = field(Genes, POPULATION)


class Evolution(Struct):
    populations = pointer(Population)
    states = pointer(State)  # of all lanes; a lane's root has the lane's number
    remembered = pointer(Remembered)  # by the decision's participant
    used = field(np.int32)
    replays = field(np.int32)
    # The replay in hand.
    member = lanes(np.int32)
    gene = lanes(np.int8)  # the next to play
    start = lanes(np.int8)  # the first that it plays
    state = lanes(np.int32)
    depth = lanes(np.int8)
    retraced = lanes(np.int8)  # the own picks that lead to the cached state
    chain = field(np.int32, LANES, HORIZON + 1)  # and the states on the way
    random_key = lanes(np.int32)
    chosen = lanes(np.int8)
    is_open = lanes(np.int8)  # 1 while `state` still waits to be described
    may_pair = lanes(np.int8)
    value = lanes(np.float32)


@inline
def draw(population: Population, count: int) -> int:
    population.draws += 1
    return random_below(population.seed, population.draws, count)


@inline
def at_rank(population: Population, rank: int) -> Individual:
    return population.members[population.ranked[rank]]


@kernel
def legal_gene(population: Population, state: State, gene: int) -> int:
    """The gene if it is legal in the state, and otherwise any that is."""
    position = gene % PAIRED
    if (
        gene != NO_GENE
        and position < state.size
        and position != state.paired_with
        and (gene < PAIRED or state.may_pair)
    ):
        return gene
    if state.paired_with != NOT_SECOND:
        position = draw(population, state.size - 1)
        return position + (position >= state.paired_with)
    choice = draw(population, 2 * state.size if state.may_pair else state.size)
    return choice if choice < state.size else choice - state.size + PAIRED


@kernel
def sort_ranks(population: Population, start: int, end: int) -> None:
    """The fittest first; equals keep their order."""
    ranked = population.ranked
    for rank in range(start + 1, end):
        member = ranked[rank]
        place = rank
        while (
            place > start
            and at_rank(population, place - 1).fitness < population.members[member].fitness
        ):
            ranked[place] = ranked[place - 1]
            place -= 1
        ranked[place] = member


@kernel
def make_room_for_elites(population: Population, elites: int, size: int, plans: int) -> None:
    """Sort the survivors, move them behind the elites' ranks, and copy the best into those."""
    sort_ranks(population, 0, size)
    ranked = population.ranked
    for _ in range(elites):
        spare = ranked[plans - 1]
        for rank in range(plans - 1, 0, -1):
            ranked[rank] = ranked[rank - 1]
        ranked[0] = spare
    for rank in range(elites):
        _copy(at_rank(population, rank), at_rank(population, elites + rank))


@kernel
def _copy(target: Individual, source: Individual) -> None:
    target.fitness = source.fitness
    target.length = source.length
    target.genes = NO_GENE
    for index in range(source.length):
        target.genes[index] = source.genes[index]
        target.states[index] = source.states[index]


@kernel
def _parent(population: Population, settings: Rhea, start: int, end: int) -> int:
    count = end - start
    if settings.parent_selection == ParentSelection.TOURNAMENT:
        best = start + draw(population, count)
        for _ in range(settings.tournament_size - 1):
            rival = start + draw(population, count)
            if at_rank(population, rival).fitness > at_rank(population, best).fitness:
                best = rival
        return best
    rank = 0
    left = draw(population, count * (count + 1) // 2) - count
    while left > 0:
        rank += 1
        left -= count - rank
    return start + rank


@kernel
def breed(population: Population, settings: Rhea, start: int, rank: int) -> None:
    """A child at `rank`, of parents from the ranks before it, back to `start`."""
    if settings.parent_selection != ParentSelection.TOURNAMENT:
        sort_ranks(population, start, rank)
    first = at_rank(population, _parent(population, settings, start, rank))
    second = at_rank(population, _parent(population, settings, start, rank))
    child = at_rank(population, rank)
    kind = settings.crossover
    shared = min(first.length, second.length)
    _copy(child, first)
    tail = (
        shared // 2
        if kind == Crossover.ONE_POINT
        else shared // 3
        if kind == Crossover.TWO_POINT
        else 0
    )
    for index in range(
        shared if kind == Crossover.UNIFORM else tail if kind == Crossover.TWO_POINT else 0
    ):
        if kind == Crossover.TWO_POINT or draw(population, 2):
            child.genes[index] = second.genes[index]
            child.states[index] = second.states[index]
    for back in range(1, tail + 1):
        to = child.length - back
        source = second.length - back
        child.genes[to] = second.genes[source]
        child.states[to] = second.states[source]


@kernel
def mutate(evolution: Evolution, population: Population, member: Individual, mutations: int) -> int:
    """Returns the earliest gene that changed, from which the plan must be replayed."""
    earliest = HORIZON
    for _ in range(mutations):
        index = draw(population, member.length)
        member.genes[index] = legal_gene(
            population, evolution.states[member.states[index]], NO_GENE
        )
        earliest = min(earliest, index)
    return earliest
