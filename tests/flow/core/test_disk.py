"""Using, removing and moving paths, and changing directory."""

import pytest

from tempsafe_lint.flow.core import disk
from tempsafe_lint.flow.domain.bounds import MOST_OPTIONS, Bound
from tempsafe_lint.flow.domain.state import WorkingDirectory
from tempsafe_lint.flow.domain.values import (
    FALSE,
    TEMP_ROOT,
    TRUE,
    WORKING_DIRECTORY,
    Const,
    Handle,
    Origin,
    Parent,
    Symbol,
)
from tests.flow.core.machines import machine
from tests.flow.domain.samples import (
    CLOSED,
    DIRECTORY,
    FILE,
    GONE,
    HERE,
    OPEN,
    OTHER,
    PLAIN,
    THERE,
    X,
    argument,
    as_value,
    call,
    choice,
    items,
    result,
    state,
    temp,
    text,
)
from tests.flow.harness import definition

D = DIRECTORY.path
INSIDE = WorkingDirectory(D, HERE, ())
PAIRED, NAME, FOREIGN = temp("mkstemp"), temp("mktemp"), temp("TemporaryDirectory", foreign=True)
DESCRIPTOR = Handle(PAIRED, "descriptor")
PAIR = items(DESCRIPTOR, PAIRED.path, kind="pair")
HELPERS = "def where():\n    return os.getcwd()\ndef count():\n    return 1\n"


@pytest.mark.parametrize(
    ("value", "meant", "misuses"),
    [
        (D, D, 0),
        (text(), text(), 0),
        (text("a", form="Path"), text("a", form="Path"), 0),
        (items(D), items(D), 0),
        (DESCRIPTOR, DESCRIPTOR, 0),
        (Handle(PLAIN), PLAIN.path, 0),
        (Handle(FOREIGN), FOREIGN.path, 0),
        (Handle(FILE), FILE.path, 1),
        (PAIR, PAIRED.path, 1),
        (text(PAIR, ".bak"), text(PAIRED.path, ".bak"), 1),
    ],
)
def test_an_object_as_a_path_is_a_misuse_and_stands_for_its_path(m, value, meant, misuses):
    assert disk.as_path(m, argument(value)) == meant
    assert len(m.trace.misuses) == misuses


def test_a_misuse_is_placed_where_the_object_became_a_string(m):
    m.trace.stringified[FILE] = THERE
    disk.as_path(m, argument(text(Handle(FILE), ".bak")))
    assert [misuse.at.site for misuse in m.trace.misuses] == [THERE]


@pytest.mark.parametrize(
    "around",
    [Parent, lambda v: Symbol("a", base=v), lambda v: text(v, "/a"), lambda v: choice(X, v)],
)
@pytest.mark.parametrize(("name", "needed"), [("where", True), ("count", False)])
def test_a_skipped_helper_is_needed_if_it_may_give_the_path(around, name, needed):
    m = machine(HELPERS)
    disk.need(m, around(Symbol(helper=definition(m.index, name))))
    assert bool(m.index.relevance.needed) is needed


@pytest.mark.parametrize(
    ("origin", "recursive", "guards", "needed"),
    [
        (Origin.PARAMETER, True, frozenset(), True),
        (Origin.PARAMETER, True, None, False),
        (Origin.PARAMETER, False, frozenset(), False),
        (Origin.UNKNOWN, True, frozenset(), False),
    ],
)
def test_a_skipped_check_is_needed_before_a_users_tree_goes(m, origin, recursive, guards, needed):
    path = Symbol("path", origin)
    m.state, m.skipped_guards[path] = state({FILE: OPEN}, guards=guards), {"check"}
    disk.remove(m, argument(path), call(), recursive=recursive)
    assert bool(m.index.relevance.needed) is needed


