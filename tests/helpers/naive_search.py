"""A slow twin of the tree search: one game, dictionaries for nodes, and the same random numbers.

Scores are worked out in single precision, in the engine's order, so that the visits match exactly.
"""

import copy
import math
from collections import Counter
from dataclasses import dataclass, field

import naive_evaluation
import numpy as np
from naive_game import DECK, NaiveGame, table_points

from sushisweep.games.move_graph import position_graph
from sushisweep.games.positions import read_position

KINDS = list(DECK)
PICK, DEAL = 0, 2
F = np.float32


def splitmix(label, seed=0):
    x = (seed + (label + 1) * 0x9E3779B97F4A7C15) % 2**64
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        x = (x ^ x >> shift) * factor % 2**64
    return (x ^ x >> 31) >> 1


class RandomStream:
    def __init__(self, seed, label):
        x = seed ^ label * 0x846CA68B % 2**32
        x = (x ^ x >> 16) * 0x7FEB352D % 2**32
        x = (x ^ x >> 15) * 0x846CA68B % 2**32
        self.low, self.high = (x ^ x >> 16) % 2**16, x >> 16

    def choice(self, options, purpose, round_index, turn, seat, is_second=0):
        salt = splitmix((((round_index * 12 + turn) * 5 + seat) * 2 + is_second) * 4 + purpose)
        x = (self.low + salt) * 0x88B5 % 2**16
        x = ((x ^ x >> 8) + (self.high ^ salt >> 16)) * 0xDB2D % 2**16
        x = ((x ^ x >> 7) + (self.low ^ salt >> 32)) * 0xA3D3 % 2**16
        return options[x * len(options) >> 16]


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
    rise: float = 0
    visits: F = F(0)  # noqa: RUF009
    total: F = F(0)  # noqa: RUF009
    squares: F = F(0)  # noqa: RUF009


class NaiveSearch:
    def __init__(self, agent, game, seat, seed):
        self.p, self.game, self.seat, self.seed, self.root = agent, game, seat, seed, Node()
        self.is_tag = agent["search"] == "tag_mcts"
        self.halves = agent["root_policy"] == "halving"
        self.varies = (
            self.halves or agent["information_set"] or agent["opponent_model"] == "selfish"
        )
        self.by_kind = not self.is_tag and (self.varies or agent["action_graph"] != "off")
        self.rave, self.rewards = {}, []
        progress = (game.round * game.size + game.turn) / (3 * game.size - 1)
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
        stream = RandomStream(self.seed, number)
        guessed = Determinisation(
            self.game,
            self.seat,
            stream if self.p["information_set"] else RandomStream(self.seed, -1),
        )
        path, laid = self.play_out(guessed, stream, forced)
        values = [F(naive_evaluation.evaluate(self.p, guessed, s)) for s in range(guessed.players)]
        own, self.rewards = values[self.seat], self.rewards + values
        if not self.is_tag or self.p["paranoid"]:
            values = [own if seat == self.seat else -own for seat in range(guessed.players)]
        for node in path:
            value = values[node.mover]
            node.visits, node.total = node.visits + 1, node.total + value
            node.squares += value * value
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
                        choice, is_new = self.step(node, offered, len(cards), stream, place)
                        path.append(node := node.children[choice])
                        if is_new:
                            depth, node.mover, node.card = 0, seat, cards[choice % len(cards)]
                            node.rise = rise(game, seat, node.card)
                    else:
                        choice = stream.choice(positions(game, seat, moves[seat]), *place)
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
        moves = position_graph(self.p, position).layers()[0]
        if first:
            return sorted({m[1] for m in moves if len(m) == 2 and KINDS[m[0]] == first[0]})
        return sorted({move[0] + len(KINDS) * (len(move) - 1) for move in moves})

    def step(self, node, offered, singles, stream, place):
        node.unpaired += self.varies and not place[-1] and max(offered) < singles
        if untried := [choice for choice in offered if choice not in node.children]:
            choice = stream.choice(untried, *place)
            node.children[choice] = Node(passes=0 if self.is_tag else 1)
        else:
            score = self.tag_score if self.is_tag else self.score
            scores = {
                choice: marked(score(node, child, choice >= singles), slot)
                for slot, (choice, child) in enumerate(node.children.items())
                if choice in offered
            }
            choice = max(scores, key=scores.get)
        node.passes += 1
        return choice, bool(untried)

    def score(self, parent, child, _):
        p, root_log = self.p, F(math.sqrt(math.log(parent.passes + 1)))
        if not (self.varies or p["rave_k"] or p["bias_weight"] or p["selection"] != "ucb1"):
            return (child.total + self.k * root_log * np.sqrt(child.visits)) / child.visits
        per_visit = 1 / child.visits
        value = mean = child.total * per_visit
        spread = root_log * np.sqrt(per_visit)
        if p["selection"] == "ucb1_tuned":
            variance = max(child.squares * per_visit - mean * mean, F(0))
            spread *= np.sqrt(min(variance + F(math.sqrt(2)) * spread, F(0.25)))
        if p["rave_k"] and (child.mover, child.card) in self.rave:
            count, total = self.rave[child.mover, child.card]
            share = np.sqrt(F(p["rave_k"]) / (F(3 * parent.passes) + F(p["rave_k"])))
            value = mean + share * (total / count - mean)
        return value + self.k * spread + F(p["bias_weight"]) * F(child.rise) / (child.visits + 1)

    def tag_score(self, parent, child, is_pair):
        p, per_visit = self.p, 1 / child.visits
        legal = max(parent.passes - parent.unpaired, 1) if is_pair else parent.passes
        low, span = min(self.rewards), max(self.rewards) - min(self.rewards)
        scale = (1 / span if span else F(0)) if p["normalise_rewards"] else F(1)
        mean = child.total * per_visit
        value = (mean - low) * scale if p["normalise_rewards"] else mean
        if p["tree_policy"] == "alpha_go":
            return value + F(p["k"]) * np.sqrt(F(legal)) * per_visit
        spread = F(math.sqrt(math.log(legal))) * np.sqrt(per_visit)
        if p["tree_policy"] == "ucb":
            return value + spread
        variance = max(child.squares * per_visit - mean * mean, F(0)) * (scale * scale)
        most = F(0.25) if p["normalise_rewards"] else F(math.sqrt(max(span, 1e-6) / 2))
        return value + F(p["k"]) * spread * np.sqrt(min(variance + F(math.sqrt(2)) * spread, most))


def held(game, seat, first):
    return sorted((Counter(game.hands[seat]) - Counter(first)).elements(), key=KINDS.index)


def positions(game, seat, first):
    size = len(game.hands[seat]) - len(first)
    may_pair = not first and size > 1 and "chopsticks" in game.tables[seat]
    return list(range(size * (1 + may_pair)))


def rise(game, seat, card):
    table = game.tables[seat]
    return F(table_points([*table, card], game.rules) - table_points(table, game.rules)) / 50


def marked(score, slot):
    """The engine writes the slot into a score's last five bits."""
    return np.int32((F(score + F(1e-30)).view(np.int32) | 31) ^ slot).view(F)
