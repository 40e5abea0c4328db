"""A helper is run if it can change a finding, and only then."""

import pytest

from tempsafe_lint.flow.domain.values import Origin, origin_of
from tests.flow.harness import trace_of
from tests.flow.language.probes import cases, check, check_module, ends, followed, function

INERT = "def h(p=None):\n    print(p)"
HOLDS = "def h(p=None):\n    x = open(p)\n    x.read()"
WIPES = "def h(p=None):\n    shutil.rmtree(p)"
LIVE = "with tempfile.TemporaryDirectory() as d:\n    "
ARGS = "args = argparse.ArgumentParser().parse_args()\n"
GUARD = "def h(p):\n    if os.listdir(p):\n        raise ValueError"


@cases(
    ("body", "helper"),
    {
        "it gives a resource": ("h()", "def h():\n    return tempfile.mkdtemp()"),
        "it gives the platform": ("h()", "def h():\n    return sys.platform"),
        "it changes directory": ("h(o)", "def h(p):\n    os.chdir(p)"),
        "it is local": ("def h(): pass\nh()", ""),
        "it is given a directory to look after": ("h(tempfile.mkdtemp())", INERT),
        "it is given a file's name": ("t = tempfile.NamedTemporaryFile()\nh(t.name)", INERT),
        "it is given an object": ("t = tempfile.TemporaryDirectory()\nh(t)", INERT),
        "it is given a list of paths": (f"{LIVE}h([d])", INERT),
        "it is given a path in the temp root": ("h('/tmp/a')", INERT),
        "or a path made from that root": ("h(tempfile.gettempdir() + '/a')", INERT),
        "it is given a path that is gone": (f"{LIVE}pass\nh(d)", INERT),
        "a write is pending": (f"{LIVE}x = open(d + '/a', 'w'); x.write('a'); h(d)", INERT),
        "it may hold a file in a live directory": (f"{LIVE}h(d)", HOLDS),
        "it may give a live path back": (f"{LIVE}h(d)", "def h(p):\n    return p"),
        "relative paths are temporary": (f"{LIVE}os.chdir(d); h('a')", HOLDS),
        "it deletes a tree of its own choice": ("h()", WIPES),
        "it deletes a given tree": ("h(o)", WIPES),
        "it may check a tree that is deleted": (
            f"{ARGS}h(args.out)\nshutil.rmtree(args.out)",
            GUARD,
        ),
        "it may give the path of a marker": (
            f"{ARGS}h(args.out)\nshutil.rmtree(args.out)",
            "def h(p):\n    return os.path.join(p, '.mine')",
        ),
        "it gives a tree that another helper deletes": (
            "wipe(h(o))",
            "def h(p):\n    return os.getcwd()\ndef wipe(p):\n    shutil.rmtree(p)",
        ),
        "it is called by one that gives a deleted tree": (
            "shutil.rmtree(outer())",
            "def h():\n    return os.getcwd()\ndef outer():\n    return h()",
        ),
        "it holds a file, under a decorator": ("h(tempfile.mkdtemp())", f"@retry\n{HOLDS}"),
        "it only raises NotImplementedError later": (
            "h(tempfile.mkdtemp())",
            "def h(p):\n    if p is None:\n        raise NotImplementedError",
        ),
    },
)
def test_a_helper_is_run(body, helper):
    assert "h" in followed(function(body, helper))


@cases(
    ("body", "helper"),
    {
        "it does nothing of note": ("h(o)", INERT),
        "it is given a live path, and does nothing with it": (f"{LIVE}h(d + '/a')", INERT),
        "it holds an ordinary file": ("h(o)", HOLDS),
        "the working directory is an ordinary one": ("os.chdir(o)\nh('a')", HOLDS),
        "nothing is known of the tree that it deletes": ("h(g())", WIPES),
        "its path is not deleted": ("g(h(o))", "def h(p):\n    return os.getcwd()"),
        "its path goes to a helper that deletes nothing": (
            "show(h(o))",
            "def h(p):\n    return os.getcwd()\ndef show(p):\n    print(p)",
        ),
        "what it checks is not deleted": (f"{ARGS}h(args.out)\nshutil.rmtree(args.log)", GUARD),
        "it looks, but stops nothing": (
            f"{ARGS}h(args.out)\nshutil.rmtree(args.out)",
            "def h(p):\n    print(os.listdir(p))",
        ),
        "it is decorated": ("h(tempfile.mkdtemp())", f"@retry\n{INERT}"),
        "it is a command": ("h(tempfile.mkdtemp())", f"@click.command()\n{HOLDS}"),
        "it is a fixture": ("h(tempfile.mkdtemp())", f"@pytest.fixture\n{HOLDS}"),
    },
)
def test_a_helper_is_not_run(body, helper):
    assert "h" not in followed(function(body, helper))


def test_every_helper_is_run_on_request():
    assert followed(function("h(o)", INERT), everything=True) == {"h"}


def test_a_decorated_generator_is_unknown_code():
    check("d = tempfile.mkdtemp()  # TMP402\nh(d)", f"@retry\n{HOLDS}\n    yield x")


@pytest.mark.parametrize(
    ("definition", "mark"),
    [
        ("raise NotImplementedError", "  # TMP201"),
        ("if path is None: raise NotImplementedError", ""),
    ],
)
def test_an_abstract_method_is_unknown_code(definition, mark):
    check_module(f"""
        class C:
            def load(self, path):
                {definition}
            def f(self):
                with tempfile.NamedTemporaryFile() as t:{mark}
                    self.load(t.name)
        """)


@pytest.mark.parametrize(
    ("stored", "call", "expected"),
    [
        ("tempfile.mkdtemp()", "self.uses()", {"self.uses"}),
        ("tempfile.mkdtemp()", "self.ignores()", set()),
        ("'a'", "self.uses()", set()),
        ("tempfile.mkdtemp()", "show(self)", {"show"}),
        ("'a'", "show(self)", set()),
        ("'a'; d = tempfile.mkdtemp()", "self.d()", set()),
    ],
)
def test_an_object_matters_by_what_it_holds(stored, call, expected):
    source = f"""
        def show(thing): print(thing)
        class C:
            def f(self):
                self.folder = {stored}
                {call}
            def uses(self): print(self.folder)
            def ignores(self): pass
            def d(self): pass
        """
    assert followed(source, "C.f") == expected


@pytest.mark.parametrize(
    ("argument", "action", "is_run"),
    [
        ("args.out", "shutil.rmtree(self.out)", True),
        ("'out'", "shutil.rmtree(self.out)", False),
        ("args.out", "print(tempfile.mkdtemp())", False),
    ],
)
def test_an_initialiser_is_run_if_it_may_store_a_tree_of_the_users(argument, action, is_run):
    helpers = f"""
        class Job:
            def __init__(self, out):
                self.out = out
            def start(self):
                {action}
        """
    trace = trace_of(function(f"{ARGS}Job({argument}).start()", helpers))
    removed = [origin_of(removal.path) for removal in trace.removals]
    assert (Origin.COMMAND_LINE in removed) is is_run


def test_only_a_method_can_be_abstract():
    assert ends("h()\nreturn 1", "def h():\n    raise NotImplementedError") == "end"


def test_a_method_that_checks_a_deleted_tree_is_run():
    source = """
        class C:
            def check(self, p):
                if os.listdir(p):
                    raise ValueError
            def f(self):
                args = argparse.ArgumentParser().parse_args()
                self.check(args.out)
                shutil.rmtree(args.out)
        """
    assert followed(source, "C.f") == {"self.check"}
