"""A heuristic file's comments and blank lines, so that its Java can keep them."""

import ast
import bisect
from collections import defaultdict

from sushisweep.heuristics.file import HeuristicFile


class Comments:
    """A statement is known by its first line."""

    def __init__(self, file: HeuristicFile) -> None:
        self._lines = file.source.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        self._by_statement: dict[int, list[str]] = defaultdict(list)
        headers = sorted(_headers(file.tree))
        # Those go with their keywords' fields.
        of_keywords = {own.line for name, own in file.keywords.items() if file.meaning_of(name)}
        for line, text in file.comments.items():
            place = bisect.bisect_left(headers, (line, 0))
            if line not in of_keywords and place < len(headers):
                _, first_line = headers[place]
                self._by_statement[first_line].append(text)

    def of_statement(self, line: int) -> list[str]:
        """Those above it and inside it."""
        return self._by_statement.get(line, [])

    def has_comment_above(self, line: int) -> bool:
        return line > 1 and self._lines[line - 2].lstrip().startswith("#")

    def has_blank_line_above(self, line: int) -> bool:
        while self.has_comment_above(line):
            line -= 1
        return line > 1 and not self._lines[line - 2].strip()


def _headers(tree: ast.Module) -> list[tuple[int, int]]:
    """The last and the first line of each statement that is translated, without its body."""
    headers = []
    for node in ast.walk(tree):
        match node:
            case ast.Expr(value=ast.Constant()) | ast.Pass() | ast.Import() | ast.ImportFrom():
                pass
            case ast.FunctionDef():
                headers.append((node.lineno, node.lineno))
            case ast.If(test=header) | ast.While(test=header) | ast.For(iter=header):
                headers.append((header.end_lineno or 0, node.lineno))
            case ast.stmt():
                headers.append((node.end_lineno or 0, node.lineno))
    return headers
