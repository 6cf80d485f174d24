"""Writing a starter sweep, and running a sweep."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from sushisweep.api.resources import claim_folder, open_arena
from sushisweep.comparing.setting import Opponents
from sushisweep.errors import InputError
from sushisweep.io.text import PathLike
from sushisweep.io.writing import write_new

if TYPE_CHECKING:
    from distributed import Client
    from optuna.samplers import BaseSampler

    from sushisweep.tuning.record import RunRecord


def init(
    path: PathLike = "sweep.toml",
    *,
    tag_space: PathLike | None = None,
    heuristic: bool = False,
    changes: Mapping[str, Any] | None = None,
    rules: str | None = None,
) -> Path:
    """Write a starter sweep, and return its path. No file is ever overwritten.

    With `tag_space`, convert that TAG search space instead. `changes` then applies to its agent,
    for example to use a heuristic file in place of a Java class.

    With `heuristic`, write a sweep that tunes a heuristic file. `path` may be that file, or an
    agent that has one, whose other settings carry over. If it does not exist, write a heuristic
    too: the starter, or the built-in one that `tag_space` names, such as "paper".

    `rules` names the sweep's rule set.
    """
    from sushisweep.tuning import starter_files
    from sushisweep.tuning.tag_space import sweep_text

    if changes and (heuristic or tag_space is None):
        raise InputError("--set is for a TAG search space; add --from, or edit the starter")
    if heuristic:
        return starter_files.write_heuristic_starter(Path(path), str(tag_space or ""), rules)
    if tag_space is None:
        text = starter_files.starter_text()
    else:
        text = sweep_text(tag_space, changes or {}, Path(path).parent)
    write_new(path, starter_files.with_rules(text, rules))
    return Path(path)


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
    """Run a sweep, and write its report to the folder `out` (default: runs/NAME for NAME.toml).

    If the folder holds an earlier run, this resumes it, and follows any edits to the sweep.
    Arguments override the sweep's own values, and `changes` applies to its agent. If you pass an
    Optuna `sampler`, it proposes the candidates instead of ours.
    """
    from sushisweep.report.redraw import redraw
    from sushisweep.report.study import keep_earlier_revisions
    from sushisweep.tuning.run import check_sweep, run_study
    from sushisweep.tuning.sweep_file import load_sweep

    overrides = {
        "set": changes,
        "games": games,
        "seed": seed,
        "rules": rules,
        "against": against,
        "players": players,
        "fixed_order": fixed_order,
        "budget": budget,
        "sampler": None if sampler is None else "own",
    }
    loaded = load_sweep(sweep, overrides)
    if out is None:
        if isinstance(sweep, Mapping):
            raise InputError("a sweep that is not a file needs a folder; pass `out`")
        out = Path("runs", Path(sweep).stem)
    folder = Path(out)
    check_sweep(loaded, sampler)
    with open_arena(threads, scheduler) as arena, claim_folder(folder, "sweep", loaded) as stored:
        run_study(loaded, folder, stored, arena, progress, sampler, keep_earlier_revisions)
        return cast("RunRecord", redraw(folder, keep_figures=True))
