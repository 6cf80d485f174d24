"""A slow twin of the tree search: textbook MCTS on one game, from the agent's raw parameters.

The engine and the exported Java player must both make the same picks as this. Each comes with its
own `numbers`, which give the twin that search's random draws, guessed hands and precision: see
engine_numbers.py and java_numbers.py.

A choice is an edge of the tree. It is numbered by its position in the hand, or by its kind of card
where hands vary. The choices that use chopsticks are numbered after all the others.
"""

import itertools
import math
from collections import Counter, defaultdict
from types import SimpleNamespace

from naive_files import Files
from naive_formulas import basic_mcts_score, full_mcts_score
from naive_mast import Mast
from naive_picks import KINDS
from naive_rollouts import Rollout, rollout_pick

from sushisweep.agents.parameters import PARAMETERS
from sushisweep.games.move_graph import position_graph
from sushisweep.games.positions import read_position

IMPLEMENTED_CHOICES = {
    "search": ("mcts", "tag_mcts"),
    "selection": ("ucb1", "ucb1_tuned"),
    "expansion": ("random", "best_first", "select"),
    "opponent_model": ("adversary", "selfish", "max_n", "decoupled"),
    "root_policy": ("ucb", "halving"),
    "action_graph": ("off", "exact", "dominance", "heuristic"),
    "rollout_until": ("length", "round", "game"),
    "rollout_policy": ("random", "heuristic", "guided"),
    "tree_policy": ("ucb", "ucb_tuned", "alpha_go"),
    "final_choice": ("simple", "robust"),
    "opponent_tree": ("one_tree", "self_only", "multi_tree"),
    "rollout_unit": ("pick", "turn", "round"),
    "rollout_termination": ("exact", "end_turn", "end_round", "end_action", "start_action"),
    "rollout_type": ("random", "mast"),
    "opponent_rollout_type": ("same", "random", "mast"),
    "mast": ("both", "rollout", "tree"),
}
IMPLEMENTED_AT_ANY_VALUE = {
    "iterations",
    "budget_calls",
    "voters",
    "k",
    "k_end_factor",
    "rave_k",
    "bias_weight",
    "normalise_rewards",
    "max_depth",
    "information_set",
    "paranoid",
    "graph_widening",
    "preferences",
    "rollout_length",
    "rollout_per_player",
    "rollouts_per_leaf",
    "first_play_urgency",
    "mast_temperature",
    "mast_default",
    "mast_decay",
    "without",
    "own_randomness",
    "opponent_randomness",
    "evaluation",
    "heuristic",
    "heuristic_source",
}
IMPLEMENTED_FUNCTIONS = {
    "evaluate",
    "card_value",
    "second_card_bar",
    "rollout_weight",
    "select",
    "widen",
    "final",
}
SAME_DEAL = -1  # in place of an iteration's number, for the deal that all iterations share


def refuse_unimplemented(agent):
    parameters = agent.built_in
    missing = []
    for name, parameter in PARAMETERS.items():
        value = parameters[name]
        is_known = name in IMPLEMENTED_AT_ANY_VALUE or value in IMPLEMENTED_CHOICES.get(name, ())
        is_keyword = bool(parameter.file)  # of a shipped file, which Python runs
        if not is_known and not is_keyword and value != parameter.default:
            missing.append(f"{name} = {value!r}")
    if parameters["root_policy"] == "halving" and not parameters["iterations"]:
        missing.append("root_policy = 'halving' without a budget in iterations")
    if agent.file:
        missing += [f"{name}()" for name in agent.file.functions.keys() - IMPLEMENTED_FUNCTIONS]
    if missing:
        raise NotImplementedError(f"the twin in naive_search.py lacks {', '.join(missing)}")


