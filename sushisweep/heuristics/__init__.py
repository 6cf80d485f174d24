"""Heuristic files: `language/` gives them one meaning, and `machine/` compiles it."""
