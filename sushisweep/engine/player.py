"""Writing an agent into the engine's memory, and wording its heuristic's faults."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from sushisweep.agents.agent import Agent
from sushisweep.agents.parameters import choice_code
from sushisweep.cards import CARD_NAMES, ROUNDS
from sushisweep.engine.game.state import Game, Table
from sushisweep.engine.plan import Policy, write_plan
from sushisweep.engine.search.options.graph_tables import graph_tables
from sushisweep.engine.search.policies.tables import learned_policies, noise_table
from sushisweep.engine.settings import NUMBERS, Instruction, Player
from sushisweep.engine.simd.layout import Many, allocate
from sushisweep.errors import Fault

if TYPE_CHECKING:
    from sushisweep.heuristics.file import HeuristicFile


def write_player(player: Player, agent: Agent, players: int) -> object:
    """The caller keeps the result alive while kernels use the player."""
    values = agent.built_in
    player.settings = tuple(
        choice_code(name, values[name]) if parameter.choices else values[name]
        for name, parameter in NUMBERS.items()
    )
    write_plan(player.plan, values, agent.allowance(players), players)
    graph = graph_tables(values["action_graph"], values["preferences"])
    player.contexts, player.situations = graph.contexts, graph.situations
    if player.plan.policy == Policy.LEARNED:
        player.policies = learned_policies()
        player.own_noise = noise_table(values["own_temperature"])
        player.rival_noise = noise_table(values["opponent_temperature"])
    return graph, agent.file and _write_program(player, agent.file, agent.keywords, players)


def _write_program(
    player: Player, file: "HeuristicFile", keywords: dict[str, Any], players: int
) -> Many[Instruction]:
    assembly, program = file.translated(players, keywords).assembly, player.program
    program.instructions = instructions = allocate(Instruction, len(assembly.rows))
    with np.errstate(over="ignore"):  # a constant too large for single precision is infinite
        instructions.records[:] = assembly.rows
    for name, row in assembly.keywords.items():
        instructions[row].value = keywords[name]
    player.plan.reads_hands |= file.reads_hands
    routines = [
        one[seat] for one in (program.evaluate, program.card_value) for seat in range(players)
    ]
    for routine, span in zip(
        [program.prelude, *routines], [assembly.prelude, *assembly.routines], strict=False
    ):
        routine.start, routine.end = span.start, span.stop
    return instructions


def fault_of(agent: Agent, number: int, players: int, game: Game, lane: int) -> Fault:
    file, turn, seats = agent.file, int(game.lane_turn[lane]), []
    assert file is not None
    line, cause, me = file.translated(players, agent.keywords).faults[number - 1]
    for index in range(players):
        seat, hand = game.seats[index], game.hands[(index + turn) % players, :, lane].tolist()
        table = {name: int(getattr(seat.table, name)[lane]) for name in Table.fields()}
        held = {name: copies for name, copies in zip(CARD_NAMES, hand, strict=True) if copies}
        seats.append(
            f"  seat {index}{' (me)' * (index == me)}: {seat.banked[lane]} points from earlier "
            f"rounds\n    table {json.dumps(table)}\n    hand {json.dumps(held)}"
        )
    reached = int(game.lane_round[lane]) + 1
    when = "at the game's end" if reached > ROUNDS else f"in round {reached}, after {turn} turns"
    keywords = f", with {json.dumps(agent.keywords)}" if agent.keywords else ""
    written = file.source.split("\n")[line - 1].strip()
    return Fault(
        f"{file.name}: line {line}: {cause}, in `{written}`\n"
        f"The agent is {agent.name}. The position, {when}{keywords}:\n" + "\n".join(seats)
    )
