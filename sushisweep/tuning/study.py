"""One revision's view of a study's ledger: the trials that count for it, and its answer.

The search ends with a *winner*, whose agent is the *answer*. The confirmation then measures the
answer and the starting agent on fresh games. The *best* agent is the answer, unless that proves
significantly worse than the start.
"""

import functools
import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain, plain
from sushisweep.arena.tally import Tally
from sushisweep.runs.ledger import Planned, damaged
from sushisweep.runs.manifest import Manifest
from sushisweep.tuning.revisions import Revision, read_revisions
from sushisweep.tuning.sweep import OURS, Sweep
from sushisweep.tuning.trials import Generation, StudyLedger, Trial
from sushisweep.tuning.verdict import is_significantly_worse

MODEL_ANSWER = -1  # in place of a trial's index, for a winner that was never a trial
CONDITION = "condition"  # the label of a row that has the games of one condition among several
Rows = list[tuple[dict[str, Any], Tally]]


def _values_and_code(agent: Agent) -> dict[str, Any]:
    """Unused values count too, since a trial's own values may put them to use."""
    return dict(agent) | {"heuristic": "", "heuristic_source": agent.file and agent.file.meaning}


def _pooled(labels: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in labels.items() if name != CONDITION}


@dataclass(frozen=True)
class Study:
    revisions: list[Revision]  # all of the folder's
    revision: Revision
    ledger: StudyLedger

    @classmethod
    def read(cls, manifest: Manifest, sweep: Sweep | None = None) -> "Study":
        """At its latest revision. To play it, pass its `sweep`: a stored one lacks any Policy."""
        revisions = read_revisions(manifest)
        if sweep is not None:
            revisions[-1] = replace(revisions[-1], sweep=sweep)
        ledger = StudyLedger(manifest.path.parent, bool(revisions[0].sweep.experiments))
        study = cls(revisions, revisions[-1], ledger)
        if not study._matches_ledger():
            raise damaged(manifest.path, "it does not describe the trials beside it")
        return study

    def _matches_ledger(self) -> bool:
        tuned = {
            revision.number: set(revision.sweep.varied)
            for revision in self.revisions
            if revision.sweep.space
        }
        if any(trial.values.keys() != tuned.get(trial.revision) for trial in self.ledger.trials):
            return False
        rows = self.ledger.plans.get(self.revision.table("experiments"), [])
        return all(row.labels["trial"] < len(self.sweep.experiments) for row in rows)

    def at(self, number: int) -> "Study":
        """The same study at another revision."""
        return Study(self.revisions, self.revisions[number - 1], self.ledger)

    @property
    def sweep(self) -> Sweep:
        return self.revision.sweep

    @property
    def finished(self) -> bool:
        return self.revision.table("") in self.ledger.entries.get("finished", ())

    def has(self, table: str) -> bool:
        """Whether this table's games have been planned."""
        return self.revision.table(table) in self.ledger.plans

    def is_complete(self, table: str) -> bool:
        """Whether this table has been planned, and all its games played."""
        name = self.revision.table(table)
        return self.has(table) and len(self.ledger.measured(name)) == len(self.ledger.plans[name])

    def played(self, *tables: str) -> Tally:
        """All games of these tables so far. Rows that share their games count once."""
        tallies = {}
        for table in tables:
            for row in self.ledger.plans.get(self.revision.table(table), ()):
                tallies[row.key] = self.ledger.tally_of(row)
        return sum(tallies.values(), Tally())

    def by_condition(self, table: str) -> Rows:
        """The ledger's rows whose games have all been played."""
        return self.ledger.measured(self.revision.table(table))

    def measured(self, table: str) -> Rows:
        """The rows whose games have all been played, each summed over the conditions."""
        groups: dict[object, list[Planned]] = {}
        for number, row in enumerate(self.ledger.plans.get(self.revision.table(table), ())):
            group = json.dumps(_pooled(row.labels)) if CONDITION in row.labels else number
            groups.setdefault(group, []).append(row)
        rows = []
        for planned in groups.values():
            tally = sum(map(self.ledger.tally_of, planned), Tally())
            if tally.games >= sum(row.games for row in planned):
                rows.append((_pooled(planned[0].labels), tally))
        return rows

    def finished_table(self, table: str) -> Rows:
        """All its rows, or none while any is unfinished."""
        return self.measured(table) if self.is_complete(table) else []

    @property
    def generations(self) -> list[Generation]:
        """Those of its own search."""
        own = self._own_search
        return [generation for generation in self.ledger.generations if generation.revision in own]

    @property
    def trials(self) -> list[Trial]:
        """Those that it keeps from earlier searches, and then its own. Or else its experiments."""
        if self.sweep.experiments:
            trials = []
            for labels, tally in self.measured("experiments"):
                agent = self.sweep.experiments[labels["trial"]].agent
                trials.append(Trial(labels["trial"], self.sweep.changes(agent), tally))
            return trials
        own = [trial for trial in self.ledger.trials if trial.revision in self._own_search]
        if self.revision.since.search == 1:
            return own
        return [replace(trial, index=index) for index, trial in enumerate([*self.kept, *own])]

    @functools.cached_property
    def kept(self) -> list[Trial]:
        """The trials of earlier searches that this one might have played itself."""
        since = self.revision.since
        earlier = self.revisions[since.engine - 1 : since.search - 1]
        return [trial for revision in earlier for trial in self._kept_from(revision)]

    def _kept_from(self, earlier: Revision) -> Iterator[Trial]:
        """Those whose tuned values lie in this space, and whose other values are this agent's."""
        own = _values_and_code(self.sweep.agent)
        theirs = _values_and_code(earlier.sweep.agent)
        if earlier.conditions != self.revision.conditions or theirs.keys() != own.keys():
            return
        space = {dimension.name: dimension for dimension in self.sweep.space}
        fixed = own.keys() - space.keys()
        for trial in self.ledger.trials:
            if trial.revision != earlier.number:
                continue
            played = theirs | trial.values
            values = {name: plain(played[name]) for name in space}
            is_inside = all(space[name].contains(value) for name, value in values.items())
            if is_inside and all(plain(played[name]) == plain(own[name]) for name in fixed):
                yield replace(trial, values=values)

    @property
    def earlier_search(self) -> "Study | None":
        """The latest search before its own that has any trials."""
        for number in reversed(range(1, self.revision.since.search)):
            earlier = self.at(number)
            if earlier.sweep.space and earlier.trials:
                return earlier
        return None

    @property
    def start(self) -> dict[str, Plain]:
        """Where its search begins: at the sweep's agent, with any values that were tuned before."""
        agent = self.sweep.agent
        values = {dimension.name: plain(agent[dimension.name]) for dimension in self.sweep.space}
        if (earlier := self.earlier_search) and (best := earlier.best):
            for name in earlier.sweep.varied:
                # An edit of a heuristic file may have changed a keyword's type.
                if name in values and type(plain(best[name])) is type(values[name]):
                    values[name] = plain(best[name])
        return values

    @property
    def winner(self) -> Trial | None:
        """Our sampler's answer, which has played no game, or else the leading trial."""
        generations = self.generations
        if generations and generations[-1].answer is not None:
            return Trial(MODEL_ANSWER, generations[-1].answer, Tally())
        if confirmation := self.ledger.plans.get(self.revision.table("confirmation")):
            index = confirmation[0].labels["trial"]
            return next(trial for trial in self.trials if trial.index == index)
        has_model = self.sweep.space and self.sweep.study.sampler == OURS
        if not has_model and (leaders := self.leaders):
            return leaders[0]
        if self.sweep.space and self.earlier_search:  # its own search has not moved yet
            return Trial(MODEL_ANSWER, self.start, Tally())
        return None

    @property
    def leaders(self) -> list[Trial]:
        """The trials that can be compared fairly, best first.

        They have played the full number of games, and against the sweep's own opponents.
        """
        sweep = self.sweep
        settings = sweep.study
        trials = self.trials
        if sweep.experiments:
            lineups = sweep.lineups
            trials = [
                trial for trial in trials if sweep.lineups_of(trial.index) == lineups
            ] or trials
        most_games = max((trial.tally.games for trial in trials), default=0)
        enough = min(most_games, settings.games)

        def rank(trial: Trial) -> tuple[float, float]:
            objective = settings.sign * getattr(trial.tally, settings.objective)
            return -objective, -trial.tally.mean_margin

        return sorted((trial for trial in trials if trial.tally.games >= enough), key=rank)

    @property
    def answer(self) -> Agent | None:
        winner = self.winner
        return self.sweep.agent_of(winner.index, winner.values) if winner else None

    @property
    def confirmation(self) -> dict[str, Tally]:
        """The fresh games of the answer and the starting agent, under "best" and "start"."""
        return {labels["side"]: tally for labels, tally in self.finished_table("confirmation")}

    @property
    def is_rejected(self) -> bool:
        answer = self.answer
        sides = self.confirmation
        return bool(answer and sides and is_significantly_worse(self.sweep, answer, sides))

    @property
    def best(self) -> Agent | None:
        return self.sweep.agent if self.is_rejected else self.answer

    @property
    def centre(self) -> Agent | None:
        """The agent that the curves vary. Earlier formats varied the answer even if rejected."""
        return self.best if self.has("kept") else self.answer

    @property
    def sides(self) -> dict[str, Tally]:
        """The fresh games of the best agent and the starting agent, under "best" and "start"."""
        if not self.is_rejected:
            return self.confirmation
        tally = self.confirmation["start"]
        if measured_again := self.measured("kept"):
            _, tally = measured_again[0]
        return {"best": tally, "start": tally}

    @property
    def specialists(self) -> list[Agent]:
        """For each condition, with the values that it fixes. Empty until all are confirmed."""
        conditions = self.sweep.conditions
        return [
            conditions[labels["place"]].applied_to(self.sweep.agent.replace(labels["values"]))
            for labels, _ in self.finished_table("specialists")
        ]

    @functools.cached_property
    def _own_search(self) -> range:
        """The numbers of the revisions whose trials belong to its own search.

        They include later revisions that changed only words, as these may have finished it.
        """
        since = self.revision.since
        alike = [other.number for other in self.revisions if other.since.results == since.results]
        return range(since.search, max(alike) + 1)
