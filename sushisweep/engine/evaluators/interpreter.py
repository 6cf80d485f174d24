"""Running a heuristic file's program. One instruction serves all lanes, so reading it is cheap."""

import numpy as np

from sushisweep.cards import CARDS, ROUNDS
from sushisweep.engine.evaluators.built_in import Appraisal, built_in_value
from sushisweep.engine.game.scoring import outcome, score_of
from sushisweep.engine.game.state import (
    Game,
    Rules,
    Table,
    last_hand,
    passes_until_each_sees,
    turns_per_round,
)
from sushisweep.engine.settings import Instruction, Player, Routine
from sushisweep.engine.simd.kernels import inline, kernel
from sushisweep.engine.simd.layout import LANES, Struct, field, lanes
from sushisweep.engine.simd.vectors import (
    Lanes,
    any_of,
    bits_of,
    floats,
    floor,
    from_bits,
    int8s,
    int32s,
    lowest,
    maximum,
    minimum,
    one_if_at_most,
    one_if_equal,
    one_if_less,
    sqrt,
    unless_zero,
    where,
)
from sushisweep.heuristics.program import REGISTERS, Op

_MANTISSA_BITS, _EXPONENT_BIAS = 23, 127  # of single precision


class Fault(Struct):
    """The first mistake that a program made in a lane that matters."""

    number = field(np.int32)  # 0 while there is none
    lane = field(np.int32)
    game = field(Game)


class Evaluator(Struct):
    appraisal = field(Appraisal)
    watched = lanes(np.int8)  # 1 in the lanes whose faults count
    fault = field(Fault)
    trial_game = field(Game)
    results = lanes(np.float32, CARDS)
    registers = lanes(np.float32, REGISTERS)


@inline
def _table_row(table: Table, row: int) -> Lanes:
    """In the order of Table's fields."""
    if row < 4:
        return int8s(
            table.tempura
            if row == 0
            else table.sashimi
            if row == 1
            else table.dumplings
            if row == 2
            else table.maki
        )
    return int8s(
        table.nigiri
        if row == 4
        else table.wasabi
        if row == 5
        else table.chopsticks
        if row == 6
        else table.puddings
    )


@kernel
def _count(evaluator: Evaluator, step: Instruction, game: Game, rules: Rules) -> Lanes:
    """One of the game's small whole numbers."""
    op, seat, over = step.op, step.a, game.lane_round == ROUNDS
    if op == Op.TABLE:
        return _table_row(game.seats[seat].table, step.b)
    if op == Op.HAND or op == Op.HAND_SIZE:
        held, copies = last_hand(game, rules, seat), int8s(0)
        first, end = (step.b, step.b + 1) if op == Op.HAND else (0, CARDS)
        for hand in range(rules.players):
            for card in range(first, end):
                copies += where(held == hand, game.hands[hand][card], 0)
        return copies
    if op == Op.ROUND:
        return minimum(game.lane_round + 1, ROUNDS)
    if op == Op.TURN:
        return where(over, turns_per_round(rules), game.lane_turn)
    if op == Op.HAND_KNOWN:
        return int8s(
            over
            | (game.lane_turn >= passes_until_each_sees(rules, evaluator.appraisal.viewer, seat))
        )
    if op == Op.OVER or not any_of(over):
        return int8s(over)
    won, lost = outcome(game, rules, seat)
    return int8s(over & (won if op == Op.WON else lost))


@kernel
def _rare_step(
    evaluator: Evaluator, step: Instruction, player: Player, game: Game, rules: Rules
) -> None:
    op, registers = step.op, evaluator.registers
    if op == Op.CHECK:
        failed = (registers[step.a] != 0.0) & (evaluator.watched != 0)
        if any_of(failed) and not evaluator.fault.number:
            evaluator.fault.number, evaluator.fault.lane = step.b, lowest(failed)
            evaluator.fault.game = game
    elif op == Op.RESULT:
        evaluator.results[step.b] = registers[step.a]
    elif op == Op.LOOK_UP:
        # Whatever stands in a lane that is not watched must stay inside the table, even NaN.
        inside = where(
            registers[step.a] > 0.0, minimum(registers[step.a], np.float32(step.c - 1)), 0.0
        )
        target = registers[step.target]
        registers[step.target] = inside
        for lane in range(LANES):
            target[lane] = registers[step.b + np.int64(target[lane])][lane]
    elif op == Op.SCORE:
        registers[step.target] = floats(score_of(game.seats[step.a], rules))
    elif op == Op.BASE_VALUE:
        registers[step.target] = built_in_value(
            evaluator.appraisal, game, rules, player.settings, step.a
        )
    elif op == Op.CONSTANT:
        registers[step.target] = step.value
    elif op == Op.POWER_OF_TWO:
        registers[step.target] = from_bits(
            (int32s(registers[step.a]) + _EXPONENT_BIAS) << _MANTISSA_BITS
        )
    elif op == Op.EXPONENT:
        registers[step.target] = floats(
            (bits_of(registers[step.a]) >> _MANTISSA_BITS) - _EXPONENT_BIAS
        )
    else:
        registers[step.target] = floats(_count(evaluator, step, game, rules))


@kernel
def run(evaluator: Evaluator, routine: Routine, player: Player, game: Game, rules: Rules) -> None:
    registers, instructions = evaluator.registers, player.program.instructions
    for index in range(routine.start, routine.end):
        step = instructions[index]
        op, a, b, c = step.op, registers[step.a], registers[step.b], registers[step.c]
        if op == Op.ADD:
            registers[step.target] = a + b
        elif op == Op.SUBTRACT:
            registers[step.target] = a - b
        elif op == Op.MULTIPLY:
            registers[step.target] = a * b
        elif op == Op.MULTIPLY_ADD:
            registers[step.target] = a * b + c
        elif op == Op.DIVIDE:
            registers[step.target] = a / b
        elif op == Op.MINIMUM:
            registers[step.target] = minimum(a, b)
        elif op == Op.MAXIMUM:
            registers[step.target] = maximum(a, b)
        elif op == Op.LESS:
            registers[step.target] = one_if_less(a, b)
        elif op == Op.LESS_OR_EQUAL:
            registers[step.target] = one_if_at_most(a, b)
        elif op == Op.EQUAL:
            registers[step.target] = one_if_equal(a, b)
        elif op == Op.SELECT:
            registers[step.target] = unless_zero(a, b, c)
        elif op == Op.FLOOR:
            registers[step.target] = floor(a)
        elif op == Op.SQRT:
            registers[step.target] = sqrt(a)
        else:
            _rare_step(evaluator, step, player, game, rules)
