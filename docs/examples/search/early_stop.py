"""Early stops: a rollout ends once the searching player is far ahead or far behind."""


def stop_rollout(game, me, margin=10.0):
    lead = me.score - max(rival.score for rival in me.rivals)
    return abs(lead) > margin
