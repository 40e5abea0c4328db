"""Who holds a resource, who else can reach it, and when it is collected."""

import pytest

from tempsafe_lint.flow.core import lifetimes
from tempsafe_lint.flow.domain.state import WorkingDirectory
from tempsafe_lint.flow.domain.values import Const, Function, Handle, Instance, Symbol, Wrapper
from tempsafe_lint.library.rows import Holder
from tests.flow.core.machines import machine
from tests.flow.domain.samples import (
    CLOSED,
    DIRECTORY,
    FILE,
    FRAME,
    GONE,
    HERE,
    OPEN,
    OTHER,
    PLAIN,
    THERE,
    X,
    Y,
    choice,
    items,
    leaving,
    opened,
    result,
    state,
    temp,
    text,
)
from tests.flow.harness import definition

D, F = DIRECTORY.path, Handle(FILE)
PAIRED = temp("mkstemp", D)
DESCRIPTOR = opened(PLAIN.path, callee="os.open")
DATABASE = opened(PLAIN.path, "holder", holder=Holder("connect", in_a_cycle=True))
PLACED = temp("mkstemp", X, directory=X)
ESCAPED = OPEN._replace(object_escaped=True)


def marked(m, field):
    return {resource for resource, status in m.state.statuses.items() if getattr(status, field)}


@pytest.mark.parametrize(
    ("s", "alive"),
    [
        (state(variables={"a": items(Wrapper("file", F))}), True),
        (state(exit=leaving(value=F)), True),
        (state(suspended=(None, leaving(value=F))), True),
        (state(variables={"a": F}, owner=Instance(is_entry=True)), True),
        (state(variables={"a": F}, owner=Instance()), False),
        (state(variables={"a": FILE.path}), False),
        (state(variables={"a": Handle(FILE, "fileno")}), False),
    ],
)
def test_what_refers_to_an_object(s, alive):
    assert lifetimes.referenced(s) == ({FILE} if alive else set())


def test_an_object_reaches_its_own_attributes_even_in_a_cycle():
    owner = Instance()
    s = state(variables={"file": F, "me": owner}, owner=owner)
    s.set((FRAME, "unrelated"), D)
    assert set(lifetimes.reach(s, [owner, X])) == {owner, F}


@pytest.mark.parametrize(
    ("value", "statuses", "answer"),
    [
        (items(F), {FILE: OPEN}, True),
        (Instance(), {}, True),
        (F, {FILE: CLOSED}, False),
        (F, {}, False),
        (FILE.path, {FILE: OPEN}, False),
    ],
)
def test_keeps_open(value, statuses, answer):
    assert lifetimes.keeps_open(state(statuses), value) is answer


@pytest.mark.parametrize(
    ("resource", "status", "has_a_name", "holds"),
    [
        (PLAIN, OPEN, True, True),
        (PLAIN, OPEN, False, False),
        (PLAIN, CLOSED, True, False),
        (PLAIN, OPEN._replace(maybe_closed=True), True, False),
        (PLAIN, OPEN._replace(attached=True), False, True),
        (DATABASE, OPEN, False, True),
        (PAIRED, OPEN, False, True),
        (DESCRIPTOR, OPEN, False, True),
        (DESCRIPTOR, ESCAPED, False, False),
        (FILE, OPEN, True, False),
        (temp("TemporaryDirectory", D), OPEN, True, False),
    ],
)
def test_a_directory_is_held_by_what_is_certainly_open_in_it(resource, status, has_a_name, holds):
    s = state({resource: status}, {"a": Handle(resource)} if has_a_name else {})
    assert lifetimes.holders_of(s, D) == (resource,) * holds


@pytest.mark.parametrize(
    ("value", "found", "with_paths_too"),
    [
        (items(F, D, 1), {F, D}, {F, D}),
        (choice(X, result("wrap", F)), {F}, {F}),
        (result("wrap", D), set(), {D}),
        (result("Job", D, keeps_paths=True), {D}, {D}),
        (result("size_of", result("Job", D, keeps_paths=True)), set(), {D}),
        (result("len", F, D), set(), set()),
        (Symbol("stream", base=result("wrap", F)), set(), {F}),
        (Symbol("basename", base=PLACED.path), {PLACED.path}, {PLACED.path}),
        (Symbol("basename", base=D), set(), set()),
        (result("basename", X), set(), set()),
        (Symbol("basename", base=text(D, "/a")), set(), set()),
        (Symbol("suffix", base=PLACED.path), set(), set()),
    ],
)
def test_what_a_value_may_have_in_it(m, value, found, with_paths_too):
    assert set(lifetimes.possibly_in(m, value)) == found
    assert set(lifetimes.possibly_in(m, value, paths_too=True)) == with_paths_too


