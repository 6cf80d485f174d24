"""Registers our environment with Gymnasium, if that is installed."""

import sys
from pathlib import Path


def register_environment() -> None:
    # Importing Gymnasium would more than double the time that `sushisweep --help` takes.
    if _is_our_command():
        return
    try:
        import gymnasium
    except ImportError:
        return
    gymnasium.register(
        "sushisweep/SushiGo-v0",
        entry_point="sushisweep.api.environments:single_env",
        vector_entry_point="sushisweep.api.environments:make_env",
        # A wrapper would hide `fields` and `action_masks`. The environment checks its own calls.
        order_enforce=False,
        disable_env_checker=True,
    )


def _is_our_command() -> bool:
    """Whether this process was started as `sushisweep ...` or `python -m sushisweep ...`."""
    # Under `-m`, sys.argv lacks the module's name while the package is being imported.
    program_and_arguments = sys.orig_argv[-len(sys.argv) :]
    return bool(program_and_arguments) and Path(program_and_arguments[0]).stem == "sushisweep"
