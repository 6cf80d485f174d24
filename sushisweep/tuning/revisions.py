"""The versions of a sweep that one folder has run, and what an edit changes."""

import logging
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from sushisweep.agents.policy import Policy
from sushisweep.arena.fingerprint import play_fingerprint
from sushisweep.errors import SushisweepError
from sushisweep.runs.folder import start
from sushisweep.runs.manifest import (
    Manifest,
    blaming,
    differences,
    listed_changes,
    write_manifest,
)
from sushisweep.runs.reuse import plays_as_stored
from sushisweep.tuning.sweep import OURS, Sweep
from sushisweep.tuning.sweep_file import load_sweep, sweep_table

log = logging.getLogger("sushisweep")

_CHANGES_SHOWN = 3


class Since(NamedTuple):
    """The number of the revision since which each has stayed the same."""

    engine: int  # as it plays these agents
    search: int  # all that the sampler's course depends on; a budget only says how far it goes
    results: int  # all but titles, names and comments


@dataclass(frozen=True)
class Revision:
    number: int  # from 1
    sweep: Sweep
    change: str
    since: Since
    stamp: dict[str, Any]

    def table(self, name: str) -> str:
        """The ledger's name for one of its tables, or with "" for its being finished."""
        return name if self.since.results == 1 else f"{name} of {self.since.results}"

    @property
    def setting(self) -> list[Any]:
        """Equal where results can be compared."""
        return [self.sweep.rules, [seats.identity for seats in self.sweep.lineups]]


def revision_folder(folder: Path, number: int) -> Path:
    return folder / "revisions" / str(number)


def read_revisions(manifest: Manifest) -> list[Revision]:
    latest: dict[str, Any] = {"sweep": manifest.plan, "stamp": manifest.stamp}
    with blaming(manifest.path):
        return [
            Revision(
                number, load_sweep(one["sweep"]), one["change"], Since(*one["since"]), one["stamp"]
            )
            for number, one in enumerate((latest | one for one in manifest.revisions), start=1)
        ]


def start_study(folder: Path, sweep: Sweep, sampler: str = "") -> None:
    """`sampler` is the class of one that was passed from Python."""
    first = {"change": "the first version", "since": Since(1, 1, 1), "sampler": sampler}
    start(folder, "sweep", sweep_table(sweep), _fingerprint(sweep), revisions=[first])


def revise(stored: Manifest, last: Revision, is_finished: bool, sweep: Sweep, sampler: str) -> bool:
    """Add a revision to the manifest, unless neither the sweep nor the engine has changed."""
    changes, number = _changes(last.sweep, sweep), last.number + 1
    # The search of an earlier format cannot be rebuilt.
    can_go_on = is_finished or last.stamp["format_version"] >= 3
    is_same_engine = False
    with suppress(SushisweepError):  # today's engine may refuse an old file
        is_same_engine = can_go_on and plays_as_stored(
            last.stamp, last.sweep.seated(), last.sweep.rules, sweep.agents()
        )
    if not is_same_engine:
        has_policy = any(isinstance(one, Policy) for one in last.sweep.agents())
        changes.insert(0, "a policy or " * has_policy + "the engine has changed")
    *earlier, latest = stored.revisions
    if is_new_sampler := sampler and latest.get("sampler") not in (None, "", sampler):
        changes.append(f"the sampler was {latest['sampler']} and is now {sampler}")
    if not changes:
        return False
    levels = zip(
        [None, *_identities(last.sweep)], [None, *_identities(sweep)], last.since, strict=True
    )
    since = [then if is_same_engine and old == new else number for old, new, then in levels]
    since[1:] = [number, number] if is_new_sampler else since[1:]
    revisions = [
        *earlier,
        latest | {"sweep": stored.plan, "stamp": stored.stamp},
        {"change": listed_changes(changes, _CHANGES_SHOWN), "since": since, "sampler": sampler},
    ]
    folder = stored.path.parent
    write_manifest(folder, "sweep", sweep_table(sweep), _fingerprint(sweep), revisions=revisions)
    return True


def _fingerprint(sweep: Sweep) -> str:
    return play_fingerprint(sweep.seated(), sweep.rules)


def _identities(sweep: Sweep) -> tuple[list[Any], list[Any]]:
    """Of its search, and of its results."""
    study, space = sweep.study, {one.name: one.as_table() for one in sweep.space}
    search: list[Any] = [
        sweep.rules,
        [seats.identity for seats in sweep.lineups],
        sweep.agent.description_under(sweep.options).identity,
        space,
    ]
    search += [sweep.seed, study.sampler, study.objective, study.signal]
    if study.sampler != OURS:  # its trials are compared one by one
        search.append(study.budget if study.sampler == "grid" and study.budget else study.games)
    experiments = [
        [one.agent.identity, *(seats.identity for seats in sweep.lineups_of(index))]
        for index, one in enumerate(sweep.experiments)
    ]
    amounts = [study.search_games, study.games, study.confirm_games, study.curve_games]
    return search, [*search, experiments, amounts]


def _changes(old: Sweep, new: Sweep) -> list[str]:
    """In words, with those of a heuristic file first."""
    changes = []
    tables = [_comparable(old), _comparable(new)]
    then, now = (" / ".join(lineup.name for lineup in one.lineups) for one in (old, new))
    if then != now:
        changes.append(f"the opponents were {then} and are now {now}")
        tables = [table | {"lineups": []} for table in tables]
    changes += dict.fromkeys(differences(tables[0], tables[1]))
    if not changes and old.agent.name != new.agent.name:
        changes.append(f"the agent is now called {new.agent.name}")
    return sorted(changes, key=lambda change: not change.startswith("line"))


def _comparable(sweep: Sweep) -> dict[str, Any]:
    """Under the keys of its file, less what follows from others."""
    table = sweep_table(sweep)
    table["fixed_order"] = bool(sweep.fixed_order)
    for agent in (table["agent"], *(entry["agent"] for entry in table["experiments"])):
        del agent["name"]
    if sweep.experiments:
        table["study"] = {"games": sweep.study.games, "objective": sweep.study.objective}
    table["space"] = {one.name: one.text for one in sweep.space}
    return table
