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

from in_cpython import by_card
from naive_files import Files
from naive_formulas import basic_mcts_score, full_mcts_score
from naive_mast import Mast
from naive_nodes import Amaf, JointNode, Node, NodeFacts
from naive_picks import KINDS
from naive_rollouts import Rollout, rollout_pick

from sushisweep.agents.parameters import PARAMETERS
from sushisweep.engine.plan import LONGEST_GAME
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
    "allow",
    "stop_rollout",
    "backup",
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
        in_turn = itertools.cycle(searches)
        for number in self.playout_numbers(searches):
            next(in_turn).iterate(number)
            if self.is_budget_spent(searches):
                break
        self.voters = [search for search in searches if search.iterations]
        has_final = "final" in self.voters[0].files.own
        self.pick = self.best_by_final() if has_final else self.most_voted()

    def playout_numbers(self, searches):
        """Voters that play at once share a number. A budget of calls must surely pay for them."""
        for number in itertools.count():
            at_once = len(searches)
            if not self.parameters["iterations"]:
                left = self.parameters["budget_calls"] - sum(search.picks for search in searches)
                most_picks = LONGEST_GAME * self.parameters["rollouts_per_leaf"]
                at_once = min(at_once, left // most_picks + 1)
            yield from [number] * at_once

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
        first = self.voters[0]  # `allow` may leave only choices that nobody has tried
        return first.pick_with_highest(means or dict.fromkeys(first.playable_choices(), 0))


class NaiveSearch:
    """One voter's tree. It holds statistics only, so each playout replays its path."""

    def __init__(self, agent, start, numbers, kept_by_mast):
        self.agent = agent
        self.parameters = parameters = agent.built_in
        self.start = start
        self.seat = start.mover
        self.numbers = numbers
        self.zero = numbers.real(0)
        self.amaf = {}  # by seat and card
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
        lists_children = ".children" in parameters["heuristic_source"]
        self.shows_untried_children = lists_children or "allow" in self.files.own
        self.root_choices = self.choices(self.root, start)
        self.survivors = list(self.root_choices)
        self.schedule = self.sequential_halving()

    def iterate(self, number):
        """One way down the tree, the rollouts from its leaf, and one backup of their mean."""
        number, first_choice = next(self.schedule) if self.is_halving else (number, None)
        deal = number if self.parameters["information_set"] else SAME_DEAL
        state = self.numbers.begin_playout(self.start, number, deal)
        state.iteration = self.iterations
        rollout = Rollout(self, state)
        self.mast_keys = []  # of the tree's picks
        self.visited = []  # the nodes at which it made them, for the file's `backup`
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
                state.iteration = self.iterations
                for pick in to_leaf:
                    state.play(pick)
                rollout = Rollout(self, state)
            for seat, value in self.roll_out(state, rollout).items():
                totals[seat] += value
            self.picks += len(state.played) - len(to_leaf)
        rewards = [total / self.numbers.real(count) for total in totals]
        self.back_up(path, rewards)
        for visit in self.visited:
            self.back_up_by_file(visit, state, rewards)
        self.iterations += 1

    def roll_out(self, state, rollout):
        """Returns each seat's reward."""
        if self.opponent_tree == "self_only":
            self.let_opponents_pick(state)
        while not rollout.is_finished():
            rollout.step()
        rewards = self.evaluate(state, rollout)
        for seat, card in state.revealed:
            self.amaf[seat, card] = self.amaf.get((seat, card), Amaf()).plus(rewards[seat])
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
            facts = NodeFacts(self, node, state, depth, offered)
            allowed = self.allowed(state, offered, facts)
            added = self.expand(node, state, allowed, facts)
            if added and self.expansion != "select":
                choice = added[0]
            else:
                facts = NodeFacts(self, node, state, depth, offered)
                choice = self.select(node, state, allowed, facts)
        else:
            offered = self.choices(node, state)
            if choice not in node.children:
                self.add_child(node, state, choice, offered[choice])
        if "backup" in self.files.own:
            self.visited.append((node, state.copy(), depth, offered, choice))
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

    def allowed(self, state, offered, facts):
        """Those of the offered choices that the file's `allow` leaves."""
        if "allow" not in self.files.own or len(state.legal_picks()) == 1:
            return offered
        allowed = {
            choice: pick
            for choice, pick in offered.items()
            if self.files.of_tree("allow", state, choice, facts.by_choice[choice], facts)
        }
        return allowed or offered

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
        node.children[choice] = Node(self.zero, state.mover, pick.card, prior, parent=node)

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
            child = facts.by_choice[choice]
            if "select" in self.files.own:
                scores[choice] = self.files.of_tree("select", state, choice, child, facts)
            elif self.is_full_mcts:
                scores[choice] = full_mcts_score(self.parameters, child, facts)
            else:
                scores[choice] = basic_mcts_score(self.parameters, child, facts)
        return self.numbers.best_child(scores, node, facts, state)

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
            node.parent.childrens_total += value
            node.squares += value * value
            node.searchers_total += values[self.seat]

    def back_up_by_file(self, visit, last_state, rewards):
        """With several rollouts from the leaf, `last_state` is the end of the last."""
        node, state, depth, offered, choice = visit
        facts = NodeFacts(self, node, state, depth, offered)
        facts.chosen = facts.by_choice[choice]
        mover = state.mover
        since = last_state.revealed - state.revealed
        since -= Counter((mover, first.card) for first in state.face_down[mover])
        laid = [card for seat, card in since.elements() if seat == mover]
        tree_picks, rollout_picks = last_state.picks_so_far
        playout = SimpleNamespace(
            iteration=self.iterations,
            tree_picks=tree_picks,
            rollout_picks=rollout_picks,
            reward=float(rewards[mover]),
            my_reward=float(rewards[self.seat]),
            laid=by_card(laid or [offered[choice].card]),
        )
        self.files.of_tree("backup", state, None, facts, playout)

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

    def at_root(self):
        """The state and the `node` for the final choice."""
        state = self.numbers.state_at_root(self.start, self.iterations)
        state.iteration = self.iterations
        return state, NodeFacts(self, self.root, state, 0, self.root_choices)

    def playable_choices(self):
        state, facts = self.at_root()
        return self.allowed(state, self.root_choices, facts)

    def best_pick(self):
        if self.is_halving:
            return self.root_choices[self.survivors_by_mean()[0]]
        playable = self.playable_choices()
        visits = {choice: self.root_visits().get(choice, 0) for choice in playable}
        are_level = len(set(visits.values())) == 1
        if self.is_full_mcts and (self.parameters["final_choice"] == "simple" or are_level):
            means = self.root_means()
            return self.pick_with_highest({choice: means[choice] for choice in playable})
        return self.pick_with_highest(visits)

    def final_scores(self):
        state, facts = self.at_root()
        children = {choice: facts.by_choice[choice] for choice in self.playable_choices()}
        return {
            choice: self.files.of_tree("final", state, choice, child, facts)
            for choice, child in children.items()
            if child.visits
        }

    def pick_with_highest(self, scores):
        in_order = {choice: scores[choice] for choice in self.root_choices if choice in scores}
        return self.root_choices[self.numbers.final_choice(in_order, self.iterations)]
