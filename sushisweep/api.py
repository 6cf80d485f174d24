"""The library: one function for each job. Each checks its input before any game is played.

Functions import what they alone need, so that a match never waits for pandas or Optuna.
"""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sushisweep import budgets, limits
from sushisweep.activity import inactive_notes
from sushisweep.agent import Agent
from sushisweep.arena.compare import CAP, MARGIN, Comparison, compare_agents
from sushisweep.arena.match import MatchResult, play_match
from sushisweep.arena.matchup import Matchup
from sushisweep.errors import Fault, InputError, known_name, located
from sushisweep.formats import agent_file
from sushisweep.formats.agent_file import AgentLike
from sushisweep.formats.files import write_new
from sushisweep.formats.game_log import game_log
from sushisweep.formats.text import PathLike
from sushisweep.preparation import (
    Opponents,
    checked_games,
    checked_rules,
    checked_seed,
    counting,
    load_agent,
    note_unused_parts,
    open_arena,
    rules_for,
    seated,
    try_heuristics,
    varying,
)
from sushisweep.values import whole_number

if TYPE_CHECKING:
    from distributed import Client
    from optuna.samplers import BaseSampler
    from pandas import DataFrame

    from sushisweep.advice.advise import Advice
    from sushisweep.replay import Replay
    from sushisweep.study.record import RunRecord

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
) -> MatchResult:
    """Measure one win rate. `against` is one opponent for all seats, or one for each.

    `games_out` names a new CSV file for a row per game, and `record` a new file for the games.
    """
    (measured,), lineups, rules = seated([agent], against, players, fixed_order, rules)
    matchup = Matchup(measured, lineups, rules, checked_seed(seed), checked_games(games))
    with (
        game_log(matchup.rules, games_out, record) as written,
        open_arena(threads, scheduler) as arena,
        counting(arena, progress, matchup.games),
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
    (a, b), lineups, rules = seated([first, second], against, players, fixed_order, rules)
    table = lineups, rules, checked_seed(seed)
    games = None if games is None else checked_games(games)
    max_games = whole_number(max_games, "max_games", 1, limits.GAMES)
    with open_arena(threads, scheduler) as arena, counting(arena, progress, games and 2 * games):
        return compare_agents(arena, a, b, *table, games, margin, max_games)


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

    With `out`, the table and its picture are written to that folder.
    """
    (measured,), lineups, rules = seated([agent], against, players, fixed_order, rules)
    varied, games = measured.parameter(parameter), checked_games(games)
    table = lineups, rules, checked_seed(seed)

    if varied.name in budgets.KEYS:
        measured = varying(measured, varied.name, "the curve")
    from sushisweep.report.cells import setting_caption
    from sushisweep.report.write import reserve_curve, write_curve
    from sushisweep.study.curves import curve_points, measure_curve

    with located("values"):
        points = curve_points(measured, varied, values)
    for note in inactive_notes(measured, [varied.name], {varied.name: points}):
        log.warning("%s", note)
    with open_arena(threads, scheduler) as arena, counting(arena, progress, games * len(points)):
        if out is not None:
            reserve_curve(Path(out), varied.name)
        frame = measure_curve(arena, measured, varied.name, points, *table, games)
    if out is not None:
        write_curve(
            frame,
            Path(out),
            setting_caption(
                measured.without_change_of(varied.name), lineups, rules, varied=[varied.name]
            ),
        )
    return frame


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
    """Run or resume a sweep in the folder `out` (default: runs/STEM), and write its report.

    Arguments that are given beat the sweep's own values. `changes` applies to its agent.
    An Optuna `sampler` proposes the candidates in place of ours.
    """
    from optuna.samplers import BaseSampler

    from sushisweep.formats.sweep_file import load_sweep

    seats = {"against": against, "players": players, "fixed_order": fixed_order}
    overrides = {"set": changes, "games": games, "seed": seed, "rules": rules, **seats}
    loaded = load_sweep(sweep, overrides | {"budget": budget, "sampler": sampler and "own"})
    if loaded.study.sampler == "own" and not isinstance(sampler, BaseSampler):
        raise InputError("this sweep needs an Optuna sampler; pass one as `sampler`, from Python")
    if out is None:
        if isinstance(sweep, Mapping):
            raise InputError("a sweep that is not a file needs a folder; pass `out`")
        out = Path("runs", Path(sweep).stem)
    for note in loaded.inactive_notes():
        log.warning("%s", note)
    note_unused_parts(loaded.agents(), loaded.varied)
    if len(loaded.space) > 2 and not loaded.study.budget and loaded.study.sampler != "grid":
        log.info("With a `budget` in place of `trials`, a study does far better for its games.")
    for trial, agent in enumerate([one.agent for one in loaded.experiments] or [loaded.agent]):
        for table in loaded.lineups_of(trial):
            try_heuristics([agent], table.players, loaded.rules, "k" in loaded.varied)
            try_heuristics(table.opponents, table.players, loaded.rules)

    with open_arena(threads, scheduler) as arena:
        from sushisweep.report.write import reserve_report, write_report
        from sushisweep.study.run import run_study

        reserve_report(Path(out), loaded)
        records: list[RunRecord] = []
        try:
            run_study(
                loaded,
                Path(out),
                arena,
                progress,
                lambda done: records.append(write_report(done)),
                sampler,
            )
        except Fault as fault:
            if not Path(out, "run.json").exists():
                raise
            raise Fault(f"{fault}\nThe study has stopped; its games are kept in {out}.") from None
    return records[0]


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
    is_run = isinstance(source, str | os.PathLike) and os.path.isdir(source)
    agent = load_agent(_best_agent(Path(str(source))) if is_run else source, changes)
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

    With `heuristic`, write a starter heuristic file too, and a sweep that tunes it. `changes` are
    for a search space's agent, such as a heuristic file in place of its Java class.
    """
    from sushisweep.formats import starters

    if heuristic and tag_space is not None:
        raise InputError("start from a heuristic or from a TAG search space, not both")
    if changes and tag_space is None:
        raise InputError("--set is for a TAG search space; add --from, or edit the starter")
    if heuristic:
        return starters.write_heuristic_starter(Path(path))
    if tag_space is None:
        write_new(path, starters.starter_text())
    else:
        write_new(path, starters.sweep_text(tag_space, changes or {}, Path(path).parent))
    return Path(path)


def evaluate(
    agent: AgentLike, position: Mapping[str, Any], *, seed: int = 0, rules: str | None = None
) -> float:
    """The agent's evaluation of one position, for its seat. `seed` guesses the unseen hands."""
    from sushisweep.advice.seating import SeatedAgent

    loaded = load_agent(agent)
    return SeatedAgent(loaded, position, rules_for(rules, [loaded]), checked_seed(seed)).evaluate()


def score_game(record: Mapping[str, Any], *, rules: str | None = None) -> Replay:
    """Replay one recorded game, by default under the rules that it names, or else the official."""
    from sushisweep.replay import replay_game

    return replay_game(record, None if rules is None else checked_rules(rules))


def advise(
    agent: AgentLike,
    position: Mapping[str, Any],
    *,
    seed: int = 0,
    rules: str | None = None,
    plot: PathLike | None = None,
) -> Advice:
    """Choose a move for one position. With `plot`, also draw its action graph to that file."""
    adviser = load_agent(agent)
    rules, seed = rules_for(rules, [adviser]), checked_seed(seed)

    from sushisweep.advice.advise import advise_position

    advice = advise_position(adviser, position, rules, seed)
    if plot is not None:
        from sushisweep.advice.plot import plot_graph

        plot_graph(adviser, position, rules, Path(plot))
    return advice


def _best_agent(folder: Path) -> Agent:
    from sushisweep.study.record import read_run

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
