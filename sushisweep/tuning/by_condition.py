"""A study's results for each of its conditions, as tables and in sentences."""

from collections.abc import Mapping
from typing import Any

from pandas import DataFrame

from sushisweep.arena.intervals import difference, weighted_sum
from sushisweep.arena.tally import MEASURE_NAMES, Estimate, Tally
from sushisweep.comparing.fitting import FITTED
from sushisweep.comparing.inference import ERROR_RATE, holm, two_sided_p_value
from sushisweep.comparing.measures import MEASURES, frame, interval_columns, measures
from sushisweep.tuning.conditions import COLUMNS, Condition, levels_by_key
from sushisweep.tuning.curves import curves_by_level
from sushisweep.tuning.space import value_text
from sushisweep.tuning.study import CONDITION, Study
from sushisweep.tuning.verdict import interval_text

_MOST_NAMED = 6  # interactions, in a verdict

ByPlace = dict[int, Tally]  # by a condition's place in the sweep


def condition_table(study: Study) -> DataFrame:
    """`RunRecord.conditions` documents its columns."""
    sweep = study.sweep
    conditions = sweep.conditions
    keys = list(conditions[0].levels)
    if sweep.experiments:
        return frame(_experiment_rows(study), *keys, *COLUMNS)
    tallies = _tallies(study)
    gains = {"start": {}, "best": {}, "specialist": _gains(study, tallies, "specialist", "best")}
    if study.best != sweep.agent:
        gains["best"] = _gains(study, tallies, "best", "start")
    if study.is_rejected:
        confirmation = _by_side(study, "confirmation")
        tallies["rejected"] = confirmation["best"]
        gains["rejected"] = _gains(study, confirmation, "best", "start")
    rows = [
        {**condition.levels, "agent": agent, **measures(own[place]), **gains[agent].get(place, {})}
        for place, condition in enumerate(conditions)
        for agent, own in tallies.items()
        if place in own
    ]
    return frame(rows, *keys, *COLUMNS)


def curve_table_by_level(study: Study) -> DataFrame:
    rows = [
        {"key": key, "level": level, **row}
        for (_, key), curves in curves_by_level(study).items()
        for level, curve in curves.items()
        for row in curve.rows()
    ]
    return frame(rows, "key", "level", "parameter", "value", *MEASURES, *FITTED)


def worse_conditions(study: Study) -> list[Condition]:
    """Those in which the search's answer is significantly worse than the starting agent."""
    if study.answer == study.sweep.agent:
        return []
    gains = _gains(study, _by_side(study, "confirmation"), "best", "start")
    return _named(study, gains, -study.sweep.study.sign)


def gain_of_specialists(study: Study) -> Estimate | None:
    """As a mean over the conditions, and over the one agent for all that had the same games.

    The best agent had only half of them, so a gain over it may be due to that alone.
    """
    specialists = _tallies(study)["specialist"]
    gains = [
        difference(specialists[labels[CONDITION]], tally, study.sweep.study.objective)
        for labels, tally in study.by_condition("generalist")
    ]
    if not study.is_complete("generalist"):
        return None
    return weighted_sum((1 / len(gains), gain) for gain in gains)


def condition_findings(study: Study, interactions: DataFrame) -> list[str]:
    """Sentences for the verdict."""
    sign = study.sweep.study.sign
    sentences = []
    if worse := worse_conditions(study):
        agent = "The search's answer" if study.is_rejected else "But the best agent"
        sentences.append(f"{agent} is significantly worse than the starting agent {_with(worse)}.")
    elif better := _named(study, _gains(study, _tallies(study), "best", "start"), sign):
        count = len(study.sweep.conditions)
        where = f"in {len(better)} of the {count} conditions, and worse in none"
        if len(better) == count:
            where = "in every condition"
        sentences.append(f"It is significantly better {where}.")
    elif _by_side(study, "confirmation")["best"] and study.best != study.sweep.agent:
        sentences.append("In no single condition does it differ significantly.")
    if not interactions.empty:
        found = dependences(interactions)
        sentences += found
        if not interactions["significant"].all():
            sentences.append(_no_dependence(study, bool(found)))
    if gain := gain_of_specialists(study):
        sentences.append(_on_specialists(study, gain))
        if better := _named(study, _gains(study, _tallies(study), "specialist", "best"), sign):
            sentences.append(f"The specialist significantly beats the best agent {_with(better)}.")
    return sentences


