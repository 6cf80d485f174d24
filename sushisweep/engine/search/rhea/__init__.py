"""The rolling horizon evolutionary algorithm, RHEA (Perez and others 2013), as TAG implements it.

An individual is a plan of the agent's own picks, which are its genes. Opponents pick at random.
With v(i) the evaluation after pick i, and v(-1) = 0, the plan's fitness is the sum of
discount**i * (v(i) - v(i - 1)). The first pick of the fittest plan is played.
"""
