"""TAG's LeaderHeuristic: the lead over the best rival."""


def evaluate(game, me):
    lead = me.score - max(rival.score for rival in me.rivals)
    return lead * (1.5 if me.won or me.lost else 1)
