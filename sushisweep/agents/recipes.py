"""Pointing from a parameter that does not exist to the recipe that gives the same effect."""

import re

from sushisweep.errors import fold

# For each section of docs/search.md, a pattern for the names under which people ask for it.
_SECTIONS = {
    "decoupled-uct": "decoupled|^duct|simultaneous",
    "progressive-widening": "^(progressive)?(widen|unprun)|^pw",
    "pruning": "prun",
    "early-stops": "early(stop|term)|cutoff",
    "puct": "puct",
    "first-play-urgency": "^fpu|firstplay|urgency",
    "rave": "amaf|^rave(beta|alpha|blend|schedule)",
    "thompson-sampling": "thompson",
    "greedy-rollouts": "epsilon|greedy",
    "mast": "^(use)?mast",
    "opponents-by-their-frequencies": "frequenc",
    "pooled-determinisations": "determini[sz]ations",
}


def recipe_for(name: str) -> str | None:
    for section, pattern in _SECTIONS.items():
        if re.search(pattern, fold(name)):
            return section
    return None
