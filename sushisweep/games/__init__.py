"""Single games: records, positions, replay and advice, all on the engine's rules."""
