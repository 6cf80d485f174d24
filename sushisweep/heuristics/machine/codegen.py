"""Code generation: writes a routine's graph as one function of LLVM IR.

    void routine(game, frame, data):
        what is the same in all lanes
        if a playout has begun: a loop over the lanes, for what stays the same during it
        a loop over the lanes, for small integers
        a loop over the lanes, for doubles
        a loop over the children, for `select`, `final` and `allow`

`game` and `frame` are the engine's structs. `data` holds the keywords, and scratch rows.
"""

from collections import Counter

from sushisweep.cards import MAX_PLAYERS
from sushisweep.heuristics.machine.child_loop import ChildLoop
from sushisweep.heuristics.machine.loops import Loop, Shared
from sushisweep.heuristics.machine.memory import Memory
from sushisweep.heuristics.machine.scheduling import Schedule, Stage, schedule
from sushisweep.heuristics.machine.vectors import BYTE, DOUBLE, Module, Processor, scalar_literal
from sushisweep.heuristics.purposes import INTERLEAVING
from sushisweep.heuristics.symbolic.graph import Node, Varies
from sushisweep.heuristics.symbolic.inputs import Place
from sushisweep.heuristics.symbolic.intervals import Interval
from sushisweep.heuristics.symbolic.opcodes import Op

# With more other instructions than this for each division or square root, the processor has
# enough to do while it waits, and interleaving gains nothing.
_INSTRUCTIONS_PER_SLOW_ONE = 60


def generate_code(
    outputs: list[tuple[Place, Node]], processor: Processor, memory: Memory, calling_convention: str
) -> str:
    plan = schedule([node for _, node in outputs], processor, memory)
    shared = Shared(Module(processor), memory, plan.stages)
    once = Loop(Stage.ONCE, 1, shared)
    playout = Loop(Stage.PLAYOUT, processor.doubles_per_vector, shared)
    narrow = Loop(Stage.NARROW, processor.bytes_per_vector, shared)
    wide = Loop(Stage.WIDE, processor.doubles_per_vector, shared)
    scores_children = any(place[0] == "child" and place[1] != "failed" for place, _ in outputs)
    children = ChildLoop(shared) if scores_children else None

    if Stage.PLAYOUT in plan.stages.values():
        playout.seat = _schedule_mover_first(plan)
    _emit_nodes(plan, shared)
    for place, node in outputs:
        if place[0] != "child":
            location = memory.locate(place)
            is_ready_early = plan.stages.get(node, Stage.ONCE) in (Stage.ONCE, Stage.NARROW)
            loop = narrow if location.type == BYTE and is_ready_early else wide
            loop.store(location, loop.operand(node, location.type))
        elif children:
            children.store_output(str(place[1]), node)

    loops = []
    if playout.lines:
        loops += _once_per_playout(playout)
    if narrow.lines:
        loops += narrow.over_all_lanes()
    if wide.lines:
        loops += wide.over_all_lanes(in_use=memory.locate(("frame", "active")))
    if children:
        loops += children.over_all_quads()
    return _module_text(shared.module, [*once.lines, *loops], calling_convention)


def _schedule_mover_first(plan: Schedule) -> Node:
    """The seat that the routine is called for, which the playout's scratch rows are indexed by."""
    seats = Interval(0, MAX_PLAYERS - 1, is_integer=True)
    mover = plan.order[0].graph.input(("frame", "mover"), seats, Varies.KEYWORD)
    plan.order = [mover, *(node for node in plan.order if node is not mover)]
    plan.stages[mover] = Stage.ONCE
    return mover


def _emit_nodes(plan: Schedule, shared: Shared) -> None:
    slow_instructions: Counter[Stage] = Counter()
    for node in plan.order:
        loop = shared.loops[plan.stages[node]]
        if node in plan.skippable:
            loop.emit_with_branch(node, plan.skippable)
        elif node in plan.tables:
            loop.emit_lookup(node, plan.tables[node])
        else:
            loop.emit_node(node)
            if node.op in (Op.DIVIDE, Op.SQRT):
                slow_instructions[loop.stage] += 1
    for stage, count in slow_instructions.items():
        loop = shared.loops[stage]
        if count * _INSTRUCTIONS_PER_SLOW_ONE > len(loop.lines):
            loop.interleaving = INTERLEAVING


def _once_per_playout(playout: Loop) -> list[str]:
    """The engine sets a flag at a playout's first call for each seat."""
    once = playout.once
    flag = once.emit(f"load i32, ptr {once.address(once.memory.locate(('frame', 'is_stale')))}")
    is_stale = once.emit(f"icmp ne i32 {flag}, 0")
    return [
        f"br i1 {is_stale}, label %stale, label %fresh",
        "stale:",
        *playout.over_all_lanes(),
        "br label %fresh",
        "fresh:",
    ]


def _module_text(module: Module, body: list[str], calling_convention: str) -> str:
    """linking.py appends the attributes #0, which depend on the operating system."""
    lines = list(module.declarations)
    for table, name in module.tables.items():
        entries = ", ".join(scalar_literal(entry, DOUBLE) for entry in table)
        lines.append(f"{name} = private constant [{len(table)} x double] [{entries}]")
    parameters = "ptr noalias %game, ptr noalias %frame, ptr noalias %data"
    lines.append(f"define {calling_convention} void @routine({parameters}) #0 {{")
    return "\n".join([*lines, *body, "ret void", "}"])
