"""The tables of a study. The files have all of `_TABLES`; the page and the terminal name theirs."""

from collections.abc import Callable

from pandas import DataFrame, isna

from sushisweep.agents import budgets
from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.report.cells import (
    MISSING,
    intervals,
    measure_columns,
    numbers,
    value_texts,
)
from sushisweep.report.comparing_tables import sensitivity_table
from sushisweep.report.markup import Table
from sushisweep.report.picks import picks_table, unfinished_table
from sushisweep.report.published import with_agreement
from sushisweep.tuning.record import RunRecord
from sushisweep.tuning.sweep import OURS
from sushisweep.tuning.tables import value_of

_LEADERS = 10


def run_tables(record: RunRecord) -> dict[str, Table]:
    """The tables that have something to show, by name."""
    made = (make(record) for make in _TABLES.values())
    return {table.name: table for table in made if table}


def _result(record: RunRecord) -> Table | None:
    measured = {key: record.summary.get(key) or {} for key in ("best", "start")}
    if not measured["best"].get("games"):
        return None
    keys = [key for key in measured["start"] or measured["best"] if key in measured["best"]]
    frame = DataFrame([
        {"agent": agent, **{key: result[key] for key in keys}}
        for agent, result in measured.items() if result.get("games")
    ])  # fmt: skip
    columns = {"agent": list(frame["agent"])} | measure_columns(frame, record.sweep.study.objective)
    note = "Measured on fresh games, which took no part in choosing the best agent."
    note += f" The best is {measured['best']['name']}; the start is the sweep's own agent."
    return Table("result", "Confirmed result", note, frame, columns)


def _revisions(record: RunRecord) -> Table | None:
    frame = DataFrame(record.summary["revisions"])
    if len(frame) < 2:
        return None
    marks = ["" if is_comparable else " *" for is_comparable in frame["comparable"]]
    gaps = zip(frame["gain"], frame["gain_low"], frame["gain_high"], strict=True)
    columns = {
        "revision": numbers(frame["revision"]),
        "change": list(frame["change"]),
        "new games": numbers(frame["search_games"]),
        "kept": numbers(frame["reused_games"]),
        "win rate (95%)": [*map(str.__add__, intervals(frame, "win_rate"), marks)],
        "gain (95%)": intervals(frame, "gain", "win_rate", signed=True),
        "helped": [
            MISSING
            if isna(gain)
            else "yes"
            if low > 0
            else "no, it hurt"
            if high < 0
            else "not shown"
            for gain, low, high in gaps
        ],
    }
    note = "Each one's best agent on fresh games, and its gain over the one before against the"
    note += " same opponents. The earlier agents and reports are in revisions/."
    others = frame[~frame["comparable"]].drop_duplicates(["against", "rules"])
    if len(others):
        settings = "; ".join(others["against"] + " (" + others["rules"] + ")")
        note += f" * Measured against other opponents or under other rules: {settings}."
    return Table("revisions", "Revisions", note, frame, columns)


def _agent(record: RunRecord) -> Table | None:
    if record.best is None:
        return None
    ranges = {dimension.name: dimension.text for dimension in record.sweep.space}
    names = list(dict.fromkeys([*ranges, *record.best.differences(record.start)]))
    names = [
        name for name in names if name not in budgets.KEYS or record.best[name] or name in ranges
    ]
    if not names:
        return None
    rows = [(name, value_of(record.start, name), value_of(record.best, name)) for name in names]
    frame = DataFrame(rows, columns=["parameter", "start", "best"], dtype=object)
    columns = {heading: value_texts(frame[heading]) for heading in ("parameter", "start", "best")}
    if ranges:
        columns["searched"] = [ranges.get(name, MISSING) for name in names]
    title = "The best agent" if record.finished else "The best agent so far"
    return Table("agent", title, "Parameters that are not listed are unchanged.", frame, columns)


def _leaders(record: RunRecord) -> Table | None:
    study, trials = record.sweep.study, record.trials
    complete = trials[trials["state"] == "complete"]
    if record.sweep.experiments or study.sampler == OURS or complete.empty:
        return None
    frame = complete.sort_values(study.objective, ascending=study.sign < 0, kind="stable")
    frame = frame.head(_LEADERS)
    columns = {"trial": numbers(frame["trial"], "d")} | measure_columns(frame, study.objective)
    note = "These games picked the leaders, so they overestimate them. Do not quote these figures."
    return Table("leaders", "Leading trials", note, frame, columns)


def _playoff(record: RunRecord) -> Table | None:
    frame = record.playoff
    if frame.empty:
        return None
    entrants = {"trial": numbers(frame["trial"], "d")}
    if experiments := record.sweep.experiments:
        entrants = {"experiment": [experiments[trial].name for trial in frame["trial"]]}
    columns = {
        **entrants,
        **measure_columns(frame, record.sweep.study.objective),
        "winner": ["yes" if won else "" for won in frame["winner"]],
    }
    note = "These games chose the winner, so quote the confirmed result instead."
    return Table("playoff", "Play-off", note, frame, columns)


def _curves(record: RunRecord) -> Table | None:
    return (
        None
        if record.curves.empty
        else sensitivity_table(record.curves, record.sweep.study.objective)
    )


