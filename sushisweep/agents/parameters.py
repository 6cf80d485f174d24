"""Every agent parameter, declared once.

Files, `--set`, `params` and the columns of tables all follow from this list, and `resolve.py` gives
each parameter its effect. A new one's default must leave play as it was: stored agents lack it.
"""

import os
import re
from dataclasses import dataclass, replace
from typing import Any

from sushisweep.agents import variants
from sushisweep.errors import InputError, known_name, shown
from sushisweep.heuristics.file import shipped_file
from sushisweep.heuristics.language.signatures import SEARCH_FUNCTIONS
from sushisweep.io import limits, values

Value = bool | int | float | str | tuple[str, ...]
Plain = bool | int | float | str
UNTRIED_FIRST = 1_000_000.0  # TAG's first-play urgency, which no tried child's score reaches


def plain(value: Value) -> Plain:
    """A value that fits one cell of a table. Agents read a list back from this form."""
    return "; ".join(value) if isinstance(value, tuple) else value


@dataclass(frozen=True)
class Parameter:
    name: str
    default: Value
    meaning: str
    paper: str = ""  # its place in the paper
    low: float = 0
    high: float = 100
    choices: tuple[str, ...] = ()
    members: tuple[str, ...] = ()  # if it is a set of names, those that it may hold
    group: str = ""
    file: str = ""  # the heuristic file whose keyword it is

    def read(self, value: object) -> Value:
        """The value in this parameter's own type, or an error that names the fix."""
        if isinstance(self.default, bool):
            return values.switch(value, self.name)
        if isinstance(self.default, int):
            return values.whole_number(value, self.name, int(self.low), int(self.high))
        if isinstance(self.default, float):
            return values.number(value, self.name, self.low, self.high)
        if self.is_text:
            if not isinstance(value, str | os.PathLike):
                raise InputError(f"{self.name} must be some text in quotes, not {shown(value)}")
            return str(value)
        if isinstance(self.default, str):
            return known_name(value, self.choices, self.name)
        if isinstance(value, str):
            parts = re.split("[;,]" if self.members else ";", value)
            value = [part.strip() for part in parts if part.strip()]
        lines = values.items(value, self.name, 0, limits.PREFERENCES)
        if self.members:
            names = {known_name(name, self.members, f"function in {self.name}") for name in lines}
            return tuple(sorted(names))
        return tuple(values.text(line, f"each of {self.name}").strip() for line in lines)

    @property
    def is_text(self) -> bool:
        return isinstance(self.default, str) and not self.choices

    @property
    def is_number(self) -> bool:
        return type(self.default) in (int, float)

    @property
    def schema(self) -> dict[str, object]:
        """In JSON Schema."""
        kind = {bool: "boolean", int: "integer", float: "number"}.get(type(self.default))
        schema: dict[str, object] = {
            "description": self.meaning,
            "type": kind or ["string", "array"],
        }
        if self.is_number:
            return schema | {"minimum": self.low, "maximum": self.high}
        return schema | ({"enum": [*self.choices]} if self.choices else {})

    @property
    def valid(self) -> str:
        if self.is_number:
            return f"{self.low:,} to {self.high:,}"
        if isinstance(self.default, bool):
            return "true, false"
        if self.choices:
            return ", ".join(self.choices)
        if self.members:
            return "a list of functions"
        return "text" if self.is_text else "a list of edges"


def _weight(name: str, paper: str = "", **bounds: Any) -> Parameter:
    """A keyword of a shipped heuristic file, which has its default and its meaning."""
    files = map(shipped_file, ("paper", "guided", "win_chance", "win_plus"))
    file = next(file for file in files if name in file.keywords)
    default = file.keywords[name].default
    return Parameter(name, default, file.meaning_of(name), paper, file=file.name, **bounds)


def _weights(paper: str, *names: str) -> list[Parameter]:
    return [_weight(name, paper) for name in names]


