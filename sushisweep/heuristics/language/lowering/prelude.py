"""The prelude: built-in functions that are written in the language of heuristic files.

They are compiled with the file that calls them, so no back end needs its own `max` or `sorted`.
Their loops have a length that is known at compile time, which is why the sort counts each item's
rank, and does not swap. Their docstrings appear in exported Java.
"""

SOURCE = '''
def largest(items):
    if not items:
        raise ValueError("max() of nothing; add `default=0`")
    best = items[0]
    for item in items:
        if item > best:
            best = item
    return best


def smallest(items):
    if not items:
        raise ValueError("min() of nothing; add `default=0`")
    best = items[0]
    for item in items:
        if item < best:
            best = item
    return best


def largest_by(items, keys):
    """The first item that has the largest key."""
    return items[keys.index(largest(keys))]


def smallest_by(items, keys):
    """The first item that has the smallest key."""
    return items[keys.index(smallest(keys))]


def sorted_by(items, keys, reverse):
    """Items with equal keys keep their order."""
    result = list(items)
    size = len(keys)
    for at in range(size):
        key, place = keys[at], 0
        for other in range(size):
            rival = keys[other]
            if other < at:
                place += rival >= key if reverse else rival <= key
            elif other > at:
                place += rival > key if reverse else rival < key
        result[place] = items[at]
    return result


def backwards(items):
    return [items[len(items) - 1 - at] for at, _ in enumerate(items)]


def in_reverse(items):
    return (items[len(items) - 1 - at] for at, _ in enumerate(items))


def distinct(items):
    result = []
    for item in items:
        if item not in result:
            result.append(item)
    return result


def contains(items, wanted):
    return any(item == wanted for item in items)


def count(items, wanted):
    return sum(item == wanted for item in items)


def index(items, wanted):
    for at, item in enumerate(items):
        if item == wanted:
            return at
    raise ValueError("the item is not in the list")


def part(items, start, stop):
    """A negative end counts from the back."""
    first = start + len(items) if start < 0 else start
    end = stop + len(items) if stop < 0 else stop
    return [item for at, item in enumerate(items) if first <= at < end]


def joined(items, more):
    result = list(items)
    result.extend(more)
    return result


def repeated(items, times):
    return [item for _ in range(times) for item in items]


def extend(items, more):
    for item in list(more):
        items.append(item)


def append_all(items, more):
    for item in more:
        items.append(item)


def overwrite(items, others):
    for at, other in enumerate(others):
        items[at] = other


def uniform(a, b):
    return a + (b - a) * random()


def randint(a, b):
    if b < a:
        raise ValueError("randint() needs its smaller end first")
    return a + int(random() * (b - a + 1))


def choice(items):
    if not items:
        raise IndexError("choice() of an empty list")
    return items[int(random() * len(items))]


def gammavariate(shape, scale):
    if not scale > 0:
        raise ValueError("alpha and beta must be above 0")
    return standard_gamma(shape) * scale
'''
