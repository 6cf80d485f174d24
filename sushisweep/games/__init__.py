"""Individual games: records, positions, replays, advice and the Gymnasium environments."""
