"""Games written by a match, and the page that steps through them, in a real browser."""

import json
import shutil

import pandas as pd
import pytest
from naive_game import after_turn
from playwright.sync_api import sync_playwright

import sushisweep
from sushisweep import Agent
from sushisweep.games.advice import advise_in_game
from sushisweep.games.records import read_game
from sushisweep.io import limits

NAME = "</script><img src=x onerror=alert(1)>"
MATCH = {"against": ["random", Agent({"iterations": 5})], "games": 150, "rules": "tag-2025"}
BROWSER = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, agent = tmp_path_factory.mktemp("games"), Agent({"iterations": 9}, NAME)
    result = sushisweep.match(agent, **MATCH, games_out=folder / "g.csv", record=folder / "g.jsonl")
    assert result.points == sushisweep.match(agent, **MATCH).points
    assert result.wins == pd.read_csv(folder / "g.csv")["won"].sum()
    return folder


def records(folder):
    return [json.loads(line) for line in (folder / "g.jsonl").read_text().splitlines()]


def test_rows_and_records_agree_and_replay(folder, cli):
    rows, replayed = pd.read_csv(folder / "g.csv"), cli("replay", folder / "g.jsonl")
    assert replayed.status == 0 and list(rows["game"]) == list(range(150))
    for row, record in zip(rows.itertuples(), records(folder), strict=True):
        assert row.seat == row.game % 3 == record["names"].index(NAME)
        assert (row.score, row.won) == (
            record["rounds"][2]["scores"][row.seat],
            record["winners"] == [row.seat],
        )


def test_no_file_is_replaced_but_our_own_page(folder, cli, tmp_path):
    (tmp_path / "mine").write_text("mine")
    assert cli("match random --record mine").status == 2
    assert cli("show --out mine", folder / "g.jsonl").status == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_huge_file_meets_a_stated_limit(folder, cli, monkeypatch):
    monkeypatch.setattr(limits, "GAMES_READ", 20)
    monkeypatch.setattr(limits, "GAMES_SHOWN", 5)
    for _ in range(2):
        assert "5 worst results of 20 in the first 20" in cli("show", folder / "g.jsonl").err


@pytest.mark.skipif(not BROWSER, reason="no Chromium is installed")
def test_the_page_steps_through_the_worst_loss(folder):
    page_file = sushisweep.show(folder / "g.jsonl", folder / "g.html")
    rows = pd.read_csv(folder / "g.csv")
    worst, problems = records(folder)[rows["margin"].idxmin()], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        page = browser.new_page(viewport={"width": 340, "height": 700}, offline=True)
        for event in ("pageerror", "dialog", "requestfailed"):
            page.on(event, lambda problem: problems.append(problem))
        page.goto(page_file.as_uri())

        def shown(row):
            script = "rows => rows.map(row => [...row.children].map(card => card.textContent))"
            return [sorted(cards) for cards in page.locator(f".{row}-row").evaluate_all(script)]

        assert NAME in page.inner_text("#seats") and page.locator("option").count() == 150
        for one in worst["rounds"]:
            hands, tables = one["hands"], [[], [], []]
            for turn in one["turns"]:
                assert shown("taken") == [*map(sorted, hands)]
                page.keyboard.press("ArrowRight")
                hands, tables = after_turn(hands, tables, turn)
                assert shown("laid") == [*map(sorted, tables)]
                assert page.locator(".card.laid").count() == sum(map(len, turn))
            totals = page.locator(".points tbody tr:last-child td:last-child").all_inner_texts()
            assert [*map(int, totals)] == one["scores"]
            assert page.evaluate("document.documentElement.scrollWidth") <= 340
            page.click("#next")
        page.keyboard.press("n")
        assert "as dealt" in page.inner_text("#moment")
        assert f"Game {worst['game']}," not in page.inner_text("#moment")
    assert not problems


@pytest.mark.skipif(not BROWSER, reason="no Chromium is installed")
def test_the_page_shows_the_reasons_and_offers_each_position(tmp_path):
    sushisweep.match("champion", games=1, seed=4, record=tmp_path / "g.jsonl", explain=True)
    (game,), close_calls = records(tmp_path), 0
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page()
        page.goto(sushisweep.show(tmp_path / "g.jsonl", tmp_path / "g.html").as_uri())
        for number, recorded in enumerate(game["rounds"], start=1):
            for turn, advice in enumerate(recorded["advice"]):
                position = json.loads(page.locator(".own textarea").input_value())
                assert (
                    position
                    == advise_in_game(
                        Agent({"search": "none"}), read_game(game), "official", 0, (number, turn, 0)
                    )[1]
                )
                if (best := advice["candidates"][0])["visits"]:
                    assert page.inner_text(".chosen th").startswith(advice["cards"][0])
                    assert f"\t{best['visits']}\t" in page.inner_text(".candidates")
                close_calls += page.locator(".close").count()
                page.keyboard.press("ArrowRight")
            page.keyboard.press("ArrowRight")
    assert close_calls > 0
