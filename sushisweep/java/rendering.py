"""From a template to a finished Java file."""

import json
import re
from typing import Any

import jinja2

from sushisweep import cards
from sushisweep.heuristics.language.types import TABLE_ALIASES
from sushisweep.java.code import literal
from sushisweep.java.imports import imports_for
from sushisweep.java.layout import comment, laid_out


def _as_comment(text: str, indent: int = 0) -> str:
    return "\n".join(comment(text, " " * indent))


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("sushisweep.java"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {
    "comment": _as_comment,
    "java": lambda value: literal(value).text,
}
_TEMPLATES.globals |= {
    "cards": cards.CARD_NAMES,
    "game_rules": cards,
    "sources": cards.POINT_SOURCES,
    "table_aliases": TABLE_ALIASES,
}


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.j2").render(**values)


def java_file(header: str, package: str, body: str, nested: dict[str, str]) -> str:
    """See `imports_for` for `nested`."""
    top = [*comment(header), "", f"package {package};", "", *imports_for(body, nested), ""]
    text = "\n".join([*top, body])
    # As escapes, so that the compiler's encoding does not matter.
    return laid_out(re.sub(r"[^\x00-\x7f]", lambda found: json.dumps(found[0])[1:-1], text))
