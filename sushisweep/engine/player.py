"""Writing an agent into the engine's memory."""

from sushisweep.agents import budgets
from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import choice_code
from sushisweep.engine.plan import Policy, write_plan
from sushisweep.engine.routines import linked, recipe_of
from sushisweep.engine.search.options.graph_tables import graph_tables
from sushisweep.engine.search.policies.tables import learned_policies, noise_table
from sushisweep.engine.settings import NUMBERS, Player
from sushisweep.heuristics.machine.facts import Table
from sushisweep.heuristics.purposes import Purpose


def write_player(player: Player, agent: Agent, table: Table, also: set[Purpose]) -> None:
    """With routines `also` for other purposes."""
    values, routines = agent.built_in, {}
    player.settings = tuple(
        choice_code(name, values[name]) if parameter.choices else values[name]
        for name, parameter in NUMBERS.items()
    )
    for purpose in sorted(agent.purposes | also):
        code, own = (
            linked(agent, recipe := recipe_of(agent, purpose, table)),
            player.routines[purpose],
        )
        own.code, own.draws = code, ("scene", "luck") in code.routine.inputs
        own.children_fail = code.children_fail
        own.data = code.data(agent, recipe)
        routines[purpose] = code.routine
    sizes = {purpose: (one.work.steps, one.work.lists) for purpose, one in routines.items()}
    allowance = budgets.allowance(values, agent.priced(sizes), table.players)
    reads = {purpose: one.inputs for purpose, one in routines.items()}
    write_plan(player.plan, values, allowance, table.players, reads)
    graph = graph_tables(values["action_graph"], values["preferences"])
    player.contexts, player.situations = graph.contexts, graph.situations
    if player.plan.policy == Policy.LEARNED:
        player.policies = learned_policies()
        player.own_noise = noise_table(values["own_temperature"])
        player.rival_noise = noise_table(values["opponent_temperature"])
