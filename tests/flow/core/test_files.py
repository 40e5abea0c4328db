"""Creating and opening files, and what their objects' methods do."""

import pytest

from tempsafe_lint.flow.core import files
from tempsafe_lint.flow.domain.arguments import STARRED
from tempsafe_lint.flow.domain.bounds import MOST_RESOURCES, Bound
from tempsafe_lint.flow.domain.frames import Frame
from tempsafe_lint.flow.domain.values import (
    FALSE,
    TEMP_ROOT,
    Const,
    Handle,
    Ref,
    Symbol,
    Wrapper,
)
from tempsafe_lint.library.rows import Holder
from tests.flow.core.machines import machine
from tests.flow.domain.samples import (
    CLOSED,
    DIRECTORY,
    FILE,
    GONE,
    HERE,
    OPEN,
    PLAIN,
    THERE,
    X,
    call,
    choice,
    condition,
    items,
    opened,
    result,
    state,
    temp,
    text,
)
from tests.flow.harness import definition

D, F = DIRECTORY.path, Handle(FILE)
PAIRED = temp("mkstemp")
OWNER = temp("TemporaryDirectory", self_deleting=True, deletes_on_close=True)
HOLDER = opened(X, "holder", holder=Holder("connect", "dispose", views=("cursor",)))
WRITTEN = OPEN._replace(unflushed=THERE, at_end=THERE)
UNPACKED = {STARRED: X}


def create(m, kind="NamedTemporaryFile", foreign=False, **keywords):
    files.create(m, kind, call(f"tempfile.{kind}", **keywords), foreign=foreign)
    return m.trace.resources[-1]


def open_file(m, target, callee="open", **keywords):
    given = call(callee, target, **keywords)
    return files.open_file(m, given.first, given.get("mode"), given)


def method(m, receiver, name, *arguments):
    return files.call_method(m, receiver, name, call("", *arguments)._replace(site=HERE))


@pytest.mark.parametrize(
    ("kind", "gives", "is_open"),
    [
        ("TemporaryDirectory", Handle, True),
        ("mkstemp", lambda r: items(Handle(r, "descriptor"), r.path, kind="pair"), True),
        ("mkdtemp", lambda r: text(TEMP_ROOT, "/", r), False),
    ],
)
def test_what_a_creator_gives(m, kind, gives, is_open):
    value = files.create(m, kind, call())
    ((resource, status),) = m.state.statuses.items()
    assert (value, status.open) == (gives(resource), is_open)


@pytest.mark.parametrize(
    ("keywords", "traits"),
    [
        ({}, "self_deleting deletes_on_close binary buffered"),
        ({"delete": False}, "binary buffered"),
        ({"delete_on_close": False, "mode": "w"}, "self_deleting buffered"),
        ({"delete": False, "mode": "wb", "buffering": 0}, "binary"),
        (UNPACKED, "buffered"),
        ({**UNPACKED, "delete": True}, "self_deleting deletes_on_close buffered"),
    ],
)
def test_a_temp_files_arguments(m, keywords, traits):
    made = vars(create(m, **keywords))
    assert [name for name, value in made.items() if value is True] == traits.split()


def test_a_temp_directorys_arguments(m):
    assert create(m, "TemporaryDirectory", **UNPACKED).self_deleting
    assert create(m, "TemporaryDirectory", ignore_cleanup_errors=True).tolerant


@pytest.mark.parametrize(
    ("keywords", "deleting", "left_to_caller"),
    [({"delete": X}, [True, False], True), (UNPACKED, [False], True), ({}, [True], False)],
)
def test_the_caller_may_choose_whether_a_file_is_deleted(m, keywords, deleting, left_to_caller):
    m.explore(m.state, lambda: create(m, **keywords))
    assert [resource.self_deleting for resource in m.trace.resources] == deleting
    assert bool(m.trace.path_escaped) is left_to_caller


