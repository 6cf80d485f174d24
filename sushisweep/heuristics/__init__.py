"""Heuristic files: `language/` gives them one meaning, and `machine/` turns that into machine code."""
