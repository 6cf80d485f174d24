"""Code generation: writes a routine's graph as one function of LLVM IR.

    void routine(game, frame, data):
        what is the same in all lanes
        at the first call: a loop for each lookup table, which fills it
        if a playout has begun: a loop over the lanes, for what stays the same during it
        a loop over the lanes, for small integers
        a loop over the lanes, for doubles
        for `allow` and `backup`: those two again, for each place in the child list
        for `select` and `final`: one to three loops over the children

`game` and `frame` are the engine's structs. `data` holds the keywords, tables and scratch rows.
"""

from sushisweep.cards import MAX_PLAYERS
from sushisweep.heuristics.machine.child_loop import Scoring, score_children
from sushisweep.heuristics.machine.deferral import in_two_passes
from sushisweep.heuristics.machine.fixed_point import in_fixed_point
from sushisweep.heuristics.machine.loops import Loop, Shared
from sushisweep.heuristics.machine.memory import Memory
from sushisweep.heuristics.machine.place_loop import over_all_places
from sushisweep.heuristics.machine.scheduling import Schedule, Stage
from sushisweep.heuristics.machine.table_loop import TableLoop
from sushisweep.heuristics.machine.vectors import (
    BYTE,
    INT,
    Module,
    Processor,
    scalar_literal,
)
from sushisweep.heuristics.symbolic.graph import Node, Varies
from sushisweep.heuristics.symbolic.inputs import ANY, Outputs, Place
from sushisweep.heuristics.symbolic.intervals import Interval


def generate_code(
    outputs: Outputs, processor: Processor, memory: Memory, calling_convention: str
) -> str:
    places, nodes = zip(*outputs, strict=True)
    results = dict(zip(places, in_fixed_point(list(nodes)), strict=True))
    child_failed = results.pop(("child", "failed"))
    by_place = {place: results.pop(place) for place in places if _is_by_place(place)}
    passes: list[Scoring] = []
    if ("child", "select") in results:
        passes = in_two_passes(Scoring(results.pop(("child", "select")), child_failed))
    elif ("child", "final") in results:
        passes = [Scoring(results.pop(("child", "final")), child_failed, keeps_all=True)]
    seats = Interval(0, MAX_PLAYERS - 1, is_integer=True)
    mover = child_failed.graph.input(("frame", "mover"), seats, Varies.SEAT)
    roots = [mover, *results.values(), *by_place.values()]
    roots += [node for scoring in passes for node in scoring.roots] or [child_failed]

    shared = Shared(Module(processor), memory, Schedule(roots, processor))
    once = Loop(Stage.ONCE, shared, width=1)
    playout = Loop(Stage.PLAYOUT, shared, width=2 * processor.doubles_per_vector)  # as for floats
    narrow, wide = Loop(Stage.NARROW, shared), Loop(Stage.WIDE, shared)
    playout.seat = mover
    once.emit_body(shared.schedule.body(Stage.ONCE))
    filling = _fill_tables(shared)
    for loop in (playout, narrow, wide):
        loop.emit_body(shared.schedule.body(loop.stage))
    for place, node in results.items():
        _store_output(shared, place, node, mover)

    # These come first, because they tell the other loops what to keep for them.
    for_children = over_all_places(shared, by_place, child_failed) if by_place else []
    for_children += score_children(shared, *passes) if passes else []
    loops = [
        *filling,
        *_once_per_playout(playout),
        *narrow.over_all_lanes(),
        *wide.over_all_lanes(in_use=memory.locate(("frame", "active"))),
        *for_children,
    ]
    return _module_text(shared.module, [*once.lines, *loops], calling_convention)


def _is_by_place(place: Place) -> bool:
    return place[1] == "children" and ANY in place


def _store_output(shared: Shared, place: Place, node: Node, mover: Node) -> None:
    """A place with ANY has a row for each seat, which lasts until the next playout."""
    location, stage = shared.memory.locate(place), shared.schedule.stages.get(node, Stage.ONCE)
    lasts = stage is Stage.PLAYOUT or not node.varies & ~(Varies.KEYWORD | Varies.SEAT)
    if ANY in place and lasts:
        stage = Stage.PLAYOUT
    elif location.type == BYTE and stage in (Stage.ONCE, Stage.NARROW):
        stage = Stage.NARROW
    else:
        stage = Stage.WIDE
    shared.loops[stage].store_output(location, node, mover if ANY in place else None)


def _fill_tables(shared: Shared) -> list[str]:
    """The data starts as zeros, and so does the flag that says that this is done."""
    tables = dict.fromkeys(lookup.table for lookup in shared.schedule.lookups.values())
    if not tables:
        return []
    once = shared.loops[Stage.ONCE]
    flag = once.address(shared.memory.allocate_rows(INT))
    lines = [f"store i32 1, ptr {flag}"]
    for number, table in enumerate(tables):
        lines += TableLoop(f"fill{number}", table, shared).over_all_keys()
    return once.only_if(f"icmp eq i32 {once.emit(f'load i32, ptr {flag}')}, 0", lines)


def _once_per_playout(playout: Loop) -> list[str]:
    """The engine sets a flag at a playout's first call for each seat."""
    once = playout.once
    flag = once.emit(f"load i32, ptr {once.address(once.memory.locate(('frame', 'is_stale')))}")
    return once.only_if(f"icmp ne i32 {flag}, 0", playout.over_all_lanes())


def _module_text(module: Module, body: list[str], calling_convention: str) -> str:
    """linking.py appends the attributes #0, which depend on the operating system."""
    lines = list(module.declarations)
    for (table, type), name in module.tables.items():
        entries = ", ".join(scalar_literal(entry, type) for entry in table)
        lines.append(f"{name} = private constant [{len(table)} x {type}] [{entries}]")
    parameters = "ptr noalias %game, ptr noalias %frame, ptr noalias %data"
    lines.append(f"define {calling_convention} void @routine({parameters}) #0 {{")
    return "\n".join([*lines, *body, "ret void", "}"])
