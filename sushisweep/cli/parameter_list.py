"""The parameters' declarations, for a terminal, a page or a script."""

import itertools
import json
import re
import textwrap
from collections.abc import Iterator
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import PARAMETERS, Parameter


def needs_text(parameter: Parameter) -> str:
    return Agent().description.usage.parameters[parameter.name].needs


def as_records() -> list[dict[str, Any]]:
    return [
        {
            "name": p.name,
            "default": p.default,
            "valid": p.valid,
            "low": p.low if p.is_number else None,
            "high": p.high if p.is_number else None,
            "choices": p.choices,
            "meaning": p.meaning,
            "paper": p.paper,
            "group": p.group,
            "needs": needs_text(p),
        }
        for p in PARAMETERS.values()
    ]


def as_text() -> str:
    lines = []
    for group, members in _groups():
        lines += ["", group]
        for p in members:
            meaning = p.meaning + (f" (paper: {p.paper})" if p.paper else "")
            meaning += f". Needs {needs_text(p)}" if needs_text(p) else ""
            lines.append(f"  {f'{p.name} = {json.dumps(p.default)}':<34}  {p.valid}")
            lines.append(textwrap.indent(textwrap.fill(meaning, 90), " " * 6))
    return "\n".join(lines[1:])


def as_markdown() -> str:
    from tabulate import tabulate

    lines = ["# Parameters", "", "`sushisweep params` prints this list. Defaults are `basic`'s."]
    for group, members in _groups():
        rows = [
            (
                f"`{p.name}`",
                f"`{json.dumps(p.default)}`",
                p.valid,
                p.meaning,
                needs_text(p),
                p.paper,
            )
            for p in members
        ]
        headings = "Parameter", "Default", "Valid", "Meaning", "Needs", "In the paper"
        table = tabulate(rows, headings, "github", disable_numparse=True)
        lines += [
            "",
            f"## {group}",
            "",
            re.sub("-{4,}", "---", re.sub(" +", " ", table)),
        ]  # unpadded
    return "\n".join(lines)


def _groups() -> Iterator[tuple[str, Iterator[Parameter]]]:
    return itertools.groupby(PARAMETERS.values(), key=lambda parameter: parameter.group)
