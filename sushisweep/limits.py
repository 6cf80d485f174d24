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
POPULATION = 100  # of RHEA, and as many children
HORIZON = 60  # more own picks than a game has, so a longer one is the same
GENES = 30_000_000  # that RHEA replays in one decision
KEYWORD = 1_000_000  # either way, for a heuristic file's
HEURISTIC_BYTES = 100_000
HEURISTIC_DEPTH = 100  # expressions and blocks inside each other
HEURISTIC_LOOP = 2_000
HEURISTIC_STEPS = 200_000  # statements and expressions, with loops and calls unrolled for all seats
HEURISTIC_OPERATIONS = 30_000  # that remain of those
