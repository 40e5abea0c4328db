"""What a fix may not add to a trace."""

import pytest

from tempsafe_lint.flow.domain.harms import harms_of
from tests.flow.harness import trace_of

START = "def f(given):\n    with tempfile.TemporaryDirectory() as d:\n        "


@pytest.mark.parametrize(
    ("body", "harms"),
    [
        ("shutil.rmtree(d)", []),
        ("shutil.rmtree(given)", ["deletes"]),
        ("shutil.move(given, d)", ["moves"]),
        ("shutil.move(d + '/a', d + '/b')", []),
        ("shutil.move(given, tempfile.mkdtemp())", []),
        ("t = tempfile.TemporaryFile(); t.close(); t.read()", ["calls"]),
    ],
)
def test_kinds_of_harm(body, harms):
    found = list(harms_of(trace_of(START + body)))
    assert [(scope, what.split()[0]) for scope, what in found] == [("f", harm) for harm in harms]


def test_a_deletion_after_an_error_is_another_harm():
    body = "try:\n            if given.bad: raise E\n        finally: shutil.rmtree(given)"
    found = {what.endswith("after an error") for _, what in harms_of(trace_of(START + body))}
    assert found == {False, True}
