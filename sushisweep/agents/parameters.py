"""Every agent parameter, declared once.

Files, `--set`, `params`, table columns, export and the kernels' `Settings` record all follow
from this list. A new parameter's default must leave play as it was: stored agents lack it.
"""

import os
from dataclasses import dataclass, replace
from typing import Any

from sushisweep.errors import InputError, known_name, shown
from sushisweep.heuristics.file import shipped_file
from sushisweep.io import limits, values

Value = bool | int | float | str | tuple[str, ...]
Plain = bool | int | float | str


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
    group: str = ""
    needs: tuple[str, ...] = ()  # when play reads it; see activity.py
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
            value = [part for part in value.split(";") if part.strip()]
        lines = values.items(value, self.name, 0, limits.PREFERENCES)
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
        return ", ".join(self.choices) or ("text" if self.is_text else "a list of edges")


def _group(group: str, *members: Parameter) -> list[Parameter]:
    return [replace(member, group=group) for member in members]


def _when(need: str, *members: Parameter) -> list[Parameter]:
    return [replace(member, needs=(need, *member.needs)) for member in members]


def _weight(name: str, paper: str = "", **limits: Any) -> Parameter:
    """A keyword of a shipped heuristic file, which has its default and its meaning."""
    file = next(file for file in map(shipped_file, _WEIGHTED) if name in file.keywords)
    keyword = file.keywords[name]
    return Parameter(name, keyword.default, file.meaning_of(name), paper, file=file.name, **limits)


def _table_one(cards: str) -> list[Parameter]:
    return [_weight(f"{cards}_round_{number}", "Table I") for number in (1, 2, 3)]


