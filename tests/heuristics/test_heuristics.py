"""Heuristic files: Python's own values, mistakes by their line, and nothing lost."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from naive_game import NaiveGame

import sushisweep
from sushisweep import Agent, InputError, load_agent
from sushisweep.tuning.sweep_file import load_sweep

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
QUICK = {"against": "random", "games": 48}


def agent_of(source, **changes):
    return Agent({"heuristic_source": source, "iterations": 20} | changes)


def returning(expression, keywords=""):
    return f"import math\ndef evaluate(game, me{keywords}):\n    return {expression}\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (
            "def evaluate(game, me):\n    while True:\n        pass\n    return 0\n",
            "line 2: this `while` passes the limit of 100 steps",
        ),
        ("import os\ndef evaluate(game, me):\n    return os.getpid()\n", "line 3: .*`os`; the mod"),
        ("def score(game, me):\n    return 0\n", "no `evaluate`"),
        ("def evaluate(game, me)\n", "line 1: not valid Python"),
        (returning("me.scor"), "line 3: .*did you mean `score`"),
        (returning("me.table.pudding"), "line 3: a table has no `pudding`"),
        (returning("open('x')"), "line 3: a heuristic file cannot use `open`"),
        (returning("me.__class__"), "line 3: a seat has no `__class__`"),
        (returning("evaluate(game, me)"), "line 3: recursion"),
        (returning("1", ", wins=1"), "`wins` has a meaning .* `my_wins`"),
        (returning("me"), "a number is needed"),
        (returning("sum(i for i in range(10**6))"), "limit of 2,000"),
        (returning("sum(me.score * i * j for i in range(900) for j in range(900))"), "limit of"),
    ],
)
def test_a_mistake_is_refused_with_its_line_before_any_game(tmp_path, source, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=f"mine.py: .*{message}"):
        load_agent("basic", {"heuristic": tmp_path / "mine.py"})


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        ("1 / me.table.maki", "division by zero"),
        ("(1, 2)[me.table.maki]", "an index is out of range"),
        ("math.exp(me.score * 10)", "the result is not finite"),
        ("math.exp(me.score * 1000) > 1", r"exp\(\) overflows"),
        ("(me.score + 2) ** 40 % 7", "a whole number passes the limit"),
        ("math.log(me.table.puddings)", "the logarithm of zero"),
    ],
)
def test_a_fault_stops_the_run_and_shows_the_position(expression, cause):
    with pytest.raises(InputError, match=f"(?s)line 3: {cause}.*seat 1.*table .*hand"):
        sushisweep.match(agent_of(returning(expression)), **QUICK)


def test_a_branch_that_is_not_taken_raises_nothing():
    guarded = returning("(1 / me.table.maki if me.table.maki else 0) + (me.score and 1 / me.score)")
    assert sushisweep.match(agent_of(guarded), **QUICK).games == 48


def test_a_scale_that_k_does_not_suit_gets_a_warning(caplog):
    sushisweep.match(agent_of(returning("me.score / 50")), **QUICK)
    assert not caplog.text
    sushisweep.match(agent_of(returning("me.score * 100")), **QUICK)
    assert "k" in caplog.text


@pytest.mark.parametrize("name", ["basic", "tag_mcts", "rhea", "champion"])
def test_a_file_plays_like_the_evaluation_that_it_spells_out(name):
    built_in = load_agent(name, {"iterations": 8, "evaluation": "pure_score", "k": 20})
    from_file = built_in.replace({"heuristic_source": returning("me.score * w", ", w=1.0")})
    agents = built_in, from_file, from_file.replace({"w": -1})
    same, spelled, reversed_ = (sushisweep.match(agent, **QUICK).points for agent in agents)
    assert same == spelled != reversed_


def test_card_value_guides_rollouts_and_the_bias():
    source = returning("0") + "def card_value(game, me, card):\n    return card == 'pudding'\n"
    game = NaiveGame("official", 3, 0)
    game.hands[0][0] = "pudding"
    for changes in ({"search": "none", "rollout_policy": "guided"}, {"bias_weight": 50}):
        agent = agent_of(source, own_randomness=0, **changes)
        assert sushisweep.advise(agent, game.position(0)).cards == ["pudding"]


def test_from_the_starter_to_an_agent_that_needs_no_file(cli, tmp_path):
    assert cli("init --heuristic").status == 0
    [source] = tmp_path.glob("*.py")
    sweep = (tmp_path / "sweep.toml").read_text().partition("[study]")[0]
    (tmp_path / "sweep.toml").write_text(
        f"{sweep}[study]\nbudget = 512\nconfirm_games = 32\ncurve_games = 0\n"
    )
    run = "run sweep.toml --out run --set iterations=5 --against random"
    assert "maki" in cli(run, "--json").json["best"]["changes"]
    source.write_text(source.read_text().replace("/ 50", "/ 40"))
    revised = cli(run)
    assert revised.status == 0 and "Revision 2: line 30" in revised.err
    source.unlink()
    shutil.move(tmp_path / "run" / "best.toml", tmp_path / "moved.toml")
    assert cli("report run").status == 0
    position = json.dumps(NaiveGame("official", 3, 0).played(5).position(0)).encode()
    assert cli("evaluate moved.toml", stdin=position).json["value"] != 0


def test_a_file_for_four_players_is_tuned_and_stored_at_such_tables(tmp_path):
    agent = agent_of(returning("me.rivals[2].score / 50"), iterations=3)
    assert sushisweep.tournament([agent, "random"], players=4, games=4, out=tmp_path).agents.size


def test_a_file_beside_a_stored_source_is_not_passed_over_in_silence(cli):
    Path("mine.py").write_text(returning("1"))
    assert cli("export basic --set heuristic=mine.py --out agent.toml").status == 0
    assert not cli("export agent.toml").err
    Path("mine.py").write_text(returning("2"))
    assert "remove heuristic_source" in cli("export agent.toml").err


def test_a_keyword_may_not_take_a_columns_name():
    with pytest.raises(InputError, match="win_rate_low"):
        agent_of(returning("win_rate_low", ", win_rate_low=1")).file.check()


def test_a_search_space_takes_a_file_for_its_java_heuristic(cli):
    space = {"class": "players.mcts.MCTSParams", "rolloutLength": [5, 10]}
    Path("space.json").write_text(json.dumps(space | {"heuristic": {"class": "my.Own"}}))
    Path("mine.py").write_text(returning("1"))
    Path("inner").mkdir()
    assert cli("init inner/sweep.toml --from space.json").status == 2
    assert cli("init inner/sweep.toml --from space.json --set heuristic=mine.py").status == 0
    assert load_sweep("inner/sweep.toml").agent["heuristic_source"] == returning("1")


@pytest.mark.parametrize("use", ["RANK.get(card, 1)", "card in RANK", "card == 'sqiud'"])
def test_a_misspelt_card_is_refused_wherever_it_would_never_match(use):
    ranking = f"RANK = {{'sqiud': 3}}\ndef card_value(game, me, card):\n    return {use}\n"
    with pytest.raises(InputError, match="line 6: there is no card `sqiud`; did you mean `squid`"):
        agent_of(returning("0") + ranking).file.check()


def test_an_edited_file_keeps_its_tuned_weights(tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(returning("envy + hope", ", envy=1, hope=1"))
    tuned = load_agent("basic", {"heuristic": file, "envy": 0.3})
    file.write_text(returning("envy - hope", ", envy=1, hope=2"))
    assert tuned.replace({"heuristic": file}).keywords == {"envy": 0.3, "hope": 2}


def test_all_mistakes_are_listed_at_once():
    source = "def evaluate(game, me):\n    a = me.scor\n    with a:\n        pass\n    return b\n"
    with pytest.raises(InputError, match=r"(?s)line 2: .*line 3: .*line 5: "):
        load_agent({"heuristic_source": source, "iterations": 1}).file.check()


def test_print_speaks_only_under_evaluate(cli):
    Path("loud.py").write_text(
        "def evaluate(game, me):\n    print('round', game.round)\n    return 0\n"
    )
    position = EXAMPLES / "position.jsonl"
    said = f"round {json.loads(position.read_text())['round']}\n"
    assert said in cli("evaluate basic --set heuristic=loud.py", position).err
    in_match = cli("match basic --games 3 --set heuristic=loud.py").err
    assert said not in in_match and "loud.py: line 2: `print` writes only under" in in_match


@pytest.mark.parametrize(
    ("rest", "has_note"),
    {
        "    print(node.visits)\n    return 2\n": True,
        "    return 2\nif __name__ == '__main__':\n    print(1)\n": False,
        "    return print(2)\ndef print(x):\n    return x\n": False,
    }.items(),
)
def test_a_print_that_would_run_gets_a_note(rest, has_note):
    notes = Agent({"heuristic_source": f"def widen(node):\n{rest}"}).file.notes
    assert any("`print` writes only" in note for note in notes) == has_note


def test_a_helper_may_have_the_name_of_a_searchs_function():
    source = "def final(game, me):\n    return me.won\n" + returning("final(game, me)")
    own, plain = (sushisweep.match(agent_of(s), **QUICK) for s in (source, returning("me.won")))
    assert own.points == plain.points


def test_opening_a_file_imports_no_later_step_of_the_compiler():
    script = (
        "import sys; from sushisweep.heuristics.file import shipped_file;"
        "file = shipped_file('paper'); file.meaning, file.notes; print(*sys.modules)"
    )
    modules = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "heuristics.language.keywords" in modules
    assert not any(step in modules for step in ("lowering", "symbolic", "heuristics.machine"))
