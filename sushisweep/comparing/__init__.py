"""Measuring fixed agents: matches, comparisons, ladders, curves and tournaments."""
