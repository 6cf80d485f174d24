"""The loop that scores the children of each lane's node, four at a time, straight from the tree."""

from sushisweep.heuristics.machine.facts import ANY
from sushisweep.heuristics.machine.graph import Node, Op
from sushisweep.heuristics.machine.phases import Memory, Phase, Row
from sushisweep.heuristics.machine.vectors import (
    DOUBLE,
    INT,
    LONG,
    SHORT,
    TRUTH,
    Code,
    Value,
)
from sushisweep.heuristics.purposes import CHOICE_RANGE, MARK_BITS, QUAD

_NOT_ZERO = 1e-300  # a marked 0 is subnormal, and some libraries make the processor drop those


class Children(Phase):
    """A lane's own numbers are spread over its children."""

    def __init__(self, code: Code, memory: Memory, once: Phase) -> None:
        super().__init__("children", QUAD, code, memory, once)
        quads, fields = once.address(memory.locate(("scene", "quads"))), {}
        self._size = once.emit(
            f"load i64, ptr {once.address(memory.locate(('scene', 'quad_count')))}"
        )
        for name in ("edge", "lane", "ties", "place"):
            row = memory.locate(("quad", name))
            indices = f"i64 {self.counter}, i64 {row.offset}"
            start = self.emit(f"getelementptr [{row.stride} x i8], ptr {quads}, {indices}")
            fields[name] = self.emit(
                f"zext {row.kind} {self.emit(f'load {row.kind}, ptr {start}')} to i64"
            )
        self.lane, self._ties, self._place = fields["lane"], fields["ties"], fields["place"]
        self._pointers = {
            name: self.emit(
                f"getelementptr float, ptr {self._pointer(once, name)}, i64 {fields['edge']}"
            )
            for name in ("page", "extras")
        }

    def _pointer(self, once: Phase, name: str) -> str:
        return once.emit(f"load ptr, ptr {once.address(self.memory.locate(('scene', name)))}")

    def load(self, row: Row, *index: Node) -> Value:
        one = self.emit(f"load <1 x {row.kind}>, ptr {self.address(row, *index)}, align 1")
        return Value(self.emit(self.spread_of(one, row.kind)), row.kind)

    def _of_children(self, *place: str) -> Value:
        row = self.memory.locate(place)
        start = self.emit(f"getelementptr i8, ptr {self._pointers[row.pointer]}, i64 {row.offset}")
        return Value(self.emit(f"load {self.vector(row.kind)}, ptr {start}, align 1"), row.kind)

    def _amaf(self, name: str) -> Value:
        """From the row of each child's card."""
        row, found = self.memory.locate(("scene", name, 0, ANY)), "poison"
        own = self.emit(
            f"load i32, ptr {self.address(self.memory.locate(('scene', 'node', 'amaf_start')))}"
        )
        start = self.emit(f"getelementptr float, ptr {self.address(row)}, i32 {own}")
        for child in range(QUAD):
            offset = self.memory.locate(("extras", "card", child)).offset
            card = self.emit(f"getelementptr i8, ptr {self._pointers['extras']}, i64 {offset}")
            index = self.emit(f"load i32, ptr {card}")
            place = self.emit(f"getelementptr [{row.stride} x i8], ptr {start}, i32 {index}")
            entry = self.emit(f"load {row.kind}, ptr {place}")
            found = self.emit(
                f"insertelement {self.vector(row.kind)} {found}, {row.kind} {entry}, i32 {child}"
            )
        return Value(found, row.kind)

    def read(self, node: Node) -> Value:
        if node.detail[0] != "child":
            return (
                self._amaf(node.detail[1])
                if node.detail[0] == "amaf"
                else self._of_children(*node.detail)
            )
        choice = self.with_number("urem", self._of_children("page", "link").name, CHOICE_RANGE)
        if node.detail[1] == "choice":
            return Value(choice, INT)
        # Each set of choices is shifted so that the child's own bit becomes the sign.
        name = {"is_offered": "offered", "is_pair": "pairs"}[node.detail[1]]
        offered = self.load(self.memory.locate(("scene", "node", name))).name
        as_sign = self.binary(
            "shl", INT, offered, self.with_number("xor", choice, CHOICE_RANGE - 1)
        )
        return Value(
            self.binary("icmp slt", LONG, self.cast("sext", as_sign, INT, LONG), "zeroinitializer"),
            TRUTH,
        )

    def put(self, name: str, node: Node) -> None:
        if name == "failed":
            bits = self.emit(f"bitcast {self.vector(TRUTH)} {self.get(node, TRUTH)} to i{QUAD}")
            offset = self.memory.locate(("scene", "failed_quads")).offset
            start = self.emit(f"getelementptr i8, ptr %scene, i64 {offset}")
            place = self.emit(f"getelementptr i8, ptr {start}, i64 {self.counter}")
            self.lines.append(f"store i8 {self.emit(f'zext i{QUAD} {bits} to i8')}, ptr {place}")
            return
        own, score = self.vector(DOUBLE), self.get(node, DOUBLE)
        start = self.emit(
            f"getelementptr i8, ptr %scene, i64 {self.memory.locate(('scene', 'scores')).offset}"
        )
        index = self._place if name == "select" else self.counter
        place = self.emit(f"getelementptr {own}, ptr {start}, i64 {index}")
        score = self._marked(score) if name == "select" else score
        with self.unbroken():  # two turns may have one lane
            if name == "select":
                top = self.emit(f"load {own}, ptr {place}, align 1")
                score = self.select(self.compare(Op.LESS, DOUBLE, top, score), DOUBLE, score, top)
            self.lines.append(
                f"store volatile {own} {score}, ptr {place}, align 1"
            )  # and not masked

    def _marked(self, score: str) -> str:
        """Its last bits are random ones, which break ties, and then the child's number."""
        start = self.emit(
            f"getelementptr i8, ptr %scene, i64 {self.memory.locate(('scene', 'ties')).offset}"
        )
        place = self.emit(f"getelementptr i16, ptr {start}, i64 {self._ties}")
        mark = self.cast(
            "zext", self.emit(f"load {self.vector(SHORT)}, ptr {place}, align 1"), SHORT, LONG
        )
        bits = self.cast(
            "bitcast",
            self.binary("fadd", DOUBLE, score, self.literal(_NOT_ZERO, DOUBLE)),
            DOUBLE,
            LONG,
        )
        kept = self.with_number("and", bits, -(1 << MARK_BITS), LONG)
        return self.cast("bitcast", self.binary("or", LONG, kept, mark), LONG, DOUBLE)

    def loop(self, watched: Row | None = None) -> list[str]:
        return self.counted_loop(1, self._size, [], self.lines)
