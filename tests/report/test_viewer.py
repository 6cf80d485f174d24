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
NO_SEARCH = Agent({"search": "none"})
MOST_LINES_IN_A_CELL = """Math.max(...[...document.querySelectorAll("td")].map((cell) => {
  const text = document.createRange();
  text.selectNodeContents(cell);
  return text.getClientRects().length;
}))"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, agent = tmp_path_factory.mktemp("games"), Agent({"iterations": 9}, NAME)
    result = sushisweep.match(agent, **MATCH, games_out=folder / "g.csv", record=folder / "g.jsonl")
    assert result.points == sushisweep.match(agent, **MATCH).points
    assert result.wins == pd.read_csv(folder / "g.csv")["won"].sum()
    return folder


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        pytest.skip("no Chromium is installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER)


@pytest.fixture
def page(browser):
    """On a narrow phone, with no network. Any error in the page fails the test."""
    page = browser.new_page(viewport={"width": 340, "height": 700}, offline=True)
    problems = []
    for event in ("pageerror", "dialog", "requestfailed"):
        page.on(event, lambda problem: problems.append(problem))
    yield page
    page.close()
    assert not problems


def page_address(games, folder):
    (folder / "g.jsonl").write_text("".join(json.dumps(game) + "\n" for game in games))
    return sushisweep.show(folder / "g.jsonl", folder / "g.html").as_uri()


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
        warning = cli("show", folder / "g.jsonl").err
        assert "5 worst results of 20 games. Only the first 20 games" in warning


def test_the_page_steps_through_the_worst_loss(folder, page):
    page.goto(sushisweep.show(folder / "g.jsonl", folder / "g.html").as_uri())
    worst = records(folder)[pd.read_csv(folder / "g.csv")["margin"].idxmin()]

    def shown(row):
        script = "rows => rows.map(row => [...row.children].map(card => card.textContent))"
        return [sorted(cards) for cards in page.locator(f".{row}-row").evaluate_all(script)]

    assert NAME in page.inner_text("#seats") and page.locator("option").count() == 150
    for recorded in worst["rounds"]:
        hands, tables = recorded["hands"], [[], [], []]
        for turn in recorded["turns"]:
            assert shown("taken") == [*map(sorted, hands)]
            page.keyboard.press("ArrowRight")
            hands, tables = after_turn(hands, tables, turn)
            assert shown("laid") == [*map(sorted, tables)]
            assert page.locator(".card.laid").count() == sum(map(len, turn))
        totals = page.locator(".points tbody tr:last-child td:last-child").all_inner_texts()
        assert [*map(int, totals)] == recorded["scores"]
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
        page.click("#next")
    page.keyboard.press("n")
    assert "as dealt" in page.inner_text("#moment")
    assert f"Game {worst['game']}:" not in page.inner_text("#result")


def test_the_controls_stay_in_reach_and_a_turn_has_a_link(folder, page, tmp_path):
    first, second = records(folder)[:2]
    address = page_address([first, second | {"game": 0}], tmp_path)  # as in two joined files
    page.goto(address)
    for key in ["n", *["ArrowRight"] * 13]:
        page.keyboard.press(key)
    page.evaluate("scrollTo(0, document.body.scrollHeight)")
    assert page.evaluate("scrollY") > 300 and 0 <= page.locator("#next").bounding_box()["y"] < 100
    assert page.url == address + page.get_attribute("#link", "href")
    assert page.url.endswith("#game=0-2&round=2&turn=3")
    link, seen = page.url, page.inner_text("main")
    page.goto(f"{address}#game=99")
    assert "Game 99 is not on this page" in page.inner_text("main")
    page.goto("about:blank")
    page.goto(link)
    assert page.inner_text("main") == seen


def test_the_headline_names_the_winner_and_any_tie_break(page, tmp_path):
    sushisweep.match("a=random", against="b=random", players=2, games=400, record=tmp_path / "all")
    examples = {}
    for game in map(json.loads, (tmp_path / "all").read_text().splitlines()):
        is_level = len(set(game["rounds"][2]["scores"])) == 1
        examples[is_level, len(game["winners"])] = game
    address = page_address(examples.values(), tmp_path)
    for kind, words in {
        (False, 1): "wins with",
        (True, 1): "wins the tie-break on puddings",
        (True, 2): "draw with",
    }.items():
        game = examples[kind]
        page.goto(f"{address}#game={game['game']}")
        winner = game["winners"][0]
        headline = page.inner_text("#result")
        assert headline.startswith(f"Game {game['game']}: {game['names'][winner]} (seat {winner})")
        assert words in headline


@pytest.fixture(scope="module")
def explained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("explained")
    sushisweep.match("grandmaster", games=1, seed=9, record=folder / "g.jsonl", explain=True)
    return folder


def test_the_page_shows_the_reasons_and_offers_each_position(explained, page, tmp_path):
    [game] = records(explained)
    page.goto(page_address([game], tmp_path))
    assert page.inner_text(".candidates thead").split() == ["choice", "gap"]
    page.check("#statistics")
    assert "prior bonus" in page.inner_text(".candidates thead")
    close_calls = 0
    for number, recorded in enumerate(game["rounds"], start=1):
        for turn, advice in enumerate(recorded["advice"]):
            place = number, turn, 0
            _, position = advise_in_game(NO_SEARCH, read_game(game), "official", 0, place)
            assert json.loads(page.locator(".own textarea").input_value()) == position
            if advice["decided_by"]:
                assert page.inner_text(".chosen th").startswith(advice["cards"][0])
                assert f"\t{advice['candidates'][0]['visits']}\t" in page.inner_text(".candidates")
            candidates = advice["candidates"] + advice["second_candidates"]
            marked = sum(candidate["close_call"] for candidate in candidates)
            assert page.locator(".close").count() == marked
            close_calls += marked
            assert page.evaluate(MOST_LINES_IN_A_CELL) == 1
            assert page.evaluate("document.documentElement.scrollWidth") <= 340
            page.keyboard.press("ArrowRight")
        page.keyboard.press("ArrowRight")
    assert close_calls > 0


def test_a_record_without_scores_opens_and_says_what_it_lacks(explained, page, tmp_path):
    [game] = records(explained)
    for recorded in game["rounds"]:
        for advice in recorded["advice"]:
            del advice["decided_by"], advice["second_decided_by"]
            for candidate in advice["candidates"] + advice["second_candidates"]:
                del candidate["score"], candidate["prior"], candidate["close_call"]
    page.goto(page_address([game], tmp_path))
    assert page.inner_text(".candidates thead").split() == ["choice", "visits", "mean", "value"]
    assert "does not hold the score that decided" in page.inner_text(".search")
