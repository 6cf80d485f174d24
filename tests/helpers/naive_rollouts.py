"""The twin's rollouts: the picks outside the tree, and when they end."""

import bisect
import itertools


def rollout_pick(search, state):
    legal = state.legal_picks()
    if len(legal) == 1:
        return legal[0]
    if "rollout_weight" in search.files.own:
        return weighted_pick(search, state, legal)
    if search.parameters["rollout_policy"] != "random":
        side = "own" if state.mover == search.seat else "opponent"
        if not search.numbers.happens(search.parameters[f"{side}_randomness"], state):
            return greedy_pick(search, state, legal)
    elif search.mast.picks_for(state.mover):
        return search.mast.pick(state, legal)
    return search.numbers.choose(legal, state)


def greedy_pick(search, state, legal):
    """The best card, with chopsticks if the next best is above the bar."""
    singles = [pick for pick in legal if not pick.wants_second]
    values = search.files.rollout_values(state, [pick.card for pick in singles])
    best, runner_up, *_ = sorted(singles, key=lambda pick: (-values[pick.card], pick.kind))
    pair = best._replace(wants_second=True)
    if pair in legal and values[runner_up.card] > search.files.second_card_bar(state):
        return pair
    return best


def weighted_pick(search, state, legal):
    """A card in proportion to its weight. Chopsticks are used half of the time."""
    singles = [pick for pick in legal if not pick.wants_second]
    weights = search.files.rollout_weights(state, [pick.card for pick in singles])
    sums = list(itertools.accumulate(weights[pick.card] for pick in singles))
    if sums[-1] == 0:
        return search.numbers.choose(legal, state)
    drawn = singles[bisect.bisect(sums, search.numbers.fraction_for_weights(state) * sums[-1])]
    return search.numbers.choose([pick for pick in legal if pick.position == drawn.position], state)


class Rollout:
    """Plays picks outside the tree, and counts them as the agent's parameters say."""

    def __init__(self, search, state):
        self.search = search
        self.state = state
        self.picks = 0
        self.turns = 0  # that a seat has finished
        self.first_round = None
        self.mast_keys = []
        self.picks_when_asked = 0
        self.is_stopped = False

    def step(self):
        if not self.picks:
            self.first_round = self.state.game.round
        pick = rollout_pick(self.search, self.state)
        self.mast_keys.append(self.search.mast.key(self.state, pick))
        self.state.rollout_picks += 1
        self.state.play(pick)
        self.picks += 1
        self.turns += not pick.wants_second

    def is_finished(self):
        parameters = self.search.parameters
        if self.search.is_past_horizon(self.state) or self.is_stopped_by_file():
            return True
        if not self.search.is_full_mcts:
            is_counted = parameters["rollout_until"] == "length"
            return is_counted and self.picks >= parameters["rollout_length"]
        limit = parameters["rollout_length"]
        if parameters["rollout_per_player"]:
            limit *= self.state.game.players
        return self.length() >= limit and self.may_end_here()

    def is_stopped_by_file(self):
        """It is asked once for each turn that has a pick of the rollout, when that is revealed."""
        _, revealed_picks = self.state.picks_at_reveal
        if "stop_rollout" in self.search.files.own and revealed_picks > self.picks_when_asked:
            self.picks_when_asked = revealed_picks
            self.is_stopped = self.search.files.stops_rollout(self.state)
        return self.is_stopped

    def length(self):
        game = self.state.game
        rounds = game.round - self.first_round if self.picks else 0
        match self.search.parameters["rollout_unit"]:
            case "pick":
                return self.picks
            case "turn":  # TAG's count of turns goes back to 0 with each round
                return self.turns - rounds * game.players * game.size
            case "round":
                return rounds

    def may_end_here(self):
        state = self.state
        searcher_moved = state.last_mover == self.search.seat
        searcher_is_next = state.mover == self.search.seat
        match self.search.parameters["rollout_termination"]:
            case "exact":
                return True
            case "end_turn":
                return self.picks > 0 and not state.is_second
            case "end_round":
                return self.picks > 0 and state.opens_round
            case "end_action":
                return searcher_moved and not searcher_is_next
            case "start_action":
                return searcher_is_next and not searcher_moved
