"""The compiled engine, which plays 64 games at once, one in each lane of a SIMD vector.

A kernel is a function that Numba compiles. A mask marks the lanes in which a step applies.

    session.py  Python's entry: an `Engine` owns the memory, and runs one job at a time
    play.py     real games: deal, ask each agent, reveal
    search/     one decision, by MCTS or RHEA
    calls.py    calls to the compiled functions of heuristic files
    game/       the rules
    simd/       structs, vectors and random numbers for kernels
"""
