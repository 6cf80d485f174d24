"""The search's options. Each keeps its own memory, and is switched on by the player's plan."""
