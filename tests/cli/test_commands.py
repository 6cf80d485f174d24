"""The command line, as a script sees it: output, messages and statuses."""

import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import sushisweep
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.cli.main import commands

ROOT = Path(__file__).parents[2]
GAMES = ROOT / "tests" / "data" / "games" / "official.jsonl"
QUICK = "--against random --set iterations=10 --games 40"
POSITION = {
    "seat": 0,
    "round": 1,
    "scores": [0, 0, 0],
    "puddings": [0, 0, 0],
    "tables": [[], [], []],
    "hands": [["squid", "egg", "maki1", *["tempura", "sashimi", "dumpling"] * 2], None, None],
}
SWEEP = """
seed = 5
opponents = ["random"]
agent = { iterations = 10 }
space = { k = { low = 0.1, high = 2 } }
study = { trials = 3, games = 16, confirm_games = 16, curve_games = 0 }
"""


def process(*words, **pipes):
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    environment.pop("PYTHONUNBUFFERED", None)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | pipes
    return subprocess.Popen([sys.executable, *map(str, words)], env=environment, text=True, **pipes)


@pytest.mark.parametrize(
    ("command", "absent"),
    [
        ("--help", "numpy numba pandas optuna matplotlib scipy"),
        ("params", "numpy numba pandas optuna matplotlib scipy"),
        (f"match basic {QUICK}", "pandas optuna matplotlib distributed"),
    ],
)
def test_commands_import_only_what_they_need(command, absent):
    run = process("-Ximporttime", "-m", "sushisweep", *command.split())
    _, imports = run.communicate()
    imported = set(re.findall(r"\| +(\w+)$", imports, re.MULTILINE))
    assert run.returncode == 0 and "sushisweep" in imported
    assert not imported & set(absent.split())


def test_version():
    out, _ = process("-m", "sushisweep", "--version").communicate()
    assert out == f"sushisweep {sushisweep.__version__}\n"


@pytest.mark.parametrize("command", commands.commands)
def test_every_option_is_in_the_manual(command, cli):
    manual = (ROOT / "docs" / "commands.md").read_text(encoding="utf-8")
    options = set(re.findall(r"--[a-z-]+", cli(f"{command} --help").out))
    assert f"`{command}" in manual and options <= set(re.findall(r"--[a-z-]+", manual))


def test_a_match_depends_on_its_seed_and_not_on_its_threads(cli):
    def played(options):
        return cli(f"match paper {QUICK} --json {options}").json | {"seconds": 0, "seed": 0}

    result = played("--threads 1")
    assert result == played("--threads 3") != played("--seed 1")
    assert result["games"] == 40 and result["wins"] == round(result["win_rate"] * 40)
    assert result["win_rate_low"] < result["win_rate"] < result["win_rate_high"]
    assert 24 * 10 * 40 < result["iterations"] < 28 * 10 * 40
    assert 25 < result["opponent_mean_score"] < result["mean_score"] - 2
    assert f"{result['win_rate']:.4f}" in cli(f"match paper {QUICK}").out


def test_a_shared_first_place_is_counted_as_a_draw(cli):
    duel = cli("match random --against random --players 2 --games 4000 --json").json
    assert 0 < duel["draws"] < 100
    lost = 4000 - duel["wins"] - duel["draws"]
    assert duel["mean_rank"] == pytest.approx(
        (duel["wins"] + 1.5 * duel["draws"] + 2 * lost) / 4000
    )


@pytest.mark.skipif(os.name != "posix", reason="closes a stream with a POSIX shell")
def test_a_closed_standard_output_is_no_error():
    command = f'"{sys.executable}" -m sushisweep params >&-'
    closed = subprocess.run(command, shell=True, cwd=ROOT, capture_output=True, text=True)
    assert (closed.returncode, closed.stderr) == (0, "")


def test_a_flag_beats_the_file_and_opponents_take_their_seats(cli, tmp_path):
    (tmp_path / "mine.toml").write_text("iterations = 50")
    seats = "--players 4 --against random --against mine.toml --against random"
    result = cli(f"match mine.toml --set search=none {seats} --games 8 --json").json
    assert result["opponents"] == ["random", "mine", "random"]
    assert result["iterations"] > 0  # --set left the opponent alone
    alone = cli("match mine.toml --set search=none --against random --games 8 --json").json
    assert alone["iterations"] == 0


