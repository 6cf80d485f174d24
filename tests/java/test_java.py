"""Exported Java, compiled and run against the stand-in for TAG."""

import functools
import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from engine_bridge import engine_values, games_at_many_turns, shaken_constants
from in_cpython import python_value
from naive_game import DECKS
from random_programs import EVERY_FACT, random_program

import sushisweep
from sushisweep import Agent, load_agent
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.cards import RULE_SETS

STAND_IN = Path(__file__).parent / "stand_in"
EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
CASES = Path(__file__).parents[1] / "data" / "cases"
ORDINARY = (
    "lead",
    "threat",
    "python/everyday",
    "python/mixed-table",
    "python/softmax",
    "python/whole-keyword",
)
needs_java = pytest.mark.skipif(not shutil.which("javac"), reason="no JDK is installed")

AWKWARD = """
import math
from math import sqrt as root
SIZES, new = {card: len(NAMES) for NAMES in [(1, 2)] for card in ("egg", "squid")}, 2

def copy(x):
    return x.tempura

def evaluate(game, me, double=1.5, größe: int = 2):
    if game.round > 1:
        List = copy(me.hand)
    else:
        List = copy(me.table) > 0
    best = -math.inf
    for rival in me.rivals:
        best = max(best, sum(one.score > best for one in game.seats))
    rival = rival.score + max((s.score for s in [rival]), key=lambda score: -score)
    for _ in range(größe):
        for part in (me.hand, me.table):
            rival += part.wasabi
    return List + best + rival * double + root(SIZES["egg"]) / new + 1 / 2
    return 0
"""
HEURISTICS = [
    *(
        Agent(shaken_constants(seed) | {"evaluation": name})
        for seed, name in enumerate([*PARAMETERS["evaluation"].choices, "paper", "paper"])
    ),
    *(Agent({"heuristic": CASES / f"{name}.py"}) for name in ORDINARY),
    Agent({"heuristic_source": AWKWARD, "double": 0.25}),
]
# It plays to win only if its rollouts have taken the maki first.
TELLTALE = """
def evaluate(game, me):
    left = sum(seat.hand.maki1 + seat.hand.maki2 + seat.hand.maki3 for seat in game.seats)
    return (-me.score if left else me.score) / 50

def card_value(game, me, card):
    return 1 if card in ("maki1", "maki2", "maki3") else 0
"""
# It plays one card alone: the one that is worth most, by what it has taken.
STEERED = """
def card_value(game, me, card):
    pair = 2 + 3 * (me.taken[card] % 2)
    return {"squid": 9, "salmon": 3, "dumpling": 2, "maki3": 2.5, "tempura": pair}.get(card, 0)

def widen(node):
    return 2

def select(child, node):
    return -child.visits

def final(child, node):
    return child.prior
"""
# An agent, and the option that it is there for.
OPTIONS = {
    "rave": (Agent({"iterations": 40, "k": 10, "rollout_length": 100}), {"rave_k": 1e6}),
    "bias": (
        Agent({"iterations": 30, "k": 10, "rollout_length": 0, "evaluation": "paper"}),
        {"bias_weight": 3000},
    ),
    "greedy": (
        Agent({"iterations": 30, "k": 0.1, "heuristic_source": TELLTALE}),
        {"rollout_policy": "guided", "own_randomness": 0, "opponent_randomness": 0},
    ),
    "steered": (
        Agent({"iterations": 12, "rollout_length": 3}),
        {"heuristic_source": STEERED, "expansion": "select", "voters": 2},
    ),
}
PLAYERS = {
    **{name: agent.replace(option) for name, (agent, option) in OPTIONS.items()},
    "every fact": Agent({"heuristic_source": EVERY_FACT, "information_set": True, "iterations": 9}),
    "guided": load_agent(
        "paper", {"rollout_policy": "guided", "opponent_model": "selfish", "iterations": 30}
    ),
    "tag's": load_agent(
        "tag_mcts",
        {"voters": 2, "opponent_tree": "multi_tree", "iterations": 40, "rollout_length": 6},
    ),
    "bridge": load_agent("grandmaster", {"iterations": 20}),
}


