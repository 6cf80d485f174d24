"""The public API agrees with docs/library.md: its names, signatures and example."""

import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import sushisweep
from sushisweep import InputError

MANUAL = (Path(__file__).parents[1] / "docs" / "library.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", sushisweep.__all__)
def test_every_public_name_loads_and_is_in_the_manual(name):
    # A submodule of the same name would take a function's place once it is imported.
    assert name not in [module.name for module in pkgutil.iter_modules(sushisweep.__path__)]
    assert callable(getattr(sushisweep, name))
    assert re.search(rf"`{name}[`(]", MANUAL)


@pytest.mark.parametrize(
    ("name", "arguments"), re.findall(r"^\| `(\w+)\((.*?)\)` \|", MANUAL, re.M)
)
def test_the_manual_has_each_signature_right(name, arguments):
    parameters = inspect.signature(getattr(sushisweep, name)).parameters
    is_after_star = False
    # Split at the commas that are not inside a default's parentheses.
    for place, argument in enumerate(re.split(r", (?![^(]*\))", arguments)):
        key, _, default = argument.partition("=")
        if key == "*":
            is_after_star = True
        if key in ("*", "..."):
            continue
        parameter = parameters[key]
        if is_after_star:
            assert parameter.kind == parameter.KEYWORD_ONLY
        else:
            assert parameter.kind == parameter.POSITIONAL_OR_KEYWORD
            assert list(parameters)[place] == key
        if "..." not in default:
            assert parameter.default == (eval(default) if default else parameter.empty)


def test_other_names_are_missing():
    assert not hasattr(sushisweep, "tune")


def test_the_manuals_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(re.search(r"```python\n(.*?)```", MANUAL, re.DOTALL)[1], names)
    assert names["study"].finished and len(names["study"].trials) == 8
    assert sushisweep.load_agent("tuned.toml") == names["study"].best


def test_the_library_and_the_command_agree(cli):
    agent = sushisweep.load_agent("paper", {"iterations": 10})
    result = sushisweep.match(agent, against=["random", {"iterations": 10}], games=30)
    Path("weak.toml").write_text("iterations = 10")
    opponents = "--against random --against weak.toml"
    printed = cli(f"match paper --set iterations=10 {opponents} --games 30 --json").json
    assert (result.wins, result.points) == (printed["wins"], printed["points"])


@pytest.mark.parametrize(
    "call",
    [
        lambda: sushisweep.match(None),
        lambda: sushisweep.match("basic", against=[]),
        lambda: sushisweep.match("basic", games=2.5),
        lambda: sushisweep.match("basic", players=True),
        lambda: sushisweep.curve("basic", "k", "0.5,1"),
        lambda: sushisweep.run({"space": {"k": {"low": 0, "high": 1}}}),
    ],
)
def test_bad_arguments_are_input_errors(call):
    with pytest.raises(InputError):
        call()
