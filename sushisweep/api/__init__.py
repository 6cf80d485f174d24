"""The library's functions, which `sushisweep` exports. docs/library.md lists them.

Each checks its input before any game is played. Slow libraries are imported inside the functions
that need them, so that a match never waits for pandas or Optuna.
"""
