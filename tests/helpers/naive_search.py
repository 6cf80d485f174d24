"""A slow twin of the tree search: one game, dictionaries for nodes, and the same random numbers.

Python itself runs the agent's heuristic files. Statistics are kept in single precision, in the
engine's order, so that the visits match exactly.
"""

import bisect
import copy
import itertools
import math
from collections import Counter
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np
from in_cpython import DRAWS, Game, call
from naive_game import DECK, NaiveGame

from sushisweep.engine.scene import TIE_ROWS, tie_marks
from sushisweep.games.move_graph import position_graph
from sushisweep.games.positions import read_position
from sushisweep.heuristics.purposes import FUNCTIONS, Purpose

KINDS = list(DECK)
PICK, IMPULSE, DEAL, TIE = range(4)
F = np.float32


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
        self.low, self.high = (x ^ x >> 16) % 2**16, x >> 16

    def bits(self, purpose, round_index, turn, seat, is_second=0):
        salt = splitmix((((round_index * 12 + turn) * 5 + seat) * 2 + is_second) * 4 + purpose)
        x = (self.low + salt) * 0x88B5 % 2**16
        x = ((x ^ x >> 8) + (self.high ^ salt >> 16)) * 0xDB2D % 2**16
        return ((x ^ x >> 7) + (self.low ^ salt >> 32)) * 0xA3D3 % 2**16

    def choice(self, options, *place):
        return options[self.bits(*place) * len(options) >> 16]

    def luck(self, game, me, purpose):
        label = ((game.round * 12 + game.turn) * 10 + me) * len(Purpose) + purpose
        return mixed(self.high << 16 | self.low, label)


class Determinisation(NaiveGame):
    """A game whose hidden cards are guessed."""

    def __init__(self, game, seat, stream):
        vars(self).update(copy.deepcopy(vars(game)), stream=stream)
        hidden = [holder for holder in range(game.players) if not game.has_seen(seat, holder)]
        self.pile += [card for holder in hidden for card in self.hands[holder]]
        for holder in hidden:
            self.hands[holder] = [self.draw(holder, n) for n in range(game.size - game.turn)]

    def draw(self, seat, drawn):
        card = self.stream.choice(sorted(self.pile, key=KINDS.index), DEAL, self.round, drawn, seat)
        self.pile.remove(card)
        return card


@dataclass
class Node:
    passes: int = 0
    unpaired: int = 0  # passes without chopsticks
    children: dict = field(default_factory=dict)
    mover: int = 0
    card: str = ""
    prior: F = F(0)  # noqa: RUF009
    own_total: F = F(0)  # noqa: RUF009
    visits: F = F(0)  # noqa: RUF009
    total: F = F(0)  # noqa: RUF009
    squares: F = F(0)  # noqa: RUF009


