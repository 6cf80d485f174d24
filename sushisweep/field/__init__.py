"""Several agents at once: tournaments and budget ladders."""
