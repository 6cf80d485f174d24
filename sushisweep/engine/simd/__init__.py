"""What kernels are written with: structs, vectors, random streams and the compiled cache."""