class NaiveSearch:
    def __init__(self, agent, game, seat, seed):
        self.agent, self.game, self.seat, self.seed, self.root = agent, game, seat, seed, Node()
        self.p = agent = agent.built_in
        self.is_tag = agent["search"] == "tag_mcts"
        self.halves = agent["root_policy"] == "halving"
        self.varies = (
            self.halves or agent["information_set"] or agent["opponent_model"] == "selfish"
        )
        self.by_kind = not self.is_tag and (self.varies or agent["action_graph"] != "off")
        self.rave, self.rewards, self.iteration = {}, [], 0
        self.progress = progress = (game.round * game.size + game.turn) / (3 * game.size - 1)
        self.k = F(F(agent["k"]) * (1 + (float(F(agent["k_end_factor"])) - 1) * progress))

    def visits(self):
        """By the root's choices: a position or a kind, plus their number if a second follows."""
        if self.halves:
            self.halve()
        else:
            for iteration in range(self.p["iterations"]):
                self.iterate(iteration)
        return {choice: int(child.visits) for choice, child in self.root.children.items()}

    def halve(self):
        alive, left, guessed = self.choices(self.game, self.seat, []), self.p["iterations"], 0
        totals = dict.fromkeys(alive, F(0))
        while left:
            phases = max(1, math.ceil(math.log2(len(alive))))
            share = max(1, (left // phases + len(alive) // 2) // len(alive))
            for _ in range(left if phases == 1 else share):
                for choice in alive[:left]:
                    totals[choice] += self.iterate(guessed, choice)
                    left -= 1
                guessed += 1
            ranked = sorted(alive, key=lambda choice: -totals[choice] / F(guessed))
            alive = sorted(ranked[: (len(alive) + 1) // 2])

    def iterate(self, number, forced=None):
        self.stream = stream = RandomStream(self.seed, number)
        guessed = Determinisation(
            self.game,
            self.seat,
            stream if self.p["information_set"] else RandomStream(self.seed, -1),
        )
        path, laid = self.play_out(guessed, stream, forced)
        values = [F(self.ask(Purpose.VALUE, guessed, seat)) for seat in range(guessed.players)]
        own, self.iteration = values[self.seat], self.iteration + 1
        self.rewards += values if self.is_tag else [own]
        if not self.is_tag or self.p["paranoid"]:
            values = [own if seat == self.seat else -own for seat in range(guessed.players)]
        for node in path:
            value = values[node.mover]
            node.visits, node.total = node.visits + 1, node.total + value
            node.squares, node.own_total = node.squares + value * value, node.own_total + own
        for seat, card in laid:
            count, total = self.rave.get((seat, card), (F(0), F(0)))
            self.rave[seat, card] = count + 1, total + values[seat]
        return own

    def play_out(self, game, stream, forced):
        node, path, laid, opener = self.root, [], set(), self.seat
        depth, rollout, last_round = self.p["max_depth"], self.p["rollout_length"], 2
        if self.p["rollout_until"] != "length":
            rollout, last_round = math.inf, game.round if self.p["rollout_until"] == "round" else 2
        while game.round <= last_round:
            moves = [[] for _ in range(game.players)]
            for seat in [(opener + place) % game.players for place in range(game.players)]:
                wants_more = True
                while wants_more:
                    if not depth and rollout < 1:
                        return path, laid
                    place = PICK, game.round, game.turn, seat, len(moves[seat])
                    is_own = seat == self.seat or self.p["opponent_model"] == "adversary"
                    in_tree = depth > 0 and is_own
                    rollout, depth = rollout - (depth == 0), max(depth - 1, 0)
                    cards = KINDS if in_tree and self.by_kind else held(game, seat, moves[seat])
                    if in_tree:
                        offered = self.choices(game, seat, moves[seat])
                        offered = [forced] if self.halves and not path else offered
                        turn = SimpleNamespace(
                            game=game,
                            seat=seat,
                            cards=cards,
                            offered=offered,
                            place=place,
                            depth=len(path),
                        )
                        choice = self.step(node, turn)
                        path.append(node := node.children[choice])
                        depth = depth if node.visits else 0
                    else:
                        choice = self.rollout_pick(game, seat, moves[seat], place)
                    moves[seat].append(cards[choice % len(cards)])
                    wants_more = choice >= len(cards)
            game.play(moves)
            laid |= {(seat, card) for seat, move in enumerate(moves) for card in move}
            opener = seat if game.turn else 0
        return path, laid

    def choices(self, game, seat, first):
        if not self.by_kind:
            return positions(game, seat, first)
        position = read_position(game.position(seat), game.rules)
        moves = position_graph(self.agent, position).layers()[0]
        if first:
            return sorted({m[1] for m in moves if len(m) == 2 and KINDS[m[0]] == first[0]})
        return sorted({move[0] + len(KINDS) * (len(move) - 1) for move in moves})

    def ask(self, purpose, game, seat, *card):
        """A function of the game, from whichever file the agent has for it."""
        file, view = (
            self.agent.description.routines[purpose].file,
            Game(self.agent, game, self.seat, self.game, self.rave),
        )
        DRAWS.start(self.stream.luck(game, seat, purpose), KINDS.index(*card) if card else 0)
        if FUNCTIONS[purpose] in file.functions:
            return call(self.agent, file, FUNCTIONS[purpose], view, view.seats[seat], *card)
        laid = view.seats[seat].after(*card)
        after = call(self.agent, file, "evaluate", laid.view, laid)
        DRAWS.start(DRAWS.luck, len(KINDS))
        return after - call(self.agent, file, "evaluate", view, view.seats[seat])

    def rollout_pick(self, game, seat, first, place):
        choice, cards = (
            self.stream.choice(positions(game, seat, first), *place),
            held(game, seat, first),
        )
        if not self.agent.has("rollout_weight") or len(cards + first) == 1:
            return choice
        weights = [
            cards.count(card)
            and self.ask(Purpose.WEIGHTED_PICK, game, seat, card) * cards.count(card)
            for card in KINDS
        ]
        sums = [*itertools.accumulate(weights)]
        mark = (self.stream.bits(IMPULSE, *place[1:]) + 0.5) / 2**16 * sums[-1]
        return (
            cards.index(KINDS[bisect.bisect(sums, mark)]) + len(cards) * (choice >= len(cards))
            if sums[-1]
            else choice
        )

    def step(self, node, turn):
        """Expansion, or else selection."""
        offered, expansion, is_forced = (
            turn.offered,
            self.p["expansion"],
            self.halves and not turn.depth,
        )
        node.unpaired += self.varies and not turn.place[-1] and max(offered) < len(turn.cards)
        untried = [choice for choice in offered if choice not in node.children]
        room = len(untried)
        if untried and self.agent.has("widen") and not is_forced:
            width = math.ceil(min(max(self.of_tree(Purpose.WIDEN, node, turn), 1), 24))
            room = min(room, width - (len(offered) - len(untried)))
        choice = None
        for _ in range(room if expansion == "select" else min(room, 1)):
            choice = self.add_child(node, turn, untried, room)
            untried.remove(choice)
            room -= 1
        if is_forced:
            choice = offered[0]
        elif choice is None or expansion == "select":
            children = [*enumerate(node.children.items())]
            scores = {
                one: self.score(node, turn, one, child, slot)
                for slot, (one, child) in children
                if one in offered
            }
            choice = max(scores, key=scores.get)
        node.passes += 1
        return choice

    def add_child(self, node, turn, untried, room):
        purpose = (
            Purpose.PRIORS if Purpose.PRIORS in self.agent.description.routines else Purpose.PRIOR
        )
        cards = {choice: turn.cards[choice % len(turn.cards)] for choice in untried}

        def prior(choice):
            return (
                self.ask(purpose, turn.game, turn.seat, cards[choice])
                if purpose in self.agent.description.routines
                else 0
            )

        if self.p["expansion"] == "select" and room >= len(untried):
            untried = untried[:1]
        elif self.p["expansion"] != "random":
            top = max(map(prior, untried))
            untried = [choice for choice in untried if prior(choice) == top]
        choice = self.stream.choice(untried, *turn.place)
        node.children[choice] = Node(
            passes=1, mover=turn.seat, card=cards[choice], prior=F(prior(choice))
        )
        return choice

    def score(self, node, turn, choice, child, slot):
        if Purpose.SELECT not in self.agent.description.routines:
            root_log = F(math.sqrt(math.log(node.passes + 1)))
            return marked(
                (child.total + self.k * root_log * np.sqrt(child.visits)) / child.visits, slot
            )
        score = min(max(self.of_tree(Purpose.SELECT, node, turn, choice), -1e298), 1e298)
        mark = int(tie_marks()[self.stream.bits(*turn.place) % TIE_ROWS, slot])
        return np.int64(np.float64(score + 1e-300).view(np.int64) & -(2**10) | mark).view(
            np.float64
        )

    def of_tree(self, purpose, node, turn, choice=None):
        """Its `widen`, or its `select` or `final` of one choice."""
        children, mine = node.children.values(), turn.seat == self.seat
        seen = [float(one if mine or self.is_tag else -one) for one in self.rewards] or [0.0]
        visits, total = (
            sum((getattr(one, name) for one in children), F(0)) for name in ("visits", "total")
        )
        given = [SimpleNamespace(
            visits=node.passes, value=float(total / max(visits, F(1))), depth=turn.depth, mine=mine,
            choices=len(turn.offered), iteration=self.iteration, low=min(seen), high=max(seen),
            progress=self.progress,
        )]  # fmt: skip
        if child := node.children.get(choice):
            count, laid = self.rave.get((child.mover, child.card), (F(0), F(0)))
            per_visit, legal = (
                1 / max(float(child.visits), 1),
                node.passes - (node is not self.root),
            )
            value = float(child.total) * per_visit
            given.insert(0, SimpleNamespace(
                visits=int(child.visits), value=value, my_value=float(child.own_total) * per_visit,
                variance=max(float(child.squares) * per_visit - value * value, 0),
                prior=float(child.prior), amaf_visits=int(count),
                amaf_value=float(laid / max(count, F(1))),
                legal_visits=max(
                    legal - node.unpaired * (self.is_tag and choice >= len(turn.cards)), 1
                ),
            ))  # fmt: skip
        DRAWS.start(
            self.stream.luck(turn.game, 2 * turn.seat + turn.place[-1], purpose), choice or 0
        )
        return call(
            self.agent, self.agent.description.routines[purpose].file, FUNCTIONS[purpose], *given
        )

    def final_scores(self):
        cards = KINDS if self.by_kind else held(self.game, self.seat, [])
        turn = SimpleNamespace(
            game=self.game,
            seat=self.seat,
            cards=cards,
            offered=self.choices(self.game, self.seat, []),
            place=(0,),
            depth=0,
        )
        tried = [choice for choice, child in self.root.children.items() if child.visits]
        return {
            (cards[one % len(cards)], one): self.of_tree(Purpose.FINAL, self.root, turn, one)
            for one in tried
        }


def held(game, seat, first):
    return sorted((Counter(game.hands[seat]) - Counter(first)).elements(), key=KINDS.index)


def positions(game, seat, first):
    size = len(game.hands[seat]) - len(first)
    may_pair = not first and size > 1 and "chopsticks" in game.tables[seat]
    return list(range(size * (1 + may_pair)))


def marked(score, slot):
    """The engine writes the slot into a score's last five bits."""
    return np.int32((F(score + F(1e-30)).view(np.int32) | 31) ^ slot).view(F)


def pooled_final_scores(voters):
    """By card and choice, the mean of `final` over those of the finished searches that tried it."""
    scores = {}
    for voter in voters:
        for choice, score in voter.final_scores().items():
            scores.setdefault(choice, []).append(score)
    return {choice: sum(values) / len(values) for choice, values in scores.items()}
