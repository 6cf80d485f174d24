"""Long names, names in any script, and large tournaments stay legible."""

import io
import shutil
import string

import numpy as np
import pandas as pd
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.t2CharStringPen import T2CharStringPen
from fontTools.pens.ttGlyphPen import TTGlyphPen
from hypothesis import given
from hypothesis import strategies as st
from matplotlib import font_manager
from PIL import Image
from playwright.sync_api import sync_playwright

import sushisweep
from sushisweep.report import fonts, ranking_figures
from sushisweep.report.labels import short_labels, text_width
from sushisweep.report.style import figure_bytes, name_rows, new_figure, styled

BROWSER = shutil.which("chromium") or shutil.which("google-chrome")
CJK = "寿司すし초밥"


def long_names(count):
    """Half differ only in the middle, and half only at the end."""
    middle = "team_alpha_with_progressive_widening_v{:02}_and_rave_as_it_was_handed_in"
    end = "coursework_group_project_monte_carlo_tree_search_agent_number_{:02}"
    return [(middle if number % 2 else end).format(number) for number in range(count)]


@given(st.lists(st.text("ab.寿", max_size=60), max_size=30), st.integers(14, 48))
def test_different_names_get_different_labels_that_fit(names, width):
    labels = short_labels(names, width)
    assert len(set(labels)) == len(set(names)) == len(set(zip(names, labels, strict=True)))
    assert all(text_width(label) <= width for label in labels)


def test_a_label_shows_the_part_that_differs():
    labels = short_labels([*long_names(100), "short"], 20)
    assert all(f"{number:02}" in labels[number] for number in range(100)) and labels[100] == "short"


@pytest.fixture
def installed_fonts(monkeypatch):
    """The list of font files that the computer seems to have."""
    paths = []
    monkeypatch.setattr(font_manager, "findSystemFonts", lambda: paths)
    caches = fonts._font_with, fonts._system_fonts, fonts._warn_of_missing_font
    for cache in caches:
        cache.cache_clear()
    yield paths
    for cache in caches:
        cache.cache_clear()


def font_of_squares(path, is_truetype):
    """A font in which every character of CJK is a filled square."""
    pen = TTGlyphPen(None) if is_truetype else T2CharStringPen(1000, None)
    pen.moveTo((0, 0))
    for corner in ((0, 1000), (1000, 1000), (1000, 0)):
        pen.lineTo(corner)
    pen.closePath()
    builder = FontBuilder(1000, isTTF=is_truetype)
    glyphs = [".notdef", "square"]
    builder.setupGlyphOrder(glyphs)
    builder.setupCharacterMap(dict.fromkeys(map(ord, CJK), "square"))
    if is_truetype:
        builder.setupGlyf(dict.fromkeys(glyphs, pen.glyph()))
    else:
        builder.setupCFF(path.stem, {}, dict.fromkeys(glyphs, pen.getCharString()), {})
    builder.setupHorizontalMetrics(dict.fromkeys(glyphs, (1000, 0)))
    builder.setupHorizontalHeader(ascent=1000, descent=0)
    builder.setupNameTable({"familyName": path.stem, "styleName": "Regular", "psName": path.stem})
    builder.setupOS2()
    builder.setupPost()
    builder.save(path)
    return str(path)


@styled()
def figure_naming(name):
    figure, axes = new_figure(1)
    name_rows(axes, [name], 60)
    return figure


@pytest.mark.parametrize("file", ["Squares.ttf", "PostScriptSquares.otf"])
def test_figures_use_an_installed_font_for_any_script(file, installed_fonts, tmp_path, caplog):
    is_truetype = file.endswith(".ttf")
    (tmp_path / "broken.ttf").write_text("no font")
    installed_fonts += [str(tmp_path / "broken.ttf"), font_of_squares(tmp_path / file, is_truetype)]
    figure = figure_naming(CJK)
    pixels = np.array(Image.open(io.BytesIO(figure_bytes(figure, "png"))).convert("L"))
    side = 7 / 72 * 300
    assert (pixels == 0).sum() > 0.8 * len(CJK) * side**2
    pdf = figure_bytes(figure, "pdf")
    assert b"Squares" in pdf and (b"/Type3" not in pdf) == is_truetype
    assert not caplog.text


def test_without_a_font_the_user_is_told_and_sees_code_points(installed_fonts, caplog):
    [label] = figure_naming("寿 1").axes[0].get_yticklabels()
    assert label.get_text() == "<U+5BFF> 1"
    assert "no installed font" in caplog.text


def test_the_matrix_of_a_hundred_agents_fits_a_page_without_overlaps():
    names = long_names(100)
    rows = [(name, rival, 9, 0.5) for name in names for rival in names if name != rival]
    pairs = pd.DataFrame(rows, columns=["name", "rival", "games", "ahead"])
    figure = ranking_figures.head_to_head_figure(pairs)
    figure.draw_without_rendering()
    labels = figure.axes[0].get_yticklabels()
    assert len({label.get_text().split()[0] for label in labels}) == 100
    spacing = abs(labels[1].get_window_extent().y0 - labels[0].get_window_extent().y0)
    assert spacing * 72 / figure.dpi >= labels[0].get_fontsize() >= 5.5
    assert figure.get_figheight() <= 10


@pytest.fixture(scope="module")
def one_against_all(tmp_path_factory):
    """With two players, only the first agent meets the others."""
    folder = tmp_path_factory.mktemp("tournament")
    names = [*long_names(8), "</b>" + string.punctuation]
    agents = [f"{name}=random" for name in names]
    return sushisweep.tournament(agents, folder, mode="one_vs_all", players=2, games=4), folder


def test_pairs_that_never_met_have_no_figures(one_against_all):
    result, folder = one_against_all
    strangers = result.head_to_head.query("games == 0")
    assert len(strangers) == 8 * 7
    assert strangers[["ahead", "ahead_low", "ahead_high"]].isna().all(axis=None)
    assert (folder / "tables" / "head-to-head.md").read_text().count("never met") == 8 * 7
    assert "within ranks 1 to 9" in result.summary["verdict"]


@pytest.mark.skipif(not BROWSER, reason="no Chromium is installed")
def test_the_page_fits_a_phone_and_its_matrix_holds_the_results(one_against_all):
    result, folder = one_against_all
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        page = browser.new_page(viewport={"width": 360, "height": 700})
        page.goto((folder / "report.html").as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert "</b>" + string.punctuation in page.inner_text("#ranking")
        cells = [cell for cell in page.locator(".matrix td").all_inner_texts() if cell]
    shares = result.head_to_head["ahead"]
    assert cells == ["-" if np.isnan(share) else f"{100 * share:.0f}" for share in shares]
