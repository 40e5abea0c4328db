"""Lists, tuples and dictionaries keep the paths that are put in them."""

import pytest

from tempsafe_lint.flow.domain import bounds
from tests.flow.harness import trace_of
from tests.flow.models.probe import assert_effects, value_of

MANY = range(bounds.MOST_ITEMS + 1)


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("['x', d][0]", "'x'"),
        ("[d, 'x'][-1]", "'x'"),
        ("['x', 'y', d][1:]", "['y', '<d>']"),
        ("[*a, d, 'x'][1:]", "['<d>', 'x', ...]"),
        ("[*a, 'x'][0]", "?"),
        ("['x'][1]", "?"),
        ("['x']['k']", "?"),
        ("['x', 'y'][a]", "?"),
        ("['x', d][a]", "'<d>'"),
        ("{'k': 'x', 'j': d}['k']", "'x'"),
        ("{'k': d}.get('j')", "?"),
        ("{'k': d}[a]", "'<d>'"),
        ("{a: d}['k']", "'<d>'"),
    ],
)
def test_an_item_is_found_by_its_index(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("c = ['x']\nc.append(d)\nc", "['x', '<d>']"),
        ("c = ['x']\nc.insert(0, d)\nc", "['x', '<d>', ...]"),
        ("c = ['x']\nc.append()\nc", "['x']"),
        ("c = ['x']\nc.extend([d])\nc", "['x', '<d>']"),
        ("c = ['x']\nc.extend(a)\nc", "['x', ...]"),
        ("c = {'x'}\nc.update([d])\nc", "['x', '<d>']"),
        ("c = []\nc[a] = d\nc", "['<d>', ...]"),
        ("c = {'k': 1}\nc['k'] = d\nc", "{'k': '<d>'}"),
        ("c = {}\nc[a] = d\nc", "{a: '<d>', ...}"),
        ("c = {'k': 1}\nc.update({'j': d})\nc", "{'k': 1, 'j': '<d>'}"),
        ("c = {'k': 1}\nc.update(j=d)\nc", "{'k': 1, 'j': '<d>'}"),
        ("c = {}\nc.update(j=d, **a)\nc", "{'j': '<d>', ...}"),
    ],
)
def test_a_change_is_seen_in_the_variable(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("['x'] + [d]", "['x', '<d>']"),
        ("a + [d]", "['<d>', ...]"),
        ("c = ['x']\nif a: c = ['x', 'y']\nc + [d]", "['x', 'y', '<d>', ...]"),
        ("{'k': 1} | {'j': d}", "{'k': 1, 'j': '<d>'}"),
        ("[d].copy()", "['<d>']"),
        ("{'k': d}.keys()", "['k']"),
        ("{'k': d}.values()", "['<d>']"),
        ("{'k': d}.items()", "[('k', '<d>')]"),
        ("{'k': d}.get('k')", "'<d>'"),
        ("[d].pop()", "'<d>'"),
        ("[d].count(a)", "?"),
    ],
)
def test_containers_are_made_from_others(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("{'k': d}.pop('k')", "path_escaped d"),
        ("{'k': d}.get('k')", "no path_escaped"),
        ("[d, t.name][a]", "path_escaped t"),
        ("x, *y = [d, 1, 2]", "path_escaped d"),
        ("x, y = d, 1", "no path_escaped"),
    ],
)
def test_what_is_taken_out_may_be_removed_elsewhere(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("x, y = 'x', d\ny", "'<d>'"),
        ("x, y = ['x', 'y', *a]\ny", "?"),
        ("x, y = {'k': 1, 'j': 2}\ny == 2", "==?"),
        ("x, y = 1, 2, 3\ny", "?"),
        ("x, y = a\ny == 2", "==?"),
        ("x, *y = 1, 2\ny == 2", "==?"),
    ],
)
def test_unpacking_needs_the_place_of_every_item(code, value):
    assert value_of(code) == value


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("for x in ['x', d]: os.listdir(x)", "read <d>"),
        ("for x in {d: 'x'}: os.listdir(x)", "read <d>; no read x"),
        ("for x in ['x', 'y']: os.listdir(x)", "read x; read y"),
        ("for x in ['x', *a]: os.listdir(x)", "read ?"),
        ("for x in []: return", "returns"),
        ("for x in [1, 2, 3, 4, 5]: os.listdir(x)", "read 1 | 2 | 3 | 4 | 5"),
        ("for x in t: pass", "transfer read t"),
        ("for x in a: os.listdir(x)", "read a"),
    ],
)
def test_a_loop_runs_with_the_items(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("c = lib.g()\nc.append(d)\nc", "['<d>', ...]"),
        ("c = lib.g()\nc.extend([d, 'x'])\nc", "['<d>', 'x', ...]"),
        ("c = lib.g()\nc.append(Path('x'))\nc", "?"),
        ("c = lib.g()\nc.put(d)\nc", "?"),
        ("o.k.append(d)\no.k", "k"),
    ],
)
def test_a_variable_becomes_a_list_with_its_first_temp_path(code, value):
    assert value_of(code) == value


def test_loops_three_deep_run_the_innermost_once_for_all_items():
    loops = "for x in [1]:\n for y in [1]:\n  for z in [1, 2]: os.listdir(z)"
    assert_effects(loops, "read 1 | 2")


def test_a_long_list_keeps_its_first_words_and_its_temp_paths():
    assert value_of(f"[{', '.join(map(str, MANY))}, d]") == "[0, 1, '<d>', ...]"


def test_a_long_dictionary_keeps_its_temp_paths():
    entries = ", ".join(f"{n}: 0" for n in MANY)
    assert value_of(f"{{{entries}, 'k': d}}").endswith(f"{MANY[-2]}: 0, 'k': '<d>', ...}}")


def test_deep_nesting_is_flattened_to_its_temp_paths():
    assert value_of("[[[[[d, 1]]]]]") == "[['<d>', ...]]"


@pytest.mark.parametrize("count", [bounds.MOST_ITEMS, bounds.MOST_ITEMS + 1])
def test_a_loop_over_too_many_temp_paths_is_cut_short(count):
    items = "d + '/x', " * count
    trace = trace_of(f"def f():\n    d = tempfile.mkdtemp()\n    for x in [{items}]: pass")
    assert trace.is_complete is (count <= bounds.MOST_ITEMS)
