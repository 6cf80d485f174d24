"""A hash of the code that games depend on, which names the compiled cache."""

import hashlib
from pathlib import Path

_ENGINE = Path(__file__).parent
_SHARED = (
    "cards.py",
    "agents/description.py",
    "agents/edges.py",
    "agents/variants.py",
    "heuristics/purposes.py",
    "io/limits.py",
)


def hash_on_disk() -> str:
    engine = sorted(_ENGINE.rglob("*.py"), key=Path.as_posix)
    digest = hashlib.sha256()
    for path in [*(_ENGINE.parent / name for name in _SHARED), *engine]:
        digest.update(path.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


# Taken before any of those files is imported. If they differ later, so may the code in memory.
HASH_AT_IMPORT = hash_on_disk()
