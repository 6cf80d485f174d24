"""TAG's ScoreHeuristic."""


def evaluate(game, me):
    return me.score * (1.5 if me.won else 0.5 if me.lost else 1)
