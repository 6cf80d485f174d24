"""A function's arguments, as Python's parser gives them."""

import ast


def arguments_of(written: ast.arguments) -> list[ast.arg]:
    return [*written.posonlyargs, *written.args, *written.kwonlyargs]


def defaults_of(written: ast.arguments) -> dict[str, ast.expr]:
    positional = reversed([*written.posonlyargs, *written.args])
    pairs = [*zip(positional, reversed(written.defaults), strict=False)][::-1]
    named = zip(written.kwonlyargs, written.kw_defaults, strict=True)
    return {argument.arg: default for argument, default in [*pairs, *named] if default}
