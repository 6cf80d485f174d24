"""The random numbers of a recorded Java search, so that the twin can make exactly the same one.

The stand-in for TAG records what any search must do, whatever its classes: the states that it
copies, the picks that it plays on them, and the numbers that it draws. To agree with the twin, a
search draws those as follows, with options in the order of TAG's legal actions.

- A choice among n options, such as untried children, tied scores or picks: `nextInt(n)`.
- Whether a greedy rollout makes a random pick: `nextDouble() < randomness`.
- A card by weight: the first whose running sum exceeds `nextDouble()` times the total.
- A pick by MAST: the same, with the picks that use chopsticks after all the others.
"""

import bisect
import copy
import math
from collections import deque
from unittest import mock

from in_cpython import DRAWS
from in_java import counted, request
from naive_game import NaiveGame
from naive_picks import PickState
from naive_search import NaiveDecision

TIED = 2e-13  # scores this close, relative to their size


class TagGame(NaiveGame):
    """Its hands keep their order, and are dealt from the top of the pile, a card to each seat."""

    def start_round(self):
        if self.round == 0:
            self.random.shuffle(self.pile)
            self.deck = list(self.pile)
        super().start_round()
        in_order = [card for hand in self.hands for card in hand]
        self.hands = [in_order[seat :: self.players] for seat in range(self.players)]

    def draw(self, seat, drawn):
        return self.pile.pop(0)


class TagState(PickState):
    """TAG puts used chopsticks at the front of the hand, and only then takes the second card."""

    def cards_on_offer(self):
        hand = self.game.hands[self.mover]
        if not self.is_second:
            return dict(enumerate(hand))
        first = self.face_down[self.mover][0].position
        shifted = ["chopsticks", *hand[:first], *hand[first + 1 :]]
        return {position: card for position, card in enumerate(shifted) if position != first}

    def legal_picks(self):
        """Without those by which the used chopsticks would be laid again, as in the export."""
        picks = sorted(super().legal_picks())
        if self.is_second:
            return [pick for pick in picks if pick.position]
        has_two = len(self.game.hands[self.mover]) == 2
        return [pick for pick in picks if not (has_two and pick.wants_second and pick.position)]

    def reveal(self):
        game = self.game
        left = []
        for seat, picks in enumerate(self.face_down):
            hand = list(game.hands[seat])
            for pick in picks:
                del hand[pick.position]
                if pick.wants_second:
                    hand.insert(0, "chopsticks")
            left.append(hand)
        super().reveal()
        if game.turn:
            game.hands = left[1:] + left[:1]


def tag_position(players, turns, seed, is_second=False):
    """A state after random picks, in which the seat to move has chopsticks if any seat has."""
    state = TagState(TagGame("tag-2026", players, seed), 0)
    game = state.game
    while game.round * game.size + game.turn < turns:
        legal = state.legal_picks()
        if game.round == turns // game.size:  # so that chopsticks stay on the table
            legal = [pick for pick in legal if not pick.wants_second]
        chopsticks = [pick for pick in legal if pick.card == "chopsticks"]
        state.play(game.random.choice(chopsticks or legal))
    state.mover = max(range(players), key=lambda seat: "chopsticks" in game.tables[seat])
    if is_second:
        state.play(game.random.choice([pick for pick in state.legal_picks() if pick.wants_second]))
    return state


def as_recorded(seat, pick):
    return [seat, pick.position, int(pick.wants_second)]


def decision_request(settings, state, seed, kind="decide"):
    game = state.game
    words = [game.players, state.mover, *counted(game.deck), len(state.played)]
    for seat, pick in state.played:
        words += [seat, pick.position, pick.wants_second]
    return request(kind, game.rules, settings, *words, seed)


class Recording:
    """What the stand-in recorded of one decision. The twin's voters use it up in turn."""

    def __init__(self, answer):
        assert isinstance(answer, dict), answer
        self.deals = answer["deals"]
        self.playouts = deque(answer["playouts"])
        self.integers = deque(answer["integers"])
        self.fractions = deque(answer["fractions"])
        self.results = sorted(answer["results"])
        self.deals_in_use = set()

    def use_result(self, expected, name):
        """Some call of a file's function gave this, in whichever order the search made them."""
        margin = 1e-9 * max(abs(expected), 1)
        place = bisect.bisect_left(self.results, expected - margin)
        found = self.results.pop(place) if place < len(self.results) else math.inf
        assert found <= expected + margin, f"Java never worked out the {name} {expected}"


