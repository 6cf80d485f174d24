"""The engine's random numbers and rounding, so that the twin can make exactly the same search.

The engine has no generator. A random number is a hash of the search's seed, the playout's number
and the occasion on which it is drawn.
"""

import math

import numpy as np
from engine_bridge import root_visits
from in_cpython import DRAWS
from naive_game import NaiveGame
from naive_picks import KINDS, Pick, PickState
from naive_search import SAME_DEAL, NaiveDecision

from sushisweep.engine.call_frame import TIE_ROWS, tie_marks
from sushisweep.games.seating import SeatedAgent

PICK, IMPULSE, DEAL, TIE = range(4)  # what an occasion's number is for
# A file's own draws depend on what it is called for, and on the card or choice that it is given.
USES = ("value", "prior", "ranking", "greedy pick", "weighted pick", "select", "widen", "final")
LATER_USES = ("allow", "stop_rollout", "backup")
SUBJECTS = (*KINDS, "before", "bar")


def splitmix(label, seed=0):
    x = (seed + (label + 1) * 0x9E3779B97F4A7C15) % 2**64
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x = (x ^ x >> shift) * factor % 2**64
    return (x ^ x >> 31) >> 1


def mixed(seed, label):
    x = seed ^ label * 0x846CA68B % 2**32
    x = (x ^ x >> 16) * 0x7FEB352D % 2**32
    return (x ^ x >> 15) * 0x846CA68B % 2**32


class RandomStream:
    def __init__(self, seed, label):
        x = mixed(seed, label)
        self.low = (x ^ x >> 16) % 2**16
        self.high = x >> 16

    def bits(self, purpose, round_index, turn, seat, is_second=0):
        salt = splitmix((((round_index * 12 + turn) * 5 + seat) * 2 + is_second) * 4 + purpose)
        x = (self.low + salt) * 0x88B5 % 2**16
        x = ((x ^ x >> 8) + (self.high ^ salt >> 16)) * 0xDB2D % 2**16
        return ((x ^ x >> 7) + (self.low ^ salt >> 32)) * 0xA3D3 % 2**16

    def choice(self, options, *occasion):
        return options[self.bits(*occasion) * len(options) >> 16]


class Determinisation(NaiveGame):
    """A game whose hidden cards are guessed."""

    def __init__(self, game, seat, stream):
        vars(self).update(vars(game.copy()), stream=stream)
        hidden = [holder for holder in range(game.players) if not game.has_seen(seat, holder)]
        self.pile += [card for holder in hidden for card in self.hands[holder]]
        for holder in hidden:
            self.hands[holder] = [self.draw(holder, n) for n in range(game.size - game.turn)]

    def draw(self, seat, drawn):
        card = self.stream.choice(sorted(self.pile, key=KINDS.index), DEAL, self.round, drawn, seat)
        self.pile.remove(card)
        return card


def occasion(purpose, state):
    return purpose, state.game.round, state.game.turn, state.mover, state.is_second


