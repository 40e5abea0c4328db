"""Deciding truth values, and what each outcome shows."""

import pytest

from tempsafe_lint.flow.core import conditions
from tempsafe_lint.flow.domain import platforms
from tempsafe_lint.flow.domain.platforms import WINDOWS
from tempsafe_lint.flow.domain.values import (
    FALSE,
    TEMP_ROOT,
    TRUE,
    Const,
    Handle,
    Instance,
    Method,
    Origin,
    Ref,
    Symbol,
)
from tests.flow.core.machines import machine, outcomes
from tests.flow.domain.samples import (
    DIRECTORY,
    FILE,
    OTHER,
    X,
    Y,
    as_value,
    choice,
    condition,
    items,
    result,
    text,
)

D = DIRECTORY.path
BOTH = [True, False]
LINUX = condition("other platform", X)
X_IS_NONE = condition("is None", X)


def truths(m, value):
    return outcomes(m, lambda: conditions.decide(m, as_value(value)))


def after(m, value):
    """Give the state after each outcome of a test."""
    return {truth: s for s, truth in m.explore(m.state, lambda: conditions.decide(m, value))}


def option(name, default=None):
    return Symbol(name, Origin.COMMAND_LINE, default=default)


def test_negation():
    assert (conditions.negation(Const(0)), conditions.negation(X)) == (TRUE, condition("not", X))


@pytest.mark.parametrize(
    ("left", "right", "value"),
    [
        (None, None, TRUE),
        (D, None, FALSE),
        (choice(1, 2), None, FALSE),
        (None, X, X_IS_NONE),
        (X, None, X_IS_NONE),
        (maybe := choice(1, None), None, condition("is None", maybe)),
        (X, X, TRUE),
        ("a", "b", FALSE),
        (X, True, X),
        (X, False, condition("not", X)),
        (X, "", condition("not", X)),
        (X, 2, condition("==", X, 2)),
        ("a", X, condition("==", "a", X)),
        (D, OTHER.path, FALSE),
        (D, "a", FALSE),
        ("a", D, FALSE),
        (items(D), X, condition("==", items(D), X)),
    ],
)
def test_equality(left, right, value):
    assert conditions.equal(as_value(left), as_value(right)) == value


@pytest.mark.parametrize(
    ("container", "member", "answers"),
    [
        (items("a"), "a", [True]),
        (items("a"), "b", [False]),
        (items("b", kind="dict", keys=(Const("a"),)), "b", [False]),
        (items("a", complete=False), "b", BOTH),
        (items("a", X), "b", BOTH),
        (items("a"), X, BOTH),
        (items(), "a", BOTH),  # unknown code may have filled it
        (X, "a", BOTH),
    ],
)
def test_membership(m, container, member, answers):
    assert truths(m, conditions.contains(container, as_value(member))) == answers


@pytest.mark.parametrize(
    ("value", "answers"),
    [
        (0, [False]),
        ("a", [True]),
        (condition("not", "a"), [False]),
        (X, BOTH),
        (Ref("a.b"), BOTH),
        (Handle(FILE), [True]),
        (Instance(), [True]),
        (items(1), [True]),
        (items(D, complete=False), [True]),
        (items(1, complete=False), BOTH),
        (items(), BOTH),
        (text(X), BOTH),
        (text(X, "/a"), [True]),
        (text(X, form="Path"), [True]),
        (text("a", form="unknown"), [True]),
        (text(DIRECTORY), [True]),
        (text(TEMP_ROOT), [True]),
    ],
)
def test_truth(m, value, answers):
    assert truths(m, value) == answers


@pytest.mark.parametrize(
    ("first", "outcome", "second", "answers"),
    [
        (X, True, X, [True]),
        (X, False, text(X), [False]),
        (X, True, Y, BOTH),
        (X, True, X_IS_NONE, [False]),
        (X, False, X_IS_NONE, BOTH),
        (X, True, condition("==", X, 1), BOTH),
        (X_IS_NONE, True, X, [False]),
        (X_IS_NONE, False, X, BOTH),
        (items(), False, items(), BOTH),
        (WINDOWS, True, LINUX, [False]),
        (WINDOWS, True, X_IS_NONE, BOTH),
        (WINDOWS, False, LINUX, BOTH),
        (LINUX, True, WINDOWS, [False]),
        (LINUX, False, WINDOWS, BOTH),
        (condition("exists", X), True, X, [True]),
        (condition("exists", X), False, X, BOTH),
    ],
)
def test_one_outcome_decides_a_later_test(m, first, outcome, second, answers):
    m.state = after(m, first)[outcome]
    assert truths(m, second) == answers


