"""An agent as Java sources for TAG."""
