"""Find and fix temporary-file bugs in Python source."""

__version__ = "0.1.0"
