"""Replace the source of some cells in a notebook's JSON, and leave every other character."""

import json
import re

from tempsafe_lint.source.decoding import splice

_FILLER = re.compile(r"[\s,:]*")
_DECODER = json.JSONDecoder()


def with_sources(notebook: str, sources: dict[int, str]) -> str:
    """Give new sources to the cells with these numbers, which count all cells from 1."""
    cells = _children(notebook, _member(notebook, notebook.index("{"), "cells")[0])
    ascii_only = notebook.removeprefix("\ufeff").isascii()
    replacements = []
    for number, source in sorted(sources.items()):
        start, end = _member(notebook, cells[number - 1][0], "source")
        replacements.append((start, end, _in_form_of(notebook[start:end], source, ascii_only)))
    return splice(notebook, replacements)


def _children(text: str, opening: int) -> list[tuple[int, int]]:
    """Where an array's items lie, or an object's keys and values in turn."""
    found: list[tuple[int, int]] = []
    end = opening + 1
    while (filler := _FILLER.match(text, end)) and text[filler.end()] not in "]}":
        end = _DECODER.raw_decode(text, filler.end())[1]
        found.append((filler.end(), end))
    return found


def _member(text: str, opening: int, name: str) -> tuple[int, int]:
    children = _children(text, opening)
    keys = [json.loads(text[start:end]) for start, end in children[::2]]
    return dict(zip(keys, children[1::2], strict=True))[name]


def _in_form_of(old: str, source: str, ascii_only: bool) -> str:
    """Spell `source` as one string or as a list of lines, laid out as `old` is."""
    items = _children(old, 0) if old.startswith("[") else []
    if not items:
        return json.dumps(source, ensure_ascii=ascii_only)
    spellings = {json.loads(old[start:end]): old[start:end] for start, end in items}
    opening, closing = old[: items[0][0]], old[items[-1][1] :]
    separator = old[items[0][1] : items[1][0]] if len(items) > 1 else f",{opening[1:]}"
    lines = re.findall(r".*\n|.+", source)
    spelled = (spellings.get(line) or json.dumps(line, ensure_ascii=ascii_only) for line in lines)
    return opening + separator.join(spelled) + closing
