"""What can be simulated here of Windows and macOS."""

import sqlite3

from simulated import play, tuning

import tasks


def test_pins_are_left_out_where_they_have_no_wheels():
    assert tasks.pins_have_wheels((3, 14, 2), "Windows", "AMD64")
    assert tasks.pins_have_wheels((3, 11, 0), "Darwin", "arm64")
    assert not tasks.pins_have_wheels((3, 15, 0), "Windows", "AMD64")
    assert not tasks.pins_have_wheels((3, 11, 9), "Windows", "ARM64")
    assert not tasks.pins_have_wheels((3, 12, 0), "Darwin", "x86_64")


def test_a_study_needs_neither_serialize_nor_an_address(tmp_path, monkeypatch):
    """An old SQLite lacks the one, and refuses the other for a network share."""

    class Old(sqlite3.Connection):
        serialize = None

    connect = sqlite3.connect

    def by_path(path, **options):
        assert not options.get("uri")
        return connect(path, factory=Old, **options)

    monkeypatch.setattr(sqlite3, "connect", by_path)
    assert play(tuning(trials=2), tmp_path).finished
