"""The tables, set by a real pdflatex."""

import re
import shutil
import subprocess

import pandas as pd
import pytest
from simulated import play, tuning

from sushisweep import write_report
from sushisweep.report.latex import SETTABLE, latex_text
from sushisweep.report.markup import Table

pytestmark = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
NAMES = [
    "\u03b1 = 0.5",
    "depth ≥ 3",
    "中文 🍣 Жук ę",
    "name" * 50,
    "a long name " * 16,
    "<&%$#_{}\\~^|[",
]


def faults(folder, texts, options):
    body = "\n\\clearpage\n".join(texts)
    source = f"\\documentclass[{options}]{{article}}\\begin{{document}}\n{body}\n\\end{{document}}"
    (folder / "paper.tex").write_text(source, encoding="utf-8")
    for _ in range(2):  # the second pass finds labels that are defined twice
        command = ["pdflatex", "-interaction=nonstopmode", "paper.tex"]
        log = subprocess.run(command, cwd=folder, capture_output=True).stdout.decode("latin-1")
    return re.findall(r"^!.*|Overfull.*|.*too large.*|.*multiply defined.*", log, re.MULTILINE)


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    published = {"win_rate": 0.5, "games": 100, "mean_score": [40, 45], "tier": "Top tier"}
    experiments = [
        {"name": name, "published": published, "players": 2 + index % 3}
        for index, name in enumerate([*NAMES, *map(str, range(70))])
    ]
    listed = {"name": NAMES[0], "experiments": experiments, "study": {"games": 9}}
    for name, sweep in (("a/run", listed), ("b/run", tuning(trials=3, curve_games=9))):
        write_report(play(sweep, folder / name).folder)
    return [path.read_text("utf-8") for path in folder.rglob("tables/*.tex")]


@pytest.mark.parametrize("options", ["onecolumn", "twocolumn"])
def test_tables_of_two_runs_fit_one_paper(tables, tmp_path, options):
    assert len(tables) >= 8 and faults(tmp_path, tables, options) == []


def test_a_long_table_of_names_in_any_script_compiles_and_keeps_them(tmp_path):
    names = [f"{'long_' * 12}{number}{'_name' * 12}" for number in range(700)]
    table = Table("t", "", "", pd.DataFrame(), {"agent": ["寿司すし", "초밥\nx", *names]})
    text = latex_text(table, "寿司 against 초밥", "tab:t")
    assert all(f"{{{character}}}" in text for character in "寿司すし초밥")
    rows = [row for row in text.replace("\\-", "").splitlines() if "long" in row]
    assert len(set(rows)) == len(names)
    assert faults(tmp_path, [text], "onecolumn") == []


def test_a_caption_is_plain_enough_to_edit():
    table = Table("t", "", "", pd.DataFrame(), {"agent": ["a"]})
    name = "my_very_long_agent_name_with_no_spaces(k=0.5)"
    assert f"caption{{{name}}}".replace("_", r"\_") in latex_text(table, name, "tab:t")


def test_a_narrow_column_keeps_its_words():
    columns = {f"tier {number}": ["Excellent baseline"] for number in range(8)}
    text = latex_text(Table("t", "", "", pd.DataFrame(), columns), "", "tab:t")
    assert text.replace("\\-", "").count("Excellent baseline") == 8


def test_every_sign_that_is_called_settable_is(tmp_path):
    signs = [sign for sign in map(chr, range(0x3000)) if SETTABLE.match(sign)]
    table = Table("t", "", "", pd.DataFrame(), {"sign": signs})
    assert faults(tmp_path, [latex_text(table, "", "tab:t")], "onecolumn") == []