def test_a_value_that_occurs_twice_is_searched_once(m):
    assert list(lifetimes.possibly_in(m, items(F, F))) == [F]


def test_a_bound_method_has_the_attributes_that_it_mentions():
    m = machine("class C:\n    def stop(self):\n        self.file.close()\n")
    m.instance = Instance(is_entry=True)
    m.state = state(variables={"file": F, "folder": D}, owner=m.instance)
    m.state.set((FRAME, "file"), OTHER.path)
    stop = definition(m.index, "C.stop")
    assert set(lifetimes.possibly_in(m, m.instance)) == {F, D}
    assert set(lifetimes.possibly_in(m, Function(stop, receiver=m.instance))) == {F}
    assert set(lifetimes.possibly_in(m, Function(stop))) == set()
    assert set(lifetimes.possibly_in(m, result("wrap", m.instance))) == set()


def test_a_closure_has_the_variables_that_it_mentions():
    m = machine("def stop():\n    file.close()\n")
    m.state = state(variables={"file": F, "folder": D})
    site = m.index.site_of(definition(m.index, "stop"))
    assert set(lifetimes.possibly_in(m, Function(None, site, FRAME))) == {F}


@pytest.mark.parametrize(
    ("value", "paths_too", "objects", "paths"),
    [
        (D, False, set(), {DIRECTORY}),
        (F, False, {FILE}, {FILE}),
        (Handle(FILE, "fileno"), False, set(), set()),
        (Handle(PAIRED, "descriptor"), False, {PAIRED}, set()),
        (Handle(PLAIN), False, {PLAIN}, {DIRECTORY}),
        (Handle(PLAIN), True, {PLAIN}, set()),
        (Handle(DATABASE), False, {DATABASE}, set()),
    ],
)
def test_what_escapes_with_a_value(m, value, paths_too, objects, paths):
    m.state = state(dict.fromkeys([DIRECTORY, FILE, PAIRED, PLAIN, DATABASE], OPEN))
    lifetimes.escape(m, value, paths_too=paths_too)
    assert marked(m, "object_escaped") == m.trace.object_escaped == objects
    assert marked(m, "path_escaped") == m.trace.path_escaped == paths


def test_an_escape_for_now_leaves_this_path_responsible(m):
    m.state = state({FILE: OPEN})
    lifetimes.escape(m, F, for_now=True)
    assert m.state.statuses == {FILE: OPEN}
    assert m.trace.object_escaped == m.trace.path_escaped == {FILE}


@pytest.mark.parametrize(
    ("resource", "status", "paths_too", "removed_by"),
    [
        (FILE, GONE, True, "choice"),
        (FILE, GONE, False, "call"),
        (FILE, OPEN, True, ""),
        (DIRECTORY, GONE, True, "call"),
    ],
)
def test_a_new_owner_may_make_a_removed_file_again(m, resource, status, paths_too, removed_by):
    m.state = state({resource: status})
    lifetimes.escape(m, resource.path, paths_too=paths_too)
    assert m.status(resource).removed_by == removed_by


@pytest.mark.parametrize(
    ("value", "answer"),
    [(F, True), (items(D), True), (Handle(FILE, "fileno"), False), (OTHER.path, False), (X, False)],
)
def test_only_what_nothing_has_taken_over_is_handed_over(m, value, answer):
    m.state = state({FILE: OPEN, DIRECTORY: CLOSED, OTHER: CLOSED._replace(path_escaped=True)})
    assert lifetimes.gives_a_resource(m, value) is answer


def test_a_registered_cleanup_keeps_its_paths(m):
    m.state = state({FILE: OPEN, DIRECTORY: CLOSED, OTHER: CLOSED})
    lifetimes.register(m, items(F, D))
    assert marked(m, "kept") == m.trace.path_escaped == {FILE, DIRECTORY}
    assert not marked(m, "path_escaped")


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (items(1, text("saved in ", D)), True),
        (result("colour", D), True),
        (text("ls -l ", D), False),
        (result("read_report", D), False),
        (result("run", D), False),
    ],
)
def test_what_shows_a_path_to_the_user(m, value, shown):
    m.state = state({DIRECTORY: CLOSED})
    lifetimes.show(m, value, HERE)
    assert bool(m.trace.shown[DIRECTORY]) is shown