_SEARCH = [
    Parameter(
        "search",
        "mcts",
        "`mcts` is Basic MCTS with the options below, and `tag_mcts` is TAG's full MCTS. `none` "
        "plays the rollout policy without searching. `first` is TAG's FirstActionPlayer",
        choices=variants.Algorithm.choices(),
    ),
    Parameter(
        "iterations",
        200,
        "playouts for each move; for RHEA, generations",
        "III-B1",
        low=1,
        high=limits.ITERATIONS,
    ),
    Parameter(
        "budget_calls",
        0,
        "simulated picks for each move, in place of `iterations`",
        high=10_000_000,
    ),
    Parameter(
        "budget_ms", 0.0, "milliseconds of TAG's time, in place of `iterations`", high=1_000_000
    ),
    Parameter(
        "tag_speed",
        1.0,
        "how many times faster TAG runs on your machine than in the cost model",
        low=0.001,
        high=1000,
    ),
    Parameter("k", 1.0, "the exploration constant K", "III-A4", high=10_000),
    Parameter(
        "k_end_factor", 1.0, "K changes steadily during the game, to this multiple of itself", "V-B"
    ),
    Parameter(
        "selection", "ucb1", "the selection formula", "eq. 4", choices=("ucb1", "ucb1_tuned")
    ),
    Parameter(
        "rave_k",
        0.0,
        "RAVE's equivalence parameter: the larger, the longer AMAF counts; off at 0",
        "III-A4",
        high=1_000_000,
    ),
    Parameter("bias_weight", 0.0, "weight of the progressive bias; off at 0", "eq. 4", high=10_000),
    Parameter("rollout_length", 10, "picks in a rollout, counting all seats", high=10_000),
    Parameter(
        "rollouts_per_leaf",
        1,
        "rollouts from each new leaf; their mean is backed up once, as one iteration",
        low=1,
        high=100,
    ),
    Parameter(
        "voters",
        1,
        "independent searches that share the budget and vote on the move (root parallelisation)",
        low=1,
        high=64,
    ),
    Parameter("max_depth", 100, "picks in the tree, counting all seats", low=1, high=10_000),
    Parameter(
        "expansion",
        "random",
        "how untried children get their first visit: in random order, by falling prior, or when a "
        "file's `select` takes them",
        choices=variants.ExpansionOrder.choices(),
    ),
    Parameter(
        "evaluation",
        "default",
        "the built-in heuristic that values a playout's last state",
        "eq. 1",
        choices=(
            "default",
            "paper",
            "score",
            "leader",
            "win_only",
            "win_chance",
            "pure_score",
            "win_plus",
            "ordinal",
        ),
    ),
    _weight("win_plus_scale", low=0.001, high=10_000),
    Parameter("heuristic", "", "the path of a heuristic file"),
    Parameter("heuristic_source", "", "that file's text, which an exported agent holds"),
    Parameter(
        "without",
        (),
        "the functions of that file which the agent leaves out, for the built-in behaviour",
        members=tuple(SEARCH_FUNCTIONS),
    ),
    Parameter("information_set", False, "guess the unseen cards anew for each playout", "II-D"),
    Parameter(
        "opponent_model",
        "adversary",
        "`adversary`: opponents answer in the tree, against the searcher (paranoid search). "
        "`selfish`: they have no nodes, and pick by the rollout policy. `max_n`: they answer in "
        "the tree, each for its own value. `decoupled`: all seats pick at once, each from "
        "statistics of its own (decoupled UCT)",
        choices=("adversary", "selfish", "max_n", "decoupled"),
    ),
    Parameter(
        "root_policy",
        "ucb",
        "how the root shares playouts among moves: by the selection formula, or sequential halving",
        choices=variants.RootPolicy.choices(),
    ),
]

