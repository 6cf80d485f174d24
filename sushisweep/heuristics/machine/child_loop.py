"""Emits the loop that scores children for `select` and `final`, straight from the tree's memory.

Its vectors run over children, and not over lanes. The engine lists the work as *quads*: groups of
four children of one lane's node, which lie side by side in the tree. Each iteration takes a quad,
or two with AVX-512, and broadcasts its lane's own values to the four children.
`engine/call_frame.py` has the structs.

Work in single precision has a loop of its own before that, whose vectors hold twice as many.
The second pass of deferral.py has a list of the same form, in which each entry is one child.
"""

from collections.abc import Callable
from typing import NamedTuple

from sushisweep.heuristics.machine.loops import Loop, Shared
from sushisweep.heuristics.machine.memory import Location
from sushisweep.heuristics.machine.scheduling import Stage
from sushisweep.heuristics.machine.vectors import (
    BITS,
    BOOL,
    BYTE,
    DOUBLE,
    FLOAT,
    INT,
    LONG,
    SHORT,
    ZEROS,
    Register,
)
from sushisweep.heuristics.purposes import CHOICE_RANGE, QUAD, SLOTS, TIE_BREAK_BITS
from sushisweep.heuristics.symbolic.graph import PER_CHILD, Node, in_dependency_order
from sushisweep.heuristics.symbolic.inputs import ANY, Place
from sushisweep.heuristics.symbolic.opcodes import SINGLE

# A score of 0 with tie-breaking bits would be subnormal, and some libraries set the processor to
# treat such numbers as 0. So this is added to every score.
_KEEPS_NORMAL = 1e-300
# For each set of a quad's children, as bits, a row of the children with the set's members first.
_MEMBERS_FIRST = [
    child
    for members in range(2**QUAD)
    for has_bit in (1, 0)
    for child in range(QUAD)
    if members >> child & 1 == has_bit
]


class Scoring(NamedTuple):
    """One pass over the children."""

    score: Node
    failed: Node
    is_put_off: Node | None = None  # to the next pass
    keeps_all: bool = False  # and not only each lane's best scores

    @property
    def roots(self) -> list[Node]:
        return [self.score, self.failed] + ([] if self.is_put_off is None else [self.is_put_off])


def score_children(shared: Shared, first: Scoring, second: Scoring | None = None) -> list[str]:
    most_children = shared.memory.locate(("frame", "scores")).rows
    singles = {
        node: shared.memory.allocate_table(most_children, FLOAT)
        for node in _last_singles(first.roots)
    }
    lines = []
    if singles:
        width = 2 * shared.module.processor.doubles_per_vector
        lines += _ChildLoop(shared, "singles", "quads", QUAD, width).store_singles(singles)
    lines += _ChildLoop(shared, "first", "quads", QUAD).score(first, singles)
    if second:
        lines += _ChildLoop(shared, "second", "put_off", 1).score(second, {})
    return lines


def _last_singles(roots: list[Node]) -> list[Node]:
    """The children's numbers in single precision that the rest of the work reads."""
    singles = {
        node
        for node in in_dependency_order(roots)
        if node.detail == SINGLE and node.level == PER_CHILD and not node.is_bool
    }
    rest = in_dependency_order(roots, without=singles)
    read = dict.fromkeys([*roots, *(operand for node in rest for operand in node.operands)])
    return [node for node in read if node in singles]


class _Entry(NamedTuple):
    """The registers with one entry of the list of work."""

    address: str
    edge: str
    ties: str
    lane: str
    place: str


