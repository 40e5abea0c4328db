"""A fix as a unified diff. It stays in the file's own bytes, so that `patch` can apply it."""

import difflib
import io
import os

from tempsafe_lint.paths import relative_posix
from tempsafe_lint.report.text import BOLD, CYAN, GREEN, RED, paint, printable

_STYLES = {"+": GREEN, "-": RED, "@": CYAN}


def render(path: str, old: bytes, new: bytes) -> bytes:
    name = _header_name(relative_posix(path))
    before, after = io.BytesIO(old).readlines(), io.BytesIO(new).readlines()
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n"
        for line in difflib.diff_bytes(difflib.unified_diff, before, after, name, name)
    )


def for_terminal(diff: bytes, colour: bool) -> str:
    lines = []
    for number, raw in enumerate(diff.split(b"\n")[:-1]):
        line = printable(raw.decode(errors="backslashreplace").removesuffix("\r").expandtabs(4))
        style = BOLD if number < 2 else _STYLES.get(line[:1])
        lines.append(f"{paint(line, style, colour) if style else line}\n")
    return "".join(lines)


def _header_name(path: str) -> bytes:
    """Quote a name as git does where it holds spaces, quotes or control characters."""
    name = os.fsencode(path)
    if path.isprintable() and not set(path) & set(' "\\'):
        return name
    plain = set(range(32, 127)) - set(b'"\\')
    return b'"%s"' % b"".join(bytes([byte]) if byte in plain else b"\\%03o" % byte for byte in name)
