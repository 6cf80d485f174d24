"""Notes on the settings that somebody chose, and that the agent's search does not use."""

from collections.abc import Iterable

from sushisweep.agents.agent import PRESETS, Agent, preset
from sushisweep.agents.conditions import Options
from sushisweep.agents.keywords import built_in_keys
from sushisweep.agents.parameters import PARAMETERS


def unused(agent: Agent, names: Iterable[str], options: Options | None = None) -> dict[str, str]:
    """Those of these parameters that are unused under all the options, each with the reason."""
    usage = agent.description_under(options).usage
    keys = built_in_keys(agent.file)
    conditions = {keys[name]: is_used for name, is_used in usage.parameters.items()}
    conditions |= usage.keywords
    return {name: conditions[name].reason for name in names if not conditions[name].holds}


def is_used(agent: Agent, name: str, options: Options | None = None) -> bool:
    return not unused(agent, [agent.parameter(name).name], options)


def unused_notes(agent: Agent, names: Iterable[str], options: Options | None = None) -> list[str]:
    """One sentence for each reason."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in unused(agent, names, options).items():
        by_reason.setdefault(reason, []).append(name)
    notes = []
    for reason, (*others, last) in by_reason.items():
        subject = f"{', '.join(others)} and {last} are" if others else f"{last} is"
        notes.append(f"{subject} not used, because {reason}.")
    return notes


def file_notes(agent: Agent, options: Options | None = None) -> list[str]:
    """On the parts of its file that do not do what their author may expect."""
    description = agent.description_under(options)
    if not description.own_file:
        return []
    file = description.own_file.file
    notes = file.notes + [
        f"{file.name}: {name}() is not used, because {is_called.reason}."
        for name, is_called in description.usage.functions.items()
        if not is_called.holds
    ]
    if "playout" in file.attributes and not description.grows_tree:
        notes.append(f"{file.name}: game.playout is always 0, because only MCTS has playouts.")
    for name, key in built_in_keys(file).items():
        if key != name and description.usage.parameters[name].holds:
            notes.append(
                f"{file.name} has a keyword named {name}, so the built-in {name} is called {key}. "
                f"Its value is {agent[key]}."
            )
    return notes


def chosen_names(agent: Agent) -> list[str]:
    """The parameters that somebody set: by writing them, or to other values than a preset's."""
    from_presets = (
        {name for name, value in agent.built_in.items() if value != other.built_in[name]}
        for other in map(preset, PRESETS)
    )
    from_nearest = min(from_presets, key=len) - {"iterations"}
    keys = built_in_keys(agent.file)
    changed = {
        keys[name] for name in from_nearest if agent.built_in[name] != PARAMETERS[name].default
    }
    for name, value in agent.keywords.items():
        if value != agent.parameter(name).default:
            changed.add(name)
    chosen = (changed | agent.written) - {"heuristic_source"}
    return [name for name in agent if name in chosen]
