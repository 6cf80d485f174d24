"""A Java file's imports, from the classes that its code names."""

import re

_PACKAGES = {
    "core": "AbstractForwardModel AbstractGameState AbstractPlayer",
    "core.CoreConstants": "GameResult",
    "core.actions": "AbstractAction",
    "core.components": "Component Deck",
    "core.interfaces": "IStateHeuristic",
    "evaluation.optimisation": "TunableParameters",
    "games.sushigo": "SGGameState SGParameters",
    "games.sushigo.actions": "ChooseCard",
    "games.sushigo.cards": "SGCard",
    "java.io": "BufferedReader IOException InputStreamReader OutputStreamWriter Writer",
    "java.math": "BigDecimal RoundingMode",
    "java.nio.charset": "StandardCharsets",
    "java.nio.file": "Files Path",
    "java.util": "AbstractMap ArrayList Arrays Collections Comparator HashMap HashSet "
    "LinkedHashMap List Locale Map Optional Random",
    "java.util.function": "IntFunction IntToDoubleFunction ToDoubleFunction",
    "java.util.regex": "Matcher Pattern",
    "java.util.stream": "Collectors IntStream",
    "players": "IAnyTimePlayer PlayerConstants PlayerParameters",
    "players.basicMCTS": "BasicMCTSParams BasicMCTSPlayer",
    "utilities": "ElapsedCpuTimer",
}
CLASSES = {name: package for package, names in _PACKAGES.items() for name in names.split()}
VIEW_CLASSES = (
    "CardValues",
    "Child",
    "Counts",
    "Game",
    "Hand",
    "Node",
    "Playout",
    "Points",
    "Seat",
    "Table",
)
_NOT_CODE = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|//.*|/\*[\s\S]*?\*/""")


def code_of(source: str) -> str:
    """Without its strings and comments."""
    return _NOT_CODE.sub("", source)


def imports_for(source: str, nested: dict[str, str]) -> list[str]:
    """`nested` has the export's own inner classes, each with the whole name of its outer class.

    Each is imported singly, as a wildcard would lose to a class such as `Node` in the same package.
    """
    homes = CLASSES | nested
    named = set(re.findall(r"(?<![\w.])\w+", code_of(source)))
    return sorted(f"import {homes[name]}.{name};" for name in named & homes.keys())
