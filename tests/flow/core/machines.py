"""Set up a machine on which single operations can be run."""

from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.language.interpreter import Interpreter
from tests.flow.harness import index_of


def machine(snippet="shutil.rmtree(tempfile.mkdtemp())", **settings):
    """A machine in the body of a module, which by default may remove trees."""
    m = Interpreter(index_of(snippet, **settings), None)
    m.frame = Frame(None, None, functions=(None,))
    return m


def outcomes(m, action):
    return [result for _, result in m.explore(m.state, action)]
