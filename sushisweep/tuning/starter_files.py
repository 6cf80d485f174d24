"""The files that `init` writes."""

import json
import os
from importlib.resources import files
from pathlib import Path

from sushisweep.errors import InputError
from sushisweep.io.writing import write_new


def starter_text(name: str = "starter.toml") -> str:
    return (files(__package__) / "starters" / name).read_text(encoding="utf-8")


def write_heuristic_starter(path: Path) -> Path:
    """`path` names either file. Returns the sweep's."""
    is_python = path.suffix.lower() == ".py"
    sweep, heuristic = (
        (path.with_suffix(".toml"), path) if is_python else (path, path.with_name("heuristic.py"))
    )
    for taken in filter(os.path.lexists, (sweep, heuristic)):
        raise InputError(f"{taken} already exists; name another file, or remove it")
    quoted = [
        json.dumps(text, ensure_ascii=False)
        for text in (f"Tuning {heuristic.name}", heuristic.name)
    ]
    write_new(heuristic, starter_text("starter_heuristic.py"))
    write_new(
        sweep,
        starter_text("starter_heuristic.toml").format(
            file=quoted[1], name=quoted[0], path=quoted[1]
        ),
    )
    return sweep
