"""The tables of a study. Each function returns None when it has nothing to show."""

from collections.abc import Callable, Mapping
from typing import Any

from pandas import DataFrame

from sushisweep.agents import budgets
from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.report import condition_tables
from sushisweep.report.cells import (
    MISSING,
    directions,
    intervals,
    measure_columns,
    numbers,
    p_values,
    value_texts,
    yes_or_no,
)
from sushisweep.report.comparing_tables import sensitivity_table
from sushisweep.report.markup import Table
from sushisweep.report.picks import picks_table, unfinished_table
from sushisweep.report.published import marked_names, with_agreement
from sushisweep.tuning.ablation import KINDS, NEGLIGIBLE, STOCK, VALUE, value_of
from sushisweep.tuning.by_condition import dependences
from sushisweep.tuning.record import RunRecord
from sushisweep.tuning.sweep import OURS

_LEADING_TRIALS = 10


def run_tables(record: RunRecord) -> dict[str, Table]:
    """The tables that have something to show, by name."""
    tables = (make_table(record) for make_table in _TABLES.values())
    return {table.name: table for table in tables if table}


def ablation_by_gain(record: RunRecord) -> DataFrame:
    """The stock agent comes first, then the functions, and then the values."""
    frame = _best_first(record, record.ablation, "gain")
    return frame.sort_values("kind", key=lambda kinds: kinds.map(KINDS.index), kind="stable")


def ablation_names(ablation: DataFrame) -> list[str]:
    pairs = zip(ablation["parameter"], ablation["kind"], strict=True)
    return ["all changes" if kind == STOCK else name for name, kind in pairs]


def _best_first(record: RunRecord, frame: DataFrame, column: str) -> DataFrame:
    return frame.sort_values(column, ascending=record.sweep.study.sign < 0, kind="stable")


def _result(record: RunRecord) -> Table | None:
    best = record.summary.get("best") or {}
    start = record.summary.get("start") or {}
    if not best.get("games"):
        return None
    shared_keys = [key for key in start or best if key in best]
    rows = [
        {"agent": agent} | {key: result[key] for key in shared_keys}
        for agent, result in (("best", best), ("start", start))
        if result.get("games")
    ]
    frame = DataFrame(rows)
    columns = {"agent": list(frame["agent"])} | measure_columns(frame, record.sweep.study.objective)
    note = "Measured on fresh games, which had no part in choosing the best agent."
    return Table("result", "Confirmed result", note, frame, columns)


def _revisions(record: RunRecord) -> Table | None:
    frame = DataFrame(record.summary["revisions"])
    if len(frame) < 2:
        return None
    win_rates = zip(intervals(frame, "win_rate"), frame["comparable"], strict=True)
    columns = {
        "revision": numbers(frame["revision"]),
        "change": list(frame["change"]),
        "new games": numbers(frame["search_games"]),
        "reused": numbers(frame["reused_games"]),
        "win rate (95%)": [
            rate if is_comparable else f"{rate} *" for rate, is_comparable in win_rates
        ],
        "gain (95%)": intervals(frame, "gain", "win_rate", signed=True),
        "effect": directions(frame["gain_low"], frame["gain_high"], "better", "worse"),
    }
    note = (
        "Each revision's best agent on fresh games. Its gain is over the previous revision's, "
        "against the same opponents. The earlier agents and reports are in revisions/."
    )
    others = frame[~frame["comparable"]].drop_duplicates(["against", "rules"])
    if not others.empty:
        settings = "; ".join(others["against"] + " (" + others["rules"] + ")")
        note += f" * Measured against other opponents or under other rules: {settings}."
    return Table("revisions", "Revisions", note, frame, columns)


def _agent(record: RunRecord) -> Table | None:
    if record.best is None:
        return None
    ranges = {dimension.name: dimension.text for dimension in record.sweep.space}
    names = list(ranges)
    for name in record.best.differences(record.start):
        is_unused_budget = name in budgets.KEYS and not record.best[name]
        if name not in ranges and not is_unused_budget:
            names.append(name)
    if not names:
        return None
    rows = [(name, value_of(record.start, name), value_of(record.best, name)) for name in names]
    frame = DataFrame(rows, columns=["parameter", "start", "best"], dtype=object)
    columns = {heading: value_texts(frame[heading]) for heading in ("parameter", "start", "best")}
    if ranges:
        columns["range searched"] = [ranges.get(name, MISSING) for name in names]
    title = "The best agent" if record.finished else "The best agent so far"
    return Table("agent", title, "Parameters that are not listed are unchanged.", frame, columns)


