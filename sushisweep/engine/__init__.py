"""The jitted engine: rules, search and play on blocks of games. It reads no user file."""
