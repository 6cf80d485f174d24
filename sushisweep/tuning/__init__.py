"""Studies: a sweep, the search that it asks for, and the fresh games that confirm its answer."""
