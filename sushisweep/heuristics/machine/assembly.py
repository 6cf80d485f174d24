"""Writing a graph as LLVM code. Each node goes to the phase that works it out least often.

| Phase | Has |
|---|---|
| once | what is the same in all lanes |
| playout | what changes only between playouts; it runs once for each seat |
| narrow | small whole numbers, many lanes to a vector |
| wide | doubles, and whatever follows from them |
| children | what differs between a node's children |
"""

import itertools
from collections import Counter

from sushisweep.cards import MAX_PLAYERS
from sushisweep.heuristics.machine.children import Children
from sushisweep.heuristics.machine.facts import Place
from sushisweep.heuristics.machine.graph import SHORT_TABLE, TRUTHS, Node, Op, Varies
from sushisweep.heuristics.machine.operations import reachable
from sushisweep.heuristics.machine.phases import Memory, Phase, narrow_kind
from sushisweep.heuristics.machine.tables import Tabled, Tables
from sushisweep.heuristics.machine.vectors import BYTE, DOUBLE, SHORT, Code, Processor
from sushisweep.heuristics.purposes import TURNS

_NARROW = (
    *TRUTHS, Op.INPUT, Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.QUOTIENT, Op.MINIMUM, Op.MAXIMUM,
    Op.WHERE, Op.ABSOLUTE, Op.LOOK_UP, Op.WITHIN,
)  # fmt: skip
_MOST_CHOICES = 100  # that are looked at for a side to skip
_STEPS_A_DIVISION = 60  # with more than that, a processor has enough to do while it waits


def assemble(
    outputs: list[tuple[Place, Node]], processor: Processor, memory: Memory, calling_convention: str
) -> str:
    """A module with `void routine(game, scene, data)`."""
    code, phases, roots = Code(processor), memory.phases, [node for _, node in outputs]
    once = Phase("once", 1, code, memory, None)
    playout, wide = (
        Phase(name, processor.doubles, code, memory, once) for name in ("playout", "wide")
    )
    narrow = Phase("narrow", processor.bytes, code, memory, once)
    has_children = any(place[0] == "child" and place[1] != "failed" for place, _ in outputs)
    children, narrow.is_narrow = Children(code, memory, once) if has_children else None, True
    nodes = [node for node in reachable(roots) if not node.is_constant]
    for node in nodes:
        is_slow = node.level and not node.varies & ~(Varies.PLAYOUT | Varies.KEYWORD)
        by_lane = playout if is_slow else narrow if _is_narrow(node, phases, memory) else wide
        phases[node] = (once, by_lane, children or wide)[node.level]
    tables, tabled, needed = Tables(nodes), dict[Node, Tabled](), {*roots}
    for node in reversed(nodes):
        if node in needed and phases[node] is wide and (found := tables.of(node)):
            tabled[node] = found
        elif node.basis is not None and "avx2" in processor.features and _is_shuffled(node, phases):
            tabled[node] = Tabled(node.basis, tuple(one or 0 for one in node.table))
        if node in needed:
            needed.update([tabled[node].basis] if node in tabled else node.operands)
    if playout in phases.values():
        mover = roots[0].graph.input(("scene", "mover"), 0, MAX_PLAYERS - 1, True, Varies.KEYWORD)
        nodes, phases[mover], playout.copies = (
            [mover, *(x for x in nodes if x is not mover)],
            once,
            (mover, MAX_PLAYERS),
        )
        needed.add(mover)
    lazy = _lazy_sides([node for node in nodes if node in needed and node.level == 2], roots)
    skipped = {step for _, steps in lazy.values() for step in steps}
    slow_steps = Counter[Phase]()
    for node in filter(needed.__contains__, nodes):
        if node in lazy:
            phases[node].compute_lazily(node, *lazy[node])
        elif node in skipped:
            continue
        elif node in tabled:
            phases[node].tabulate(node, *tabled[node])
        else:
            phases[node].compute(node)
        is_slow = node.op in (Op.DIVIDE, Op.SQRT) and node not in tabled
        slow_steps[phases[node]] += is_slow
    for phase in filter(None, (playout, wide, children)):
        if slow_steps[phase] * _STEPS_A_DIVISION > len(phase.lines):
            phase.turns = TURNS
    for place, node in outputs:
        if place[0] != "child":
            row = memory.locate(place)
            phase = (
                narrow if row.kind == BYTE and phases.get(node, once) in (once, narrow) else wide
            )
            phase.store(row, phase.get(node, row.kind))
        elif children and not (place[1] == "failed" and node.is_(0)):
            children.put(str(place[1]), node)
    loops = [
        *(_if_stale(playout) if playout.lines else ()),
        *(narrow.loop() if narrow.lines else ()),
        *(wide.loop(memory.locate(("scene", "watched"))) if wide.lines else ()),
        *(children.loop() if children else ()),
    ]
    constants = (
        f"{name} = private constant [{len(table)} x double] "
        f"[{', '.join(once.literal(one, DOUBLE)[1:-1] for one in table)}]"
        for table, name in code.tables.items()
    )
    parameters = "ptr noalias %game, ptr noalias %scene, ptr noalias %data"
    start = f"define {calling_convention} void @routine({parameters}) #0 {{"
    return "\n".join([*code.declarations, *constants, start, *once.lines, *loops, "ret void", "}"])


def _lazy_sides(nodes: list[Node], roots: list[Node]) -> dict[Node, tuple[int, list[Node]]]:
    """The choices of which one side alone takes a root, with that side and its own steps."""
    uses, lazy = Counter([*roots, *(one for node in nodes for one in node.operands)]), {}
    taken: set[Node] = set()
    choices = (node for node in nodes if node.op is Op.WHERE and node not in roots)
    for choice in itertools.islice((one for one in choices if not one.is_truth), _MOST_CHOICES):
        for side in (1, 2):
            inside, steps = Counter([choice.operands[side]]), []
            for node in reversed(nodes):
                if inside[node] == uses[node]:
                    steps.append(node)
                    inside.update(node.operands)
            if any(one.op is Op.SQRT for one in steps) and taken.isdisjoint([choice, *steps]):
                lazy[choice] = side, steps[::-1]
                taken |= {choice, *steps}
    return lazy


def _is_narrow(node: Node, phases: dict[Node, Phase], memory: Memory) -> bool:
    if node.op is Op.INPUT and node.level == 1:
        return memory.locate(node.detail).kind in (BYTE, SHORT)
    if node.op not in _NARROW or (node.op is Op.LOOK_UP and len(node.detail) > SHORT_TABLE):
        return False
    is_early = all(one.level == 0 or phases[one].is_narrow for one in node.operands)
    return is_early and all(map(narrow_kind, (node, *node.operands)))


def _is_shuffled(node: Node, phases: dict[Node, Phase]) -> bool:
    """A byte that follows from one other takes a single shuffle, however it was written."""
    if (
        node.basis is None
        or (node.is_truth and node.op in TRUTHS)
        or not phases[node.basis].is_narrow
    ):
        return False
    is_long = node.op is Op.QUOTIENT or any(one.basis is not None for one in node.operands)
    return (
        is_long and phases[node].is_narrow and narrow_kind(node) == narrow_kind(node.basis) == BYTE
    )


def _if_stale(playout: Phase) -> list[str]:
    once = playout.once
    flag = once.emit(f"load i32, ptr {once.address(playout.memory.locate(('scene', 'is_stale')))}")
    test = f"br i1 {once.emit(f'icmp ne i32 {flag}, 0')}, label %stale, label %fresh"
    return [test, "stale:", *playout.loop(), "br label %fresh", "fresh:"]