@pytest.mark.parametrize(("paths_too", "paths"), [(True, {FILE, DIRECTORY}), (False, {FILE})])
def test_unknown_code_may_close_what_it_is_given(m, paths_too, paths):
    m.state = state({FILE: OPEN._replace(unflushed=HERE), PLAIN: OPEN, DIRECTORY: CLOSED})
    lifetimes.may_release(m, items(F, Handle(PLAIN), D), HERE, paths_too=paths_too)
    assert marked(m, "maybe_closed") == marked(m, "object_escaped") == {FILE, PLAIN}
    assert marked(m, "path_escaped") == paths
    assert not marked(m, "unflushed")
    assert not m.trace.releases


@pytest.mark.parametrize(
    ("value", "method", "goes"), [(X, "cleanup", True), (Y, "cleanup", False), (X, "", False)]
)
def test_a_temp_file_may_go_with_the_directory_that_it_was_made_in(m, value, method, goes):
    m.state = state({PLACED: CLOSED})
    lifetimes.may_release(m, value, HERE, method)
    assert m.status(PLACED).path_escaped is goes
    assert [release.method for release in m.trace.releases] == method.split()


def test_only_what_was_made_with_dir_goes_with_an_unknown_directory(m):
    m.state = state({OTHER: CLOSED, opened(text(X, "/", OTHER)): OPEN})
    lifetimes.may_release(m, X, HERE, "close")
    assert not marked(m, "path_escaped")


CHOSEN, KEPT = GONE._replace(removed_by="choice"), CLOSED._replace(kept=True)
HANDED_ON, UNSURE = CLOSED._replace(path_escaped=True), OPEN._replace(maybe_closed=True)
BY_OWNER = GONE._replace(removed_by="owner")


@pytest.mark.parametrize(
    ("resource", "branches", "joined"),
    [
        (DIRECTORY, [GONE, CLOSED], [CHOSEN, KEPT]),
        (DIRECTORY, [BY_OWNER, CLOSED], [BY_OWNER, KEPT]),
        (DIRECTORY, [HANDED_ON, CLOSED], [HANDED_ON, KEPT]),
        (DIRECTORY, [GONE, GONE], [GONE, GONE]),
        (DIRECTORY, [CLOSED, CLOSED], [CLOSED, CLOSED]),
        (FILE, [CLOSED, OPEN], [CLOSED, UNSURE]),
        (FILE, [UNSURE, OPEN], [UNSURE, UNSURE]),
        (FILE, [OPEN, OPEN], [OPEN, OPEN]),
        (PAIRED, [CLOSED, OPEN], [CLOSED, OPEN]),
    ],
)
def test_a_release_on_one_branch_is_a_choice(m, resource, branches, joined):
    states = lifetimes.join_branches(m, [state({resource: status}) for status in branches], [])
    assert [s.statuses[resource] for s in states] == joined


def test_a_branch_that_leaves_makes_no_choice(m):
    states = [state({DIRECTORY: GONE}, exit=leaving()), state({DIRECTORY: CLOSED}), state()]
    assert lifetimes.join_branches(m, states, [])[1].statuses == {DIRECTORY: CLOSED}


@pytest.mark.parametrize(
    ("was_closed", "other", "before", "status"),
    [
        (True, {}, [state({PLAIN: OPEN})], UNSURE),
        (True, {}, [], UNSURE),
        (True, {}, [state()], OPEN),
        (False, {}, [], OPEN),
        (True, {PLAIN: OPEN}, [], OPEN),
    ],
)
def test_a_file_that_the_other_branch_closed_and_forgot(m, was_closed, other, before, status):
    m.trace.closed[PLAIN] = [m.now(HERE)] * was_closed
    joined, _ = lifetimes.join_branches(m, [state({PLAIN: OPEN}), state(other)], before)
    assert joined.statuses[PLAIN] == status


