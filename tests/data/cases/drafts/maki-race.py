from math import *
import statistics


def maki_points(mine, others):
    ranking = sorted(set(others + [mine]), reverse=True)
    first, *rest = ranking
    second = rest[0] if rest else None
    if mine == 0:
        return 0
    elif mine == first:
        return 6 / (1 + others.count(mine))
    elif mine == second:
        return 3 / (1 + others.count(mine))
    else:
        return 0


def chance(lead, spread=None):
    if spread is None:
        spread = 5.0
    return 0.5 * (1 + erf(lead / (spread * sqrt(2))))


def evaluate(game, me):
    scores, makis = zip(*[(r.score, r.table.maki) for r in me.rivals])
    lead = me.score + maki_points(me.table.maki, list(makis)) - statistics.mean(scores)
    leader = max(me.rivals, key=lambda r: r.score, default=None)
    if leader is not None and leader.table.puddings > me.table.puddings:
        lead -= 2
    return chance(lead) + chance(lead, 1 + statistics.pstdev(scores)) + atan(lead) / pi
