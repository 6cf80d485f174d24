"""What a user wrote in a heuristic file is used, or they are told."""

import json
import re
import textwrap
from pathlib import Path

import pytest
from engine_bridge import engine_values, games_at_many_turns
from in_cpython import python_value

import sushisweep
from sushisweep import Agent, InputError
from sushisweep.heuristics.file import HeuristicFile

ROOT = Path(__file__).parents[2]
# The hand is squid, egg, maki2 and maki1.
POSITION = json.loads((ROOT / "docs" / "examples" / "position.jsonl").read_text())
GAMES = games_at_many_turns("official", 3, 1)


def source_of(body, top="", keywords=""):
    """`|` separates lines. The body of `evaluate` starts on line 2, and `top` comes after it."""
    lines = textwrap.indent(body.replace("|", "\n"), "    ")
    return f"def evaluate(game, me{keywords}):\n{lines}\n{top.replace('|', chr(10))}\n"


def value_of(source, **keywords):
    return sushisweep.evaluate(Agent({"heuristic_source": source} | keywords), POSITION)


def refusal_of(source):
    with pytest.raises(InputError) as raised:
        HeuristicFile("mine.py", source).check()
    return str(raised.value)


def assert_means_what_python_means(source):
    agent = Agent({"heuristic_source": source})
    expected = [float(python_value(source, agent, game, 0)) for game in GAMES]
    assert engine_values(agent, GAMES, 0) == expected


# Keywords


@pytest.mark.parametrize(
    ("body", "top"),
    [
        ("return card_value(game, me, 'egg')", "def card_value(game, me, card, w=2):| return w"),
        ("return helper()", "def helper(w=2):| return w"),
        ("return helper()", "TWO = 1 + 1|def helper(*, w=TWO):| return w"),
        ("return helper()", "helper = lambda w=2.0: w"),
        ("def inner(w=2):| return w|return inner()", ""),
        ("inner = lambda w=2: w|return inner()", ""),
        ("return BASE", "def helper(w=2):| return w|BASE = helper()"),
        ("return helper()[0]", "def inner(w=2):| return w|def helper(x=[inner()]):| return x"),
    ],
)
def test_a_tuned_keyword_reaches_a_call_that_leaves_it_out(body, top):
    source = source_of(body, top, ", w=2")
    assert (value_of(source), value_of(source, w=9)) == (2, 9)
    file = HeuristicFile("mine.py", source)
    assert not file.notes
    assert file.keywords_read_by("evaluate") == {"w"}


def test_a_tuned_tuple_reaches_a_helper_and_a_passed_value_wins():
    top = "def helper(steps=(1, 2)):| return steps[1]"
    source = source_of("return helper() + 100 * helper((3, 4))", top, ", steps=(1, 2)")
    assert value_of(source, steps_1=7) == 407


def test_a_helper_with_another_default_keeps_it_and_gets_a_note():
    top = "def helper(w=3):| return w"
    source = source_of("return w + 10 * helper()", top, ", w=2")
    assert value_of(source, w=5) == 35
    [note] = HeuristicFile("mine.py", source).notes
    assert note.startswith("mine.py: line 2: this call of `helper` does not use the tuned `w`")
    assert not HeuristicFile("mine.py", source_of("return helper(w)", top, ", w=2")).notes


@pytest.mark.parametrize("other", ["(1, 2, 3)", "(1,)", "[1, 2]", "1"])
def test_two_search_functions_must_agree_on_a_default(other):
    top = f"def card_value(game, me, card, steps={other}):| return 0"
    assert "line 3: `steps" in refusal_of(source_of("return sum(steps)", top, ", steps=(1, 2)"))


def test_a_default_follows_from_the_statements_above_it():
    source = "W = 1\n" + source_of("return me.score * W + w", "W = 2", ", w=W")
    assert HeuristicFile("mine.py", source).keywords["w"].default == 1
    assert_means_what_python_means(source)


def test_the_meaning_has_all_that_is_run_and_nothing_else():
    def meaning(keyword=2, helper=2, remark=""):
        top = f"def helper(w={helper}, *, scale=3):| {remark}| return w * scale"
        return HeuristicFile("a.py", source_of("return helper()", top, f", w={keyword}")).meaning

    assert meaning() == meaning(0.5, 0.5) == meaning(remark="'A docstring.'  # and a comment")
    assert len({meaning(), meaning(helper=3), meaning(helper=4), meaning(True, True)}) == 4


