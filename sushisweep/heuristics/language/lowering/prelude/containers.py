"""The prelude's functions on containers, texts and None.

Their loops have a length that is known at compile time, which is why the sort counts each item's
rank, and does not swap.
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


def every(items, step):
    return [item for at, item in enumerate(items) if at % step == 0]


def compare(items, others):
    """Below 0 if the first comes first in Python's order, and 0 if they are equal."""
    for item, other in zip(items, others):
        if item != other:
            return -1 if item < other else 1
    return len(items) - len(others)


def both(first, second):
    return first and second


def either(first, second):
    return first or second


def is_less(first, second):
    return first < second


def is_at_most(first, second):
    return first <= second


def is_greater(first, second):
    return first > second


def is_at_least(first, second):
    return first >= second


def is_equal(first, second):
    return first == second


def is_unequal(first, second):
    return first != second


def same_items(items, others):
    return len(items) == len(others) and all(a == b for a, b in zip(items, others))


def columns(rows):
    width = min((len(row) for row in rows), default=0)
    return [tuple(row[at] for row in rows) for at in range(width)]


def columns_of_pairs(rows):
    if not rows:
        raise ValueError("zip(*...) of an empty list")
    return tuple(row[0] for row in rows), tuple(row[1] for row in rows)


def columns_of_triples(rows):
    first, second = columns_of_pairs(rows)
    return first, second, tuple(row[2] for row in rows)


# Lists


def copy_of_list(items):
    return list(items)


def pop_last(items):
    return pop(items, -1)


def pop(items, key):
    item = items[key]
    del items[key]
    return item


def remove(items, item):
    del items[items.index(item)]


def insert(items, at, item):
    start = whole(at) + len(items) if at < 0 else whole(at)
    carried = item
    for place, other in enumerate(list(items)):
        if place >= start:
            items[place] = carried
            carried = other
    items.append(carried)


def reverse(items):
    overwrite(items, backwards(items))


def clear_list(items):
    for _ in list(items):
        del items[-1]


# Dictionaries


def copy_of_dict(table):
    return {key: value for key, value in table.items()}


def from_keys(keys, value):
    return {key: value for key in keys}


def pop_or(table, key, otherwise):
    value = table.get(key, otherwise)
    if key in table:
        del table[key]
    return value


def set_default(table, key, value):
    if key not in table:
        table[key] = value
    return table.get(key, value)


def update(table, other):
    for key, value in other.items():
        table[key] = value


def update_from_pairs(table, pairs):
    for key, value in pairs:
        table[key] = value


def clear_dict(table):
    for key in list(table):
        del table[key]


def count_each(counts, items):
    for item in items:
        counts[item] += 1


def add_counts(counts, other):
    for key, number in other.items():
        counts[key] += number


def most_common(counts):
    return sorted(counts.items(), key=lambda entry: entry[1], reverse=True)


def most_common_first(counts, number):
    return most_common(counts)[: max(number, 0)]


def total(counts):
    return sum(counts.values())


# Sets


def add(items, item):
    if item not in items:
        add_to_set(items, item)


def add_each(items, more):
    for item in in_any_order(more):
        add(items, item)


def discard(items, item):
    if item in items:
        remove_from_set(items, item)


def remove_from_set(items, item):
    delete_from_set(items, in_any_order(items).index(item))


def copy_of_set(items):
    return set(items)


def union(items, others):
    result = set(items)
    add_each(result, others)
    return result


def intersection(items, others):
    kept = set(others)
    return {item for item in in_any_order(items) if item in kept}


def difference(items, others):
    left_out = set(others)
    return {item for item in in_any_order(items) if item not in left_out}


def is_subset(items, others):
    return not difference(items, others)


def same_set(items, others):
    return len(items) == len(others) and is_subset(items, others)


# Texts


def join(separator, texts):
    result = ""
    for at, text in enumerate(texts):
        result = result + separator + text if at else text
    return result


def starts_with_any(text, starts):
    return any(text.startswith(start) for start in starts)


def ends_with_any(text, ends):
    return any(text.endswith(end) for end in ends)


# None


def is_true(value):
    return bool(value)


def same(first, second):
    """Either may be null."""
    if first is None or second is None:
        return first is None and second is None
    return not_null(first) == not_null(second)


def has_key(table, key):
    """The key may be null."""
    return key is not None and not_null(key) in table


def value_or(table, key, otherwise):
    """The key may be null."""
    return otherwise if key is None else table.get(not_null(key), otherwise)
'''
