"""Plays matches on threads or a cluster, and measures their results."""
