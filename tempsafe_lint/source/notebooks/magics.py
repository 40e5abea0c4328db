"""Turn a cell's IPython syntax into Python, line for line."""

import keyword
import re

from tempsafe_lint.source.decoding import split_lines

_PYTHON_CELL_MAGICS = ("capture", "debug", "ipytest", "prun", "time", "timeit")
_AUTOMAGICS = (
    "cat|cd|conda|cp|env|history|load_ext|ls|mamba|matplotlib|mkdir|mv|pip|pwd|rm|rmdir|run|uv"
)

_MAGIC = re.compile(
    rf"""(?P<indent>[ \t]*)(?:
        (?P<target>[\w.,()\[\] ]+=[ \t]*)?[%!]      # also `files = !ls`
        | [?/,;]
        | [\w.*]+\?\??\s*$
        | (?:{_AUTOMAGICS})[ ]+(?!(?:if|in|is|and|or|not)\b)(?:\w|-+\w|[./~]+(?:\w|\s*$))
    )""",
    re.VERBOSE,
)
_TIMED = re.compile(r"([ \t]*)(%(?:time|timeit)[ ]+)(?=\w)")
_REMOVES = re.compile(r"\b(?:rm|rmdir|mv)\s")
_EXPANSION = re.compile(r"[{$]([^\W\d]\w*)")
_TOKEN = re.compile(r"""(?s)\\\r\n|\\.|'''|\"\"\"|['"#()\[\]{}]""")


def as_python(source: str) -> list[str]:
    """The cell's lines, with a stand-in for each that is not Python."""
    lines = split_lines(source)
    first = next((line.lstrip() for line in lines if line.strip()), "")
    if first.startswith("%%") and first.split()[0][2:] not in _PYTHON_CELL_MAGICS:
        return [_line_end(line) for line in lines]
    result = []
    lexer = _Lexer()
    in_magic = False
    for line in lines:
        if not in_magic and lexer.between_statements and (timed := _TIMED.match(line)):
            line = timed[1] + "0;".ljust(len(timed[2])) + line[timed.end() :]  # columns stay
        magic = _MAGIC.match(line) if lexer.between_statements else None
        if in_magic or magic:
            result.append(("" if in_magic or not magic else _stand_in(magic)) + _line_end(line))
            in_magic = line.rstrip("\r\n").endswith("\\")
        else:
            lexer.read(line)
            result.append(line)
    return result


def _stand_in(magic: re.Match[str]) -> str:
    """A call that uses the variables which the command names as `{name}` or `$name`."""
    names = [name for name in _EXPANSION.findall(magic.string) if not keyword.iskeyword(name)]
    callee = "cleanup" if _REMOVES.search(magic.string) else "magic"
    return f"{magic['indent']}{magic['target'] or ''}{callee}({', '.join(names)})"


def _line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


class _Lexer:
    """Follows strings and brackets, inside which a `%` or `!` starts no magic."""

    def __init__(self) -> None:
        self.between_statements = True
        self._depth = 0
        self._quote = ""

    def read(self, line: str) -> None:
        token = ""
        for token in _TOKEN.findall(line):
            if self._quote:
                self._quote = "" if token.startswith(self._quote) else self._quote
            elif token == "#":
                break
            elif token[0] in "'\"":
                self._quote = token
            else:
                self._depth = max(0, self._depth + (token in "([{") - (token in ")]}"))
        continued = token.endswith(("\n", "\r"))
        if len(self._quote) == 1 and not continued:
            self._quote = ""
        self.between_statements = not (self._depth or self._quote or continued)
