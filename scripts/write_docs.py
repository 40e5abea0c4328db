"""Write the files that are made from the program: the rule pages, the rule table and the picture.

Usage: python scripts/write_docs.py
"""

import html
import os
import re
import subprocess
import sys
from pathlib import Path

from tempsafe_lint.codes import RULE_NAMES
from tempsafe_lint.rules import manual

PROJECT = Path(__file__).resolve().parent.parent
TABLE = re.compile(r"(?m)^\| Code \| Finds \| Fix \|\n(?:\|.*\n)*")
COLOURS = {"31": "#f47067", "34": "#6cb6ff", "36": "#56d4dd"}
PLAIN, WIDTH, HEIGHT, MARGIN = "#d1d7e0", 8.45, 20, 16


def rule_table():
    rows = ["| Code | Finds | Fix |", "|---|---|---|"]
    for code in RULE_NAMES:
        page = manual(code)
        kind = re.search(r"\b(Safe|Unsafe|None)\b", page.partition("## Fix")[2])[1].lower()
        summary = page.split("\n")[2]
        rows.append(f"| [{code}](docs/rules/{code}.md) | {summary} | {kind.replace('none', '')} |")
    return "".join(f"{row}\n" for row in rows)


def picture():
    """Draw what the command prints for the example on a colour terminal."""
    command = [sys.executable, "-m", "tempsafe_lint", "examples/convert.py"]
    environment = {**os.environ, "FORCE_COLOR": "1", "NO_COLOR": ""}
    done = subprocess.run(command, cwd=PROJECT, env=environment, capture_output=True, text=True)
    lines = ["$ tempsafe-lint examples/convert.py", *(done.stdout + done.stderr).splitlines()]
    columns = max(len(re.sub(r"\x1b\[[\d;]*m", "", line)) for line in lines)
    width, height = round(columns * WIDTH) + 2 * MARGIN, len(lines) * HEIGHT + 2 * MARGIN
    drawn = [
        f'<text x="{MARGIN}" y="{MARGIN + 14 + row * HEIGHT}" xml:space="preserve">'
        f"{coloured(line)}</text>"
        for row, line in enumerate(lines)
    ]
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
            f'font-family="Menlo, Consolas, monospace" font-size="14" fill="{PLAIN}">',
            f'<rect width="{width}" height="{height}" rx="8" fill="#1c2128"/>',
            *drawn,
            "</svg>\n",
        ]
    )


def coloured(line):
    first, *rest = re.split(r"\x1b\[([\d;]*)m", line)
    spans = [html.escape(first)]
    for style, text in zip(rest[::2], rest[1::2], strict=True):
        colour = COLOURS.get(style.rpartition(";")[2], PLAIN)
        spans.append(f'<tspan fill="{colour}">{html.escape(text)}</tspan>' if text else "")
    return "".join(spans)


def generated():
    """Map each file, relative to the project, to what it must hold."""
    readme = (PROJECT / "README.md").read_text(encoding="utf-8")
    return {
        "README.md": TABLE.sub(lambda _: rule_table(), readme),
        "docs/terminal.svg": picture(),
        **{f"docs/rules/{code}.md": manual(code) for code in RULE_NAMES},
    }


if __name__ == "__main__":
    for name, text in generated().items():
        (PROJECT / name).write_text(text, encoding="utf-8", newline="\n")
