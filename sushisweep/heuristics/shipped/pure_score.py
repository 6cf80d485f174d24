"""TAG's PureScoreHeuristic."""


def evaluate(game, me):
    return me.score