@functools.cache
def programs():
    return [Agent({"heuristic_source": random_program(seed, seed % 2)}) for seed in range(12)]


class Java:
    def __init__(self, folder, agents):
        self.folder, self.tables = folder, {}
        for number, agent in enumerate(agents):
            out = folder / str(number)
            sushisweep.export(agent, "java", out=out, package=f"team.p{number}")
            self.tables[agent] = json.loads((out / "player.json").read_text())
        sources = [*STAND_IN.rglob("*.java"), *folder.rglob("*.java")]
        (folder / "sources").write_text("\n".join(f'"{path.as_posix()}"' for path in sources))
        command = ["javac", "-encoding", "ASCII", "-d", folder, f"@{folder / 'sources'}"]
        compiled = subprocess.run(command, capture_output=True, text=True)
        assert compiled.returncode == 0, compiled.stderr[:1500]

    def ask(self, words):
        command, text = ["java", "-cp", self.folder, "Harness"], "\n".join(map(str, words))
        return subprocess.run(command, input=text, capture_output=True, encoding="utf-8")

    def values(self, cases, rules="tag-2026"):
        words = dumplings(rules)
        for agent, game in cases:
            words += [
                "evaluate",
                *words_of(self.tables[agent]["heuristic"]),
                game.players,
                game.round,
                len(game.pile),
                *game.pile,
            ]
            for seat, (hand, table) in enumerate(zip(game.hands, game.tables, strict=True)):
                newest_first = table[::-1] + ["pudding"] * game.old_puddings[seat]
                words += [
                    game.banked[seat],
                    *game.points(seat),
                    len(hand),
                    *hand,
                    len(newest_first),
                    *newest_first,
                ]
            words.append(1)
        answer = self.ask(words)
        assert not answer.stderr
        return [*map(float, answer.stdout.split())]

    def play(self, name, players, games, rules="tag-2026", **changes):
        deck = list(Counter(DECKS[rules]).elements())
        table = self.tables[PLAYERS[name]] | changes
        answer = self.ask(
            [*dumplings(rules), "play", *words_of(table), players, games, len(deck), *deck]
        )
        return [*map(int, answer.stdout.split())] or answer.stderr


def dumplings(rules):
    return ["dumplings", *RULE_SETS[rules].dumpling_steps[:5]]


def words_of(table):
    words = [table["class"], len(table) - 1]
    for key, value in list(table.items())[1:]:
        words += [key, type(value).__name__, *(words_of(value) if type(value) is dict else [value])]
    return words


@pytest.fixture(scope="module")
def java(tmp_path_factory):
    return Java(tmp_path_factory.mktemp("java"), [*HEURISTICS, *programs(), *PLAYERS.values()])


@needs_java
@pytest.mark.parametrize(("players", "rules"), [(2, "tag-2026"), (3, "tag-2025"), (5, "tag-2026")])
def test_an_exported_heuristic_gives_the_engines_values(java, players, rules):
    games = games_at_many_turns(rules, players, 1) + games_at_many_turns(rules, players, 2)
    expected = [value for agent in HEURISTICS for value in engine_values(agent, games, 1)]
    values = java.values(((agent, game) for agent in HEURISTICS for game in games), rules)
    assert values == pytest.approx(expected, rel=1e-12, abs=1e-14)


@needs_java
def test_a_translated_program_gives_pythons_own_values(java):
    cases = [
        (agent, game)
        for seed, agent in enumerate(programs())
        for game in games_at_many_turns("tag-2026", 2 + seed % 4, seed)
    ]
    expected = [python_value(agent["heuristic_source"], agent, game, 1) for agent, game in cases]
    for (agent, _), value, right in zip(cases, java.values(cases), expected, strict=True):
        is_exact = "sum(same)" in agent["heuristic_source"]
        assert value == pytest.approx(float(right), rel=0 if is_exact else 1e-12, abs=0), agent[
            "heuristic_source"
        ]


