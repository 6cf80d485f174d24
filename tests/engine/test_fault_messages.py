"""The message of an `assert` or a `raise` has the values that Python's would have."""

import pytest
from engine_bridge import engine_values, engine_visits
from engine_numbers import engine_and_twin
from naive_game import NaiveGame
from search_options import positions

from sushisweep import Agent, InputError
from sushisweep.engine.writing import work_per_call
from sushisweep.heuristics.symbolic.inputs import GameSetup

GAME = NaiveGame("official", 3, 0).played(11)  # two turns into the second round


def evaluating(*lines, **settings):
    body = "".join(f"    {line}\n" for line in (*lines, "return 0"))
    return Agent({"heuristic_source": f"def evaluate(game, me, w=0.5):\n{body}", **settings})


@pytest.mark.parametrize(
    ("statement", "message"),
    {
        "assert game.turn < 2, f'{game.turn} vs {w / 3:.2f}'": "2 vs 0.17",
        "if game.turn: raise ValueError(f'{me.hand_size=}, {[w, 1.5]}')": "size=7, [0.5, 1.5]",
        "assert game.turn < 2, 'w is ' + str(w) + '!'": "w is 0.5!",
        "assert game.turn < 2, (game.round, w)": "(2, 0.5)",
        "if game.turn: raise ValueError('late', game.turn)": "late 2",
        "assert game.turn < 2, 'turn %d' % game.turn": "turn %d with 2",
        "assert game.turn < 2, 'turn {}'.format(game.turn)": "turn {} with 2",
        "assert game.turn < 2, f'{sum(me.hand.values())} cards'": "7 cards",
        "if game.turn: raise ValueError": "an error was raised",
        # What cannot be worked out stays as it is written, and does not get the file refused.
        "assert game.turn < 2, f'{type(w)} at {game.turn}'": "{type(w)} at 2",
        "assert game.turn < 2, f'{me.scor} at {game.turn}'": "{me.scor} at 2",
        "assert game.turn < 2, f'{1 / (game.turn - 2)} at {w}'": "{1 / (game.turn - 2)} at 0.5",
        # Every game would meet this one, so it is raised before any has a score.
        "assert game.players == 4, f'{game.players} with {me.score}'": "3 with {me.score}",
    }.items(),
)
def test_a_message_has_its_values(statement, message):
    with pytest.raises(InputError, match="line 2: ") as caught:
        engine_values(evaluating(statement), [GAME], 0)
    assert str(caught.value).partition(", in `")[0].endswith(message)


@pytest.mark.parametrize(
    "fact",
    ["child.variance", "child.amaf_visits", "node.high", "node.me.taken.tempura", "node.choices"],
)
def test_the_search_keeps_a_fact_that_only_a_message_reads(fact):
    def message(result):
        source = (
            f"def select(child, node):\n    seen = {fact}\n"
            "    assert node.depth or node.visits < 40, f'it is {seen}'\n"
            f"    return {result} / child.visits\n"
        )
        with pytest.raises(InputError, match="it is") as caught:
            engine_visits(Agent({"heuristic_source": source}), GAME, 0)
        return float(str(caught.value).partition("it is ")[2].partition(",")[0])

    assert message("1") == message("(1 + (seen > 1e9 * node.value + 1e11 - child.value))") != 0


def test_a_message_changes_no_play():
    source = (
        "import random\ndef select(child, node):\n"
        "    assert child.value < 99, f'{child.prior} {random.random()} {node.me.score}'\n"
        "    return random.random()\n"
    )
    for game, seat, first in positions():
        agent = Agent({"heuristic_source": source, "iterations": 20})
        engine, twin = engine_and_twin(agent, game, seat, first)
        assert engine == twin


def test_a_message_takes_nothing_from_a_budget_in_milliseconds():
    plain, with_values = (
        evaluating(f"assert me.score < 999, {message}", budget_ms=40)
        for message in ("'too high'", "f'{me.score * w + me.table.maki} is too high'")
    )
    table = GameSetup(3, "official")
    assert work_per_call(plain.description, table) == work_per_call(with_values.description, table)


@pytest.mark.parametrize(
    "result",
    ["math.exp(x)", "math.tanh(x)", "2**x", "x**w", "math.log(x)", "math.sqrt(x)"],
)
def test_a_result_of_a_function_of_nan_is_refused_with_its_line(result):
    agent = evaluating("x = math.inf * (game.turn - 2)", f"return {result}")
    agent = Agent({"heuristic_source": "import math\n" + agent["heuristic_source"]})
    with pytest.raises(InputError, match="line 4: the result is not finite"):
        engine_values(agent, [GAME], 0)
