"""The JSON Schema of a sweep file."""

import functools
from typing import Any

from sushisweep.agents.agent import PRESETS
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.tuning.sweep import Sweep


@functools.cache
def json_schema() -> dict[str, Any]:
    """For editors. The reader is looser: it takes keys in any case, and numbers in quotes."""
    agent = {
        "type": ["string", "object"],
        "properties": {"base": {"enum": [*PRESETS]}, "name": {"type": "string"}}
        | {name: parameter.schema for name, parameter in PARAMETERS.items()},
    }

    schema = _with_agent_references(Sweep.model_json_schema())
    schema["$defs"]["Agent"] = agent
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _with_agent_references(part: Any) -> Any:
    """A part of a schema, with a reference in place of each mark `AGENT_MARK`."""
    if isinstance(part, list):
        return [_with_agent_references(item) for item in part]
    if not isinstance(part, dict):
        return part
    result = {key: _with_agent_references(value) for key, value in part.items()}
    if result.pop("x-agent", False):
        result["$ref"] = "#/$defs/Agent"
    return result
