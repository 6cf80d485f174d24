"""How many games a study has still to play, for its progress bar and its note on an edit."""

from sushisweep.runs.manifest import FORMAT_VERSION
from sushisweep.runs.measuring import Row
from sushisweep.tuning.ablation import ablations_of_file
from sushisweep.tuning.curves import CURVE_POINTS, HEAT_MAP_SIDE, ROUNDS
from sushisweep.tuning.rows import experiment_rows, fresh_rows
from sushisweep.tuning.specialists import SPECIALIST_SEARCH
from sushisweep.tuning.spending import games_to_come
from sushisweep.tuning.study import Study

SEARCH = "search"
_REALLOCATED = 1 / 3  # of a curve's later games, once its tuned point has had more


def games_left(study: Study, is_our_sampler: bool) -> dict[str, int]:
    """Roughly, for the search and each table. Tests of interactions may come on top."""
    sweep = study.sweep
    if sweep.experiments:
        return {"experiments": _games_missing(study, experiment_rows(study))}
    searching = sum(games_to_come(study, is_our_sampler))
    left = {SEARCH: searching} | _games_of_tables(study)
    reusable = left.keys() - {SEARCH}
    since = study.revision.since.search
    if searching:  # another answer needs new games, except in a table that sets all its values
        reusable = {1: {"curves"}, 2: {"heat_map"}}.get(len(sweep.space), set())
        games = sweep.study.confirm_games
        rows = fresh_rows(study, "confirmation", {}, sweep.agent, games)
        left["confirmation"] = games + _games_missing(study, rows)
    else:  # the answer has been the same since the last trial
        since = max([since, *(generation.revision for generation in study.generations)])
    versions = [study.at(number) for number in range(since, study.revision.number + 1)]
    for table in reusable:
        left[table] = min(_left_after(study, version, table) for version in versions)
    return left


def _games_of_tables(study: Study) -> dict[str, int]:
    sweep = study.sweep
    settings = sweep.study
    games = {"confirmation": 2 * settings.confirm_games}
    if settings.specialists:
        games[SPECIALIST_SEARCH] = settings.search_games
        games |= dict.fromkeys(("specialists", "generalist"), settings.confirm_games)
    points = sum(len(dimension.evenly_spaced(CURVE_POINTS)) for dimension in sweep.space)
    sides = sorted(len(dimension.evenly_spaced(HEAT_MAP_SIDE)) for dimension in sweep.space)
    cells = sides[-1] * sides[-2] if len(sides) > 1 else 0
    ablations = len(sweep.space) + len(ablations_of_file(sweep, sweep.agent))
    shares = {table: share * points for table, share in ROUNDS.items()}
    shares |= {"ablation": ablations, "heat_map": cells}
    return games | {table: round(share * settings.curve_games) for table, share in shares.items()}


def _games_missing(study: Study, rows: list[Row]) -> int:
    return sum(study.ledger.games_missing(key, matchup.games) for _, key, matchup in rows)


def _left_after(study: Study, version: Study, table: str) -> int:
    """What a table still needs, given the games that this version of the study played for it."""
    wanted = _games_of_tables(study)[table]
    had = _games_of_tables(version).get(table, 0)
    # A sum of games cannot be taken apart again, and earlier releases had other keys.
    if had > wanted or version.revision.stamp["format_version"] < FORMAT_VERSION:
        return wanted
    if not version.is_complete(table):
        return wanted - min(had, version.played(table).games)
    is_adaptive = table in list(ROUNDS)[1:]
    if is_adaptive and version.sweep.study.confirm_games != study.sweep.study.confirm_games:
        return wanted - round((1 - _REALLOCATED) * had)
    return wanted - had
