"""Tell from a file's bytes whether checking it can give a finding."""

from tempsafe_lint.project.gate import needs_analysis
from tempsafe_lint.settings import Settings


def needs_checking(data: bytes, settings: Settings) -> bool:
    """A `# noqa` may outlive the last temp file of its module."""
    if settings.reports_unused_noqa and b"noqa" in (lower := data.lower()) and b"tmp" in lower:
        return True
    return needs_analysis(data, settings)