class NaiveDecision:
    """The voters take turns until the budget is spent, and then agree on a pick."""

    def __init__(self, agent, start, numbers, earlier=None):
        """`numbers` has an entry for each voter. `earlier` is this agent's last decision."""
        refuse_unimplemented(agent)
        self.parameters = agent.built_in
        kept = earlier.voters[0].mast.table if earlier else {}
        searches = [NaiveSearch(agent, start, own, kept) for own in numbers]
        for search in itertools.cycle(searches):
            search.iterate()
            if self.is_budget_spent(searches):
                break
        self.voters = [search for search in searches if search.iterations]
        has_final = "final" in self.voters[0].files.own
        self.pick = self.best_by_final() if has_final else self.most_voted()

    def is_budget_spent(self, searches):
        if self.parameters["iterations"]:
            return sum(search.iterations for search in searches) >= self.parameters["iterations"]
        return sum(search.picks for search in searches) > self.parameters["budget_calls"]

    def most_voted(self):
        """Copies of a card are one move. A tie goes to the earlier voter."""
        picks = [voter.best_pick() for voter in self.voters]
        votes = Counter((pick.card, pick.wants_second) for pick in picks)
        return max(picks, key=lambda pick: votes[pick.card, pick.wants_second])

    def best_by_final(self):
        """A choice's score is the mean over the voters that tried it."""
        scores = defaultdict(list)
        for voter in self.voters:
            for choice, score in voter.final_scores().items():
                scores[choice].append(score)
        means = {choice: sum(own) / len(own) for choice, own in scores.items()}
        return self.voters[0].pick_with_highest(means)


class Node:
    """The statistics of a choice, for the seat that made it, and the choices that follow it."""

    def __init__(self, zero, mover=None, card=None, prior=0):
        self.mover = mover
        self.card = card
        self.prior = prior
        self.visits = 0
        self.total = zero
        self.squares = zero
        self.searchers_total = zero
        self.children = {}
        self.choices_made = 0  # here, by the playouts that went on in the tree
        self.times_legal = Counter()  # of each choice, among those

    @property
    def visits_as_parent(self):
        """Unless it is a root, a node was first visited as a leaf."""
        return self.choices_made + (self.mover is not None)


class JointNode:
    """A turn of decoupled UCT: a Node for each seat, and a child for each joint move."""

    def __init__(self, zero, players):
        self.seats = [Node(zero) for _ in range(players)]
        self.children = {}


