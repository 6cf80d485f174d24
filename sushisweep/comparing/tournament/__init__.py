"""A tournament: its entrants, tables, games and ratings."""
