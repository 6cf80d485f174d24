"""Functions on texts, as tables. Each is computed for every value that its operands can have."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from sushisweep.errors import InputError
from sushisweep.heuristics.language.texts import TEXT_FUNCTIONS, TextFunction
from sushisweep.heuristics.symbolic.containers import Containers, Item
from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.opcodes import Op
from sushisweep.heuristics.symbolic.state import State
from sushisweep.heuristics.symbolic.values import Number, Text, Value
from sushisweep.io import limits

_LONGEST = 500
_TOO_MANY = (
    f"this could give more than the limit of {limits.HEURISTIC_TEXTS:,} different texts; "
    "use a tuple in place of a text, or cap a number with `min` and `max`"
)


class Texts:
    def __init__(self, state: State, containers: Containers) -> None:
        self._state = state
        self._containers = containers

    def apply(self, name: str, operands: Sequence[Number | Text]) -> Value:
        function = TEXT_FUNCTIONS[name]
        row, options = self._combinations(operands)
        results, errors = [], []
        for arguments in itertools.product(*options):
            try:
                results.append(_computed(function, arguments))
            except (IndexError, ValueError) as error:
                results.append(None)
                errors.append(str(error))
        if errors:
            self._state.check(row.look_up([result is None for result in results]), errors[0])
        if function.result != "list":
            return self._looked_up(row, results)
        lists = [result or [] for result in results]
        items = []
        for place in range(max(map(len, lists))):
            column = [texts[place] if place < len(texts) else None for texts in lists]
            is_present = row.look_up([text is not None for text in column])
            items.append(Item(is_present, self._looked_up(row, column)))
        return self._containers.from_items(items)

    def _combinations(self, operands: Sequence[Number | Text]) -> tuple[Node, list[list[Any]]]:
        """Each operand's possible values, and the index of a game's own in their product."""
        row = self._state.graph.zero
        options: list[list[Any]] = []
        for operand in operands:
            if isinstance(operand, Text):
                if operand.node.high >= len(self._state.texts):
                    raise InputError("a text keyword can only be compared; use `==` or `in (...)`")
                values = _possible_values(operand.node)
                options.append([self._state.texts[value] for value in values])
            else:
                self._containers.require_int(operand, "a number in a text or its index")
                values = _possible_values(operand.node)
                options.append(values)
            if math.prod(map(len, options)) > limits.HEURISTIC_TEXTS:
                raise InputError(_TOO_MANY)
            rank = self._state.graph.zero
            if len(values) > 1:
                ranks = {value: place for place, value in enumerate(values)}
                table = [ranks.get(value, 0) for value in range(values[0], values[-1] + 1)]
                rank = (operand.node - values[0]).look_up(table)
            row = row * len(values) + rank
        return row, options

    def _looked_up(self, row: Node, results: list[Any]) -> Value:
        """A result of None is never used, so any other can stand in for it."""
        filler = next(result for result in results if result is not None)
        results = [filler if result is None else result for result in results]
        if isinstance(filler, str):
            return Text(row.look_up([self._state.text_value(text).node.low for text in results]))
        to_value = self._state.float_value if isinstance(filler, float) else self._state.int_value
        return to_value(row.look_up(results))


def _computed(function: TextFunction, arguments: Sequence[Any]) -> Any:
    for text in (argument for argument in arguments if isinstance(argument, str)):
        if len(text) > _LONGEST:  # or a loop could double one until the memory is full
            raise ValueError(f"a text of over {_LONGEST} characters can only be compared")
        if not (text.isascii() and text.isprintable()):  # Java treats the others differently
            raise ValueError(f"{text!r} can only be compared, because it is not plain ASCII")
    return function.compute(*arguments)


def _possible_values(node: Node) -> list[int]:
    """In rising order. It may list some that no game has."""
    if not node.high - node.low < limits.HEURISTIC_TEXTS:
        raise InputError(_TOO_MANY)
    values: set[float | None] = set()
    seen, pending = set(), [node]
    while pending:
        part = pending.pop()
        if part in seen:
            continue
        seen.add(part)
        if part.tabulation:
            values.update(part.tabulation.values)
        elif part.op is Op.SELECT:
            pending += part.operands[1:]
        elif part.op is Op.LOOK_UP:
            values.update(part.detail)
        else:
            values.update(range(math.floor(part.low), math.floor(part.high) + 1))
    return sorted({int(value) for value in values if value is not None})
