"""Tables and a figure of how agents pick."""

from matplotlib.figure import Figure
from pandas import DataFrame

from sushisweep.cards import CARD_NAMES, CARDS, ROUNDS
from sushisweep.report.cells import numbers
from sushisweep.report.markup import Table
from sushisweep.report.style import PAGE, draw_shares, name_rows, new_figure, styled


def picks_table(frame: DataFrame) -> Table | None:
    if frame.empty:
        return None
    first = frame[frame["round"] == 1]
    columns = {"agent": list(first["name"]), "card": list(first["card"])}
    for number, rows in frame.groupby("round"):
        columns[f"round {number}"] = numbers(rows["rate"], ".2f")
    note = (
        "The share of the turns with that card in hand in which it was laid. "
        "A round's last turn offers no choice, and is left out."
    )
    return Table("picks", "Which cards each agent takes", note, frame, columns)


def unfinished_table(frame: DataFrame) -> Table | None:
    if frame.empty:
        return None
    columns = {"agent": list(frame["name"].unique())}
    for kind, rows in frame.groupby("set", sort=False):
        pairs = zip(numbers(rows["unfinished"], ".2f"), numbers(rows["begun"], ".2f"), strict=True)
        columns[str(kind)] = [f"{left} of {begun}" for left, begun in pairs]
    note = "Sets left unfinished, and wasabi left without a nigiri, of those begun in a mean game."
    return Table("unfinished", "What goes unfinished", note, frame, columns)


@styled()
def picks_figure(frame: DataFrame) -> Figure:
    names = frame["name"].unique()
    figure, axes = new_figure(0.95 + 0.2 * len(names), PAGE)
    rates = frame["rate"].to_numpy(float).reshape(len(names), ROUNDS, CARDS)
    draw_shares(axes, rates.swapaxes(1, 2).reshape(len(names), -1), "Blues", size=5.5)
    name_rows(axes, names, 20)
    axes.grid(visible=False)
    axes.set_xticks(range(CARDS * ROUNDS), [f"{n + 1}" for n in range(ROUNDS)] * CARDS, size=6)
    axes.set_xlabel("round")
    cards = axes.secondary_xaxis("top")
    cards.set_xticks(range(1, CARDS * ROUNDS, ROUNDS), CARD_NAMES, size=6)
    cards.tick_params(length=0)
    for edge in range(ROUNDS, CARDS * ROUNDS, ROUNDS):
        axes.axvline(edge - 0.5, color="white", linewidth=2)
    axes.set_title("Taken when offered (%)")
    return figure