def test_one_game_is_still_valid_json(cli):
    assert cli("match random --against random --games 1 --json").json["mean_score_low"] is None


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "Missing command"),
        ("macth basic", "Did you mean 'match'"),
        ("match", "AGENT"),
        ("match papr", "did you mean 'paper'"),
        ("match gone.toml", "gone.toml: no such file"),
        ("match .", "folder"),
        ("match basic --game 5", "No such option"),
        ("match basic --games 0", "games must be"),
        ("match basic --games 1e30", "games must be"),
        ("match basic --games many", "games must be"),
        ("match basic --players 6", "players must be"),
        ("match basic --seed -1", "seed must be"),
        ("match basic --threads 0", "threads must be"),
        ("match basic --rules tag", "tag-2026"),
        ("match basic --set k", "KEY=VALUE"),
        ("match basic --set k=nan", "k must be"),
        ("match basic --set k=1 --set K=2", "twice"),
        ("match basic --set ravek_=x", "rave_k must be"),
        ("match basic --players 4 --against basic --against paper", "2 opponents"),
        ("match basic --tag-iterations-per-ms 0", "per ms"),
        ("compare basic paper --margin 2", "margin"),
        ("compare basic paper --max-games 0", "max_games"),
        ("curve basic kk", "did you mean 'k'"),
        ("curve basic k --values -1,2", "k must be"),
        ("curve basic k --values ,", "values"),
        ("run gone.toml", "no such file"),
        ("report gone", "gone"),
        ("export .", "run"),
        ("export basic --format yaml", "toml, json, tag"),
        ("export basic --tag-class 1x", "Java class"),
        ("replay gone.jsonl", "no such file"),
        ("replay --rules house", "official"),
        ("advise basic --seed x", "seed"),
        ("bench --games -5", "games must be"),
    ],
)
def test_bad_input_is_refused_before_anything_is_written(cli, tmp_path, command, cause):
    outcome = cli(command)
    assert (outcome.status, outcome.out) == (2, "") and cause in outcome.err
    assert not list(tmp_path.iterdir())


def test_an_unset_shell_variable_does_not_mean_this_folder(cli):
    outcome = cli("curve basic k --out", "")
    assert outcome.status == 2 and "'--out' is empty" in outcome.err


def test_compare_applies_set_to_the_first_agent(cli):
    result = cli("compare random random --against random --set search=mcts --games 60 --json").json
    assert (result["verdict"], result["games"]) == ("first", 60)


def test_curve_prints_a_table_and_draws_it(cli, tmp_path):
    rows = cli(f"curve basic K --values 2,0.5 {QUICK} --json").json
    assert [(row["value"], row["games"]) for row in rows] == [(0.5, 40), (2, 40)]
    assert (tmp_path / "runs/curve-k/figures/sensitivity-k.png").stat().st_size
    assert "ucb1_tuned" in cli(f"curve basic selection {QUICK} --out here").out
    assert (tmp_path / "here/curves.csv").exists()


def test_init_never_overwrites(cli, tmp_path):
    assert cli("init").status == 0
    assert (tmp_path / "sweep.toml").read_text() == (ROOT / "sweeps/quick.toml").read_text()
    (tmp_path / "sweep.toml").write_text("mine")
    assert cli("init").status == 2
    assert (tmp_path / "sweep.toml").read_text() == "mine"


def test_from_a_sweep_to_an_agent_that_plays(cli, tmp_path):
    (tmp_path / "small.toml").write_text(SWEEP)
    summary = cli("run small.toml --seed 6 --set max_depth=7 --json --quiet").json
    assert summary["seed"] == 6 and summary["best"]["games"] == 16
    (tmp_path / "runs/small/report.html").unlink()
    assert cli("report runs/small --json").json == summary
    assert (tmp_path / "runs/small/report.html").exists()
    (tmp_path / "best.toml").write_text(cli("export runs/small").out)
    assert sushisweep.load_agent("best.toml") == sushisweep.load_agent("runs/small/best.toml")
    assert cli("export runs/small --format tag").json["maxTreeDepth"] == 7
    assert cli("match best.toml --against random --games 4").status == 0
    assert cli("curve basic k --out runs/small").status == 2


