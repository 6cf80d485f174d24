"""The variants of each phase of a search.

Kernels compare with these members. Where a parameter chooses among the members of one class, its
choices are their names in lower case. Add new members at the end.
"""

from enum import IntEnum


class Variant(IntEnum):
    @classmethod
    def choices(cls) -> tuple[str, ...]:
        return tuple(member.name.lower() for member in cls)


class Algorithm(Variant):
    """The parameter `search`."""

    MCTS = 0  # TAG's Basic MCTS, with our options
    NONE = 1  # no search: the rollout policy picks
    TAG_MCTS = 2  # TAG's full MCTS
    RHEA = 3
    FIRST = 4  # TAG's FirstActionPlayer


class BudgetUnit(Variant):
    ITERATIONS = 0
    FORWARD_MODEL_CALLS = 1
    MILLISECONDS = 2


class Determinise(Variant):
    """How often the unseen cards are guessed."""

    ONCE = 0
    EACH_PLAYOUT = 1  # information set MCTS


class Trees(Variant):
    """Whose picks have nodes."""

    ONE_TREE = 0  # all seats', in one tree
    SELF_ONLY = 1  # only the searcher's
    MULTI_TREE = 2  # each seat's, in a tree of its own
    DECOUPLED = 3  # all seats', with a node for each turn at which every seat has its statistics


class RootPolicy(Variant):
    """The parameter `root_policy`."""

    UCB = 0  # the root selects like any other node
    HALVING = 1  # sequential halving


class Choices(Variant):
    """What the children of a node stand for."""

    POSITIONS = 0  # in the hand, as in TAG
    KINDS = 1  # of card, which mean the same in every determinisation


class ExpansionOrder(Variant):
    """How untried children get their first visit. The parameter `expansion`."""

    RANDOM = 0
    BEST_FIRST = 1  # by falling prior
    SELECT = 2  # when a file's `select` takes them


class ActionGraph(Variant):
    """Which edges prune the moves. The parameter `action_graph`; see edges.py."""

    OFF = 0
    EXACT = 1
    DOMINANCE = 2
    HEURISTIC = 3


class RolloutPolicy(Variant):
    """How the picks outside the tree are made."""

    UNIFORM = 0
    GREEDY = 1  # epsilon-greedy on the cards' values
    LEARNED = 2
    WEIGHTED = 3  # in proportion to a file's `rollout_weight`
    MAST = 4  # TAG's: by the results of earlier picks from the same position in a hand


class MastPicks(Variant):
    """Which picks of a playout MAST learns from. The parameter `mast`."""

    BOTH = 0
    ROLLOUT = 1
    TREE = 2


class RolloutUntil(Variant):
    """The parameter `rollout_until`."""

    LENGTH = 0
    ROUND = 1
    GAME = 2


class RolloutUnit(Variant):
    """What a rollout's length counts. The parameter `rollout_unit`."""

    PICK = 0
    TURN = 1
    ROUND = 2


class RolloutTermination(Variant):
    """What a rollout of full length still waits for. The parameter `rollout_termination`."""

    EXACT = 0
    END_TURN = 1
    END_ROUND = 2
    END_ACTION = 3
    START_ACTION = 4


class Rewards(Variant):
    """What is backed up at the opponents' nodes."""

    PARANOID = 0  # minus the searcher's value
    PARANOID_AS_TAG = 1  # the same, but their own values still widen the range of rewards
    THEIR_OWN = 2


class FinalRule(Variant):
    """Which of the root's children is played."""

    MOST_VISITED = 0
    BEST_MEAN = 1
    ROBUST = 2  # the most visited, or the best mean if all have equal visits
    HALVING = 3  # the last that sequential halving keeps
    FROM_FILE = 4  # the highest by a file's `final`


class ParentSelection(Variant):
    """RHEA's parameter `parent_selection`."""

    TOURNAMENT = 0
    RANK = 1


class Crossover(Variant):
    """RHEA's parameter `crossover`."""

    UNIFORM = 0
    ONE_POINT = 1
    TWO_POINT = 2
    NONE = 3
