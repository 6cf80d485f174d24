"""Files whose Java is easy to get wrong: mixed numbers, awkward names, and great length."""

import random

import pytest
from engine_bridge import games_at_many_turns
from in_cpython import python_value
from in_java import Export, compile_exports, evaluation_request, needs_java, run_requests
from random_programs import random_program

import sushisweep
from sushisweep import Agent, InputError
from sushisweep.java import splitting

GAMES = games_at_many_turns("tag-2026", 3, 1)
HEADER = "def evaluate(game, me, w=0.25):\n"


def evaluating(*lines, above=""):
    return above + HEADER + "".join(f"    {line}\n" for line in lines)


def numbers(count):
    dice = random.Random(count)
    return ", ".join(str(round(dice.random(), 3)) for _ in range(count))


NAMES = """
me, card, Math, List = 2, 3, 4, [5]

def getRandomSeed():
    return me

def shallowCopy():
    return card

def at(items, index):
    return items[index]

def evaluate(game, seat, node=1.0, child=2.0):
    child += 1
    Integer, RoundingMode, a·b, 名 = 1, 2, 3, 4
    rounded = round(node / 3, 2) + max(Math, at(List, -1))
    return getRandomSeed() + shallowCopy() + child + Integer + RoundingMode + a·b + 名 + rounded
"""
NOTE = "def note(items, item):\n    items.append(item)\n    return item\n"
FOLLOWS_KEYWORD = """
def scale(w=0.25):
    return 2 * w

STEPS = [scale() * step for step in range(4)]

def step_of(game):
    return STEPS[game.round]

def evaluate(game, me, w=0.25):
    return step_of(game) + w
"""
SOURCES = {
    "messages with values": evaluating(
        "half = me.score / 2",
        "assert half < 999, f'{half:.1f} of {max(s.score for s in me.rivals)}, {type(me)}'",
        "if game.turn > 99: raise ValueError('é', [half], note([1], game.round))",
        "return me.score",
        above=NOTE,
    ),
    "a double or an int in a list": evaluating(
        "xs = [me.score / 50]", "xs.append(xs[-1] if me.table.maki else 0)", "return sum(xs)"
    ),
    "a double or an int as a key": evaluating(
        "xs, table = [w, 1.0], {1: 5, 0.5: 7}", "return table.get(xs[-1] if game.over else 1, 3)"
    ),
    "booleans among numbers": evaluating(
        "flags = [me.score > 9, game.over]",
        "pair = ('egg', flags[-1] if me.table.maki else w)",
        "return max(flags[-1], flags[0], w) + pair[1] + (flags[-1] == flags[-2]) - flags[0]",
    ),
    "equal numbers in boxes": evaluating(
        "xs = [1000 + me.score, me.score + 1000]", "return xs[-1] == (xs[0] if w else xs[-2])"
    ),
    "a loop variable that changes": evaluating(
        "total = 0",
        "for i in range(5):",
        "    total += i",
        "    i = me.table.maki + 7",
        "    total += i",
        "return total",
    ),
    "a change inside print": evaluating(
        "xs = [1]", "print(note(xs, me.score))", "return sum(xs)", above=NOTE
    ),
    "a change inside get": evaluating(
        "cards = ['egg']", "return me.hand.get(note(cards, 'squid'), 0) + len(cards)", above=NOTE
    ),
    "a table or a hand that is never read": evaluating(
        "parts = [game.unseen, me.table]", "return len(parts)"
    ),
    "a double past a long": evaluating("return int((me.score + 1) * 1e20) / 1e19"),
    "a range past an int": evaluating("return sum(i % 7 for i in range(3 * 10**9, 3000000003))"),
    "a step past an int": evaluating("return sum(i % 7 for i in range(0, 2147483647, 10**9))"),
    "a counter past an int": evaluating("return sum(i % 7 for i, _ in enumerate([1, 2], 10**10))"),
    "names": NAMES,
    "a long text": evaluating("return TEXT == 'é'", above=f"TEXT = '{'é' * 40_000}'\n"),
    "comments": evaluating(r"'\0 \x1a \ud800'", "return 1  # \\u000a */ \x0c \u2028 \\é"),
    "a long list": evaluating("return T[me.score * 9] + T[-1]", above=f"T = [{numbers(7000)}]\n"),
    "a long dictionary of rows": evaluating(
        "table = {" + ", ".join(f"{key}: ({key}.5, 'x', w)" for key in range(1200)) + "}",
        "return table[1199][0] + table[3][2]",
    ),
    "a long max": evaluating(f"return max(me.score / 50, {numbers(3000)})"),
    "a long function": evaluating(
        "t, T = 0, {1: 0.5}", *["t += T[1] + T[1] + T[1] + T[1]"] * 900, "return t + me.score"
    ),
    "a constant that follows a keyword": FOLLOWS_KEYWORD,
}
AGENTS = {name: Agent({"heuristic_source": source}) for name, source in SOURCES.items()}
IN_SMALL_METHODS = {
    f"program {seed} in small methods": Agent({"heuristic_source": random_program(seed, True)})
    for seed in range(4)
}
READS_TAKEN = "def evaluate(game, me):\n    return helper(me)\n"
READS_TAKEN += "def helper(seat):\n    return seat.receives_from.taken.pudding\n"
WEIGHS_BY_TAKEN = evaluating("return me.score")
WEIGHS_BY_TAKEN += "def rollout_weight(game, me, card):\n    return 1 + me.taken[card]\n"
NEED_OUR_SEARCH = {
    "taken": Agent({"heuristic_source": READS_TAKEN}),
    "root_turn": Agent({"heuristic_source": evaluating("return game.root_turn")}),
    "amaf_value": Agent({"heuristic_source": evaluating("return me.amaf_value.egg")}),
    "amaf_visits": Agent({"heuristic_source": evaluating("return me.amaf_visits['egg']")}),
}


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """By name, an export and its values in the games."""
    folder = tmp_path_factory.mktemp("java")
    exports = {}

    def export(agents):
        for name, agent in agents.items():
            exports[name] = Export(agent, folder, f"p{len(exports)}")

    export(AGENTS | NEED_OUR_SEARCH)
    export({"weighs by taken": Agent({"heuristic_source": WEIGHS_BY_TAKEN})})
    export({"changed keyword": AGENTS["a constant that follows a keyword"]})
    exports["changed keyword"].settings["heuristic"]["w"] = 3.0
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "LARGEST_BLOCK", 60)
        patch.setattr(splitting, "_LARGEST_EXPRESSION", 16)
        export(IN_SMALL_METHODS)
    # The user's own class must not be taken for the view's.
    (exports["names"].sources[0].parent / "Game.java").write_text(
        f"package team.{exports['names'].folder.name};\nclass Game {{}}\n"
    )
    compile_exports(folder)
    heuristics = [own.settings["heuristic"] for own in exports.values()]
    requests = [evaluation_request(entry, game, 1) for entry in heuristics for game in GAMES]
    values = iter(run_requests(folder, requests))
    return {name: (own, [next(values) for _ in GAMES]) for name, own in exports.items()}