def _leaders(record: RunRecord) -> Table | None:
    study = record.sweep.study
    complete = record.trials[record.trials["state"] == "complete"]
    if record.sweep.experiments or study.sampler == OURS or complete.empty:
        return None
    frame = _best_first(record, complete, study.objective).head(_LEADING_TRIALS)
    columns = {"trial": numbers(frame["trial"], "d")}
    columns |= {name: value_texts(frame[name]) for name in record.sweep.varied}
    columns |= measure_columns(frame, study.objective)
    note = "These trials were selected on the same games, so their results are biased. "
    note += "Quote the confirmed result instead."
    return Table("leaders", "Leading trials", note, frame, columns)


def _playoff(record: RunRecord) -> Table | None:
    frame = record.playoff
    if frame.empty:
        return None
    if experiments := record.sweep.experiments:
        columns = {"experiment": [experiments[trial].name for trial in frame["trial"]]}
    else:
        columns = {"trial": numbers(frame["trial"], "d")}
    columns |= measure_columns(frame, record.sweep.study.objective)
    columns["winner"] = ["yes" if has_won else "" for has_won in frame["winner"]]
    note = "These games chose the winner, so quote the confirmed result instead."
    return Table("playoff", "Play-off", note, frame, columns)


def _curves(record: RunRecord) -> Table | None:
    if record.curves.empty:
        return None
    return sensitivity_table(record.curves, record.sweep.study.objective)


def _importance(record: RunRecord) -> Table | None:
    frame = record.importance
    if frame.empty:
        return None
    columns = {
        "parameter": list(frame["parameter"]),
        "effect size": numbers(frame["span"], ".3f"),
        "upper bound (95%)": numbers(frame["span_high"], ".3f"),
        "p": p_values(frame["p_value"]),
        "significant": yes_or_no(frame["important"]),
    }
    note = (
        f"The effect size is the fitted {MEASURE_NAMES[record.sweep.study.objective]} at a "
        "parameter's best value minus that at its worst, within the range searched. It is not what "
        "tuning gained; the ablation has that. p is the smaller of two, from the curve and the "
        "ablation, so it is significant below 0.025. It is corrected for the number of parameters."
    )
    return Table("importance", "Which parameters matter", note, frame, columns)


def _heat_map(record: RunRecord) -> Table | None:
    frame = record.heat_map
    if frame.empty:
        return None
    columns = {
        frame["x_parameter"].iloc[0]: value_texts(frame["x"]),
        frame["y_parameter"].iloc[0]: value_texts(frame["y"]),
        **measure_columns(frame, record.sweep.study.objective),
    }
    note = "Each pair of values is measured on fresh games, with the other parameters fixed."
    test = record.parameter_interaction
    if not test.empty:
        note += " " + " ".join(
            dependences(test) or ["Neither one's best value depends significantly on the other."]
        )
    return Table("heat-map", "The two most important parameters", note, frame, columns)


def _ablation(record: RunRecord) -> Table | None:
    if record.ablation.empty:
        return None
    frame = ablation_by_gain(record)
    objective = record.sweep.study.objective
    columns = {
        "change": ablation_names(frame),
        "from": value_texts(frame["start_value"]),
        "to": value_texts(frame["best_value"]),
        f"gain in {MEASURE_NAMES[objective]} (95%)": intervals(
            frame, "gain", objective, signed=True
        ),
        "effect": [_ablation_effect(record, row) for row in frame.to_dict("records")],
    }
    sentences = [
        "The best agent's result minus that of the same agent with one change taken back, on fresh "
        f"games ({frame['games'].max():,} for each row). Changes interact, so the gains need not "
        "add up."
    ]
    if set(frame["kind"]) != {VALUE}:
        sentences.append(
            "A function that is left out gives way to the built-in behaviour, and the values stay "
            "as tuned. The stock agent has the same budget as the best one."
        )
    sentences.append("Significance is corrected for the number of rows; the intervals are not.")
    if not frame["decided"].all():
        sentences.append(
            f"An undecided change may still be worth more than {NEGLIGIBLE[objective]}."
        )
    return Table("ablation", "What each change adds", " ".join(sentences), frame, columns)