class _ChildLoop(Loop):
    takes_whole_rows = False

    def __init__(self, shared: Shared, name: str, work: str, span: int, width: int = 0) -> None:
        """`work` names its list, and `span` is the number of children in each of its entries."""
        super().__init__(Stage.CHILDREN, shared, name, width)
        self._work = work
        self._span = span
        self._count = f"%{name}.count"
        self._entries = [self._read_entry(number) for number in range(self.width // span)]

    def _read_entry(self, number: int) -> _Entry:
        index = self.emit(f"add i64 {self.counter}, {number}")
        address = self._in_frame((self._work, "entries"), LONG, index)
        fields = []
        for name in _Entry._fields[1:]:
            location = self.memory.locate(("quad", name))
            field = self.emit(f"getelementptr i8, ptr {address}, i64 {location.offset}")
            value = self.emit(f"load {location.type}, ptr {field}")
            fields.append(self.emit(f"zext {location.type} {value} to i64"))
        return _Entry(address, *fields)

    def _in_frame(self, path: Place, type: str, index: str) -> str:
        """The address of an item of an array."""
        offset = self.memory.locate(("frame", *path)).offset
        start = self.emit(f"getelementptr i8, ptr %frame, i64 {offset}")
        return self.emit(f"getelementptr {type}, ptr {start}, i64 {index}")

    def _in_tree(self, entry: _Entry, place: Place) -> str:
        location = self.memory.locate(place)
        start = self.once.load_number("ptr", ("frame", location.pointer))
        first = self.emit(f"getelementptr float, ptr {start}, i64 {entry.edge}")
        if location.type == BYTE:  # the edge has counted its slot in floats, so step back
            slot = self.emit(f"urem i64 {entry.edge}, {SLOTS}")
            excess = self.emit(f"mul i64 {slot}, {(BITS[BYTE] - BITS[FLOAT]) // 8}")
            first = self.emit(f"getelementptr i8, ptr {first}, i64 {excess}")
        return self.emit(f"getelementptr i8, ptr {first}, i64 {location.offset}")

    # Vectors from the entries' parts

    def _joined(self, type: str, addresses: list[str], length: int) -> Register:
        """Loads `length` numbers at each address, and repeats them to fill an equal share."""
        parts = [self.emit(f"load <{length} x {type}>, ptr {at}, align 1") for at in addresses]
        share = self.width // len(parts)
        if length < share:
            parts = [self.rearrange(type, length, part, part, [0] * share) for part in parts]
        while len(parts) > 1:
            pairs = zip(parts[::2], parts[1::2], strict=True)
            parts = [self.rearrange(type, share, *pair, range(2 * share)) for pair in pairs]
            share *= 2
        return Register(parts[0], type)

    def _for_each_child(self, type: str, address_of: Callable[[_Entry, int], str]) -> Register:
        result = "poison"
        for element in range(self.width):
            address = address_of(self._entries[element // self._span], element % self._span)
            result = self.insert(result, type, self.emit(f"load {type}, ptr {address}"), element)
        return Register(result, type)

    def _part(self, type: str, vector: str, number: int) -> str:
        """The elements that belong to one entry."""
        elements = range(number * self._span, (number + 1) * self._span)
        return self.rearrange(type, self.width, vector, vector, elements)

    # Inputs

    def load(self, location: Location, index: Node | None = None) -> Register:
        """Each lane's value, for all its children."""
        addresses = [self.address(location, index, entry.lane) for entry in self._entries]
        return self._joined(location.type, addresses, 1)

    def load_input(self, node: Node) -> Register:
        if self._schedule.stages[node] is not Stage.CHILDREN:
            return super().load_input(node)
        match node.detail:
            case ("amaf", name):
                return self._load_amaf(name)
            case ("child", "choice"):
                return Register(self._choices(), INT)
            case ("child", "is_offered"):
                return self._is_choice_in("offered")
            case ("child", "is_pair"):
                return self._is_choice_in("pairs")
            case ("own_fields", number):
                return self._load_own_field(number)
            case ("frame" | "game", *_):
                return self._load_from_rows(self.memory.locate(node.detail), *node.operands)
        return self._load_from_tree(node.detail)

    def _load_from_tree(self, place: Place) -> Register:
        addresses = [self._in_tree(entry, place) for entry in self._entries]
        return self._joined(self.memory.locate(place).type, addresses, self._span)

    def _index_of_child(self, entry: _Entry, child: int, name: str) -> str:
        place = "page", name, child
        type = self.memory.locate(place).type
        number = self.emit(f"load {type}, ptr {self._in_tree(entry, place)}")
        return self.emit(f"zext {type} {number} to i64")

    def _word_of_lane(self, entry: _Entry, place: Place) -> str:
        address = self.address(self.memory.locate(place), lane=entry.lane)
        return self.emit(f"zext i32 {self.emit(f'load i32, ptr {address}')} to i64")

    def _load_from_rows(self, rows: Location, index: Node) -> Register:
        """Each child reads its lane in a row of its own."""
        indices = iter(self.elements(self.clamp_index(self.operand(index, INT), rows.rows)))

        def address_of(entry: _Entry, _: int) -> str:
            start = self.address(rows, lane=entry.lane)
            return self.emit(
                f"getelementptr [{rows.stride} x i8], ptr {start}, i64 {next(indices)}"
            )

        return self._for_each_child(rows.type, address_of)

    def _load_own_field(self, number: int) -> Register:
        """These are stored by choice; see `OwnFields` in engine/search/tree.py."""
        values = self.once.load_number("ptr", ("frame", "own_fields", "values"))
        stride = self.once.load_number("i64", ("frame", "own_fields", "stride"))
        offset = self.once.emit(f"mul i64 {stride}, {number}")
        field = self.once.emit(f"getelementptr double, ptr {values}, i64 {offset}")

        def address_of(entry: _Entry, child: int) -> str:
            page = self._word_of_lane(entry, ("frame", "visit", "page"))
            start = self.emit(f"getelementptr [{SLOTS} x double], ptr {field}, i64 {page}")
            link = self._index_of_child(entry, child, "link")
            choice = self.emit(f"urem i64 {link}, {CHOICE_RANGE}")
            return self.emit(f"getelementptr double, ptr {start}, i64 {choice}")

        return self._for_each_child(DOUBLE, address_of)

    def _load_amaf(self, name: str) -> Register:
        """Gathers the entry for each child's card from the table of the seat that moves."""
        table = self.memory.locate(("frame", name, 0, ANY))

        def address_of(entry: _Entry, child: int) -> str:
            first = self._word_of_lane(entry, ("frame", "node", "amaf_start"))
            start = self.address(table, lane=first)
            card = self._index_of_child(entry, child, "card")
            return self.emit(f"getelementptr [{table.stride} x i8], ptr {start}, i64 {card}")

        return self._for_each_child(table.type, address_of)

    def _choices(self) -> str:
        links = self._load_from_tree(("page", "link")).name
        return self.with_constant("urem", INT, links, CHOICE_RANGE)

    def _is_choice_in(self, bit_set: str) -> Register:
        """Shifts the node's set of choices so that each child's own bit becomes the sign bit."""
        choices = self._choices()
        bits = self.load(self.memory.locate(("frame", "node", bit_set))).name
        distances = self.with_constant("xor", INT, choices, CHOICE_RANGE - 1)  # 31 - choice
        signs = self.binary("shl", INT, bits, distances)
        return Register(self.binary("icmp slt", INT, signs, ZEROS), BOOL)

    # Outputs

    def _address_of_singles(self, row: Location) -> str:
        start = self.once.address(row)
        return self.emit(f"getelementptr [{QUAD} x {FLOAT}], ptr {start}, i64 {self.counter}")

    def store_singles(self, singles: dict[Node, Location]) -> list[str]:
        self.emit_body(self._schedule.body(Stage.CHILDREN, list(singles)))
        for node, row in singles.items():
            value, address = self.operand(node, FLOAT), self._address_of_singles(row)
            self.lines.append(f"store {self.vector(FLOAT)} {value}, ptr {address}, align 1")
        return self._over_all_entries()

    def score(self, scoring: Scoring, singles: dict[Node, Location]) -> list[str]:
        """`singles` has the rows that `store_singles` has filled."""
        for node, row in singles.items():
            address = self._address_of_singles(row)
            value = self.emit(f"load {self.vector(FLOAT)}, ptr {address}, align 1")
            self._results[node] = Register(value, FLOAT)
        self.emit_body(self._schedule.body(Stage.CHILDREN, scoring.roots, known=singles))
        scores = self.operand(scoring.score, DOUBLE)
        if scoring.keeps_all:
            address = self._in_frame(("scores",), f"[{QUAD} x double]", self.counter)
            self.lines.append(f"store {self.vector(DOUBLE)} {scores}, ptr {address}, align 1")
        else:
            self._keep_best_scores(self._with_tie_breaks(scores))
        head = []
        if not scoring.failed.is_always(0):
            self._flag_lanes(scoring.failed)
        if scoring.is_put_off is not None:
            self.interleaving = 1  # writing the list already fills the waits for divisions
            head.append(f"store i64 0, ptr {self._count_address('put_off')}")
            self._put_off(scoring.is_put_off)
        return head + self._over_all_entries()

    def _over_all_entries(self) -> list[str]:
        body, self.lines = self.lines, []
        self._pad_list()
        loop = self.counted_loop(len(self._entries), self._count, [], body)
        head = [f"{self._count} = load i64, ptr {self._count_address(self._work)}"]
        return head + self.only_if(f"icmp ne i64 {self._count}, 0", self.lines + loop)

    def _pad_list(self) -> None:
        """The last iteration may pass the list's end. There it finds the first entry again."""
        entries = self._work, "entries"
        first = self.emit(f"load i64, ptr {self._in_frame(entries, LONG, '0')}")
        end = self._in_frame(entries, LONG, self._count)
        for number in range(len(self._entries) * self.interleaving - 1):
            address = self.emit(f"getelementptr i64, ptr {end}, i64 {number}")
            self.lines.append(f"store i64 {first}, ptr {address}")

    def _count_address(self, work: str) -> str:
        return self.once.address(self.memory.locate(("frame", work, "count")))

    def _bits_of(self, predicate: Node) -> str:
        flags = self.operand(predicate, BOOL)
        bits = self.emit(f"bitcast {self.vector(BOOL)} {flags} to i{self.width}")
        return self.emit(f"zext i{self.width} {bits} to i64")

    def _flag_lanes(self, failed: Node) -> None:
        bits = self._bits_of(failed)
        with self.indivisible():  # two interleaved iterations may have the same lane
            for number, entry in enumerate(self._entries):
                own = self.emit(f"and i64 {bits}, {2**self._span - 1 << number * self._span}")
                address = self._in_frame(("failed",), "i8", entry.lane)
                flags = self.emit(f"trunc i64 {own} to i8")
                flags = self.emit(f"or i8 {flags}, {self.emit(f'load i8, ptr {address}')}")
                self.lines.append(f"store i8 {flags}, ptr {address}")

    def _put_off(self, is_put_off: Node) -> None:
        """Each quad writes four entries at the list's end, which moves past those that count."""
        bits, count_address = self._bits_of(is_put_off), self._count_address("put_off")
        edge, ties = (self.memory.locate(("quad", name)).offset for name in ("edge", "ties"))
        next_child = (1 << 8 * edge) + (1 << 8 * ties)
        table = self.module.table([child * next_child for child in _MEMBERS_FIRST], LONG)
        four = f"<{QUAD} x i64>"
        with self.indivisible():
            count = self.emit(f"load i64, ptr {count_address}")
            for number, entry in enumerate(self._entries):
                shifted = self.emit(f"lshr i64 {bits}, {number * QUAD}")
                members = self.emit(f"and i64 {shifted}, {2**QUAD - 1}")
                row = self.emit(f"getelementptr {four}, ptr {table}, i64 {members}")
                offsets = self.emit(f"load {four}, ptr {row}, align 1")
                first = self.emit(f"load <1 x i64>, ptr {entry.address}, align 1")
                firsts = self.rearrange(LONG, 1, first, first, [0] * QUAD)
                children = self.emit(f"add {four} {firsts}, {offsets}")
                end = self._in_frame(("put_off", "entries"), LONG, count)
                self.lines.append(f"store {four} {children}, ptr {end}, align 1")
                size = self.emit(f"call i64 @llvm.ctpop.i64(i64 {members})")
                count = self.emit(f"add i64 {count}, {size}")
            self.lines.append(f"store i64 {count}, ptr {count_address}")
        self.module.declarations["declare i64 @llvm.ctpop.i64(i64)"] = None

    def _keep_best_scores(self, scores: str) -> None:
        """A lane has one row of results, with the maximum over all its entries."""
        part_type = f"<{self._span} x double>"
        with self.indivisible():
            for number, entry in enumerate(self._entries):
                address = self._in_frame(("scores",), f"[{QUAD} x double]", entry.place)
                own = self._part(DOUBLE, scores, number)
                best = self.emit(f"load {part_type}, ptr {address}, align 1")
                test = self.emit(f"fcmp olt {part_type} {best}, {own}")
                sides = f"{part_type} {own}, {part_type} {best}"
                best = self.emit(f"select <{self._span} x i1> {test}, {sides}")
                # `volatile` keeps LLVM from making it a masked store, which is slow.
                self.lines.append(f"store volatile {part_type} {best}, ptr {address}, align 1")

    def _with_tie_breaks(self, scores: str) -> str:
        """Replaces each score's lowest bits by a random rank and then the child's index.

        The highest score then breaks ties at random, and says which child it belongs to.
        """
        addresses = [self._in_frame(("ties",), SHORT, entry.ties) for entry in self._entries]
        low_bits = self.cast("zext", self._joined(SHORT, addresses, self._span).name, SHORT, LONG)
        normal = self.with_constant("fadd", DOUBLE, scores, _KEEPS_NORMAL)
        bits = self.cast("bitcast", normal, DOUBLE, LONG)
        high_bits = self.with_constant("and", LONG, bits, -(1 << TIE_BREAK_BITS))
        return self.cast("bitcast", self.binary("or", LONG, high_bits, low_bits), LONG, DOUBLE)
