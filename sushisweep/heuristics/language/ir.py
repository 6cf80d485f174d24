"""The intermediate representation (IR): structured statements, and expressions without loops.

Lowering produces it without types, and type inference returns a typed copy. In that copy, each
call has its own copy of the function that it calls, typed for that call's arguments.

| Operation | Operands | `detail` |
|---|---|---|
| constant | | the value |
| null | | Python's None; a `constant` of None stands for no value at all |
| is_null | any value | |
| not_null | a value that must not be None | |
| variable, keyword | | the name |
| argument | | the name of something that the search passes, such as "game" |
| arithmetic and comparisons | numbers | `IN_PLACE`, if it comes from `+=` or the like |
| random, gauss, gammavariate, betavariate | the shapes, for the last two | |
| require_int | a number that must be an int | |
| bool, not, and, or | any value for `bool`, and bools for the rest | |
| conditional | a test, and the values if it is true and false | |
| field | a game, a seat or the like | the attribute's name |
| set_field | a child and a number | the name of one of the file's own fields |
| after | a seat and a card | |
| list | the items | "list" or "tuple" |
| dict | keys and values in turn | for a Counter or a defaultdict, see `Type.missing` |
| copy | a sequence | the kind of the copy, or "view" for a tuple that stands for a view |
| keys, len | a container | |
| range | the start and the end; only a `for` reads it | the step |
| index, has | a container and a key | |
| get | a container, a key and a default | |
| append, store | a container, for `store` a key, and the value | |
| delete | a container and a key | |
| text | a text, and more texts or ints | a name in `TEXT_FUNCTIONS` |
| unpack | a sequence | the length that it must have |
| call | the arguments | the `Function` |
| print | its parts, each a `format`, or in a message a constant | a message's parts as written |
| format | a value | the format specification |
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, get_args

from sushisweep.heuristics.language.types import Type

Arithmetic = Literal["+", "-", "*", "/", "//", "%", "**", "negative", "abs", "min", "max"]
Conversion = Literal["int", "float", "round", "floor", "ceil", "require_int"]
Exponential = Literal["sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "tanh"]
Trigonometric = Literal["sin", "cos", "atan2"]
Draw = Literal["random", "gauss", "gammavariate", "betavariate"]
Comparison = Literal["<", "<=", ">", ">=", "==", "!="]
Logic = Literal["bool", "not", "and", "or", "conditional", "is_null", "not_null"]
Construction = Literal["list", "dict", "copy", "keys", "range"]
Access = Literal["field", "after", "len", "index", "get", "has", "unpack"]
Change = Literal["append", "store", "delete", "set_field"]
Leaf = Literal["constant", "null", "variable", "keyword", "argument"]
# What these mean depends on their operands' types, so type inference replaces them.
Untyped = Literal[
    "prelude",  # a call of the prelude's function that `detail` names
    "is",
    "is not",
    "iterable",  # what a `for` reads; `detail` says whether the order matters
    "indexable",  # the same, as something that can be indexed and read twice
    "require_sequence",  # a list or a tuple; `detail` says what needs one
    "same_kind_as",  # the first operand, as the second's kind of sequence
    "view",  # the keys, values or items that were read from the second operand
    "extend",
    "method",  # of the first operand; `detail` is its name
    "slice",  # of a sequence or a text, from the second operand to the third
    "backwards",  # `[::-1]`
    "&",
    "|",
    "spread",  # the items that `*` passes to a call
    "has_length",  # whether they are as many as `detail`
    "columns",  # `zip(*rows)`
    "str",
    "error",  # stands for an expression whose mistake has been recorded
]
Op = (
    Leaf
    | Arithmetic
    | Conversion
    | Exponential
    | Trigonometric
    | Draw
    | Comparison
    | Logic
    | Construction
    | Access
    | Change
    | Literal["comb", "text", "call", "print", "format"]
    | Untyped
)
StatementOp = Literal["assign", "do", "if", "for", "return", "break", "continue", "raise", "print"]

IN_PLACE = "in place"
KNOWN_KEY = "known key"  # the `detail` of an index whose key is surely in the dictionary
IN_SET = "in set"  # the `detail` of a change that the prelude makes to a set, as if to a list
CHANGES: tuple[Op, ...] = get_args(Change)
DRAWS: tuple[Op, ...] = get_args(Draw)


@dataclass(eq=False, slots=True)
class Expr:
    op: Op
    args: tuple["Expr", ...] = ()
    detail: Any = None
    line: int = 0  # 0 in the prelude, whose mistakes belong to its caller
    type: Type = field(default_factory=Type)
    site: object = None  # the untyped expression, with the chain of calls that leads to it

    def walk(self) -> Iterator["Expr"]:
        yield self
        for operand in self.args:
            yield from operand.walk()

    def with_type(self, type: Type) -> "Expr":
        return Expr(self.op, self.args, self.detail, self.line, type, self.site)

    def rewritten(self, op: Op, *args: "Expr", detail: Any = None) -> "Expr":
        """Another operation in its place, which has no type yet."""
        return Expr(op, args, detail, self.line, Type(), self.site)


class View(NamedTuple):
    """Python computes the items of a view or generator as they are read. The IR does so at once.

    The two agree if nothing that the items depend on changes in between. This tells the symbolic
    executor what to watch. Other back ends can ignore it.
    """

    items: Expr  # the variable whose list receives them
    late_bound: tuple[str, ...]  # the variables that Python would read with each item


@dataclass(eq=False, slots=True)
class Statement:
    """A "do" evaluates its value for the side effect.

    A "raise" has its message: a constant, or a `print` if it shows values.
    """

    op: StatementOp
    line: int
    value: Expr  # of an `if`, its test; of a `for`, its items
    target: Expr | None = None  # the variable of an assignment or a `for`
    body: list["Statement"] = field(default_factory=list)
    otherwise: list["Statement"] = field(default_factory=list)
    view: View | None = None  # of a `for` that computes the items of a view or generator
    is_while: bool = (
        False  # of a `for` that stands for a `while`, and so seldom takes all its steps
    )
    zipped: tuple[Expr, ...] = ()  # of a `for` that stands for zip(): the variables with its lists

    def walk(self) -> Iterator["Statement"]:
        yield self
        yield from statements_in([*self.body, *self.otherwise])


@dataclass(eq=False)
class Function:
    name: str
    parameters: list[Expr]
    body: list[Statement] = field(default_factory=list)
    result: Type = field(default_factory=Type)
    line: int = 0
    docstring: str = ""


@dataclass(frozen=True)
class Program:
    constants: list[Statement]  # the file's top level, which may read keywords
    entries: dict[str, Expr]  # a call of each search function, as the search makes it
    own_fields: tuple[str, ...] = ()  # of a child, which `backup` assigns


def constant(value: object) -> Expr:
    return Expr("constant", detail=value)


def is_nothing(expr: Expr) -> bool:
    """Whether it stands for no value, as in a bare `return`."""
    return expr.op == "constant" and expr.detail is None


def written_message(message: Expr) -> str:
    """Of a "raise", with the source of each value in its place."""
    return "".join(message.detail) if message.op == "print" else str(message.detail)


def variable(name: str) -> Expr:
    """Names are unique in a file: `total#7` is a local variable, and `.WORTH` a global one."""
    return Expr("variable", detail=name)


def global_name(name: str) -> str:
    return f".{name}"


def is_global(name: str) -> bool:
    return name.startswith(".")


def written_name(name: str) -> str:
    """A variable's name as the file has it."""
    return name.lstrip(".").partition("#")[0]


def statements_in(block: Iterable[Statement]) -> Iterator[Statement]:
    for statement in block:
        yield from statement.walk()


def expressions_in(block: Iterable[Statement]) -> Iterator[Expr]:
    for statement in statements_in(block):
        yield from statement.value.walk()
        if statement.target:
            yield statement.target


def reachable_from(expr: Expr) -> Iterator[Expr]:
    """Its nodes, and those of every function that it may call."""
    for node in expr.walk():
        yield node
        if node.op == "call":
            yield from reachable_in(node.detail.body)


def reachable_in(block: list[Statement]) -> Iterator[Expr]:
    for statement in statements_in(block):
        yield from reachable_from(statement.value)


def falls_through(block: list[Statement]) -> bool:
    """Whether control can reach the end of the block."""
    if not block:
        return True
    last = block[-1]
    if last.op == "if":
        return falls_through(last.body) or falls_through(last.otherwise)
    return last.op not in ("return", "break", "continue", "raise")