@pytest.mark.parametrize(
    ("statuses", "action", "needed"),
    [
        ({}, lambda m, path: disk.remove(m, path, call(), recursive=True), True),
        ({}, lambda m, path: disk.remove(m, path, call(), recursive=False), False),
        ({FILE: OPEN}, lambda m, path: disk.remove(m, path, call(), recursive=False), True),
        ({FILE: OPEN}, lambda m, path: disk.move(m, path, argument(X), call(), renames=True), True),
    ],
)
def test_where_the_source_of_a_path_matters(statuses, action, needed):
    m = machine(HELPERS)
    m.state = state(statuses)
    action(m, argument(Symbol(helper=definition(m.index, "where"))))
    assert bool(m.index.relevance.needed) is needed


@pytest.mark.parametrize(
    ("cwd", "path", "located"),
    [
        (INSIDE, "a", text(D, "/a")),
        (INSIDE, "/tmp/a", "/tmp/a"),
        (INSIDE, text(WORKING_DIRECTORY, "/a"), text(WORKING_DIRECTORY, "/a")),
        (None, "a", "a"),
    ],
)
def test_only_a_relative_path_follows_a_change_of_directory(m, cwd, path, located):
    m.state.cwd = cwd
    assert disk.located(m, as_value(path)) == as_value(located)


def test_only_a_relative_literal_is_anchored(m):
    assert disk.anchored(m, Const("a")) == text(WORKING_DIRECTORY, "/a")
    for path in (X, Const("~/a/"), Const(""), text("a", X)):
        assert disk.anchored(m, path) is path


def test_an_object_may_be_passed_on_but_not_read_as_a_path(m):
    for access in ("pass", "run", "read"):
        disk.use(m, argument(Handle(FILE)), access, call())
    assert [use.path for use in m.trace.uses] == [Handle(FILE), Handle(FILE), FILE.path]


@pytest.mark.parametrize(
    ("resource", "access", "exists"),
    [(NAME, "create", True), (NAME, "read", False), (DIRECTORY, "mkdir", False)],
)
def test_an_exclusive_creation_claims_a_name_from_mktemp(m, resource, access, exists):
    m.state = state({resource: CLOSED})
    disk.use(m, argument(resource.path), access, call())
    assert m.status(resource) == CLOSED._replace(exists=exists)


@pytest.mark.parametrize(
    ("below", "access", "is_back"),
    [("", "write", True), ("", "read", False), ("/a", "write", False), ("/a", "mkdir", True)],
)
def test_a_removed_path_can_be_made_again(m, below, access, is_back):
    m.state = state({DIRECTORY: GONE})
    disk.use(m, argument(text(D, below)), access, call())
    assert m.status(DIRECTORY) == (CLOSED._replace(path_escaped=True) if is_back else GONE)
    assert m.trace.remade.keys() == ({(DIRECTORY, THERE)} if access == "mkdir" else set())


@pytest.mark.parametrize(
    ("callee", "directory", "written"),
    [
        ("tar.extract", argument("/tmp"), ["/tmp/a"]),
        ("tar.extractall", argument("/tmp"), ["/tmp/*"]),
        ("tar.extractall", argument(D), []),
        ("tar.extractall", None, [disk.MEMBERS]),
    ],
)
def test_unpacking_in_the_shared_temp_directory_writes_fixed_names(m, callee, directory, written):
    disk.unpack(m, directory, call(callee, "a"))
    assert [use.path.value for use in m.trace.uses] == written


@pytest.mark.parametrize(
    ("path", "test", "answer"),
    [
        (D, "exists", TRUE),
        (D, "isdir", TRUE),
        (D, "isfile", FALSE),
        (FILE.path, "is_file", TRUE),
        (FILE.path, "is_dir", FALSE),
        (text(OTHER.path, "/a"), "exists", FALSE),
        (text(D, "/a"), "isfile", "is file"),
        (NAME.path, "exists", "exists"),
    ],
)
def test_existence(m, path, test, answer):
    m.state = state({DIRECTORY: CLOSED, FILE: OPEN, NAME: CLOSED, OTHER: GONE})
    before = m.state.statuses
    found = disk.exists(m, argument(path), HERE, test)
    assert getattr(found, "operator", found) == answer
    assert m.state.statuses == before


def test_asserting_that_a_path_is_gone_shows_that_something_removes_it(m):
    m.state = state({DIRECTORY: CLOSED})
    with m.inside(denying=True):
        disk.exists(m, argument(D), HERE, "exists")
    assert m.status(DIRECTORY).path_escaped


