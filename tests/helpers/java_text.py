"""What can be told about an export from its text alone."""

import re

from sushisweep.java.imports import code_of

_TYPE = r"(?!return|new|throw|yield|else)[\w.]+(?:<[^=;(){}]*>)?(?:\[\])*"
_MEMBER = re.compile(
    rf"^ {{4}}(?P<inner> {{4}})?(?P<override>@Override\s+)?(?P<access>(?:private|public) )?"
    rf"(?:static )?(?:final )?{_TYPE} (?P<name>\w+)(?P<end>\(|;| =)",
    re.MULTILINE,
)
_METHOD = re.compile(r"^    (?:private )?[\w<>\[\], ]+ \w+\(([^)]*)\) \{\n(.*?)^    \}", re.M | re.S)


def unused_members(export):
    """The methods that nothing calls, the fields that nothing reads, and idle parameters."""
    codes = {name: code_of(text) for name, text in export.texts.items()}
    whole = "".join(codes.values())
    unused = []
    for file, code in codes.items():
        for member in _MEMBER.finditer(code):
            if member["override"] or (member["inner"] and not member["access"]):
                continue
            scope = code if member["access"] == "private " else whole
            written = r"(?!\s*(?:=[^=]|\+\+|\+=))" if file.endswith(("Node", "Simulation")) else ""
            uses = len(re.findall(rf"\b{member['name']}\b{written}", scope))
            if uses < (1 if written and member["end"] == " =" else 2):
                unused.append(f"{file}.{member['name']}")
        if not file.endswith(("Heuristic", "Base", "Cards", "Player")):  # others fix those
            for parameters, body in _METHOD.findall(code):
                names = re.findall(r"(\w+)(?:,|$)", re.sub("<.*?>", "", parameters))
                unused += [f"{file}: {name}" for name in names if name not in body]
    return unused


def changes_in(readme):
    """Each method and text in its table of changes."""
    _, _, table = readme.partition("| Method | Change |")
    return re.findall(r"^\| `(\w+)` \| (.*) \|$", table.partition("\n\n")[0], re.MULTILINE)
