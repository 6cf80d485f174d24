"""Several determinisations, whose visits to each move are added up. Set voters = 4."""


def final(child, node):
    return child.visits
