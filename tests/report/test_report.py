import csv
import io
import json
import re
from html.parser import HTMLParser
from unittest import mock

import matplotlib
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from simulated import Simulated, play, tuning

from sushisweep import write_report
from sushisweep.agents.agent_file import load_agent
from sushisweep.report import experiment_figures, study_curves
from sushisweep.report import study_figures as figures
from sushisweep.report.latex import escaped
from sushisweep.report.markup import Table, csv_text, markdown_text
from sushisweep.report.redraw import redraw
from sushisweep.report.study import keep_earlier_revisions
from sushisweep.report.study_tables import run_tables
from sushisweep.report.study_text import summary_text
from sushisweep.report.style import figure_bytes
from sushisweep.runs.inventory import Inventory

NAME = "<b>x</b> & 50%_$a$"
TYPED = st.text("<>&%$#_{}[]*`\\~^|=+-@'\", a1", min_size=1, max_size=12)


class Page(HTMLParser):
    def __init__(self, folder):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed((folder / "report.html").read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, text):
        self.text += text


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    play(tuning(top={"name": NAME}, curve_games=256), folder)
    return write_report(folder)


@pytest.fixture(scope="module")
def experiments(tmp_path_factory):
    def experiment(name, win_rate, **more):
        published = {"win_rate": win_rate, "games": 1000, "tier": "Peak", "mean_score": 45.51}
        return {"name": name, "agent": {"k": 1}, "published": published, **more}

    sweep = {
        "name": "=1+1",
        "study": {"games": 10_000, "confirm_games": 100},
        "experiments": [
            experiment("fit", 0.9, fitted=True),
            experiment("near", 0.52),
            experiment("=1+1", 0.40),
            experiment(r"$\oops$", [0.60, 0.65]),
            experiment("wide", [0.3, 0.7]),
            {"name": "new", "agent": {"iterations": 400}},
        ],
        "contrasts": [{"name": NAME, "plus": "new", "minus": "near"}],
    }
    folder = tmp_path_factory.mktemp("experiments")
    play(sweep, folder, Simulated(lambda _: 0.5))  # every true win rate is one half
    return write_report(folder)


def test_the_files_hold_the_stored_results(study):
    trials = pd.read_csv(study.folder / "trials.csv")
    pd.testing.assert_frame_equal(trials, study.trials, check_dtype=False)
    assert json.loads((study.folder / "summary.json").read_text()) == study.summary
    assert load_agent(study.folder / "best.toml") == study.best
    assert len(pd.read_csv(study.folder / "curves.csv")) == len(study.curves) > 0
    for name in run_tables(study):
        kinds = {path.suffix for path in study.folder.glob(f"tables/{name}.*")}
        assert kinds == {".csv", ".md", ".tex"}
        assert f'id="{name}"' in (study.folder / "report.html").read_text(encoding="utf-8")


def test_every_figure_fits_a_column_and_is_on_the_offline_page(study):
    names = {"progress", "heat-map", "ablation", "points"}
    names |= {f"sensitivity-{name}" for name in study.sweep.varied}
    for name in names:
        with Image.open(study.folder / "figures" / f"{name}.png") as picture:
            assert picture.width == 3.4 * 300
        assert b"/Type3" not in (study.folder / "figures" / f"{name}.pdf").read_bytes()
    page = Page(study.folder)
    assert page.tags.count("img") == len(names) + len(["sensitivity"])
    assert all(link.startswith("data:") for link in page.links)
    assert study.summary["verdict"] in page.text


def test_the_printed_summary_quotes_the_confirmed_result(study):
    best, text = study.summary["best"], summary_text(study)
    assert "{win_rate:.3f} ({win_rate_low:.3f}, {win_rate_high:.3f})".format(**best) in text
    assert all(name in text for name in study.importance["parameter"])
    assert "unfinished" not in text


def test_a_curve_is_drawn_from_its_rows_with_its_band(study):
    rows = study.curves[study.curves["parameter"] == "k"]
    [axes] = study_curves.sensitivity_figure(study, "k").axes
    lines = [list(line.get_ydata()) for line in axes.lines]
    assert list(rows["win_rate"]) in lines
    assert any({*rows["fitted"].round(6)} <= {*np.round(line, 6)} for line in lines)
    bands = [set(band.get_paths()[0].vertices[:, 1].round(6)) for band in axes.collections]
    assert any({*rows["fitted_low"].round(6), *rows["fitted_high"].round(6)} <= b for b in bands)
    assert axes.get_xscale() == "log"
    assert [study.best["k"]] in [list(line.get_xdata()) for line in axes.lines]


def test_each_cell_of_the_heat_map_is_under_its_labels(study):
    axes = figures.heat_map_figure(study).axes[0]
    xs, ys = (
        [float(t.get_text()) for t in side.get_ticklabels()] for side in (axes.xaxis, axes.yaxis)
    )
    for cell in study.heat_map.itertuples():
        column = xs.index(pytest.approx(cell.x, rel=0.05))  # the labels have two digits
        row = ys.index(pytest.approx(cell.y, rel=0.05))
        assert axes.collections[0].get_array()[row, column] == cell.win_rate


def test_figures_repeat_exactly_whatever_the_users_settings(study):
    usual = figure_bytes(figures.points_figure(study), "pdf")
    with matplotlib.rc_context({"text.usetex": True, "font.size": 30}):
        assert figure_bytes(figures.points_figure(study), "pdf") == usual