@pytest.mark.parametrize(
    ("keywords", "parent"),
    [
        ({"dir": X}, "x"),
        ({**UNPACKED, "dir": X}, "x"),
        ({"dir": None}, TEMP_ROOT.name),
        ({"prefix": "a"}, TEMP_ROOT.name),
        ({"foreign": True}, TEMP_ROOT.name),
        ({"foreign": True, "base": X}, ""),
        (UNPACKED, ""),
    ],
)
def test_where_a_temp_file_is_made(m, keywords, parent):
    assert create(m, **keywords).path.pieces[0].name == parent


def test_an_object_as_the_directory_is_a_misuse(m):
    assert create(m, dir=Handle(OWNER)).directory == OWNER.path
    assert len(m.trace.misuses) == 1


@pytest.mark.parametrize(
    ("count", "status", "named", "left", "cut"),
    [
        (MOST_RESOURCES - 1, GONE, True, MOST_RESOURCES, False),
        (MOST_RESOURCES, GONE, False, 1, False),
        (MOST_RESOURCES, GONE, True, 1, True),
        (MOST_RESOURCES, CLOSED, True, MOST_RESOURCES + 1, False),
    ],
)
def test_removed_resources_make_room_for_new_ones(m, count, status, named, left, cut):
    earlier = [temp() for _ in range(count)]
    m.state = state(
        dict.fromkeys(earlier, status), enumerate(r.path for r in earlier if named), owner=object()
    )
    create(m)
    assert len(m.state.statuses) == left
    assert m.trace.cut_short == ({None: {Bound.RESOURCES}} if cut else {})


@pytest.mark.parametrize(
    ("mode", "access"),
    [
        (None, "read"),
        (Const("r:xz"), "read"),
        (Const("w|gz"), "write"),
        (Const("ab"), "write"),
        (Const("x"), "create"),
        (X, "pass"),
    ],
)
def test_modes(mode, access):
    assert files.access_of(mode) == access


@pytest.mark.parametrize(
    ("callee", "keywords", "binary", "buffered", "uses"),
    [
        ("open", {}, False, True, ["read"]),
        ("open", {"mode": "wb", "buffering": 0}, True, False, ["write"]),
        ("open", {"opener": X}, False, False, []),
        ("codecs.open", {"mode": "wb", "encoding": "utf-8"}, False, True, ["write"]),
        ("io.FileIO", {"mode": "wb"}, True, False, ["write"]),
    ],
)
def test_opening_a_path(m, callee, keywords, binary, buffered, uses):
    file = open_file(m, D, callee, **keywords).resource
    assert (file.path, file.binary, file.buffered, m.status(file)) == (D, binary, buffered, OPEN)
    assert [use.access for use in m.trace.uses] == uses


@pytest.mark.parametrize(("keywords", "taken_over"), [({}, True), ({"closefd": False}, False)])
def test_a_file_object_takes_over_its_descriptor(m, keywords, taken_over):
    m.state = state({PAIRED: OPEN})
    file = open_file(m, Handle(PAIRED, "descriptor"), **keywords).resource
    assert (file.path, file.wraps is PAIRED) == (PAIRED.path, taken_over)
    assert m.status(PAIRED).open is not taken_over


def test_opening_a_file_object_is_a_misuse(m):
    assert open_file(m, F).resource.wraps is None
    assert len(m.trace.misuses) == 1


@pytest.mark.parametrize(
    ("path", "escapes"), [(result("Job", D, keeps_paths=True), True), (D, False)]
)
def test_opening_an_unknown_value_may_hand_on_what_is_in_it(m, path, escapes):
    m.state = state({DIRECTORY: CLOSED})
    open_file(m, path)
    assert m.status(DIRECTORY).path_escaped is escapes


@pytest.mark.parametrize(
    ("body", "path", "followed"),
    [("pass", D, True), ("shutil.rmtree(x)", X, True), ("pass", X, False)],
)
def test_an_ordinary_file_is_followed_only_where_it_may_be_removed(body, path, followed):
    m = machine(f"def f(x):\n    {body}\n")
    m.frame = Frame(None, None, functions=(definition(m.index, "f"),))
    assert isinstance(open_file(m, path), Handle) is followed


