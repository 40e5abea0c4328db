"""Find and fix temporary-file bugs in Python source.

The names in `__all__` are the public API; the modules below this one are not.
"""

__version__ = "0.1.0"
__all__ = ["Edit", "Finding", "Fix", "FixResult", "Note", "Position", "Span", "check", "fix"]

# Every pytest and flake8 run imports this file, so it imports nothing until a name is used.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from tempsafe_lint.api import FixResult, check, fix
    from tempsafe_lint.findings import Edit, Finding, Fix, Note, Position, Span
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from tempsafe_lint import api, findings

        return getattr(findings if hasattr(findings, name) else api, name)

    def __dir__():
        return sorted({*globals(), *__all__})
