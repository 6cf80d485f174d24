"""A study's summary.json. `RunRecord` documents its keys."""

from typing import Any

from pandas import DataFrame

from sushisweep.comparing.inference import SIGNIFICANCE_LEVEL
from sushisweep.comparing.measures import MEASURES, measures
from sushisweep.tuning.by_condition import gain_of_specialists, worse_conditions
from sushisweep.tuning.convergence import convergence
from sushisweep.tuning.curves import ROUNDS, Importance
from sushisweep.tuning.interactions import WITH_CONDITIONS, WITH_PARAMETER
from sushisweep.tuning.specialists import SPECIALIST_SEARCH
from sushisweep.tuning.spending import games_to_come
from sushisweep.tuning.study import MODEL_ANSWER, Study
from sushisweep.tuning.sweep import OURS
from sushisweep.tuning.tables import revision_rows
from sushisweep.tuning.verdict import gain_over_start, verdict, warnings

_AFTER_THE_SEARCH = (
    "confirmation",
    "kept",
    SPECIALIST_SEARCH,
    "specialists",
    "generalist",
    *ROUNDS,
    WITH_CONDITIONS,
    "ablation",
    "heat_map",
    WITH_PARAMETER,
)


def summary_of(
    study: Study, ranked: list[Importance], curves: DataFrame, findings: list[str]
) -> dict[str, Any]:
    """`findings` are further sentences for the verdict."""
    sweep = study.sweep
    best = study.best
    sides = study.sides
    trials = study.trials
    rejected = _rejected_answer(study)
    searched = sum((trial.tally for trial in trials), study.played("playoff"))
    total = searched + study.played(*_AFTER_THE_SEARCH)
    opening = verdict(sweep, best, sides, study.finished, rejected, _winners_name(study))
    specialists = gain_of_specialists(study)
    return {
        "name": sweep.name,
        "kind": "space" if sweep.space else "experiments",
        "finished": study.finished,
        "verdict": " ".join([opening, *findings]),
        "warnings": warnings(sweep),
        "convergence": convergence(study, _improvable_parameters(study, curves)),
        "budget": sweep.study.search_games if sweep.space else None,
        "best": _best_agent(study),
        "rejected": rejected,
        "start": measures(sides["start"]) if sides else None,
        "difference": gain_over_start(sweep, best, sides) if best and sides else None,
        "worse_conditions": [dict(condition.levels) for condition in worse_conditions(study)],
        "specialists": specialists
        and {end: getattr(specialists, end) for end in ("value", "low", "high")},
        "important": [row.parameter for row in ranked if row.important],
        "seed": sweep.seed,
        "rules": sweep.rules,
        "objective": sweep.study.objective,
        "lineups": [lineup.name for lineup in sweep.lineups],
        "trials": len(trials),
        "trials_planned": _trials_planned(study),
        "trials_pruned": sum(trial.state == "pruned" for trial in trials),
        "games": total.games,
        "search_games": searched.games,
        "seconds": total.seconds,
        "revisions": revision_rows(study),
    }


def _best_agent(study: Study) -> dict[str, Any] | None:
    winner = study.winner
    best = study.best
    if not winner or not best:
        return None
    sides = study.sides
    is_rejected = study.is_rejected
    return {
        "trial": None if winner.index == MODEL_ANSWER or is_rejected else winner.index,
        "name": "the starting agent" if is_rejected else _winners_name(study),
        "changes": study.sweep.changes(best),
        "confirmed": bool(sides),
        **(measures(sides["best"]) if sides else dict.fromkeys(MEASURES)),
    }


def _winners_name(study: Study) -> str:
    winner = study.winner
    if winner is None or winner.index == MODEL_ANSWER:
        return "the model's answer"
    if study.sweep.experiments:
        return study.sweep.experiments[winner.index].name
    return f"trial {winner.index}"


def _rejected_answer(study: Study) -> dict[str, Any] | None:
    answer = study.answer
    if not answer or not study.is_rejected:
        return None
    return {
        "changes": study.sweep.changes(answer),
        "difference": gain_over_start(study.sweep, answer, study.confirmation),
        **measures(study.confirmation["best"]),
    }


def _trials_planned(study: Study) -> int:
    sweep = study.sweep
    if study.has("confirmation"):
        return len(study.trials)
    if sweep.experiments:
        return len(sweep.experiments)
    return len(study.trials) + len(games_to_come(study, sweep.study.sampler == OURS))


def _improvable_parameters(study: Study, curves: DataFrame) -> list[str]:
    """Those whose curves are significantly better at another value than the best agent's."""
    best = study.best
    if best is None or curves.empty:
        return []
    level = SIGNIFICANCE_LEVEL / len(curves)  # Bonferroni's correction, for all the points
    return [
        point["parameter"]
        for point in curves.to_dict("records")
        if point["value"] == best[point["parameter"]] and point["p_best"] < level
    ]
