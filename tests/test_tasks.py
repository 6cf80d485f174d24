"""tasks.py, on systems that are not at hand."""

import tasks


def test_pins_are_left_out_where_they_have_no_wheels():
    assert tasks.pins_have_wheels((3, 14, 2), "Windows", "AMD64")
    assert tasks.pins_have_wheels((3, 11, 0), "Darwin", "arm64")
    assert not tasks.pins_have_wheels((3, 15, 0), "Windows", "AMD64")
    assert not tasks.pins_have_wheels((3, 11, 9), "Windows", "ARM64")
    assert not tasks.pins_have_wheels((3, 12, 0), "Darwin", "x86_64")


def test_the_quick_checks_name_tests_that_exist():
    for line in (tasks.ROOT / "tests" / "quick.txt").read_text(encoding="utf-8").splitlines():
        path, _, name = line.partition("::")
        assert f"def {name}" in (tasks.ROOT / path).read_text(encoding="utf-8"), line
