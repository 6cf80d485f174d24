"""Thompson sampling: a child's score is drawn around its mean, more closely as visits grow."""

import math
import random


def select(child, node, prior_spread=0.1):
    spread = math.sqrt((prior_spread**2 + child.variance) / child.visits)
    return child.value + spread * random.gauss(0, 1)
