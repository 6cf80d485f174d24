"""What can be told about an export from its text alone."""

import re
from collections import Counter

from sushisweep.java.imports import code_of

_TYPE = r"(?!return|new|throw|yield|else)[\w.]+(?:<[^=;(){}]*>)?(?:\[\])*"
_MEMBER = re.compile(
    rf"^ {{4}}(?P<inner> {{4}})?(?P<override>@Override\s+)?(?P<access>(?:private|public) )?"
    rf"(?:static )?(?:final )?{_TYPE} (?P<name>\w+)(?P<end>\(|;| =)",
    re.MULTILINE,
)
_NOT_ASSIGNED = re.compile(r"\b\w+\b(?! = | \+= |\+\+)")
_METHOD = re.compile(
    r"^    (?:private )?[\w<>\[\], ]+ \w+\(([^)]*)\) \{\n(.*?)^    \}", re.M | re.S
)
_IN_EVERY_SEARCH = ("TreeNode.totValue", "TreeNode: action")  # though a `select` may ignore both


def unused_members(export):
    """The methods that nothing calls, the fields that nothing reads, and idle parameters."""
    codes = {name: code_of(text) for name, text in export.texts.items()}
    # Besides its declaration, a member must be named once where it is not assigned to.
    mentions = {file: Counter(_NOT_ASSIGNED.findall(code)) for file, code in codes.items()}
    everywhere = sum(mentions.values(), Counter())
    unused = []
    for file, code in codes.items():
        for member in _MEMBER.finditer(code):
            is_local = member["inner"] and not member["access"]
            if member["override"] or is_local:
                continue
            count = (mentions[file] if member["access"] == "private " else everywhere)[
                member["name"]
            ]
            if count < (1 if member["end"] == " =" else 2):
                unused.append(f"{file}.{member['name']}")
        if not file.endswith(("Heuristic", "Base", "Cards", "Player")):  # others fix those
            for parameters, body in _METHOD.findall(code):
                names = re.findall(r"(\w+)(?:,|$)", re.sub("<.*?>", "", parameters))
                unused += [f"{file}: {name}" for name in names if name not in body]
    return [name for name in unused if not name.endswith(_IN_EVERY_SEARCH)]


def changes_in(readme):
    """Each method and text in its table of changes."""
    _, _, table = readme.partition("| Method | Change |")
    return re.findall(r"^\| `(\w+)` \| (.*) \|$", table.partition("\n\n")[0], re.MULTILINE)
