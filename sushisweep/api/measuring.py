"""Measuring how strong agents are: matches, comparisons, curves, ladders and tournaments."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from sushisweep.agents.agent_file import AgentLike
from sushisweep.agents.policy import refuse_policy
from sushisweep.agents.unused import unused_notes
from sushisweep.api.resources import claim_folder, open_arena
from sushisweep.api.results import write_report
from sushisweep.arena import checks
from sushisweep.comparing.comparison import CAP, MARGIN, Comparison, compare_agents
from sushisweep.comparing.curve import curve_points
from sushisweep.comparing.match import MatchResult, play_match
from sushisweep.comparing.setting import Opponents, listed, seated
from sushisweep.errors import InputError, located
from sushisweep.games.game_log import game_log
from sushisweep.io import limits
from sushisweep.io.text import PathLike
from sushisweep.io.values import items

if TYPE_CHECKING:
    from distributed import Client
    from pandas import DataFrame

    from sushisweep.comparing.ladder import Ladder
    from sushisweep.comparing.series import Series
    from sushisweep.comparing.tournament.results import Tournament

log = logging.getLogger("sushisweep")


def match(
    agent: AgentLike,
    *,
    against: Opponents = "basic",
    players: int = 3,
    games: int = 1000,
    seed: int = 0,
    rules: str | None = None,
    fixed_order: bool = False,
    threads: int | None = None,
    scheduler: str | Client | None = None,
    progress: bool = False,
    games_out: PathLike | None = None,
    record: PathLike | None = None,
    explain: bool = False,
) -> MatchResult:
    """Measure an agent's win rate. `against` is one opponent for all other seats, or one for each.

    `games_out` names a new CSV file, which gets a row for each game. `record` names a new file,
    which gets every move. With `explain`, that also gets the moves that the agent considered.
    """
    [measured], setting = seated([agent], against, players, fixed_order, rules, seed)
    matchup = setting.matchup(measured, checks.checked_games(games))
    if explain:
        refuse_policy(measured, "explain a move")
        if record is None:
            raise InputError("--explain adds to recorded games; add --record FILE")
        matchup = replace(matchup, watch="explained")
    with (
        game_log(matchup.rules, games_out, record) as game_files,
        open_arena(threads, scheduler) as arena,
        arena.counting(progress, matchup.games),
    ):
        return play_match(arena, matchup, game_files)


def compare(
    first: AgentLike,
    second: AgentLike,
    *,
    against: Opponents = "basic",
    players: int = 3,
    games: int | None = None,
    margin: float = MARGIN,
    max_games: int = CAP,
    seed: int = 0,
    rules: str | None = None,
    fixed_order: bool = False,
    threads: int | None = None,
    scheduler: str | Client | None = None,
    progress: bool = False,
) -> Comparison:
    """Find out which agent wins more often against the same opponents.

    Without `games`, both play until one is clearly stronger, or their win rates clearly differ by
    less than `margin`, or each has played `max_games`.
    """
    agents, setting = seated([first, second], against, players, fixed_order, rules, seed)
    total_games = None
    if games is not None:
        games = checks.checked_games(games)
        total_games = 2 * games
    with open_arena(threads, scheduler) as arena, arena.counting(progress, total_games):
        return compare_agents(arena, agents[0], agents[1], setting, games, margin, max_games)


def curve(
    agent: AgentLike,
    parameter: str,
    values: Iterable[Any] | None = None,
    *,
    out: PathLike | None = None,
    against: Opponents = "basic",
    players: int = 3,
    games: int = 1000,
    seed: int = 0,
    rules: str | None = None,
    fixed_order: bool = False,
    threads: int | None = None,
    scheduler: str | Client | None = None,
    progress: bool = False,
) -> DataFrame:
    """Play `games` games at each value of one parameter, and return a row for each value.

    With `out`, that folder gets the results and a report, and the same call resumes there.
    """
    from sushisweep.comparing.series import Series, varying

    [measured], setting = seated([agent], against, players, fixed_order, rules, seed)
    name = measured.parameter(parameter).name
    with located("values"):
        points = curve_points(measured, measured.parameter(name), values)
    for note in unused_notes(measured, [name], {name: points}):
        log.warning("%s", note)
    agents = (varying(measured, name, "the curve"),)
    series = Series("curve", agents, name, tuple(points), setting, checks.checked_games(games))
    return cast("DataFrame", _measure_series(series, out, threads, scheduler, progress))


def ladder(
    agents: Opponents,
    iterations: Iterable[int] | None = None,
    *,
    budget_ms: Iterable[float] | None = None,
    out: PathLike | None = None,
    against: Opponents = "basic",
    players: int = 3,
    games: int = 1000,
    seed: int = 0,
    rules: str | None = None,
    fixed_order: bool = False,
    threads: int | None = None,
    scheduler: str | Client | None = None,
    progress: bool = False,
) -> Ladder:
    """Play `games` games for each agent at each budget. The opponents keep their own budgets.

    The budgets are `iterations` (by default 25 to 800, doubling), or `budget_ms` of TAG's time.
    With `out`, that folder gets the results and a report, and the same call resumes there.
    """
    from sushisweep.comparing.ladder import ladder_rungs
    from sushisweep.comparing.series import Series, varying
    from sushisweep.comparing.tournament.entrants import load_entrants, sources_of

    parameter, budgets = ladder_rungs(iterations, budget_ms)
    option = f"--{parameter.replace('_', '-')}"
    sources = items(sources_of(listed(agents))[0], "agents", 1, limits.ENTRANTS)
    entrants = [varying(agent, parameter, option) for agent in load_entrants(sources)[0]]
    measured, setting = seated(entrants, against, players, fixed_order, rules, seed)
    for agent in measured:
        agent.replace({parameter: budgets[-1]})  # refuses a budget that is too large for RHEA
        if not agent.description.searches:
            log.warning("%s does not search, so its rungs are not playouts.", agent.name)
        elif not agent.description.grows_tree and parameter == "iterations":
            log.warning("%s counts generations, so its rungs are not playouts.", agent.name)
    games = checks.checked_games(games)
    series = Series("ladder", tuple(measured), parameter, budgets, setting, games)
    return cast("Ladder", _measure_series(series, out, threads, scheduler, progress))


def _measure_series(
    series: Series,
    out: PathLike | None,
    threads: int | None,
    scheduler: str | Client | None,
    progress: bool,
) -> object:
    from sushisweep.comparing.series import play_series, results_of
    from sushisweep.report.redraw import displayed

    folder = None if out is None else Path(out)
    claim = claim_folder(folder, series.kind, series)
    with open_arena(threads, scheduler) as arena, claim as stored:
        with arena.counting(progress, series.total_games):
            points = play_series(series, arena, folder, stored)
        if folder:
            return write_report(folder)
        return displayed(series.kind, results_of(series, points), series)


def tournament(
    agents: Opponents,
    out: PathLike | None = None,
    *,
    players: int | str | Sequence[int] | None = None,
    games: int | None = None,
    mode: str | None = None,
    seed: int | None = None,
    rules: str | None = None,
    skip: str | Iterable[str] = (),
    stand_in: Mapping[str, AgentLike] | None = None,
    games_out: PathLike | None = None,
    record: PathLike | None = None,
    threads: int | None = None,
    scheduler: str | Client | None = None,
    progress: bool = False,
) -> Tournament:
    """Play a round robin, and rate the agents.

    An entry of `agents` may also be a folder of agent files, or one of TAG's tournament files.
    Each agent plays at least `games` games (default: 1000) at each number of `players` (default:
    3). With `out`, that folder gets the results and a report, and the same call resumes there.
    """
    from sushisweep.comparing.tournament import play
    from sushisweep.comparing.tournament.plan import plan_tournament
    from sushisweep.comparing.tournament.resuming import open_tournament
    from sushisweep.report.redraw import displayed

    skip = [skip] if isinstance(skip, str) else skip
    plan = plan_tournament(listed(agents), players, games, mode, seed, rules, skip, stand_in)
    folder = None if out is None else Path(out)
    claim = claim_folder(folder, "tournament", plan, games_out, record)
    with open_arena(threads, scheduler) as arena, claim as stored:
        with game_log(plan.rules, games_out, record) as game_files:
            plan, ledger = open_tournament(plan, folder, stored)
            with arena.counting(progress, plan.total_games):
                play.play_tournament(plan, arena, ledger, game_files)
        if folder:
            return cast("Tournament", write_report(folder))
        return cast("Tournament", displayed("tournament", play.read_tournament(plan, ledger, {})))
