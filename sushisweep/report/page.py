"""report.html: one page that needs no other file, no script and no network."""

import base64
from collections.abc import Mapping
from importlib import resources

import jinja2

from sushisweep.formats.agent_file import agent_text
from sushisweep.report.markup import Table
from sushisweep.report.text import setting_text, verdict_text
from sushisweep.study.record import RunRecord


def page_text(record: RunRecord, tables: Mapping[str, Table], pictures: Mapping[str, bytes]) -> str:
    """`pictures` are PNG files, by the figure's name."""
    source = (resources.files("sushisweep.report") / "page.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(source).render(
        record=record,
        setting=setting_text(record),
        verdict=verdict_text(record),
        tables=tables,
        pictures={name: base64.b64encode(png).decode() for name, png in pictures.items()},
        best_file=agent_text(record.best) if record.best else "",
    )
