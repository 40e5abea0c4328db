"""The analysis runs in child processes: for speed, and so that a crash costs one file."""

import gc


def collect_rarely() -> None:
    """Imports and trees are many objects with few cycles, which the collector walks in vain."""
    gc.set_threshold(200_000, 5, 5)
