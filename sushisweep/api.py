"""The library: one function for each job. Each checks its input before any game is played.

Functions import what they alone need, so that a match never waits for pandas or Optuna.
"""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from sushisweep import limits
from sushisweep.activity import chosen_names, inactive_notes
from sushisweep.agent import Agent, told_apart
from sushisweep.arena.arena import Arena, Threads
from sushisweep.arena.compare import CAP, MARGIN, Comparison, compare_agents
from sushisweep.arena.match import MatchResult, play_match
from sushisweep.arena.matchup import Lineup, Matchup, lineup
from sushisweep.cards import RULE_SETS
from sushisweep.errors import InputError, known_name, located
from sushisweep.formats import agent_file
from sushisweep.formats.agent_file import AgentLike
from sushisweep.formats.files import write_new
from sushisweep.formats.text import PathLike
from sushisweep.values import switch, whole_number

if TYPE_CHECKING:
    from distributed import Client
    from optuna.samplers import BaseSampler
    from pandas import DataFrame

    from sushisweep.advice.advise import Advice
    from sushisweep.replay import Replay
    from sushisweep.study.record import RunRecord

log = logging.getLogger("sushisweep")
Opponents = AgentLike | Sequence[AgentLike]


def load_agent(agent: AgentLike, changes: Mapping[str, Any] | None = None) -> Agent:
    """An agent from a preset's name, an agent or TAG file, or a mapping, with `changes` made."""
    loaded = agent_file.load_agent(agent, changes=changes)
    _note_idle_values(loaded, [loaded.parameter(key).name for key in changes or {}])
    return loaded


def match(
    agent: AgentLike,
    *,
    against: Opponents = "basic",
    players: int = 3,
    games: int = 1000,
    seed: int = 0,
    rules: str = "official",
    fixed_order: bool = False,
    threads: int | None = None,
    scheduler: str | Client | None = None,
    progress: bool = False,
) -> MatchResult:
    """Measure one win rate. `against` is one opponent for all seats, or one for each."""
    (measured,), lineups = _seated([agent], against, players, fixed_order, rules)
    matchup = Matchup(measured, lineups, _rules(rules), _seed(seed), _games(games))
    with _arena(threads, scheduler) as arena, _counting(arena, progress, matchup.games):
        return play_match(arena, matchup)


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
    rules: str = "official",
    fixed_order: bool = False,
    threads: int | None = None,
    scheduler: str | Client | None = None,
    progress: bool = False,
) -> Comparison:
    """Say which agent wins more often against the same opponents.

    Without `games`, each plays until one is stronger, they differ by less than `margin`, or
    `max_games` is reached.
    """
    (a, b), lineups = _seated([first, second], against, players, fixed_order, rules)
    table = lineups, _rules(rules), _seed(seed)
    games = None if games is None else _games(games)
    max_games = whole_number(max_games, "max_games", 1, limits.GAMES)
    with _arena(threads, scheduler) as arena, _counting(arena, progress, games and 2 * games):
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
    rules: str = "official",
    fixed_order: bool = False,
    threads: int | None = None,
    scheduler: str | Client | None = None,
    progress: bool = False,
) -> DataFrame:
    """Vary one parameter with the rest fixed: a row for each value, of `games` games each.

    With `out`, the table and its picture are written to that folder.
    """
    (measured,), lineups = _seated([agent], against, players, fixed_order, rules)
    varied, games = measured.parameter(parameter), _games(games)
    table = lineups, _rules(rules), _seed(seed)

    from sushisweep.report.cells import setting_caption
    from sushisweep.report.write import reserve_curve, write_curve
    from sushisweep.study.curves import curve_points, measure_curve

    with located("values"):
        points = curve_points(measured, varied, values)
    for note in inactive_notes(measured, [varied.name]):
        log.warning("%s", note)
    with _arena(threads, scheduler) as arena, _counting(arena, progress, games * len(points)):
        if out is not None:
            reserve_curve(Path(out), varied.name)
        frame = measure_curve(arena, measured, varied.name, points, *table, games)
    if out is not None:
        write_curve(frame, Path(out), setting_caption(measured, lineups, table[1]))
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
    for agent in dict.fromkeys(loaded.agents()):
        _note_ignored_edges(agent)
    for trial, agent in enumerate([one.agent for one in loaded.experiments] or [loaded.agent]):
        for seats in loaded.lineups_of(trial):
            _try_heuristics([agent], seats.players, loaded.rules, "k" in loaded.varied)
            _try_heuristics(seats.opponents, seats.players, loaded.rules)

    with _arena(threads, scheduler) as arena:
        from sushisweep.report.write import reserve_report, write_report
        from sushisweep.study.run import run_study

        reserve_report(Path(out), loaded)
        records: list[RunRecord] = []
        run_study(
            loaded,
            Path(out),
            arena,
            progress,
            lambda done: records.append(write_report(done)),
            sampler,
        )
    return records[0]


def export(
    source: AgentLike,
    format: str = "toml",
    *,
    tag_class: str | None = None,
    out: PathLike | None = None,
    changes: Mapping[str, Any] | None = None,
) -> str:
    """The best agent of a run's folder, or any other agent, as "toml", "json" or "tag" text.

    With `out`, the text is also written to that file, which must be new.
    """
    format = known_name(format, agent_file.FORMATS, "format")
    is_run = isinstance(source, str | os.PathLike) and os.path.isdir(source)
    agent = load_agent(_best_agent(Path(str(source))) if is_run else source, changes)
    text = agent_file.agent_text(agent, format, tag_class)
    if out is not None:
        write_new(out, text)
    return text


