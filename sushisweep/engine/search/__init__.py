"""One decision in every lane. Start at decide.py, and then mcts.py.

A choice is one child of a node: a card to lay, and whether chopsticks will add a second. A pick is
one card laid by one seat. The searcher is the seat that decides, and the mover is the seat whose
pick a playout is making. Sets of choices or seats are whole numbers with one bit for each member.
"""