@pytest.mark.parametrize(
    ("flags", "access"),
    [
        (Ref("os.O_WRONLY"), "write"),
        (condition("|", Ref("os.O_CREAT"), Ref("os.O_EXCL")), "create"),
        (choice(Ref("os.O_CREAT"), Ref("os.O_WRONLY")), "write"),
        (X, "pass"),
    ],
)
def test_the_flags_of_os_open(m, flags, access):
    handle = files.open_descriptor(m, call("os.open", D, flags))
    assert (handle.form, [use.access for use in m.trace.uses]) == ("descriptor", [access])


@pytest.mark.parametrize("given", [call("os.open", D, Ref("os.O_TEMPORARY")), call("os.open")])
def test_a_shared_or_unknown_descriptor_is_not_followed(m, given):
    assert isinstance(files.open_descriptor(m, given), Symbol)


LATE = temp("NamedTemporaryFile", self_deleting=True)


@pytest.mark.parametrize(
    ("resource", "name", "removed"),
    [
        (FILE, "close", True),
        (LATE, "close", False),
        (LATE, "__exit__", True),
        (temp("NamedTemporaryFile"), "__exit__", False),
        (temp("TemporaryDirectory"), "cleanup", True),
        (temp("TemporaryDirectory"), "__exit__", False),
    ],
)
def test_what_closing_removes(m, resource, name, removed):
    m.state = state({resource: WRITTEN})
    method(m, Handle(resource), name)
    gone = CLOSED._replace(removed=HERE, removed_by="owner")
    assert m.state.statuses == {resource: gone if removed else CLOSED}


def test_closing_a_descriptor_closes_the_file_around_it(m):
    m.state = state({PAIRED: OPEN, opened(PAIRED.path, wraps=PAIRED): OPEN, PLAIN: OPEN})
    files.close(m, PAIRED, HERE)
    assert m.state.statuses == {PAIRED: CLOSED, PLAIN: OPEN}


def test_only_a_file_object_has_a_file_in_it():
    assert files.file_in(Wrapper("rows", Wrapper("file", F))) is FILE
    others = [Wrapper("view", F), Handle(FILE, "fileno"), Handle(HOLDER), Handle(OWNER), X, None]
    assert not any(map(files.file_in, others))


def test_a_transfer_through_something_else_is_not_recorded(m):
    files.transfer(m, X, "write", HERE)
    assert not m.trace.transfers


TEXT, RAW = temp("NamedTemporaryFile"), temp("NamedTemporaryFile", buffered=False)
SOUGHT = OPEN._replace(sought=True)


@pytest.mark.parametrize(
    ("resource", "before", "name", "after"),
    [
        (FILE, OPEN, "write", OPEN._replace(unflushed=HERE, at_end=HERE)),
        (RAW, OPEN, "write", OPEN._replace(at_end=HERE)),
        (FILE, SOUGHT, "write", SOUGHT._replace(unflushed=HERE)),
        (FILE, WRITTEN, "write", WRITTEN),
        (FILE, CLOSED, "write", CLOSED),
        (FILE, WRITTEN, "read", SOUGHT._replace(at_end=HERE)),
        (FILE, WRITTEN, "readline", SOUGHT),
        (FILE, WRITTEN, "flush", OPEN._replace(at_end=THERE)),
        (TEXT, WRITTEN, "tell", OPEN._replace(at_end=THERE)),
        (FILE, WRITTEN, "tell", WRITTEN),
        (FILE, WRITTEN, "seek", SOUGHT),
        (FILE, SOUGHT, "seek", SOUGHT),
        (FILE, OPEN, "seek", OPEN),
        (PLAIN, OPEN, "seek", SOUGHT),
        (FILE, WRITTEN, "rollover", OPEN),
    ],
)
def test_the_buffer_and_the_position(m, resource, before, name, after):
    m.state = state({resource: before})
    method(m, Handle(resource), name)
    assert m.status(resource) == after


