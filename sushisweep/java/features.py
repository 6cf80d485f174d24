"""What an agent's Java search must have. The templates write a part only if it is named here."""

from collections.abc import Set

from sushisweep.agents.description import Description
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.agents.variants import (
    Algorithm,
    Choices,
    Determinise,
    MastPicks,
    Rewards,
    RolloutPolicy,
    Trees,
    Variant,
)

_COUNTS = ("iteration", "tree_picks", "rollout_picks")
_STATISTICS = ("visits", "value", "my_value", "variance", "prior", "amaf_visits", "amaf_value")


def _word(variant: Variant) -> str:
    return variant.name.lower()


class Features:
    """`reads` has the facts that the heuristic's Java reads, such as "child.visits"."""

    def __init__(self, description: Description, reads: Set[str], translates_value: bool) -> None:
        self._description = description
        self._reads = reads
        self._tree()
        self._selection()
        self._expansion()
        self._rollout()
        self._evaluation(translates_value)
        self._backup()
        self._final_choice()
        self._bookkeeping()

    def _reads_any(self, owner: str, *facts: str) -> bool:
        return any(f"{owner}.{fact}" in self._reads for fact in facts)

    def _tree(self) -> None:
        description = self._description
        trees = description.selection.trees
        self.trees = _word(trees)
        if trees == Trees.SELF_ONLY and description.algorithm == Algorithm.MCTS:
            self.trees = "selfish"  # here the opponents' picks count as depth
        self.several_roots = description.selection.adds_several_leaves
        self.information_set = description.determinise == Determinise.EACH_PLAYOUT
        self.kinds = description.expansion.choices == Choices.KINDS
        self.depth = trees == Trees.MULTI_TREE or "node.depth" in self._reads
        self.node_game = self._reads_any("node", "game", "me")

    def _selection(self) -> None:
        selection = self._description.selection
        is_from_file = bool(selection.formula and not selection.formula.is_shipped)
        keywords = dict(selection.formula.keywords) if selection.formula else {}
        built_in = {} if is_from_file else keywords
        is_tags = "tree_policy" in built_in
        self.formula = built_in.get("tree_policy", "ucb1_tuned" if selection.is_tuned else "ucb1")
        if is_from_file:
            self.formula = "file"
        self.rave = selection.rave_k > 0
        self.bias = selection.bias_weight > 0
        self.changing_k = selection.k_end_factor != PARAMETERS["k_end_factor"].default
        self.normalising = bool(built_in.get("normalise_rewards"))
        self.progress = self.changing_k or "node.progress" in self._reads
        self.legal_visits = is_tags or "child.legal_visits" in self._reads
        is_tuned = self.formula in ("ucb1_tuned", "ucb_tuned")
        self.variance = is_tuned or "child.variance" in self._reads
        # There an iteration may end at a node that it did not add, or go on from a new one.
        visits_differ = self.several_roots or self.trees == "selfish"
        reads_visits = "node.visits" in self._reads or not (is_from_file or is_tags)
        self.choice_count = visits_differ and reads_visits

    def _expansion(self) -> None:
        expansion = self._description.expansion
        self.order = _word(expansion.order)
        self.allow = expansion.pruning is not None
        self.widen = expansion.widening is not None
        self.stored_priors = self.bias or "child.prior" in self._reads
        ranks = self.order == "best_first" or (self.order == "select" and self.widen)
        self.priors = ranks or self.stored_priors
        self.shown_amaf = self._reads_any("child", "amaf_visits", "amaf_value")
        self.child_amaf = self.rave or self.shown_amaf
        self.child_statistics = self._reads_any("child", *_STATISTICS)

        # The heuristic may be shown a child when its state is gone, so a node keeps what it needs.
        self.shows_untried = self.allow or "node.children" in self._reads
        self.untried_priors = self.shows_untried and "child.prior" in self._reads
        labels_untried = self.untried_priors or (self.shows_untried and self.shown_amaf)
        self.kept_cards = not self.kinds and (labels_untried or "child.card" in self._reads)
        looks_up_cards = (self.priors or self.child_amaf) and not (self.kinds or self.kept_cards)
        self.state_in_expansion = looks_up_cards or (self.priors and not self.untried_priors)

    def _rollout(self) -> None:
        rollout, mast = self._description.rollout, self._description.mast
        self.policy = _word(rollout.policy)
        self.several_rollouts = rollout.per_leaf > 1
        self.until = _word(rollout.until)
        self.unit = _word(rollout.unit)
        self.termination = _word(rollout.termination)
        self.length_per_player = rollout.length_per_player
        self.stop_rollout = rollout.early_stop is not None
        counts_picks = self.until == "length" and self.unit == "pick"
        self.plain_length = (
            counts_picks and self.termination == "exact" and not self.length_per_player
        )
        self.rollout_depth = (
            counts_picks or self.stop_rollout or self.termination in ("end_turn", "end_round")
        )
        self.mast = rollout.policy == RolloutPolicy.MAST
        self.mast_for_searcher = mast.for_searcher
        self.mast_for_opponents = mast.for_opponents
        self.mast_from_tree = self.mast and mast.learns_from != MastPicks.ROLLOUT
        self.mast_from_rollout = self.mast and mast.learns_from != MastPicks.TREE
        self.mast_decay = mast.decay > 0

    def _evaluation(self, translates_value: bool) -> None:
        rewards = self._description.backup.rewards
        self.all_values = rewards != Rewards.PARANOID
        self.paranoid_as_tag = rewards == Rewards.PARANOID_AS_TAG
        self.opposed_values = not self.all_values and self.trees == "one_tree"
        reads_means = self.formula != "file" or bool({"node.value", "child.value"} & self._reads)
        self.sign = self.opposed_values and reads_means
        self.value_range = (
            self.normalising
            or self.formula == "ucb_tuned"
            or self._reads_any("node", "low", "high")
        )
        self.seat_amaf = self._reads_any("seat", "amaf_visits", "amaf_value")
        self.amaf = self.child_amaf or self.seat_amaf
        self.amaf_values = self.rave or bool({"child.amaf_value", "seat.amaf_value"} & self._reads)
        of_game = self._reads_any("game", "playout", "root_round", "root_turn")
        self.search_facts = self.seat_amaf or of_game or "seat.taken" in self._reads
        # TAG's `evaluateState` takes the seat that it evaluates for the searcher.
        self.view_in_evaluation = translates_value and (self.all_values or self.search_facts)

    def _backup(self) -> None:
        self.backup = self._description.backup.heuristic is not None
        self.backup_rewards = self._reads_any("playout", "reward", "my_reward")
        self.backup_counts = self._reads_any("playout", *_COUNTS)
        self.backup_simulation = self.backup_counts or "playout.laid" in self._reads
        self.kept_children = self._reads_any("node", "children", "chosen")

    def _final_choice(self) -> None:
        final_choice = self._description.final_choice
        self.final_rule = _word(final_choice.rule)
        self.voters = final_choice.voters > 1
        final_needs_state = self.final_rule == "from_file" and (
            self.node_game or self.untried_priors
        )
        self.observes_root = self.allow or final_needs_state

    def _bookkeeping(self) -> None:
        """What the phases above need a node, or an iteration's simulation, to remember."""

        def reads_count(name: str) -> bool:
            return bool({f"playout.{name}", f"playoutsofar.{name}"} & self._reads)

        self.counts = self.backup_counts or "game.playout" in self._reads
        self.iteration_count = reads_count("iteration")
        self.tree_pick_count = reads_count("tree_picks")
        self.shown_rollout_picks = reads_count("rollout_picks")
        self.rollout_pick_count = self.tree_pick_count or self.shown_rollout_picks
        self.laid = self.amaf or "playout.laid" in self._reads
        self.last_mover = self.termination in ("end_action", "start_action")
        self.counted_action = self.mast_from_rollout or self.unit == "turn"
        self.rollout_bookkeeping = (
            self.counted_action or self.rollout_pick_count or self.unit != "pick"
        )
        self.simulation = (
            self.counts or self.laid or self.mast or self.last_mover or self.unit != "pick"
        )
        self.own_iterations = (
            not self.voters or self.iteration_count or "node.iteration" in self._reads
        )

        reads_values = (
            self.formula != "file"
            or self.final_rule in ("best_mean", "robust")
            or self._reads_any("child", "value", "variance")
            or bool({"node.value", "playout.reward"} & self._reads)
        )
        flips_values = self.sign or self._reads_any("node", "low", "high")
        flips_values |= "playout.reward" in self._reads
        self.mover = (
            (self.all_values and reads_values)
            or (self.opposed_values and flips_values)
            or self.child_amaf
            or self.untried_priors
            or self._reads_any("node", "mine", "me")
        )
