"""The library: one function for each job. Each checks its input before any game is played.

Functions import what they alone need, so that a match never waits for pandas or Optuna.
"""

from __future__ import annotations

import importlib.util
import logging
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from sushisweep.agents import agent_file
from sushisweep.agents.agent import Agent
from sushisweep.agents.agent_file import AgentLike
from sushisweep.agents.policy import refuse_policy
from sushisweep.agents.unused import unused_notes
from sushisweep.arena import checks
from sushisweep.arena.arena import Arena, Threads, checked_threads
from sushisweep.comparing.comparison import CAP, MARGIN, Comparison, compare_agents
from sushisweep.comparing.curve import curve_points
from sushisweep.comparing.match import MatchResult, play_match
from sushisweep.comparing.setting import Opponents, listed, seated
from sushisweep.errors import InputError, SushisweepError, known_name, located
from sushisweep.games.game_log import game_log
from sushisweep.io import limits
from sushisweep.io import values as typed
from sushisweep.io.text import PathLike
from sushisweep.io.writing import write_new

if TYPE_CHECKING:
    from distributed import Client
    from gymnasium.vector import AutoresetMode
    from optuna.samplers import BaseSampler
    from pandas import DataFrame

    from sushisweep.comparing.ladder import Ladder
    from sushisweep.comparing.series import Series
    from sushisweep.comparing.tournament.results import Tournament
    from sushisweep.games.advice import Advice
    from sushisweep.games.environment import SushiGoEnv, SushiGoVectorEnv
    from sushisweep.games.replay import Replay
    from sushisweep.tuning.record import RunRecord

log = logging.getLogger("sushisweep")


def load_agent(agent: AgentLike, changes: Mapping[str, Any] | None = None) -> Agent:
    """An agent from a preset's name, an agent or TAG file, or a mapping, with `changes` made."""
    return checks.checked_agent(agent, changes)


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
    """Measure one win rate. `against` is one opponent for all seats, or one for each.

    `games_out` names a new CSV file for a row per game, and `record` a new file for the games.
    With `explain`, those hold the agent's candidates for each move.
    """
    (measured,), setting = seated([agent], against, players, fixed_order, rules, seed)
    matchup = setting.matchup(measured, checks.checked_games(games))
    if explain:
        refuse_policy(measured, "explain a move")
        if record is None:
            raise InputError("--explain adds to recorded games; add --record FILE")
        matchup = replace(matchup, watch="explained")
    with (
        game_log(matchup.rules, games_out, record) as written,
        _arena(threads, scheduler) as arena,
        arena.counting(progress, matchup.games),
    ):
        return play_match(arena, matchup, written)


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
    """Say which agent wins more often against the same opponents.

    Without `games`, each plays until one is stronger, they differ by less than `margin`, or
    `max_games` is reached.
    """
    (a, b), setting = seated([first, second], against, players, fixed_order, rules, seed)
    games = None if games is None else checks.checked_games(games)
    with _arena(threads, scheduler) as arena, arena.counting(progress, games and 2 * games):
        return compare_agents(arena, a, b, setting, games, margin, max_games)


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
    """Vary one parameter with the rest fixed: a row for each value, of `games` games each.

    With `out`, it is stored in that folder, where it resumes and gets its report.
    """
    from sushisweep.comparing.series import Series, varying

    (measured,), setting = seated([agent], against, players, fixed_order, rules, seed)
    name = measured.parameter(parameter).name
    with located("values"):
        points = curve_points(measured, measured.parameter(name), values)
    for note in unused_notes(measured, [name], {name: points}):
        log.warning("%s", note)
    agents = (varying(measured, name, "the curve"),)
    series = Series("curve", agents, name, tuple(points), setting, checks.checked_games(games))
    return cast("DataFrame", _measured(series, out, threads, scheduler, progress))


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
    """Each agent's win rate at each budget, on `games` games. The opponents keep their own.

    The rungs are `iterations` (25 to 800, doubling), or else milliseconds in TAG.
    With `out`, it is stored in that folder, where it resumes and gets its report.
    """
    from sushisweep.comparing.ladder import ladder_rungs
    from sushisweep.comparing.series import Series, varying
    from sushisweep.comparing.tournament.entrants import load_entrants, sources_of

    name, rungs = ladder_rungs(iterations, budget_ms)
    sources = typed.items(sources_of(listed(agents))[0], "agents", 1, limits.ENTRANTS)
    flag = f"--{name.replace('_', '-')}"
    climbers = [varying(one, name, flag) for one in load_entrants(sources)[0]]
    measured, setting = seated(climbers, against, players, fixed_order, rules, seed)
    for agent in measured:
        agent.replace({name: rungs[-1]})  # RHEA has a limit of its own
        if not agent.description.searches:
            log.warning("%s does not search, so its rungs are not playouts.", agent.name)
        elif not agent.description.grows_tree and name == "iterations":
            log.warning("%s counts generations, so its rungs are not playouts.", agent.name)
    series = Series("ladder", tuple(measured), name, rungs, setting, checks.checked_games(games))
    return cast("Ladder", _measured(series, out, threads, scheduler, progress))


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
    """A round robin with ratings. An entry of `agents` may be a folder, or TAG's tournament file.

    `games` (default 1000) is the least that each agent plays at each number of `players` (3).
    With `out`, it is stored in that folder, where it resumes and gets its report.
    """
    from sushisweep.comparing.tournament import play
    from sushisweep.comparing.tournament.plan import plan_tournament
    from sushisweep.report.redraw import displayed

    skip = [skip] if isinstance(skip, str) else skip
    plan = plan_tournament(listed(agents), players, games, mode, seed, rules, skip, stand_in)
    folder, claim = _claim(out, "tournament", plan, games_out, record)
    with _arena(threads, scheduler) as arena, claim as stored:
        with game_log(plan.rules, games_out, record) as written:
            plan, ledger = play.opened(plan, folder, stored)
            with arena.counting(progress, plan.total_games):
                play.play_tournament(plan, arena, ledger, written)
        if folder:
            return cast("Tournament", write_report(folder))
        return cast("Tournament", displayed("tournament", play.read_tournament(plan, ledger, {})))


