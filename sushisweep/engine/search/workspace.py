"""Everything that one search reads and writes. Only the loop sees all of it."""

from sushisweep.engine.game.state import Rules
from sushisweep.engine.layout import Struct, field
from sushisweep.engine.search.evolution import Evolution
from sushisweep.engine.search.options.action_graph import Offer
from sushisweep.engine.search.options.bias import Bias
from sushisweep.engine.search.options.halving import Schedule
from sushisweep.engine.search.options.policy import Policy
from sushisweep.engine.search.options.rave import Rave
from sushisweep.engine.search.options.reading import Reading
from sushisweep.engine.search.options.tag_counting import TagCount
from sushisweep.engine.search.options.tag_policy import Rewards
from sushisweep.engine.search.options.world import World
from sushisweep.engine.search.progress import Playout
from sushisweep.engine.search.question import Answer, Question
from sushisweep.engine.search.tree import Tree
from sushisweep.engine.settings import Player
from sushisweep.engine.values.interpreter import Evaluator


class Search(Struct):
    rules = field(Rules)
    player = field(Player)
    question = field(Question)
    answer = field(Answer)
    world = field(World)
    playout = field(Playout)
    tree = field(Tree)
    # What the options keep.
    rave = field(Rave)
    bias = field(Bias)
    offer = field(Offer)
    schedule = field(Schedule)
    policy = field(Policy)
    reading = field(Reading)
    rewards = field(Rewards)
    tag_count = field(TagCount)
    evolution = field(Evolution)
    evaluator = field(Evaluator)
