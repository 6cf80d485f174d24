"""Reading what people type and save, within stated limits, and writing files without loss."""