def test_branches_with_many_resources_forget_the_finished(m):
    many = {DIRECTORY: CLOSED, **{temp(): GONE for _ in range(3)}}
    joined, _ = lifetimes.join_branches(m, [state(many), state()], [])
    assert joined.statuses == {DIRECTORY: CLOSED}


INSIDE, ELSEWHERE = WorkingDirectory(D, HERE, ()), WorkingDirectory(OTHER.path, THERE, ())


@pytest.mark.parametrize(
    ("before", "branches", "joined"),
    [
        ([INSIDE], [INSIDE, None], [None, None]),
        ([INSIDE], [INSIDE, INSIDE], [INSIDE, INSIDE]),
        ([INSIDE], [ELSEWHERE, None], [ELSEWHERE, None]),
        ([None], [INSIDE, None], [INSIDE, None]),
        ([INSIDE, None], [INSIDE, None], [INSIDE, None]),
    ],
)
def test_changing_back_on_one_branch_counts_for_all(m, before, branches, joined):
    before, states = ([state({DIRECTORY: CLOSED}, cwd=c) for c in cs] for cs in (before, branches))
    assert [s.cwd for s in lifetimes.join_branches(m, states, before)] == joined


def test_collecting_a_temp_file_closes_and_removes_it(m):
    m.state = state({FILE: OPEN._replace(unflushed=THERE)})
    lifetimes.collect(m, HERE)
    assert m.status(FILE) == CLOSED._replace(removed=HERE, removed_by="collector")
    assert [(c.resource, c.at_once) for c in m.trace.collections] == [(FILE, False)]
    assert not m.trace.removed


def test_collecting_removes_nothing_that_does_not_delete_itself(m):
    lasting = temp("NamedTemporaryFile")
    m.state = state({lasting: OPEN, PLAIN: OPEN})
    lifetimes.collect(m, HERE)
    assert m.state.statuses == {lasting: CLOSED}


@pytest.mark.parametrize(
    "s",
    [
        state({FILE: OPEN}, {"a": F}),
        state({FILE: CLOSED}),
        state({FILE: ESCAPED}),
        state({PLAIN: OPEN._replace(attached=True)}),
        state({DATABASE: OPEN}),
        state({PAIRED: OPEN, DESCRIPTOR: OPEN}),
    ],
)
def test_what_is_not_collected(m, s):
    m.state = s.copy()
    lifetimes.collect(m, HERE)
    assert (m.trace.collections, m.state.statuses) == ([], s.statuses)


def test_what_the_caller_has_in_hand_is_not_collected(m):
    m.state, m.frame.pinned = state({FILE: OPEN}), frozenset({FILE})
    lifetimes.collect(m, HERE)
    assert m.status(FILE) == OPEN


@pytest.mark.parametrize(
    ("s", "forgotten"),
    [
        (state({DIRECTORY: GONE}), True),
        (state({PLAIN: CLOSED}), True),
        (state({PLAIN: OPEN}), False),
        (state({DIRECTORY: CLOSED}), False),
        (state({DIRECTORY: GONE}, {"a": D}), False),
        (state({DIRECTORY: GONE}, suspended=(leaving(value=D),)), False),
    ],
)
def test_only_what_is_finished_and_out_of_reach_is_forgotten(s, forgotten):
    s = s.copy()
    lifetimes.forget_finished(s)
    assert (not s.statuses) is forgotten


def test_a_removal_takes_the_temp_files_below_and_keeps_earlier_removals(m):
    earlier = temp(parent=D)
    m.state = state({DIRECTORY: CLOSED, PAIRED: CLOSED, earlier: GONE, OTHER: CLOSED, PLAIN: OPEN})
    lifetimes.mark_removed(m, D, HERE, "call")
    assert [s.removed for s in m.state.statuses.values()] == [HERE, HERE, THERE, None, None]
    assert set(m.trace.removed) == {DIRECTORY, PAIRED, earlier}


@pytest.mark.parametrize(
    ("waiting", "by", "noted"),
    [
        (leaving(value=D), "call", "finally"),
        (leaving(value=D), "owner", "owner"),
        (leaving(value=Const(1)), "call", "call"),
        (None, "call", "call"),
    ],
)
def test_a_removal_while_a_path_is_being_returned(m, waiting, by, noted):
    m.state = state({DIRECTORY: CLOSED}, suspended=(waiting,))
    lifetimes.mark_removed(m, D, HERE, by)
    assert m.status(DIRECTORY).removed_by == noted
