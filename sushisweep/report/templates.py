"""Pages from the templates in `pages/`. Whatever is put into them stays text."""

import base64
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import jinja2


def rendered(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("sushisweep.report", "pages"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(template).render(values)


def embedded_pictures(files: Mapping[str, str | bytes]) -> dict[str, str]:
    return {
        Path(name).stem: base64.b64encode(content).decode()
        for name, content in files.items()
        if name.endswith(".png") and isinstance(content, bytes)
    }