def run(
    sweep: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    changes: Mapping[str, Any] | None = None,
    against: Opponents | None = None,
    players: int | None = None,
    games: int | None = None,
    budget: int | None = None,
    sampler: BaseSampler | None = None,
    seed: int | None = None,
    rules: str | None = None,
    fixed_order: bool | None = None,
    threads: int | None = None,
    scheduler: str | Client | None = None,
    progress: bool = False,
) -> RunRecord:
    """Run, resume or revise a sweep in the folder `out` (default: runs/STEM), with its report.

    Arguments that are given beat the sweep's own values. `changes` applies to its agent.
    An Optuna `sampler` proposes the candidates in place of ours.
    """
    from sushisweep.report.study import keep_earlier_revisions
    from sushisweep.tuning.run import check_sweep, run_study
    from sushisweep.tuning.sweep_file import load_sweep

    seats = {"against": against, "players": players, "fixed_order": fixed_order}
    overrides = {"set": changes, "games": games, "seed": seed, "rules": rules, **seats}
    loaded = load_sweep(sweep, overrides | {"budget": budget, "sampler": sampler and "own"})
    if out is None:
        if isinstance(sweep, Mapping):
            raise InputError("a sweep that is not a file needs a folder; pass `out`")
        out = Path("runs", Path(sweep).stem)
    check_sweep(loaded, sampler)
    with _arena(threads, scheduler) as arena, _claim(out, "sweep", loaded)[1] as stored:
        run_study(loaded, Path(out), stored, arena, progress, sampler, keep_earlier_revisions)
        return cast("RunRecord", write_report(out))


def read_run(folder: PathLike, revision: int | None = None) -> RunRecord:
    """A study's folder, by default at its latest revision. It plays no game and writes nothing."""
    from sushisweep.report.redraw import displayed
    from sushisweep.tuning import record

    return cast("RunRecord", displayed("sweep", record.read_run(folder, revision)))


def write_report(folder: PathLike) -> RunRecord | Tournament | Ladder | DataFrame:
    """Redraw the tables, figures and page of any result folder, and return its results."""
    from sushisweep.report.redraw import redraw

    return cast("RunRecord | Tournament | Ladder | DataFrame", redraw(Path(folder)))


