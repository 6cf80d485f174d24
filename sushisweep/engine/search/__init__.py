"""The one search that every agent runs, one decision to a lane."""