@pytest.mark.parametrize(
    ("receiver", "name", "data", "actions"),
    [
        (F, "write", b"a", ["write"]),
        (F, "write", b"", []),
        (F, "write", "a", ["write text"]),
        (F, "write", items("a"), ["write"]),
        (F, "writelines", items("a"), ["write text"]),
        (F, "writelines", items(), ["write"]),
        (F, "writelines", X, ["write"]),
        (Wrapper("rows", F), "writerow", X, ["write text"]),
        (Wrapper("rows", Wrapper("file", F)), "writerow", X, ["write"]),
        (Wrapper("file", F), "write", "a", ["write"]),
        (Wrapper("file", F), "read", 1, ["read"]),
    ],
)
def test_what_reaches_the_file(m, receiver, name, data, actions):
    method(m, receiver, name, data)
    assert [transfer.action for transfer in m.trace.transfers] == actions


def test_unknown_code_may_flush_an_object_but_not_through_its_descriptor(m):
    m.state = state({FILE: WRITTEN, TEXT: WRITTEN})
    files.may_flush(m, items(F, Handle(TEXT, "fileno")))
    assert (m.state.statuses, m.trace.given_away) == ({FILE: OPEN, TEXT: WRITTEN}, {FILE})


def test_a_detached_file_may_be_closed_by_others(m):
    m.state = state({FILE: OPEN})
    method(m, F, "detach")
    assert m.status(FILE).maybe_closed


@pytest.mark.parametrize(
    ("receiver", "name", "value"),
    [
        (F, "fileno", Handle(FILE, "fileno")),
        (Handle(OWNER), "__enter__", OWNER.path),
        (Handle(HOLDER), "cursor", Wrapper("view", Handle(HOLDER))),
        (Handle(HOLDER), "read", None),
        (Wrapper("file", X), "close", None),
    ],
)
def test_what_a_method_gives(m, receiver, name, value):
    assert method(m, receiver, name) == value


IMAGE = opened(X, "holder", holder=Holder("open", stays_open_for=("seek",)))


@pytest.mark.parametrize(
    ("receiver", "name", "after"),
    [
        (Handle(HOLDER), "dispose", CLOSED),
        (Handle(HOLDER), "commit", OPEN),
        (Wrapper("view", Handle(HOLDER)), "close", OPEN),
        (Wrapper("file", Handle(PLAIN)), "close", CLOSED),
        (Handle(IMAGE), "seek", OPEN),
        (Handle(IMAGE), "load", OPEN._replace(maybe_closed=True)),
    ],
)
def test_the_methods_that_release_a_holder(m, receiver, name, after):
    resource = getattr(receiver, "inner", receiver).resource
    m.state = state({resource: OPEN})
    method(m, receiver, name)
    assert m.status(resource) == after


FOREIGN, UNNAMED = temp("TemporaryDirectory", foreign=True), temp("TemporaryFile")


@pytest.mark.parametrize(
    ("manager", "bound"),
    [
        (F, F),
        (Handle(FOREIGN), text(FOREIGN.path, form="unknown")),
        (Wrapper("closing", F), F),
        (Wrapper("file", F), Wrapper("file", F)),
    ],
)
def test_what_with_binds(manager, bound):
    assert files.entered(manager) == bound


@pytest.mark.parametrize(
    ("resource", "name", "value"),
    [
        (FILE, "name", FILE.path),
        (UNNAMED, "name", Handle(UNNAMED, "name")),
        (opened(PAIRED.path, wraps=PAIRED), "name", None),
        (FILE, "file", Wrapper("inner", F)),
        (FILE, "buffer", Wrapper("file", F)),
        (FILE, "closed", FALSE),
        (FILE, "encoding", None),
    ],
)
def test_attributes(m, resource, name, value):
    m.state = state({resource: OPEN})
    assert files.attribute(m, Handle(resource), name) == value
