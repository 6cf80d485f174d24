"""The tables of a study's conditions, specialists and interactions."""

from collections.abc import Mapping

from pandas import DataFrame, isna

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import Plain
from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.report.cells import (
    MISSING,
    NO_DIFFERENCE,
    intervals,
    measure_columns,
    p_values,
    value_text,
    value_texts,
)
from sushisweep.report.comparing_tables import sensitivity_table
from sushisweep.report.curve_figures import best_values
from sushisweep.report.markup import Table
from sushisweep.tuning.ablation import value_of
from sushisweep.tuning.conditions import levels_by_key
from sushisweep.tuning.interactions import SIDES
from sushisweep.tuning.record import RunRecord


def conditions_table(record: RunRecord) -> Table | None:
    frame = record.conditions
    if frame.empty:
        return None
    settings = record.sweep.study
    columns = {key: value_texts(frame[key]) for key in levels_by_key(record.sweep.conditions)}
    columns |= {"agent": list(frame["agent"])} | measure_columns(frame, settings.objective)
    if record.sweep.experiments:
        note = "Each experiment's games are divided evenly among the conditions."
        return Table("conditions", "Results by condition", note, frame, columns)
    if settings.objective == "win_rate":
        del columns["mean score (95%)"]  # for room; the CSV file has it
    columns["gain (95%)"] = intervals(frame, "gain", settings.objective, signed=True)
    columns["effect"] = [
        _effect(settings.sign * gain, is_significant)
        for gain, is_significant in zip(frame["gain"], frame["significant"], strict=True)
    ]
    over = "The best agent's gain is over the starting agent"
    if record.specialists:
        over += ", and a specialist's is over the best agent, which had half the games"
    note = (
        f"Measured on fresh games. {over}. Significance is corrected for the number of "
        "conditions; the intervals are not."
    )
    return Table("conditions", "Results by condition", note, frame, columns)


def _effect(gain: float, is_significant: bool) -> str:
    if isna(gain):
        return MISSING
    if not is_significant:
        return NO_DIFFERENCE
    return "better" if gain > 0 else "worse"


def specialists_table(record: RunRecord) -> Table | None:
    if not record.specialists or record.best is None:
        return None
    sweep = record.sweep
    keys = list(levels_by_key(sweep.conditions))
    agents: list[tuple[Mapping[str, Plain], Agent]] = [(dict.fromkeys(keys, "all"), record.best)]
    agents += [(each.levels, record.specialists[each.name]) for each in sweep.conditions]
    rows = [
        {**levels, **{name: value_of(agent, name) for name in sweep.varied}}
        for levels, agent in agents
    ]
    frame = DataFrame(rows, dtype=object)
    columns = {name: value_texts(frame[name]) for name in (*keys, *sweep.varied)}
    note = (
        "The tuned values of the one agent for all conditions, and of each specialist. They are "
        "estimates, so some of their differences are due to chance."
    )
    return Table("specialists", "The specialists", note, frame, columns)


def interactions_table(record: RunRecord) -> Table | None:
    if record.interactions.empty:
        return None
    note = _test_note(record, record.interactions, "curves peak")
    note += " p is corrected for the number of parameters and keys."
    columns = _test_columns(record, record.interactions)
    title = "Which best values depend on the conditions"
    return Table("interactions", title, note, record.interactions, columns)


def parameter_interaction_table(record: RunRecord) -> Table | None:
    frame = record.parameter_interaction
    if not frame["games"].any():  # then the heat map's note says all that there is
        return None
    note = _test_note(record, frame, "heat map peaks")
    title = "Whether these two parameters interact"
    return Table("heat-map-test", title, note, frame, _test_columns(record, frame))


def _test_note(record: RunRecord, frame: DataFrame, source: str) -> str:
    if not frame["games"].any():
        return f"The {source} at about the same values everywhere, so there was nothing to test."
    return (
        f"Where the {source} at two different values, each of them played "
        f"{frame['games'].max() // 4:,} fresh games at both places. A gain is the "
        f"{MEASURE_NAMES[record.sweep.study.objective]} of a place's own peak minus that of the "
        "other value. A dependence is shown only if both gains are significant."
    )


def _test_columns(record: RunRecord, frame: DataFrame) -> dict[str, list[str]]:
    """A test takes two lines, one for each of its levels."""
    objective = record.sweep.study.objective
    gains = {side: intervals(frame, f"{side}_gain", objective, signed=True) for side in SIDES}
    lines = []
    for index, row in enumerate(frame.to_dict("records")):
        if not row["games"]:
            lines.append([row["parameter"], row["key"], MISSING, MISSING, "not tested", MISSING])
            continue
        (p_value,) = p_values([row["p_value"]])
        result = "yes" if row["significant"] else "not significantly"
        first, second = (
            [
                f"{row['key']} = {value_text(row[f'{side}_level'])}",
                value_text(row[f"{side}_value"]),
                gains[side][index],
            ]
            for side in SIDES
        )
        lines += [[row["parameter"], *first, result, p_value], ["", *second, "", ""]]
    headings = ("parameter", "place", "peak", "gain (95%)", "depends", "p")
    return dict(zip(headings, map(list, zip(*lines, strict=True)), strict=True))


def best_values_table(record: RunRecord) -> Table | None:
    curves = record.curves_by_condition
    if curves.empty:
        return None
    sign = record.sweep.study.sign
    rows = []
    for (parameter, key, _), curve in curves.groupby(["parameter", "key", "level"], sort=False):
        peak = curve.iloc[(sign * curve["fitted"].to_numpy(float)).argmax()]
        place = {"parameter": parameter, "key": key, "level": peak["level"]}
        rows.append(place | {"peak": peak["value"], "near_best": best_values(curve)})
    frame = DataFrame(rows, dtype=object)
    columns = {
        "parameter": list(frame["parameter"]),
        "place": [f"{row['key']} = {value_text(row['level'])}" for row in rows],
        "peak of the fit": value_texts(frame["peak"]),
        "not significantly worse": list(frame["near_best"]),
    }
    note = (
        "From each parameter's curve, with the other parameters at the best agent's values. A row "
        "pools all conditions that it describes. A range is wide where the games are few, so a "
        "test with more games may still tell its values apart."
    )
    return Table("best-values", "The best values by condition", note, frame, columns)


def curves_by_condition_table(record: RunRecord) -> Table | None:
    frame = record.curves_by_condition
    if frame.empty:
        return None
    plain = sensitivity_table(frame, record.sweep.study.objective)
    columns = {"key": list(frame["key"]), "level": value_texts(frame["level"])} | plain.columns
    return Table("curves-by-condition", "Sensitivity by condition", plain.note, frame, columns)
