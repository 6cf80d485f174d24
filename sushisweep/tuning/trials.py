"""A study's trials, which its ledger stores by generation, beside the tables of fresh games."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from sushisweep.agents.parameters import Plain
from sushisweep.arena.tally import Tally
from sushisweep.runs import migration
from sushisweep.runs.ledger import Ledger


@dataclass(frozen=True)
class Trial:
    index: int
    values: dict[str, Plain]  # what it changes in the sweep's agent
    tally: Tally
    revision: int = 1  # the one that played it
    generation: int = 0
    group: str = ""  # the same for trials that met the same opponents in the same seats
    state: str = "complete"


@dataclass(frozen=True)
class Generation:
    """Trials that were played together, and our sampler's answer after them."""

    candidates: list[dict[str, Plain]]
    tallies: list[Tally]
    answer: dict[str, Plain] | None = None
    slopes: dict[str, float] = field(default_factory=dict)
    estimate: float | None = None  # of the objective at the answer
    revision: int = 1
    groups: list[str] = field(default_factory=list)  # earlier formats have none

    @property
    def group_of_each(self) -> list[str]:
        return self.groups or [""] * len(self.tallies)


class StudyLedger(Ledger):
    def __init__(self, folder: Path | None = None, of_experiments: bool = False) -> None:
        """`of_experiments` says whether the first revision is a list of experiments."""
        self.generations: list[Generation] = []
        self.trials: list[Trial] = []  # of all revisions, in the order of play
        super().__init__(folder, lambda entries: migration.migrated_trials(entries, of_experiments))

    def store_generation(self, generation: Generation) -> None:
        data = vars(generation) | {"tallies": [tally.to_dict() for tally in generation.tallies]}
        self.store("generation", str(len(self.generations)), data)

    def _remember(self, kind: str, key: str, data: Any) -> None:
        if kind != "generation":
            super()._remember(kind, key, data)
            return
        # Only the trials of earlier formats have numbers of their own, or were pruned.
        numbers = data.pop("numbers", None)
        pruned = data.pop("pruned", ())
        tallies = [Tally.from_dict(tally) for tally in data.pop("tallies")]
        generation = Generation(tallies=tallies, **data)
        groups = generation.group_of_each
        for place, (values, tally) in enumerate(zip(generation.candidates, tallies, strict=True)):
            index = numbers[place] if numbers else len(self.trials)
            trial = Trial(
                index=index,
                values=values,
                tally=tally,
                revision=generation.revision,
                generation=len(self.generations),
                group=groups[place],
                state="pruned" if index in pruned else "complete",
            )
            self.trials.append(trial)
        self.generations.append(generation)
