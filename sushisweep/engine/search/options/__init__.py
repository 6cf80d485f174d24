"""Variants of the search that keep state of their own. The phases call them."""