def export(
    source: AgentLike,
    format: str = "toml",
    *,
    tag_class: str | None = None,
    out: PathLike | None = None,
    changes: Mapping[str, Any] | None = None,
    package: str | None = None,
    class_name: str | None = None,
) -> str:
    """The best agent of a run's folder, or any other agent, as "toml", "json" or "tag" text.

    With `out`, the text is also written to that file, which must be new. "java" writes sources
    to the folder `out`, and returns the lines that say where to put them.
    """
    format = known_name(format, agent_file.FORMATS, "format")
    is_folder = isinstance(source, str | os.PathLike) and os.path.isdir(source)
    agent = load_agent(_best_agent(Path(str(source))) if is_folder else source, changes)
    refuse_policy(agent, "be exported")
    if format in ("java", "tag") and agent.rules not in (None, "tag-2026"):
        log.warning("%s was tuned under %s rules; TAG plays tag-2026.", source, agent.rules)
    if format == "java":
        from sushisweep.java.export import write_java

        if out is None or tag_class is not None:
            raise InputError("Java sources need a folder, as `--out DIR`, and take no --tag-class")
        return write_java(agent, Path(out), package, class_name)
    if package is not None or class_name is not None:
        raise InputError("a package and a class name are only for Java; add --format java")
    text = agent_file.agent_text(agent, format, tag_class)
    if out is not None:
        write_new(out, text)
    return text


def init(
    path: PathLike = "sweep.toml",
    *,
    tag_space: PathLike | None = None,
    heuristic: bool = False,
    changes: Mapping[str, Any] | None = None,
) -> Path:
    """Write the starter sweep, or the one that a TAG search space describes. Never overwrites.

    With `heuristic`, write a sweep for a heuristic file. Unless `path` is one that exists, write
    that too: the starter, or the shipped file that `tag_space` names, such as "paper". `changes`
    are for a search space's agent, such as a heuristic file in place of its Java class.
    """
    from sushisweep.tuning import starter_files as starters
    from sushisweep.tuning.tag_space import sweep_text

    if changes and (heuristic or tag_space is None):
        raise InputError("--set is for a TAG search space; add --from, or edit the starter")
    if heuristic:
        return starters.write_heuristic_starter(Path(path), str(tag_space or ""))
    if tag_space is None:
        write_new(path, starters.starter_text())
    else:
        write_new(path, sweep_text(tag_space, changes or {}, Path(path).parent))
    return Path(path)


def show(
    file: PathLike, out: PathLike, *, agent: str | None = None, rules: str | None = None
) -> Path:
    """Write a page that steps through recorded games. `agent` names whose losses come first."""
    from sushisweep.report.viewer import write_viewer

    write_viewer(Path(file), Path(out), agent, rules and checks.rules_for(rules))
    return Path(out)


def score_game(record: Mapping[str, Any], *, rules: str | None = None) -> Replay:
    """Replay one recorded game, by default under the rules that it names, or else the official."""
    from sushisweep.games.replay import replay_game

    return replay_game(record, rules and checks.rules_for(rules))


def evaluate(
    agent: AgentLike, position: Mapping[str, Any], *, seed: int = 0, rules: str | None = None
) -> float:
    """The agent's evaluation of one position, for its seat. `seed` guesses the unseen hands."""
    from sushisweep.games.seating import SeatedAgent

    loaded = load_agent(agent)
    rules = checks.rules_for(rules, [loaded])
    if not loaded.description.searches:  # it has an evaluation all the same
        loaded = loaded.replace({"search": "mcts"}).named(loaded.name)
    return SeatedAgent(loaded, position, rules, checks.checked_seed(seed)).evaluate()


def advise(
    agent: AgentLike,
    position: Mapping[str, Any],
    *,
    round: int | None = None,
    turn: int | None = None,
    seat: int | None = None,
    seed: int | None = None,
    rules: str | None = None,
    plot: PathLike | None = None,
) -> Advice:
    """Choose a move for one position. With `plot`, also draw its action graph to that file.

    With a `round` (from 1), `turn` and `seat`, the position is that place in a recorded game. The
    seed and the rules are then the game's own unless given, so its agent repeats its move.
    """
    from sushisweep.games.advice import advise_in_game, advise_position
    from sushisweep.games.records import read_game

    adviser, place = load_agent(agent), (round, turn, seat)
    seed = None if seed is None else checks.checked_seed(seed)
    if place == (None, None, None):
        if isinstance(position, Mapping) and "rounds" in position:
            raise InputError("this is a recorded game; name a --game, --round and --turn in it")
        rules = checks.rules_for(rules, [adviser])
        advice = advise_position(adviser, position, rules, seed or 0)
    else:
        game = read_game(position)
        rules = checks.rules_for(rules or game.rules, [adviser])
        advice, position = advise_in_game(adviser, game, rules, seed, place)
    if plot is not None:
        from sushisweep.report.graph_figure import plot_graph

        plot_graph(adviser, position, rules, Path(plot))
    return advice


