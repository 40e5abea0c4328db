"""Building paths, and telling how two of them relate."""

import pytest

from tempsafe_lint.flow.domain import paths
from tempsafe_lint.flow.domain.bounds import LONGEST_TEXT, MOST_OPTIONS
from tempsafe_lint.flow.domain.values import (
    NONE,
    TEMP_ROOT,
    Const,
    Handle,
    Origin,
    Parent,
    Symbol,
    Text,
)
from tempsafe_lint.flow.domain.values import WORKING_DIRECTORY as CWD
from tempsafe_lint.source.syntax import LONGEST_LITERAL
from tests.flow.domain.samples import (
    DIRECTORY,
    FILE,
    OTHER,
    X,
    Y,
    as_value,
    choice,
    items,
    temp,
    text,
)

D = DIRECTORY.path
GIVEN = Symbol("given", Origin.PARAMETER)


@pytest.mark.parametrize(
    ("parts", "value"),
    [
        ([], Const("")),
        (["a", Const("b"), Const(1)], Const("ab1")),
        (["", X, Const(""), ""], Text((X,))),
        (["a", Text(("b", X)), "c", Y], Text(("ab", X, "c", Y))),
        ([NONE], Text((NONE,))),
    ],
)
def test_concatenation(parts, value):
    assert paths.text(parts) == value


def test_a_known_path_object_is_not_a_string_constant():
    assert paths.text(["a"], "Path") == Text(("a",), "Path")


def test_an_empty_string_has_no_pieces():
    assert paths.pieces(Const("")) == ()


def test_a_long_text_is_cut_but_keeps_its_temp_names():
    long = paths.text([*[X] * LONGEST_TEXT, Y, "a", DIRECTORY])
    assert long.pieces == (*[X] * LONGEST_TEXT, DIRECTORY)
    assert paths.text(["a" * LONGEST_LITERAL, "b"]) == Const("a" * LONGEST_LITERAL)


@pytest.mark.parametrize(
    ("value", "form"),
    [
        (Const("a"), "str"),
        (Const(b"a"), "unknown"),
        (X, "unknown"),
        (text(X, form="Path"), "Path"),
        (choice("a", text(X)), "str"),
        (choice("a", text(X, form="Path")), "unknown"),
    ],
)
def test_form(value, form):
    assert paths.form_of(value) == form


@pytest.mark.parametrize(
    ("parts", "pieces"),
    [
        (["a", "b"], ("a/b",)),
        (["a/", "b"], ("a/b",)),
        (["", "b"], ("b",)),
        ([X, Y], (X, "/", Y)),
        ([X, "/etc", "a"], ("/etc/a",)),
        ([X, TEMP_ROOT], (TEMP_ROOT,)),
        ([X, (made := temp(parent=Y)).path], (Y, "/", made)),
        ([X, text(Y, "/", Y)], (X, "/", Y, "/", Y)),
        ([X, text(FILE)], (X, "/", FILE)),
    ],
)
def test_joining_follows_os_path_join(parts, pieces):
    assert paths.pieces(paths.join(map(as_value, parts), "str")) == pieces


@pytest.mark.parametrize(
    ("first", "joined"),
    [(X, True), (text(X), True), (paths.join([X, Y], "str"), True), (text(X, "/a"), False)],
)
def test_a_join_remembers_whether_its_first_slash_was_written_by_hand(first, joined):
    assert paths.join([first, Const("b")], "str").joined is joined


@pytest.mark.parametrize(
    ("value", "spelled"),
    [
        ("", ()),
        ("/", ("/",)),
        (".", (CWD,)),
        ("./a/", (CWD, "/a")),
        ("a/.", (CWD, "/a")),
        ("/tmp", (TEMP_ROOT,)),
        ("/var/tmp/a", (TEMP_ROOT, "/a")),
        ("/tmpfs", ("/tmpfs",)),
        ("~/a", ("~/a",)),
        ("C:/a", ("C:/a",)),
        (text(X, "/"), (X,)),
        (text(CWD, "/", GIVEN), (GIVEN,)),
        (text(CWD, "/", X), (CWD, "/", X)),
        (text(X, "/", GIVEN), (X, "/", GIVEN)),
    ],
)
def test_normal_form(value, spelled):
    assert paths.normal(as_value(value)) == spelled


@pytest.mark.parametrize(
    ("child", "directory", "answer"),
    [
        ((X,), (X,), True),
        ((X, "/a"), (X,), True),
        ((X, "\\a"), (X,), True),
        ((X, "/a/b"), (X, "/a"), True),
        ((X, "/ab"), (X, "/a"), False),
        ((X, ".bak"), (X,), False),
        ((X, Y), (X,), False),
        ((Y, "/a"), (X, "/a"), False),
        ((X,), (X, "/a"), False),
        ((X,), ("/a",), False),
        (("/a",), (X,), False),
        ((), (), False),
    ],
)
def test_within(child, directory, answer):
    assert paths.within(child, directory) is answer


