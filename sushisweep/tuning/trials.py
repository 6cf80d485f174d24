"""What a study keeps in its ledger beside tables of fresh games: its trials, by generation."""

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
    values: dict[str, Plain]  # on top of the sweep's agent
    tally: Tally
    revision: int = 1  # which played it
    generation: int = 0
    group: str = ""  # of the trials that met the same opponents in the same order
    state: str = "complete"


@dataclass(frozen=True)
class Generation:
    """Trials that were in flight together, and what our sampler made of all so far."""

    candidates: list[dict[str, Plain]]
    tallies: list[Tally]
    answer: dict[str, Plain] | None = None
    slopes: dict[str, float] = field(default_factory=dict)
    estimate: float | None = None  # of the answer's objective
    revision: int = 1
    groups: list[str] = field(default_factory=list)


class StudyLedger(Ledger):
    def __init__(self, folder: Path | None = None, of_experiments: bool = False) -> None:
        """`of_experiments` is about its first revision."""
        self.generations: list[Generation] = []
        self.trials: list[Trial] = []  # of all revisions, in the order of play
        super().__init__(folder, lambda entries: migration.migrated_trials(entries, of_experiments))

    def store_generation(self, generation: Generation) -> None:
        tallies = [tally.to_dict() for tally in generation.tallies]
        self.store(
            "generation", str(len(self.generations)), vars(generation) | {"tallies": tallies}
        )

    def _remember(self, kind: str, key: str, data: Any) -> None:
        if kind != "generation":
            return super()._remember(kind, key, data)
        numbers, pruned = data.pop("numbers", None), data.pop("pruned", ())
        whole = Generation(**data | {"tallies": [*map(Tally.from_dict, data["tallies"])]})
        groups, generation = whole.groups or [""] * len(whole.tallies), len(self.generations)
        for place, (values, tally) in enumerate(zip(whole.candidates, whole.tallies, strict=True)):
            index = numbers[place] if numbers else len(self.trials)
            state = "pruned" if index in pruned else "complete"
            self.trials.append(
                Trial(index, values, tally, whole.revision, generation, groups[place], state)
            )
        self.generations.append(whole)
