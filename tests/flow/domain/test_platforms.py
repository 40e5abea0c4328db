"""Reading conditions, names and commands that depend on the operating system."""

import pytest

from tempsafe_lint.flow.domain import platforms
from tempsafe_lint.flow.domain.values import Const, Method, Ref, Symbol
from tests.flow.domain.samples import X, condition
from tests.flow.harness import trace_of

PLATFORM = platforms.NAMES["sys.platform"]


def branches_on_windows(test):
    """Say which branches of an `if` Windows can take."""
    trace = trace_of(f"""
        import platform
        def f(x):
            if {test}:
                shutil.rmtree("/if")
            else:
                shutil.rmtree("/else")
    """)
    return {removal.path.value[1:] for removal in trace.removals if removal.at.state.windows}


@pytest.mark.parametrize(
    ("test", "branches"),
    [
        ("os.name == 'nt'", "if"),
        ("'nt' == os.name", "if"),
        ("os.name != 'nt'", "else"),
        ("os.name == 'posix'", "else"),
        ("sys.platform == 'linux'", "else"),
        ("'win' == sys.platform", "else"),
        ("sys.platform in ('win32', 'cygwin')", "if"),
        ("sys.platform in ['linux', 'darwin']", "else"),
        ("sys.platform in 'win32 cygwin'", "if"),
        ("'win' in sys.platform", "if"),
        ("sys.platform.startswith('win')", "if"),
        ("platform.system().lower() == 'windows'", "if"),
        ("sys.platform == x", "if else"),
        ("x == 'win32'", "if else"),
    ],
)
def test_the_branches_that_windows_takes(test, branches):
    assert branches_on_windows(test) == set(branches.split())


def test_not_being_linux_does_not_show_windows():
    assert platforms.test(PLATFORM, "linux".__eq__).operator == "other platform"


def test_no_other_test_is_a_platforms_name():
    assert platforms.compare(condition("<", X, 1), Const("nt"), membership=False) is None


@pytest.mark.parametrize(
    ("flag", "meaning"),
    [
        (Ref("compat.IS_WINDOWS"), "windows"),
        (Symbol("on_win32"), "windows"),
        (Symbol("is_posix"), "other platform"),
        (Symbol("windows_count"), None),
        (Symbol("linux_image"), None),
        (Symbol("is_running"), None),
        (Method(X, "is_windows"), None),
    ],
)
def test_a_flag_is_read_by_its_name(flag, meaning):
    assert getattr(platforms.by_name(flag), "operator", None) == meaning


@pytest.mark.parametrize(
    ("read", "yes", "no"),
    [
        (
            platforms.names_another,
            ["open_on_linux", "DarwinBackend"],
            ["load", "mac_address", "as_posix", "non_linux", "linux_or_windows"],
        ),
        (platforms.is_posix_only, ["os.fork", "fcntl.flock"], ["os.remove"]),
        (
            platforms.is_posix_text,
            ["/proc/self", "make >/dev/null", "strace -f"],
            ["git status", "docs/dev/a"],
        ),
        (
            platforms.decorator_excludes_windows,
            ["skip_on_windows", "posix_only", "skip_unless_linux", "skip_if_not_linux"],
            ["windows_only", "skip_unless_windows", "skip_on_linux", "slow"],
        ),
        (platforms.names_windows, ["nt", "WINDOWS", "win32"], ["darwin"]),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_what_a_name_says_of_the_platform(read, yes, no):
    assert list(filter(read, yes + no)) == yes
