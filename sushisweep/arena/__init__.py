"""Playing batches of games on threads or a cluster, and adding up their results."""
