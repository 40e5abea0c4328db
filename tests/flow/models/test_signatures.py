"""The table of parameters agrees with the standard library."""

import builtins
import inspect
import pkgutil
import sys

import pytest

from tempsafe_lint.library.signatures import METHOD_SIGNATURES, SIGNATURES

OTHER_NAMES = {"os.path.isdir": "path", "os.path.realpath": "path"}
"""What some versions or platforms call the first parameter."""
METHODS = {
    "pathlib.Path": "open rename replace symlink_to mkdir with_name",
    "zipfile.ZipFile": "extract extractall",
    "tarfile.TarFile": "extract extractall",
    "logging.Logger": "addHandler removeHandler",
    "contextlib.AsyncExitStack": "enter_context enter_async_context",
    "unittest.TestCase": "enterContext",
}


def standard_calls():
    for name, listed in SIGNATURES.items():
        if hasattr(builtins, name):
            yield f"builtins.{name}", listed
        elif name.partition(".")[0] in sys.stdlib_module_names:
            yield name, listed
    for owner, methods in METHODS.items():
        for method in methods.split():
            yield f"{owner}.{method}", ("self", *METHOD_SIGNATURES[method])


@pytest.mark.parametrize(("name", "listed"), list(standard_calls()))
def test_the_leading_parameters_are_those_of_the_standard_library(name, listed):
    try:
        actual = list(inspect.signature(pkgutil.resolve_name(name)).parameters.values())
    except (AttributeError, ImportError, ValueError):
        pytest.skip("this Python does not have the call, or its signature")
    kinds = [parameter.kind for parameter in actual]
    if inspect.Parameter.VAR_POSITIONAL in kinds:  # the rest is handed on to another call
        listed = listed[: kinds.index(inspect.Parameter.VAR_POSITIONAL)]
    assert len(listed) <= len(actual)
    for ours, theirs in zip(listed, actual, strict=False):
        if theirs.kind is not theirs.POSITIONAL_ONLY:
            assert theirs.name in (ours, OTHER_NAMES.get(name))
