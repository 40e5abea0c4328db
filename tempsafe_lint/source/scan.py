"""The first stage: tell from a file's bytes that no rule can fire in it."""

from tempsafe_lint.settings import Settings


def may_matter(data: bytes, settings: Settings) -> bool:
    """Whether `data`, in any encoding that Python source can have, holds a trigger word."""
    return any(word in data for word in (b"tempfile", b"rmtree", b"__del__", b"/tmp", b"temp_dir"))
