"""A slow twin of the rules: lists of card names, scored from scratch. It shares no code or data."""

import copy
import itertools
import random
from collections import Counter

DECK = {
    "tempura": 14, "sashimi": 14, "dumpling": 14, "maki1": 6, "maki2": 12, "maki3": 8,
    "egg": 5, "salmon": 10, "squid": 5, "wasabi": 6, "chopsticks": 4, "pudding": 10,
}  # fmt: skip
DECKS = {"official": DECK, "tag-2026": DECK, "tag-2025": DECK | {"maki2": 8, "maki3": 12}}
DUMPLING_TOTALS = {
    "official": [0, 1, 3, 6, 10, 15],
    "tag-2026": [0, 1, 3, 6, 10, *range(15, 100, 5)],
    "tag-2025": [0, 1, 4, 10, 20, *range(35, 300, 15)],
}
NIGIRI = {"egg": 1, "salmon": 2, "squid": 3}


def dumpling_points(count, rules):
    return DUMPLING_TOTALS[rules][: count + 1][-1]


def nigiri_and_free_wasabi(table):
    points = free = 0
    for card in table:
        free += card == "wasabi"
        if card in NIGIRI:
            points += NIGIRI[card] * (3 if free else 1)
            free = max(free - 1, 0)
    return points, free


def table_points(table, rules):
    sets = table.count("tempura") // 2 * 5 + table.count("sashimi") // 3 * 10
    return sets + dumpling_points(table.count("dumpling"), rules) + nigiri_and_free_wasabi(table)[0]


def maki_icons(table):
    return sum(int(card[-1]) for card in table if card.startswith("maki"))


def prize(points, counts, winning):
    return [points // counts.count(winning) if count == winning else 0 for count in counts]


def add(*rows):
    return [sum(column) for column in zip(*rows, strict=True)]


def round_points(tables, rules):
    icons = [maki_icons(table) for table in tables]
    points = [table_points(table, rules) for table in tables]
    ranked = sorted(set(icons) - {0}, reverse=True)
    if ranked:
        points = add(points, prize(6, icons, ranked[0]))
    if len(ranked) > 1 and icons.count(ranked[0]) == 1:
        points = add(points, prize(3, icons, ranked[1]))
    return points


def pudding_points(puddings):
    if len(set(puddings)) == 1:
        return [0] * len(puddings)
    penalty = prize(6 if len(puddings) > 2 else 0, puddings, min(puddings))
    return add(prize(6, puddings, max(puddings)), [-points for points in penalty])


def legal_moves(hand, table):
    pairs = itertools.permutations(hand, 2) if "chopsticks" in table else ()
    return sorted({*((card,) for card in hand), *pairs})


def after_turn(hands, tables, moves):
    """The hands, passed on, and the tables."""
    hands, tables = [list(hand) for hand in hands], [list(table) for table in tables]
    for hand, table, move in zip(hands, tables, moves, strict=True):
        for card in move:
            hand.remove(card)
        if len(move) == 2:
            table.remove("chopsticks")
            hand.append("chopsticks")
        table.extend(move)
    return hands[1:] + hands[:1], tables


class NaiveGame:
    def __init__(self, rules, players, seed, deck=None):
        self.rules, self.players, self.size = rules, players, 12 - players
        self.random = random.Random(seed)
        self.pile = sorted(Counter(deck or DECKS[rules]).elements())
        self.banked, self.old_puddings = [0] * players, [0] * players
        self.round, self.rounds, self.past, self.discarded = 0, [], [], []
        self.banked_by_source = [[0] * 6 for _ in range(players)]
        self.start_round()

    def copy(self):
        """It shares the random generator, and whatever else `play` does not change in place."""
        other = copy.copy(self)
        other.pile, other.hands = list(self.pile), list(self.hands)
        other.past, other.discarded = list(self.past), list(self.discarded)
        other.rounds = [record | {"turns": list(record["turns"])} for record in self.rounds]
        return other

    def draw(self, seat, drawn):
        return self.pile.pop(self.random.randrange(len(self.pile)))

    def start_round(self):
        self.turn, seats = 0, range(self.players)
        self.tables, self.hands = [[] for _ in seats], [[] for _ in seats]
        if not self.over:
            self.hands = [[self.draw(seat, n) for n in range(self.size)] for seat in seats]
            self.rounds.append({"hands": [list(hand) for hand in self.hands], "turns": []})

    @property
    def over(self):
        return self.round == 3

    @property
    def puddings(self):
        return add(self.old_puddings, [table.count("pudding") for table in self.tables])

    @property
    def scores(self):
        return add(self.banked, [table_points(table, self.rules) for table in self.tables])

    @property
    def winners(self):
        standings = list(zip(self.banked, self.puddings, strict=True))
        return [seat for seat in range(self.players) if standings[seat] == max(standings)]

    @property
    def shown(self):
        on_tables = [card for table in self.tables for card in table]
        return self.discarded + on_tables + ["pudding"] * sum(self.old_puddings)

    def taken(self, seat):
        return [card for _, laid in self.past for card in laid[seat]]

    def points(self, seat):
        """By source, with this round's sets, dumplings and nigiri."""
        sets = [
            [card] * self.tables[seat].count(card) for card in ("tempura", "sashimi", "dumpling")
        ]
        now = [table_points(cards, self.rules) for cards in sets]
        return add(
            self.banked_by_source[seat], [*now, nigiri_and_free_wasabi(self.tables[seat])[0], 0, 0]
        )

    def play(self, moves):
        laid = [list(move) for move in moves]
        self.past.append((self.hands, laid))
        self.rounds[-1]["turns"].append(laid)
        self.hands, self.tables = after_turn(self.hands, self.tables, moves)
        self.turn += 1
        if self.turn == self.size:
            self.banked_by_source = [self.points(seat) for seat in range(self.players)]
            self.banked = add(self.banked, round_points(self.tables, self.rules))
            self.discarded += [card for table in self.tables for card in table if card != "pudding"]
            self.old_puddings, self.round = self.puddings, self.round + 1
            prizes = pudding_points(self.old_puddings) if self.over else [0] * self.players
            for points, banked, prize in zip(
                self.banked_by_source, self.banked, prizes, strict=True
            ):
                points[4:] = banked - sum(points[:4]), prize
            self.banked = add(self.banked, prizes)
            self.rounds[-1]["scores"] = self.banked
            self.start_round()

    def random_moves(self):
        """Chopsticks are favoured, since most of the special cases are theirs."""
        return [
            ("chopsticks",)
            if "chopsticks" in hand and self.random.random() < 0.5
            else self.random.choice(legal_moves(hand, table))
            for hand, table in zip(self.hands, self.tables, strict=True)
        ]

    def played(self, turns=30):
        for _ in range(turns):
            if not self.over:
                self.play(self.random_moves())
        return self

    def has_seen(self, seat, holder):
        return any((holder + passes) % self.players == seat for passes in range(self.turn + 1))

    def record(self):
        return {"players": self.players, "rounds": self.rounds, "winners": self.winners}

    def position(self, seat, history=False):
        seats = range(self.players)
        position = {
            "seat": seat,
            "round": self.round + 1,
            "scores": list(self.banked),
            "puddings": list(self.old_puddings),
            "tables": [list(table) for table in self.tables],
            "hands": [list(self.hands[s]) if self.has_seen(seat, s) else None for s in seats],
        }
        if history:
            past = [{"hand": list(hands[seat]), "laid": laid} for hands, laid in self.past]
            return position | {"history": past}
        return position | {"discarded": list(self.discarded)}
