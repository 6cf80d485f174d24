"""The twin's calls of an agent's heuristic files, which Python itself runs."""

from in_cpython import Game, call

from sushisweep.heuristics.file import shipped_file


class Files:
    """The agent's own file where it has the function, and otherwise a shipped one."""

    def __init__(self, agent, start, amaf, numbers):
        self.agent = agent
        self.start = start
        self.amaf = amaf
        self.numbers = numbers
        defined = agent.file.functions if agent.file else ()
        self.own = {name for name in defined if name not in agent.built_in["without"]}
        self.evaluation = shipped_file(agent.built_in["evaluation"])
        if "evaluate" in self.own:
            self.evaluation = agent.file
        self.for_priors = agent.file if "card_value" in self.own else self.evaluation
        self.for_rollouts = self.for_priors
        if agent.built_in["rollout_policy"] == "guided" and "card_value" not in self.own:
            self.for_rollouts = shipped_file("guided")

    def has(self, file, function):
        return function in (self.own if file is self.agent.file else file.functions)

    def value(self, state, seat):
        view = self.view(state, state.picks_so_far)
        self.numbers.seed_file("value", state, seat)
        return call(self.agent, self.evaluation, "evaluate", view, view.seats[seat])

    def prior(self, state, card):
        return self.card_values(self.for_priors, "prior", state, [card])[card]

    def rollout_values(self, state, cards):
        return self.card_values(self.for_rollouts, "greedy pick", state, cards)

    def card_values(self, file, use, state, cards):
        """Without `card_value`, a card is worth the rise in the evaluation that it brings."""
        view = self.view(state)
        me = view.seats[state.mover]
        values = {}
        if not self.has(file, "card_value"):
            self.numbers.seed_file(use, state, state.mover, "before")
            before = call(self.agent, file, "evaluate", view, me)
        for card in set(cards):
            self.numbers.seed_file(use, state, state.mover, card)
            if self.has(file, "card_value"):
                values[card] = call(self.agent, file, "card_value", view, me, card)
            else:
                after = me.after(card)
                values[card] = call(self.agent, file, "evaluate", after.view, after) - before
        return values

    def second_card_bar(self, state):
        if not self.has(self.for_rollouts, "second_card_bar"):
            return 0
        view = self.view(state)
        self.numbers.seed_file("greedy pick", state, state.mover, "bar")
        return call(self.agent, self.for_rollouts, "second_card_bar", view, view.seats[state.mover])

    def rollout_weights(self, state, cards):
        view = self.view(state)
        me = view.seats[state.mover]
        weights = {}
        for card in set(cards):
            self.numbers.seed_file("weighted pick", state, state.mover, card)
            weights[card] = call(self.agent, self.agent.file, "rollout_weight", view, me, card)
        return weights

    def stops_rollout(self, state):
        view, seat = self.view(state), self.start.mover
        self.numbers.seed_file("stop_rollout", state, seat)
        return call(self.agent, self.agent.file, "stop_rollout", view, view.seats[seat])

    def of_tree(self, function, state, choice, *facts):
        """One of the file's functions that take a node."""
        self.numbers.seed_file(function, state, state.mover, choice)
        return call(self.agent, self.agent.file, function, *facts)

    def view(self, state, picks=None):
        """Whatever rates cards sees the counts of picks from the start of the turn."""
        playout = state.iteration, *(picks or state.picks_at_reveal)
        return Game(self.agent, state.game, self.start.mover, self.start.game, self.amaf, playout)
