"""What a study keeps in its ledger beside tables of fresh games: trials and generations."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sushisweep.agents.parameters import Plain
from sushisweep.arena.tally import Tally
from sushisweep.runs.ledger import Ledger

MODEL = -1  # in place of a trial's number


@dataclass(frozen=True)
class Trial:
    index: int
    values: dict[str, Plain]  # on top of the sweep's agent
    tally: Tally
    signals: dict[int, float]  # what racing saw, by the games played until then
    pruned: bool = False

    @property
    def state(self) -> str:
        return "pruned" if self.pruned else "complete"


@dataclass(frozen=True)
class Generation:
    """Candidates that were in flight together. Each is also one of the ledger's trials."""

    candidates: list[dict[str, Plain]]
    tallies: list[Tally]
    answer: dict[str, Plain]  # the model's, once it had learnt from these
    slopes: dict[str, float]


class StudyLedger(Ledger):
    def __init__(self, folder: Path | None = None) -> None:
        self.trials: dict[int, Trial] = {}
        self.generations: dict[int, Generation] = {}
        super().__init__(folder)

    def store_trial(self, trial: Trial) -> None:
        data = {"values": trial.values, "signals": trial.signals, "pruned": trial.pruned}
        self.store("trial", str(trial.index), {**data, "tally": trial.tally.to_dict()})

    def store_generation(self, index: int, generation: Generation) -> None:
        tallies = [tally.to_dict() for tally in generation.tallies]
        self.store("generation", str(index), vars(generation) | {"tallies": tallies})

    @property
    def finished(self) -> bool:
        return "finished" in self.entries

    @property
    def answer(self) -> Trial | None:
        """The model's latest, which is no trial's and has played no game."""
        last = self.generations.get(len(self.generations) - 1)
        return Trial(MODEL, last.answer, Tally(), {}) if last else None

    @property
    def total(self) -> Tally:
        trials = [trial.tally for trial in self.trials.values()]
        return sum([*trials, *self.tallies.values()], Tally())

    def _remember(self, kind: str, key: str, data: Any) -> None:
        if kind == "trial":
            signals = {int(games): signal for games, signal in data["signals"].items()}
            tally = Tally.from_dict(data["tally"])
            self.trials[int(key)] = Trial(int(key), data["values"], tally, signals, data["pruned"])
        elif kind == "generation":
            tallies = [*map(Tally.from_dict, data["tallies"])]
            self.generations[int(key)] = Generation(**data | {"tallies": tallies})
            for values, tally in zip(data["candidates"], tallies, strict=True):
                self.trials[len(self.trials)] = Trial(len(self.trials), values, tally, {})
        is_parsed = kind in ("trial", "generation")  # so that they are not held twice
        super()._remember(kind, key, None if is_parsed else data)
