"""MCTS with a module for each phase, and RHEA. Each lane holds one decision."""
