"""Keep a cell that does not parse from costing the rest of the notebook."""

import keyword
import re

from tempsafe_lint.findings import Position
from tempsafe_lint.source.decoding import UnreadableError, split_lines
from tempsafe_lint.source.limits import CannotAnalyse
from tempsafe_lint.source.module import Module
from tempsafe_lint.source.notebooks.magics import line_end

_VARIABLE = re.compile(r"(?<![\w.])[^\W\d]\w*")
_NOQA = re.compile(r"#\s*noqa[ -~]*", re.IGNORECASE)


def syntax_error(python: str, first_line: int) -> UnreadableError | None:
    module = Module(python)
    try:
        module.check_syntax()
    except CannotAnalyse as error:
        line, column = module.position(error.offset)
        last = len(split_lines(python)) - 1
        position = Position(first_line + min(line, last) - 1, column)
        return UnreadableError(f"cannot analyse this cell: {error.cause}", position)
    return None


def stand_in(python: str) -> str:
    """As many lines, in which the cell's variables escape: once mended, it may release them."""
    words = dict.fromkeys(_VARIABLE.findall(python))
    names = [word for word in words if word.isidentifier() and not keyword.iskeyword(word)]
    lines = ["".join(_NOQA.findall(line)) + line_end(line) for line in split_lines(python)]
    return f"unread.cell = [{', '.join(names)}]  {''.join(lines)}"
