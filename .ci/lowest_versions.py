"""Prints pip constraints that hold each dependency at its lower bound in pyproject.toml."""

import re
import sys
import tomllib
from pathlib import Path

BOUNDED = re.compile(r"(?P<name>[\w.-]+)[>=]=(?P<version>[\w.]+)[^;]*(?P<marker>;.*)?")


def main() -> None:
    path = Path(__file__).resolve().parents[1] / "pyproject.toml"
    project = tomllib.loads(path.read_text(encoding="utf-8"))["project"]
    requirements = project["dependencies"]
    for extra, listed in project["optional-dependencies"].items():
        if extra != "dev":  # our own tools have no bounds
            requirements += listed
    for requirement in requirements:
        parts = BOUNDED.fullmatch(requirement)
        if not parts:
            sys.exit(f"pyproject.toml: '{requirement}' needs a lower bound, as in 'name>=1.2'")
        print(f"{parts['name']}=={parts['version']}{parts['marker'] or ''}")


if __name__ == "__main__":
    main()