_FULL_MCTS = [
    Parameter(
        "tree_policy",
        "ucb",
        "the selection formula; `ucb` ignores K for tried children, as it does in TAG",
        choices=("ucb", "ucb_tuned", "alpha_go"),
    ),
    Parameter(
        "first_play_urgency",
        UNTRIED_FIRST,
        "the score of an untried child, or K times the root of the node's visits if that is more; "
        "by default, untried children go first",
        high=1_000_000,
    ),
    Parameter("normalise_rewards", True, "scale values to the range seen so far in the search"),
    Parameter(
        "final_choice",
        "simple",
        "`simple` plays the best mean value, and `robust` the most visited",
        choices=("simple", "robust"),
    ),
    Parameter(
        "opponent_tree",
        "one_tree",
        "all seats' picks in one tree; only the searcher's; or a tree for each seat",
        choices=("one_tree", "self_only", "multi_tree"),
    ),
    Parameter("paranoid", False, "opponents get minus the searcher's value"),
    Parameter("rollout_per_player", False, "multiply `rollout_length` by the number of players"),
    Parameter(
        "rollout_unit",
        "pick",
        "what `rollout_length` counts; TAG counts a turn for each seat",
        choices=variants.RolloutUnit.choices(),
    ),
    Parameter(
        "rollout_termination",
        "exact",
        "where a rollout stops once it has reached its length",
        choices=variants.RolloutTermination.choices(),
    ),
]

_MAST = [
    Parameter(
        "rollout_type",
        "random",
        "the searcher's picks in rollouts; `mast` prefers the positions in a hand that did well",
        choices=("random", "mast"),
    ),
    Parameter(
        "opponent_rollout_type",
        "same",
        "the opponents' picks outside the tree; `same` follows `rollout_type`",
        choices=("same", "random", "mast"),
    ),
    Parameter(
        "mast",
        "both",
        "the picks that MAST learns from: those in the rollout, in the tree, or both",
        choices=variants.MastPicks.choices(),
    ),
    Parameter(
        "mast_temperature",
        0.1,
        "the higher, the more evenly MAST draws its picks",
        low=0.001,
        high=1_000_000,
    ),
    Parameter(
        "mast_default",
        0.0,
        "MAST's value of a pick that it has not seen",
        low=-1_000_000,
        high=1_000_000,
    ),
    Parameter("mast_decay", 0.0, "the share of MAST's counts kept for the next decision", high=1),
]

_RHEA = [
    Parameter("horizon", 10, "the agent's own picks in a plan", low=1, high=1000),
    Parameter("discount", 0.9, "factor on each later pick's gain", high=1),
    Parameter(
        "population_size", 10, "plans that survive a generation", low=1, high=limits.POPULATION
    ),
    Parameter("elite_count", 2, "the best plans, which survive unchanged", high=limits.POPULATION),
    Parameter("child_count", 10, "plans bred in a generation", high=limits.POPULATION),
    Parameter("mutation_count", 1, "picks changed in each plan", low=1),
    Parameter(
        "parent_selection",
        "tournament",
        "the best of a few plans, or a draw weighted by rank",
        choices=variants.ParentSelection.choices(),
    ),
    Parameter("tournament_size", 4, "plans drawn for each parent", low=1),
    Parameter(
        "crossover",
        "uniform",
        "which picks a child takes from its second parent",
        choices=variants.Crossover.choices(),
    ),
    Parameter("shift_left", False, "keep the population for the next decision"),
]

_ACTION_GRAPH = [
    Parameter(
        "action_graph",
        "off",
        "which edges prune the tree's moves",
        choices=variants.ActionGraph.choices(),
    ),
    Parameter(
        "graph_widening",
        0,
        "a node admits one pruned choice for every so many visits; off at 0",
        high=limits.ITERATIONS,
    ),
    Parameter("preferences", (), "your own edges"),
]

_ROLLOUTS = [
    Parameter(
        "rollout_until",
        "length",
        "stop after `rollout_length` picks, or at the end of the round or game",
        choices=variants.RolloutUntil.choices(),
    ),
    Parameter(
        "rollout_policy",
        "random",
        "`heuristic` takes the card that the evaluation likes best, `guided` goes by the card "
        "values, and `learned` picks as recorded agents did",
        "exp. 22",
        choices=("random", "heuristic", "guided", "learned"),
    ),
    Parameter(
        "own_randomness", 0.3, "share of the searcher's picks made at random", "exp. 22", high=1
    ),
    Parameter(
        "opponent_randomness", 0.3, "share of opponents' picks made at random", "exp. 22", high=1
    ),
    Parameter(
        "adaptation",
        0.0,
        "how fast the model of an opponent learns from its picks; off at 0. With `learned`, 1 or "
        "more applies Bayes' rule",
        "V-B",
        high=10,
    ),
    Parameter(
        "own_temperature", 1.0, "noise in the searcher's picks; 0 takes its best card", high=2
    ),
    Parameter(
        "own_pair_bar",
        0.0,
        "the higher, the more rarely the searcher uses chopsticks; in log odds",
        low=-3,
        high=3,
    ),
    Parameter("opponent_temperature", 1.0, "noise in opponents' picks", high=2),
    Parameter(
        "root_prior",
        0.0,
        "each root move's total value starts at this times its log odds in the policy",
    ),
]

