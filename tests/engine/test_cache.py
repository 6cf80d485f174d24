"""The compiled cache is never stale and never damaged, whatever happens to its files."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sushisweep
from sushisweep.engine import sources
from sushisweep.engine.simd.jit import Entry


def seven(times):
    return 7 * times


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SUSHISWEEP_CACHE", str(tmp_path))
    return tmp_path


def flip_a_byte(data):
    middle = len(data) // 4
    return data[:middle] + bytes([data[middle] ^ 1]) + data[middle + 1 :]


@pytest.mark.parametrize("kind", ["nbc", "nbi"])
@pytest.mark.parametrize("damage", [flip_a_byte, lambda data: data[:100]])
def test_a_damaged_file_is_compiled_again_with_one_note(cache, caplog, kind, damage):
    assert Entry(seven)(1) == 7
    [path] = cache.rglob(f"*.{kind}")
    path.write_bytes(damage(path.read_bytes()))
    again, later = Entry(seven), Entry(seven)
    assert again(2) == 14 and not again.load().stats.cache_hits
    assert later(3) == 21 and later.load().stats.cache_hits
    assert caplog.text.count("is damaged") == 1


def test_code_that_was_edited_after_its_import_is_not_cached(cache, monkeypatch, caplog):
    monkeypatch.setattr(sources, "hash_on_disk", lambda: "edited")
    assert Entry(seven)(1) == 7
    assert not list(cache.rglob("*.nbc")) and "restart Python" in caplog.text


def test_an_edit_to_any_engine_source_changes_the_hash(tmp_path):
    shutil.copytree(Path(sushisweep.__file__).parent, tmp_path / "sushisweep")
    script = """
from pathlib import Path
import sushisweep
names = "cards", "agents/edges", "agents/variants", "agents/description", "io/limits"
shared = [Path("sushisweep", name + ".py") for name in names]
for path in [*shared, *Path("sushisweep/engine").rglob("*.py")]:
    path.write_bytes(path.read_bytes() + b"# edited")
    print(sushisweep.engine.sources.hash_on_disk())
print(sushisweep.engine.sources.HASH_AT_IMPORT)
"""
    hashes = subprocess.check_output(
        [sys.executable, "-c", script], cwd=tmp_path, text=True
    ).split()
    assert len(set(hashes)) == len(hashes) > 20 and hashes[-1] == sources.HASH_AT_IMPORT