class EngineNumbers:
    """For one voter. Statistics have single precision."""

    real = value = np.float32

    def __init__(self, agent, seed):
        self.parameters = parameters = agent.built_in
        self.seed = seed
        is_basic = parameters["search"] == "mcts"
        has_select = agent.has("select")
        self.has_basic_formula = is_basic and not has_select
        has_many_trees = not is_basic and parameters["opponent_tree"] == "multi_tree"
        is_decoupled = is_basic and parameters["opponent_model"] == "decoupled"
        has_urgency = not is_basic and not has_select and parameters["first_play_urgency"] < 1e6
        is_ordered = parameters["expansion"] != "random" or has_urgency
        shows_untried = any(map(agent.has, ("allow", "backup")))
        shows_untried |= ".children" in parameters["heuristic_source"]
        shows_priors = shows_untried and ".prior" in parameters["heuristic_source"]
        self.ranks_all_cards = is_ordered or has_many_trees or is_decoupled or shows_priors

    def begin_playout(self, start, number, deal, repeat=0):
        """`repeat` counts the rollouts from one leaf."""
        self.start = start
        self.stream = RandomStream(self.seed, number)
        if repeat:
            self.stream = RandomStream(self.stream.high << 16 | self.stream.low, repeat)
        game = Determinisation(start.game, start.mover, RandomStream(self.seed, deal))
        return PickState(game, start.mover, *start.face_down[start.mover])

    def state_at_root(self, start, iterations):
        """For the final choice, which sees the first guess at the hidden cards."""
        return self.begin_playout(start, iterations - 1, SAME_DEAL)

    def position_in_tag(self, pick, state):
        """A hand is rotated: alike in all playouts if the searcher has seen it, else by deal."""
        game, known = state.game, self.start.game
        holder = (state.mover + game.turn - known.turn) % game.players
        is_seen = game.round == known.round and known.has_seen(self.start.mover, holder)
        stream = RandomStream(self.seed, SAME_DEAL) if is_seen else game.stream
        size = len(state.cards_on_offer())
        offset = stream.choice(range(size), DEAL, game.round, game.turn, state.mover, 1)
        return (pick.position + offset) % size

    def exp(self, x):
        single = np.float32
        small = min(-x, single(40)) / single(64)
        power = ((small / single(3) + single(1)) * small / single(2) + single(1)) * small + single(
            1
        )
        for _ in range(6):
            power *= power
        assert math.isclose(1 / power, math.exp(x), rel_tol=1e-4, abs_tol=1e-6)
        return single(1) / power

    def choose(self, options, state):
        return self.stream.choice(options, *occasion(PICK, state))

    def happens(self, chance, state):
        return self.stream.bits(*occasion(IMPULSE, state)) < np.float32(chance) * 2**16

    def fraction(self, state):
        return (self.stream.bits(*occasion(IMPULSE, state)) + 0.5) / 2**16

    def fraction_for_weights(self, state):
        """The highest bit decides about chopsticks, so it is moved to the end."""
        highest, rest = divmod(self.stream.bits(*occasion(PICK, state)), 2**15)
        return (2 * rest + highest + 0.5) / 2**16

    def seed_file(self, use, state, seat, subject=None):
        if use == "prior" and self.ranks_all_cards:
            use = "ranking"
        if use in ("select", "widen", "final", "allow", "backup"):
            seat = 2 * seat + state.is_second
        if subject in SUBJECTS:
            subject = SUBJECTS.index(subject)
        group, number = divmod((*USES, *LATER_USES).index(use), len(USES))
        label = (((group * 4 + state.game.round) * 12 + state.game.turn) * 10 + seat) * len(USES)
        key = mixed(self.stream.high << 16 | self.stream.low, label + number)
        DRAWS.start(key, subject or 0)

    def highest(self, scores):
        top = max(scores.values())
        return [choice for choice, score in scores.items() if score == top]

    def best_child(self, scores, node, facts, state):
        """The last bits of a score break ties."""
        marked = {}
        for slot, (choice, child) in enumerate(node.children.items()):
            if choice in scores and self.has_basic_formula:
                score = self.ucb_in_single_precision(child, facts.by_choice[choice], facts)
                assert math.isclose(score, scores[choice], rel_tol=1e-5, abs_tol=1e-6)
                bits = np.float32(score + np.float32(1e-30)).view(np.int32)
                marked[choice] = np.int32((bits | 31) ^ slot).view(np.float32)
            elif choice in scores:
                score = min(max(scores[choice], -1e298), 1e298)
                bits = np.float64(score + 1e-300).view(np.int64)
                row = self.stream.bits(*occasion(PICK, state)) % TIE_ROWS
                mark = int(tie_marks()[row, slot])
                marked[choice] = np.int64(bits & -(2**10) | mark).view(np.float64)
        return max(marked, key=marked.get)

    def ucb_in_single_precision(self, child, child_facts, facts):
        single, parameters = np.float32, self.parameters
        is_tuned, rave_k = parameters["selection"] == "ucb1_tuned", parameters["rave_k"]
        end_factor = float(single(parameters["k_end_factor"]))
        k = single(single(parameters["k"]) * (1 + (end_factor - 1) * facts.progress))
        sqrt_log = single(math.sqrt(math.log(facts.visits + 1)))
        visits = single(child.visits)
        if not (is_tuned or rave_k or parameters["bias_weight"]):
            return (child.total + k * sqrt_log * np.sqrt(visits)) / visits
        per_visit = single(1) / visits
        value = child.total * per_visit
        bonus = sqrt_log * np.sqrt(visits) * per_visit
        if is_tuned:
            variance = max(child.squares * per_visit - value * value, single(0))
            bonus *= np.sqrt(min(variance + bonus * single(math.sqrt(2)), single(0.25)))
        if rave_k and child_facts.amaf_visits:
            share = single(math.sqrt(rave_k / (3 * facts.visits + rave_k)))
            value += share * (child_facts._amaf.total / single(child_facts.amaf_visits) - value)
        value += single(parameters["bias_weight"]) * child.prior / (visits + single(1))
        return value + k * bonus

    def final_choice(self, scores, iterations):
        top = max(scores.values())
        tied = [choice for choice, score in scores.items() if top - score <= 1e-14 * abs(top)]
        return RandomStream(self.seed, iterations - 1).choice(tied, TIE, 0, 0, 0)


def engine_decision(agent, game, seat, first=None):
    """Its outcome, and each voter's seed. With `first`, that card was picked with chopsticks.

    An outcome has the root's visits by voter, the card played, and whether a second follows.
    """
    seated = SeatedAgent(agent, game.position(seat, history=True), game.rules, 0)
    return next_decision(seated, agent.built_in["voters"], first)


def next_decision(seated, voters, first=None):
    card, wants_second = seated.ask(KINDS.index(first)) if first else seated.ask()
    visits = [root_visits(seated.engine, voter) for voter in range(voters)]
    outcome = [own for own in visits if own], KINDS[card], wants_second
    return outcome, seated.engine.search.decision.seeds[:voters].tolist()


def engine_and_twin(agent, game, seat, first=None):
    """The outcome of each."""
    engine, seeds = engine_decision(agent, game, seat, first)
    start = PickState(game, seat, Pick(0, first, wants_second=True) if first else None)
    twin = NaiveDecision(agent, start, [EngineNumbers(agent, seed) for seed in seeds])
    return engine, outcome_of(twin)


def outcome_of(twin):
    return [voter.root_visits() for voter in twin.voters], twin.pick.card, twin.pick.wants_second
