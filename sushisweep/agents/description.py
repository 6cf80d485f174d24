"""What an agent's search does, phase by phase.

`resolve.py` makes this description from the agent's parameters and its heuristic file. The engine,
the cost model, the Java export, the notes on unused settings and the agent's identity all read it.
A parameter that the agent does not use stands at its default here, so it cannot affect any of them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sushisweep.agents.conditions import Condition
from sushisweep.agents.parameters import Value
from sushisweep.agents.variants import (
    ActionGraph,
    Algorithm,
    BudgetUnit,
    Choices,
    Crossover,
    Determinise,
    ExpansionOrder,
    FinalRule,
    MastPicks,
    ParentSelection,
    Rewards,
    RolloutPolicy,
    RolloutTermination,
    RolloutUnit,
    RolloutUntil,
    RootPolicy,
    Trees,
)
from sushisweep.heuristics.file import HeuristicFile
from sushisweep.heuristics.purposes import Purpose


@dataclass(frozen=True)
class Heuristic:
    """A heuristic file, with a value for each of its keywords."""

    file: HeuristicFile
    keywords: tuple[tuple[str, Value], ...]
    is_shipped: bool  # one of ours, whose keywords are built-in parameters


@dataclass(frozen=True)
class Budget:
    """What one decision may spend."""

    unit: BudgetUnit
    amount: float
    tag_speed: float


@dataclass(frozen=True)
class Selection:
    formula: Heuristic | None  # its `select`; None for Basic MCTS's, which has a kernel
    k: float
    k_end_factor: float
    is_tuned: bool  # UCB1-Tuned in place of UCB1
    rave_k: float
    bias_weight: float
    max_depth: int
    trees: Trees
    root_policy: RootPolicy
    root_prior: float

    @property
    def adds_several_leaves(self) -> bool:
        """Whether one playout can add a child for each seat."""
        return self.trees in (Trees.MULTI_TREE, Trees.DECOUPLED)


@dataclass(frozen=True)
class Expansion:
    choices: Choices
    choices_vary: bool  # a node may offer different choices at different visits
    order: ExpansionOrder
    pruning: Heuristic | None  # its `allow`
    widening: Heuristic | None  # its `widen`
    priors: Heuristic | None  # its `card_value`, or else the rise of its `evaluate`
    ranks_untried: bool  # the priors are needed before a child is added, and not only after
    action_graph: ActionGraph
    preferences: tuple[str, ...]
    graph_widening: int


@dataclass(frozen=True)
class Rollout:
    policy: RolloutPolicy
    heuristic: Heuristic | None  # its `rollout_weight`, or the cards' values for a greedy policy
    early_stop: Heuristic | None  # its `stop_rollout`
    per_leaf: int
    until: RolloutUntil
    length: int
    length_per_player: bool
    unit: RolloutUnit
    termination: RolloutTermination
    counts_as_tag: bool  # the order of a turn's picks matters, and not just their number
    own_randomness: float
    opponent_randomness: float
    adaptation: float
    own_temperature: float
    own_pair_bar: float
    opponent_temperature: float


@dataclass(frozen=True)
class Mast:
    """The settings of `RolloutPolicy.MAST`. The seats that do not use it pick at random."""

    for_searcher: bool
    for_opponents: bool
    learns_from: MastPicks
    temperature: float
    default_value: float
    decay: float


@dataclass(frozen=True)
class Evaluation:
    heuristic: Heuristic | None  # its `evaluate`; None for an agent that does not search
    base: Heuristic  # the built-in evaluation, which a file reads as `base_value`


@dataclass(frozen=True)
class Backup:
    rewards: Rewards
    heuristic: Heuristic | None  # its `backup`


@dataclass(frozen=True)
class FinalChoice:
    rule: FinalRule
    heuristic: Heuristic | None  # its `final`
    voters: int


@dataclass(frozen=True)
class Rhea:
    horizon: int
    discount: float
    population_size: int
    elite_count: int
    child_count: int
    mutation_count: int
    parent_selection: ParentSelection
    tournament_size: int
    crossover: Crossover
    shift_left: bool


@dataclass(frozen=True)
class Usage:
    """Which of an agent's settings its description was made from, and why not the others."""

    parameters: Mapping[str, Condition]  # the built-in ones
    keywords: Mapping[str, Condition]  # of the user's file
    functions: Mapping[str, Condition]  # of the user's file
    changed: Mapping[str, Value]  # the parameters that are used, and are not at their defaults


@dataclass(frozen=True)
class Description:
    algorithm: Algorithm
    budget: Budget
    determinise: Determinise
    selection: Selection
    expansion: Expansion
    rollout: Rollout
    mast: Mast
    evaluation: Evaluation
    backup: Backup
    final_choice: FinalChoice
    rhea: Rhea
    own_file: Heuristic | None  # the user's, less what is left out, if any of it is called
    usage: Usage = field(compare=False, repr=False)

    @property
    def grows_tree(self) -> bool:
        return self.algorithm in (Algorithm.MCTS, Algorithm.TAG_MCTS)

    @property
    def searches(self) -> bool:
        return self.grows_tree or self.algorithm == Algorithm.RHEA

    @property
    def routines(self) -> dict[Purpose, Heuristic]:
        """What the search asks of heuristic files, and which file answers."""
        priors = Purpose.PRIORS if self.expansion.ranks_untried else Purpose.PRIOR
        is_weighted = self.rollout.policy == RolloutPolicy.WEIGHTED
        picks = Purpose.WEIGHTED_PICK if is_weighted else Purpose.FAVOURITES
        routines = {
            Purpose.VALUE: self.evaluation.heuristic,
            priors: self.expansion.priors,
            picks: self.rollout.heuristic,
            Purpose.SELECT: self.selection.formula,
            Purpose.WIDEN: self.expansion.widening,
            Purpose.FINAL: self.final_choice.heuristic,
            Purpose.ALLOW: self.expansion.pruning,
            Purpose.STOP: self.rollout.early_stop,
            Purpose.BACKUP: self.backup.heuristic,
        }
        return {purpose: heuristic for purpose, heuristic in routines.items() if heuristic}

    @property
    def own_fields(self) -> tuple[str, ...]:
        """Those that the user's file gives to children. Without its `backup`, they stay at 0."""
        return self.own_file.file.own_fields if self.own_file else ()

    @property
    def identity(self) -> str:
        """Equal only for agents that play the same games.

        It holds all that this description was made from: the file's code, and the parameters and
        keywords that are read. Names, comments and unused settings are not in it.
        """
        parameters = dict(self.usage.changed)
        if not self.own_file:
            parameters.pop("without", None)
            return repr(sorted(parameters.items()))
        del parameters["heuristic"], parameters["heuristic_source"]
        keywords = [pair for pair in self.own_file.keywords if self.usage.keywords[pair[0]].holds]
        return repr((sorted(parameters.items()), sorted(keywords), self.own_file.file.meaning))
