"""The cards and the rule sets, as plain data."""

from dataclasses import dataclass

CARD_NAMES = (
    "tempura",
    "sashimi",
    "dumpling",
    "maki1",
    "maki2",
    "maki3",
    "egg",
    "salmon",
    "squid",
    "wasabi",
    "chopsticks",
    "pudding",
)
CARDS = len(CARD_NAMES)
TEMPURA, SASHIMI, DUMPLING, MAKI1, MAKI2, MAKI3 = range(6)
EGG, SALMON, SQUID, WASABI, CHOPSTICKS, PUDDING = range(6, CARDS)
NO_CARD = CARDS

POINT_SOURCES = ("tempura", "sashimi", "dumpling", "nigiri", "maki", "pudding")

TEMPURA_SET, TEMPURA_POINTS = 2, 5
SASHIMI_SET, SASHIMI_POINTS = 3, 10
SETS = {"tempura": (TEMPURA_SET, TEMPURA_POINTS), "sashimi": (SASHIMI_SET, SASHIMI_POINTS)}
NIGIRI_POINTS = {"egg": 1, "salmon": 2, "squid": 3}
WASABI_FACTOR = 3
MAKI_ICONS = {"maki1": 1, "maki2": 2, "maki3": 3}
MAKI_FIRST, MAKI_SECOND = 6, 3  # points for the most icons, and for the second most
PUDDING_STAKE = 6  # points for the most puddings, and against the fewest

ROUNDS = 3
MIN_PLAYERS, MAX_PLAYERS = 2, 5
HAND_PLUS_PLAYERS = 12  # two players hold ten cards, five hold seven


@dataclass(frozen=True)
class RuleSet:
    deck: tuple[int, ...]  # copies of each card
    dumpling_steps: tuple[int, ...]  # points for the 1st to 6th dumpling; the last repeats


RULE_SETS = {
    "official": RuleSet((14, 14, 14, 6, 12, 8, 5, 10, 5, 6, 4, 10), (1, 2, 3, 4, 5, 0)),
    "tag-2026": RuleSet((14, 14, 14, 6, 12, 8, 5, 10, 5, 6, 4, 10), (1, 2, 3, 4, 5, 5)),
    "tag-2025": RuleSet((14, 14, 14, 6, 8, 12, 5, 10, 5, 6, 4, 10), (1, 3, 6, 10, 15, 15)),
}


def dealt_size(players: int) -> int:
    """Cards in a fresh hand, which is also the turns in a round."""
    return HAND_PLUS_PLAYERS - players
