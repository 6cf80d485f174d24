"""The state of one search in every lane."""

from sushisweep.engine.calls import Caller
from sushisweep.engine.game.state import Rules
from sushisweep.engine.player import Player
from sushisweep.engine.search.decision import Answer, Decision
from sushisweep.engine.search.determinisation import Determinisation
from sushisweep.engine.search.options.action_graph import Offer
from sushisweep.engine.search.options.bias import Bias
from sushisweep.engine.search.options.halving import Schedule
from sushisweep.engine.search.options.joint_nodes import JointTree
from sushisweep.engine.search.options.leaf_rollouts import LeafRollouts
from sushisweep.engine.search.options.rave import Rave
from sushisweep.engine.search.options.tag_rollouts import TagRollout
from sushisweep.engine.search.options.tree_picks import TreePicks
from sushisweep.engine.search.policies.greedy import Greedy
from sushisweep.engine.search.policies.learned import Learned
from sushisweep.engine.search.policies.mast import MastTable
from sushisweep.engine.search.policies.weighted import Weighted
from sushisweep.engine.search.progress import Playout
from sushisweep.engine.search.rhea.evolution import Evolution
from sushisweep.engine.search.tree import Tree
from sushisweep.engine.simd.layout import Struct, field


class Search(Struct):
    rules = field(Rules)
    player = field(Player)
    decision = field(Decision)
    answer = field(Answer)
    determinisation = field(Determinisation)
    playout = field(Playout)
    tree = field(Tree)
    # What the options keep.
    rave = field(Rave)
    bias = field(Bias)
    offer = field(Offer)
    schedule = field(Schedule)
    greedy = field(Greedy)
    weighted = field(Weighted)
    learned = field(Learned)
    tag_rollout = field(TagRollout)
    evolution = field(Evolution)
    caller = field(Caller)
    joint = field(JointTree)
    mast = field(MastTable)
    leaf_rollouts = field(LeafRollouts)
    tree_picks = field(TreePicks)