def test_the_meaning_is_one_text_on_every_python_and_for_a_refused_file():
    source = "def evaluate(game, me, w=1):\n    while w: print(u'é', f'{w:{w}}', None)\n"
    assert HeuristicFile("a.py", source).meaning == (
        "Module( body= FunctionDef( args= arguments( args= arg( arg= 'game' ) arg( arg= 'me' ) "
        "arg( arg= 'w' ) defaults= KeywordReference( name= 'w' type_name= 'float' ) ) "
        "body= While( body= Expr( value= Call( args= Constant( value= '\\xe9' ) JoinedStr( "
        "values= FormattedValue( conversion= -0x1 format_spec= JoinedStr( values= FormattedValue( "
        "conversion= -0x1 value= Name( id= 'w' ) ) ) value= Name( id= 'w' ) ) ) Constant( ) "
        "func= Name( id= 'print' ) ) ) test= Name( id= 'w' ) ) name= 'evaluate' ) )"
    )
    assert HeuristicFile("a.py", source_of("return 0x" + "f" * 9000 + "+1" * 400)).meaning


# Hands and tables


@pytest.mark.parametrize(
    ("expression", "value"),
    {
        "'pudding' in me.hand": 0,
        "'squid' in me.hand": 1,
        "'pudding' not in me.hand.keys()": 1,
        "sum(card in me.hand for card in game.unseen.keys())": 4,
        "'pudding' in me.after('pudding').table": 1,
        "me.after('dumpling').table['dumpling'] - me.table.dumplings": 1,
        "sum(me.after(c).table[c] - me.table.get(c, 9) for c in ('pudding', 'dumpling'))": 2,
    }.items(),
)
def test_a_card_is_in_a_hand_if_its_count_is_above_zero(expression, value):
    assert value_of(source_of(f"return {expression}")) == value


@pytest.mark.parametrize(
    ("body", "fix"),
    {
        "return len(me.hand)": "me.hand_size",
        "return len(me.table.items())": "me.hand_size",
        "cards = me.hand.keys()|return len(cards)": "me.hand_size",
        "cards = me.hand.keys()|return 'egg' in cards": "card in me.hand",
        "return 1 if me.hand else 0": "me.hand_size > 0",
        "return not game.unseen.values()": "me.hand_size > 0",
        "return sum(1 for card in me.hand)": "in me.hand.items()",
        "return len(list(me.taken))": "in me.hand.items()",
        "return len(sorted(me.table))": "in me.table.items()",
        "return max(me.hand) == 'egg'": "in me.hand.items()",
        "return sum(n for n, _ in zip((1, 2), me.hand))": "in me.hand.items()",
        "cards = []|cards += me.hand|return len(cards)": "in me.hand.items()",
    }.items(),
)
def test_an_ambiguous_use_of_a_hand_is_refused_with_what_to_write(body, fix):
    assert fix in refusal_of(source_of(body))


# Names of cards


@pytest.mark.parametrize(
    ("body", "message"),
    {
        "return sum(n for c, n in me.hand.items() if c == 'Squid')": "did you mean `squid`",
        "return me.hand.get('maki', 0)": "no card `maki`; use one of",
        "return 'nigiri' in me.hand": "no card `nigiri`",
        "return sum(me.hand.get(c, 0) for c in ('egg', 'tuna'))": "no card `tuna`",
        "return sum(me.hand.get(c, 0) for c, _ in [('egg', 1), ('tuna', 2)])": "no card `tuna`",
        "return sum(c in {'egg', 'tuna'} for c in me.taken.keys())": "no card `tuna`",
        "return sum({'maki': 2}.get(c, 0) for c in me.hand.keys())": "no card `maki`",
        "return max(me.hand.keys(), key=me.hand.get) != 'tuna'": "no card `tuna`",
        "held = {c: n for c, n in me.hand.items()}|return held.get('eggs', 0)": "mean `egg`",
        "return sum(n for c, n in me.table.items() if c == 'pudding')": "mean `puddings`",
        "worth = lambda card: 3 if card == 'squid' else 0|return worth('sqiud')": "mean `squid`",
        "best = 'sqiud' if game.over else 'egg'|return best in me.hand": "mean `squid`",
        "W = {'dumpling': 1}|return sum(W.get(c, 0) for c in me.table.keys())"
        " + sum(W.get(c, 0) for c in me.hand.keys())": "mean `dumplings`",
    }.items(),
)
def test_a_text_that_can_never_match_a_card_is_refused(body, message):
    assert message in refusal_of(source_of(body))


