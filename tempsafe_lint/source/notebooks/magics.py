"""Turn a cell's IPython syntax into Python, line for line and column for column."""

import keyword
import re

from tempsafe_lint.source.decoding import split_lines

_PYTHON_CELL_MAGICS = ("capture", "debug", "ipytest", "prun", "time", "timeit")
_AUTOMAGICS = (
    "cat|cd|conda|cp|env|history|load_ext|ls|mamba|matplotlib|mkdir|mv|pip|pwd|rm|rmdir|run|time"
    "|timeit|uv"
)

_CELL_MAGIC = re.compile(r"\s*%%(\S*[^\s?])(?!\S)")
_LANGUAGE = re.compile(r"\s*%(?:fs|md|md-sandbox|r|scala|sh|sql)(?!\S)(?P<more>[ \t]*\S)?")
"""In Databricks and Zeppelin, one `%` gives the language of the whole cell."""
_PROMPT = re.compile(r"(?:>>>|\.\.\.)(?: |(?=\s*$))|In \[\d+\]: | *\.{3,}: ?")
_COMMAND = re.compile(
    rf"""[%!?/,;]
    | (?:{_AUTOMAGICS})[ ]+(?!(?:if|in|is|and|or|not)\b)(?:\w|-+\w|[./~]+(?:\w|\s*$))""",
    re.VERBOSE,
)
_ASSIGNED = re.compile(r"=[ \t]*(?=[%!])")
_TIMED = re.compile(r"%(?:time|timeit)[ ]+(?=[^\s-])")
_REMOVES = re.compile(r"\b(?:rm|rmdir|mv)\s")
_EXPANSION = re.compile(r"[{$]([^\W\d]\w*)")
_TOKEN = re.compile(r"""(?s)\\\r\n|\\.|'''|\"\"\"|['"#()\[\]{}]""")


def as_python(source: str) -> list[str]:
    """The cell's lines, with a stand-in for each that is not Python."""
    lines = split_lines(source)
    if _is_in_another_language(source, lines):
        return [line_end(line) for line in lines]
    result = []
    lexer = _Lexer()
    in_magic = False
    for line, margin in zip(lines, _margins(lines), strict=True):
        statement = line[margin:].lstrip(" \t")
        indent = line[margin : len(line) - len(statement)]
        stand_in = "" if in_magic else None
        if lexer.between_statements and not in_magic:
            if timed := _TIMED.match(statement):
                margin, statement = margin + timed.end(), statement[timed.end() :]
            if call := _stand_in(statement):
                stand_in = indent + call
        if stand_in is None:
            lexer.read(statement)
            result.append(_no_indentation(margin) + indent + statement)
        else:
            result.append(stand_in + line_end(line))
            in_magic = line.rstrip("\r\n").endswith("\\")
    return result


def may_be_in_another_language(source: str) -> bool:
    """`%sql SELECT` is a line magic in Jupyter, and may go on for the whole cell elsewhere."""
    return bool(_LANGUAGE.match(source))


def line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _is_in_another_language(source: str, lines: list[str]) -> bool:
    if language := _LANGUAGE.match(source):
        return not language["more"]
    for line in filter(str.strip, lines):  # the body of `%%time` is a cell in its turn
        if not (magic := _CELL_MAGIC.match(line)):
            break
        if magic[1] not in _PYTHON_CELL_MAGICS:
            return True
    return False


def _margins(lines: list[str]) -> list[int]:
    """How much IPython takes off each line: a pasted prompt, or the indentation of them all."""
    code = [line for line in lines if line.strip() and not line.startswith("%%")]
    if code and code[0].startswith((">>>", "In [")):
        return [prompt.end() if (prompt := _PROMPT.match(line)) else 0 for line in lines]
    statements = (line for line in code if not line.lstrip().startswith("#"))
    indent = min(
        (line.removesuffix(line.lstrip(" \t")) for line in statements), key=len, default=""
    )
    return [len(indent) if line.startswith(indent) else 0 for line in lines]


def _no_indentation(width: int) -> str:
    """Filling that keeps the columns. Python counts indentation afresh after a form feed."""
    return "\f".rjust(width) if width else ""


def _stand_in(statement: str) -> str | None:
    """For a magic, a call that uses the variables which it names as `{name}` or `$name`."""
    target = ""
    if not _COMMAND.match(statement):
        code = _Lexer().read(statement)
        if assigned := _ASSIGNED.search(code):  # `files = !ls`
            target = statement[: assigned.end()]
        elif not code.rstrip().endswith("?"):
            return None
    command = statement[len(target) :]
    names = [name for name in _EXPANSION.findall(command) if not keyword.iskeyword(name)]
    return f"{target}{'cleanup' if _REMOVES.search(command) else 'magic'}({', '.join(names)})"


class _Lexer:
    """Follows strings and brackets, inside which a `%` or `!` starts no magic."""

    def __init__(self) -> None:
        self.between_statements = True
        self._depth = 0
        self._quote = ""

    def read(self, line: str) -> str:
        """Give the line without its comment, and with the text of its strings hidden."""
        code, token = "", ""
        for found in _TOKEN.finditer(line):
            token = found[0]
            if self._quote:
                code = code.ljust(found.end(), '"')
                self._quote = "" if token.startswith(self._quote) else self._quote
            elif token == "#":
                line = line[: found.start()]
                break
            elif token[0] in "'\"":
                code += line[len(code) : found.end()]
                self._quote = token
            else:
                self._depth = max(0, self._depth + (token in "([{") - (token in ")]}"))
        code += "" if self._quote else line[len(code) :]
        continued = token.endswith(("\n", "\r"))
        if len(self._quote) == 1 and not continued:
            self._quote = ""
        self.between_statements = not (self._depth or self._quote or continued)
        return code
