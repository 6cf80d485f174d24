"""A picture of a position's action graph. Lengths are in inches, which are also the axes' units."""

import io
import textwrap
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch, Patch, Rectangle

from sushisweep.agents.agent import Agent
from sushisweep.errors import InputError
from sushisweep.games.move_graph import ActionGraph, Move, position_graph
from sushisweep.games.records import card_names
from sushisweep.games.seating import SeatedAgent
from sushisweep.io.writing import write_sealed

Point = tuple[float, float]

_FORMATS = ("png", "svg", "pdf")
_LAYER_WIDTH = 1.3
_ROW_HEIGHT = 0.52
_GAP = 0.12
_MOVE_WIDTH = 0.92
_MOVE_HEIGHT = 0.36
_MARGIN = 0.2
_HEADER_HEIGHT = 0.85
_NOTE_LINE_HEIGHT = 0.17
_NOTE_CHARACTERS_PER_INCH = 14
_LEAST_WIDTH = 7.2
_SEARCHED: dict[str, Any] = {"facecolor": "#0b6e8a", "edgecolor": "#0b6e8a"}
_PRUNED: dict[str, Any] = {"facecolor": "white", "edgecolor": "#8a8f98"}
_COMPONENT: dict[str, Any] = {"facecolor": "#eef1f4", "edgecolor": "#d3d8de"}


class _Layout(NamedTuple):
    components: list[tuple[ActionGraph, Point]]  # each with its top left corner
    width: float
    height: float


def plot_graph(agent: Agent, position: object, rules: str, path: str | Path) -> None:
    """Draw the graph into a file whose suffix names the format."""
    file_format = Path(path).suffix.lower().lstrip(".")
    if file_format not in _FORMATS:
        raise InputError(f"{path}: end the plot's name in .png, .svg or .pdf")
    seen = SeatedAgent(agent, position, rules, seed=0).position
    title = (
        f"Seat {seen.seat}, round {seen.round + 1}, turn {seen.turn + 1}, "
        f"action_graph = {agent['action_graph']}"
    )
    picture = io.BytesIO()
    figure = graph_figure(position_graph(agent, seen), title)
    figure.savefig(picture, format=file_format, dpi=130)
    write_sealed(Path(path), picture.getvalue())


def graph_figure(graph: ActionGraph, title: str) -> Figure:
    layout = _layout(graph.components())
    note = []
    if ignored := ", ".join(dict.fromkeys(map(str, graph.ignored))):
        line_length = int(layout.width * _NOTE_CHARACTERS_PER_INCH)
        note = textwrap.wrap(f"Ignored, to break cycles: {ignored}", line_length)
    height = layout.height + len(note) * _NOTE_LINE_HEIGHT
    figure = Figure(figsize=(layout.width + 2 * _MARGIN, _HEADER_HEIGHT + height + _MARGIN))
    axes = figure.add_axes((0, 0, 1, 1))
    axes.set(xlim=(-_MARGIN, layout.width + _MARGIN), ylim=(height + _MARGIN, -_HEADER_HEIGHT))
    axes.set_axis_off()
    for component, corner in layout.components:
        _draw_component(axes, component, corner)
    kept = f"{len(graph.layers()[0])} of {len(graph.successors)} moves are sources"
    axes.text(0, -0.55, f"{title}: {kept}", fontsize=10, fontweight="bold")
    axes.text(0, layout.height, "\n".join(note), fontsize=8, va="top")
    axes.legend(
        [Patch(**_SEARCHED), Patch(**_PRUNED), Patch(**_COMPONENT)],
        ["source: searched", "pruned by an arrow", "component"],
        ncols=3,
        fontsize=8,
        frameon=False,
        borderaxespad=0,
        borderpad=0,
        loc="lower left",
        bbox_to_anchor=(0, -0.17),
        bbox_transform=axes.transData,
    )
    return figure


def _size(component: ActionGraph) -> tuple[float, float]:
    layers = component.layers()
    return len(layers) * _LAYER_WIDTH - 2 * _GAP, max(map(len, layers)) * _ROW_HEIGHT


def _layout(components: list[ActionGraph]) -> _Layout:
    """Fill rows from left to right: single cards before pairs, and tall components first."""

    def order(component: ActionGraph) -> tuple[int, float, float]:
        width, height = _size(component)
        return len(min(component.successors)), -height, -width

    components = sorted(components, key=order)
    sizes = [_size(component) for component in components]
    area = sum(width * height for width, height in sizes)
    total_width = max(_LEAST_WIDTH, 1.5 * area**0.5, *(width for width, _ in sizes))
    placed = []
    left = top = bottom = 0.0
    for component, (width, height) in zip(components, sizes, strict=True):
        if left + width > total_width:
            left = 0.0
            top = bottom
        placed.append((component, (left, top)))
        left += width + _GAP
        bottom = max(bottom, top + height + _GAP)
    return _Layout(placed, total_width, bottom)


def _draw_component(axes: Axes, component: ActionGraph, corner: Point) -> None:
    """Topological layers run from left to right. An arrow that others imply is left out."""
    left, top = corner
    width, height = _size(component)
    axes.add_patch(Rectangle(corner, width, height, **_COMPONENT))
    centres: dict[Move, Point] = {}

    def height_of_parents(move: Move) -> float:
        heights = [y for parent, (_, y) in centres.items() if move in component.successors[parent]]
        return sum(heights) / max(len(heights), 1)

    for depth, layer in enumerate(component.layers()):
        x = left + (depth + 0.5) * _LAYER_WIDTH - _GAP
        for row, move in enumerate(sorted(layer, key=height_of_parents)):  # for fewer crossings
            centres[move] = x, top + (row + 0.5) * height / len(layer)
            _draw_move(axes, move, centres[move], is_source=depth == 0)
    for move, successors in component.successors.items():
        implied = set[Move]().union(*map(component.reachable, successors))
        for successor in sorted(successors - implied):
            _draw_arrow(axes, centres[move], centres[successor])


def _draw_move(axes: Axes, move: Move, centre: Point, is_source: bool) -> None:
    x, y = centre
    corner = x - _MOVE_WIDTH / 2, y - _MOVE_HEIGHT / 2
    style = _SEARCHED if is_source else _PRUNED
    axes.add_patch(Rectangle(corner, _MOVE_WIDTH, _MOVE_HEIGHT, zorder=3, **style))
    label = "\nthen ".join(card_names(move))
    ink = "white" if is_source else "#30343a"
    axes.text(x, y, label, ha="center", va="center", fontsize=7.5, color=ink, zorder=4)


def _draw_arrow(axes: Axes, start: Point, end: Point) -> None:
    """Between two moves' centres. It curves around any layer between them."""
    skips_a_layer = end[0] - start[0] > 1.5 * _LAYER_WIDTH
    arrow = FancyArrowPatch(
        (start[0] + _MOVE_WIDTH / 2, start[1]),
        (end[0] - _MOVE_WIDTH / 2, end[1]),
        arrowstyle="-|>",
        mutation_scale=8,
        color="#565c66",
        linewidth=0.7,
        shrinkA=0,
        shrinkB=0,
        connectionstyle=f"arc3,rad={0.25 if skips_a_layer else 0}",
        zorder=2,
    )
    axes.add_patch(arrow)
