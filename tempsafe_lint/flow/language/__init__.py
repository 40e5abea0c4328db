"""The meaning of Python's expressions and statements."""
