"""Paths as a CI service wants them: from the top of the repository, wherever the job runs."""

import os

from tempsafe_lint.paths import ancestors, is_within


def github_root() -> str:
    """The checkout that the working directory is in, or outside a job that directory itself."""
    workspace = os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or os.curdir)
    here = os.path.realpath(os.curdir)
    if not is_within(here, workspace):
        return os.curdir
    # With its `path` input, actions/checkout puts the repository below the workspace.
    steps = (step for step in reversed(ancestors(here)) if is_within(step, workspace))
    return next((step for step in steps if os.path.exists(os.path.join(step, ".git"))), workspace)


def gitlab_root() -> str:
    return os.environ.get("CI_PROJECT_DIR") or os.curdir
