"""What the formats for people share: colour, and showing users' text as nothing but text."""

from tempsafe_lint.paths import relative

BOLD, RED, GREEN, BLUE, CYAN = "1", "1;31", "32", "1;34", "36"
SEVERITY_STYLES = {"error": RED, "warning": "1;33", "note": CYAN}


def paint(text: str, style: str, colour: bool) -> str:
    return f"\x1b[{style}m{text}\x1b[0m" if colour else text


def printable(text: str) -> str:
    """Spell out line breaks, terminal escapes and the other characters that cannot be seen."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def shown_path(path: str) -> str:
    shown = printable(relative(path))
    # GitHub Actions would run a line that starts with two colons as a command.
    return f"./{shown}" if shown.lstrip().startswith("::") else shown


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