@pytest.mark.parametrize(
    ("path", "head", "tail"),
    [
        ((X, "/a/b"), (X, "/a"), ("b",)),
        ((X, "/", Y, ".txt"), (X,), (Y, ".txt")),
        (("/a",), ("/",), ("a",)),
        ((X, ".txt"), (), (X, ".txt")),
    ],
)
def test_split(path, head, tail):
    assert paths.split(path) == (head, tail)


@pytest.mark.parametrize(
    ("path", "parent"),
    [
        (D, text(TEMP_ROOT)),
        (text(D, "/a/"), D),
        (text(X, "/", choice("a", "b")), text(X)),
        (X, text(Parent(X))),
        (choice(text(X, "/a"), text(X, "/b")), text(X)),
        (Const("/a/b"), Const("/a")),
        (Const(""), Const("")),
        (Const("~"), Const("")),
    ],
)
def test_parent(path, parent):
    assert paths.parent(path, "str") == parent


def test_alternatives_expand_every_choice_up_to_a_bound():
    path = text(choice("/tmp", X), "/", choice("a", "b"))
    assert paths.alternatives(path) == [(r, n) for r in (TEMP_ROOT, X) for n in ("/a", "/b")]
    assert len(paths.alternatives(text(*[choice("a", "b")] * 20))) == 2 * MOST_OPTIONS


@pytest.mark.parametrize(
    ("value", "exact"),
    [
        (D, [True]),
        (text(D, "/"), [True]),
        (text("ls '", D, "' -l"), [True]),
        (text("Saved in ", D, "."), [True]),
        (items(X, items(D)), [True]),
        (text("ls ", items(D)), [True]),
        (text(D, "/a"), [False]),
        (text(D, "/", X), [False]),
        (text(D, ".bak"), []),
        (text(D, ".", X), []),
        (text(D, X), []),
        (Handle(DIRECTORY), []),
        (X, []),
    ],
)
def test_a_temp_path_is_mentioned_itself_or_by_what_is_below_it(value, exact):
    assert list(paths.temp_names(value)) == [(DIRECTORY, flag) for flag in exact]


@pytest.mark.parametrize(
    ("value", "path", "answer"),
    [
        (text("--out=", D), D, True),
        (items(text("cat ", X)), X, True),
        (Const("cat ./a"), Const("a"), True),
        (text(D, "/a"), D, False),
        (OTHER.path, D, False),
        (items(Y), X, False),
    ],
)
def test_mentions(value, path, answer):
    assert paths.mentions(value, path) is answer


def test_only_its_own_path_names_a_resource():
    assert paths.named(D) is paths.named(text(D, "/")) is DIRECTORY
    assert [paths.named(path) for path in (text(D, "/a"), X, Const(""))] == [None] * 3


@pytest.mark.parametrize(
    ("value", "answer"),
    [
        ("/tmp/a", True),
        (text(TEMP_ROOT, "/", X), True),
        (choice(X, "/tmp"), True),
        ("/tmpfs", False),
        (1, False),
        (text(X, "/tmp"), False),
        (D, False),
        (X, False),
    ],
)
def test_in_temp_root(value, answer):
    assert paths.in_temp_root(as_value(value)) is answer


@pytest.mark.parametrize(
    ("value", "answer"),
    [(text(X, ".db"), True), (text("a.db", X), False), (Const("a.b/c"), False), (Const(""), False)],
)
def test_the_ending_is_in_the_last_piece(value, answer):
    assert paths.has_extension(value) is paths.ends_in(value, ".txt", ".db") is answer


@pytest.mark.parametrize(
    ("value", "answer"),
    [(text("ls -l ", D), True), (text("ran ", items(D)), True), (text("well-kept ", D), False)],
)
def test_a_command_line_has_options_or_a_list(value, answer):
    assert paths.is_command_line(value) is answer


@pytest.mark.parametrize(
    ("value", "name"), [(text(X, "/", Y), "x"), (choice(text(X, "/a"), Y), "x y"), (Const("a"), "")]
)
def test_root_name(value, name):
    assert paths.root_name(value) == name


def test_a_path_is_unique_if_a_piece_is():
    assert paths.is_unique(D)
    assert paths.is_unique(text("/tmp/", Symbol("pid", Origin.UNIQUE)))
    assert not paths.is_unique(text("/tmp/", X))


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (items("rm", X), ["rm", X]),
        (text("rm  -r '", X, "/a b"), ["rm", "-r", text(X, "/a"), "b"]),
        (Const(" a>>b&&c|d; "), ["a", ">>", "b", "&&", "c", "|", "d", ";"]),
    ],
)
def test_shell_words(command, words):
    assert paths.shell_words(command) == list(map(as_value, words))


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ((CWD, "/a"), "a"),
        ((CWD,), "<the working directory>"),
        ((TEMP_ROOT, "/", DIRECTORY, "/", X), "<temp>/<...>/<x>"),
    ],
)
def test_render(path, shown):
    assert paths.render(path) == shown
