"""The tuner for a budget of games: many candidates, few games each, and one model of them all."""
