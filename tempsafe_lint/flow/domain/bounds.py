"""The bounds on the analysis. docs/limits.md lists them, and `--verbose` shows them met."""

from __future__ import annotations

from enum import Enum

MOST_PATHS = 20
MOST_OUTCOMES = 32
MOST_CALLS = 150
DEEPEST_CALLS = 5
MOST_RESOURCES = 24
MOST_ITEMS = 24
MOST_OPTIONS = 8
MOST_STARTS = 4
DEEPEST_METHODS = 2

# Past these a value is only less exact, and no code goes unread.
MOST_MODULES = 2
MOST_STATEMENTS = 300
MOST_BORROWED_STATEMENTS = 600
MOST_WASTED_STATEMENTS = 600
MOST_TURNS = 4
DEEPEST_CONTAINER = 4
LONGEST_TEXT = 60
LONGEST_CONSTANT = 1000
MOST_ASSIGNMENTS = 4


class Bound(Enum):
    """A bound that cuts an analysis short, with the words that `--verbose` has for it."""

    PATHS = f"over {MOST_PATHS} different states at one statement"
    OUTCOMES = f"over {MOST_OUTCOMES} outcomes of one statement"
    CALLS = f"over {MOST_CALLS} calls of helpers"
    DEPTH = f"helpers over {DEEPEST_CALLS} calls deep"
    RECURSION = "a recursive call"
    RESOURCES = f"over {MOST_RESOURCES} resources at once"
    ITEMS = f"over {MOST_ITEMS} turns of a loop over temp paths or files"
    OPTIONS = f"{MOST_OPTIONS} or more values for a deleted path"
    STARTS = f"over {MOST_STARTS} states for the next method to start from"
    METHODS = f"a chain of over {DEEPEST_METHODS + 1} methods that each store a resource"
