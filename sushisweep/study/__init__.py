"""Studies: what `run` plays, how it is stored, and how it is read back."""
