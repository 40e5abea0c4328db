"""Small questions about absolute, normalised paths."""

import os


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def relative(path: str, folder: str = os.curdir) -> str:
    try:
        return os.path.relpath(path, folder)
    except ValueError:  # on another drive
        return path


def relative_posix(path: str, folder: str = os.curdir) -> str:
    """`path` as seen from `folder`, with forward slashes on every platform."""
    prefix = folder + os.sep
    below = path[len(prefix) :] if path.startswith(prefix) else relative(path, folder)
    return below.replace(os.sep, "/")


def ancestors(path: str) -> list[str]:
    """`path`, its folder, and so on to the root."""
    found = [path]
    while (parent := os.path.dirname(found[-1])) != found[-1]:
        found.append(parent)
    return found
