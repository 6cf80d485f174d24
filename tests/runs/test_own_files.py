"""No command replaces or removes a file that it did not write."""

import json
from pathlib import Path

import pytest

from sushisweep.arena.arena import Arena

SWEEP = {
    "opponents": ["random"],
    "agent": {"iterations": 5},
    "space": {"k": {"low": 0.1, "high": 2}},
    "study": {"trials": 2, "games": 8, "confirm_games": 8, "curve_games": 0},
}
CURVE = "--against random --set iterations=5 --games 8 --values 1,2 --out cv"


@pytest.fixture(autouse=True)
def sweep(cli):
    Path("sweep.json").write_text(json.dumps(SWEEP))


@pytest.fixture
def no_games(monkeypatch):
    monkeypatch.setattr(Arena, "submit", lambda *_: pytest.fail("a game was played"))


def keep(name):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text("mine")
    return Path(name)


def test_a_run_names_the_files_in_its_way(cli, no_games):
    mine = [keep(f"thesis/{name}") for name in ("tables/experiments.tex", "figures/points.png")]
    outcome = cli("run sweep.json --out thesis")
    assert outcome.status == 2 and all(path.name in outcome.err for path in mine)
    assert {path.read_text() for path in mine} == {"mine"}


@pytest.mark.parametrize("command", ["run sweep.json --out cv", f"curve basic k {CURVE}"])
def test_a_folder_that_cannot_be_written_costs_no_game(cli, no_games, command):
    keep("cv/figures")
    assert cli(command).status == 2


def test_a_report_keeps_what_was_added_or_edited(cli):
    assert cli("run sweep.json --out run").status == 0
    added, edited = keep("run/tables/experiments.tex"), keep("run/best.toml")
    assert "kept as best.earlier-1.toml" in cli("report run").err
    assert added.read_text() == Path("run/best.earlier-1.toml").read_text() == "mine"
    assert edited.read_text() == cli("export run").out
    assert "earlier" not in cli("report run").err


def test_a_table_that_is_open_in_excel_does_not_stop_the_study(cli, monkeypatch):
    assert cli("run sweep.json --out run").status == 0
    replace = Path.replace

    def as_on_windows(source, target):
        if target == Path("run/trials.csv"):
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    Path("sweep.json").write_text(json.dumps(SWEEP | {"study": SWEEP["study"] | {"trials": 3}}))
    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", as_on_windows)
        outcome = cli("run sweep.json --out run --json")
    assert outcome.json["trials"] == 3 and "trials.csv cannot be replaced" in outcome.err
    assert "earlier" not in cli("report run").err
    assert len(Path("run/trials.csv").read_text().splitlines()) == 1 + 3


def test_a_second_curve_keeps_the_first(cli):
    cli(f"curve basic k {CURVE}")
    first = Path("cv/curves.csv").read_text()
    assert "earlier" not in cli(f"curve basic k {CURVE}").err
    assert cli(f"curve paper rave_k {CURVE}").status == 0
    assert Path("cv/curves.earlier-1.csv").read_text() == first
    assert "rave_k" in Path("cv/curves.csv").read_text()
    assert Path("cv/figures/sensitivity-k.png").exists()


def test_export_writes_only_a_new_file(cli):
    assert cli("export paper --out agents/a.json").status == 0
    assert json.loads(Path("agents/a.json").read_text())["k"] == 0.7
    assert cli("export basic --out", keep("mine.toml")).status == 2
    assert Path("mine.toml").read_text() == "mine"


@pytest.mark.parametrize("kind", ["png", "svg", "pdf"])
def test_a_plot_replaces_only_a_plot(cli, kind):
    position = Path(__file__).parents[2] / "docs" / "examples" / "position.jsonl"
    assert [cli(f"advise random --plot a.{kind}", position).status for _ in "12"] == [0, 0]
    assert cli("advise random --plot", keep(f"b.{kind}"), position).status == 2


@pytest.mark.parametrize("command", ["run sweep.json", "tournament random random --games 3"])
def test_a_copy_without_its_hidden_files_keeps_its_edits(cli, command):
    assert cli(f"{command} --out run").status == 0
    Path("run/.written.json").unlink()
    keep("run/summary.json"), keep("run/tables/picks.md")
    assert cli("report run").status == 0
    kept = {path.name: path.read_text() for path in Path("run").rglob("*.earlier-*")}
    assert kept == {"summary.earlier-1.json": "mine", "picks.earlier-1.md": "mine"}


def test_a_changed_optuna_study_is_kept(cli):
    assert cli("run sweep.json --out run").status == 0
    keep("run/study.log")
    assert cli("run sweep.json --out run").status == 0
    assert Path("run/study.earlier-1.log").read_text() == "mine"


def test_an_edited_page_is_never_replaced(cli):
    cli("match random --against random --games 2 --record games.jsonl")
    assert [cli("show games.jsonl").status for _ in "12"] == [0, 0]
    page = Path("games.html")
    page.write_text(page.read_text().replace("<h1>", "<h1>Mine: "))
    assert cli("show games.jsonl").status == 2 and "Mine: " in page.read_text()