_CARD_VALUES = [
    *_weights(
        "",
        "value_first_tempura",
        "value_first_sashimi",
        "value_second_sashimi",
        "value_dumpling",
        "value_maki",
        "value_maki_settled",
        "value_wasabi",
        "value_wasabi_kept",
        "value_chopsticks",
        "value_chopsticks_kept",
        "value_pudding",
        "value_pudding_settled",
    ),
    _weight("opponent_foresight", high=10),
]

_WIN_CHANCE = [
    _weight("lead_scale", low=0.01),
    _weight("final_lead_scale", low=0.01),
    _weight("pudding_scale", low=0.01),
    _weight("pudding_stake"),
]

_PAPERS_COMPONENTS = [
    _weight("played_weight", "III-A1 (2)"),
    _weight("hand_weight", "III-A1 (3)"),
    _weight("opponent_played_weight", "eq. 2"),
    _weight("opponent_hand_weight", "eq. 3"),
    _weight("opponent_score_weight", "exp. 7"),
    _weight("opponent_pudding_weight", "exp. 16"),
    _weight("weight_adjustments", "exp. 4"),
    _weight("bounds", "exp. 5"),
    _weight("late_pudding", "exp. 6"),
    _weight("round_weighting", "exp. 8"),
    _weight("recount_sets", "III-A1 (2)"),
    _weight("end_value", choices=("outcome", "score")),
]

_PAPERS_SCALE = [
    _weight("score_scale", "eq. 1", low=0.01, high=10_000),
    _weight("lower_bound", "eq. 1", low=-100),
    _weight("upper_bound", "eq. 1", low=-100),
]

_PAPERS_PLAYED_CARDS = [
    *_weights("III-A1 (2)", "single_tempura", "single_sashimi", "double_sashimi"),
    *_weights("III-A1 (2)", "maki_first", "maki_second", "maki_other"),
    *_weights("III-A1 (2)", "pudding_points", "free_wasabi"),
]

_PAPERS_HAND = [
    *_weights("III-A1 (3)", "hand_tempura", "hand_sashimi", "hand_dumpling"),
    *_weights("III-A1 (3)", "combo_played", "combo_hand", "chopsticks_early", "chopsticks_late"),
    _weight("chopsticks_hand_size", "III-A1 (3)", high=10),
]

_PAPERS_OPPONENTS = [
    *_weights("eq. 2", "opponent_played_base", "opponent_played_step"),
    *_weights("eq. 3", "opponent_hand_base", "opponent_hand_step", "opponent_hand_cap"),
]

_PAPERS_ROUNDS = [
    _weight(f"{cards}_round_{number}", "Table I")
    for cards in ("sets", "maki", "pudding", "wasabi", "chopsticks")
    for number in (1, 2, 3)
]

_GROUPS = {
    "Search": _SEARCH,
    "TAG's full MCTS": _FULL_MCTS,
    "TAG's MAST": _MAST,
    "RHEA": _RHEA,
    "Action graph": _ACTION_GRAPH,
    "Rollouts": _ROLLOUTS,
    "Card values, in points": _CARD_VALUES,
    "Chance of winning": _WIN_CHANCE,
    "The paper's components": _PAPERS_COMPONENTS,
    "The paper's scale": _PAPERS_SCALE,
    "The paper's played cards": _PAPERS_PLAYED_CARDS,
    "The paper's hand": _PAPERS_HAND,
    "The paper's opponents": _PAPERS_OPPONENTS,
    "The paper's rounds": _PAPERS_ROUNDS,
}
PARAMETERS = {
    parameter.name: replace(parameter, group=group)
    for group, members in _GROUPS.items()
    for parameter in members
}