def init(
    path: PathLike = "sweep.toml", *, tag_space: PathLike | None = None, heuristic: bool = False
) -> Path:
    """Write the starter sweep, or the one that a TAG search space describes. Never overwrites.

    With `heuristic`, write a starter heuristic file too, and a sweep that tunes it.
    """
    from sushisweep.formats import starters

    if heuristic and tag_space is not None:
        raise InputError("start from a heuristic or from a TAG search space, not both")
    if heuristic:
        return starters.write_heuristic_starter(Path(path))
    write_new(
        path, starters.starter_text() if tag_space is None else starters.sweep_text(tag_space)
    )
    return Path(path)


def evaluate(
    agent: AgentLike, position: Mapping[str, Any], *, seed: int = 0, rules: str = "official"
) -> float:
    """The agent's evaluation of one position, for its seat. `seed` guesses the unseen hands."""
    from sushisweep.advice.seating import SeatedAgent

    return SeatedAgent(load_agent(agent), position, _rules(rules), _seed(seed)).evaluate()


def score_game(record: Mapping[str, Any], *, rules: str = "official") -> Replay:
    """Replay one recorded game, for its scores and winners."""
    from sushisweep.replay import replay_game

    return replay_game(record, _rules(rules))


def advise(
    agent: AgentLike,
    position: Mapping[str, Any],
    *,
    seed: int = 0,
    rules: str = "official",
    plot: PathLike | None = None,
) -> Advice:
    """Choose a move for one position. With `plot`, also draw its action graph to that file."""
    adviser, rules, seed = load_agent(agent), _rules(rules), _seed(seed)

    from sushisweep.advice.advise import advise_position

    advice = advise_position(adviser, position, rules, seed)
    if plot is not None:
        from sushisweep.advice.plot import plot_graph

        plot_graph(adviser, position, rules, Path(plot))
    return advice


def _rules(name: str) -> str:
    return known_name(name, RULE_SETS, "rules")


def _seed(seed: int) -> int:
    return whole_number(seed, "seed", 0, limits.SEED)


def _games(games: int) -> int:
    return whole_number(games, "games", 1, limits.GAMES)


def _seated(
    measured: Sequence[AgentLike], against: Opponents, players: int, fixed_order: bool, rules: str
) -> tuple[list[Agent], tuple[Lineup]]:
    is_list = isinstance(against, Sequence) and not isinstance(against, str)
    opponents = cast(Sequence[AgentLike], against if is_list else [against])
    agents, count = told_apart(map(load_agent, [*measured, *opponents])), len(measured)
    seats = lineup(agents[count:], players, switch(fixed_order, "fixed_order"))
    _try_heuristics(agents, seats.players, _rules(rules))
    return agents[:count], (seats,)


def _try_heuristics(
    agents: Iterable[Agent], players: int, rules: str, tunes_k: bool = False
) -> None:
    """Before any game: find a file's mistakes for this table, and warn of a scale that K does not suit."""
    for agent in dict.fromkeys(agent for agent in agents if agent.file):
        from sushisweep.heuristics.spread import spread_note

        if note := spread_note(agent, players, rules, tunes_k):
            log.warning("%s", note)


def _arena(threads: int | None, scheduler: str | Client | None) -> Arena:
    if scheduler is None:
        return Arena(Threads(threads))
    if threads is not None:
        log.warning("threads is ignored on a cluster: each worker has its own number.")

    from sushisweep.arena.cluster import Cluster

    return Arena(Cluster(scheduler))


@contextmanager
def _counting(arena: Arena, progress: bool, games: int | None) -> Iterator[None]:
    """Show a bar for play that lasts over a second."""
    if not progress:
        yield
        return

    from tqdm import tqdm

    with tqdm(total=games, unit=" games", delay=1, leave=False) as bar:
        arena.on_games = bar.update
        yield


def _best_agent(folder: Path) -> Agent:
    from sushisweep.study.record import read_run

    record = read_run(folder)
    if record.best is None:
        raise InputError(f"{folder}: this study is unfinished and has no trial yet; run it again")
    if not record.finished:
        log.warning("%s: this study is unfinished, so this is only its best agent so far.", folder)
    return record.best


def _note_idle_values(agent: Agent, also_set: Sequence[str]) -> None:
    for note in inactive_notes(agent, [*also_set, *chosen_names(agent)]):
        log.warning("%s: %s", agent.name, note)
    is_guided = agent["rollout_policy"] != "random" or agent["bias_weight"] > 0
    if agent.facts["has_card_value"] and not is_guided:
        log.warning(
            '%s: card_value is unused; it needs rollout_policy = "guided" or bias_weight > 0.',
            agent.name,
        )
    _note_ignored_edges(agent)


def _note_ignored_edges(agent: Agent) -> None:
    if agent["preferences"] and agent["action_graph"] == "heuristic":
        from sushisweep.advice.graph import ignored_edges

        for edge in ignored_edges(agent):
            log.warning("%s: ignored edge %s", agent.name, edge)
