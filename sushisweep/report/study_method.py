"""How a study was made, in paragraphs that a write-up can start from."""

from sushisweep.agents.parameters import PARAMETERS
from sushisweep.arena.tally import MEASURE_NAMES
from sushisweep.tuning.record import RunRecord
from sushisweep.tuning.sweep import OURS

_SAMPLERS = {
    "tpe": "Optuna's tree-structured Parzen estimator",
    "random": "random search",
    "grid": "grid search",
    "own": "an Optuna sampler",
}


def method_paragraphs(record: RunRecord) -> list[str]:
    paragraphs = [_games(record)]
    if record.sweep.space:
        paragraphs += [_search(record), _parameters(record)]
    return [paragraph for paragraph in (*paragraphs, _statistics(record)) if paragraph]


def _games(record: RunRecord) -> str:
    sweep = record.sweep
    sentences = [
        "The measured agent takes each seat in turn, and every game is dealt anew. A shared first "
        "place is a draw, and does not count as a win."
    ]
    if (count := len(sweep.conditions)) > 1:
        sentences.append(
            f"Games are divided evenly among the {count} conditions. A result is pooled over them "
            "unless it names one."
        )
    if not sweep.experiments:
        chance = sum(1 / condition.lineup.players for condition in sweep.conditions) / count
        sentences.append(f"An agent that equals its opponents would win almost {chance:.2f}.")
    if any(agent.name.startswith("basic") for agent in sweep.agents()):
        sentences.append(
            "The agent basic is Basic MCTS of the framework TAG: UCB1 with K = 1, 200 iterations "
            "and random rollouts of 10 picks. Brackets after a name list what was changed."
        )
    return " ".join(sentences)


def _search(record: RunRecord) -> str:
    summary = record.summary
    settings = record.sweep.study
    trials = f"{summary['trials']:,} trials, with {summary['search_games']:,} games in all"
    objective = MEASURE_NAMES[settings.objective]
    if settings.sampler != OURS:
        text = f"The values were tuned by {_SAMPLERS[settings.sampler]}, in {trials}. The trial "
        text += f"with the best {objective} won."
    elif summary["format_version"] >= 4:
        text = f"The values were tuned by Bayesian optimisation, in {trials}. A Gaussian process "
        text += f"was fitted to their {objective}, and its peak is the search's answer."
    else:
        text = f"The values were tuned by a regression through {trials}."
    if settings.specialists:
        text += (
            f" The specialists shared {settings.search_games:,} further games. They come from one "
            "Gaussian process through both searches, which has the conditions among its inputs. "
            "The one agent for all with which the verdict compares them comes from it too."
        )
    return f"{text} Every reported result comes from other games than these."


def _parameters(record: RunRecord) -> str:
    sweep = record.sweep
    names = [name for name in (*sweep.varied, *sweep.fixed_by_conditions) if name in PARAMETERS]
    built_in = [name for name in names if name not in sweep.agent.keywords]
    return " ".join(f"{name}: {PARAMETERS[name].meaning.rstrip('.')}." for name in built_in)


def _statistics(record: RunRecord) -> str:
    sentences = [
        "Intervals are 95%: Wilson's for win rates, Newcombe's for their differences, and "
        "Student's for means."
    ]
    if record.sweep.space:
        sentences.append("Where a table says that p is corrected, that is by Holm's method.")
    if not record.curves.empty:
        sentences.append(
            "A curve is the posterior mean under a mixture of Gaussian-process priors, and its "
            "band holds 95% of the posterior."
        )
    if record.interactions["games"].any() or record.parameter_interaction["games"].any():
        sentences.append(
            "An interaction's p is the larger of two one-sided ones, as in Gail and Simon's test."
        )
    return " ".join(sentences)
