"""The parameters' declarations, for a terminal, a page or a script."""

import itertools
import json
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import PARAMETERS, Parameter

_INTRODUCTION = """# Parameters

`sushisweep params` prints this list, and the [glossary](glossary.md) explains its terms. The
defaults are those of `basic`. Numbers range from 0 to 100 unless stated. A parameter has an effect
only when its needs are met. "The paper" is [Sac, Atilla and Prajapati's](findings/paper.md)."""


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
    sections = [_INTRODUCTION]
    for group, members in _groups():
        sections.append(f"## {group}")
        sections.append(_group_as_markdown(list(members)))
    return "\n\n".join(sections)


def _group_as_markdown(group: list[Parameter]) -> str:
    """A table. What holds for all of the group is said once above it, and not in each row."""
    needs = [needs_text(parameter).split("; ") for parameter in group]
    shared_needs = [need for need in needs[0] if need and all(need in own for own in needs)]
    columns = {
        "Parameter": [f"`{parameter.name}`" for parameter in group],
        "Default": [f"`{json.dumps(parameter.default)}`" for parameter in group],
        "Valid": [_unusual_values(parameter) for parameter in group],
        "Meaning": [parameter.meaning for parameter in group],
        "Needs": ["; ".join(need for need in own if need not in shared_needs) for own in needs],
        "In the paper": [parameter.paper for parameter in group],
    }
    notes = []
    if shared_needs:
        notes.append(f"All need {'; '.join(shared_needs)}.")
    if len(set(columns["In the paper"])) == 1 and group[0].paper:
        notes.append(f"In the paper: {group[0].paper}.")
        del columns["In the paper"]
    columns = {heading: cells for heading, cells in columns.items() if any(cells)}
    lines = [" ".join(notes), ""] if notes else []
    lines += [_row(columns), "|---" * len(columns) + "|"]
    lines += map(_row, zip(*columns.values(), strict=True))
    return "\n".join(lines)


def _unusual_values(parameter: Parameter) -> str:
    return "" if parameter.valid in ("0 to 100", "true, false") else parameter.valid


def _row(cells: Iterable[str]) -> str:
    return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells)


def _groups() -> Iterator[tuple[str, Iterator[Parameter]]]:
    return itertools.groupby(PARAMETERS.values(), key=lambda parameter: parameter.group)