def make_env(
    num_envs: int,
    against: Opponents = "basic",
    players: int = 3,
    rules: str = "official",
    threads: int | None = None,
    autoreset_mode: AutoresetMode | str = "SameStep",
) -> SushiGoVectorEnv:
    """A Gymnasium environment of so many games against these agents; see docs/training.md.

    `autoreset_mode` is "SameStep", "NextStep" or "Disabled". Gymnasium's observation wrappers
    need "NextStep".
    """
    if importlib.util.find_spec("gymnasium") is None:
        raise SushisweepError("an environment needs Gymnasium; run `pip install '.[rl]'`")
    from sushisweep.games.environment import SushiGoVectorEnv

    games = typed.whole_number(num_envs, "num_envs", 1, limits.ENVIRONMENTS)
    setting = seated([], against, players, False, rules, 0)[1]
    return SushiGoVectorEnv(
        games, setting.lineup, setting.rules, checked_threads(threads), autoreset_mode
    )


def single_env(
    against: Opponents = "basic",
    players: int = 3,
    rules: str = "official",
    render_mode: None = None,
) -> SushiGoEnv:
    """What `gymnasium.make("sushisweep/SushiGo-v0")` calls."""
    from sushisweep.games.environment import SushiGoEnv

    if render_mode is not None:  # Stable-Baselines3 asks for one, and does without on this error
        raise TypeError("the environment has no render_mode; record a match, and `show` it")
    setting = seated([], against, players, False, rules, 0)[1]
    return SushiGoEnv(setting.lineup, setting.rules)


def _arena(threads: int | None, scheduler: str | Client | None) -> Arena:
    if scheduler is None:
        return Arena(Threads(threads))
    if threads is not None:
        log.warning("threads is ignored on a cluster: each worker has its own number.")
    from sushisweep.arena.cluster import Cluster

    return Arena(Cluster(scheduler))


def _claim(
    out: PathLike | None, kind: str, plan: Any, *logs: PathLike | None
) -> tuple[Path | None, AbstractContextManager[Any]]:
    """The folder, if any, and a block in which it is ours and gives its manifest."""
    if out is None:
        return None, nullcontext()
    from sushisweep.report.redraw import report_files
    from sushisweep.runs.folder import claimed

    return Path(out), claimed(Path(out), kind, report_files(kind, plan), logs)


def _measured(
    series: Series,
    out: PathLike | None,
    threads: int | None,
    scheduler: str | Client | None,
    progress: bool,
) -> object:
    from sushisweep.comparing.series import play_series, results_of
    from sushisweep.report.redraw import displayed

    folder, claim = _claim(out, series.kind, series)
    with _arena(threads, scheduler) as arena, claim as stored:
        with arena.counting(progress, series.total_games):
            points = play_series(series, arena, folder, stored)
        return (
            write_report(folder)
            if folder
            else displayed(series.kind, results_of(series, points), series)
        )


def _best_agent(folder: Path) -> Agent:
    from sushisweep.runs.manifest import manifest_path

    if not manifest_path(folder) and agent_file.stands_for_winner(folder):
        return agent_file.load_agent(folder)  # an earlier revision's
    record = read_run(folder)
    if record.best is None:
        raise InputError(f"{folder}: this study is unfinished and has no trial yet; run it again")
    if not record.finished:
        log.warning("%s: this study is unfinished, so this is only its best agent so far.", folder)
    if agent_file.differs_from(folder / "best.toml", record.best):
        log.warning(
            "%s is not the study's best agent, and is not used. To export that file, name it.",
            folder / "best.toml",
        )
    return record.best
