"""One revision's view of a study's ledger: the trials that count for it, and its answer."""

import functools
from dataclasses import dataclass, replace
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain, plain
from sushisweep.arena.tally import Tally
from sushisweep.runs.ledger import damaged
from sushisweep.runs.manifest import Manifest
from sushisweep.tuning.revisions import Revision, read_revisions
from sushisweep.tuning.sweep import OURS, Sweep
from sushisweep.tuning.trials import Generation, StudyLedger, Trial
from sushisweep.tuning.verdict import is_worse

MODEL = -1  # in place of a trial's number
Rows = list[tuple[dict[str, Any], Tally]]


def _values_and_code(agent: Agent) -> dict[str, Any]:
    """Unused values count too, since a trial's own values may put them to use."""
    return dict(agent) | {"heuristic": "", "heuristic_source": agent.file and agent.file.meaning}


@dataclass(frozen=True)
class Study:
    revisions: list[Revision]  # all of the folder's
    revision: Revision
    ledger: StudyLedger

    @classmethod
    def read(cls, manifest: Manifest, sweep: Sweep | None = None) -> "Study":
        """At its latest revision. To play it, pass its `sweep`: a stored one lacks any policy."""
        revisions = read_revisions(manifest)
        revisions[-1] = replace(revisions[-1], sweep=sweep or revisions[-1].sweep)
        ledger = StudyLedger(manifest.path.parent, bool(revisions[0].sweep.experiments))
        tuned = {one.number: {*one.sweep.varied} for one in revisions if one.sweep.space}
        rows = ledger.plans.get(revisions[-1].table("experiments"), [])
        is_described = all(
            trial.values.keys() == tuned.get(trial.revision) for trial in ledger.trials
        )
        if not is_described or len(rows) > len(revisions[-1].sweep.experiments):
            raise damaged(manifest.path, "it does not describe the trials beside it")
        return cls(revisions, revisions[-1], ledger)

    def at(self, number: int) -> "Study":
        return Study(self.revisions, self.revisions[number - 1], self.ledger)

    @property
    def sweep(self) -> Sweep:
        return self.revision.sweep

    @property
    def finished(self) -> bool:
        return self.revision.table("") in self.ledger.entries.get("finished", ())

    def has(self, table: str) -> bool:
        return self.revision.table(table) in self.ledger.plans

    def measured(self, table: str) -> Rows:
        return self.ledger.measured(self.revision.table(table))

    def whole(self, table: str) -> Rows:
        return self.ledger.whole(self.revision.table(table))

    @property
    def generations(self) -> list[Generation]:
        """Of its own search."""
        return [one for one in self.ledger.generations if one.revision in self._searching]

    @property
    def trials(self) -> list[Trial]:
        """Those that it keeps from earlier searches, and then its own."""
        if self.sweep.experiments:
            return [
                Trial(
                    row["trial"], self.sweep.changes(self.sweep.agent_of(row["trial"], {})), tally
                )
                for row, tally in self.measured("experiments")
            ]
        trials = [
            *self.kept,
            *(one for one in self.ledger.trials if one.revision in self._searching),
        ]
        if self.revision.since.search == 1:
            return trials
        return [replace(trial, index=index) for index, trial in enumerate(trials)]

    @functools.cached_property
    def kept(self) -> list[Trial]:
        """The trials of earlier searches that this one might have played itself."""
        own, space = _values_and_code(self.sweep.agent), self.sweep.space
        fixed = own.keys() - {dimension.name for dimension in space}
        kept = []
        for earlier in self.revisions[
            self.revision.since.engine - 1 : self.revision.since.search - 1
        ]:
            base = _values_and_code(earlier.sweep.agent)
            if earlier.setting != self.revision.setting or base.keys() != own.keys():
                continue
            for trial in (one for one in self.ledger.trials if one.revision == earlier.number):
                played = base | trial.values
                values = {dimension.name: plain(played[dimension.name]) for dimension in space}
                is_inside = all(dimension.holds(values[dimension.name]) for dimension in space)
                if is_inside and all(plain(played[name]) == plain(own[name]) for name in fixed):
                    kept.append(replace(trial, values=values))
        return kept

    @property
    def earlier_search(self) -> "Study | None":
        """The latest one before its own that has played anything."""
        earlier = map(self.at, range(self.revision.since.search - 1, 0, -1))
        return next((one for one in earlier if one.sweep.space and one.trials), None)

    @property
    def start(self) -> dict[str, Plain]:
        """Where its search begins: at the last answer, as far as that has these parameters."""
        values = {one.name: plain(self.sweep.agent[one.name]) for one in self.sweep.space}
        if (earlier := self.earlier_search) and (best := earlier.best):
            tuned = {name: plain(best[name]) for name in earlier.sweep.varied if name in values}
            values |= {name: v for name, v in tuned.items() if type(v) is type(values[name])}
        return values

    @property
    def winner(self) -> Trial | None:
        """Our sampler's answer, which has played no game, or else the leading trial."""
        if (generations := self.generations) and generations[-1].answer is not None:
            return Trial(MODEL, generations[-1].answer, Tally())
        if confirmed := self.ledger.plans.get(self.revision.table("confirmation")):
            return next(one for one in self.trials if one.index == confirmed[0].labels["trial"])
        leaders = [] if self.sweep.study.sampler == OURS and self.sweep.space else self.leaders
        if not leaders and self.sweep.space and self.earlier_search:  # it has not moved yet
            return Trial(MODEL, self.start, Tally())
        return next(iter(leaders), None)

    @property
    def leaders(self) -> list[Trial]:
        """Trials that can be compared fairly, best first: with most games, at the same tables."""
        sweep, study, trials = self.sweep, self.sweep.study, self.trials
        lineups = sweep.lineups
        alike = [one for one in trials if sweep.space or sweep.lineups_of(one.index) == lineups]
        alike = alike or trials
        enough = max((min(one.tally.games, study.games) for one in alike), default=0)
        return sorted(
            (one for one in alike if one.tally.games >= enough),
            key=lambda one: (
                -study.sign * getattr(one.tally, study.objective),
                -one.tally.mean_margin,
            ),
        )

    @property
    def answer(self) -> Agent | None:
        winner = self.winner
        return self.sweep.agent_of(winner.index, winner.values) if winner else None

    @property
    def confirmation(self) -> dict[str, Tally]:
        """Of the answer and the start agent, by "best" and "start"."""
        return {row["side"]: tally for row, tally in self.whole("confirmation")}

    @property
    def is_rejected(self) -> bool:
        answer, sides = self.answer, self.confirmation
        return bool(answer and sides and is_worse(self.sweep, answer, sides))

    @property
    def best(self) -> Agent | None:
        return self.sweep.agent if self.is_rejected else self.answer

    @property
    def centre(self) -> Agent | None:
        """The agent that the curves vary. Earlier formats varied a rejected answer too."""
        return self.best if self.has("kept") else self.answer

    @property
    def sides(self) -> dict[str, Tally]:
        """The fresh games of the best agent and the start."""
        sides = self.confirmation
        if not self.is_rejected:
            return sides
        kept = [tally for _, tally in self.measured("kept")] or [sides["start"]]
        return dict.fromkeys(sides, kept[0])

    @functools.cached_property
    def _searching(self) -> range:
        """The revisions whose trials are those of its own search."""
        since = self.revision.since
        last = max(one.number for one in self.revisions if one.since.results == since.results)
        return range(since.search, last + 1)
