"""Looking at recorded games and at single positions."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sushisweep.agents.agent_file import AgentLike
from sushisweep.api.agents import load_agent
from sushisweep.arena import checks
from sushisweep.errors import InputError
from sushisweep.io.text import PathLike

if TYPE_CHECKING:
    from sushisweep.games.advice import Advice
    from sushisweep.games.replay import Replay


def show(
    file: PathLike, out: PathLike, *, agent: str | None = None, rules: str | None = None
) -> Path:
    """Write a web page that steps through recorded games. `agent` selects one agent's games."""
    from sushisweep.report.viewer import write_viewer

    write_viewer(Path(file), Path(out), agent, checks.rules_for(rules) if rules else None)
    return Path(out)


def score_game(record: Mapping[str, Any], *, rules: str | None = None) -> Replay:
    """Replay a recorded game. The rules default to those that it names, or else "official"."""
    from sushisweep.games.replay import replay_game

    return replay_game(record, checks.rules_for(rules) if rules else None)


def evaluate(
    agent: AgentLike, position: Mapping[str, Any], *, seed: int = 0, rules: str | None = None
) -> float:
    """The agent's evaluation of a position. Unseen hands are dealt at random, from `seed`."""
    from sushisweep.games.seating import SeatedAgent

    loaded = load_agent(agent)
    rules = checks.rules_for(rules, [loaded])
    if not loaded.description.searches:  # it has an evaluation all the same
        loaded = loaded.replace({"search": "mcts"}).named(loaded.name)
    return SeatedAgent(loaded, position, rules, checks.checked_seed(seed)).evaluate()


def advise(
    agent: AgentLike,
    position: Mapping[str, Any],
    *,
    round: int | None = None,
    turn: int | None = None,
    seat: int | None = None,
    seed: int | None = None,
    rules: str | None = None,
    plot: PathLike | None = None,
) -> Advice:
    """Choose a move in a position. With `plot`, also draw its action graph to that file.

    For a turn of a recorded game, pass the game as `position`, with a `round` (from 1), a `turn`
    and a `seat` (both from 0). The seed and the rules then default to the game's own, so the agent
    that played there repeats its move.
    """
    from sushisweep.games.advice import advise_in_game, advise_position
    from sushisweep.games.records import read_game

    adviser = load_agent(agent)
    if seed is not None:
        seed = checks.checked_seed(seed)
    if round is None and turn is None and seat is None:
        if isinstance(position, Mapping) and "rounds" in position:
            raise InputError("this is a recorded game; name a --game, --round and --turn in it")
        rules = checks.rules_for(rules, [adviser])
        advice = advise_position(adviser, position, rules, seed or 0)
    else:
        game = read_game(position)
        rules = checks.rules_for(rules or game.rules, [adviser])
        advice, position = advise_in_game(adviser, game, rules, seed, (round, turn, seat))
    if plot is not None:
        from sushisweep.report.graph_figure import plot_graph

        plot_graph(adviser, position, rules, Path(plot))
    return advice
