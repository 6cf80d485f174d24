"""The loop that scores the children of each lane's node, four at a time, straight from the tree."""

from sushisweep.heuristics.machine.graph import Node, Op
from sushisweep.heuristics.machine.phases import Memory, Phase, Row, counted_loop
from sushisweep.heuristics.machine.vectors import BITS, DOUBLE, INT, LONG, TRUTH, Code, Value
from sushisweep.heuristics.purposes import CHILD_BITS, CHOICE_RANGE, EMPTY, QUAD, TIE_BITS

_NOT_ZERO = 1e-300  # a marked 0 is subnormal, and some libraries make the processor drop those


class Children(Phase):
    """A lane's own numbers are spread over its children."""

    def __init__(self, code: Code, memory: Memory, once: Phase) -> None:
        super().__init__("children", QUAD, code, memory, once)
        quads = once.address(memory.locate(("scene", "quads", 0, "edge")))
        self._size = once.emit(
            f"load i64, ptr {once.address(memory.locate(('scene', 'quad_count')))}"
        )
        fields = {}
        for name in ("edge", "lane", "first", "amaf"):
            row = memory.locate(("quad", name))
            start = self.emit(
                f"getelementptr [{row.stride} x i8], ptr {quads}, i64 %quad, i64 {row.offset}"
            )
            fields[name] = self.emit(f"zext i32 {self.emit(f'load i32, ptr {start}')} to i64")
        self.lane, self._first = fields["lane"], fields["first"]
        for name, number in (("page", "edge"), ("extras", "edge"), ("amaf", "amaf")):
            self.lines.append(
                f"%{name} = getelementptr float, ptr {self._pointer(once, name)}, i64 {fields[number]}"
            )

    def _pointer(self, once: Phase, name: str) -> str:
        return once.emit(f"load ptr, ptr {once.address(self.memory.locate(('scene', name)))}")

    def load(self, row: Row, *index: Node) -> Value:
        one = self.emit(f"load <1 x {row.kind}>, ptr {self.address(row, *index)}, align 1")
        return Value(self.emit(self.spread_of(one, row.kind)), row.kind)

    def _of_children(self, *place: str) -> Value:
        row = self.memory.locate(place)
        start = self.emit(f"getelementptr i8, ptr %{row.pointer}, i64 {row.offset}")
        if row.pointer == "amaf":
            return self.gather(start, row.kind, self._of_children("extras", "card").name, row.count)
        return Value(self.emit(f"load {self.vector(row.kind)}, ptr {start}, align 1"), row.kind)

    def read(self, node: Node) -> Value:
        if node.detail[0] != "child":
            return self._of_children(*node.detail)
        choice = self.with_number("urem", self._of_children("page", "link").name, CHOICE_RANGE)
        if node.detail[1] == "choice":
            return Value(choice, INT)
        offered = self.load(self.memory.locate(("scene", "node", "offered"))).name
        bit = self.with_number("and", self.binary("lshr", INT, offered, choice), 1)
        total = self.convert(self._of_children("page", "total"), DOUBLE)
        is_there = self.compare(Op.LESS, DOUBLE, self.literal(EMPTY / 2, DOUBLE), total)
        return Value(
            self.binary("and", TRUTH, self.convert(Value(bit, INT), TRUTH), is_there), TRUTH
        )

    def put(self, name: str, node: Node) -> None:
        if name == "failed":
            bits = self.emit(f"bitcast {self.vector(TRUTH)} {self.get(node, TRUTH)} to i{QUAD}")
            has_failed, place = (
                self.emit(f"icmp ne i{QUAD} {bits}, 0"),
                self.address(self.memory.locate(("scene", "failed"))),
            )
            self.lines += [
                f"br i1 {has_failed}, label %failed, label %passed, !prof !{{!\"branch_weights\", i32 1, i32 999}}",
                "failed:", f"store i8 1, ptr {place}", "br label %passed", "passed:",
            ]  # fmt: skip
            return
        own, score = self.vector(DOUBLE), self.get(node, DOUBLE)
        row = self.memory.locate(("scene", "scores" if name == "final" else "tops"))
        start = self.emit(f"getelementptr i8, ptr %scene, i64 {row.offset}")
        place = self.emit(
            f"getelementptr {own}, ptr {start}, i64 {'%quad' if name == 'final' else self.lane}"
        )
        if name == "select":
            top, score = self.emit(f"load {own}, ptr {place}, align 1"), self._marked(score)
            score = self.select(self.compare(Op.LESS, DOUBLE, top, score), DOUBLE, score, top)
        self.lines.append(f"store {own} {score}, ptr {place}, align 1")

    def _marked(self, score: str) -> str:
        """Its last bits are random ones, which break ties, and then the child's number."""
        first = self.emit(
            f"insertelement <1 x i32> poison, i32 {self.emit(f'trunc i64 {self._first} to i32')}, i32 0"
        )
        steps = f"<{', '.join(f'i32 {child}' for child in range(QUAD))}>"
        number = self.binary("add", INT, self.emit(self.spread_of(first, INT)), steps)
        luck = self.hashed(self.load(self.memory.locate(("scene", "bits"))).name, number)
        tie = self.with_number(
            "shl", self.with_number("lshr", luck, BITS[INT] - TIE_BITS), CHILD_BITS
        )
        mark = self.cast("zext", self.binary("or", INT, tie, number), INT, LONG)
        bits = self.cast(
            "bitcast",
            self.binary("fadd", DOUBLE, score, self.literal(_NOT_ZERO, DOUBLE)),
            DOUBLE,
            LONG,
        )
        kept = self.with_number("and", bits, -(1 << TIE_BITS + CHILD_BITS), LONG)
        return self.cast("bitcast", self.binary("or", LONG, kept, mark), LONG, DOUBLE)

    def loop(self, watched: Row | None = None) -> list[str]:
        return counted_loop(self.name, "%quad", 1, self._size, self.lines)