@pytest.mark.parametrize(
    ("value", "on_windows"),
    [(WINDOWS, [True]), (Ref("compat.IS_WINDOWS"), [True]), (LINUX, [False]), (X_IS_NONE, BOTH)],
)
def test_the_outcomes_that_windows_has(m, value, on_windows):
    assert [truth for truth, s in after(m, value).items() if s.windows] == on_windows


@pytest.mark.parametrize(
    ("fact", "lasts"), [(X, False), (X_IS_NONE, False), (platforms.WINDOWS, True), (LINUX, True)]
)
def test_forgetting_spares_other_facts_and_the_platform(m, fact, lasts):
    m.state.facts = {fact: True, Y: True}
    conditions.forget(m, condition("not", condition("not", fact)))
    assert list(m.state.facts) == [fact] * lasts + [Y]


def test_a_method_call_makes_facts_about_the_objects_contents_stale(m):
    ready = Symbol("ready", base=X)
    stale = [ready, condition("==", ready, 1), condition("in", "a", X), condition("has", X, "a")]
    lasting = [X, X_IS_NONE, Ref("a"), Symbol("ready", base=Y), result("poll", base=X)]
    m.state.facts = dict.fromkeys(stale + lasting, True)
    conditions.forget_about(m, X)
    assert list(m.state.facts) == lasting


@pytest.mark.parametrize(
    ("value", "if_true", "if_false"),
    [
        (condition("exists", text(X, "/.marker")), True, False),
        (condition("is file", text(X, "/.marker")), True, False),
        (condition("exists", text(X, ".stamp")), True, False),
        (condition("exists", text(Y, "/", Symbol("name", base=X), ".ok")), True, False),
        (condition("exists", text(Y, "/", Symbol("owner", base=X), ".ok")), False, False),
        (condition("exists", X), False, True),
        (condition("is file", X), False, False),
        (result("is_ours", X), True, True),
        (result("is_ours", base=X), True, True),
        (condition("==", result("owner_of", X), "me"), True, True),
        (result("listdir", X), False, True),
        (result("islink", X), False, False),
        (Symbol("size", base=X), False, False),
        (X, False, False),
    ],
)
def test_what_shows_that_a_directory_is_safe_to_delete(m, value, if_true, if_false):
    states = after(m, value)
    assert [(X,) in states[truth].guards for truth in BOTH] == [if_true, if_false]


def test_a_marker_may_be_named_after_a_variable_called_name(m):
    name = Symbol("name")
    assert (name,) in after(m, condition("exists", text(name, ".stamp")))[True].guards


def test_guards_are_not_gathered_where_no_tree_is_removed():
    assert after(machine("tempfile.mkdtemp()"), result("is_ours", X))[True].guards == frozenset()


@pytest.mark.parametrize(
    ("value", "consenting"),
    [
        (option("force"), [True]),
        (Ref("settings.OVERWRITE"), [True]),
        (option("verbose"), []),
        (Method(Handle(FILE), "cleanup"), []),
        (option("no_clean"), []),
        (option("clean_dir"), []),
        (option("remove_dir"), [True]),
        (Symbol("remove_dir"), []),
        (option("keep_temp"), [False]),
        (option("temp"), [True]),
        (option("keep"), []),
        (option("again", FALSE), [True]),
        (option("clean", TRUE), []),
        (option("keep", TRUE), [False]),
        (condition("==", result("lower", base=Symbol("input", Origin.ANSWER)), "y"), BOTH),
        (choice(True, X), [True]),
        (choice(option("force"), X), [True]),
        (choice(X, Y), []),
        (condition("==", option("mode"), "overwrite"), [True]),
        (condition("in", "overwrite", X), []),
        (condition("==", Symbol("FORCE", Origin.ENVIRONMENT), "1"), [True]),
        (condition("==", Symbol("created"), "1"), []),
        (Symbol("FORCE"), [True]),
        (Symbol("clean", base=X), [True]),
        (Symbol("clean", base=Symbol("TARGETS")), []),
        (Symbol("clean", Origin.COMMAND_LINE, base=Symbol("FLAGS")), [True]),
    ],
)
def test_the_outcomes_that_show_consent(m, value, consenting):
    assert [truth for truth, s in after(m, value).items() if s.guards is None] == consenting


@pytest.mark.parametrize(
    ("name", "outcome", "consents"),
    [("overwrite", True, True), ("overwrite", False, False), ("ready", True, False)],
)
def test_a_variables_name_can_show_consent(m, name, outcome, consents):
    conditions.learn_from_name(m, name, outcome)
    assert (m.state.guards is None) is consents
