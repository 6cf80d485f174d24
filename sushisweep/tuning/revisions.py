"""The versions of a sweep that one folder has run, and what an edit changes.

Each edit adds a revision to the manifest. It records since which revision three things have stayed
the same: how the engine plays, the search, and the results. These decide which games it reuses.
"""

import logging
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
from sushisweep.tuning.conditions import identity_under
from sushisweep.tuning.space import value_text
from sushisweep.tuning.sweep import OURS, Sweep
from sushisweep.tuning.sweep_file import load_sweep, sweep_table

log = logging.getLogger("sushisweep")

_CHANGES_SHOWN = 3


class Since(NamedTuple):
    """The number of the revision since which each of these has stayed the same."""

    engine: int  # how it plays this sweep's agents
    search: int  # all that decides which trials are asked; a budget only says how many
    results: int  # everything except titles, names and comments


@dataclass(frozen=True)
class Revision:
    number: int  # from 1
    sweep: Sweep
    change: str  # from the revision before, in words
    since: Since
    stamp: dict[str, Any]  # the versions and the fingerprint that it was played with

    def table(self, name: str) -> str:
        """The ledger's name for one of its tables. The name "" marks the revision as finished."""
        return name if self.since.results == 1 else f"{name} of {self.since.results}"

    @property
    def conditions(self) -> list[Any]:
        """Results can be compared only where these are equal."""
        return [condition.identity for condition in self.sweep.conditions]


def revision_folder(folder: Path, number: int) -> Path:
    return folder / "revisions" / str(number)


def read_revisions(manifest: Manifest) -> list[Revision]:
    revisions = []
    with blaming(manifest.path):
        for number, entry in enumerate(manifest.revisions, start=1):
            # The latest revision's sweep and stamp are the manifest's own.
            entry = {"sweep": manifest.plan, "stamp": manifest.stamp} | entry
            sweep = load_sweep(entry["sweep"])
            since = Since(*entry["since"])
            revisions.append(Revision(number, sweep, entry["change"], since, entry["stamp"]))
    return revisions


def start_study(folder: Path, sweep: Sweep, sampler: str = "") -> None:
    """`sampler` is the class of one that was passed from Python."""
    first = {"change": "the first version", "since": Since(1, 1, 1), "sampler": sampler}
    start(folder, "sweep", sweep_table(sweep), _fingerprint(sweep), revisions=[first])


def revise(stored: Manifest, last: Revision, is_finished: bool, sweep: Sweep, sampler: str) -> bool:
    """Add a revision to the manifest if anything has changed, and return whether it has."""
    changes = _changes(last.sweep, sweep)
    is_same_engine = _is_same_engine(last, is_finished, sweep)
    if not is_same_engine:
        if any(isinstance(agent, Policy) for agent in last.sweep.agents()):
            changes.insert(0, "a policy or the engine has changed")
        else:
            changes.insert(0, "the engine has changed")
    *earlier, latest = stored.revisions
    is_new_sampler = bool(sampler) and latest.get("sampler") not in (None, "", sampler)
    if is_new_sampler:
        changes.append(f"the sampler was {latest['sampler']} and is now {sampler}")
    if not changes:
        return False

    number = last.number + 1
    if not is_same_engine:
        since = Since(engine=number, search=number, results=number)
    elif is_new_sampler or _search_identity(last.sweep) != _search_identity(sweep):
        since = last.since._replace(search=number, results=number)
    elif _results_identity(last.sweep) != _results_identity(sweep):
        since = last.since._replace(results=number)
    else:
        since = last.since
    revisions = [
        *earlier,
        latest | {"sweep": stored.plan, "stamp": stored.stamp},
        {"change": listed_changes(changes, _CHANGES_SHOWN), "since": since, "sampler": sampler},
    ]
    folder = stored.path.parent
    write_manifest(folder, "sweep", sweep_table(sweep), _fingerprint(sweep), revisions=revisions)
    return True


def _is_same_engine(last: Revision, is_finished: bool, sweep: Sweep) -> bool:
    """Whether the last revision's agents would play the same games today."""
    if not is_finished and last.stamp["format_version"] < 3:
        return False  # the search of these formats cannot be rebuilt
    try:
        stored = last.sweep
        return plays_as_stored(
            last.stamp,
            stored.seated(),
            stored.rules,
            sweep.agents(),
            stored.seated_in_combination(),
        )
    except SushisweepError:  # today's engine may refuse an old heuristic file
        return False


def _fingerprint(sweep: Sweep) -> str:
    return play_fingerprint([*sweep.seated(), *sweep.seated_in_combination()], sweep.rules)


def _search_identity(sweep: Sweep) -> list[Any]:
    """All that decides which trials are asked."""
    settings = sweep.study
    identity = [
        [condition.identity for condition in sweep.conditions],
        sweep.agent.description_under(sweep.options).identity,
        {dimension.name: dimension.as_table() for dimension in sweep.space},
        sweep.seed,
        settings.sampler,
        settings.objective,
        settings.signal,
    ]
    # Other samplers compare trials one by one, so all must have the same number of games.
    if settings.sampler == "grid" and settings.budget:
        identity.append(settings.budget)
    elif settings.sampler != OURS:
        identity.append(settings.games)
    return identity


def _results_identity(sweep: Sweep) -> list[Any]:
    """All else that the results depend on."""
    settings = sweep.study
    experiments = [
        identity_under(sweep.conditions_of(index), experiment.agent)
        for index, experiment in enumerate(sweep.experiments)
    ]
    games = [settings.search_games, settings.games, settings.confirm_games, settings.curve_games]
    return [experiments, games, settings.specialists]


def _changes(old: Sweep, new: Sweep) -> list[str]:
    """In words, with the changed lines of a heuristic file first."""
    changes = []
    old_table = _comparable_table(old)
    new_table = _comparable_table(new)
    then = " / ".join(lineup.name for lineup in old.lineups)
    now = " / ".join(lineup.name for lineup in new.lineups)
    if then != now:
        changes.append(f"the opponents were {then} and are now {now}")
        for table in (old_table, new_table):  # so that this is not said twice
            table["lineups"] = []
            table["conditions"].pop("opponents", None)
    changes += dict.fromkeys(differences(old_table, new_table))
    if not changes and old.agent.name != new.agent.name:
        changes.append(f"the agent is now called {new.agent.name}")
    return sorted(changes, key=lambda change: not change.startswith("line"))


def _comparable_table(sweep: Sweep) -> dict[str, Any]:
    """The sweep under the keys of its file, without what merely follows from other keys."""
    table = sweep_table(sweep)
    table["fixed_order"] = bool(sweep.fixed_order)
    for agent in (table["agent"], *(entry["agent"] for entry in table["experiments"])):
        del agent["name"]
    if sweep.experiments:
        table["study"] = {"games": sweep.study.games, "objective": sweep.study.objective}
    table["conditions"] = {
        key: stored if key == "opponents" else ", ".join(map(value_text, stored))
        for key, stored in table["conditions"].items()
    }
    table["space"] = {dimension.name: dimension.text for dimension in sweep.space}
    return table
