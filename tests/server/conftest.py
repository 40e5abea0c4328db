import pytest
import pytest_asyncio

from tests.front_ends.project import Project
from tests.server.editor import editing


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def shared_editor(tmp_path_factory):
    async with editing(Project(tmp_path_factory.mktemp("workspace"))) as editor:
        yield editor


@pytest_asyncio.fixture(loop_scope="module")
async def editor(shared_editor):
    """The module's server, with nothing open, in a folder that is this test's own."""
    workspace = shared_editor.project
    folder = workspace.folder / str(len(workspace.names()))
    shared_editor.project = Project(folder).write({".git/HEAD": ""})
    yield shared_editor
    for name in list(shared_editor.texts):
        shared_editor.close(name)
    shared_editor.project = workspace