def _importance(record: RunRecord) -> Table | None:
    frame = record.importance
    if frame.empty:
        return None
    columns = {
        "parameter": list(frame["parameter"]),
        "best less worst": numbers(frame["span"], ".3f"),
        "at most (95%)": numbers(frame["span_high"], ".3f"),
        "p": ["<0.001" if p < 0.001 else f"{p:.3f}" for p in frame["p_value"]],
        "matters": ["yes" if matters else "not shown" for matters in frame["important"]],
    }
    note = (
        f"The fitted {MEASURE_NAMES[record.sweep.study.objective]} at a curve's best value less"
        " that at its worst. A parameter matters if its curve is not flat or its"
        " ablation is significant. As these are two tests, p must be below 0.025, after correction"
        " for the number of parameters."
    )
    return Table("importance", "Which parameters matter", note, frame, columns)


def _heat_map(record: RunRecord) -> Table | None:
    frame = record.heat_map
    if frame.empty:
        return None
    columns = {frame[f"{axis}_parameter"].iloc[0]: value_texts(frame[axis]) for axis in "xy"}
    columns |= measure_columns(frame, record.sweep.study.objective)
    note = "Each cell is played on fresh games, with the rest of the best agent fixed."
    return Table("heat-map", "The two that matter most", note, frame, columns)


def _ablation(record: RunRecord) -> Table | None:
    study, objective = record.sweep.study, record.sweep.study.objective
    if record.ablation.empty:
        return None
    frame = record.ablation.sort_values("gain", ascending=study.sign < 0, kind="stable")
    columns = {
        "parameter": list(frame["parameter"]),
        "start": value_texts(frame["start_value"]),
        "best": value_texts(frame["best_value"]),
        f"adds to {MEASURE_NAMES[objective]} (95%)": intervals(frame, "gain", objective, True),
        "significant": ["yes" if is_so else "no" for is_so in frame["significant"]],
    }
    note = "The best agent less the same agent with one value set back, on fresh games."
    note += " Significance allows for the number of parameters; the intervals do not."
    return Table("ablation", "What each tuned value adds", note, frame, columns)


def _points(record: RunRecord) -> Table | None:
    frame = record.points
    if frame.empty:
        return None
    columns = {"cards": list(frame["source"])}
    columns |= {agent: numbers(frame[agent], ".2f") for agent in ("start", "best")}
    note = "Mean points a game in the confirmation. Wasabi counts with its nigiri."
    return Table("points", "Where the points come from", note, frame, columns)


def _experiments(record: RunRecord) -> Table | None:
    if record.experiments.empty:
        return None
    frame = with_agreement(record.experiments)
    marks = [" *" if fitted else "" for fitted in frame["fitted"]]
    columns = {
        "experiment": [name + mark for name, mark in zip(frame["name"], marks, strict=True)],
        "against": list(frame["lineups"]) if frame["lineups"].nunique() > 1 else [],
        "win rate (95%)": intervals(frame, "win_rate"),
        "published": intervals(frame, "published_win_rate", "win_rate"),
        "ours": value_texts(frame["agreement"]),
        "tier": value_texts(frame["published_tier"]),
        "mean score (95%)": intervals(frame, "mean_score"),
        "publ. score": intervals(frame, "published_mean_score", "mean_score"),
    }
    columns = {heading: cells for heading, cells in columns.items() if set(cells) - {MISSING}}
    notes = [f"{' or '.join(numbers(frame['games'].unique()))} games each."]
    if "published" in columns:
        notes.append(
            "A published win rate has Wilson's 95% interval where its games are known; "
            "two figures without brackets were published only as a range."
        )
    if "tier" in columns:
        notes.append("The tiers are the published ones.")
    if any(marks):
        notes.append("* Fitted to the published result, so not a prediction.")
    return Table("experiments", "Experiments", " ".join(notes), frame, columns)


def _search(record: RunRecord) -> Table | None:
    if record.experiments.empty:
        return None
    frame = record.experiments[["name", "games_per_second", "branching", "tree_depth"]]
    columns = {
        "experiment": list(frame["name"]),
        "games/s": numbers(frame["games_per_second"], ",.1f"),
        "branching": numbers(frame["branching"], ".2f"),
        "tree depth": numbers(frame["tree_depth"], ".2f"),
    }
    note = (
        "Speed is that of one thread, opponents included. Branching is the choices at a node; "
        "depth is the choices that a playout makes inside the tree."
    )
    return Table("search", "Speed and shape of the search", note, frame, columns)


def _contrasts(record: RunRecord) -> Table | None:
    frame = record.contrasts
    if frame.empty:
        return None
    named = frame.rename(columns={"low": "difference_low", "high": "difference_high"})
    columns = {
        "contrast": list(frame["name"]),
        "win rate difference (95%)": intervals(named, "difference", "win_rate", signed=True),
        "effect": [
            "higher" if low > 0 else "lower" if high < 0 else "not shown"
            for low, high in zip(frame["low"], frame["high"], strict=True)
        ],
        "cost ratio": numbers(frame["cost_ratio"], ".2f"),
    }
    note = "Each interval stands alone. The cost ratio compares seconds a game, opponents included."
    return Table("contrasts", "Contrasts", note, frame, columns)


_TABLES: dict[str, Callable[[RunRecord], Table | None]] = {
    "experiments": _experiments, "contrasts": _contrasts, "search": _search,
    "result": _result, "revisions": _revisions,
    "agent": _agent, "leaders": _leaders, "playoff": _playoff,
    "importance": _importance, "curves": _curves, "heat-map": _heat_map,
    "ablation": _ablation, "points": _points,
    "picks": lambda record: picks_table(record.picks),
    "unfinished": lambda record: unfinished_table(record.unfinished),
}  # fmt: skip
TABLE_NAMES = tuple(_TABLES)
