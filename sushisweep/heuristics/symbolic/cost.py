"""Counts what one call of a function does in its Java export. agents/cost_model.py prices that."""

from dataclasses import dataclass, field
from typing import get_args

from sushisweep.heuristics.language.ir import DRAWS, Exponential, Expr, Trigonometric

BRANCH_CHANCE = 0.5  # that a game takes a side of a branch, as the estimate assumes
ITERATION_CHANCE = 0.75  # that it has an item which only some games have

_MAKING = ("list", "dict", "copy")
_ACCESS = ("append", "store", "delete", "index", "get", "has")
_MATH_CALLS = (*get_args(Exponential), *get_args(Trigonometric), *DRAWS, "**", "comb")
_CALLS_IN_DRAW = {"gammavariate": 3, "betavariate": 6}  # a normal, a uniform and a logarithm each


@dataclass
class CodeWork:
    steps: float = 0  # expressions and loop iterations. The other fields count some of them again.
    lists: float = 0  # or other objects, that it makes
    text_steps: float = 0  # that use a dictionary or compute with a text
    math_calls: float = 0  # such as exp, or a random number
    hand_lists: float = 0  # as `seat.cards`
    seat_copies: float = 0  # `after` makes one of each seat


@dataclass
class Cost:
    """The work of a function's calls so far, on average over the games."""

    work: CodeWork = field(default_factory=CodeWork)
    chance: float = 1  # that a game reaches the code that is being executed

    def count_step(self) -> None:
        self.work.steps += self.chance

    def count_operation(self, expr: Expr, players: int) -> None:
        uses_dictionary = expr.op in _ACCESS and expr.args[0].type.kind == "dict"
        if uses_dictionary or expr.op == "text":
            self.work.text_steps += self.chance
        elif expr.op in _MAKING:
            self.work.lists += self.chance
        elif expr.op in _MATH_CALLS and expr.op != "sqrt":  # which is one instruction
            self.work.math_calls += self.chance * _CALLS_IN_DRAW.get(expr.op, 1)
        elif expr.op == "field" and expr.detail == "cards":
            self.work.hand_lists += self.chance
        elif expr.op == "after":
            self.work.seat_copies += self.chance * players

    def per_call(self, calls: int) -> CodeWork:
        return CodeWork(*(amount / max(calls, 1) for amount in vars(self.work).values()))