def test_replay_scores_every_game_and_reports_a_disagreement(cli):
    first, second = map(json.loads, GAMES.read_text().splitlines()[:2])
    expected = [
        {"scores": [recorded["scores"] for recorded in game["rounds"]], "winners": game["winners"]}
        for game in (first, second)
    ]
    wrong = first | {"winners": [(first["winners"][0] + 1) % 2]}
    for games, status in (([first, second], 0), ([wrong, second], 1)):
        outcome = cli("replay", stdin="\n".join(map(json.dumps, games)).encode("utf-16"))
        assert [json.loads(line) for line in outcome.out.splitlines()] == expected
        assert outcome.status == status and ("line 1" in outcome.err) == bool(status)
    outcome = cli("replay", stdin=b"\n\n{}")
    assert outcome.status == 2 and "standard input: line 3" in outcome.err


def test_advise_draws_each_position(cli, tmp_path):
    (tmp_path / "two.jsonl").write_text(f"{json.dumps(POSITION)}\n" * 2)
    outcome = cli("advise basic --plot graph.svg two.jsonl")
    first, second = outcome.out.splitlines()
    assert first == second and json.loads(first)["cards"][0] in POSITION["hands"][0]
    assert {path.name for path in tmp_path.glob("*.svg")} == {"graph.svg", "graph-2.svg"}


@pytest.mark.parametrize(
    ("level", "note"), [("exact", "preferences is not used"), ("heuristic", "ignored edge")]
)
def test_unused_preferences_are_reported_once(cli, level, note):
    outcome = cli(
        f"advise basic --set action_graph={level} --set",
        'preferences=["dumpling > pudding", "pudding > dumpling"]',
        "--set",
        "preferences=dumpling > pudding; pudding > dumpling",
        stdin=f"{json.dumps(POSITION)}\n".encode() * 2,
    )
    assert outcome.status == 0 and outcome.err.count(note) == 1


@pytest.mark.skipif(os.name != "posix", reason="on Windows only a whole console gets Ctrl-C")
def test_advise_answers_before_the_input_ends_and_ctrl_c_is_130():
    with process("-m", "sushisweep", "advise", "basic", stdin=subprocess.PIPE) as adviser:
        for _ in range(2):
            print(json.dumps(POSITION), file=adviser.stdin, flush=True)
            assert json.loads(adviser.stdout.readline())["cards"]
        adviser.send_signal(signal.SIGINT)
        assert adviser.wait(60) == 130 and "Traceback" not in adviser.stderr.read()


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    with process("-m", "sushisweep", "params", stdout=writer) as lister:
        os.close(writer)
        assert (lister.wait(60), lister.stderr.read()) == (141, "")


def test_params_lists_every_parameter_in_each_form(cli):
    assert [row["name"] for row in cli("params --json").json] == list(PARAMETERS)
    assert re.findall(r"^\| `(\w+)`", cli("params --markdown").out, re.M) == list(PARAMETERS)
    page = (ROOT / "docs" / "parameters.md").read_text(encoding="utf-8")
    assert cli("params --markdown").out == page
    assert re.findall(r"^  (\w+) = ", cli("params").out, re.M) == list(PARAMETERS)


def test_bench_names_the_functions_of_an_agent(cli):
    Path("mine.py").write_text("def rollout_weight(game, me, card):\n    return 1 + me.score**2\n")
    result = cli("bench basic --set heuristic=mine.py --games 64 --json").json
    assert result["games"] == 64 and result["basic_games_per_second"] > 0
    assert {*result["shares"]} == {
        "rollout_weight",
        "evaluate (built in)",
        "the rest of the search",
    }
    assert sum(result["shares"].values()) == pytest.approx(1)


def test_bench_plays_the_games_asked_for(cli):
    result = cli("bench --games 4 --threads 1 --json").json
    assert result["signature"] and {row["games"] for row in result["workloads"]} == {4}


@pytest.mark.parametrize(
    ("text", "idle"),
    [
        ('tree_policy = "ucb_tuned"', "tree_policy"),
        ('base = "tag_mcts"\nroot_policy = "halving"', "root_policy"),
    ],
)
def test_an_idle_value_is_noted_even_if_some_preset_has_it(cli, text, idle):
    Path("agent.toml").write_text(text)
    assert f"{idle} is not used" in cli("export agent.toml").err


def test_the_help_loads_no_slow_library():
    words = [sys.executable, "-X", "importtime", "-m", "sushisweep", "--help"]
    loaded = subprocess.run(words, capture_output=True, text=True, check=True).stderr
    assert "click" in loaded
    assert not any(name in loaded for name in ("numpy", "pydantic", "sushisweep.agents"))
