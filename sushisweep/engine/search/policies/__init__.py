"""How seats pick outside the tree: at random, greedily, or as recorded agents did."""
