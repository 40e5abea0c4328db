"""Built-in functions give a value another form, and lose no temp path on the way."""

import pytest

from tests.flow.harness import trace_of
from tests.flow.models.probe import assert_effects, value_of


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("list((d, 'x'))", "['<d>', 'x']"),
        ("list({'k': d})", "['k']"),
        ("list()", "[]"),
        ("list(a)", "?"),
        ("sorted([d, 'x'])", "['<d>', 'x', ...]"),
        ("list([d, *a])", "['<d>', ...]"),
        ("enumerate([d])", "[(?, '<d>')]"),
        ("dict(k=d)", "{'k': '<d>'}"),
        ("dict({'k': d})", "{'k': '<d>'}"),
        ("dict(a, k=d)", "{'k': '<d>', ...}"),
        ("dict(k={'j': d})", "{'k': {'j': '<d>'}}"),
    ],
)
def test_a_collection_has_the_items_of_its_source(code, value):
    assert value_of(code) == value


def test_listing_a_file_reads_it():
    assert_effects("list(t)", "transfer read t")


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("import typing\ntyping.cast(str, d)", "'<d>'"),
        ("bytes()", "b''"),
        ("bytes(a)", "?"),
        ("repr(d)", "'<?> <d>'"),
        ("type(a)", "?"),
    ],
)
def test_a_conversion_keeps_what_is_known(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("getattr(t, 'name')", "'<t>'"),
        ("getattr(t, a)", "?"),
        ("o.k = 1\nhasattr(o, 'k')", "True"),
        ("hasattr(o, 'k')", "has?"),
        ("hasattr(t, 'k')", "has?"),
        ("hasattr(os, 'getcwd')", "has?"),
    ],
)
def test_an_attribute_is_found_by_its_name(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("setattr(o, 'k', d)", "path_escaped d"),
        ("getattr(t, a)", "maybe_closed t"),
        ("getattr(t, 'name')", "no maybe_closed"),
        ("if not hasattr(os, 'fork'): return", "returns; no windows"),
        ("if hasattr(os, 'fork'): return", "windows"),
        ("isinstance(t, str)", "examined t"),
    ],
)
def test_reflection(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("isinstance(d, str)", "True"),
        ("isinstance(d, Path)", "False"),
        ("isinstance(Path(d), (str, Path))", "True"),
        ("isinstance(Path(d), os.PathLike)", "isinstance?"),
        ("isinstance(d + a, lib.Kind)", "isinstance?"),
        ("isinstance(a + d.encode(), str)", "isinstance?"),
        ("isinstance(t, (str, bytes, os.PathLike))", "False"),
        ("isinstance(t, io.IOBase)", "isinstance?"),
        ("u = tempfile.TemporaryFile()\nisinstance(u.name, str)", "isinstance?"),
        ("isinstance(a, str)", "isinstance?"),
    ],
)
def test_isinstance_is_decided_where_the_type_is_known(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(("owner", "is_own_class"), [("self", True), ("other", False)])
def test_type_of_self_has_the_attributes_of_its_class(owner, is_own_class):
    snippet = f"""
    class C:
        SCRATCH = 'scratch'
        def f(self, other):
            os.listdir(type({owner}).SCRATCH)
    """
    (use,) = trace_of(snippet, "C.f").uses
    assert (getattr(use.path, "value", None) == "scratch") is is_own_class
