import pytest

from tests.front_ends.project import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def shared_project(tmp_path_factory):
    """Make a project from a map of files, for several tests to share."""
    return lambda files: Project(tmp_path_factory.mktemp("shared")).write(files)