class NaiveSearch:
    """One voter's tree. It holds statistics only, so each playout replays its path."""

    def __init__(self, agent, start, numbers, kept_by_mast):
        self.agent = agent
        self.parameters = parameters = agent.built_in
        self.start = start
        self.seat = start.mover
        self.numbers = numbers
        self.zero = numbers.real(0)
        self.amaf = {}  # by seat and card, the playouts in which it was laid and their total value
        self.files = Files(agent, start, self.amaf, numbers)
        self.mast = Mast(parameters, numbers, self.seat, kept_by_mast)
        self.joint_root = JointNode(self.zero, start.game.players)
        self.roots = self.joint_root.seats
        self.root = self.roots[self.seat]
        self.iterations = 0
        self.picks = 0  # simulated, for a budget of calls
        self.values_seen = set()

        self.is_full_mcts = parameters["search"] == "tag_mcts"
        is_basic = not self.is_full_mcts
        self.opponent_tree = parameters["opponent_tree"] if self.is_full_mcts else None
        self.is_selfish = is_basic and parameters["opponent_model"] == "selfish"
        self.is_decoupled = is_basic and parameters["opponent_model"] == "decoupled"
        self.values_all_seats = self.is_full_mcts or parameters["opponent_model"] in (
            "max_n",
            "decoupled",
        )
        self.expansion = parameters["expansion"]
        has_urgency = self.is_full_mcts and parameters["first_play_urgency"] < 1e6
        if has_urgency and self.expansion == "random" and "select" not in self.files.own:
            self.expansion = "select"
        self.has_graph = is_basic and parameters["action_graph"] != "off"
        self.is_halving = is_basic and parameters["root_policy"] == "halving"
        hands_vary = parameters["information_set"] or self.is_selfish or self.is_halving
        self.is_by_kind = is_basic and (hands_vary or self.has_graph or self.is_decoupled)
        self.root_choices = self.choices(self.root, start)
        self.survivors = list(self.root_choices)
        self.schedule = self.sequential_halving()

    def iterate(self):
        """One way down the tree, the rollouts from its leaf, and one backup of their mean."""
        number, first_choice = next(self.schedule) if self.is_halving else (self.iterations, None)
        deal = number if self.parameters["information_set"] else SAME_DEAL
        state = self.numbers.begin_playout(self.start, number, deal)
        rollout = Rollout(self, state)
        self.mast_keys = []  # of the tree's picks
        if self.opponent_tree == "multi_tree":
            path = self.follow_each_seats_tree(state, rollout)
        elif self.is_decoupled:
            path = self.pick_at_once(state, first_choice)
        else:
            path = self.tree_policy(state, first_choice)
        to_leaf = [pick for _, pick in state.played]
        self.picks += len(to_leaf)
        count = self.parameters["rollouts_per_leaf"]
        totals = [self.zero] * state.game.players
        for repeat in range(count):
            if repeat:
                state = self.numbers.begin_playout(self.start, number, deal, repeat)
                for pick in to_leaf:
                    state.play(pick)
                rollout = Rollout(self, state)
            for seat, value in self.roll_out(state, rollout).items():
                totals[seat] += value
            self.picks += len(state.played) - len(to_leaf)
        self.back_up(path, [total / self.numbers.real(count) for total in totals])
        self.iterations += 1

    def roll_out(self, state, rollout):
        """Returns each seat's reward."""
        if self.opponent_tree == "self_only":
            self.let_opponents_pick(state)
        while not rollout.is_finished():
            rollout.step()
        rewards = self.evaluate(state, rollout)
        for seat, card in state.revealed:
            visits, total = self.amaf.get((seat, card), (self.zero, self.zero))
            self.amaf[seat, card] = visits + 1, total + rewards[seat]
        return rewards

    # The way down the tree

    def tree_policy(self, state, first_choice):
        """Down to a new leaf. Returns the nodes on the way, without the root."""
        node = self.root
        path = []
        for _ in range(self.parameters["max_depth"]):
            if self.opponent_tree == "self_only":
                self.let_opponents_pick(state)
            if self.is_past_horizon(state):
                break
            if self.is_selfish and state.mover != self.seat:
                state.play(rollout_pick(self, state))
                continue
            node = self.step(node, state, len(path), None if path else first_choice)
            path.append(node)
            if not node.visits:
                break
        return path

    def let_opponents_pick(self, state):
        """Under TAG's SelfOnly, these picks belong neither to the tree nor to the rollout."""
        while state.mover != self.seat and not state.game.over:
            state.play(rollout_pick(self, state))

    def pick_at_once(self, state, first_choice):
        """Decoupled UCT. Each seat picks at its own node, and the joint move leads on."""
        joint = self.joint_root
        path = []
        for depth in itertools.count():
            if len(path) >= self.parameters["max_depth"] or self.is_past_horizon(state):
                break
            move = []
            for _ in joint.seats:
                node = self.step(
                    joint.seats[state.mover], state, depth, None if path else first_choice
                )
                path.append(node)
                if state.is_second:
                    node = self.step(node, state, depth)
                    path.append(node)
                move.append(node)
            if tuple(move) not in joint.children:
                joint.children[tuple(move)] = JointNode(self.zero, state.game.players)
                break
            joint = joint.children[tuple(move)]
        return path

    def follow_each_seats_tree(self, state, rollout):
        """TAG's MultiTree. A seat's picks are the rollout's once it has left its own tree."""
        paths = [[root] for root in self.roots]
        while True:
            path = paths[state.mover]
            depth = len(path) - 1
            is_at_leaf = depth > 0 and not path[-1].visits
            if is_at_leaf or depth > self.parameters["max_depth"]:
                rollout.step()
            else:
                path.append(self.step(path[-1], state, depth))
            if rollout.is_finished():
                return [node for path in paths for node in path[1:]]

    def is_past_horizon(self, state):
        ends_with_round = not self.is_full_mcts and self.parameters["rollout_until"] == "round"
        return state.game.over or (ends_with_round and state.game.round > self.start.game.round)

    def step(self, node, state, depth, choice=None):
        """Expands the node, or else selects a child. Plays that pick, and returns the child."""
        if choice is None:
            offered = self.choices(node, state)
            if node is self.root:
                self.root_choices = offered  # the action graph may have let more in
            facts = self.node_facts(node, state, depth, offered)
            added = self.expand(node, state, offered, facts)
            if added and self.expansion != "select":
                choice = added[0]
            else:
                choice = self.select(node, state, offered, facts)
        else:
            offered = self.root_choices
            if choice not in node.children:
                self.add_child(node, state, choice, offered[choice])
        node.choices_made += 1
        node.times_legal.update(self.legal_choices(state).keys())
        self.mast_keys.append(self.mast.key(state, offered[choice]))
        state.play(offered[choice])
        return node.children[choice]

    def choices(self, node, state):
        """Each choice on offer, with its pick."""
        choices = self.legal_choices(state)
        if self.has_graph:
            return {choice: choices[choice] for choice in self.unpruned(node, state)}
        return choices

    def legal_choices(self, state):
        legal = state.legal_picks()
        singles = len(KINDS) if self.is_by_kind else len(state.cards_on_offer())
        choices = {}
        for pick in legal:
            number = pick.kind if self.is_by_kind else pick.position
            choices.setdefault(number + singles * pick.wants_second, pick)
        return choices

    def unpruned(self, node, state):
        """The choices that begin a source of the action graph, and those let back in since."""
        position = read_position(state.game.position(state.mover), state.game.rules)
        layers = []
        for moves in position_graph(self.agent, position).layers():
            if state.is_second:
                first = state.face_down[state.mover][0].kind
                layer = {move[1] for move in moves if len(move) == 2 and move[0] == first}
            else:
                layer = {move[0] + len(KINDS) * (len(move) - 1) for move in moves}
            if layer:
                layers.append(sorted(layer))
        in_order = list(dict.fromkeys(itertools.chain(*layers)))
        widening = self.parameters["graph_widening"]
        let_back_in = node.visits_as_parent // widening if widening else 0
        return sorted(in_order[: len(layers[0]) + let_back_in])

    # Expansion

    def expand(self, node, state, offered, facts):
        """Adds one child, or for `select` all that there is room for. Returns their choices."""
        expansion = self.expansion
        untried = [choice for choice in offered if choice not in node.children]
        room = len(untried)
        if untried and "widen" in self.files.own:
            width = max(self.files.of_tree("widen", state, None, facts), 1)
            already_open = len(offered) - len(untried)
            room = min(room, math.ceil(min(width, len(offered))) - already_open)
        all_fit = room == len(untried)
        added = []
        for _ in range(room if expansion == "select" else min(room, 1)):
            if expansion == "random":
                candidates = untried
            elif expansion == "select" and all_fit:
                candidates = untried[:1]
            else:
                priors = {choice: self.prior(state, offered[choice]) for choice in untried}
                candidates = self.numbers.highest(priors)
            choice = self.numbers.choose(candidates, state)
            self.add_child(node, state, choice, offered[choice])
            untried.remove(choice)
            added.append(choice)
        return added

    def add_child(self, node, state, choice, pick):
        prior = self.numbers.real(self.prior(state, pick))
        node.children[choice] = Node(self.zero, state.mover, pick.card, prior)

    def prior(self, state, pick):
        parameters = self.parameters
        is_ranked = self.expansion != "random"
        is_read = parameters["bias_weight"] or "prior" in parameters["heuristic_source"]
        return self.files.prior(state, pick.card) if is_ranked or is_read else 0  # it is slow

    # Selection

    def select(self, node, state, offered, facts):
        candidates = [choice for choice in offered if choice in node.children]
        if len(state.legal_picks()) == 1:
            return candidates[0]
        scores = {}
        for choice in candidates:
            child = self.child_facts(node, choice)
            if "select" in self.files.own:
                scores[choice] = self.files.of_tree("select", state, choice, child, facts)
            elif self.is_full_mcts:
                scores[choice] = full_mcts_score(self.parameters, child, facts)
            else:
                scores[choice] = basic_mcts_score(self.parameters, child, facts)
        return self.numbers.best_child(scores, node, facts, state)

    def node_facts(self, node, state, depth, offered):
        """The `node` of a file's functions."""
        game = self.start.game
        is_mine = state.mover == self.seat
        sign = 1 if is_mine or self.values_all_seats else -1
        seen = [sign * float(value) for value in self.values_seen] or [0.0]
        visits = sum(child.visits for child in node.children.values())
        total = self.zero
        for child in node.children.values():
            total += child.total
        return SimpleNamespace(
            visits=node.visits_as_parent,
            value=self.mean(total, visits),
            depth=depth,
            choices=len(offered),
            mine=is_mine,
            iteration=self.iterations,
            low=min(seen),
            high=max(seen),
            progress=(game.round * game.size + game.turn) / (3 * game.size - 1),
        )

    def child_facts(self, node, choice):
        """The `child` of a file's functions."""
        child = node.children[choice]
        per_visit = 1 / max(child.visits, 1)
        value = float(child.total) * per_visit
        amaf_visits, amaf_total = self.amaf.get((child.mover, child.card), (0, self.zero))
        return SimpleNamespace(
            visits=child.visits,
            value=value,
            variance=max(float(child.squares) * per_visit - value * value, 0),
            my_value=float(child.searchers_total) * per_visit,
            prior=float(child.prior),
            amaf_visits=int(amaf_visits),
            amaf_value=self.mean(amaf_total, amaf_visits),
            legal_visits=max(node.times_legal[choice], 1),
        )

    def mean(self, total, count):
        return float(total / self.numbers.real(max(count, 1)))

    # Evaluation and backup

    def evaluate(self, state, rollout):
        """Each seat's value. In a paranoid search, opponents get minus the searcher's."""
        seats = range(state.game.players)
        asked = seats if self.values_all_seats else [self.seat]
        values = {seat: self.numbers.value(self.files.value(state, seat)) for seat in asked}
        self.values_seen.update(values.values())
        if self.is_full_mcts:
            self.mast.learn(self.mast_keys, rollout.mast_keys, values)
        if self.values_all_seats and not (self.is_full_mcts and self.parameters["paranoid"]):
            return values
        own = values[self.seat]
        return {seat: own if seat == self.seat else -own for seat in seats}

    def back_up(self, path, values):
        for node in path:
            value = values[node.mover]
            node.visits += 1
            node.total += value
            node.squares += value * value
            node.searchers_total += values[self.seat]

    # The root

    def sequential_halving(self):
        """Yields each playout's number and first choice (Karnin et al., 2013).

        The survivors of a sweep share one number, and so their deal and their random picks.
        """
        budget = math.ceil(self.parameters["iterations"] / self.parameters["voters"])
        numbers = itertools.count()
        while True:
            count = len(self.survivors)
            phases = max(1, math.ceil(math.log2(count)))
            sweeps = left = budget - self.iterations
            if phases > 1:
                sweeps = max(1, (left // phases + count // 2) // count)
            for number in itertools.islice(numbers, sweeps):
                for choice in self.survivors:
                    yield number, choice
            self.survivors = sorted(self.survivors_by_mean()[: math.ceil(count / 2)])

    def survivors_by_mean(self):
        means = self.root_means()
        tried = [choice for choice in self.survivors if choice in self.root.children]
        return sorted(tried, key=lambda choice: -means[choice])

    def root_visits(self):
        return {choice: child.visits for choice, child in self.root.children.items()}

    def root_means(self):
        """As in TAG, a choice that was never tried counts as 0."""
        means = dict.fromkeys(self.root_choices, 0.0)
        for choice, child in self.root.children.items():
            means[choice] = self.mean(child.total, child.visits)
        return means

    def best_pick(self):
        if self.is_halving:
            return self.root_choices[self.survivors_by_mean()[0]]
        visits = dict.fromkeys(self.root_choices, 0) | self.root_visits()
        are_level = len(set(visits.values())) == 1
        if self.is_full_mcts and (self.parameters["final_choice"] == "simple" or are_level):
            return self.pick_with_highest(self.root_means())
        return self.pick_with_highest(visits)

    def final_scores(self):
        facts = self.node_facts(self.root, self.start, 0, self.root_choices)
        scores = {}
        for choice, child in self.root.children.items():
            if child.visits:
                child_facts = self.child_facts(self.root, choice)
                scores[choice] = self.files.of_tree("final", self.start, choice, child_facts, facts)
        return scores

    def pick_with_highest(self, scores):
        in_order = {choice: scores[choice] for choice in self.root_choices if choice in scores}
        return self.root_choices[self.numbers.final_choice(in_order, self.iterations)]
