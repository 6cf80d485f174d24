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


def write_player(player: Player, agent: Agent, table: Table, also: set[Purpose]) -> object:
    """With routines `also` for other purposes. Keep the result alive while kernels use the player."""
    values, kept, sizes, read = agent.built_in, list[object](), {}, set[object]()
    player.settings = tuple(
        choice_code(name, values[name]) if parameter.choices else values[name]
        for name, parameter in NUMBERS.items()
    )
    for purpose in sorted(agent.purposes | also):
        code = linked(agent, recipe := recipe_of(agent, purpose, table))
        player.routines[purpose].code = code.address
        player.routines[purpose].data = data = code.data(agent, recipe)
        kept.append((code, data))
        sizes[purpose] = code.routine.work.steps, code.routine.work.lists
        read |= {place[1] for place in code.routine.inputs if place[0] == "game"}
        if purpose == Purpose.VALUE:
            player.plan.reads_hands = "hands" in read
    player.plan.reads_records = bool(read & {"records", "shown"})
    allowance = budgets.allowance(values, agent.priced(sizes), table.players)
    write_plan(player.plan, values, allowance, table.players)
    graph = graph_tables(values["action_graph"], values["preferences"])
    player.contexts, player.situations = graph.contexts, graph.situations
    if player.plan.policy == Policy.LEARNED:
        player.policies = learned_policies()
        player.own_noise = noise_table(values["own_temperature"])
        player.rival_noise = noise_table(values["opponent_temperature"])
    return graph, kept
