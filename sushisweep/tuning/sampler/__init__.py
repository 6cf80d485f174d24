"""The tuner, as an Optuna sampler for noisy objectives. It knows nothing of games."""