def dependences(interactions: DataFrame) -> list[str]:
    """A sentence for each significant row of such a table."""
    sentences = []
    for row in interactions[interactions["significant"].astype(bool)].to_dict("records"):
        first, second = (
            f"{value_text(row[f'{side}_value'])} is better with "
            f"{row['key']} = {value_text(row[f'{side}_level'])}"
            for side in ("first", "second")
        )
        sentences.append(
            f"The best {row['parameter']} depends on {row['key']}: {first}, and {second}."
        )
    if (more := len(sentences) - _MOST_NAMED) > 0:
        return [*sentences[:_MOST_NAMED], f"The table of interactions has {more} more."]
    return sentences


def _named(study: Study, gains: Mapping[int, dict[str, Any]], sign: int) -> list[Condition]:
    """The conditions with a significant gain of this sign."""
    conditions = study.sweep.conditions
    return [
        conditions[place]
        for place, gain in gains.items()
        if gain["significant"] and sign * gain["gain"] > 0
    ]


def _with(conditions: list[Condition]) -> str:
    return "; and ".join(f"with {condition.text}" for condition in conditions)


def _no_dependence(study: Study, after_others: bool) -> str:
    keys = [key for key, levels in levels_by_key(study.sweep.conditions).items() if len(levels) > 1]
    other = "other " if after_others else ""
    return f"No {other}best value depends significantly on {' or '.join(keys)}."


def _on_specialists(study: Study, gain: Estimate) -> str:
    settings = study.sweep.study
    name = MEASURE_NAMES[settings.objective].removeprefix("mean ")
    change = (
        f"Against one agent for all that was tuned on the same games, the specialists' mean "
        f"{name} differs by {interval_text(gain._asdict())}."
    )
    least, most = sorted((settings.sign * gain.low, settings.sign * gain.high))
    if least > 0:
        return f"{change} So one agent for all gives up a significant amount."
    if most < 0:
        return f"{change} So they are significantly worse."
    return f"{change} That is not significant."


def _tallies(study: Study) -> dict[str, ByPlace]:
    """Of the starting agent, the best agent and the specialists."""
    tallies = _by_side(study, "confirmation")
    if study.is_rejected:
        kept = _by_side(study, "kept")["start"] or tallies["start"]
        tallies = {"start": kept, "best": kept}
    specialists = {labels["place"]: tally for labels, tally in study.finished_table("specialists")}
    return tallies | {"specialist": specialists}


def _by_side(study: Study, table: str) -> dict[str, ByPlace]:
    """Empty for one condition, and for a folder whose release did not keep its line-ups apart."""
    sides: dict[str, ByPlace] = {"start": {}, "best": {}}
    for labels, tally in study.by_condition(table) if study.is_complete(table) else ():
        if CONDITION in labels or _has_one_named_condition(study):
            sides[labels["side"]][labels.get(CONDITION, 0)] = tally
    return sides


def _has_one_named_condition(study: Study) -> bool:
    first, *others = study.sweep.conditions
    return bool(first.levels) and not others


def _gains(
    study: Study, tallies: Mapping[str, ByPlace], agent: str, rival: str
) -> dict[int, dict[str, Any]]:
    """The columns in GAINS for each condition, with Holm's correction for their number."""
    objective = study.sweep.study.objective
    gains = {
        place: difference(tally, tallies[rival][place], objective)
        for place, tally in tallies[agent].items()
        if place in tallies[rival]
    }
    p_values = holm([two_sided_p_value(gain) for gain in gains.values()])
    return {
        place: interval_columns("gain", gain)
        | {"p_value": p_value, "significant": p_value < ERROR_RATE}
        for (place, gain), p_value in zip(gains.items(), p_values, strict=True)
    }


def _experiment_rows(study: Study) -> list[dict[str, Any]]:
    sweep = study.sweep
    rows = []
    for labels, tally in study.by_condition("experiments"):
        if CONDITION in labels or _has_one_named_condition(study):
            condition = sweep.conditions_of(labels["trial"])[labels.get(CONDITION, 0)]
            name = sweep.experiments[labels["trial"]].name
            rows.append({**condition.levels, "agent": name, **measures(tally)})
    return rows
