"""The signatures of the functions that the search calls, and of those that a file defines."""

import ast

# The functions that the search calls, with the arguments that it passes to each.
SEARCH_FUNCTIONS = {
    "evaluate": ("game", "me"),
    "card_value": ("game", "me", "card"),
    "second_card_bar": ("game", "me"),
    "rollout_weight": ("game", "me", "card"),
    "select": ("child", "node"),
    "widen": ("node",),
    "final": ("child", "node"),
    "allow": ("child", "node"),
    "stop_rollout": ("game", "me"),
    "backup": ("node", "playout"),
}
PREDICATE_FUNCTIONS = ("allow", "stop_rollout")  # only the truth of their results counts


def header_of(search_function: str) -> str:
    return f"def {search_function}({', '.join(SEARCH_FUNCTIONS[search_function])}):"


def arguments_of(signature: ast.arguments) -> list[ast.arg]:
    return [*signature.posonlyargs, *signature.args, *signature.kwonlyargs]


def argument_names(signature: ast.arguments) -> list[str]:
    return [argument.arg for argument in arguments_of(signature)]


def positional_names(signature: ast.arguments) -> list[str]:
    return [argument.arg for argument in (*signature.posonlyargs, *signature.args)]


def defaults_of(signature: ast.arguments) -> dict[str, ast.expr]:
    positional = positional_names(signature)
    with_defaults = positional[len(positional) - len(signature.defaults) :]
    defaults = dict(zip(with_defaults, signature.defaults, strict=True))
    for argument, default in zip(signature.kwonlyargs, signature.kw_defaults, strict=True):
        if default is not None:
            defaults[argument.arg] = default
    return defaults


def replace_default(signature: ast.arguments, old: ast.expr, new: ast.expr) -> None:
    signature.defaults = [new if node is old else node for node in signature.defaults]
    signature.kw_defaults = [new if node is old else node for node in signature.kw_defaults]
