"""Shortening names for a figure or table, so that different names stay different.

A name that is too long keeps its start, its end, and each place where it first differs from
another name. It then keeps as many characters around those places as fit.
"""

from collections import Counter
from collections.abc import Iterable

from wcwidth import wcwidth

_GAP = "..."


def short_labels(names: Iterable[str], width: int) -> list[str]:
    """A label for each name, of at most `width` columns. Equal names get equal labels."""
    names = list(names)
    distinct = list(dict.fromkeys(names))
    labels = {name: _shortened(name, distinct, width) for name in distinct}
    if len(set(labels.values())) < len(distinct):
        labels = _numbered(labels, width)
    return [labels[name] for name in names]


def shortened(text: str, width: int) -> str:
    """One text alone, cut in the middle."""
    return _shortened(text, [], width)


def text_width(text: str) -> int:
    """In columns. A Chinese, Japanese or Korean character takes two."""
    return sum(max(wcwidth(character), 0) for character in text)


def _shortened(name: str, others: list[str], width: int) -> str:
    if text_width(name) <= width:
        return name
    last = len(name) - 1
    differences = {_first_difference(name, other) for other in others if other != name}
    # Without room for them all, keep the latest: they separate the most similar names.
    places = sorted(min(place, last) for place in differences)
    while places and text_width(_excerpts(name, [0, *places, last], 0)) > width:
        places.pop(0)
    anchors = [0, *places, last]
    radius = 0
    while text_width(_excerpts(name, anchors, radius + 1)) <= width:
        radius += 1
    return _excerpts(name, anchors, radius)


def _first_difference(name: str, other: str) -> int:
    for place, (own, theirs) in enumerate(zip(name, other, strict=False)):
        if own != theirs:
            return place
    return min(len(name), len(other))


def _excerpts(name: str, anchors: list[int], radius: int) -> str:
    """The characters within `radius` of an anchor. The anchors are in rising order."""
    text = ""
    done = 0
    for anchor in anchors:
        start = max(anchor - radius, done)
        end = anchor + radius + 1
        text += _GAP if start - done > len(_GAP) else name[done:start]
        text += name[start:end]
        done = end
    return text


def _numbered(labels: dict[str, str], width: int) -> dict[str, str]:
    """The last resort, for names that differ in more places than a label can show."""
    counts = Counter(labels.values())
    numbered = dict(labels)
    for number, (name, label) in enumerate(labels.items(), start=1):
        if counts[label] > 1:
            suffix = f" [{number}]"
            numbered[name] = shortened(name, width - len(suffix)) + suffix
    return numbered