_WEIGHTED = ("paper", "guided", "win_chance", "win_plus")
P, W = Parameter, _weight
# Besides parameters, a need may name one of `Agent.facts`.
_BASIC, _FULL, _RHEA = "search = mcts", "search = tag_mcts", "search = rhea"
_TREE = f"{_BASIC} or {_FULL}"
_SEARCHES = f"{_TREE} or {_RHEA}"
_SELECTS, _OWN_FORMULA = "root_policy = ucb or max_depth > 1", "has_select = false"
_PLAYED = "played_weight > 0 or opponent_played_weight > 0"
_HELD = "hand_weight > 0 or opponent_hand_weight > 0"
# fmt: off
_DECLARED = [
    *_group(
        "Search",
        P("search", "mcts",
          "`mcts` is Basic MCTS with the options below, `tag_mcts` TAG's full MCTS; `none` plays "
          "the rollout policy without searching, and `first` is TAG's FirstActionPlayer",
          choices=("mcts", "none", "tag_mcts", "rhea", "first")),
        *_when(
            _SEARCHES,
            *_when("budget_calls = 0", *_when("budget_ms = 0", P(
                "iterations", 200, "playouts per decision; for RHEA, generations", "III-B1", 1,
                limits.ITERATIONS))),
            P("budget_calls", 0, "forward-model calls per decision, in place of `iterations`",
              high=10_000_000),
            P("budget_ms", 0.0, "milliseconds of TAG's time, in place of `iterations`",
              high=1_000_000),
            *_when("budget_ms > 0",
                   P("tag_speed", 1.0,
                     "how fast TAG runs on your machine, against the cost model's",
                     low=0.001, high=1000)),
        ),
        *_when(_TREE, *_when(_OWN_FORMULA, *_when(
            "search = mcts or tree_policy != ucb",
            *_when(f"{_SELECTS} or {_FULL}",
                   P("k", 1.0, "exploration constant", "III-A4", high=10_000)),
        ))),
        *_when(_BASIC, *_when(_OWN_FORMULA, *_when(
            _SELECTS,
            *_when("k > 0", P("k_end_factor", 1.0,
                              "K moves linearly to this multiple of itself by the last turn",
                              "V-B")),
            P("selection", "ucb1", "the tree's selection formula", "eq. 4",
              choices=("ucb1", "ucb1_tuned")),
            P("rave_k", 0.0, "RAVE's equivalence parameter; off at 0", "III-A4", high=1_000_000),
            P("bias_weight", 0.0, "weight of the progressive bias; off at 0", "eq. 4", high=10_000),
        ))),
        *_when(
            _TREE,
            *_when(f"rollout_until = length or {_FULL}",
                   P("rollout_length", 10, "single choices, by any seat, in a rollout",
                     high=10_000)),
            P("voters", 1, "searches that share a decision's budget and vote; a faster `advise`",
              low=1, high=64),
            P("max_depth", 100, "single choices, by any seat, in the tree", low=1, high=10_000),
            P("expansion", "random",
              "how untried children get their first visit: in random order, by falling prior, or "
              "when a file's `select` takes them", choices=("random", "best_first", "select")),
        ),
        *_when(
            f"{_SEARCHES} or rollout_policy = heuristic",
            *_when("has_evaluate = false or reads_base_value = true", P(
                "evaluation", "default", "what a playout's last state is worth", "eq. 1",
                choices=("default", "paper", "score", "leader", "win_only", "win_chance",
                         "pure_score", "win_plus", "ordinal"))),
        ),
        *_when("evaluation = win_plus",
        *_when(_SEARCHES, W("win_plus_scale", low=0.001, high=10_000))),
        *_when(
            f"{_SEARCHES} or rollout_policy != random or has_rollout_weight = true",
            P("heuristic", "", "the path of a heuristic file, in place of `evaluation`"),
            P("heuristic_source", "", "that file's text, which an export holds in its place"),
        ),
        *_when(_TREE, P("information_set", False, "a new determinisation for each playout",
                        "II-D")),
        *_when(
            _BASIC,
            P("opponent_model", "adversary",
              "`adversary`: opponents answer in the tree, against the searcher; "
              "`selfish`: they pick at the same time, for themselves, by the rollout policy",
              choices=("adversary", "selfish")),
            P("root_policy", "ucb",
              "`halving`: sequential halving at the root, on shared determinisations",
              choices=("ucb", "halving")),
        ),
    ),
    *_group("TAG's full MCTS", *_when(
        _FULL,
        *_when(
            _OWN_FORMULA,
            P("tree_policy", "ucb", "the selection formula; `ucb` ignores K, as it does in TAG",
              choices=("ucb", "ucb_tuned", "alpha_go")),
            P("normalise_rewards", True, "scale values to the range seen so far in the search"),
        ),
        *_when("has_final = false", P(
            "final_choice", "simple", "play the best mean value, or with `robust` the most visited",
            choices=("simple", "robust"))),
        P("opponent_tree", "one_tree",
          "all seats' picks in one tree; only the searcher's; or a tree for each seat",
          choices=("one_tree", "self_only", "multi_tree")),
        *_when("opponent_tree != self_only",
               P("paranoid", False, "opponents get minus the searcher's value")),
        P("rollout_per_player", False, "multiply `rollout_length` by the players"),
        P("rollout_unit", "pick", "what `rollout_length` counts; a turn is one seat's",
          choices=("pick", "turn", "round")),
        P("rollout_termination", "exact", "what a rollout of full length still waits for",
          choices=("exact", "end_turn", "end_round", "end_action", "start_action")),
    )),
    *_group("RHEA", *_when(
        _RHEA,
        P("horizon", 10, "own picks in a plan", low=1, high=1000),
        P("discount", 0.9, "factor on each later pick's gain", high=1),
        P("population_size", 10, "plans that survive a generation", low=1, high=limits.POPULATION),
        P("elite_count", 2, "of those, the best that survive unchanged", high=limits.POPULATION),
        P("child_count", 10, "plans bred in a generation", high=limits.POPULATION),
        P("mutation_count", 1, "picks changed in each plan", low=1),
        *_when(
            "child_count > 0",
            P("parent_selection", "tournament", "the best of a few, or by rank",
              choices=("tournament", "rank")),
            *_when("parent_selection = tournament",
                   P("tournament_size", 4, "plans drawn for each parent", low=1)),
            P("crossover", "uniform", "which picks a child takes from its second parent",
              choices=("uniform", "one_point", "two_point", "none")),
        ),
        P("shift_left", False, "keep the population for the next decision"),
    )),
    *_group(
        "Action graph",
        *_when(_BASIC, P("action_graph", "off", "which edges prune the tree's moves",
                         choices=("off", "exact", "dominance", "heuristic"))),
        *_when("action_graph != off",
               P("graph_widening", 0,
                 "visits to a node for each pruned choice let back in; off at 0",
                 high=limits.ITERATIONS)),
        *_when("action_graph = heuristic", P("preferences", (), "your own edges")),
    ),
    *_group(
        "Rollouts",
        *_when(_BASIC, P("rollout_until", "length",
                         "stop after `rollout_length`, or at the round's or game's end",
                         choices=("length", "round", "game"))),
        *_when(f"{_TREE} or search = none", *_when("has_rollout_weight = false", P(
            "rollout_policy", "random",
            "`heuristic` takes the card that the evaluation likes best; `guided` uses card values; "
            "`learned` picks as recorded agents did",
            "exp. 22", choices=("random", "heuristic", "guided", "learned")))),
        *_when(
            "rollout_policy = heuristic or rollout_policy = guided",
            P("own_randomness", 0.3, "share of the searcher's policy picks made at random",
              "exp. 22", high=1),
            *_when(
                _SEARCHES,
                P("opponent_randomness", 0.3, "share of opponents' policy picks made at random",
                  "exp. 22", high=1),
            ),
        ),
        *_when("rollout_policy != random", *_when(_SEARCHES, P(
            "adaptation", 0.0,
            "weight of each pick seen from an opponent against the prior; off at 0; "
            "with `learned`, 1 or more is Bayes' rule", "V-B", high=10))),
        *_when(
            "rollout_policy = learned",
            P("own_temperature", 1.0, "noise in the searcher's picks; 0 takes its favourite card",
              high=2),
            P("own_pair_bar", 0.0, "how much more its second card must be worth, in log odds",
              low=-3, high=3),
            *_when(_SEARCHES, P("opponent_temperature", 1.0, "noise in opponents' picks", high=2)),
            *_when("root_policy = halving",
                   P("root_prior", 0.0, "a choice's head start, in playouts won per log odds")),
        ),
    ),
    *_group("Card values, in points", *_when("rollout_policy = guided", *_when(
        "has_card_value = false",
        W("value_first_tempura"),
        W("value_first_sashimi"),
        W("value_second_sashimi"),
        W("value_dumpling"),
        W("value_maki"),
        W("value_maki_settled"),
        W("value_wasabi"),
        W("value_wasabi_kept"),
        W("value_chopsticks"),
        W("value_chopsticks_kept"),
        W("value_pudding"),
        W("value_pudding_settled"),
        *_when(_SEARCHES, W("opponent_foresight", high=10)),
    ))),
    *_group("Chance of winning", *_when("evaluation = win_chance", *_when(
        _SEARCHES,
        W("lead_scale", low=0.01),
        W("final_lead_scale", low=0.01),
        W("pudding_scale", low=0.01),
        W("pudding_stake"),
    ))),
    *_group("The paper's components", *_when(
        "evaluation = paper",
        W("played_weight", "III-A1 (2)"),
        W("hand_weight", "III-A1 (3)"),
        W("opponent_played_weight", "eq. 2"),
        W("opponent_hand_weight", "eq. 3"),
        W("opponent_score_weight", "exp. 7"),
        W("opponent_pudding_weight", "exp. 16"),
        *_when(f"{_PLAYED} or {_HELD}", W("weight_adjustments", "exp. 4")),
        W("bounds", "exp. 5"),
        *_when(_PLAYED, W("late_pudding", "exp. 6")),
        *_when(f"{_PLAYED} or {_HELD}", W("round_weighting", "exp. 8")),
        *_when(_PLAYED, W("recount_sets", "III-A1 (2)")),
        *_when(_SEARCHES, W("end_value", choices=("outcome", "score"))),
    )),
    *_group("The paper's constants", *_when(
        "evaluation = paper",
        W("score_scale", "eq. 1", low=0.01, high=10_000),
        *_when(
            "bounds = true",
            W("lower_bound", "eq. 1", low=-100),
            W("upper_bound", "eq. 1", low=-100),
        ),
        *_when(
            _PLAYED,
            W("single_tempura", "III-A1 (2)"),
            W("single_sashimi", "III-A1 (2)"),
            W("double_sashimi", "III-A1 (2)"),
            *_when(
                "weight_adjustments = true",
                W("maki_first", "III-A1 (2)"),
                W("maki_second", "III-A1 (2)"),
                W("maki_other", "III-A1 (2)"),
            ),
            W("pudding_points", "III-A1 (2)"),
            W("free_wasabi", "III-A1 (2)"),
        ),
        *_when(
            _HELD,
            W("hand_tempura", "III-A1 (3)"),
            W("hand_sashimi", "III-A1 (3)"),
            W("hand_dumpling", "III-A1 (3)"),
            W("combo_played", "III-A1 (3)"),
            W("combo_hand", "III-A1 (3)"),
            *_when("weight_adjustments = true", W("chopsticks_early", "III-A1 (3)")),
            W("chopsticks_late", "III-A1 (3)"),
            *_when("weight_adjustments = true", W("chopsticks_hand_size", "III-A1 (3)", high=10)),
        ),
        *_when(
            "opponent_played_weight > 0",
            W("opponent_played_base", "eq. 2"),
            W("opponent_played_step", "eq. 2"),
        ),
        *_when(
            "opponent_hand_weight > 0",
            W("opponent_hand_base", "eq. 3"),
            W("opponent_hand_step", "eq. 3"),
            W("opponent_hand_cap", "eq. 3"),
        ),
        *_when("round_weighting = true", *_table_one("sets"),
               *_when(_PLAYED, *_table_one("maki"))),
        *_when("late_pudding = true", *_table_one("pudding")),
        *_when("round_weighting = true", *_table_one("wasabi"),
               *_when(_HELD, *_table_one("chopsticks"))),
    )),
]
# fmt: on

PARAMETERS = {parameter.name: parameter for parameter in _DECLARED}


def choice_code(name: str, choice: str) -> int:
    """The number by which kernels know a choice."""
    return PARAMETERS[name].choices.index(choice)
