"""The parameter `without`: a heuristic file, less some of the functions that the search calls."""

import functools

from sushisweep.errors import InputError
from sushisweep.heuristics.file import HeuristicFile


class _PartOfFile(HeuristicFile):
    """It keeps all its keywords. A function that is left out is now an ordinary helper."""

    def __init__(self, whole: HeuristicFile, left_out: tuple[str, ...]) -> None:
        super().__init__(whole.name, whole.source)
        self.functions = {name: own for name, own in self.functions.items() if name not in left_out}
        self.called_by_itself = [name for name in self.called_by_itself if name not in left_out]


@functools.lru_cache(maxsize=256)
def file_without(file: HeuristicFile, left_out: tuple[str, ...]) -> HeuristicFile:
    return _PartOfFile(file, left_out) if left_out else file


def check_left_out(file: HeuristicFile | None, left_out: tuple[str, ...]) -> None:
    for name in left_out:
        if file is None:
            raise InputError(f"without names {name}(), but the agent has no heuristic file")
        if name not in file.functions:
            raise InputError(
                f"without names {name}(), which {file.name} does not define. "
                f"It defines: {', '.join(file.functions)}"
            )
    if file and "backup" in left_out:
        _check_fields_are_unread(file, left_out)


def _check_fields_are_unread(file: HeuristicFile, left_out: tuple[str, ...]) -> None:
    kept = [name for name in file.functions if name not in left_out]
    if readers := [name for name in kept if file.own_fields_read_by(name)]:
        together = [name for name in file.functions if name in left_out or name in readers]
        raise InputError(
            f"without names backup(), but {readers[0]}() reads its field "
            f"`{file.own_fields_read_by(readers[0])[0]}`, which would stay 0. "
            f"Leave them out together: without={','.join(together)}"
        )
