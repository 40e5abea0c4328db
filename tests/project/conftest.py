import pytest

from tests.front_ends.project import Project


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "project"
    (folder / ".git").mkdir(parents=True)
    return Project(folder)
