"""The library's functions for several agents at once, and for looking at their games."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from sushisweep import limits
from sushisweep.agent import Agent
from sushisweep.errors import InputError, fold, known_name
from sushisweep.field.entrants import load_entrants, sources_of
from sushisweep.field.plan import Plan
from sushisweep.field.schedule import MODES
from sushisweep.formats.agent_file import AgentLike
from sushisweep.formats.game_log import game_log
from sushisweep.formats.inventory import Inventory
from sushisweep.formats.tag_tournament import TAG_MODES, player_counts
from sushisweep.formats.text import PathLike
from sushisweep.preparation import (
    Opponents,
    checked_games,
    checked_rules,
    checked_seed,
    counting,
    open_arena,
    rules_for,
    seated,
    try_heuristics,
    varying,
)
from sushisweep.values import items, whole_number

if TYPE_CHECKING:
    from distributed import Client

    from sushisweep.field.budget_ladder import Ladder
    from sushisweep.field.results import Tournament

log = logging.getLogger("sushisweep")


def tournament(
    agents: AgentLike | Sequence[AgentLike],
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
    With `out`, the tournament is stored in that folder, where it resumes and gets its report.
    """
    sources, file = sources_of(_listed(agents))
    skip = [skip] if isinstance(skip, str) else skip
    entrants, notes = load_entrants(sources, skip, stand_in, file.budget if file else 0)
    if len(entrants) < 2:
        raise InputError("a tournament needs two agents or more; `match` measures one")
    mode = _mode(mode or (file.mode if file else MODES[0]))
    counts = player_counts((file.players if file else 3) if players is None else players)
    as_tag = games is None and file is not None
    plan = Plan(
        _ordered(entrants, mode),
        counts,
        mode,
        checked_games((file.matchups if file else 1000) if games is None else games),
        checked_seed(((file and file.seed) or 0) if seed is None else seed),
        rules_for(rules, entrants),
        tuple(notes),
        as_tag,
    )
    if plan.total_games > limits.GAMES:
        raise InputError(
            f"this tournament has {plan.total_games:,} games, and the limit is {limits.GAMES:,}; "
            "lower the games"
        )
    for count in counts:
        try_heuristics(entrants, count, plan.rules)

    from sushisweep.field.folder import claimed, read_tournament
    from sushisweep.field.play import play_tournament
    from sushisweep.field.results import results_of

    with ExitStack() as stack:
        folder = None if out is None else Path(out)
        if folder:
            from sushisweep.report.field_files import tournament_names, write_tournament

            _reserve(folder, tournament_names(), [games_out, record])
        arena = stack.enter_context(open_arena(threads, scheduler))
        with game_log(plan.rules, games_out, record) as written:
            ledger = stack.enter_context(claimed(folder, plan)) if folder else None
            with counting(arena, progress, plan.total_games):
                outcomes = play_tournament(plan, arena, ledger, written)
        if folder is None:
            return results_of(plan, outcomes, {})
        result = read_tournament(folder)
        write_tournament(result, folder)
        return result


def ladder(
    agents: AgentLike | Sequence[AgentLike],
    iterations: Iterable[int] = (25, 50, 100, 200, 400, 800),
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
) -> Ladder:
    """Each agent's win rate at each budget, on `games` games. The opponents keep their own.

    With `out`, the tables and the picture are written to that folder.
    """
    rungs = items(list(iterations), "iterations", 1, limits.RUNGS)
    budgets = sorted({whole_number(rung, "iterations", 1, limits.ITERATIONS) for rung in rungs})
    entrants, _ = load_entrants(items(sources_of(_listed(agents))[0], "agents", 1, limits.ENTRANTS))
    entrants = [varying(agent, "iterations", "the ladder's --iterations") for agent in entrants]
    measured, lineups, rules = seated(entrants, against, players, fixed_order, rules)
    seed, games = checked_seed(seed), checked_games(games)
    for agent in measured:
        agent.replace({"iterations": budgets[-1]})  # RHEA has a limit of its own
        if agent["search"] in ("none", "first", "rhea"):
            does = "counts generations" if agent["search"] == "rhea" else "does not search"
            log.warning("%s %s, so its rungs are not playouts.", agent.name, does)

    from sushisweep.field.budget_ladder import climb
    from sushisweep.report.field_files import reserve_ladder, write_ladder

    if out is not None:
        reserve_ladder(Path(out))
    total = games * len(measured) * len(budgets)
    with open_arena(threads, scheduler) as arena, counting(arena, progress, total):
        result = climb(arena, measured, budgets, lineups, rules, seed, games)
    if out is not None:
        theirs = ", ".join(dict.fromkeys(one.budget_text for one in lineups[0].opponents))
        setting = f"Against {lineups[0].name} ({theirs}); {rules} rules; {games:,} games a rung"
        write_ladder(result, Path(out), f"{setting}; 95% intervals.")
    return result


def show(
    file: PathLike, out: PathLike, *, agent: str | None = None, rules: str | None = None
) -> Path:
    """Write a page that steps through recorded games. `agent` names whose losses come first."""
    from sushisweep.report.viewer import write_viewer

    write_viewer(Path(file), Path(out), agent, None if rules is None else checked_rules(rules))
    return Path(out)


def _listed(agents: AgentLike | Sequence[AgentLike]) -> Sequence[AgentLike]:
    return agents if isinstance(agents, Sequence) and not isinstance(agents, str) else [agents]


def _mode(name: str) -> str:
    tags = {fold(theirs): ours for theirs, ours in TAG_MODES.items()}
    return tags.get(fold(str(name))) or known_name(name, MODES, "mode")


def _ordered(entrants: list[Agent], mode: str) -> tuple[Agent, ...]:
    kept = {"fixed": len(entrants), "one_vs_all": 1}.get(mode, 0)
    return (*entrants[:kept], *sorted(entrants[kept:], key=lambda agent: agent.name))


def _reserve(folder: Path, names: list[str], logs: list[PathLike | None]) -> None:
    ours = {(folder / name).resolve() for name in (*names, "tournament.json", "ledger.db")}
    for path in logs:
        if path is not None and Path(path).resolve() in ours:
            raise InputError(f"{path} is one of the tournament's own files; name another")
    Inventory(folder).reserve(names)