@pytest.mark.parametrize(
    "body",
    [
        "best, top = 'none', -1|for c, n in me.hand.items():| if n > top:|  best, top = c, n"
        "|return (best == 'none') + me.hand[best]",
        "pick = 'egg' if game.turn else 'pass'|return pick != 'pass' and me.after(pick).score",
        "last, runs = 'start', 0|for c, n in me.hand.items():| if n and c != last:"
        "|  runs += me.hand.get(last, 5)|  last = c|return runs",
        "W = {'maki': 2, 'egg': 1}"
        "|return W['maki'] * me.table.maki + sum(W.get(c, 0) * n for c, n in me.hand.items())",
        "W = {'maki': 2, 'egg': 1}|return sum(w * me.table[c] for c, w in W.items())"
        " + sum(c in W for c in me.hand.keys())",
        "def total(skip='none'):| return sum(n for c, n in me.hand.items() if c != skip)"
        "|return total() + total('egg')",
    ],
)
def test_a_text_with_another_purpose_is_not_taken_for_a_misspelt_card(body):
    assert_means_what_python_means(source_of(body))


# Functions


@pytest.mark.parametrize(
    ("body", "top", "message"),
    [
        ("", "def rollout_weights(game, me, card):| return 1", "did you mean `rollout_weight`"),
        ("", "def Select(child, node):| return 1", "did you mean `select`"),
        ("", "def widening(node):| return 1", "did you mean `widen`"),
        ("", "final = lambda child, node: 1", "write `def final(child, node):`"),
        ("", "async def widen(node):| return 1", "write `def widen(node):`"),
        ("def select(child, node):| return 1", "", "`def select(child, node):` without indent"),
        ("finall = 1|x = finall", "def finall(child, node):| return 1", "did you mean `final`"),
        ("", "def select(node, child):| return node.value", "must start with `child, node`"),
        ("x = tri(1)", "@cache|def tri(n):| return n", "cannot use a decorator"),
        ("", "from math import exp|def exp(x):| return x", "`exp` was given a meaning on line 4"),
        ("", "def f():| return 1|A = f()|def f():| return 2", "line 6: this needs `f`"),
        ("def f():| return g()|def g():| return 2", "def g():| return 1", "line 3: this needs `g`"),
        ("", "import random|LUCK = random.random()", "cannot be random"),
        ("x = me.score is True", "", "write `==`"),
    ],
)
def test_a_function_that_would_not_run_as_written_is_refused(body, top, message):
    assert message in refusal_of(source_of(f"{body}|return 0", top))


def test_any_other_unused_function_gets_a_note():
    top = "def evaluate_old(game, me):| return 1|def evaluation(game, me):| return 2"
    file = HeuristicFile("mine.py", source_of("spare = lambda: 1|return 0", top))
    file.check()
    assert file.notes == [
        f"mine.py: line {line}: `{name}` is not used, because nothing calls it."
        for line, name in ((2, "spare"), (4, "evaluate_old"), (6, "evaluation"))
    ]


# Views and generators

HELPERS = (
    "def put(table, key):| table[key] = 7| return 7"
    "|def note(items, x):| same = items| same += [x]| return x"
    "|def scaled(items, k):| k = k * 2| return (x * k for x in items)"
)


@pytest.mark.parametrize(
    "body",
    [
        "v = d.values()|d['b'] = me.score|return sum(v)",
        "v = d.items()|alias = d|alias['a'] = 5|return sum(n for _, n in v)",
        "v = d.keys()|put(d, 'b')|return len(v)",
        "v = enumerate(xs)|xs.append(4)|return sum(i for i, _ in v)",
        "v = zip(d, xs)|put(d, 'b')|return len(list(v))",
        "v = reversed(xs)|xs.sort()|return list(v)[0]",
        "v = d.values()|t = 0|for i in range(2):| t += sum(v)| d['a'] += 1|return t",
        "t = 0|for x in reversed(xs):| xs[0] += 1| t += x|return t",
        "ys = [1, 2, 3, 4]|for x, y in zip(xs, ys):| xs.append(y)|return len(xs)",
        "gs = []|for k in range(2):| gs.append(x * k for x in xs)|return sum(gs[0])",
        "k = 1|def make():| return (x * k for x in xs)|g = make()|k = 2|return sum(g)",
        "ys = []|g = (note(ys, x) for x in xs)|return len(ys) + sum(g)",
        "ys = []|ys += (x for x in xs + xs if x not in ys)|return len(ys)",
        "g = (x for x in (y for y in xs))|xs[0] = 9|return sum(g)",
    ],
)
def test_a_view_that_is_read_after_its_source_changed_is_refused(body):
    source = source_of(f"d, xs = {{'a': 1}}, [3, 1, 2]|{body}", HELPERS)
    assert "`list(...)`" in refusal_of(source)


