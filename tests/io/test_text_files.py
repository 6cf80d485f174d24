"""Files read the same however they were saved, and bad ones are refused with their place."""

import io
import json
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sushisweep import InputError, SushisweepError
from sushisweep.agents.agent_file import agent_text, load_agent
from sushisweep.agents.parameters import PARAMETERS
from sushisweep.io import limits
from sushisweep.io.json_stream import json_records
from sushisweep.io.text import read_table, read_text
from sushisweep.io.writing import write_atomically

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
LINE_ENDS = ["\n", "\r\n", "\r"]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="agent.toml"):
        path = tmp_path / "mes études #%20{}" / name
        write_atomically(path, content)
        return path

    return save


@pytest.mark.parametrize("encoding", [*ENCODINGS, "cp1252"])
@pytest.mark.parametrize("end", LINE_ENDS)
@pytest.mark.parametrize(
    "text",
    [
        '\n# réglé\nBASE = "Paper"\n\nK = "0.5"\nraveK = 30\nIterations = 50.0\n',
        '\n{"base": "paper",\n"k": 0.5, "rave-k": 30, "iterations": "50"}\n',
    ],
)
def test_an_agent_reads_the_same_however_it_was_saved(saved, text, end, encoding):
    agent = load_agent(saved(text.replace("\n", end).encode(encoding)))
    assert agent == load_agent({"base": "paper", "k": 0.5, "rave_k": 30, "iterations": 50})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("k = 1\nK = 2", "'k' and 'K' are the same"),
        ('base = "paper"\nBase = "basic"', "'base' and 'Base' are the same"),
        ('{"k": 1, "k": 2}', "'k' is given twice"),
        ("k = 1\nrave_k 2", "line 2"),
        ('{"k": 1,\n}', "line 2"),
        ("k =\xa01", "'k =\\xa01'"),
        ('{"k": 1} // mine', "// mine"),
        ("iteration = 5", "did you mean 'iterations'"),
        ('base = "papr"', "did you mean 'paper'"),
        ("k = nan", "k must be from"),
        ('k = "0,5"', "k must be a number"),
        ("[agent]\nk = 1", "this is a sweep"),
        ("", "empty"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a text file"),
        pytest.param('{"k": ' + "[" * 100_000, "nested too deeply", id="deep JSON"),
        pytest.param("k = " + "[" * 100_000, "nested too deeply", id="deep TOML"),
        pytest.param("k" + ".a" * 300_000 + " = 1", "nested too deeply", id="deep key"),
        pytest.param("#" * (limits.FILE_BYTES + 1), "limit", id="large"),
    ],
)
def test_a_bad_agent_file_is_named_with_the_cause(saved, content, cause):
    path = saved(content)
    with pytest.raises(InputError) as refusal:
        load_agent(path)
    assert str(path) in str(refusal.value) and cause in str(refusal.value)


@given(st.binary(max_size=40) | st.text('k=1{}[]",:\n\\ ', max_size=20).map(str.encode))
def test_any_bytes_are_read_or_refused(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "anything"
    path.write_bytes(content)
    for read in (load_agent, lambda path: list(json_records(path))):
        try:
            read(path)
        except InputError as error:
            assert str(path) in str(error)


@pytest.mark.parametrize("format", ["toml", "json"])
def test_an_exported_agent_is_complete_and_loads_unchanged(saved, format):
    agent = load_agent({"base": "paper", "k": 0.1 + 0.2, "preferences": ["egg > squid"]})
    path = saved(agent_text(agent, format), f"best.{format}")
    assert list(read_table(path)) == [name for name in PARAMETERS if not name.startswith("budget_")]
    assert load_agent(path) == agent


class Trickle(io.RawIOBase):
    """A pipe that delivers a few bytes at a time."""

    def __init__(self, data, size):
        self.data, self.size = io.BytesIO(data), size

    def readable(self):
        return True

    def readinto(self, buffer):
        return self.data.readinto(memoryview(buffer)[: self.size])


@given(
    records=st.lists(st.dictionaries(st.sampled_from("ab{"), st.text(max_size=5)), max_size=4),
    encoding=st.sampled_from(ENCODINGS),
    end=st.sampled_from(LINE_ENDS),
    size=st.integers(1, 9),
)
def test_lines_keep_their_numbers_however_they_arrive(records, encoding, end, size):
    text = "".join(json.dumps(record, ensure_ascii=False) + end * 2 for record in records)
    pipe = io.TextIOWrapper(io.BufferedReader(Trickle(text.encode(encoding), size)))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "stdin", pipe)
        assert list(json_records(None)) == [(2 * i + 1, record) for i, record in enumerate(records)]


