"""From an agent's parameters and its heuristic file to the description of its search.

This is the only place that knows what a parameter means and when it is used. All of it runs for
every agent, whatever its algorithm, so that each unused parameter gets its reason.
"""

import functools
import operator
from collections.abc import Mapping
from typing import Any, TypeVar

from sushisweep.agents.conditions import ALWAYS, NEVER, Condition, Options, ParameterReader, Setting
from sushisweep.agents.description import (
    Backup,
    Budget,
    Description,
    Evaluation,
    Expansion,
    FinalChoice,
    Heuristic,
    Mast,
    Rhea,
    Rollout,
    Selection,
    Usage,
)
from sushisweep.agents.left_out import file_without
from sushisweep.agents.paper_weights import read_paper_weights
from sushisweep.agents.parameters import PARAMETERS, UNTRIED_FIRST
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
    Variant,
)
from sushisweep.heuristics.file import HeuristicFile, shipped_file

V = TypeVar("V", bound=Variant)

_ROLLOUT_POLICIES = {
    "random": RolloutPolicy.UNIFORM,
    "heuristic": RolloutPolicy.GREEDY,
    "guided": RolloutPolicy.GREEDY,
    "learned": RolloutPolicy.LEARNED,
}
_OPPONENT_MODELS = {
    "adversary": (Trees.ONE_TREE, Rewards.PARANOID),
    "selfish": (Trees.SELF_ONLY, Rewards.PARANOID),
    "max_n": (Trees.ONE_TREE, Rewards.THEIR_OWN),
    "decoupled": (Trees.DECOUPLED, Rewards.THEIR_OWN),
}
_TAG_FINAL_RULES = {"simple": FinalRule.BEST_MEAN, "robust": FinalRule.ROBUST}


def resolve(
    values: Mapping[str, Any],
    file: HeuristicFile | None,
    keywords: Mapping[str, Any],
    options: Options | None = None,
) -> Description:
    """`values` has every built-in parameter, and `keywords` those of the user's file.

    With `options`, a parameter counts as used if it is used under any of them. Only the usage and
    the identity of such a description mean anything.
    """
    return _Resolver(values, file, keywords, options or {}).description()


def _variant(kind: type[V], setting: Setting) -> V:
    return kind[setting.value.upper()]


