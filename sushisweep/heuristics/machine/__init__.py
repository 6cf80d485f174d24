"""The back end: generates vector code for a dataflow graph, and has LLVM compile it.

LLVM's optimiser is not run. It only selects instructions and allocates registers, which keeps
compilation quick. The passes here do the rest, and none of them changes a bit of any result.

| Module | Does |
|---|---|
| codegen.py | writes a whole routine as LLVM IR; start here |
| fixed_point.py | computes halves, quarters and eighths as small integers |
| deferral.py | puts off the few children that need a rare, expensive step |
| scheduling.py | puts each node into the outermost loop that can compute it |
| lookup_tables.py | finds the nodes that are quicker to look up than to compute |
| branches.py | finds the work that a branch lets a vector skip |
| ordering.py | orders a loop's nodes so that the processor can overlap them |
| loops.py | emits the nodes of one loop over the lanes |
| table_loop.py | emits the loop that fills a lookup table |
| place_loop.py | emits the loop over the places of the child list |
| child_loop.py | emits the loop that scores the children in the tree |
| vectors.py | emits single vector instructions |
| memory.py | says where a routine's inputs, outputs and scratch values are |
| linking.py | compiles the IR, and loads the machine code into this process |

A routine calls no other function, and reads only fixed places or bounded indices. So no heuristic
file can make it read or write outside the engine's memory.

The engine's own kernels are compiled by Numba, through `engine/simd/`. Routines do not go that way,
because a user's file must compile in a moment, and Numba takes half a minute for the engine.
"""
