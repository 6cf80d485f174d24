"""The files that users write and read: agents, sweeps, games, positions and TAG's own."""
