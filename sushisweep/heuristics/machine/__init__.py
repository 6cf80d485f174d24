"""The back end: generates vector code for a dataflow graph, and has LLVM compile it.

The graph is already simplified, so LLVM's optimiser is not run. LLVM only selects instructions and
allocates registers, which keeps compilation quick. The graph has no branches; `loops.py` adds one
where it lets a vector skip work.

| Module | Does |
|---|---|
| codegen.py | writes a whole routine as LLVM IR; start here |
| scheduling.py | puts each node into the outermost loop that can compute it |
| lookup_tables.py | finds the nodes that are quicker to look up than to compute |
| loops.py | emits the nodes of one loop over the lanes |
| child_loop.py | emits the loop over the children of the lanes' tree nodes |
| vectors.py | emits single vector instructions |
| memory.py | says where a routine's inputs, outputs and scratch values are |
| linking.py | compiles the IR, and loads the machine code into this process |

A routine calls no other function, and reads only fixed places or bounded indices. So no heuristic
file can make it read or write outside the engine's memory.

The engine's own kernels are compiled by Numba, through `engine/simd/`. Routines do not go that way,
because a user's file must compile in a moment, and Numba takes half a minute for the engine.
"""
