"""Calls that open, wrap, read, write and close file objects and descriptors."""

import pytest

from tests.flow.models.probe import assert_effects, value_of


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("open(d + '/x', 'w')", "write <d>/x"),
        ("open(*a)", "no read"),
        ("os.close(fd)", "no open"),
        ("os.close(a)", "release a os.close"),
        ("os.write(fd, b'x')", "open s"),
    ],
)
def test_files_and_descriptors_are_opened_and_closed(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("t.write(b'x')\nos.lseek(t.fileno(), 0, 0)", "no at_end"),
        ("t.write(b'x')\nos.write(t.fileno(), b'x')", "at_end t"),
        ("t.write(b'x')\nos.lseek(a, 0, 0)", "at_end t"),
    ],
)
def test_only_a_seek_moves_the_position_back(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("json.dump(a, t)", "transfer write text t; unflushed t"),
        ("pickle.dump(a, t)", "transfer write t; no transfer read"),
        ("pickle.dump(t, a)", "no transfer"),
        ("json.dump(d, a)", "no pass"),
        ("json.load(t)", "transfer read t; no transfer write"),
        ("shutil.copyfileobj(t, a)", "transfer read t"),
        ("numpy.load(t.name)", "pass <t>"),
        ("numpy.load(t)", "transfer read t"),
        ("shutil.copyfileobj(a, t.name)", "no transfer"),
        ("csv.writer(t).writerow(a)", "transfer write text t"),
        ("io.TextIOWrapper(t).write('x')", "transfer write t"),
    ],
)
def test_data_goes_through_a_file_object(code, effects):
    assert_effects(code, effects)


def test_only_a_file_object_is_wrapped():
    assert value_of("csv.writer(a)") == "?"


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("o.k = csv.reader(t)", "object_escaped t"),
        ("o.k = pickle.load(t)", "no object_escaped"),
        ("import yaml\no.k = yaml.safe_load(t)", "no object_escaped"),
    ],
)
def test_a_csv_reader_needs_its_file_later_and_loaded_data_does_not(code, effects):
    assert_effects(code, effects)


@pytest.mark.parametrize(
    ("code", "effects"),
    [
        ("print(d)", "shown d"),
        ("print(d, file=t)", "transfer write text t; unflushed t; no shown"),
        ("print(a, file=t, flush=True)", "no unflushed"),
    ],
)
def test_print_writes_to_a_file_or_shows_its_arguments(code, effects):
    assert_effects(code, effects)
