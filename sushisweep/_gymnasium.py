"""Registers our environment with Gymnasium, whichever is imported first, without importing it."""

import importlib.util
import sys
from importlib.machinery import ModuleSpec
from typing import Any


def _register(gymnasium: Any) -> None:
    gymnasium.register(
        "sushisweep/SushiGo-v0",
        "sushisweep.api:single_env",
        vector_entry_point="sushisweep.api:make_env",
    )


class _WhenImported:
    _is_looking = False

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name != "gymnasium" or self._is_looking:
            return None
        self._is_looking = True
        try:
            spec = importlib.util.find_spec(name)
        finally:
            self._is_looking = False
        if spec and (loader := spec.loader):
            execute = loader.exec_module

            def execute_and_register(module: Any) -> None:
                execute(module)
                _register(module)

            vars(loader)["exec_module"] = execute_and_register
        return spec


if sys.modules.get("gymnasium"):
    _register(sys.modules["gymnasium"])
else:
    sys.meta_path.insert(0, _WhenImported())