def test_a_generator_among_the_constants_is_refused():
    assert "`list(...)`" in refusal_of(source_of("return sum(G)", "G = (x for x in (1, 2))"))


@pytest.mark.parametrize(
    "body",
    [
        "v = list(d.values())|d['b'] = me.score|return sum(v)",
        "v = d.values()|d = {'b': 2}|return sum(v)",
        "for k, x in zip(d, xs):| d[k] = x|return d['a']",
        "for i in reversed(range(len(xs) - 1)):| xs[i] += xs[i + 1]|return xs[0]",
        "v = d.values()|if game.round > 1:| put(d, 'b')| return 0|return sum(v)",
        "ys, t = [5, 6], 0|for x in xs if game.turn else ys:| xs[1] = ys[1] = 9| t += x|return t",
        "return sum(a * b for a, b in zip(scaled(xs, 1), scaled(xs, me.score)))",
        "ys = []|ys.extend(x for x in xs + xs if x not in ys)|return len(ys)",
        "return sum(xs[1:], put(xs, 1)) + max(xs[:1], default=put(xs, 0))",
        "xs[0] += sum(put(xs, i) for i in range(2))|return xs[0]",
        "return sum(range(xs[0], put(xs, 0)))",
        "return len(xs) * 10 + sum([note(xs, i) for i in range(2)])",
    ],
)
def test_any_other_change_gives_pythons_value(body):
    assert_means_what_python_means(source_of(f"d, xs = {{'a': 1}}, [3, 1, 2]|{body}", HELPERS))


# What stays outside the language


@pytest.mark.parametrize(
    ("body", "message"),
    {
        "me.cards.sort()|return 0": "line 2: `cards` gives a new list each time",
        "me.cards[0] = 'egg'|return 0": "write `cards = me.cards` first",
        "g = (x for x in (1, 2))|return next(g)": "line 3: .*write the generator in the call",
        "import numpy as np|return np.exp(1)": "line 3: .*`numpy`; the modules that it can use",
        "from math import frexp|return frexp(1)[0]": "line 3: .*`math.frexp`; use one of",
        "from math import sqrtt|return 0": "line 2: math has no `sqrtt`; did you mean `sqrt`",
        "x = None|return x + 1": "line 3: this is always None",
        "return {[1]: 2}[[1]]": "line 2: a key must be",
        "return len(str(me.score / 2))": "line 2: .*must be a whole number",
        "s = 'a'|for _ in range(40):| s += s|return len(s)": "line 4: .*over 500 characters",
        "return len(''.join(me.cards))": "line 2: .*5,000 different texts",
        "return me.cards.count('sqiud')": "line 2: .*did you mean `squid`",
        "xs = [1, 2]|for x in xs:| xs.remove(x)|return 0": "line 3: .*loop over `list",
        "s = set()|s.append(1)|return 0": "line 3: .*`add`",
    }.items(),
)
def test_what_stays_outside_is_refused_with_its_line(body, message):
    assert re.search(message, refusal_of(source_of(body)))


@pytest.mark.parametrize(
    ("body", "message"),
    {
        "n = me.score|while n >= 0:| n += 1|return n": "line 3: this `while` passes the limit",
        "best = me.score if game.over else None|return best + 1": "line 3: this is None",
        "return me.score if game.over else None": "line 2: this is None",
        "def f(n):| if n < 0:|  return 1|return 2 * f(me.score)": "line 5: .*missing `return`",
        "return int(me.cards[0][-1] + me.cards[-1][-1])": "line 2: int.. needs .* '1d'",
        "return {(1, 'a'): 2}[me.hand_size, 'a']": r"line 2: the key \(4, 'a'\) is not in",
    }.items(),
)
def test_play_stops_where_there_is_no_value(body, message):
    with pytest.raises(InputError, match=message):
        value_of(source_of(body))


def test_a_while_may_take_as_many_steps_as_its_limit():
    source = source_of("n = me.hand_size - 4|while n < steps:| n += 1|return n", "", ", steps=1.0")
    assert value_of(source, steps=100) == 100
    with pytest.raises(InputError, match="limit of 100 steps"):
        value_of(source, steps=101)
