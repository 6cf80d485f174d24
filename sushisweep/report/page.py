"""report.html: one page that needs no other file, no script and no network."""

import base64
from collections.abc import Mapping
from importlib import resources
from pathlib import Path

import jinja2

from sushisweep.formats.agent_file import agent_text
from sushisweep.report.markup import Table
from sushisweep.report.outputs import Files
from sushisweep.report.text import setting_text, verdict_text
from sushisweep.study.record import RunRecord


def page_text(record: RunRecord, tables: Mapping[str, Table], files: Files) -> str:
    source = (resources.files("sushisweep.report") / "page.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return environment.from_string(source).render(
        record=record,
        setting=setting_text(record),
        verdict=verdict_text(record),
        tables=tables,
        pictures={
            Path(name).stem: base64.b64encode(content).decode()
            for name, content in files.items()
            if name.endswith(".png") and isinstance(content, bytes)
        },
        best_file=agent_text(record.best) if record.best else "",
    )