class _Resolver:
    def __init__(
        self,
        values: Mapping[str, Any],
        file: HeuristicFile | None,
        keywords: Mapping[str, Any],
        options: Options,
    ) -> None:
        self.parameters = ParameterReader(values, options)
        self.read = self.parameters.read
        self.file = file
        self.left_out = self.read("without")
        self.own = None
        if file:
            played = file_without(file, self.left_out.value)
            self.own = Heuristic(played, tuple(keywords.items()), is_shipped=False)

        search = self.read("search")
        self.algorithm = _variant(Algorithm, search)
        self.is_basic = search.is_one_of("mcts")
        self.is_tags = search.is_one_of("tag_mcts")
        self.grows_tree = search.is_one_of("mcts", "tag_mcts")
        self.searches = search.is_one_of("mcts", "tag_mcts", "rhea")
        self.has_policy = search.is_one_of("mcts", "tag_mcts", "none")

    def description(self) -> Description:
        # These come first, since the conditions of other parameters test them.
        self.read("information_set", self.grows_tree)
        self.read("opponent_model", self.is_basic)
        self.read("opponent_tree", self.is_tags)
        self.read("root_policy", self.is_basic)
        self.read("expansion", self.grows_tree)
        self.read("max_depth", self.grows_tree)
        by_length = self.read("rollout_until", self.is_basic).is_one_of("length")
        self.read("rollout_length", (by_length | self.is_tags).worded(reason=by_length.reason))
        self.read("rollout_policy", self._uses_policy() & self._lacks("rollout_weight"))

        selection = self._selection()
        mast = self._mast()
        calls = self._calls()
        all_left_out = NEVER.worded(reason="without names all its functions")
        uses_file = functools.reduce(operator.or_, calls.values(), NEVER if calls else all_left_out)
        self.parameters.read_all(
            "heuristic",
            "heuristic_source",
            when=uses_file.worded(needs="") if self.file else ALWAYS,
        )
        evaluation = self._evaluation(uses_file)
        redeterminises = self.parameters["information_set"].value
        return Description(
            algorithm=self.algorithm,
            budget=self._budget(),
            determinise=Determinise.EACH_PLAYOUT if redeterminises else Determinise.ONCE,
            selection=selection,
            expansion=self._expansion(selection, evaluation),
            rollout=self._rollout(selection, evaluation, mast),
            mast=mast,
            evaluation=evaluation,
            backup=self._backup(),
            final_choice=self._final_choice(selection),
            rhea=self._rhea(),
            own_file=self.own if uses_file.holds else None,
            usage=self._usage(calls),
        )

    # The user's file.

    def _is_in_file(self, function: str) -> bool:
        return self.file is not None and function in self.file.functions

    def _defines(self, function: str) -> Condition:
        is_kept = any(function not in names for names in self.left_out.possible)
        holds = self._is_in_file(function) and is_kept
        return Condition(holds, f"{function}() in a file", f"there is no {function}()")

    def _lacks(self, function: str) -> Condition:
        is_left_out = any(function in names for names in self.left_out.possible)
        holds = not self._is_in_file(function) or is_left_out
        return Condition(holds, f"no {function}() in a file", f"your file defines {function}()")

    def _reads(self, fact: str) -> Condition:
        holds = self.file is not None and fact in self.file.attributes
        return Condition(holds, f"a file that reads {fact}", "")

    def _own(self, function: str) -> Heuristic | None:
        return self.own if self._defines(function).holds else None

    def _shipped(self, name: str) -> Heuristic:
        file = shipped_file(name)
        keywords = tuple((keyword, self.parameters[keyword].value) for keyword in file.keywords)
        return Heuristic(file, keywords, is_shipped=True)

    def _uses_policy(self) -> Condition:
        """Basic MCTS needs no rollout policy if its playouts end where the tree does."""
        has_rollouts = (
            self.parameters["search"].is_not("mcts")
            | self.parameters["rollout_length"].is_above(0)
            | self.parameters["rollout_until"].is_not("length")
            | self.parameters["opponent_model"].is_one_of("selfish")
            | self.parameters["root_policy"].is_not("ucb")
        )
        return self.has_policy & has_rollouts.worded(needs="", reason="rollout_length is 0")

    def _calls_stop(self) -> Condition:
        has_rollouts = (
            self.is_tags
            | self.parameters["rollout_length"].is_above(0)
            | self.parameters["rollout_until"].is_not("length")
        )
        return self.grows_tree & has_rollouts.worded(needs="", reason="rollout_length is 0")

    def _selects(self) -> Condition:
        """Halving chooses at the root, so a tree of one level selects only for other seats."""
        is_deep = self.parameters["max_depth"].is_above(1)
        selects = self.parameters["root_policy"].is_one_of("ucb") | is_deep
        is_decoupled = self.parameters["opponent_model"].is_one_of("decoupled")
        return (selects | is_decoupled).worded("", selects.reason)

    def _scores_untried(self) -> Condition:
        """Whether untried children compete with the others for their first visit."""
        has_urgency = self.parameters["first_play_urgency"].is_below(UNTRIED_FIRST)
        return self.parameters["expansion"].is_one_of("select") | has_urgency

    def _calls_select(self) -> Condition:
        selects = self._selects()
        expands = self.parameters["expansion"].is_one_of("select")
        return self.grows_tree & (selects | self.is_tags | expands).worded("", selects.reason)

    def _needs_priors(self) -> Condition:
        expansion = self.parameters["expansion"]
        widens_by_prior = self._scores_untried() & self._defines("widen")
        needed = expansion.is_one_of("best_first") | widens_by_prior | self._scores_priors()
        return needed.worded("priors", "nothing in this search reads a prior")

    def _scores_priors(self) -> Condition:
        sees_children = self._defines("select") | self._defines("final") | self._lists_children()
        return self.parameters["bias_weight"].is_above(0) | (sees_children & self._reads("prior"))

    def _lists_children(self) -> Condition:
        """Whether the file may be shown a child that has not been tried."""
        return self._defines("allow") | self._defines("backup") | self._reads("children")

    def _ranks_cards(self) -> Condition:
        """Whether anything asks for the cards' values that go with the evaluation."""
        return self._needs_priors() | self.parameters["rollout_policy"].is_one_of("heuristic")

    def _calls(self) -> dict[str, Condition]:
        """When the search calls each function of the user's file."""
        policy = self.parameters["rollout_policy"]
        ranks_in_rollouts = policy.is_one_of("heuristic", "guided") & self._defines("card_value")
        evaluates_in_rollouts = policy.is_one_of("heuristic") & self._defines("evaluate")
        ranks_cards = self._needs_priors() | ranks_in_rollouts
        evaluates = self.searches | (self._ranks_cards() & self._lacks("card_value"))
        conditions = {
            "evaluate": evaluates.worded(reason=self.searches.reason),
            "card_value": ranks_cards.worded(
                reason='only rollout_policy = "guided", bias_weight, expansion = "best_first" '
                "and child.prior need it"
            ),
            "second_card_bar": (ranks_in_rollouts | evaluates_in_rollouts).worded(
                reason="only rollouts that rank the cards by this file need it"
            ),
            "rollout_weight": self._uses_policy(),
            "select": self._calls_select(),
            "stop_rollout": self._calls_stop(),
        }
        return {
            name: conditions.get(name, self.grows_tree)
            for name in (self.file.functions if self.file else ())
            if self._defines(name).holds
        }

    def _usage(self, calls: dict[str, Condition]) -> Usage:
        settings = self.parameters.settings
        assert settings.keys() == PARAMETERS.keys(), (
            f"{', '.join(PARAMETERS.keys() - settings.keys())} must be read in agents/resolve.py"
        )
        functions = dict(calls)
        keywords = {}
        if self.file:
            for name in functions.keys() & self.file.called_by_itself:
                functions[name] = settings["heuristic"].is_used
            left_out = {
                name: NEVER.worded(reason=f"without names {name}()")
                for name in self.file.functions
                if name not in functions
            }
            never_read = NEVER.worded(reason="no line of your file reads it")
            for keyword in self.file.keywords:
                readers = [
                    is_called
                    for name, is_called in (functions | left_out).items()
                    if keyword in self.file.keywords_read_by(name)
                ]
                keywords[keyword] = functools.reduce(operator.or_, readers or [never_read])
        return Usage(
            parameters={name: setting.is_used for name, setting in settings.items()},
            keywords=keywords,
            functions=functions,
            changed={
                name: setting.value
                for name, setting in settings.items()
                if setting.value != PARAMETERS[name].default
            },
        )

    # The phases.

    def _budget(self) -> Budget:
        calls = self.read("budget_calls", self.searches)
        milliseconds = self.read("budget_ms", self.searches)
        has_no_other = calls.is_one_of(0) & milliseconds.is_one_of(0)
        iterations = self.read("iterations", self.searches & has_no_other.worded("no other budget"))
        speed = self.read("tag_speed", milliseconds.is_above(0)).value
        if milliseconds.value:
            return Budget(BudgetUnit.MILLISECONDS, milliseconds.value, speed)
        if calls.value:
            return Budget(BudgetUnit.FORWARD_MODEL_CALLS, calls.value, speed)
        return Budget(BudgetUnit.ITERATIONS, iterations.value, speed)

    def _selection(self) -> Selection:
        root_policy = self.parameters["root_policy"]
        selects = self._selects()
        basic_formula = self.is_basic & self._lacks("select") & selects
        tags_formula = self.is_tags & self._lacks("select")

        tree_policy = self.read("tree_policy", tags_formula)
        self.read("normalise_rewards", tags_formula)
        is_unordered = self.parameters["expansion"].is_one_of("random")
        urgency = self.read("first_play_urgency", tags_formula & is_unordered)
        tags_k = tree_policy.is_not("ucb")  # TAG's plain UCB reads K only for untried children
        tags_k = (tags_k | urgency.is_below(UNTRIED_FIRST)).worded(reason=tags_k.reason)
        has_k = (self.is_basic & selects) | tags_k
        k = self.read("k", self.grows_tree & self._lacks("select") & has_k.worded(needs=""))
        k_end_factor = self.read("k_end_factor", basic_formula & k.is_above(0))
        formula_name = self.read("selection", basic_formula).value
        rave_k = self.read("rave_k", basic_formula).value
        bias_weight = self.read("bias_weight", basic_formula).value

        formula = self._own("select") if self._calls_select().holds else None
        if not formula and self.algorithm == Algorithm.TAG_MCTS:
            formula = self._shipped("tag_ucb")

        if self.algorithm == Algorithm.TAG_MCTS:
            trees = _variant(Trees, self.parameters["opponent_tree"])
        else:
            trees, _ = _OPPONENT_MODELS[self.parameters["opponent_model"].value]
        is_learned = self.parameters["rollout_policy"].is_one_of("learned")
        return Selection(
            formula=formula,
            k=k.value,
            k_end_factor=k_end_factor.value,
            is_tuned=formula_name == "ucb1_tuned",
            rave_k=rave_k,
            bias_weight=bias_weight,
            max_depth=self.parameters["max_depth"].value,
            trees=trees,
            root_policy=_variant(RootPolicy, root_policy),
            root_prior=self.read("root_prior", is_learned & root_policy.is_one_of("halving")).value,
        )

    def _expansion(self, selection: Selection, evaluation: Evaluation) -> Expansion:
        graph = self.read("action_graph", self.is_basic)
        order = _variant(ExpansionOrder, self.parameters["expansion"])
        if self._scores_untried().holds:
            order = ExpansionOrder.SELECT
        choices_vary = (
            self.parameters["information_set"].value
            or selection.trees in (Trees.SELF_ONLY, Trees.MULTI_TREE)
            or selection.root_policy == RootPolicy.HALVING
        )
        # Copies of a card would multiply the children of a decoupled node, for every seat.
        merges_copies = graph.value != "off" or selection.trees == Trees.DECOUPLED
        # TAG's own searches keep to positions, even where the hand differs between playouts.
        by_kind = self.algorithm == Algorithm.MCTS and (choices_vary or merges_copies)
        priors = self._card_values(evaluation) if self._needs_priors().holds else None
        labels_early = order != ExpansionOrder.RANDOM or selection.adds_several_leaves
        labels_early |= (self._lists_children() & self._reads("prior")).holds
        return Expansion(
            choices=Choices.KINDS if by_kind else Choices.POSITIONS,
            choices_vary=choices_vary,
            order=order,
            pruning=self._own("allow"),
            widening=self._own("widen"),
            priors=priors,
            ranks_untried=priors is not None and labels_early,
            action_graph=_variant(ActionGraph, graph),
            preferences=self.read("preferences", graph.is_one_of("heuristic")).value,
            graph_widening=self.read("graph_widening", graph.is_not("off")).value,
        )

    def _card_values(self, evaluation: Evaluation) -> Heuristic:
        return self._own("card_value") or self._own("evaluate") or evaluation.base

    def _mast(self) -> Mast:
        has_no_other_policy = self.is_tags & self.parameters["rollout_policy"].is_one_of("random")
        own = self.read("rollout_type", has_no_other_policy)
        opponents = self.read("opponent_rollout_type", has_no_other_policy)
        is_used = own.is_one_of("mast") | opponents.is_one_of("mast")
        return Mast(
            for_searcher=own.value == "mast",
            for_opponents=(own if opponents.value == "same" else opponents).value == "mast",
            learns_from=_variant(MastPicks, self.read("mast", is_used)),
            temperature=self.read("mast_temperature", is_used).value,
            default_value=self.read("mast_default", is_used).value,
            decay=self.read("mast_decay", is_used).value,
        )

    def _rollout(self, selection: Selection, evaluation: Evaluation, mast: Mast) -> Rollout:
        policy_name = self.parameters["rollout_policy"]
        is_greedy = policy_name.is_one_of("heuristic", "guided")
        is_learned = policy_name.is_one_of("learned")
        has_opponents = self.searches.worded(needs="a search")  # only a search simulates them
        is_guided = policy_name.is_one_of("guided") & self._lacks("card_value")
        for weight in shipped_file("guided").keywords:
            is_opponents = weight == "opponent_foresight"
            self.read(weight, is_guided & has_opponents if is_opponents else is_guided)

        policy = _ROLLOUT_POLICIES[policy_name.value]
        heuristic = self._own("rollout_weight") if self._uses_policy().holds else None
        if heuristic:
            policy = RolloutPolicy.WEIGHTED
        elif is_guided.holds:
            heuristic = self._shipped("guided")
        elif is_greedy.holds:
            heuristic = self._card_values(evaluation)
        elif mast.for_searcher or mast.for_opponents:
            policy = RolloutPolicy.MAST

        unit = _variant(RolloutUnit, self.read("rollout_unit", self.is_tags))
        termination = _variant(RolloutTermination, self.read("rollout_termination", self.is_tags))
        counts_plainly = (
            selection.trees == Trees.ONE_TREE
            and unit == RolloutUnit.PICK
            and termination == RolloutTermination.EXACT
            and policy != RolloutPolicy.MAST  # which learns from face-down picks too
        )
        return Rollout(
            policy=policy,
            heuristic=heuristic,
            early_stop=self._own("stop_rollout") if self._calls_stop().holds else None,
            per_leaf=self.read("rollouts_per_leaf", self.grows_tree).value,
            until=_variant(RolloutUntil, self.parameters["rollout_until"]),
            length=self.parameters["rollout_length"].value,
            length_per_player=self.read("rollout_per_player", self.is_tags).value,
            unit=unit,
            termination=termination,
            counts_as_tag=self.algorithm == Algorithm.TAG_MCTS and not counts_plainly,
            own_randomness=self.read("own_randomness", is_greedy).value,
            opponent_randomness=self.read("opponent_randomness", is_greedy & has_opponents).value,
            adaptation=self.read("adaptation", policy_name.is_not("random") & has_opponents).value,
            own_temperature=self.read("own_temperature", is_learned).value,
            own_pair_bar=self.read("own_pair_bar", is_learned).value,
            opponent_temperature=self.read(
                "opponent_temperature", is_learned & has_opponents
            ).value,
        )

    def _evaluation(self, uses_file: Condition) -> Evaluation:
        """Of the built-in evaluation, the search may call `evaluate`, `card_value` or neither."""
        as_base = (uses_file & self._reads("base_value")).worded(reason="")
        evaluates = (self._lacks("evaluate") & self.searches) | as_base
        ranks_cards = self._lacks("evaluate") & self._lacks("card_value") & self._ranks_cards()
        is_used = (evaluates | ranks_cards).worded(
            needs="no evaluate() in a file, or one that reads base_value", reason=evaluates.reason
        )
        name = self.read("evaluation", is_used)
        # These two rank cards by a `card_value` that has no weights.
        for weighted in ("win_plus", "win_chance"):
            is_called = name.is_one_of(weighted) & evaluates.worded(needs="")
            self.parameters.read_all(*shipped_file(weighted).keywords, when=is_called)
        read_paper_weights(self.parameters, name.is_one_of("paper"), evaluates.worded(needs=""))
        base = self._shipped(name.value)
        heuristic = self._own("evaluate") or base
        return Evaluation(heuristic if self.searches.holds else None, base)

    def _backup(self) -> Backup:
        # Without nodes of their own, the opponents' rewards reach only their AMAF values.
        has_nodes = self.parameters["opponent_tree"].is_not("self_only")
        paranoid = self.read("paranoid", self.is_tags & (has_nodes | self._reads("amaf_value")))
        if self.algorithm != Algorithm.TAG_MCTS:
            _, rewards = _OPPONENT_MODELS[self.parameters["opponent_model"].value]
        else:
            rewards = Rewards.PARANOID_AS_TAG if paranoid.value else Rewards.THEIR_OWN
        return Backup(rewards, self._own("backup"))

    def _final_choice(self, selection: Selection) -> FinalChoice:
        tags_rule = self.read("final_choice", self.is_tags & self._lacks("final")).value
        heuristic = self._own("final")
        if heuristic:
            rule = FinalRule.FROM_FILE
        elif selection.root_policy == RootPolicy.HALVING:
            rule = FinalRule.HALVING
        elif self.algorithm == Algorithm.TAG_MCTS:
            rule = _TAG_FINAL_RULES[tags_rule]
        else:
            rule = FinalRule.MOST_VISITED
        return FinalChoice(rule, heuristic, self.read("voters", self.grows_tree).value)

    def _rhea(self) -> Rhea:
        is_rhea = self.parameters["search"].is_one_of("rhea")
        children = self.read("child_count", is_rhea)
        parents = self.read("parent_selection", is_rhea & children.is_above(0))
        return Rhea(
            horizon=self.read("horizon", is_rhea).value,
            discount=self.read("discount", is_rhea).value,
            population_size=self.read("population_size", is_rhea).value,
            elite_count=self.read("elite_count", is_rhea).value,
            child_count=children.value,
            mutation_count=self.read("mutation_count", is_rhea).value,
            parent_selection=_variant(ParentSelection, parents),
            tournament_size=self.read("tournament_size", parents.is_one_of("tournament")).value,
            crossover=_variant(Crossover, self.read("crossover", is_rhea & children.is_above(0))),
            shift_left=self.read("shift_left", is_rhea).value,
        )
