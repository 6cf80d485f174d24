"""A picture of a position's action graph."""

import io
import textwrap
from collections.abc import Mapping
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, Patch, Rectangle

from sushisweep.agents.agent import Agent
from sushisweep.errors import InputError
from sushisweep.games.move_graph import ActionGraph, Move, position_graph
from sushisweep.games.records import card_names
from sushisweep.games.seating import SeatedAgent
from sushisweep.io.writing import write_sealed

_FORMATS = ("png", "svg", "pdf")
# In inches, which are also the axes' units.
_COLUMN, _ROW, _GAP = 1.3, 0.52, 0.12
_MOVE_WIDTH, _MOVE_HEIGHT = 0.92, 0.36
_MARGIN, _HEADER, _NOTE_LINE, _LEAST_WIDTH = 0.2, 0.85, 0.17, 7.2
_SOURCE = {"facecolor": "#0b6e8a", "edgecolor": "#0b6e8a"}
_PRUNED = {"facecolor": "white", "edgecolor": "#8a8f98"}
_COMPONENT = {"facecolor": "#eef1f4", "edgecolor": "#d3d8de"}


def plot_graph(agent: Agent, position: object, rules: str, path: str | Path) -> None:
    """Draw the graph into a file whose suffix names the format."""
    kind = Path(path).suffix.lower().lstrip(".")
    if kind not in _FORMATS:
        raise InputError(f"{path}: end the plot's name in .png, .svg or .pdf")
    seen = SeatedAgent(agent, position, rules, seed=0).position
    title = (
        f"Seat {seen.seat}, round {seen.round + 1}, turn {seen.turn + 1}, "
        f"action_graph = {agent['action_graph']}"
    )
    picture = io.BytesIO()
    figure = graph_figure(position_graph(agent, seen), title)
    figure.savefig(picture, format=kind, dpi=130)
    write_sealed(Path(path), picture.getvalue())


def graph_figure(graph: ActionGraph, title: str) -> Figure:
    placed, width, bottom = _arrange(graph.components())
    ignored = ", ".join(dict.fromkeys(map(str, graph.ignored)))
    note = textwrap.wrap(f"Ignored, to break cycles: {ignored}", int(width * 14)) if ignored else []
    height = bottom + len(note) * _NOTE_LINE
    figure = Figure(figsize=(width + 2 * _MARGIN, _HEADER + height + _MARGIN))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set(xlim=(-_MARGIN, width + _MARGIN), ylim=(height + _MARGIN, -_HEADER))
    axes.set_axis_off()
    for component, left, top in placed:
        _draw_component(axes, component, left, top)
    kept = f"{len(graph.layers()[0])} of {len(graph.successors)} moves are sources"
    axes.text(0, -0.55, f"{title}: {kept}", fontsize=10, fontweight="bold")
    axes.text(0, bottom, "\n".join(note), fontsize=8, va="top")
    styles = {"source: searched": _SOURCE, "pruned by an arrow": _PRUNED, "component": _COMPONENT}
    axes.legend(
        [_styled(Patch(), style) for style in styles.values()], list(styles), ncols=3, fontsize=8,
        frameon=False, borderaxespad=0, borderpad=0, loc="lower left",
        bbox_to_anchor=(0, -0.17), bbox_transform=axes.transData,
    )  # fmt: skip
    return figure


def _styled(patch: Patch, style: Mapping[str, str]) -> Patch:
    patch.update(dict(style))
    return patch


def _size(component: ActionGraph) -> tuple[float, float]:
    layers = component.layers()
    return len(layers) * _COLUMN - 2 * _GAP, max(map(len, layers)) * _ROW


def _arrange(
    components: list[ActionGraph],
) -> tuple[list[tuple[ActionGraph, float, float]], float, float]:
    """Put components on shelves, single cards first. Returns their corners and the extent."""
    components.sort(key=lambda part: (len(min(part.successors)), -_size(part)[1], -_size(part)[0]))
    sizes = [_size(component) for component in components]
    square = sum(wide * tall for wide, tall in sizes) ** 0.5
    width = max(_LEAST_WIDTH, 1.5 * square, *(wide for wide, _ in sizes))
    placed, left, top, bottom = [], 0.0, 0.0, 0.0
    for component, (wide, tall) in zip(components, sizes, strict=True):
        if left + wide > width:
            left, top = 0.0, bottom
        placed.append((component, left, top))
        left, bottom = left + wide + _GAP, max(bottom, top + tall + _GAP)
    return placed, width, bottom


def _draw_component(axes: Axes, component: ActionGraph, left: float, top: float) -> None:
    """Topological layers run from left to right. Arrows that others imply are left out."""
    wide, tall = _size(component)
    axes.add_patch(_styled(Rectangle((left, top), wide, tall), _COMPONENT))
    centres: dict[Move, tuple[float, float]] = {}

    def height_of_parents(move: Move) -> float:
        heights = [y for parent, (_, y) in centres.items() if move in component.successors[parent]]
        return sum(heights) / max(len(heights), 1)

    for depth, layer in enumerate(component.layers()):
        for row, move in enumerate(sorted(layer, key=height_of_parents)):  # fewer crossings
            x, y = left + (depth + 0.5) * _COLUMN - _GAP, top + (row + 0.5) * tall / len(layer)
            centres[move] = x, y
            corner = x - _MOVE_WIDTH / 2, y - _MOVE_HEIGHT / 2
            box = Rectangle(corner, _MOVE_WIDTH, _MOVE_HEIGHT, zorder=3)
            axes.add_patch(_styled(box, _PRUNED if depth else _SOURCE))
            label, ink = "\nthen ".join(card_names(move)), "#30343a" if depth else "white"
            axes.text(x, y, label, ha="center", va="center", fontsize=7.5, color=ink, zorder=4)
    for move, successors in component.successors.items():
        implied = set[Move]().union(*map(component.reachable, successors))
        for successor in sorted(successors - implied):
            (x, y), (to_x, to_y) = centres[move], centres[successor]
            ends = (x + _MOVE_WIDTH / 2, y), (to_x - _MOVE_WIDTH / 2, to_y)
            bend = 0.25 if to_x - x > 1.5 * _COLUMN else 0  # around the moves between
            arrow = FancyArrowPatch(
                *ends, arrowstyle="-|>", mutation_scale=8, color="#565c66", linewidth=0.7,
                shrinkA=0, shrinkB=0, connectionstyle=f"arc3,rad={bend}", zorder=2,
            )  # fmt: skip
            axes.add_patch(arrow)