def test_records_may_be_indented_or_listed(saved):
    records = [{"a": [1, "]"]}, {"b": {"c": 2}}]
    indented = "\n".join(json.dumps(record, indent=1) for record in records)
    for text in (indented, json.dumps(records), json.dumps(records, indent=1)):
        assert [record for _, record in json_records(saved(text))] == records


def test_a_line_cut_short_is_blamed_and_not_the_next(saved):
    with pytest.raises(InputError, match=r"starts on line 2|line 2: "):
        list(json_records(saved('{"a": 1}\n{"a": [1,\n{"a": 3}\n')))


def test_an_endless_line_is_refused(saved):
    with pytest.raises(InputError, match="line 2: longer than"):
        list(json_records(saved("{}\n" + "1" * 2 * limits.FILE_BYTES)))


def test_a_full_disk_leaves_the_old_file(saved, monkeypatch):
    def fail(_):
        raise OSError(28, "No space left on device")

    path = saved("old")
    monkeypatch.setattr("os.fsync", fail)
    with pytest.raises(SushisweepError, match="No space"):
        write_atomically(path, "new")
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]


@given(
    st.text(st.characters(exclude_categories=["Cc", "Cs"], exclude_characters="\ufeff")),
    st.sampled_from(ENCODINGS),
)
def test_any_comment_survives_any_unicode_encoding(tmp_path_factory, comment, encoding):
    path = tmp_path_factory.getbasetemp() / "commented"
    path.write_bytes(f"# {comment}\nk = 1".encode(encoding))
    assert read_text(path) == f"# {comment}\nk = 1"


@pytest.mark.parametrize("comment", ["ñü", "“a” 5€", "é"])
def test_a_short_file_in_a_code_page_opens(saved, comment):
    assert read_text(saved(f"# {comment}\nk=1".encode("cp1252"))) == f"# {comment}\nk=1"


def test_bytes_that_a_code_page_lacks_spoil_only_their_comment(saved):
    assert load_agent(saved(b"# \x81\x8d \xe9\nk=3"))["k"] == 3


@given(st.lists(st.booleans(), min_size=12, max_size=12), st.booleans())
def test_a_record_may_break_between_any_tokens_and_keeps_its_line(tmp_path_factory, breaks, listed):
    tokens = ["{", '"a"', ":", "[", '{"b"', ":", "1", "}", ",", '{"c": "]"}', "]", "}"]
    record = "".join(token + "\n" * at for token, at in zip(tokens, breaks, strict=True))
    path = tmp_path_factory.getbasetemp() / "spread"
    path.write_text(f"[\n{record},\n{record}]" if listed else f"\n{record}\n{record}")
    expected = {"a": [{"b": 1}, {"c": "]"}]}
    assert list(json_records(path)) == [(2, expected), (3 + sum(breaks), expected)]


@pytest.mark.parametrize(
    ("content", "place"),
    [('{"a": 1}\n\n{"a":\n\n 1 2}', "line 5, column 4"), ('[{"a": 1},\n{"a": 2}', "brackets")],
)
def test_a_bad_stream_is_refused_at_its_place(saved, content, place):
    with pytest.raises(InputError, match=place):
        list(json_records(saved(content)))


@pytest.mark.parametrize("name", ["\ud800.toml", "a\0b.toml"])
def test_a_name_that_no_file_can_have_is_missing(name):
    with pytest.raises(InputError, match="no such file"):
        load_agent(name)