class CheckedState(TagState):
    """It fails at the first pick that differs from Java's."""

    recorded = ()

    def play(self, pick):
        number = len(self.played)
        java = self.recorded[number] if number < len(self.recorded) else "no pick"
        own = as_recorded(self.mover, pick)
        assert java == own, f"pick {number} of a playout: Java made {java}, and the twin {own}"
        super().play(pick)


class JavaNumbers:
    """For one voter. Statistics have double precision."""

    real = float
    exp = staticmethod(math.exp)

    def __init__(self, recording):
        self.recording = recording
        self.deals = {}  # Java's number for each of the twin's deals

    def begin_playout(self, start, number, deal, repeat=0):
        recording = self.recording
        assert recording.playouts, "Java made fewer playouts"
        playout = recording.playouts.popleft()
        if deal not in self.deals:
            assert playout["deal"] not in recording.deals_in_use, "Java did not deal again"
            recording.deals_in_use.add(playout["deal"])
            self.deals[deal] = playout["deal"]
        assert playout["deal"] == self.deals[deal], "Java dealt again"
        game = start.game.copy()
        guess = copy.deepcopy(recording.deals[playout["deal"]])
        game.hands = guess["hands"]
        game.pile = guess["pile"]
        self.state = CheckedState(game, start.mover, *start.face_down[start.mover])
        self.state.recorded = playout["picks"]
        return self.state

    def state_at_root(self, start, iterations):
        """With the real hands, so a test's final choice must read no hidden card."""
        return TagState(start.game, start.mover, *start.face_down[start.mover])

    def position_in_tag(self, pick, state):
        return pick.position

    def value(self, value):
        assert len(self.state.played) == len(self.state.recorded), "Java's rollout went on"
        self.recording.use_result(value, "value")
        return float(value)

    def choose(self, options, state=None):
        if len(options) == 1:
            return options[0]
        assert self.recording.integers, "Java made fewer random choices"
        count, drawn = self.recording.integers.popleft()
        assert count == len(options), f"Java chose among {count}, and the twin among {options}"
        return options[drawn]

    def happens(self, chance, state):
        return self.fraction(state) < chance

    def fraction(self, state):
        assert self.recording.fractions, "Java drew fewer fractions"
        return self.recording.fractions.popleft()

    fraction_for_weights = fraction

    def seed_file(self, use, state, seat, subject=None):
        """A file's draws are all alike."""

    def highest(self, scores):
        top = max(scores.values())
        return [choice for choice in scores if math.isclose(scores[choice], top, rel_tol=TIED)]

    def best_child(self, scores, node, facts, state):
        for score in scores.values() if len(scores) > 1 else ():  # Java need not score a lone one
            self.recording.use_result(score, "child's score")
        return self.choose(self.highest(scores))

    def final_choice(self, scores, iterations):
        return self.choose(self.highest(scores))


def check_against_twin(agent, start, answer, earlier=None):
    """Every playout has the same picks, scores and values, and so the same move is played."""
    recording = Recording(answer)
    numbers = [JavaNumbers(recording) for _ in range(agent.built_in["voters"])]

    def gauss(mu=0.0, sigma=1.0):
        return mu + sigma * answer["file_gauss"]

    def betavariate(alpha, beta):
        x, y = (DRAWS.gammavariate(shape, 1) for shape in (alpha, beta))
        return x / (x + y)

    with (
        mock.patch.object(DRAWS, "random", lambda: answer["file_fraction"]),
        mock.patch.object(DRAWS, "gauss", gauss),
        mock.patch.object(DRAWS, "box_muller", lambda: (gauss(), gauss())),
        mock.patch.object(DRAWS, "betavariate", betavariate),
    ):
        twin = NaiveDecision(agent, start, numbers, earlier)
    assert not recording.playouts, "Java made more playouts"
    assert not recording.integers and not recording.fractions, "Java drew more numbers"
    assert answer["pick"] == as_recorded(start.mover, twin.pick)
    return twin
