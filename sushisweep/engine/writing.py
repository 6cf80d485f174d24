"""Writing the description of an agent's search into the engine's memory."""

from sushisweep.agents.allowance import allowance
from sushisweep.agents.cost_model import Work
from sushisweep.agents.description import Description
from sushisweep.agents.variants import RolloutPolicy
from sushisweep.engine.plan import statistics_read, write_plan
from sushisweep.engine.player import Player, copy_phase
from sushisweep.engine.routines import linked
from sushisweep.engine.search.options.graph_tables import graph_tables
from sushisweep.engine.search.options.rave import amaf_shares
from sushisweep.engine.search.policies.tables import learned_policies, noise_table
from sushisweep.heuristics.purposes import Purpose
from sushisweep.heuristics.symbolic.inputs import GameSetup


def work_per_call(description: Description, table: GameSetup) -> dict[Purpose, Work]:
    """What one call of each of the agent's functions does in Java."""
    return {
        purpose: Work(**vars(linked(description, purpose, table).routine.work))
        for purpose in description.routines
    }


def write_player(player: Player, description: Description, table: GameSetup) -> None:
    player.algorithm = description.algorithm
    player.determinise = description.determinise
    for phase in ("selection", "expansion", "rollout", "mast", "backup", "final_choice", "rhea"):
        copy_phase(getattr(player, phase), getattr(description, phase))

    inputs = {}
    for purpose in description.routines:
        code = linked(description, purpose, table)
        routine = player.routines[purpose]
        routine.code = code
        routine.data = code.data(description, purpose)
        routine.draws = ("frame", "random_key") in code.routine.inputs
        routine.statistics = statistics_read(code.routine.inputs)
        routine.lists_children = code.routine.lists_children
        routine.gives_logits = code.routine.gives_logits
        routine.lasts_for_playout = code.routine.lasts_for_playout
        routine.is_uniform = code.routine.is_uniform
        inputs[purpose] = code.routine.inputs
    budget = allowance(description, work_per_call(description, table), table.players)
    write_plan(player.plan, description, budget, table.players, inputs)
    if description.selection.rave_k:
        player.amaf_shares = amaf_shares(description.selection.rave_k, budget.most_iterations)

    graph = graph_tables(description.expansion.action_graph, description.expansion.preferences)
    player.contexts = graph.contexts
    player.situations = graph.situations
    if description.rollout.policy == RolloutPolicy.LEARNED:
        player.policies = learned_policies()
        player.own_noise = noise_table(description.rollout.own_temperature)
        player.rival_noise = noise_table(description.rollout.opponent_temperature)