def test_names_stay_text_in_the_page_the_figures_and_the_tables(study, experiments):
    for record in (study, experiments):
        page = Page(record.folder)
        assert NAME in page.text
        assert not {"b", "script"} & set(page.tags)
    assert not figures.progress_figure(study).texts  # its caption stands beside it
    assert "figures/progress.pdf" in (study.folder / "figures" / "progress.tex").read_text()
    latex = (experiments.folder / "tables" / "contrasts.tex").read_text()
    assert r"\ensuremath{<}b\ensuremath{>}x\ensuremath{<}/b\ensuremath{>} \& 50\%\_\$a\$" in latex
    assert "'=1+1" in list(pd.read_csv(experiments.folder / "trials.csv")["name"])


def test_published_results_are_judged_beside_ours(experiments):
    table = pd.read_csv(experiments.folder / "tables" / "experiments.csv")
    assert list(table["agreement"].fillna("")) == [
        "below",
        "agrees",
        "above",
        "below",
        "agrees",
        "",
    ]
    assert table["gap"][3] == pytest.approx(table["win_rate"][3] - 0.60)
    text = " ".join(summary_text(experiments).split())
    for expected in (
        "0.520 (0.489, 0.551)",
        "0.600 to 0.650",
        "fit *",
        "Peak",
        "45.51",
        "tree depth",
    ):
        assert expected in text
    assert (
        "Of the 4 published win rates that were not fitted, the measured ones agree with 2" in text
    )
    assert run_tables(experiments)["contrasts"].columns["cost ratio"] == ["2.00"]
    [legend] = experiment_figures.experiments_figure(experiments).legends
    assert len(legend.texts) == 4


@pytest.mark.parametrize("batches", [0, 30])
def test_an_unfinished_study_says_so_and_shows_nothing_outdated(tmp_path, batches):
    with pytest.raises(KeyboardInterrupt):
        play(tuning(curve_games=64), tmp_path, Simulated(stop_after=batches))
    Inventory(tmp_path).write({"figures/sensitivity-k.png": b"of an earlier winner"})
    (tmp_path / "figures" / "mine.png").touch()
    record = write_report(tmp_path)
    assert "unfinished" in summary_text(record)
    assert "unfinished" in Page(tmp_path).text
    assert (tmp_path / "best.toml").exists() == bool(batches)
    assert not (tmp_path / "figures" / "sensitivity-k.png").exists()
    assert (tmp_path / "figures" / "mine.png").exists()


def test_single_games_and_another_objective_are_reported(tmp_path):
    space = {"bounds": {"choices": [True, False]}, "preferences": {"choices": ["", "squid > egg"]}}
    sizes = {"trials": 2, "games": 1, "confirm_games": 1, "curve_games": 1}
    play(tuning(space, objective="mean_rank", **sizes), tmp_path)
    assert "mean rank" in summary_text(write_report(tmp_path))
    assert (tmp_path / "figures" / "heat-map.pdf").exists()


@given(TYPED)
def test_no_typed_text_becomes_a_formula_or_markup(text):
    frame = pd.DataFrame({"name": [text], "gain": [-1.5], "games": [3]})
    _, [name, *figures] = csv.reader(io.StringIO(csv_text(frame)))
    assert name in (text, f"'{text}")
    assert not name.lstrip().startswith(tuple("=+-@"))
    assert figures == ["-1.5", "3"]

    table = Table("t", "", "", frame, {"name": [text]})
    cell = markdown_text(table, "").splitlines()[-1][2:-2].strip()
    assert re.sub(r"\\(.)", r"\1", cell) == text.strip()
    assert not set(re.sub(r"\\.", "", cell)) & set("<>|*`[]$&")

    cell = escaped(text)
    rest = re.sub(r"\{\\text[a-z]+\}|\\ensuremath\{[<>]\}|\\[&%$#_{}]|\{[-[*`]\}|\$-\$", "", cell)
    assert not set(rest) & set("\\&%$#_{}~^<>|") and not cell.startswith(("[", "*"))


def test_the_overviews_panels_share_their_scale(study):
    panels = study_curves.overview_figure(study).subfigs[0].axes
    assert len(panels) > 1 and len({axes.get_ylim() for axes in panels}) == 1


def test_the_leading_trials_show_their_values(tmp_path):
    record = play(tuning(sampler="random", trials=3), tmp_path)
    leaders = run_tables(record)["leaders"]
    assert set(map(float, leaders.columns["k"])) == set(record.trials["k"])


def test_a_new_title_keeps_the_figures_and_more_games_redraw_them(tmp_path):
    def run(name, games):
        table = {"name": name, "study": {"games": games}, "experiments": [{"name": "a"}]}
        play(table, tmp_path, keep_earlier=keep_earlier_revisions)
        with mock.patch("sushisweep.report.write.figure_bytes", wraps=figure_bytes) as drawing:
            redraw(tmp_path, keep_figures=True)
        return drawing.call_count, (tmp_path / "figures" / "experiments.png").read_bytes()

    _, first = run("One", 100)
    assert run("Two", 100) == (0, first)
    assert "Two" in Page(tmp_path).text and "One" in Page(tmp_path / "revisions" / "1").text
    drawn, later = run("Two", 200)
    assert drawn and later != first
