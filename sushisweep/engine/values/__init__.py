"""What a state or a card is worth to a seat: the built-in evaluations, and heuristic files."""
