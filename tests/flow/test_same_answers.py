"""Code that is only spelled otherwise, or that the staging might skip, gets the right answer."""

import pytest

from tempsafe_lint.checking.analysis import analyse
from tempsafe_lint.settings import Settings
from tests.flow.harness import assert_findings, module_text

REOPENS = "def f():\n    with tempfile.NamedTemporaryFile() as t: open(t.name).close()\n"

CASES = {
    "a platform flag": f"OK = os.name == 'posix'\nif not OK: raise ImportError\n{REOPENS}",
    "a mark": f"import pytest\nfifo = pytest.mark.skipif(os.name == 'nt')\n@fifo\n{REOPENS}",
    "a prompt at the top level": """
        args = argparse.ArgumentParser().parse_args()
        if input('sure?') != 'y': sys.exit()
        shutil.rmtree(args.out)
    """,
    "a result in brackets": """
        def given(): return(sys.argv[1])
        def f(): shutil.rmtree(given())  # TMP101
    """,
    "an initialiser that a subclass extends": """
        class C:
            def __init__(self): self.d = tempfile.mkdtemp()
        class D(C):
            def __init__(self):
                super().__init__()
                os.rmdir(self.d)
                os.listdir(self.d)  # TMP301
    """,
    "a call inside a log message": "def f(log): log.info(tempfile.mktemp())  # TMP501",
    "a call inside an error": "def f(): raise ValueError(tempfile.mktemp())  # TMP501",
    "managers inside managers": """
        @contextlib.contextmanager
        def inner():
            with tempfile.TemporaryDirectory() as d: yield d
        @contextlib.contextmanager
        def outer():
            with inner() as d: yield d
        def f():
            with outer() as d: pass
            os.listdir(d)  # TMP301
    """,
    "the guard of a case": """
        def f(o):
            with tempfile.NamedTemporaryFile() as t:
                match o:
                    case 1 if os.name != 'nt': open(t.name).close()
    """,
    "a redirection is no operand": "def f(args): os.system(f'rm -rf build > {args.output}')",
    "rmdir in a shell": "def f(): os.system(f'rmdir {tempfile.mkdtemp()}')",
    "a suffix is not the whole name": """
        def f():
            d = tempfile.mkdtemp()
            if Path(d, 'x.txt').suffix == '.txt' and Path(d, 'x.txt').stem == 'x':
                shutil.rmtree(d)
    """,
    "a temp path may equal an unknown one": """
        def f(o):
            d = tempfile.mkdtemp()
            for p in o.all():
                if p == d: shutil.rmtree(d)
    """,
    "a file above the directory": """
        def f():
            with tempfile.TemporaryDirectory() as d:
                h = open(os.path.join(d, '..', 'x'), 'w')
            h.close()
    """,
    "two levels up": """
        def f():
            with tempfile.TemporaryDirectory() as d:
                os.chdir(d)
                os.chdir('../..')
    """,
    "handlers that are given to basicConfig": """
        def f():
            with tempfile.TemporaryDirectory() as d:
                logging.basicConfig(handlers=[logging.FileHandler(d + '/x')])  # TMP202
    """,
    "basicConfig with force": """
        def f():
            with tempfile.TemporaryDirectory() as d:
                logging.basicConfig(filename=d + '/x')
                logging.basicConfig(force=True)
    """,
    "a buffer of a given size": """
        def f():
            with tempfile.NamedTemporaryFile(buffering=4096) as t:
                t.write(b'x')
                os.path.getsize(t.name)  # TMP303
    """,
    "an empty path": "def f(): shutil.rmtree(tempfile.mkdtemp()), sqlite3.connect(Path(''))",
    "a pair at module level": "fd, path = tempfile.mkstemp()\nos.close(fd)\nos.remove(path)",
    "a long script": "first = tempfile.mkdtemp()\ndb = sqlite3.connect(first + '/a')  # TMP202\n"
    + "".join(f"d{n} = tempfile.mkdtemp()  # TMP402\n" for n in range(60))
    + "shutil.rmtree(first)",
    "a private manager whose caller selects on pipes": """
        import select
        @contextlib.contextmanager
        def _command():
            with tempfile.NamedTemporaryFile() as t:
                yield ['tool', t.name]
        def _follow(command):
            select.select([subprocess.Popen(command, stdout=subprocess.PIPE).stdout], [], [])
        def run():
            with _command() as command:
                _follow(command)
    """,
    "a private manager whose caller runs a command": """
        @contextlib.contextmanager
        def _command():
            with tempfile.NamedTemporaryFile() as t:  # TMP201
                yield ['tool', t.name]
        def run():
            with _command() as command:
                subprocess.run(command)
    """,
    "a class called __del__": "class C:\n    class __del__: pass",
    "a class as a fixture": """
        import pytest
        @pytest.fixture
        class d: x = tempfile.mkdtemp()
        def test(d): tempfile.gettempdir()
    """,
}


@pytest.mark.parametrize("case", CASES)
def test_answer_with_and_without_skipping(case):
    assert_findings(CASES[case])
    text = module_text(CASES[case])
    assert analyse(text, Settings()) == analyse(text, Settings(), everything=True)