@needs_java
@pytest.mark.parametrize("name", AGENTS | IN_SMALL_METHODS)
def test_java_gives_pythons_value(results, name):
    export, values = results[name]
    agent = export.agent
    assert values == [python_value(agent["heuristic_source"], agent, game, 1) for game in GAMES]
    assert name not in IN_SMALL_METHODS or "part$1" in export.text


@needs_java
def test_a_constant_follows_a_change_in_the_player_file(results):
    _, values = results["changed keyword"]
    assert values == [6.0 * min(game.round + 1, 3) + 3 for game in GAMES]


@needs_java
@pytest.mark.parametrize("fact", NEED_OUR_SEARCH)
def test_a_stock_agent_is_refused_a_fact_that_only_our_search_keeps(results, fact):
    export, errors = results[fact]
    assert all(f"evaluate reads {fact}, which only" in str(error) for error in errors)
    assert "stock agents cannot" in export.readme and "stock agents can use" not in export.readme


@needs_java
def test_a_stock_agent_can_use_an_evaluation_that_reads_no_such_fact(results):
    export, values = results["weighs by taken"]
    assert values == [game.scores[1] for game in GAMES]
    assert "stock agents can use" in export.readme


PARAMETERS = ", ".join(f"a{number}" for number in range(130))


@pytest.mark.parametrize(
    ("source", "class_name", "cause"),
    [
        (
            f"def evaluate(game, me, w=({numbers(2001)})):\n    return w[0]\n",
            None,
            "2,001 keywords",
        ),
        (
            evaluating(f"return f({numbers(130)})", above=f"def f({PARAMETERS}):\n    return a0\n"),
            None,
            "line 1: `f` has more arguments than a Java method",
        ),
        (evaluating("return 0"), "IState", "TAG has a class called IStateHeuristic"),
        (evaluating("return 0"), "BasicMCTS", "TAG has a class called BasicMCTSPlayer"),
    ],
    ids=["keywords", "arguments", "IState", "BasicMCTS"],
)
def test_what_java_cannot_hold_is_refused(tmp_path, source, class_name, cause):
    agent = Agent({"heuristic_source": source})
    with pytest.raises(InputError, match=cause):
        sushisweep.export(agent, "java", out=tmp_path / "out", class_name=class_name)
    assert not (tmp_path / "out").exists()
