"""A slow twin of RHEA. Like TAG it caches whole games with each plan, where the engine replays."""

import copy
from dataclasses import dataclass, field, replace

import naive_evaluation
import numpy as np
from engine_numbers import PICK, Determinisation, RandomStream, splitmix
from naive_picks import KINDS

PAIRED, GENES = 16, 61
F = np.float32


@dataclass
class State:
    """The searcher is next to pick."""

    game: Determinisation
    opener: int  # of this turn
    stream_label: int = 0  # of the opponents who pick before the searcher
    first: int | None = None  # the position already picked, if a second card is due


@dataclass
class Plan:
    states: dict
    genes: dict = field(default_factory=dict)
    length: int = 0
    fitness: float = 0

    def copy(self):
        kept = [{i: part[i] for i in range(self.length)} for part in (self.states, self.genes)]
        return Plan(*kept, self.length, self.fitness)


def by_fitness(plans):
    return sorted(plans, key=lambda plan: -plan.fitness)


def may_pair(game, seat):
    return "chopsticks" in game.tables[seat] and len(game.hands[seat]) > 1


class NaiveRhea:
    def __init__(self, agent, game, seat, seed):
        self.p, self.seat, self.seed, self.draws, self.replays = agent, seat, seed, 0, 0
        self.root = State(Determinisation(game, seat, RandomStream(seed, -1)), seat)

    def survivors(self):
        """The fitness and first gene of each, the best first."""
        size, elites = self.p["population_size"], self.p["elite_count"]
        plans = [self.replayed(Plan({0: self.root}), 0) for _ in range(size)]
        for _ in range(self.p["iterations"]):
            plans = by_fitness(plans)
            kept = [plan.copy() for plan in plans[:elites]]
            for _ in range(self.p["child_count"]):
                plans = by_fitness(plans) if self.p["parent_selection"] == "rank" else plans
                plans.append(self.child(self.parent(plans), self.parent(plans)))
            plans = [self.replayed(plan, self.mutate(plan)) for plan in plans]
            plans = kept + by_fitness(plans)[: size - elites]
        return [(plan.fitness, plan.genes[0]) for plan in by_fitness(plans)]

    def below(self, count):
        self.draws += 1
        return (splitmix(self.draws, self.seed) >> 31) * count >> 32

    def parent(self, plans):
        if self.p["parent_selection"] == "tournament":
            drawn = [plans[self.below(len(plans))] for _ in range(self.p["tournament_size"])]
            return by_fitness(drawn)[0]
        count = len(plans)
        tickets = [0] + [rank for rank in range(count) for _ in range(count - rank)]
        return plans[tickets[self.below(len(tickets) - 1)]]

    def child(self, first, second):
        child, shared, kind = first.copy(), min(first.length, second.length), self.p["crossover"]
        tail = {"one_point": shared // 2, "two_point": shared // 3}.get(kind, 0)
        taken = [(i, i) for i in range(shared * (kind == "uniform")) if self.below(2)]
        taken += [(i, i) for i in range(tail * (kind == "two_point"))]
        taken += [(child.length - back, second.length - back) for back in range(1, tail + 1)]
        for to, source in taken:
            child.genes[to], child.states[to] = second.genes[source], second.states[source]
        return child

    def mutate(self, plan):
        changed = []
        for _ in range(self.p["mutation_count"]):
            changed.append(index := self.below(plan.length))
            plan.genes[index] = self.legal(plan.states[index], None)
        return min(changed)

    def legal(self, state, gene):
        genes = [at for at in range(len(state.game.hands[self.seat])) if at != state.first]
        if state.first is None and may_pair(state.game, self.seat):
            genes += [at + PAIRED for at in genes]
        return gene if gene in genes else genes[self.below(len(genes))]

    def replayed(self, plan, start):
        self.replays, index = self.replays + 1, start
        while index < self.p["horizon"] and not plan.states[index].game.over:
            state = plan.states[index]
            plan.genes[index] = gene = self.legal(state, plan.genes.get(index))
            plan.states[index + 1] = self.after(state, gene, self.replays * GENES + index)
            index += 1
        plan.length, plan.fitness, weight, before = index - start, F(0), F(1), F(0)
        for state in map(plan.states.get, range(1, index + 1)):
            value = F(naive_evaluation.evaluate(self.p, state.game, self.seat))
            plan.fitness += weight * (value - before)
            weight, before = weight * F(self.p["discount"]), value
        return plan

    def after(self, state, gene, stream_label):
        if gene >= PAIRED:
            return replace(state, first=gene - PAIRED)
        game, moves = copy.deepcopy(state.game), []
        order = [(state.opener + place) % game.players for place in range(game.players)]
        for seat in range(game.players):
            hand = sorted(game.hands[seat], key=KINDS.index)
            if seat == self.seat:
                moves.append([hand[at] for at in (state.first, gene) if at is not None])
                continue
            is_before = order.index(seat) < order.index(self.seat)
            stream = RandomStream(self.seed, state.stream_label if is_before else stream_label)
            occasion = PICK, game.round, game.turn, seat
            choice = stream.choice(range(len(hand) * (1 + may_pair(game, seat))), *occasion)
            is_pair, position = divmod(choice, len(hand))
            moves.append(
                [hand.pop(position), *([stream.choice(hand, *occasion, 1)] if is_pair else [])]
            )
        game.play(moves)
        return State(game, order[-1] if game.turn else 0, stream_label)
