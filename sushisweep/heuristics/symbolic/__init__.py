"""The middle end: symbolic execution turns the typed IR into a dataflow graph.

The engine plays 64 games at once, one in each lane of a vector, so a routine cannot branch or loop
for one game alone. The executor therefore runs the IR once, at compile time, with symbols in place
of the game's numbers. It unrolls every loop, inlines every call and takes both sides of every
branch, and merges the two sides' values with `select` nodes (if-conversion). Lists and
dictionaries exist only during that run. What is left is straight-line arithmetic.

| Module | Holds |
|---|---|
| routines.py | the graph of each routine that the engine calls; start here |
| executor.py | the execution of statements: branches, loops and calls |
| operations.py | the execution of each operation of an expression |
| values.py | the symbolic values: numbers, texts, game objects and containers |
| state.py | the path condition, the merging of values, and the checks that can fail in a game |
| containers.py | lists and dictionaries whose entries are present in only some games |
| hand_lists.py | the shortening of a list that has an item for each card of a hand |
| texts.py | the functions on texts, as tables |
| views.py | the check that no view or generator is read after its source has changed |
| inputs.py, game_facts.py, tree_facts.py | what a file can read, from the engine's memory |
| child_facts.py | the same for the children of a node, with the file's own fields |
| maths.py, trigonometry.py | Python's arithmetic and `math`, from the graph's few operations |
| normal_draws.py, gamma_draws.py | the normal, gamma and beta draws of `random` |
| cost.py | the count of what a call does in Java, for budgets in milliseconds |
| proofs.py | the proofs that a check cannot fail |
| rerolling.py | the loop of a `backup` over all children, rolled up again |
| substitution.py | the rebuilding of a graph with some nodes replaced |
| graph.py, opcodes.py, intervals.py | the graph, with its simplifications and interval analysis |

Given the numbers of one game in place of symbols, the same executor is an interpreter: every node
folds to a constant. That is how `print` works, and how a fault in play is traced to its line.
"""
