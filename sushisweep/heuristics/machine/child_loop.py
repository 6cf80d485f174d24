"""Emits the loop that scores children for `select` and `final`, straight from the tree's memory.

Its vectors run over children, and not over lanes. The engine lists the work as *quads*: groups of
four children of one lane's node, which lie side by side in the tree. Each iteration takes a quad,
and broadcasts its lane's own values to the four children. `engine/call_frame.py` has the structs.

The same loop asks `allow`, which is also for untried children. Its quads are four places in the
child list.
"""

from sushisweep.heuristics.machine.loops import Loop, Shared
from sushisweep.heuristics.machine.memory import Location
from sushisweep.heuristics.machine.scheduling import Stage
from sushisweep.heuristics.machine.vectors import (
    BITS,
    BOOL,
    DOUBLE,
    INT,
    LONG,
    SHORT,
    ZEROS,
    Register,
)
from sushisweep.heuristics.purposes import (
    CHOICE_RANGE,
    QUAD,
    SLOTS,
    TIE_BREAK_BITS,
)
from sushisweep.heuristics.symbolic.graph import Node
from sushisweep.heuristics.symbolic.inputs import ANY, Place
from sushisweep.heuristics.symbolic.opcodes import Op
from sushisweep.heuristics.symbolic.tree_facts import MOST_CHOICES

# A score of 0 with tie-breaking bits would be subnormal, and some libraries set the processor to
# treat such numbers as 0. So this is added to every score.
_KEEPS_NORMAL = 1e-300


