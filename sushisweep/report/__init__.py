"""Tables, figures and pages, drawn from stored results. It plays no game."""
