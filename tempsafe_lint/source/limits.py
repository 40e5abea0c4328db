"""Refuse code whose size or nesting would stall or crash the parser. docs/files.md lists these."""

import re

LARGEST_FILE = 20_000_000
LARGEST_DEFINITION = 1_000_000
DEEPEST_BRACKETS = 100
LONGEST_CHAIN = 3_000

_NESTING = re.compile(r'[(),\n]|[-+*/%@&|^<>.~]|"+|\b(?:and|or|not|if|lambda|await|for)\b')
_BRANCH = re.compile(r"^([ \t]*)(el)?if\b", re.MULTILINE)


class CannotAnalyse(Exception):
    """Code that needs analysis cannot be given it."""

    path = ""
    """The module that has the code."""

    def __init__(self, cause: str, offset: int) -> None:
        super().__init__(cause)
        self.cause = cause
        self.offset = offset


def check_size(text: str) -> None:
    if len(text) > LARGEST_FILE:
        raise CannotAnalyse(f"too large: over {LARGEST_FILE:,} characters", 1)


def check_limits(code: str, start: int, end: int) -> None:
    """Raise `CannotAnalyse` if this stretch of masked text must not be given to LibCST."""
    if end - start > LARGEST_DEFINITION:
        raise CannotAnalyse(
            f"too large: over {LARGEST_DEFINITION:,} characters in one piece", start
        )
    length = end - start - code.count(" ", start, end) - code.count('"', start, end) // 2
    if length > LONGEST_CHAIN or code.count("(", start, end) > DEEPEST_BRACKETS:
        _check_expressions(code, start, end)
    if code.count("elif", start, end) > LONGEST_CHAIN:
        _check_branches(code, start, end)


def _check_expressions(code: str, start: int, end: int) -> None:
    outer: list[int] = []  # how long the chain was at each open bracket
    length = 0
    for token in _NESTING.findall(code[start:end].replace("\\\n", " ")):
        if token == "(":
            outer.append(length)
            if len(outer) > DEEPEST_BRACKETS:
                raise CannotAnalyse(f"nested too deeply: over {DEEPEST_BRACKETS} brackets", start)
        elif token == ")":
            length = outer.pop() + 1 if outer else 0
        elif token == "," or (token == "\n" and not outer):
            length = outer[-1] if outer else 0
        elif token != "\n":
            length += 1
        if length > LONGEST_CHAIN:
            raise CannotAnalyse(f"nested too deeply: over {LONGEST_CHAIN:,} operators", start)


def _check_branches(code: str, start: int, end: int) -> None:
    lengths: dict[str, int] = {}
    for indent, continues in _BRANCH.findall(code, start, end):
        lengths[indent] = lengths.get(indent, 0) + 1 if continues else 0
        if lengths[indent] > LONGEST_CHAIN:
            raise CannotAnalyse(f"nested too deeply: over {LONGEST_CHAIN:,} `elif` branches", start)
