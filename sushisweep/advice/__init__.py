"""Choosing a move for one position, and showing why."""
