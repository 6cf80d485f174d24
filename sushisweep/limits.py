"""The largest inputs that are accepted. docs/sweeps.md lists them for users."""

ITERATIONS = 100_000
GAMES = 100_000_000
TRIALS = 10_000
PARALLEL = 1_024
THREADS = 1_024
SEED = 2**53 - 1  # the largest whole number that every JSON reader keeps exactly
CHOICES = 200
LINEUPS = 32
EXPERIMENTS = 1_000
PREFERENCES = 200
FILE_BYTES = 1_000_000  # a sweep or agent file, or one line of games or positions
NESTING = 32  # tables and lists inside each other
BUDGET = 100_000_000
CANDIDATES = 250_000  # a budget over the games of one
