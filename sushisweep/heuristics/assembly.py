"""Turning a heuristic's graph into the engine's instructions, with few registers in use."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from sushisweep.errors import InputError
from sushisweep.heuristics.graph import Node, Number
from sushisweep.heuristics.program import REGISTERS, Op

Row = tuple[int, int, int, int, int, float]  # the fields of an Instruction
Output = tuple[Op, Number, int]  # CHECK or RESULT, of what, and under which number


@dataclass
class Assembly:
    rows: list[Row] = field(default_factory=list)
    prelude: range = range(0)
    routines: list[range] = field(default_factory=list)
    keywords: dict[str, int] = field(default_factory=dict)  # the row that holds each one's value


def _in_order(roots: Iterable[Number]) -> list[Node]:
    """Each node after its operands, and as late as it can be."""
    ordered: dict[Node, None] = {}
    waiting = [(root, False) for root in reversed(list(roots))]
    while waiting:
        node, is_ready = waiting.pop()
        if isinstance(node, Node) and node not in ordered:
            if is_ready:
                ordered[node] = None
            else:
                waiting += [(node, True), *((one, False) for one in reversed(node.operands))]
    return list(ordered)


class _Assembler:
    def __init__(self) -> None:
        self.assembly, self._taken, self._first_spare = Assembly(), 0, 0
        self._registers: dict[object, int] = {}

    def _take(self, count: int = 1) -> int:
        self._taken += count
        if self._taken > REGISTERS:
            raise InputError(
                f"line 1: this passes the limit of {REGISTERS:,} numbers held at once; "
                "shorten its tables"
            )
        return self._taken - count

    def _emit(self, node: Node, target: int, op: Op, operands: tuple[Number, ...]) -> None:
        numbers = [self._registers[one] for one in operands]
        if op == Op.CONSTANT:
            self.assembly.keywords[str(node.detail[0])] = len(self.assembly.rows)
        elif op == Op.LOOK_UP:
            numbers += [self._registers[node.detail], len(node.detail)]
        else:
            numbers += map(int, node.detail)
        a, b, c = [*numbers, 0, 0, 0][:3]
        self.assembly.rows.append((op, target, a, b, c, 0))
        self._registers[node] = target

    def _hold(self, key: object, constants: Iterable[float | str]) -> None:
        if key not in self._registers:
            values = [*map(float, constants)]
            self._registers[key] = first = self._take(len(values))
            self.assembly.rows += [
                (Op.CONSTANT, first + at, 0, 0, 0, one) for at, one in enumerate(values)
            ]

    def add_prelude(self, roots: list[Number]) -> None:
        nodes = _in_order(roots)
        for constant in [*roots, *(one for node in nodes for one in node.operands)]:
            if not isinstance(constant, Node):
                self._hold(constant, [constant])
        for node in nodes:
            if node.op == Op.LOOK_UP:
                self._hold(node.detail, node.detail)
            if node.is_fixed:
                self._emit(node, self._take(), node.op, node.operands)
        self.assembly.prelude = range(len(self.assembly.rows))
        self._first_spare = self._taken

    def add_routine(self, outputs: list[Output]) -> None:
        start, self._taken = len(self.assembly.rows), self._first_spare
        nodes = [node for node in _in_order(root for _, root, _ in outputs) if not node.is_fixed]
        uses = Counter(one for node in nodes for one in node.operands)
        uses.update(root for _, root, _ in outputs)
        steps = {node: (node.op, node.operands) for node in nodes}
        for node in nodes:
            for product, term in (node.operands, node.operands[::-1]) if node.op == Op.ADD else ():
                if (
                    isinstance(product, Node)
                    and steps.get(product, (None,))[0] == Op.MULTIPLY
                    and uses[product] == 1
                ):
                    steps[node] = Op.MULTIPLY_ADD, (*steps.pop(product)[1], term)
                    break
        free: list[int] = []
        for node, (op, operands) in steps.items():
            uses.subtract(operands)
            free += [
                self._registers[one]
                for one in dict.fromkeys(operands)
                if one in steps and not uses[one]
            ]
            self._emit(node, free.pop() if free else self._take(), op, operands)
        self.assembly.rows += [
            (op, 0, self._registers[root], number, 0, 0) for op, root, number in outputs
        ]
        self.assembly.routines.append(range(start, len(self.assembly.rows)))


def assemble(routines: list[list[Output]]) -> Assembly:
    assembler = _Assembler()
    assembler.add_prelude([root for outputs in routines for _, root, _ in outputs])
    for outputs in routines:
        assembler.add_routine(outputs)
    return assembler.assembly
