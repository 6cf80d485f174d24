"""Combines the tests of a routine's checks into few predicates, which say that a fault happened."""

import itertools
from collections import defaultdict
from collections.abc import Container

from sushisweep.heuristics.symbolic.graph import PER_CHILD, Node
from sushisweep.heuristics.symbolic.inputs import Outputs
from sushisweep.heuristics.symbolic.proofs import Prover
from sushisweep.heuristics.symbolic.state import State


class FaultFlags:
    """Faults are grouped by the condition of their call, such as that a card is in the hand.

    That condition is tested last, so that the calls for all cards share their other tests.
    """

    def __init__(self, state: State) -> None:
        self._state = state
        self._graph = state.graph
        self.seat = self._graph.zero  # the input with the seat that the routine is called for
        self.call_conditions: set[Node] = set()
        self._taken: set[Node] = set()

    def take(self, conditions: list[Node], ignored: Container[tuple[Node, Node]]) -> list[Node]:
        """For each of these calls, whether it has a fault. The flags then leave these out.

        `ignored` has pairs of a call's condition and a fault that need no test.
        """
        self._taken.update(conditions)
        faults = self._by_call(ignored)
        return [
            self._graph.any_of(fault for call, fault in faults if call is condition)
            for condition in conditions
        ]

    def outputs(self) -> Outputs:
        """Whether a lane has a fault, and whether a child has."""
        in_calls = (call & fault for call, fault in self._by_call() if call not in self._taken)
        faults = sorted(in_calls, key=_cost_of)
        of_child = self._graph.any_of(fault for fault in faults if fault.level == PER_CHILD)
        of_lane = self._graph.any_of(fault for fault in faults if fault.level < PER_CHILD)
        return [(("frame", "failed"), of_lane), (("child", "failed"), of_child)]

    def _by_call(self, ignored: Container[tuple[Node, Node]] = ()) -> list[tuple[Node, Node]]:
        """Pairs of a call's condition and its faults of one cost, the cheapest first."""
        graph, prover = self._graph, Prover(self.seat)
        groups: dict[tuple[Node, tuple[int, bool, int]], list[Node]] = defaultdict(list)
        for path, predicates in self._state.faults.items():
            call = path[0] if path and path[0] in self.call_conditions else graph.true
            tests = tuple(test for test in path if test is not call)
            possible = (
                fault
                for fault in predicates
                if (call, fault) not in ignored and not prover.is_impossible(tests, fault)
            )
            for _, alike in itertools.groupby(sorted(possible, key=_cost_of), _cost_of):
                fault = graph.all_of(tests) & graph.any_of(alike)
                groups[call, _cost_of(fault)].append(fault)
        return [
            (call, graph.any_of(sorted(groups[call, cost], key=lambda fault: fault.serial)))
            for call, cost in sorted(groups, key=lambda group: group[1])
        ]


def _cost_of(test: Node) -> tuple[int, bool, int]:
    """Tests on integers are combined first, before the slower loop over doubles."""
    return test.level, test.depends_on_float, test.varies
