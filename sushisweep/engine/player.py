"""Writing an agent into the engine's memory: its settings, and the options that they switch on."""

from collections.abc import Mapping
from typing import Any

from sushisweep.budgets import Allowance, voters_of
from sushisweep.engine.graph_tables import GraphTables, graph_tables
from sushisweep.engine.program import Code
from sushisweep.engine.search.tree import LONGEST_GAME
from sushisweep.engine.settings import NUMBERS, Plan, Player
from sushisweep.engine.tastes import learned_tastes, noise_table
from sushisweep.parameters import choice_code


def write_player(
    player: Player, agent: Mapping[str, Any], code: Code | None, allowance: Allowance, players: int
) -> GraphTables:
    """The caller keeps the result, and the code, alive while kernels use the player."""
    player.settings = tuple(
        choice_code(name, agent[name]) if parameter.choices else agent[name]
        for name, parameter in NUMBERS.items()
    )
    plan = player.plan
    _write_plan(plan, agent, players)
    plan.allowance, plan.iteration_cost, plan.pick_cost = allowance[:3]
    plan.rollout_pick_cost, plan.most_iterations = allowance[3:]
    tables = graph_tables(agent["action_graph"], agent["preferences"])
    player.contexts, player.situations = tables.contexts, tables.situations
    if player.plan.uses_tastes:
        player.tastes = learned_tastes()
        player.own_noise = noise_table(agent["own_temperature"])
        player.rival_noise = noise_table(agent["opponent_temperature"])
    if code:
        program = player.program
        program.instructions = code.instructions
        player.plan.reads_hands |= code.reads_hands
        placed = [(program.prelude, code.prelude)]
        placed += [(program.evaluate[seat], span) for seat, span in enumerate(code.evaluate)]
        placed += [(program.card_value[seat], span) for seat, span in enumerate(code.card_value)]
        for routine, span in placed:
            routine.start, routine.end = span.start, span.stop
    return tables


def _write_plan(plan: Plan, agent: Mapping[str, Any], players: int) -> None:
    search, length = agent["search"], agent["rollout_length"]
    plan.searches = search not in ("none", "first")
    policy = "random" if search in ("rhea", "first") else agent["rollout_policy"]
    plan.uses_policy, plan.uses_tastes = policy in ("heuristic", "guided"), policy == "learned"
    plan.reads_hands = agent["evaluation"] == "paper"
    plan.voters = voters_of(agent)
    if search == "mcts":
        plan.guesses_anew, plan.is_paranoid = agent["information_set"], True
        plan.own_picks_only = agent["opponent_model"] == "selfish"
        plan.halves = agent["root_policy"] == "halving"
        plan.offers_vary = plan.guesses_anew or plan.own_picks_only or plan.halves
        plan.by_kind = plan.offers_vary or agent["action_graph"] != "off"
        plan.uses_rave, plan.uses_bias = agent["rave_k"] > 0, agent["bias_weight"] > 0
        plan.uses_squares = agent["selection"] == "ucb1_tuned"
        plan.is_plain = not (
            plan.offers_vary or plan.uses_rave or plan.uses_bias or plan.uses_squares
        )
        plan.ends_with_round = agent["rollout_until"] == "round"
        length = length if agent["rollout_until"] == "length" else LONGEST_GAME
    elif search == "tag_mcts":
        plan.is_tag = plan.values_each_seat = True
        plan.guesses_anew, plan.is_paranoid = agent["information_set"], agent["paranoid"]
        plan.own_picks_only = agent["opponent_tree"] == "self_only"
        plan.offers_vary = plan.guesses_anew or agent["opponent_tree"] != "one_tree"
        plan.uses_squares = agent["tree_policy"] == "ucb_tuned"
        manner = agent["opponent_tree"], agent["rollout_termination"], agent["rollout_unit"]
        plan.counts_as_tag = manner != ("one_tree", "exact", "pick")
        length *= players if agent["rollout_per_player"] else 1
    plan.rollout_picks = min(length, LONGEST_GAME)
