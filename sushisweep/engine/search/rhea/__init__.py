"""TAG's rolling-horizon evolution."""
