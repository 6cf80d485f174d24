"""A back end: the typed form is unrolled into arithmetic on all lanes, which LLVM compiles."""
