"""Tables and a figure of which cards agents pick."""

from matplotlib.figure import Figure
from pandas import DataFrame

from sushisweep.cards import CARD_NAMES, CARDS, ROUNDS
from sushisweep.report.cells import numbers
from sushisweep.report.markup import Table
from sushisweep.report.style import PAGE, draw_shares, name_rows, new_figure, rows_height, styled

PICKS_CAPTION = "How often each card is taken when it is in the hand"


def picks_table(picks: DataFrame) -> Table | None:
    if picks.empty:
        return None
    first_round = picks[picks["round"] == 1]
    columns = {"agent": list(first_round["name"]), "card": list(first_round["card"])}
    for number, rows in picks.groupby("round"):
        columns[f"round {number}"] = numbers(rows["rate"], ".2f")
    note = (
        "Of the turns on which an agent held the card, the share on which it took it. "
        "A round's last turn offers no choice, and is left out."
    )
    return Table("picks", "Which cards each agent takes", note, picks, columns)


def unfinished_table(sets: DataFrame) -> Table | None:
    if sets.empty:
        return None
    columns = {"agent": list(sets["name"].unique())}
    for kind, rows in sets.groupby("set", sort=False):
        counts = zip(numbers(rows["unfinished"], ".2f"), numbers(rows["begun"], ".2f"), strict=True)
        columns[str(kind)] = [f"{unfinished} of {begun}" for unfinished, begun in counts]
    note = (
        "How many sets per game were left unfinished, of those begun. "
        "A wasabi is unfinished if it gets no nigiri."
    )
    return Table("unfinished", "Unfinished sets", note, sets, columns)


@styled()
def picks_figure(picks: DataFrame) -> Figure:
    """A row for each agent, and a column for each card in each round."""
    names = picks["name"].unique()
    figure, axes = new_figure(0.95 + rows_height(len(names)), PAGE)
    rates = picks["rate"].to_numpy(float).reshape(len(names), ROUNDS, CARDS)
    draw_shares(axes, rates.swapaxes(1, 2).reshape(len(names), -1), "Blues", font_size=5.5)
    name_rows(axes, names, 24)
    rounds = [str(number) for number in range(1, ROUNDS + 1)]
    axes.set_xticks(range(CARDS * ROUNDS), rounds * CARDS, size=6)
    axes.set_xlabel("round")
    cards = axes.secondary_xaxis("top")
    cards.set_xticks(range(1, CARDS * ROUNDS, ROUNDS), CARD_NAMES, size=5.5)
    cards.tick_params(length=0)
    for edge in range(ROUNDS, CARDS * ROUNDS, ROUNDS):
        axes.axvline(edge - 0.5, color="white", linewidth=2)
    axes.set_title("Taken when in the hand (%)")
    return figure