@pytest.mark.parametrize("context", [{}, {"forgiving": True}, {"expects_error": True}])
def test_a_directory_is_new_unless_the_error_of_mkdir_is_caught(m, context):
    with m.inside(**context):
        disk.made_afresh(m, X, HERE)
    assert m.state.guards == (set() if context else {(X,)})


def test_a_removal_records_what_still_holds_the_path(m):
    m.state = state({DIRECTORY: CLOSED, PLAIN: OPEN}, {"a": Handle(PLAIN)})
    disk.remove(m, argument(D), call(), recursive=True)
    assert [(removal.path, removal.holders) for removal in m.trace.removals] == [(D, (PLAIN,))]


PLACED = temp("mkstemp", X, directory=X)


@pytest.mark.parametrize(
    ("path", "recursive", "fate"),
    [
        (PLACED.path, False, "removed"),
        (X, True, "removed"),
        (X, False, ""),
        (text(PLACED.path, ".bak"), False, ""),
        (text(PLACED.path, X), False, "perhaps"),
        (text(PLACED.path, "/", X), False, ""),
        (result("convert", PLACED.path), False, "perhaps"),
        (Const(""), True, ""),
    ],
)
def test_what_a_removal_does_to_a_temp_file(m, path, recursive, fate):
    m.state = state({PLACED: CLOSED})
    disk.remove(m, argument(path), call(), recursive=recursive)
    status = m.status(PLACED)
    assert (bool(status.removed), status.path_escaped) == (fate == "removed", fate == "perhaps")


@pytest.mark.parametrize(
    ("count", "recursive", "cut"),
    [(MOST_OPTIONS, True, True), (MOST_OPTIONS, False, False), (MOST_OPTIONS - 1, True, False)],
)
def test_a_tree_with_too_many_possible_paths_is_reported(m, count, recursive, cut):
    disk.remove(m, argument(choice(*range(count))), call(), recursive=recursive)
    assert m.trace.cut_short == ({None: {Bound.OPTIONS}} if cut else {})


def test_an_owner_removes_its_directory_once(m):
    m.state = state({DIRECTORY: OPEN, FILE: OPEN})
    for resource in (DIRECTORY, DIRECTORY, FILE):
        disk.remove_by_owner(m, resource, HERE)
    assert [removal.owner for removal in m.trace.removals] == [DIRECTORY]
    assert m.status(DIRECTORY).removed_by == m.status(FILE).removed_by == "owner"


def test_a_move_takes_the_source_away_and_brings_the_target_back(m):
    m.state = state({DIRECTORY: CLOSED, OTHER: GONE})
    assert disk.move(m, argument(D), argument(OTHER.path), call(), renames=True) == OTHER.path
    assert m.status(DIRECTORY).removed
    assert (m.status(OTHER), m.trace.path_escaped) == (CLOSED, {DIRECTORY})


@pytest.mark.parametrize(("source", "may_go"), [(result("convert", D), True), (PLAIN.path, False)])
def test_a_move_of_what_may_be_the_temp_path(m, source, may_go):
    m.state = state({DIRECTORY: CLOSED})
    disk.move(m, argument(source), argument(X), call(), renames=False)
    assert m.status(DIRECTORY) == CLOSED._replace(path_escaped=may_go)


@pytest.mark.parametrize(
    ("target", "cwd"),
    [("a", PLAIN.path), ("..", text(TEMP_ROOT)), (X, X), (text(WORKING_DIRECTORY), None)],
)
def test_changing_directory(m, target, cwd):
    m.state.cwd = INSIDE
    disk.change_directory(m, argument(target), THERE)
    assert m.state.cwd == (cwd and WorkingDirectory(cwd, THERE, ()))


def test_asserting_that_a_file_is_gone_says_nothing_of_its_directory(m):
    m.state = state({DIRECTORY: CLOSED})
    with m.inside(denying=True):
        disk.exists(m, argument(PLAIN.path), HERE, "exists")
    assert m.status(DIRECTORY) == CLOSED
