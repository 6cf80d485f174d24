"""Users' heuristic files: read with `ast`, never executed, and translated for the engine."""