def _ablation_effect(record: RunRecord, row: Mapping[Any, Any]) -> str:
    settings = record.sweep.study
    if row["significant"]:
        return "helps" if settings.sign * row["gain"] > 0 else "harms"
    if row["decided"]:
        return f"at most {NEGLIGIBLE[settings.objective]}"
    return "too few games to decide"


def _points(record: RunRecord) -> Table | None:
    frame = record.points
    if frame.empty:
        return None
    columns = {
        "cards": list(frame["source"]),
        "start": numbers(frame["start"], ".2f"),
        "best": numbers(frame["best"], ".2f"),
    }
    note = "Mean points per game, on fresh games. Wasabi is counted with its nigiri."
    return Table("points", "Where the points come from", note, frame, columns)


def _experiments(record: RunRecord) -> Table | None:
    if record.experiments.empty:
        return None
    frame = with_agreement(record.experiments)
    columns = {"experiment": marked_names(frame)}
    if frame["lineups"].nunique() > 1:
        columns["against"] = list(frame["lineups"])
    columns |= {
        "win rate (95%)": intervals(frame, "win_rate"),
        "published": intervals(frame, "published_win_rate", "win_rate"),
        "verdict": value_texts(frame["agreement"]),
        "tier": value_texts(frame["published_tier"]),
        "mean score (95%)": intervals(frame, "mean_score"),
        "published score": intervals(frame, "published_mean_score", "mean_score"),
    }
    columns = {heading: cells for heading, cells in columns.items() if set(cells) != {MISSING}}
    notes = [f"{' or '.join(numbers(frame['games'].unique()))} games each."]
    if "published" in columns:
        notes.append(
            "A published win rate has Wilson's 95% interval if its number of games is known. "
            "Two figures without brackets were published only as a range."
        )
    if "tier" in columns:
        notes.append("The tiers are the published ones.")
    if frame["fitted"].any():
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
        "Speed is that of one thread, opponents included. Branching is the mean number of choices "
        "at a node. Depth is the mean number of choices that a playout makes inside the tree."
    )
    return Table("search", "Speed and shape of the search", note, frame, columns)


def _contrasts(record: RunRecord) -> Table | None:
    frame = record.contrasts
    if frame.empty:
        return None
    renamed = frame.rename(columns={"low": "difference_low", "high": "difference_high"})
    columns = {
        "contrast": list(frame["name"]),
        "win rate difference (95%)": intervals(renamed, "difference", "win_rate", signed=True),
        "effect": directions(frame["low"], frame["high"], "higher", "lower"),
        "cost ratio": numbers(frame["cost_ratio"], ".2f"),
    }
    note = (
        "The intervals are not corrected for the number of contrasts. "
        "The cost ratio compares seconds per game, opponents included."
    )
    return Table("contrasts", "Contrasts", note, frame, columns)


_TABLES: dict[str, Callable[[RunRecord], Table | None]] = {
    "experiments": _experiments,
    "contrasts": _contrasts,
    "search": _search,
    "result": _result,
    "conditions": condition_tables.conditions_table,
    "revisions": _revisions,
    "agent": _agent,
    "specialists": condition_tables.specialists_table,
    "leaders": _leaders,
    "playoff": _playoff,
    "importance": _importance,
    "curves": _curves,
    "interactions": condition_tables.interactions_table,
    "best-values": condition_tables.best_values_table,
    "curves-by-condition": condition_tables.curves_by_condition_table,
    "heat-map": _heat_map,
    "heat-map-test": condition_tables.parameter_interaction_table,
    "ablation": _ablation,
    "points": _points,
    "picks": lambda record: picks_table(record.picks),
    "unfinished": lambda record: unfinished_table(record.unfinished),
}
TABLE_NAMES = tuple(_TABLES)