@needs_java
@pytest.mark.parametrize("name", OPTIONS)
def test_the_java_search_is_as_strong_as_ours(java, name):
    ours, without = (
        sushisweep.match(agent, against="random", rules="tag-2026", games=3000).win_rate
        for agent in (PLAYERS[name], OPTIONS[name][0])
    )
    assert abs(ours - without) > 0.12
    assert java.play(name, 3, 400)[0] / 400 == pytest.approx(ours, abs=0.06)


@needs_java
@pytest.mark.parametrize("selection", PARAMETERS["selection"].choices)
def test_the_java_search_has_every_selection_formula(java, selection):
    assert java.play("bias", 3, 20, selection=selection)[0] > 10


@needs_java
@pytest.mark.parametrize("name", ["every fact", "guided", "tag's"])
def test_any_search_that_needs_no_python_plays_and_loads_again(java, name):
    ours = sushisweep.match(PLAYERS[name], against="random", rules="tag-2026", games=1000).win_rate
    assert java.play(name, 3, 100)[0] / 100 == pytest.approx(ours, abs=0.14)
    folder = java.folder / str([*java.tables].index(PLAYERS[name]))
    assert "needs no Python" in (folder / "README.md").read_text()
    assert load_agent(folder / "player.json") == PLAYERS[name]


@needs_java
def test_a_marker_could_read_it(java):
    sources = {path: path.read_text() for path in java.folder.glob("*/team/*/*.java")}
    ordinary = (text for path, text in sources.items() if path.name != "TunedAdviser.java")
    assert max(len(line) for text in ordinary for line in text.split("\n")) <= 100
    lead = java.folder / str([*java.tables].index(Agent({"heuristic": CASES / "lead.py"})))
    text = "".join(text for path, text in sources.items() if lead in path.parents)
    assert "int fewest = " in text and "floorMod" not in text and "class Hand" not in text
    assert any("b += clamp(" in text and "; // why" in text for text in sources.values())


@needs_java
def test_the_player_obeys_the_budget_in_its_file(java):
    assert 500 < java.play("greedy", 3, 2, budgetType="BUDGET_FM_CALLS", budget=500)[1] < 520
    short, long = (java.play("rave", 3, 1, budgetType="BUDGET_TIME", budget=n)[1] for n in (1, 30))
    assert long > short


@needs_java
@pytest.mark.parametrize(("players", "rules"), [(2, "tag-2026"), (3, "tag-2025"), (5, "tag-2026")])
def test_the_bridge_keeps_a_history_that_advise_accepts(java, players, rules):
    assert java.play("bridge", players, 10, rules)[0] >= 7


@needs_java
def test_the_bridge_says_why_it_cannot_start(java):
    assert 'Set "python" in the player' in java.play("bridge", 3, 1, python="no-such-python")


def test_only_what_an_agent_needs_is_written_and_nothing_is_replaced(cli, tmp_path):
    lead = f"heuristic={EXAMPLES / 'lead.py'}"
    command = "export tag_mcts --format java --out out --package my.team --class-name Lead --set"
    assert "needs no Python" in cli(command, lead).out
    names = {path.name for path in (tmp_path / "out" / "my" / "team").iterdir()}
    assert names == {"LeadHeuristic.java", "SushiView.java"}
    table = json.loads((tmp_path / "out" / "player.json").read_text())
    assert (table["class"], table["heuristic"]["maki"]) == ("players.mcts.MCTSParams", 0.6)
    assert "already exists" in cli(command, lead).err
    assert "needs Python" in cli("export champion --format java --out other").out
    for wrong in ("--package my.class", "--package ../up", "--class-name 2x"):
        assert cli(f"export paper --format java --out third {wrong}").status == 2
    assert not (tmp_path / "third").exists()
