"""The compiler of heuristic files: a subset of Python, to vectorised machine code.

A heuristic file defines functions such as `evaluate` and `select` (see docs/heuristics.md). The
search calls them millions of times a second, for 64 games at once. Python never runs the file.

    source
      | language/    the front end: parsing, keywords, lowering and type inference
    typed IR         (sushisweep/java/ translates this to Java)
      | symbolic/    symbolic execution, for one number of players and one `Purpose`
    dataflow graph   without loops, calls or containers
      | machine/     scheduling, code generation and linking, with LLVM
    routine          a function that the engine's kernels call

`file.py` has `HeuristicFile`, which is how the rest of the project uses a file. `analysis.py`
answers its questions that take symbolic execution. `keyword_roles.py` says what each keyword does.
`purposes.py` has what the compiler and the engine agree on, and `shipped/` has the built-in files.

Imports point from `file.py` towards `language/`, and `lint-imports` checks that. `file.py` imports
the later steps only when it needs them, so a command that compiles nothing starts quickly.
"""
