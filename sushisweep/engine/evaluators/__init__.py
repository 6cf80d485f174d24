"""What a state is worth to a seat: the built-in evaluations, and heuristic files."""
