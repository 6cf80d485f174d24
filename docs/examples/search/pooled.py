"""Several determinisations, whose visits to each move are averaged. Set voters = 4."""


def final(child, node):
    return child.visits