class ChildLoop(Loop):
    def __init__(self, shared: Shared) -> None:
        super().__init__(Stage.CHILDREN, QUAD, shared)
        self._quads = self.once.address(self.memory.locate(("frame", "quads")))
        self._quad_count = self._load_before_loop("i64", ("frame", "quad_count"))
        first_edge = self._quad_field("edge")
        self.lane = self._quad_field("lane")
        self._tie_breaks = self._quad_field("ties")
        self._result_row = self._quad_field("place")
        self._first_child = {}  # in each of the tree's arrays
        for array in ("page", "extras", "counts"):
            start = self._load_before_loop("ptr", ("frame", array))
            self._first_child[array] = self.emit(
                f"getelementptr float, ptr {start}, i64 {first_edge}"
            )

    def _load_before_loop(self, type: str, place: Place) -> str:
        return self.once.emit(f"load {type}, ptr {self.once.address(self.memory.locate(place))}")

    def _quad_field(self, name: str) -> str:
        location = self.memory.locate(("quad", name))
        indices = f"i64 {self.counter}, i64 {location.offset}"
        address = self.emit(f"getelementptr [{location.stride} x i8], ptr {self._quads}, {indices}")
        value = self.emit(f"load {location.type}, ptr {address}")
        return self.emit(f"zext {location.type} {value} to i64")

    def _frame_field(self, name: str) -> str:
        offset = self.memory.locate(("frame", name)).offset
        return self.emit(f"getelementptr i8, ptr %frame, i64 {offset}")

    # Inputs

    def load(self, location: Location, index: Node | None = None) -> Register:
        """One lane's value, for all its children."""
        type = location.type
        single = self.emit(f"load <1 x {type}>, ptr {self.address(location, index)}, align 1")
        return Register(self.emit(self.broadcast_instruction(single, type)), type)

    def load_input(self, node: Node) -> Register:
        match node.detail:
            case ("amaf", name):
                return self._load_amaf(name)
            case ("child", "choice"):
                return Register(self._choices(), INT)
            case ("child", "is_offered"):
                return self._is_choice_in("offered")
            case ("child", "is_pair"):
                return self._is_choice_in("pairs")
            case ("child", "place"):
                return Register(self._places(), INT)
            case ("own_fields", number):
                return self._load_own_field(number)
            case ("frame", *_):
                return self._load_from_rows(self.memory.locate(node.detail), *node.operands)
        return self._load_from_tree(node.detail)

    def _gather(self, start: str, stride: int, indices: str, type: str) -> Register:
        result = "poison"
        for child in range(QUAD):
            index = self.emit(f"extractelement {self.vector(INT)} {indices}, i32 {child}")
            address = self.emit(f"getelementptr [{stride} x i8], ptr {start}, i32 {index}")
            result = self.insert(result, type, self.emit(f"load {type}, ptr {address}"), child)
        return Register(result, type)

    def _load_from_rows(self, rows: Location, index: Node) -> Register:
        """Each child reads this lane in a row of its own."""
        indices = self.clamp_index(self.operand(index, INT), rows.rows)
        return self._gather(self.address(rows), rows.stride, indices, rows.type)

    def _places(self) -> str:
        """A quad's tie-breaks start at its first child's number in some row of their table."""
        first = self.emit(f"urem i64 {self._tie_breaks}, {MOST_CHOICES}")
        narrow = self.emit(f"trunc i64 {first} to i32")
        single = self.emit(f"bitcast i32 {narrow} to <1 x i32>")
        firsts = self.emit(self.broadcast_instruction(single, INT))
        offsets = ", ".join(f"{INT} {child}" for child in range(QUAD))
        return self.binary("add", INT, firsts, f"<{offsets}>")

    def _load_own_field(self, number: int) -> Register:
        """These are stored by choice; see `OwnFields` in engine/search/tree.py."""
        values = self._load_before_loop("ptr", ("frame", "own_fields", "values"))
        stride = self._load_before_loop("i64", ("frame", "own_fields", "stride"))
        offset = self.once.emit(f"mul i64 {stride}, {number}")
        field = self.once.emit(f"getelementptr double, ptr {values}, i64 {offset}")
        page_address = self.address(self.memory.locate(("frame", "visit", "page")))
        page = self.emit(f"load i32, ptr {page_address}")
        start = self.emit(f"getelementptr [{SLOTS} x double], ptr {field}, i32 {page}")
        return self._gather(start, BITS[DOUBLE] // 8, self._choices(), DOUBLE)

    def _address_in_tree(self, location: Location) -> str:
        start = self._first_child[location.pointer]
        return self.emit(f"getelementptr i8, ptr {start}, i64 {location.offset}")

    def _load_from_tree(self, place: Place) -> Register:
        location = self.memory.locate(place)
        address = self._address_in_tree(location)
        name = self.emit(f"load {self.vector(location.type)}, ptr {address}, align 1")
        return Register(name, location.type)

    def _choices(self) -> str:
        links = self._load_from_tree(("page", "link")).name
        return self.with_constant("urem", INT, links, CHOICE_RANGE)

    def _is_choice_in(self, bit_set: str) -> Register:
        """Shifts the node's set of choices so that each child's own bit becomes the sign bit."""
        choices = self._choices()
        bits = self.load(self.memory.locate(("frame", "node", bit_set))).name
        distances = self.with_constant("xor", INT, choices, CHOICE_RANGE - 1)  # 31 - choice
        signs = self.cast("sext", self.binary("shl", INT, bits, distances), INT, LONG)
        return Register(self.binary("icmp slt", LONG, signs, ZEROS), BOOL)

    def _load_amaf(self, name: str) -> Register:
        """Gathers the entry for each child's card from the table of the seat that moves."""
        table = self.memory.locate(("frame", name, 0, ANY))
        address = self.address(self.memory.locate(("frame", "node", "amaf_start")))
        seat_offset = self.emit(f"load i32, ptr {address}")
        start = self.emit(f"getelementptr float, ptr {self.address(table)}, i32 {seat_offset}")
        result = "poison"
        for child in range(QUAD):
            address = self._address_in_tree(self.memory.locate(("extras", "card", child)))
            card = self.emit(f"load i32, ptr {address}")
            address = self.emit(f"getelementptr [{table.stride} x i8], ptr {start}, i32 {card}")
            entry = self.emit(f"load {table.type}, ptr {address}")
            result = self.insert(result, table.type, entry, child)
        return Register(result, table.type)

    # Outputs

    def store_output(self, name: str, node: Node) -> None:
        if name == "failed":
            if not node.is_always(0):
                self._store_flags(node, "failed_quads")
        elif name == "allow":
            self._store_flags(node, "allowed_quads")
        elif name == "select":
            self._keep_best_scores(node)
        else:
            scores = self.operand(node, DOUBLE)
            self._store_scores(scores, self._scores_address(self.counter))

    def _store_flags(self, predicate: Node, array: str) -> None:
        """A byte for each quad, with a bit for each child."""
        bits = self.emit(f"bitcast {self.vector(BOOL)} {self.operand(predicate, BOOL)} to i{QUAD}")
        flags = self._frame_field(array)
        address = self.emit(f"getelementptr i8, ptr {flags}, i64 {self.counter}")
        byte = self.emit(f"zext i{QUAD} {bits} to i8")
        self.lines.append(f"store i8 {byte}, ptr {address}")

    def _keep_best_scores(self, node: Node) -> None:
        """A lane has one row of results, with the maximum over all its quads."""
        scores = self.operand(node, DOUBLE)
        address = self._scores_address(self._result_row)
        scores = self._with_tie_breaks(scores)
        with self.indivisible():  # two interleaved iterations may have the same lane
            best = self.emit(f"load {self.vector(DOUBLE)}, ptr {address}, align 1")
            is_better = self.compare(Op.LESS, DOUBLE, best, scores)
            self._store_scores(self.select(is_better, DOUBLE, scores, best), address)

    def _scores_address(self, row: str) -> str:
        start = self._frame_field("scores")
        return self.emit(f"getelementptr {self.vector(DOUBLE)}, ptr {start}, i64 {row}")

    def _store_scores(self, scores: str, address: str) -> None:
        """`volatile` keeps LLVM from making it a masked store, which is slow."""
        self.lines.append(f"store volatile {self.vector(DOUBLE)} {scores}, ptr {address}, align 1")

    def _with_tie_breaks(self, scores: str) -> str:
        """Replaces each score's lowest bits by a random rank and then the child's index.

        The highest score then breaks ties at random, and says which child it belongs to.
        """
        table = self._frame_field("ties")
        address = self.emit(f"getelementptr i16, ptr {table}, i64 {self._tie_breaks}")
        tie_breaks = self.emit(f"load {self.vector(SHORT)}, ptr {address}, align 1")
        low_bits = self.cast("zext", tie_breaks, SHORT, LONG)
        normal = self.with_constant("fadd", DOUBLE, scores, _KEEPS_NORMAL)
        bits = self.cast("bitcast", normal, DOUBLE, LONG)
        high_bits = self.with_constant("and", LONG, bits, -(1 << TIE_BREAK_BITS))
        return self.cast("bitcast", self.binary("or", LONG, high_bits, low_bits), LONG, DOUBLE)

    def over_all_quads(self) -> list[str]:
        return self.counted_loop(1, self._quad_count, [], self.lines)
